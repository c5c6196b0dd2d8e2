"""Two things that are asked for in one breath: "Slow down, and tell me the time". Or an answer, and then a request."""

import secrets
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from appliance.dialogue.adaptation.manner import Wish
from appliance.dialogue.conversation.ask import Answer, Ask, Remark, Stakes
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.skills.clock import Clock
from appliance.dialogue.skills.own_reminders import OwnReminders
from appliance.dialogue.skills.recall import RECALL
from appliance.dialogue.skills.registry import SOCIAL, respond
from appliance.dialogue.skills.skill import Skill
from appliance.domain.answer import Verdict
from appliance.domain.turn import UserTurn
from appliance.language.packs.pack import Pack
from appliance.language.sentences import sentences
from appliance.language.understanding.intents import asks
from appliance.language.understanding.media_requests import Action
from appliance.language.understanding.numerals import with_digits
from appliance.language.understanding.sums import SUM
from appliance.language.words import plain

_MOST_TRIES, _LONGEST_WORDS = 3, 50
_DICTATED = ("remind", "send_message", "doctor_note")
_STARTS = (Action.PLAY, Action.READ)
# None of these can be a part of an answer, or changes anything.
_AFTER_AN_ANSWER = (RECALL, SUM, *Clock.intents, Action.READ)
# These read the whole utterance, or are no request.
_NEVER_SPLIT = (*SOCIAL, "goodbye", "repeat", "forget", "forget_all", "dose", "motor_state", "next_medicine")


async def requests_in(remark: Remark, understand: Callable[[UserTurn], Awaitable[Remark]], pack: Pack) -> list[Remark]:
    """The two, or else the remark alone."""
    turn = remark.turn
    if remark.intent in _NEVER_SPLIT or turn.concerns or turn.need:
        return [remark]
    for first_text, second_text, is_joined in islice(_splits(turn.text, pack), _MOST_TRIES):
        if (
            remark.intent == RECALL
            and asks(first_text, pack)
            and asks(second_text, pack)
            and len(remark.recollections) > 1
        ):
            break
        # The second has an id of its own, as a message or a note stores its words under it.
        first = await understand(replace(turn, text=first_text))
        second = await understand(replace(turn, text=second_text, id=secrets.token_hex(8)))
        # Beside a request, a sentence that only sounds like one is more often a remark on it.
        if _are_two(first, second, pack) and (is_joined or (first.is_a_request and second.is_a_request)):
            return [first, second]
    return [remark]


async def request_after(
    answer: Answer, ask: Ask, understand: Callable[[UserTurn], Awaitable[Remark]], pack: Pack
) -> UserTurn | None:
    """The last sentence of "No, I'm always stiff. When does Ray ring?", if the answer does not need it."""
    turn, said = answer.turn, sentences(answer.turn.text, pack)
    is_answered = answer.is_no or (answer.verdict is Verdict.GIVEN and ask.about and not answer.wants_privacy)
    is_private = turn.need or turn.concerns or turn.confidential or ask.stakes is Stakes.GRAVE
    if not is_answered or is_private or len(said) < 2 or answer.corrects:
        return None
    last = replace(turn, text=said[-1], before="", before_id=None, id=secrets.token_hex(8))
    return last if (await understand(last)).intent in _AFTER_AN_ANSWER else None


async def respond_to_each(skills: Sequence[Skill], requests: Sequence[Remark], talk: Talk) -> None:
    whole, ends = talk.remark, False
    for request in requests:
        talk.earlier_lines, talk.lines = [*talk.earlier_lines, *talk.lines], []
        talk.remark, talk.ends, talk.has_next_request = request, False, request is not requests[-1]
        await respond(skills, talk)
        ends |= talk.ends
        if talk.passed:  # They have moved on to something else.
            break
    talk.ends = ends
    if talk.remark is requests[-1]:
        talk.remark = whole


def _splits(text: str, pack: Pack) -> Iterator[tuple[str, str, bool]]:
    """Each pair, and whether an "and" joins it."""
    tokens = text.split()
    joins = [bool(pack.talk.cues["and_then"].fullmatch(plain(token, pack))) for token in tokens]
    for at in range(1, len(tokens) if len(tokens) <= _LONGEST_WORDS else 0):
        is_cut = joins[at] or tokens[at - 1].endswith((".", "?", "!"))
        if is_cut and not joins[at - 1] and not all(joins[at:]):
            yield " ".join(tokens[:at]).rstrip(","), " ".join(tokens[joins.index(False, at) :]), joins[at]


def _are_two(first: Remark, second: Remark, pack: Pack) -> bool:
    if first.intent in _NEVER_SPLIT or second.intent in _NEVER_SPLIT or not (first.is_a_request or second.is_a_request):
        return False
    words = plain(second.turn.text, pack)
    if second.intent in OwnReminders.intents and with_digits(words, pack)[:1].isdigit():
        return False  # "Five minutes and ten seconds timer."
    if first.intent in _DICTATED:  # "Tell Anna to come and read me a story" is one message.
        is_for_the_device = pack.talk.to_you.search(words) or second.intent in _DICTATED
        is_for_them = first.intent == "remind" and (
            pack.talk.cues["for_me"].search(words) or second.turn.text[-1] == "?"
        )
        return second.is_a_request and bool(is_for_the_device or is_for_them)
    if first.intent == Action.GO_ON and second.intent in _STARTS:
        return False  # "Go on then, read me a fable."
    if first.intent in _STARTS and (second.intent in _STARTS or not second.is_a_request):
        return False  # "Read the fox and the crow."
    is_enough = len(words.split()) > 1 or {first.intent, second.intent} <= set(Wish)
    return is_enough and first.intent != second.intent
