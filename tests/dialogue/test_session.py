"""One patient's session, reached by voice and by text at once, and with parts that fail."""

import asyncio

import pytest

from appliance.dialogue.skills.clock import Clock
from appliance.dialogue.skills.interview.conversation import InterviewConversation
from appliance.dialogue.skills.messages import Messages
from appliance.dialogue.skills.registry import SKILLS
from appliance.dialogue.skills.skill import PatientSkill
from appliance.voice.machine import TurnMachine
from tests.fakes import (
    FALLS,
    PAIN,
    SLEEP,
    WALKING,
    acknowledge,
    channel_to,
    form_of,
    open_alerts,
    outcomes,
    reports_in,
    run_virtual,
    said_by,
    session_in,
    states,
)


def crash(*_):
    raise RuntimeError("A bug")


def hold(folder, questions, script):
    async def main():
        async with session_in(folder) as session:
            channel = channel_to(session, await session.interviews.open(form_of(*questions)))
            await channel.begin()
            await script(channel, session.screening.manager)

    run_virtual(main())
    return outcomes(reports_in(folder)[0])


def test_the_voice_and_the_page_take_turns_on_one_interview(spoken):
    async def scene(room):
        await room.until_said("a fall")
        page = channel_to(room.session, room.session.interviews.current)
        await page.begin()
        await room.say("No.")
        await room.until_said("your pain")
        assert (await page.say("Yes.")).reply.endswith(PAIN["text"])
        await page.say("Four.")
        await room.until_said("walking")
        speaking = asyncio.create_task(room.say("Worse than it was.", seconds=3))
        await asyncio.sleep(1)
        await page.say("Better.")
        await speaking
        await room.until_said("sleeping")
        await room.say("I sleep right through.")

    report = spoken([FALLS, PAIN, WALKING, SLEEP], scene)
    assert [said_by("patient", question) for question in report["questions"]] == [
        ["No."],
        ["Four."],
        ["Better."],
        ["I sleep right through."],
    ]


@pytest.mark.parametrize("sends_turn", [True, False])
def test_two_taps_at_once_are_one_answer(tmp_path, no_crash, sends_turn):
    async def script(channel, _):
        turn = channel.prompt_id if sends_turn else None
        first, second = await asyncio.gather(*(channel.say("No.", prompt_id=turn) for _ in range(2)))
        assert first == second

    assert hold(tmp_path, [FALLS, FALLS], script) == [("answered", False), ("not_asked", None)]


def test_a_second_tap_on_no_to_shall_i_call_does_not_answer_the_form(tmp_path, no_crash):
    async def script(channel, manager):
        await channel.say("It hurts so much.")
        turn = channel.prompt_id
        for _ in range(2):
            await channel.say("No.", prompt_id=turn)
        assert states(manager) == [("help", "declined")]

    assert hold(tmp_path, [FALLS], script) == [("unclear", None)]


def test_a_stale_no_declines_no_call_and_a_stale_cry_still_calls(tmp_path, no_crash):
    async def script(channel, manager):
        stale = channel.prompt_id
        await channel.say("It hurts so much.")
        await channel.say("No.", prompt_id=stale)
        assert states(manager) == [("help", "asking")]
        await channel.say("Help me!", prompt_id=stale)
        assert states(manager) == [("help", "raised")]

    hold(tmp_path, [FALLS], script)
    assert said_by("patient", reports_in(tmp_path)[0]["questions"][0]) == ["It hurts so much.", "Help me!"]


def test_a_message_is_spoken_once_news_of_a_request_has_been(spoken):
    async def scene(room):
        await room.say("I need the toilet.")
        await room.until_said("calling Anna")
        await acknowledge(room.manager)
        await (messages := room.session.skill(Messages)).send("Anna", "I am coming at four.")
        await room.until_said("coming at four")
        await room.until_said("?")
        assert (await messages.log.latest(1))[0].spoken_at

    spoken([], scene)


@pytest.mark.parametrize("skill", SKILLS)
def test_a_crash_in_any_skill_leaves_calls_working(spoken_with_faults, monkeypatch, skill):
    for method in ("respond", "load", "due") if issubclass(skill, PatientSkill) else ("respond",):
        monkeypatch.setattr(skill, method, crash)

    async def scene(room):
        await room.say("Elara, I used to keep hens.")
        await asyncio.sleep(8)
        await room.say("I feel so dizzy.")
        await room.until_said("Shall I call")
        await room.say("Yes.")
        await room.until_said("calling Anna")

    spoken_with_faults([], scene)


def test_a_skill_that_hangs_does_not_hold_up_a_cry(spoken, monkeypatch):
    monkeypatch.setattr(Clock, "respond", lambda *_: asyncio.sleep(9999))

    async def scene(room):
        await room.say("Elara, what time is it?")
        await asyncio.sleep(5)
        ended = await room.say("Help me!")
        await room.until_said("calling Anna")
        assert room.anna.tries[0] - ended < 1

    spoken([], scene)


@pytest.mark.parametrize(("part", "method"), [(TurnMachine, "handle"), (InterviewConversation, "context")])
def test_a_conversation_that_crashes_for_ever_never_closes_the_microphone(
    spoken_with_faults, monkeypatch, caplog, part, method
):
    async def scene(room):
        await room.until_said("a fall")
        monkeypatch.setattr(part, method, crash)
        await room.say("No.")
        await asyncio.sleep(3)
        ended = await room.say("Help me!")
        await asyncio.sleep(1)
        assert room.anna.tries[0] - ended < 1
        monkeypatch.undo()

    spoken_with_faults([FALLS, PAIN], scene)
    assert "RuntimeError" in caplog.text


@pytest.mark.parametrize("questions", [[], [FALLS]])
def test_a_cry_that_the_recogniser_fails_on_is_tried_again(spoken_with_faults, questions):
    async def scene(room):
        await asyncio.sleep(8)
        room.failures = 1
        await room.say("Help me!")
        await room.until_said("calling Anna")

    spoken_with_faults(questions, scene)


def test_a_recogniser_that_keeps_failing_is_a_fault_until_it_works(spoken_with_faults):
    async def scene(room):
        room.failures = 2
        await room.say("Good morning.")
        await asyncio.sleep(20)
        assert open_alerts(room.manager) == ["device"]
        await room.say("Good morning.")
        await asyncio.sleep(5)
        assert open_alerts(room.manager) == []

    spoken_with_faults([], scene)
