"""A simulated month with a decline, two falls and missed doses: the timeline, each digest, and the summary."""

import asyncio
from datetime import time, timedelta

import numpy as np
import pytest

from appliance.dialogue.digest import send_digests
from appliance.domain.alert import AlertState
from appliance.domain.sound import RATE, SpeechSegment
from appliance.domain.turn import UserTurn
from appliance.records.period import read_period
from appliance.records.reports.report_text import whole_sentences
from appliance.records.reports.summary import draw_summary
from appliance.records.store.events import EventKind
from appliance.sound.speaker.measures import voice_measures
from tests.dialogue.test_wrong_clock import run_for_days
from tests.fakes import MORNING, PACK, PAIN, SLEEP, acknowledge, channel_to, form_of, virtual_now
from tests.household import alerts_in, household
from tests.papers import pages_of

FALLS = {11: "I had a fall in the kitchen this morning.", 24: "I slipped by the bath yesterday. My hip is bruised."}
MISSED, SILENT = (19, 20, 22, 26, 27), 15
FREEZING = {"text": "Did your feet freeze today?", "type": "yes_no"}
STEADY = {"text": "From zero to ten, how was your appetite?", "type": "number", "min": 0, "max": 10}
SCHEDULE = [{"reminder": "Time for your tablets.", "at": ["12:00", "18:00"]}, {"form": "test", "at": "11:00"}]


async def live_a_month(folder):
    async with household(folder, {"schedule": SCHEDULE}) as home:
        patient, session = home.patient, home.session
        patient.tasks.start("The digest", send_digests(patient, time(20)))

        async def at(day, hour, minute=0):
            moment = (MORNING + timedelta(day)).replace(hour=hour, minute=minute)
            await asyncio.sleep((moment - virtual_now()).total_seconds())
            await patient.agenda.look(session.alerts)

        for day in range(30):
            await at(day, 11)
            if day != SILENT:
                channel = channel_to(session, session.interviews.start(form_of(PAIN, FREEZING, STEADY, SLEEP)))
                await channel.begin()
                freezes = day in (8, 17, 21, 22, 24, 25, 27, 28, 29)
                answers = [str(2 + day // 6 + day % 2), "Yes." if freezes else "No.", str(6 + day % 3)]
                for line in (*answers, "I slept about six hours, and woke twice. It was no worse than usual."):
                    await channel.say(line)
                measures = {"loudness": -36 - day / 6, "rate": 130 - day, "pauses": 20 + day / 2, "pitch_variation": 2}
                await patient.note(patient.event(EventKind.VOICE, UserTurn(), **measures))
            for hour in (12, 18):
                await at(day, hour)
                await home.speak_first()
                await at(day, hour, 1 + day // 3)
                if day != SILENT and not (hour == 18 and day in MISSED):
                    await home.say("Yes." if day < 3 else "I've taken my tablets.")  # By then the question has lapsed.
                await at(day, hour + 1, 30)
                lines = [FALLS[day], "No.", "Yes."] if day in FALLS else ["Help me!"] if day == 27 else []
                lines += ["I'm off."] * (day > 18 and day % 2) + ["No."] * (day > 18 and day % 2)
                home.channel = channel_to(session)
                for line in lines if hour == 12 else ():
                    if PACK.news["asking"] in await home.say(line):
                        await home.say("No.")
                    if session.screening.calls.emergencies:
                        await acknowledge(session.screening.manager, "Paul")
                        await session.screening.manager.close(
                            *session.screening.calls.open.values(), AlertState.RESOLVED
                        )
                if day in FALLS and hour == 12:
                    await acknowledge(session.screening.manager)
        await at(29, 21)
        digests = [alert.words for alert in alerts_in(home.anna) if alert.kind == "digest"]
        return digests, await read_period(patient.records, patient.config, None, None)


@pytest.mark.slow
def test_a_month(tmp_path, monkeypatch, no_crash):
    monkeypatch.setattr("appliance.records.reports.copies.write_reports", lambda *_: None)
    digests, period = run_for_days(live_a_month(tmp_path))
    (tmp_path / "digests.txt").write_text("\n\n".join(digests))
    (tmp_path / "summary.pdf").write_bytes(summary := draw_summary(period))
    assert len(digests) == 30
    assert all("Not known" in text and "well" not in text and "kitchen" not in text for text in digests)
    assert [day for day, text in enumerate(digests) if "A fall" in text] == list(FALLS)
    assert [day for day, text in enumerate(digests) if "Not confirmed" in text] == [SILENT, *MISSED]
    assert [day for day, text in enumerate(digests) if "has not heard them" in text] == [SILENT]
    assert "Paul answered" in digests[27]
    first, *rest = pages_of(summary)
    for expected in ("how is your pain? 3 → 6", "Yes 1 of 9 times → Yes 7 of 9", *FALLS.values(), "53 of 60", "Paul"):
        assert expected in first
    assert "appetite" not in first
    assert "not validated" in " ".join(rest)


def test_a_quote_is_cut_only_between_sentences():
    assert whole_sentences("I was fine. Then I was not fine at all.", 20) == "I was fine. […]"
    assert whole_sentences("I did not at any time fall. Really.", 10) == "I did not at any time fall. […]"


def test_a_voice_is_measured_by_its_pitch_and_pauses():
    def measured(semitones, pause):
        hertz = 150 * 2 ** (semitones * np.sqrt(2) * np.sin(np.arange(2 * RATE) * 2 * np.pi / RATE) / 12)
        voice = sum(np.sin(overtone * 2 * np.pi * np.cumsum(hertz) / RATE) / overtone for overtone in (1, 2, 3))
        samples = (0.05 * np.concatenate([voice, np.zeros(pause * RATE), voice])).astype(np.float32)
        return voice_measures([SpeechSegment(samples, 0, 4 + pause)], "word " * 10)

    lively, flat = measured(3, 1), measured(0.5, 4)
    assert (lively["pitch_variation"], flat["pitch_variation"]) == pytest.approx((3, 0.5), abs=0.15)
    assert (lively["pauses"], flat["pauses"]) == pytest.approx((20, 50), abs=2)
    assert (lively["rate"], flat["rate"]) == (120, 75)
