"""The turn machine alone: events in, commands out."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.dialogue.adaptation.endpointer import Endpointer
from appliance.domain.calls import CallStatus
from appliance.domain.sound import SpeechSegment
from appliance.domain.turn import Completeness, Placement
from appliance.domain.utterance import Voice
from appliance.voice.events import Do, Expects, NoReply, OpenTurn, Prepare, Prepared, ReplyReady, Signal, UserStarted
from appliance.voice.machine import State, TurnMachine

SAMPLES = np.zeros(1, np.float32)


def segment(start, end, voice=Voice.UNKNOWN):
    return SpeechSegment(SAMPLES, start, end, voice=voice)


def asking():
    machine = TurnMachine(Endpointer())
    machine.handle(Signal.STARTING, 0)
    assert machine.handle(ReplyReady(resumable=True), 0) == [Do.PLAY]
    return machine


def waiting():
    (machine := asking()).handle(Signal.REPLY_ENDED, 2)
    return machine


def test_a_whole_answer_is_committed_at_once():
    machine, answer = waiting(), segment(3, 4)
    assert machine.handle(UserStarted(3, 3, 1.0), 3) == [Do.HOLD, Do.DISCARD_PLAN, OpenTurn(Placement.REPLY)]
    assert machine.handle(answer, 4.2) == [answer, Prepare()]
    machine.handle(Prepared(Completeness.WHOLE), 4.4)
    assert machine.deadline == 4
    assert machine.handle(Signal.DEADLINE, 4.4) == [Do.STOP, Do.COMMIT]


def test_noise_over_a_question_lets_it_go_on():
    machine = asking()
    assert machine.handle(UserStarted(1, 1, 0.3), 1)[-1] == OpenTurn(Placement.ASIDE)
    machine.handle(segment(1, 1.3), 1.5)
    assert machine.handle(Prepared(None), 1.6) == [Do.DROP_TURN, Do.RELEASE]
    assert machine.state is State.SPEAKING


def test_news_of_a_call_breaks_in_and_the_interview_then_carries_on():
    machine = asking()
    news = CallStatus(news=True, pressing=True, question_open=True)
    assert machine.handle(news, 1) == [Do.DISCARD_PLAN, Do.STOP, Do.ANNOUNCE]
    machine.handle(CallStatus(question_open=True), 3)
    assert machine.handle(Signal.ANNOUNCED, 3) == []
    assert machine.handle(CallStatus(), 5) == [Do.RESUME]


def test_a_programme_never_stops_the_device_or_gets_the_floor():
    machine = asking()
    assert machine.handle(UserStarted(1, 1, 1.0, in_programme=True), 1) == []
    assert machine.handle(segment(1, 2, Voice.OTHER), 2) == []
    machine.handle(UserStarted(3, 1, 1.0, in_programme=True), 3)
    assert OpenTurn(Placement.REPLY) in machine.handle(segment(3, 5, Voice.PATIENT), 5)


events = st.one_of(
    st.sampled_from([*Signal, NoReply(), NoReply(True)]),
    st.builds(ReplyReady, st.sampled_from(Expects), can_join=st.booleans(), resumable=st.booleans()),
    st.builds(Prepared, st.none() | st.sampled_from(Completeness), st.booleans(), anothers=st.booleans()),
    st.builds(CallStatus, st.booleans(), st.booleans(), st.booleans(), st.booleans()),
    st.tuples(st.sampled_from([0.0, 0.5, 1.0]), st.booleans(), st.sampled_from(Voice)),
)


@settings(max_examples=400)
@given(st.lists(events, max_size=30))
def test_words_are_a_reply_only_to_a_question_that_was_heard_and_go_only_into_an_open_turn(happenings):
    machine, is_open = asking(), False
    for now, event in enumerate(happenings):
        is_speech = isinstance(event, tuple)
        for each in (UserStarted(now, now, *event[:2]), segment(now, now + 0.5, event[2])) if is_speech else [event]:
            had_floor = machine.state in (State.HEARING, State.ENDPOINTING)
            for command in machine.handle(each, now):
                if isinstance(command, OpenTurn) and command.placement is Placement.REPLY and not had_floor:
                    assert event[0] == 1
                assert is_open or not isinstance(command, SpeechSegment)
                closes = command is Do.COMMIT or command is Do.DROP_TURN or command is Do.IGNORE_TURN
                is_open = isinstance(command, OpenTurn) or (is_open and not closes)
