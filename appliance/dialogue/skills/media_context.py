"""What words about media mean just now. "Go on" needs something paused, and "Metti Mina" a Mina on the card."""

from dataclasses import replace

from appliance.dialogue.conversation.ask import Remark
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.conversation.playing import NowPlaying
from appliance.dialogue.skills.registry import INTENTS
from appliance.dialogue.skills.shelf import built_in, shelf_of
from appliance.dialogue.skills.titles import find_title
from appliance.language.packs.media import Role
from appliance.language.packs.pack import Pack
from appliance.language.understanding.intercom_requests import RING
from appliance.language.understanding.media_grammar import media_request
from appliance.language.understanding.media_requests import (
    NAMES,
    STARTERS,
    VOLUME_ACTIONS,
    Action,
    MediaRequest,
    Standing,
)
from appliance.language.understanding.media_words import MEDIA, SMALL, Word

_ROUTES = {*Action, "what_to_hear"}
_STARTS, _STEPS = (Action.PLAY, Action.READ), (Action.NEXT, Action.PREVIOUS)
_YIELDING = (None, "cannot", "goodbye", "slower", "quiet", Action.STOP)  # The cues that a faint command overrules.
_FOLLOW_UPS = {Role.MORE, Role.OVERDONE, Role.ANOTHER}
_BESIDE_A_FOLLOW_UP = {*SMALL, Role.POLITE, Role.ASK, Role.IS, Role.BIT, Role.LOT, Role.VERB}
_OPPOSITE = {
    Action.LOUDER: Action.SOFTER,
    Action.SOFTER: Action.LOUDER,
    Action.NEXT: Action.PREVIOUS,
    Action.PREVIOUS: Action.NEXT,
}
_KINDS_READ = {Role.POEM, Role.STORY}
_MOST_WORDS_UNADDRESSED = 10


async def in_context(remark: Remark, patient: PatientState, after: str | None, *, is_asked: bool) -> Remark:
    """`after` is the route of this talk's last reply, if it has had one. `is_asked` is while a question is open."""
    playing, text, intent = patient.playing, remark.turn.text, remark.intent
    if intent == RING:
        return remark
    request = media_request(text, patient.pack)
    is_on_media = not is_asked and (after is None or after in _ROUTES)
    cued = "send_message" if intent == "send_message" and remark.is_a_request else INTENTS.of(text, patient.pack)
    may_yield = cued in _YIELDING
    is_bare = intent in (*_STEPS, Action.GO_ON, Action.KEEP) and not request.names_media
    if is_asked and (is_bare or (intent in VOLUME_ACTIONS and not remark.is_a_request)):
        return replace(remark, intent=None, is_a_request=False)  # In a quiz, "next" is the next question.
    if is_on_media and (further := _follow_up(request, playing.just_asked)):
        return replace(remark, intent=further.action, is_a_request=True, media=further)
    is_faint = request.standing is Standing.FAINT and is_on_media and bool(playing.current or playing.just_asked)
    if named := await _by_title(request, patient, intent, may_yield=may_yield, was_offered=after == "what_to_hear"):
        request, intent = named, named.action
    elif after == "what_to_hear" and may_yield and request.roles & _KINDS_READ and Role.NOT not in request.roles:
        kinds = tuple(word for word in request.words if word.role in _KINDS_READ)  # "I can read you a fable or a poem."
        request, intent = MediaRequest(kinds, Action.READ), Action.READ
    elif is_faint and may_yield:
        intent = request.action
    if intent not in _ROUTES:
        return remark
    if intent in VOLUME_ACTIONS:
        request = replace(request, for_voice=_is_for_voice(request, remark, playing, after if not is_asked else ""))
    is_ruled = request.action == intent and (request.is_sure or is_faint)
    if intent in VOLUME_ACTIONS and not (is_ruled or remark.is_a_request or request.for_voice or playing.current):
        return replace(remark, intent=None)  # With nothing to turn up, it was only talk of music.
    if intent == Action.KEEP and not (is_ruled or playing.current):
        return replace(remark, intent=None)
    request = (
        replace(request, standing=Standing.PLAIN)
        if is_ruled
        else MediaRequest(request.words, for_voice=request.for_voice)
    )
    return replace(remark, intent=intent, is_a_request=remark.is_a_request or is_ruled, media=request)


def needs_no_name(text: str, playing: NowPlaying, pack: Pack) -> bool:
    """Whether words said over what is playing are for the device, though they do not call it. None starts anything."""
    if not playing.programme or len(text.split()) > _MOST_WORDS_UNADDRESSED:
        return False
    request = media_request(text, pack)
    if request.action in (*VOLUME_ACTIONS, *_STEPS, Action.PAUSE) and Role.VOICE not in request.roles:
        is_expected = bool(playing.just_asked) or (request.action in VOLUME_ACTIONS and len(request.words) > 1)
        return request.is_sure or (request.standing is Standing.FAINT and is_expected)
    return bool(_follow_up(request, playing.just_asked))


def _follow_up(request: MediaRequest, last: MediaRequest | None) -> MediaRequest | None:
    """ "A bit more" is the last command again, and "that's too much" takes some of it back."""
    roles = request.roles
    if not (last and last.action in _OPPOSITE and roles & _FOLLOW_UPS and roles <= _FOLLOW_UPS | _BESIDE_A_FOLLOW_UP):
        return None
    is_overdone = Role.OVERDONE in roles
    steps = 1 if is_overdone or Role.BIT in roles or last.action in _STEPS else None
    action = _OPPOSITE[last.action] if is_overdone else last.action
    return MediaRequest(request.words, action, steps=steps, for_voice=last.for_voice)


async def _by_title(
    request: MediaRequest, patient: PatientState, intent: str | None, *, may_yield: bool, was_offered: bool
) -> MediaRequest | None:
    """The command, if it is one because of a title on the card."""
    words, is_start = request.words, request.action in _STARTS
    if is_start and request.is_sure and intent == request.action:
        return None
    is_bare = was_offered and not request.action and request.roles <= {*NAMES, *SMALL, *MEDIA, Role.POLITE, Role.WISH}
    if is_bare and may_yield:
        words = (Word("", role=Role.PLAY), *words)
    if any(word.role in STARTERS for word in words[: None if is_start else 3]):
        readings = built_in(patient.pack) if Role.READ in request.roles else []
        found = await (await shelf_of(patient)).find(words) or find_title(words, readings, patient.pack)
        # "Play Next" is a command, and "put the light on" is no Electric Light Orchestra.
        if found and found.sure and found.is_whole and (is_start or not request.action or found.words_used > 1):
            return (
                MediaRequest(words, request.action if is_start else Action.PLAY)
                if may_yield or Role.PLAY in request.roles
                else None
            )
        if found and not (found.follows_article or found.has_more) and may_yield and (is_start or is_bare):
            return MediaRequest(words, request.action or Action.PLAY)
    if request.standing is Standing.NAMING and not is_start and may_yield:
        found = await (await shelf_of(patient)).find(request.name)
        return (
            replace(request, standing=Standing.PLAIN)
            if found and found.sure and (found.is_whole or not found.follows_article)
            else None
        )
    return None


def _is_for_voice(request: MediaRequest, remark: Remark, playing: NowPlaying, after: str | None) -> bool:
    if Role.VOICE in request.roles:
        return True
    is_of_the_paused = request.action in (Action.MUTE, Action.UNMUTE) and playing.current
    if request.names_media or is_of_the_paused or (request.is_sure and None in request.roles):
        return False
    if remark.is_a_request and None in request.roles and Role.VOLUME not in request.roles:
        return True  # By a cue such as "I can't hear you".
    if after in VOLUME_ACTIONS and playing.just_asked:
        return playing.just_asked.for_voice
    # Nothing plays during a talk, so in the midst of one it is the voice that they have just heard.
    return not ((playing.programme or playing.is_muted) and (after is None or after in _ROUTES))
