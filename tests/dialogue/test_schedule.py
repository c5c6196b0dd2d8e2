"""The schedule on an injected clock, through the real talk and interview."""

import asyncio
import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from dateutil import tz

from appliance.card.settings import Settings
from appliance.dialogue.schedule.agenda import Agenda
from tests.dialogue.test_wrong_clock import run_for_days
from tests.fakes import FALLS, FakePush, channel_to, form_of, session_in

PARIS = tz.gettz("Europe/Paris")
TABLETS = {"reminder": "Time for your tablets.", "at": ["02:30", "8am"], "alert_if_missed": True}
CHECK_IN = {"form": "test", "at": "10:00", "days": "Mon, Thu", "alert_if_missed": True}


def live(folder, start, steps, *, answers=True, sure=True, **card):
    """A step is minutes that pass, or a jump of the clock. One in ten is a restart. Returns what was said and sent."""
    clock, dice, spoken, anna = [start], random.Random(0), [], FakePush()
    settings = Settings.model_validate({"patient": {"id": "p1"}} | card)

    def now():
        return clock[0] + timedelta(seconds=asyncio.get_running_loop().time())

    async def run():
        agenda = None
        async with session_in(folder, pushes={"Anna": anna}, now=now) as session:
            for minutes in steps:
                if not agenda or dice.random() < 0.1:
                    agenda = Agenda(settings, session.patient.records, now, lambda: sure, PARIS)
                await agenda.look(session.alerts)
                while scheduled := agenda.due(hushed=False):
                    await agenda.speak(scheduled)
                    spoken.append((scheduled.due, scheduled.subject))
                    if answers and scheduled.reminder:
                        await agenda.note_reply(scheduled, None, confirmed=True)
                    elif answers:
                        chat = channel_to(session, session.interviews.start(form_of(FALLS)))
                        await chat.begin()
                        await chat.say("No.")
                if isinstance(minutes, timedelta):
                    clock[0] += minutes
                else:
                    await asyncio.sleep(60 * minutes)
            await asyncio.sleep(1)

    run_for_days(run())
    return spoken, sorted({str(alert.kind) for _, alert in anna.sent})


@pytest.mark.parametrize("first", [datetime(2027, 3, 14, 23, tzinfo=UTC), datetime(2027, 10, 17, 22, tzinfo=UTC)])
def test_a_month_with_restarts_and_daylight_saving_asks_everything_once(tmp_path, first):
    spoken, alerts = live(tmp_path, first, [20] * 72 * 28, schedule=[TABLETS, CHECK_IN])
    assert len(set(spoken)) == len(spoken)
    assert Counter(subject for _, subject in spoken) == {"reminder:Time for your tablets.": 56, "form:test": 8}
    assert alerts == []


MONDAY = datetime(2027, 3, 1, 5, tzinfo=UTC)


def test_a_clock_that_jumps_never_doubles_or_replays(tmp_path):
    back, far_back, ahead = (timedelta(minutes=minutes) for minutes in (-20, -2000, 3 * 1440 + 120))
    steps = [60, 60, 10, back, 10, 10, far_back, 1, -far_back, 1, ahead, 1, 0]
    spoken, _ = live(tmp_path, MONDAY, steps, schedule=[TABLETS])
    assert [due.hour for due, _ in spoken] == [8]


def test_an_unanswered_check_in_is_offered_again_then_missed(tmp_path):
    spoken, alerts = live(tmp_path, MONDAY, [10] * 60, answers=False, schedule=[CHECK_IN])
    assert (len(spoken), alerts) == (6, ["missed"])


def test_all_is_well_follows_only_an_answered_check_in(tmp_path):
    assert live(tmp_path, MONDAY, [10] * 60, schedule=[CHECK_IN], alerts={"all_is_well": True})[1] == ["well"]


@pytest.mark.parametrize(
    ("state", "subjects"),
    [
        ({"quiet_hours": {"from": "22:00", "to": "2pm"}}, ["reminder"]),
        ({"away": {"from": "2027-03-01", "until": "1 March 2027"}}, []),
        ({"sure": False}, ["form"]),
    ],
)
def test_what_is_held_back(tmp_path, state, subjects):
    spoken, _ = live(tmp_path, MONDAY, [10] * 60, schedule=[TABLETS, CHECK_IN], **state)
    assert [subject.partition(":")[0] for _, subject in spoken] == subjects


def test_a_spoken_reminder_records_the_reply(spoken):
    async def scene(room):
        await room.until_said("Have you done that?")
        await room.say("Yes, I have.")
        await room.until_said("as taken")
        [scheduled] = room.session.patient.agenda.today()
        assert (scheduled.standing, scheduled.reply.words) == ("done", "Yes, I have.")

    spoken([], scene, settings=Settings(schedule=[{"reminder": "Time for your tablets.", "at": "10:01"}]))
