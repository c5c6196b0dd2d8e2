"""The call policy alone: turns in, actions out."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.domain.alert import AlertKind, Severity
from appliance.domain.calls import Asks, CallQuestion, OpenCalls, Says
from appliance.domain.reading import Need, Urgency
from appliance.domain.turn import UserTurn
from appliance.domain.utterance import Voice
from appliance.safety.call_policy import Answer, AskAgain, Call, Cancel, KeepOpen, decide

CRY, HINT, CALM = (UserTurn("words", 10, 11, need=Need(urgency)) for urgency in reversed(Urgency))
EMERGENCY = Call(AlertKind.HELP, Severity.EMERGENCY)
NOTHING = Says(0)


def asking(asks):
    return OpenCalls(emergencies=() if asks is Asks.SHALL_I_CALL else ("a",), question=CallQuestion(asks, ("a",), 5))


@pytest.mark.parametrize(
    ("turn", "says", "calls", "actions"),
    [
        (CRY, NOTHING, OpenCalls(), [EMERGENCY]),
        (replace(CRY, voice=Voice.OTHER, partial=True), NOTHING, OpenCalls(), [EMERGENCY]),
        (HINT, NOTHING, OpenCalls(), [replace(EMERGENCY, ask_first=True)]),
        (replace(HINT, voice=Voice.OTHER, in_programme=True), NOTHING, OpenCalls(), []),
        (HINT, NOTHING, asking(Asks.SHALL_I_CALL), [EMERGENCY]),
        (CALM, NOTHING, asking(Asks.SHALL_I_CALL), [AskAgain(asking(Asks.SHALL_I_CALL).question)]),
        (CALM, Says.PLAIN_DECLINE, asking(Asks.SHALL_I_CALL), [Answer(("a",), yes=False)]),
        (CALM, Says.PLAIN_CONFIRM, asking(Asks.SHALL_I_CANCEL), [Cancel(("a",))]),
        (CALM, Says.WAITING, asking(Asks.SHALL_I_CANCEL), [KeepOpen()]),
    ],
)
def test_decisions(turn, says, calls, actions):
    assert decide(turn, says, calls) == actions


turns = st.builds(
    UserTurn,
    text=st.just("words"),
    began=st.sampled_from([0, 10]),
    sure=st.booleans(),
    voice=st.sampled_from(Voice),
    in_programme=st.booleans(),
    partial=st.booleans(),
    need=st.builds(Need, st.sampled_from(Urgency), st.booleans()),
)
sayings = st.lists(st.sampled_from(list(Says)), max_size=3, unique=True).map(
    lambda all_: Says(sum(s.value for s in all_))
)
ids = st.sampled_from([(), ("a",)])
questions = st.builds(CallQuestion, st.sampled_from(Asks), st.just(("a",)), st.sampled_from([None, 5]), st.booleans())
situations = st.builds(OpenCalls, ids, ids, ids, st.booleans(), st.none() | questions)


@settings(max_examples=1500)
@given(turns, sayings, situations)
def test_a_cry_always_calls_and_only_a_sure_plain_later_answer_ends_a_call(turn, says, calls):
    actions, question = decide(turn, says, calls), calls.question
    if turn.need.urgency is Urgency.URGENT:
        [call] = [action for action in actions if isinstance(action, Call) and action.kind is AlertKind.HELP]
        assert turn.is_the_programmes or call == EMERGENCY
    declines = question and question.asks is Asks.SHALL_I_CALL and Answer(("a",), yes=False) in actions
    if (declines and not calls.checking) or {Cancel(("a",)), Answer(("a",), yes=True)} & set(actions):
        assert turn.sure and not turn.partial and not turn.need and turn.voice is not Voice.OTHER
        assert turn.began >= question.asked_at
        assert says & (Says.PLAIN_DECLINE | Says.PLAIN_CONFIRM | Says.PLAIN_CAME)
