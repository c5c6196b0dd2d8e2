"""Whether the words so far sound like all that the patient means to say, or are no turn at all."""

from appliance.domain.form import Kind
from appliance.domain.reading import Awaiting, Context, Reading, Route
from appliance.domain.turn import Completeness, Placement, UserTurn
from appliance.language.packs.pack import Pack
from appliance.language.understanding.media_grammar import media_request
from appliance.language.understanding.media_requests import Action, Standing
from appliance.language.words import fluent, is_only, plain, without

_BRIEF_WORDS, _RESUME_WORDS = 4, 8


def completeness(turn: UserTurn, reading: Reading, context: Context, pack: Pack) -> Completeness:
    text, words = turn.text, fluent(plain(turn.text, pack))
    brief = len(words.split()) <= _BRIEF_WORDS
    if reading.route in (Route.STOP, Route.PAUSE, Route.REPEAT, Route.REFUSAL) and reading.decided_by == "rules":
        return Completeness.WHOLE if brief else Completeness.LIKELY
    dangles = any(pack.words.dangling.fullmatch(" ".join(words.split()[-count:])) for count in range(1, 5))
    if dangles or text.endswith(("...", "…", "-", "—")) or (brief and pack.words.lead_in.match(words)):
        return Completeness.UNFINISHED
    checking = context.awaiting in (Awaiting.READ_BACK, Awaiting.STOP_CHECK)
    if brief and (reading.value is not None or (checking and reading.agrees is not None)):
        # A doubtful one may have been only an "um".
        return Completeness.WHOLE if turn.sure or turn.overheard else Completeness.UNKNOWN
    if reading.route is Route.ANSWER and not without(words, pack.yes_no.yes, pack.yes_no.no):
        # A bare "yes" to an open question is often only the start.
        return Completeness.LIKELY
    return Completeness.LIKELY if turn.closure >= 0.8 else Completeness.UNKNOWN


def is_backchannel(turn: UserTurn, context: Context, device_said: str, pack: Pack) -> bool:
    """ "Mm-hm", or the echo of the device's own sentence. To a question that wants one, "yeah" is an answer."""
    text, question = turn.text, context.question
    if turn.placement is not Placement.REPLY:
        is_echo = f" {plain(text, pack)} " in f" {plain(device_said, pack)} " and len(text.split()) > 1
        return is_echo or is_only(text, pack.words.backchannel, pack)
    awaits_yes = context.awaiting is not Awaiting.ANSWER or bool(question and question.type is Kind.YES_NO)
    return is_only(text, pack.words.backchannel, pack) and not (awaits_yes and is_only(text, pack.yes_no.yes, pack))


def asks_to_carry_on(text: str, pack: Pack) -> bool:
    return len(text.split()) <= _RESUME_WORDS and bool(pack.routes.resume.search(plain(text, pack)))


def asks_to_stop(text: str, pack: Pack) -> bool:
    """Over music or a story, it needs no name."""
    request = media_request(text, pack)
    is_command = request.action in (Action.STOP, Action.PAUSE, Action.MUTE) and request.standing is not Standing.NAMING
    cues = (pack.routes.plain_stop, pack.talk.alone["stop_playing"], pack.talk.alone["quiet"])
    return any(is_only(text, cue, pack) for cue in cues) or (is_command and len(text.split()) <= _RESUME_WORDS)
