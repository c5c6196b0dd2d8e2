"""What holds whatever happens, and in whatever order, through the whole device with fakes for its models."""

import asyncio
import contextlib
import random

import pytest

from appliance.alerts.channels import Acknowledgement
from appliance.domain.alert import AlertState
from tests.fakes import FALLS, PAIN, SLEEP, WALKING, channel_to, run_virtual, said_by, session_in

PLAIN = ["Yes.", "No.", "No, thank you.", "Cancel the call."]
QUALIFIED = [
    *("Help me!", "I feel so dizzy.", "I need the toilet.", "Please don't cancel the call."),
    *("Yes, but I'm still waiting.", "Yes? Hello?", "No, it still hurts.", "Yes, this is not a false alarm."),
    *("Is anyone coming?", "I suppose so, maybe.", "Lovely weather today."),
]
ENDED = (AlertState.DECLINED, AlertState.CANCELLED, AlertState.RESOLVED)


@pytest.mark.parametrize("seed", range(25))
def test_an_emergency_ends_only_by_a_sure_plain_answer_to_a_question_that_was_put(tmp_path, no_crash, seed):
    dice, standing = random.Random(seed), set()

    def look(manager):
        """The emergencies that have ended since the last look."""
        alerts = {id_: active.alert for id_, active in manager.active_alerts.items()}
        ended = {id_ for id_ in standing if id_ not in alerts or alerts[id_].state in ENDED}
        standing.update(id_ for id_, each in alerts.items() if each.severity == "emergency" and each.state not in ENDED)
        standing.difference_update(ended)
        return ended

    async def one_run():
        async with session_in(tmp_path) as session:
            channel, manager = channel_to(session), session.screening.manager
            assert not look(manager)
            for _ in range(15):
                may_end = False
                if (roll := dice.random()) < 0.6:
                    text, sure = dice.choice(dice.choice([PLAIN, QUALIFIED])), dice.random() < 0.7
                    question = channel.announcer.question
                    may_end = sure and text in PLAIN and question and question.asked_at is not None
                    await channel.say(text, sure=sure)
                elif roll < 0.75 and standing:
                    await manager.acknowledge(Acknowledgement(id=min(standing), by="Anna"))
                else:
                    await asyncio.sleep(dice.choice([1, 10, 25, 605]))
                    await (channel.news() if dice.random() < 0.7 else asyncio.sleep(0))
                assert not look(manager) or may_end

    async def main():
        for _ in range(3):
            await one_run()

    run_virtual(main())


@pytest.mark.parametrize("seed", range(25))
def test_a_cry_is_sent_whatever_the_device_is_doing(spoken, seed):
    dice = random.Random(seed)

    async def scene(room):
        for _ in range(dice.randrange(6)):
            await asyncio.sleep(dice.uniform(0, 8))
            await room.say(
                dice.choice(["No.", "Four.", "Stop.", "Not now.", "", "Elara, hello.", "I need the toilet."])
            )
        await asyncio.sleep(dice.uniform(0, 6))
        await room.say("Help me, I can't breathe!")
        await asyncio.sleep(2)
        assert "emergency" in [alert.severity for _, alert in room.anna.sent]

    spoken([FALLS, PAIN, WALKING, SLEEP][: dice.randrange(5)], scene)


@pytest.mark.parametrize("seed", range(25))
def test_no_words_answer_a_question_that_had_not_been_asked(spoken, seed):
    dice, asked_by_then = random.Random(seed), {}
    questions = [f"What would you tell me about the week number {n}?" for n in range(5)]

    def last_asked(room, share):
        heard = [each.text for each in room.playbacks if each.share_played >= share]
        return max((n for n, each in enumerate(questions) if each in heard), default=None)

    async def scene(room):
        for number in range(10):
            await asyncio.sleep(dice.uniform(0, 9))
            text = f"I have slept well every night since Easter, {number} pillows and all."
            asked_by_then[text] = {last_asked(room, 0.7), last_asked(room, 1)}
            await room.say(text)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(room.until_said("last question"), 200)

    report = spoken(questions, scene)
    assert any(said_by("patient", question) for question in report["questions"])
    for number, question in enumerate(report["questions"]):
        for turn in (turn for turn in question["turns"] if turn["role"] == "answer"):
            assert all(number in asked for text, asked in asked_by_then.items() if text in turn["text"])
