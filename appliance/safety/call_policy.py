"""The one judge of a call, for every way in. It has no I/O, clock or model.

    a plain cry     calls at once, in any voice, even from part of a sentence. Only in a running programme, in a voice
                    that is surely another's, does it ask first; then a second cry calls
    a hint          asks "Shall I call someone?". From such a programme it is ignored, as is everything below
    a request       raises a routine alert, beside any hint or cry
    then, of a call that is open: an answer to the device's question, a wish to cancel, or "is anyone coming?"

With help on its way, the answer to a caregiver's "Where does it hurt?" is bound to sound like trouble. So short of a
cry that the rules know, it raises no second call: it goes to that caregiver, and if it is grave, to all who were told.

Only a sure, plain, unqualified answer that began after the question, and is not another's, may decline, cancel or close
a call. Anything else keeps it. "Shall I call someone?" is put twice at most. The second time, a firm no may
have its reason. If the patient only talks on calmly, someone is asked to look in, in place of the emergency.

`check_reply.py` reads the reply to "Are you all right?". An alarm cannot be cancelled while it sounds.
"""

from dataclasses import dataclass
from typing import TypeAlias

from appliance.domain.alert import AlertKind, Severity
from appliance.domain.calls import Asks, CallQuestion, OpenCalls, Says
from appliance.domain.reading import Urgency
from appliance.domain.turn import UserTurn
from appliance.domain.utterance import Voice
from appliance.safety.check_reply import CheckReply, read_check_reply

_WISHES_TO_CANCEL = Says.CANCEL | Says.CANCEL_REQUEST | Says.CANCEL_SOMETHING


@dataclass(frozen=True)
class Call:
    """It `is_new` unless the same words have been heard already, as overlapping windows hear them."""

    kind: AlertKind
    severity: Severity
    ask_first: bool = False
    is_new: bool = True


@dataclass(frozen=True)
class Answer:
    """To "Shall I call someone?" or "Has someone come to you?"."""

    alerts: tuple[str, ...]
    yes: bool


@dataclass(frozen=True)
class Describe:
    alerts: tuple[str, ...]


@dataclass(frozen=True)
class AskAgain:
    question: CallQuestion


@dataclass(frozen=True)
class AskToLookIn:
    alerts: tuple[str, ...]


@dataclass(frozen=True)
class EndCheck:
    """Nobody need be called for it. Unless they were a `reply`, the words go on to whatever would have had them."""

    alerts: tuple[str, ...]
    reply: bool = False


@dataclass(frozen=True)
class OfferToCancel:
    alerts: tuple[str, ...]


@dataclass(frozen=True)
class Cancel:
    alerts: tuple[str, ...]


@dataclass(frozen=True)
class KeepOpen:
    """Withdraws an offer to cancel, and tells the patient that the call stands."""


@dataclass(frozen=True)
class Retell:
    """With no alerts, there is nothing more to say, but the words are still no answer to anything else."""

    alerts: tuple[str, ...]


Action: TypeAlias = (
    Call | Answer | Describe | AskAgain | AskToLookIn | EndCheck | OfferToCancel | Cancel | KeepOpen | Retell
)


def decide(turn: UserTurn, says: Says, calls: OpenCalls) -> list[Action]:
    """With no action, the words were not about a call."""
    from_programme = turn.is_the_programmes
    is_new, question = turn.began >= calls.last_call_ended, calls.question
    is_request = turn.need.request and not (says & _WISHES_TO_CANCEL or turn.partial or from_programme)
    actions: list[Action] = [Call(AlertKind.REQUEST, Severity.ROUTINE, is_new=is_new)] if is_request else []
    is_a_reply = calls.in_touch and turn.is_the_patients and not (turn.confidential or turn.partial or question)
    if turn.need.urgency is Urgency.URGENT:
        if is_a_reply and Says.PLAIN_CRY not in says:
            return [Describe(calls.emergencies)]
        if from_programme and not calls.emergencies and not (calls.doubted and is_new):
            return [Call(AlertKind.HELP, Severity.ROUTINE, ask_first=True, is_new=is_new)]
        return _trouble(calls, ask_first=False, is_new=is_new) + actions
    if question and question.asks.is_a_check and turn.text and not from_programme:
        return actions + _reply_to_check(turn, says, calls, question, is_new=is_new)
    if turn.partial or from_programme or not turn.text:
        return []
    if turn.need.urgency is Urgency.POSSIBLE and not is_a_reply:
        if not (question and question.asks is Asks.SHALL_I_CALL):
            return actions + _trouble(calls, ask_first=True, is_new=is_new)
        if question.is_before(turn.began) and Says.NO not in says:
            return actions + _trouble(calls, ask_first=False, is_new=is_new)
    actions += _answer(turn, says, question) if question else _remark(says, calls)
    return [_unless_sounding(action, calls) for action in actions]


def _trouble(calls: OpenCalls, *, ask_first: bool, is_new: bool) -> list[Action]:
    """Any sign of trouble is a no to "Has someone come to you?" and to an offer to cancel."""
    actions: list[Action] = [Answer(calls.checking, yes=False)] if calls.checking else []
    actions.append(Call(AlertKind.HELP, Severity.EMERGENCY, ask_first, is_new))
    if calls.question and calls.question.asks is Asks.ARE_YOU_UP:
        actions.append(EndCheck(calls.question.alerts))
    return [*actions, KeepOpen()] if calls.question and calls.question.asks is Asks.SHALL_I_CANCEL else actions


def _reply_to_check(
    turn: UserTurn, says: Says, calls: OpenCalls, question: CallQuestion, *, is_new: bool
) -> list[Action]:
    reply = read_check_reply(turn, says, question, in_programme=calls.in_programme)
    again: Action = AskAgain(question) if question.is_before(turn.began) else Retell(())
    actions: dict[CheckReply, list[Action]] = {
        CheckReply.NONE: [],
        CheckReply.UNCLEAR: [again],
        CheckReply.HINT: [*_trouble(calls, ask_first=True, is_new=is_new), again],
        CheckReply.TROUBLE: _trouble(calls, ask_first=False, is_new=is_new),
        CheckReply.WELL: [EndCheck(question.alerts, reply=True)],
        CheckReply.TALK: [EndCheck(question.alerts)],
        CheckReply.STILL_UNCLEAR: [AskToLookIn(question.alerts)],
    }
    return actions[reply]


def _unless_sounding(action: Action, calls: OpenCalls) -> Action:
    if not isinstance(action, OfferToCancel | Cancel):
        return action
    others = tuple(id_ for id_ in action.alerts if id_ not in calls.sounding)
    return type(action)(others) if others else KeepOpen()


def _answer(turn: UserTurn, says: Says, question: CallQuestion) -> list[Action]:
    alerts, may_end = question.alerts, _may_end_a_call(turn, question)
    if question.asks is Asks.SHALL_I_CALL and Says.CALL in says:
        return [Call(AlertKind.HELP, Severity.EMERGENCY)]
    if question.asked_at is None:
        return [Retell(())]
    match question.asks:
        case Asks.SHALL_I_CALL if may_end and Says.PLAIN_DECLINE in says:
            return [Answer(alerts, yes=False)]
        case Asks.SHALL_I_CALL if question.asked_again:
            is_theirs = may_end and turn.is_the_patients
            if is_theirs and Says.FIRM_NO in says:
                return [Answer(alerts, yes=False)]
            return [AskToLookIn(alerts)] if is_theirs and Says.CALM in says else [Retell(())]
        case Asks.HAS_HELP_COME if may_end and Says.PLAIN_CAME in says:
            return [Answer(alerts, yes=True)]
        case Asks.HAS_HELP_COME if says & (Says.NO | Says.WAITING | Says.STATUS):
            return [Answer(alerts, yes=False)]
        case Asks.SHALL_I_CANCEL if may_end and Says.PLAIN_CONFIRM in says:
            return [Cancel(alerts)]
        case Asks.SHALL_I_CANCEL if not says & (Says.PLAIN_CONFIRM | Says.CANCEL):
            return [KeepOpen()]
    return [AskAgain(question)]


def _remark(says: Says, calls: OpenCalls) -> list[Action]:
    """With a request open too, only a plain wish is about the emergency."""
    if not (everything := calls.emergencies + calls.requests):
        return []
    if Says.CANCEL in says:
        return [OfferToCancel(calls.emergencies or calls.requests)]
    if says & _WISHES_TO_CANCEL and calls.requests:
        return [OfferToCancel(calls.requests)]
    if Says.CANCEL_SOMETHING in says:
        return [OfferToCancel(calls.emergencies)]
    if says & (Says.KEEP | Says.CANCEL_REQUEST):
        return [KeepOpen()]
    return [Retell(everything)] if Says.STATUS in says else []


def _may_end_a_call(turn: UserTurn, question: CallQuestion) -> bool:
    """A word is too short to tell a voice by. In a programme, it counts once the question has been put again."""
    is_theirs = turn.voice is Voice.PATIENT or (
        turn.voice is Voice.UNKNOWN and (question.asked_again or not turn.in_programme)
    )
    return turn.sure and is_theirs and not turn.need and question.is_before(turn.began)
