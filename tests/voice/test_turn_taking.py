"""Spoken interviews on a virtual clock."""

import asyncio

import pytest

from appliance.dialogue.adaptation.endpointer import Endpointer
from appliance.domain.turn import Completeness
from appliance.sound.audio.sound_system import DeviceEvent
from tests.fakes import (
    FALLS,
    PAIN,
    SLEEP,
    FakeLlm,
    outcomes,
    said_by,
)

MOOD = "And how would you say that your mood has been?"
WORDS = "I sleep right through the night."


def fluent():
    return Endpointer(acquaintance=10)


async def gap_after(room, text):
    ended = await room.say(text)
    return (await room.until_sound_after(ended)).began - ended


@pytest.mark.parametrize(("text", "least", "most"), [("No.", 0, 0.6), ("Well, no.", 3, 4), ("Yes, and", 3, 4)])
def test_the_wait_depends_on_the_words(spoken, text, least, most):
    async def scene(room):
        await room.until_said("a fall")
        assert least <= await gap_after(room, text) <= most

    spoken([FALLS, PAIN], scene)


def test_a_new_patient_is_waited_for_and_a_fluent_one_earns_speed(spoken):
    gaps = []

    async def scene(room):
        for _ in range(5):
            await room.until_said("sleeping")
            gaps.append(await gap_after(room, WORDS))

    spoken([SLEEP] * 6, scene)
    assert gaps == pytest.approx([2.8, 2.8, 2.8, 0.8, 0.8], abs=0.05)


def test_a_halting_patient_is_never_talked_over(spoken):
    async def scene(room):
        for _ in range(10):
            await room.until_said("sleeping")
            paused = await room.say("I sleep right through.")
            await asyncio.sleep(1.8)
            await room.say("On most nights.")
            assert not room.sounded_after(paused)

    report = spoken([SLEEP] * 10, scene)
    assert [said_by("patient", q) for q in report["questions"]] == [["I sleep right through. On most nights."]] * 10


def test_late_words_join_their_own_answer_and_the_device_learns_to_wait(spoken):
    endpointer = fluent()

    async def scene(room):
        await room.until_said("sleeping")
        await room.say(WORDS)
        await room.until_said("your mood", 0.2)
        await room.say("Even when the dog barks.")
        await room.until_said("your mood")
        await room.say("Cheerful.")

    first, second = spoken([SLEEP, MOOD], scene, endpointer)["questions"]
    assert said_by("patient", first) == [f"{WORDS} Even when the dog barks."]
    assert said_by("patient", second) == ["Cheerful."]
    assert said_by("device", second)[:2] == ["And how", MOOD]
    assert endpointer.wait(Completeness.LIKELY) > 2


def test_late_words_never_answer_the_next_question_or_flip_a_value_unchecked(spoken):
    async def scene(room):
        await room.until_said("a fall")
        await room.say("No.")
        await room.until_said("Thank you", 0.5)
        await room.say("Yes.")
        await room.until_said("Is that right")
        await room.say("That's right.")

    assert outcomes(spoken([FALLS, FALLS], scene)) == [("answered", True), ("not_asked", None)]


def test_the_last_answer_can_be_corrected_over_the_goodbye(spoken):
    async def scene(room):
        await room.until_said("pain")
        await room.say("Six.")
        await room.until_said("last question")
        await room.say("Sorry, I meant seven.")

    report = spoken([PAIN], scene)
    assert (report["status"], outcomes(report)) == ("completed", [("answered", 7)])


@pytest.mark.parametrize("sound", ["", "Mm-hm."])
def test_after_a_false_interruption_it_carries_on(spoken, sound):
    async def scene(room):
        await room.until_said("a fall", 0.4)
        await room.say(sound)
        await room.until_said("a fall")
        await room.say("No.")

    [question] = spoken([FALLS], scene)["questions"]
    assert (question["value"], said_by("patient", question)) == (False, ["No."])


def test_stop_works_at_any_word_and_the_record_holds_only_what_was_spoken(spoken):
    async def scene(room):
        await room.until_said("a few questions", 0.45)
        await room.say("Stop.")
        assert room.playbacks[1].share_played < 0.55

    report = spoken([FALLS], scene)
    assert report["status"] == "stopped"
    assert said_by("device", report["questions"][0])[0] == "Hello, Margaret. I have a"
    assert FALLS["text"] not in said_by("device", report["questions"][0])


def test_a_yes_before_the_question_is_heard_does_not_answer_it(spoken):
    async def scene(room):
        await room.until_said("a fall", 0.2)
        await room.say("Yes.")
        await room.until_said("a fall")

    assert outcomes(spoken([FALLS], scene)) == [("unclear", None)]


def test_silence_is_unheard_and_the_interview_still_ends(spoken):
    report = spoken([FALLS, SLEEP], lambda room: room.until_said("last question"))
    assert (report["status"], outcomes(report)) == ("completed", [("unheard", None)] * 2)


def test_a_television_is_no_answer_and_does_not_put_a_slow_board_behind(spoken):
    async def scene(room):
        for _ in range(60):
            await room.say("And now the weather, which will be no better in the north.", seconds=4)
        heard_by_then = room.recognitions
        await asyncio.sleep(15)
        assert room.recognitions - heard_by_then <= 2

    report = spoken([FALLS, SLEEP, PAIN] * 2, scene, recognition_seconds=6)
    assert outcomes(report) == [("unheard", None)] * 6


def test_a_visitor_pauses_it_and_their_talk_is_not_kept(spoken):
    async def scene(room):
        await room.until_said("a fall")
        await room.say("I have a visitor.")
        await room.until_said("carry on")
        quiet_from = await room.say("Yes, do sit down, and tell me your news.")
        await asyncio.sleep(600)
        assert not room.sounded_after(quiet_from)
        await room.say("Carry on.")
        await room.until_said("a fall")
        await room.say("No.")

    report = spoken([FALLS], scene)
    assert outcomes(report) == [("answered", False)]
    assert "sit down" not in str(report)


def test_a_two_minute_answer_is_kept_whole(spoken):
    parts = [f"On day {day} I slept right through." for day in range(40)]

    async def scene(room):
        await room.until_said("sleeping")
        for part in parts:
            await room.say(part, seconds=3)

    assert said_by("patient", spoken([SLEEP], scene)["questions"][0]) == [" ".join(parts)]


def test_a_hung_llm_leaves_no_pause_of_a_second(spoken):
    async def scene(room):
        await room.until_said("sleeping")
        ended = await room.say("I get cramp in my calves.")
        await room.until_said("Since when")
        first, second = room.sounded_after(ended)
        assert second.began - first.stopped < 1

    spoken([SLEEP], scene, llm=FakeLlm("", seconds=9999))


def test_a_lost_device_keeps_the_answer_and_marks_nothing_unheard(spoken):
    async def scene(room):
        await room.until_said("sleeping")
        await room.say(WORDS)
        room.events.put_nowait(DeviceEvent.LOST)
        await asyncio.sleep(600)
        room.events.put_nowait(DeviceEvent.BACK)
        await room.until_said("a fall")
        await room.say("No.")

    assert outcomes(spoken([SLEEP, FALLS], scene)) == [("answered", None), ("answered", False)]


def test_a_cough_while_it_waits_teaches_it_no_pause(spoken):
    gaps = []

    async def scene(room):
        for number in range(4):
            await room.until_said("sleeping")
            if number:
                gaps.append(await gap_after(room, WORDS))
            else:
                await room.say(WORDS)
                await asyncio.sleep(2.3)
                await room.say("")

    spoken([SLEEP] * 5, scene)
    assert gaps == pytest.approx([2.8, 2.8, 0.8], abs=0.05)


def test_a_pause_with_a_cough_in_it_is_learned_once_words_follow(spoken):
    endpointer = Endpointer()

    async def scene(room):
        await room.until_said("sleeping")
        await room.say(WORDS)
        await asyncio.sleep(2)
        await room.say("")
        await asyncio.sleep(1)
        await room.say("Even when the dog barks.")

    spoken([SLEEP], scene, endpointer)
    assert endpointer.pauses == pytest.approx([2.2], abs=0.05)


def test_a_sound_with_no_words_that_stops_its_reply_teaches_it_no_pause(spoken):
    endpointer = Endpointer()

    async def scene(room):
        await room.until_said("sleeping")
        await room.until_sound_after(await room.say(WORDS))
        await room.say("", peak=1.0)
        await asyncio.sleep(0.7)
        await room.say("Even when the dog barks.")
        await room.until_said("your mood")

    first, _ = spoken([SLEEP, MOOD], scene, endpointer)["questions"]
    assert said_by("patient", first) == [f"{WORDS} Even when the dog barks."]
    assert max(endpointer.pauses) < 1
