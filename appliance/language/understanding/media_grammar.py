"""What some words ask of the music, the book or the volume.

Each word has a role from the pack's tables, or is part of a name. The roles together make the command, in any order,
and the names and numbers are its slots. A word that fits nowhere means that it is no command, or a less sure one.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from appliance.language.packs.media import Role
from appliance.language.packs.pack import Pack
from appliance.language.understanding.media_requests import (
    LOUDEST,
    NAMES,
    STARTERS,
    USUAL_LEVEL,
    VOLUME_ACTIONS,
    Action,
    MediaRequest,
    Standing,
    division_in,
)
from appliance.language.understanding.media_words import DIVISIONS, MEDIA, SMALL, Word, words_of
from appliance.language.words import clause_spans

_MOST_WORDS, _MOST_STRAY_WORDS = 30, 2
_UP, _DOWN = {Role.LOUDER, Role.TOO_QUIET}, {Role.SOFTER, Role.TOO_LOUD}
_LEVELS = {Role.MOST: LOUDEST, Role.LEAST: 1, Role.HALF: LOUDEST // 2, Role.USUAL: USUAL_LEVEL}
_LEAD_IN = {Role.POLITE, Role.ASK, Role.WISH, Role.ME, Role.NO}
_OF_VOLUME = {*_UP, *_DOWN, *_LEVELS, Role.VOLUME, Role.VOICE, Role.MUTE, Role.UNMUTE}
_ENDING = {Role.STOP, Role.UNDO}
_OF_PLAYING = {*_ENDING, Role.PAUSE, Role.GO_ON, Role.NEXT, Role.PREVIOUS}
_COMMANDING = {*_OF_PLAYING, *_OF_VOLUME, Role.FROM_THE_START, Role.REPLAY} - {Role.VOLUME, Role.VOICE}
_COMPLAINTS, _NOUNS = {Role.TOO_LOUD, Role.TOO_QUIET}, {*MEDIA, Role.VOLUME, Role.VOICE} - {Role.PART}
_BESIDE_A_START = {Role.VERB, Role.BIT, Role.MORE, Role.ANOTHER, Role.AGAIN, Role.NEXT}


def media_request(text: str, pack: Pack) -> MediaRequest:
    """Of the whole text, or else of the last clause that is one: "I've a headache, turn it down"."""
    if len(text.split()) > _MOST_WORDS:
        return MediaRequest()
    whole = _read(words_of(text, pack.code))
    if whole.is_sure and Role.NOT not in whole.roles:
        return whole
    parts = [words for start, end in clause_spans(text) if (words := words_of(text[start:end], pack.code))]
    last = (
        next(
            (
                each
                for each in map(_read, reversed(parts))
                if _stands_alone(each) or (each.is_sure and whole.action is Action.KEEP)
            ),
            None,
        )
        if len(parts) > 1
        else None
    )
    return replace(last, standing=Standing.LOOSE) if last else whole


def volume_wish(text: str, pack: Pack) -> Action | None:
    """For an interview, where "quieter" or "the radio is too loud" may be an answer, and "turn it up" is none."""
    request = media_request(text, pack)
    is_phrase = request.roles & {Role.VOLUME, Role.VERB, Role.PUT, Role.ASK} or request.is_split
    is_command = request.standing is Standing.PLAIN and is_phrase and not request.names_media
    return request.action if is_command and request.action in (Action.LOUDER, Action.SOFTER) else None


def _stands_alone(clause: MediaRequest) -> bool:
    """Among other words, a bare "next" or "pause" is seldom a command."""
    if not clause.is_sure:
        return False
    is_plain = clause.standing is Standing.PLAIN and clause.words[0].role is not Role.ARTICLE
    is_explicit = clause.roles & _NOUNS or clause.is_split or clause.action in VOLUME_ACTIONS
    return (
        bool(is_plain and is_explicit)
        or clause.words[0].role is Role.PLAY
        or bool(clause.roles & {Role.VOICE, *_COMPLAINTS})
    )


def _read(words: tuple[Word, ...]) -> MediaRequest:
    request = MediaRequest(words)
    roles, opening = request.roles, next((word.role for word in words if word.role not in _LEAD_IN), None)
    is_negated = any(
        word.role is Role.NOT or (word.role is Role.NO and place > 0 and after.role is not Role.NUMBER)
        for place, (word, after) in enumerate(zip(words, [*words[1:], Word("")], strict=False))
    )
    # In "play Don't Stop" and "play Up Where We Belong", the rest is a title.
    is_a_tome = Role.VOLUME in roles and not roles & {*_UP, *_DOWN, *_LEVELS, Role.PERCENT, Role.TO}
    is_titled = is_negated or is_a_tome or roles & {Role.STOP, Role.IS} or (None in roles and not _is_a_step(words))
    if opening in (Role.PLAY, Role.READ) and is_titled:
        return _start(request, opening)
    is_to_a_number = any((one.role, other.role) == (Role.TO, Role.NUMBER) for one, other in pairwise(words))
    is_only_set = not (roles & {*_OF_PLAYING, *MEDIA - {Role.MUSIC}, Role.PLAY} or request.is_split)
    read = _volume(request) if roles & _OF_VOLUME or (is_to_a_number and is_only_set) else None
    if read := read or _control(request):
        read = _weighed(read, opening)
        is_a_plea = roles & _COMPLAINTS and roles & {Role.PLAY, Role.VERB, Role.VOICE}  # "Don't play it so loud."
        return replace(read, action=Action.KEEP) if read.action and is_negated and not is_a_plea else read
    if is_negated:
        is_refusal = roles & {*STARTERS, Role.WISH} and request.names_media and not request.has_name
        return replace(request, action=Action.STOP, standing=Standing.FAINT) if is_refusal else request
    return _start(request, opening)


def _is_a_step(words: Sequence[Word]) -> bool:
    """As in "the next chapter of Emma", and "spiel mein Buch an der alten Stelle weiter"."""
    return {Role.GO_ON, Role.BOOK} <= {word.role for word in words} or any(
        {one.role, other.role} & {Role.NEXT, Role.PREVIOUS} and {one.role, other.role} & DIVISIONS
        for one, other in pairwise(words)
    )


def _volume(request: MediaRequest) -> MediaRequest | None:
    words, roles = request.words, request.roles
    is_up, is_down = bool(roles & _UP), bool(roles & _DOWN)
    if is_up and is_down:
        return request
    if Role.NEXT in roles and roles & DIVISIONS and all(word.is_faint for word in words if word.role in _UP | _DOWN):
        return None
    direction = Action.LOUDER if is_up else Action.SOFTER if is_down else None
    level = next((level for role, level in _LEVELS.items() if role in roles), None)
    if direction and Role.UTTERLY in roles and Role.BIT not in roles:
        level = LOUDEST if is_up else 1
    numbers = [n for n, word in enumerate(words) if word.role is Role.NUMBER and not word.is_ordinal]
    # The number in "turn Radio 4 down" is the station's.
    if amounts := [n for n in numbers if not n or words[n - 1].role not in (Role.STATION, *DIVISIONS)][:1]:
        number = words[amounts[0]].number or 0
        is_percent = Role.PERCENT in roles or (number > LOUDEST and number % 5 == 0)
        amount = max(min(number, 1), (number + 5) // 10) if is_percent else number
        before = [word.role for word in words[: amounts[0]] if word.role not in (Role.NUMBER_SIGN, Role.ARTICLE)]
        if direction and Role.TO not in before[-2:]:
            return replace(request, action=direction, steps=amount)
        level = amount
    if level is not None and (
        direction or roles & {Role.VOLUME, Role.MUSIC, Role.VERB} or {Role.VOICE, Role.TO} <= roles
    ):
        return replace(request, action=Action.SET_VOLUME if level else Action.MUTE, level=level)
    if direction:
        return replace(request, action=direction, steps=1 if Role.BIT in roles else 3 if Role.LOT in roles else None)
    if Role.UNMUTE in roles or (Role.MUTE in roles and roles & _ENDING):
        return replace(request, action=Action.UNMUTE)
    if Role.MUTE in roles or (Role.VOLUME in roles and roles & _ENDING):
        return replace(request, action=Action.MUTE)
    is_restored = Role.VOLUME in roles and roles & {Role.PUT, Role.GO_ON}
    return replace(request, action=Action.UNMUTE) if is_restored else None


def _control(request: MediaRequest) -> MediaRequest | None:
    words, roles = request.words, request.roles
    if (division := division_in(words)) and (division.number is not None or None in roles):
        return None
    if {Role.UNDO, Role.PAUSE} <= roles:
        return replace(request, action=Action.GO_ON)
    for role, action in ((Role.PAUSE, Action.PAUSE), (Role.STOP, Action.STOP), (Role.UNDO, Action.STOP)):
        if role in roles and not (roles & {Role.NEXT, Role.PREVIOUS} and roles & {*STARTERS, Role.TO}):
            return replace(request, action=action)
    if roles & {Role.STORY, Role.POEM} and Role.NEXT in roles:
        return None
    counts = (word.number for word, after in pairwise(words) if after.role in DIVISIONS)
    count, is_divided = next(filter(None, counts), None), bool(roles & DIVISIONS)
    if Role.FROM_THE_START in roles and not request.has_name:
        return replace(request, action=Action.PREVIOUS, steps=0)
    if Role.PREVIOUS in roles or (Role.LAST in roles and is_divided):
        is_return = Role.TO in roles and roles & {Role.BOOK, Role.STORY, Role.MUSIC} and not is_divided
        return replace(request, action=Action.GO_ON if is_return else Action.PREVIOUS, steps=count)
    is_change = Role.ANOTHER in roles and roles & {*DIVISIONS, Role.STATION} and not roles & {*STARTERS, Role.WISH}
    # "Lied weiter" is the next song, and "spiel das Lied weiter" the rest of this one.
    is_onward = Role.GO_ON in roles and (
        count
        or (
            [word.role for word in words if word.role is not Role.POLITE] == [Role.TRACK, Role.GO_ON]
            and words[-1].is_faint
        )
    )
    if Role.NEXT in roles or is_onward or (is_change and not request.has_name):
        return replace(request, action=Action.NEXT, steps=count)
    if Role.REPLAY in roles and not request.has_name:
        return replace(request, action=Action.PREVIOUS, steps=0)
    if Role.AGAIN in roles and not request.has_name and Role.GO_ON not in roles:
        if is_divided or (roles & {Role.PLAY, Role.READ} and not request.names_media):
            return replace(request, action=Action.PREVIOUS, steps=0)
        if roles & STARTERS and Role.STORY not in roles and Role.POEM not in roles:
            return replace(request, action=Action.GO_ON)
    return replace(request, action=Action.GO_ON) if Role.GO_ON in roles else None


def _weighed(request: MediaRequest, opening: Role | None) -> MediaRequest:
    """With its standing, or with no action if some word speaks against it."""
    words, roles = request.words, request.roles
    is_volume, is_step = request.action in VOLUME_ACTIONS, request.action in (Action.NEXT, Action.PREVIOUS)
    is_complaint, has_verb = bool(roles & _COMPLAINTS), bool(roles & {Role.PLAY, Role.READ})
    commanding = [word for word in words if word.role in _COMMANDING]
    is_faint = all(word.is_faint or word.role in _LEVELS for word in commanding) and not has_verb
    # "Put the book down" may be about one of paper.
    nouns = roles & _NOUNS - ({Role.BOOK} if is_faint and (is_volume or is_step) else set())
    has_stray_number = not (is_volume or request.steps) and any(
        word.role is Role.NUMBER and before.role not in (None, Role.STATION)
        for before, word in pairwise((Word("", role=Role.VERB), *words))
    )
    objections = (
        has_stray_number or Role.OTHER in roles,
        Role.IS in roles and not is_complaint,  # "The radio is off."
        request.action is Action.MUTE and request.level is None and bool(roles & {Role.BIT, Role.NUMBER}),
        bool(request.level) and Role.PREVIOUS in roles and Role.TO not in roles,  # "Eine Stufe zurück" is not level 1.
        not is_volume and bool(roles & {*_LEVELS, Role.VOICE, Role.VOLUME}),
        is_step and bool(roles & {Role.BIT, Role.LOT}),  # "Go back a bit" is not a whole chapter.
        not (is_volume or nouns or has_verb) and Role.WISH in roles,  # "Can I skip it?" may be about a tablet.
        Role.ME in roles and not (nouns or has_verb) and (is_faint or request.is_split),  # "Put me up a bit."
    )
    if any(objections):
        return MediaRequest(words)
    if strays := sum(word.role is None for word in words):
        ends_on_verb = Role.ASK in roles and words[-1].role in {*_COMMANDING, Role.VERB}
        if not (opening in {*_COMMANDING, *STARTERS, Role.VERB, Role.VOLUME} or is_complaint or ends_on_verb):
            return MediaRequest(words)
        is_near = nouns - {Role.VOICE} and strays <= _MOST_STRAY_WORDS
        return replace(request, standing=Standing.LOOSE if is_near else Standing.NAMING)
    if is_faint and not nouns:
        return replace(request, standing=Standing.FAINT)
    return replace(request, standing=Standing.LOOSE if Role.VOICE in roles else Standing.PLAIN)


def _start(request: MediaRequest, opening: Role | None) -> MediaRequest:
    words, roles = request.words, request.roles
    is_told, has_verb = bool(roles & {Role.STORY, Role.POEM}), bool(roles & {Role.PLAY, Role.READ})
    started = replace(
        request, action=Action.READ if Role.READ in roles or (is_told and Role.PLAY not in roles) else Action.PLAY
    )
    verbs = {*STARTERS, *([Role.TELL] if is_told else [])}
    # A book or a record that is wished for may be one to hold.
    is_for_the_ear = bool(roles & {Role.MUSIC, Role.STATION, Role.STORY, Role.POEM, Role.TRACK, Role.CHAPTER})
    is_wished = Role.WISH in roles and is_for_the_ear
    if is_numbered := bool((division := division_in(words)) and division.number is not None and Role.IS not in roles):
        verbs |= {Role.GO_ON, Role.NEXT, Role.PREVIOUS, Role.VERB, *(() if Role.ME in roles else DIVISIONS)}
    if not (roles & verbs or is_wished) or (words[0].role in (Role.MY, Role.LITTLE) and None not in roles):
        return request
    if roles <= {*verbs, *_LEAD_IN, *SMALL, *MEDIA, *_BESIDE_A_START} - NAMES:
        if request.names_media or has_verb:
            return started
        return request if Role.ME in roles else replace(started, standing=Standing.FAINT)
    # German puts the verb last, after "kannst du" or "ich möchte".
    is_asked = bool(roles & {Role.ASK, Role.WISH}) and words[0].role in _LEAD_IN
    is_command = (
        opening in verbs
        or (opening is Role.VERB and has_verb)
        or (is_asked and (is_wished or words[-1].role in {*verbs, Role.POLITE}))
    )
    is_brief = sum(word.role is None for word in words) <= _MOST_STRAY_WORDS
    is_clear = has_verb or (is_brief and opening in verbs and (is_for_the_ear or is_numbered))
    if is_command and is_clear and Role.OTHER not in roles:
        return replace(started, standing=Standing.LOOSE)
    is_infinitive = words[-1].role in STARTERS and Role.IS not in roles
    return replace(started, standing=Standing.NAMING) if is_command or is_infinitive else request
