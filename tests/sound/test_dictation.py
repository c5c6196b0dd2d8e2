"""What goes to the recogniser, and what follows when it is often doubtful."""

import asyncio

import numpy as np
import pytest

from appliance.domain.sound import SpeechPaused, SpeechSegment, SpeechStarted
from appliance.sound.audio.detector import FRAME, FRAME_SECONDS
from appliance.sound.audio.segmenter import Segmenter
from tests.fakes import FALLS, PAIN, said_by

HEARD = "I sleep badly since the cinema was changed."


def test_someone_who_is_often_misheard_gets_yes_or_no_and_a_caregiver_is_told_once(spoken):
    async def scene(room):
        for number in range(8):
            await room.until_said(f"day {'abcdefgh'[number]}?")
            await room.say(HEARD, 4, sure=False)
            if number >= 6:
                await room.until_said("yes or no?")
                await room.say("Yes.")
        await asyncio.sleep(20)
        assert [(alert.kind, alert.about) for _, alert in room.anna.sent] == [("concern", "speech")]

    report = spoken([f"How did you sleep on day {letter}?" for letter in "abcdefgh"], scene)
    assert said_by("patient", report["questions"][-1]) == [HEARD, "Yes."]


def test_a_brief_answer_is_heard_while_its_silence_is_waited_out(spoken):
    async def scene(room):
        await room.until_said("fall this week")
        start, samples = asyncio.get_running_loop().time(), room._samples("No.", 0.4)
        room.events.put_nowait(SpeechStarted(start))
        await asyncio.sleep(0.4)
        room.events.put_nowait(SpeechPaused(SpeechSegment(samples, start, start + 0.3)))
        await asyncio.sleep(0.12)
        room.events.put_nowait(SpeechSegment(samples, start, start + 0.3))
        assert (await room.until_sound_after(start)).began - start < 0.75
        assert (room.recognitions, len(room.ended_early)) == (1, 1)

    assert spoken([FALLS, PAIN], scene)["questions"][0]["value"] is False


@pytest.mark.parametrize(("after", "ends_at"), [([0.0] * 9, 14), ([0.0] * 3 + [0.9] * 2 + [0.0] * 9, 21)])
def test_a_whole_answer_ends_early_unless_the_speech_goes_on(after, ends_at):
    segmenter, pauses, ends = Segmenter(), [], []
    for number, chance in enumerate([0.9] * 10 + after):
        now = number * FRAME_SECONDS
        events = segmenter.push(np.zeros(FRAME, np.float32), chance, now)
        pauses += segmenter.paused(now)
        events += segmenter.end_early(pauses[0].speech) if pauses else []
        ends += [number for event in events if isinstance(event, SpeechSegment)]
    assert ends == [ends_at]


def test_sound_too_soft_for_the_detector_stays_beside_its_segment_but_not_the_devices_own():
    segmenter, segments = Segmenter(), []
    chances = [0.0] * 60 + [0.9] * 10 + [0.0] * 40 + [0.9] * 10 + [0.0] * 100
    for number, chance in enumerate(chances):
        frame = np.full(FRAME, number, np.float32)
        events = segmenter.push(frame, chance, number * FRAME_SECONDS, over_playback=number < 10)
        segments += [event for event in events if isinstance(event, SpeechSegment)]
    frames = np.concatenate([segment.with_sound_before().samples for segment in segments])[::FRAME]
    assert frames.tolist() == list(range(10, 127))


def test_its_own_words_coming_back_are_no_turn(spoken):
    async def scene(room):
        await room.until_said("few questions for you", 0.5)
        await room.say("A few questions.")
        await room.until_said("fall this week")
        await room.say("No.")
        await room.until_said("last question")

    assert said_by("patient", spoken([FALLS], scene)["questions"][0]) == ["No."]


def test_its_own_words_are_no_turn_even_if_misheard(spoken):
    async def scene(room):
        await room.until_said("few questions for you", 0.5)
        await room.say("Have a few questions four you.")
        await room.until_said("fall this week")
        await room.say("No.")

    assert said_by("patient", spoken([FALLS], scene)["questions"][0]) == ["No."]


def test_speech_that_is_not_made_out_is_told_so_twice_at_most_and_uses_no_turn(spoken):
    async def scene(room):
        await room.until_said("fall this week")
        for _ in range(2):
            await room.say("", 1, peak=0.9)
            await room.until_said("say it again")
        ended = await room.say("", 1, peak=0.9)
        await asyncio.sleep(5)
        assert not room.sounded_after(ended)
        await room.say("No.")

    question = spoken([FALLS, PAIN], scene)["questions"][0]
    assert (question["value"], said_by("patient", question)) == (False, ["No."])


@pytest.mark.parametrize("again", ["", "Help, I have fallen."])
def test_garbled_words_over_its_voice_are_not_filed_and_it_listens(spoken, again):
    async def scene(room):
        await room.until_said("few questions for you", 0.3)
        await room.say("Sit down one quickly.", sure=False)
        await room.until_said("say it again")
        if again:
            await room.say(again)
        await room.until_said("calling Anna" if again else "fall this week")

    assert "Sit down" not in str(spoken([FALLS], scene))


def test_what_may_be_a_misheard_cry_is_asked_about(spoken):
    async def scene(room):
        room.like_a_cry = "Hell."
        await room.say("Hell.", sure=False)
        await room.until_said("Shall I call")
        await room.until_said("calling Anna")

    spoken([], scene)
