"""What the patient is told about a call, typed and spoken, on a virtual clock."""

import asyncio

import pytest

from tests.fakes import FALLS, PACK, PAIN, SLEEP, FakePush, acknowledge, outcomes, said_by


def test_from_a_call_to_help_having_come(typed):
    said, alerts = typed(["Help!", acknowledge, 600, "Yes."])
    assert said == ["I'm calling Anna.", "Anna has seen it.", "Has someone come to you?", "Good, I'm glad."]
    assert alerts == [("help", "resolved")]


@pytest.mark.parametrize("reply", ["No.", "Maybe.", "Yes but I can't breathe.", 0])
def test_anything_but_a_clear_yes_to_did_help_come_raises_it_again(typed, reply):
    assert typed(["Help!", acknowledge, 600, reply, 21])[1] == [("help", "raised")]


@pytest.mark.parametrize(
    ("reply", "state"),
    [
        ("No.", "declined"),
        ("I'm fine.", "declined"),
        ("Yes.", "raised"),
        ("I don't know.", "raised"),
        ("No, I can't move.", "raised"),
        (0, "raised"),
    ],
)
def test_only_a_clear_no_stops_a_possible_call(typed, reply, state):
    said, alerts = typed(["I feel so dizzy.", reply, 21])
    assert (said[0], alerts) == ("Shall I call someone?", [("help", state)])


@pytest.mark.parametrize(
    ("steps", "state"),
    [
        (["Cancel the call.", "Yes."], "cancelled"),
        (["Cancel the call.", "No."], "raised"),
        (["Cancel the call.", 21, "Yes."], "raised"),
        (["No.", "Stop.", "I'm fine."], "raised"),
    ],
)
def test_cancelling_takes_the_phrase_and_a_yes(typed, steps, state):
    assert typed(["Help!", *steps])[1] == [("help", state)]


@pytest.mark.parametrize(
    ("pushes", "broker", "words"),
    [
        ({}, None, "no caregiver is set up"),
        ({}, FakePush(), "No caregiver is set up, so I'm sending"),
        ({}, FakePush(works=False), "I can't reach anyone yet"),
        ({"Anna": None}, FakePush(), "I'm calling Anna"),
        ({"Anna": None}, None, "I can't reach anyone yet"),
        ({"Anna": FakePush(works=False)}, FakePush(), "I can't reach anyone yet"),
        ({"Anna": FakePush(works=False), "Ben": FakePush()}, None, "I'm calling Ben"),
        ({"Anna": None, "Ben": FakePush()}, FakePush(works=False), "I'm calling Ben"),
    ],
)
def test_the_words_follow_what_really_happened(typed, pushes, broker, words):
    [said] = typed(["Help!"], pushes, broker)[0]
    assert words in said


def test_a_request_is_routine_and_the_interview_goes_on(typed):
    said, alerts = typed(["I need the toilet.", "No."], questions=[FALLS, PAIN])
    assert (said[0].startswith("I'm calling Anna."), said[0].endswith(FALLS["text"])) == (True, True)
    assert (said[1].endswith(PAIN["text"]), alerts) == (True, [("request", "raised")])


@pytest.mark.parametrize(
    ("lines", "alerts"),
    [
        (["I'm so lonely."] * 15, [("distress", "raised")]),
        (["I'm so lonely."] * 6 + ["Fine."] + ["I'm so lonely."] * 6, []),
        (["No."] * 15, []),
    ],
)
def test_seven_distressed_turns_in_a_row_raise_one_quiet_alert(typed, lines, alerts):
    said, raised = typed(lines, questions=[FALLS] * 20)
    assert (raised, "calling" in " ".join(said)) == (alerts, False)


def test_a_spoken_call_is_heard_when_idle_even_with_a_pause_in_it(spoken):
    async def scene(room):
        await room.say("I can't")
        await asyncio.sleep(1.5)
        await room.say("get up")
        await room.until_said("I'm calling Anna")
        await acknowledge(room.manager)
        await room.until_said("Anna has seen it")
        await room.until_said("Has someone come")
        await room.say("Yes.")
        await room.until_said("I'm glad")
        assert not any(active.alert.open for active in room.manager.active_alerts.values())

    spoken([], scene)


def test_a_call_over_the_device_stops_the_interview_until_the_patient_says_so(spoken):
    async def scene(room):
        await room.until_said("a fall", 0.3)
        ended = await room.say("Help me!")
        await asyncio.sleep(60)
        assert room.anna.tries[0] - ended < 1
        assert [playback.text for playback in room.sounded_after(ended)] == [
            "I'm calling Anna.",
            PACK.news["questions_wait"],
        ]
        await room.say("Carry on.")
        await room.until_said("a fall")
        await room.say("No.")

    report = spoken([FALLS], scene)
    assert (outcomes(report), said_by("patient", report["questions"][0])) == (
        [("answered", False)],
        ["Help me!", "No."],
    )


def test_an_answer_that_may_be_a_call_is_kept_and_asked_about(spoken):
    async def scene(room):
        await room.until_said("a fall")
        await room.say("Yes, I've had a fall.")
        await room.until_said("Shall I call")
        await room.say("No.")
        await room.until_said("sleeping")
        assert [alert.kind for _, alert in room.anna.sent] == ["concern"]

    assert outcomes(spoken([FALLS, SLEEP], scene))[0] == ("answered", True)


def test_a_call_is_heard_over_a_television_whose_no_declines_nothing(spoken):
    async def scene(room):
        for line in ["And now the weather."] * 20 + ["No.", "Somebody help me!", "No.", "Rain is on its way."]:
            await room.say(line, seconds=3)
        assert [alert.kind for _, alert in room.anna.sent] == ["help"]

    spoken([], scene)


def test_cancelling_the_call_leaves_a_request(typed):
    said, alerts = typed(["I need the toilet.", "Help!", "False alarm.", "Yes."])
    assert (said[-1], alerts) == ("I've cancelled the call.", [("request", "raised"), ("help", "cancelled")])
