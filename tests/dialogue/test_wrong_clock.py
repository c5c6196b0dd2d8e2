"""A clock that is wrong for a while costs no reminder and no record."""

import asyncio
from contextlib import asynccontextmanager, closing
from datetime import UTC, date, datetime, timedelta
from types import SimpleNamespace

import pytest

from appliance.alerts.service import running_alerts
from appliance.app.daemon.housekeeping import Housekeeping
from appliance.card.settings import Settings
from appliance.card.upkeep import Storage
from appliance.dialogue.schedule.agenda import Agenda
from appliance.records.store.records import Records
from appliance.records.store.retention import believed_date
from appliance.records.store.scheduled_events import ScheduledEventLog
from tests.fakes import MORNING, VirtualLoop
from tests.residents import move_in, row_counts

MONDAY, DAY, HOUR = datetime(2027, 3, 1, tzinfo=UTC), timedelta(days=1), timedelta(hours=1)
TABLETS = {"reminder": "Time for your tablets.", "at": "8am", "alert_if_missed": True}


def run_for_days(scene):
    with asyncio.Runner(loop_factory=VirtualLoop) as runner:
        return runner.run(scene)


class Device:
    """`error` is how far its clock is ahead. `spoken` holds the true times."""

    def __init__(self, folder, start, *, sure=True, **card):
        self.folder, self.start, self.sure = folder, start, sure
        self.settings = Settings.model_validate({"schedule": [TABLETS]} | card)
        self.error, self.spoken, self.answers = timedelta(), [], True

    def true_time(self):
        return self.start + timedelta(seconds=asyncio.get_running_loop().time())

    def now(self):
        return self.true_time() + self.error

    @asynccontextmanager
    async def running(self):
        self.missed = []

        async def call(kind, severity, words):
            self.missed.append(words)

        self.alerts = SimpleNamespace(manager=SimpleNamespace(call=call))
        with closing(Records(self.folder)) as records:
            self.agenda = Agenda(self.settings, records, self.now, lambda: self.sure, UTC)
            self.log = ScheduledEventLog(records.database, "patient")
            yield

    async def spend(self, length, step=600):
        for _ in range(int(length.total_seconds() // step)):
            await self.agenda.look(self.alerts)
            if event := self.agenda.due(hushed=False):
                await self.agenda.speak(event)
                self.spoken.append(f"{self.true_time():%a %H}")
                await self.agenda.note_reply(event, None, confirmed=self.answers)
            await asyncio.sleep(step)

    async def be_ahead(self, error, length, step=10):
        self.error = error
        await self.spend(length, step)
        self.error = timedelta()

    async def logged(self):
        return [f"{each.due:%a} {each.standing}" for each in await self.log.between(date.min, date.max)]


@pytest.mark.parametrize("sure", [True, False])
@pytest.mark.parametrize("seconds", [20, 240])
@pytest.mark.parametrize("after", [timedelta(minutes=20), 4 * HOUR])
def test_a_short_jump_a_day_ahead_neither_cancels_nor_repeats_a_reminder(tmp_path, after, seconds, sure):
    device = Device(tmp_path, MONDAY + 7 * HOUR)

    async def scene():
        async with device.running():
            await device.spend(HOUR + after)
            device.sure = sure
            await device.be_ahead(DAY, timedelta(seconds=seconds))
            device.sure = True
            assert await device.logged() == ["Mon done"]
            await device.spend(DAY)

    run_for_days(scene())
    assert (device.spoken, device.missed) == (["Mon 08", "Tue 08"], [])


@pytest.mark.parametrize("restarts", [False, True])
def test_what_was_missed_by_a_clock_that_stayed_ahead_is_spoken_when_its_day_comes(tmp_path, restarts):
    device = Device(tmp_path, MONDAY + 7 * HOUR)

    async def scene():
        async with device.running():
            await device.spend(4 * HOUR)
            await device.be_ahead(DAY, HOUR, 600)
            assert await device.logged() == ["Mon done", "Tue missed"]
            await device.spend(HOUR if restarts else DAY)
        async with device.running():
            await device.spend(DAY if restarts else HOUR)
            assert await device.logged() == ["Mon done", "Tue done"]

    run_for_days(scene())
    assert device.spoken == ["Mon 08", "Tue 08"]


def test_a_reminder_spoken_under_tomorrows_date_counts_for_today_alone(tmp_path):
    device = Device(tmp_path, MONDAY + 7 * HOUR)

    async def scene():
        device.error = DAY
        async with device.running():
            await device.be_ahead(DAY, HOUR + timedelta(minutes=10), 600)
            await device.spend(DAY)

    run_for_days(scene())
    assert device.spoken == ["Mon 08", "Tue 08"]


def test_nothing_is_missed_until_the_time_is_confirmed(tmp_path):
    device = Device(tmp_path, MONDAY + 7 * HOUR, sure=False)

    async def scene():
        async with device.running():
            await device.spend(4 * HOUR)
            assert (await device.logged(), device.missed) == ([], [])
            device.sure = True
            await device.spend(HOUR)
            assert (await device.logged(), device.missed) == (["Mon missed"], [TABLETS["reminder"]])

    run_for_days(scene())


def test_a_new_entry_was_not_missed_before_a_start_on_a_stale_clock(tmp_path):
    device = Device(tmp_path, MONDAY + 12 * HOUR, sure=False)

    async def scene():
        device.error = -DAY
        async with device.running():
            await device.be_ahead(-DAY, timedelta(seconds=30))
            device.sure = True
            await device.spend(HOUR)

    run_for_days(scene())
    assert device.missed == []


def test_an_old_reminder_cannot_be_confirmed_while_it_waits_to_be_missed(tmp_path):
    device = Device(tmp_path, MONDAY + 8 * HOUR, sure=False, schedule=[{"reminder": "Have some tea.", "at": "8am"}])
    device.answers = False

    async def scene():
        async with device.running():
            await device.spend(HOUR / 2)
            assert device.agenda.unconfirmed()
            await device.spend(HOUR)
            assert not device.agenda.unconfirmed()

    run_for_days(scene())


def start_on(data, moment, *, sure=True):
    async def scene():
        async with running_alerts(Settings(), data, lambda: moment) as alerts:
            running = asyncio.create_task(Housekeeping(data, Storage(), alerts, lambda: moment, lambda: sure).run())
            await asyncio.sleep(60)
            running.cancel()

    run_for_days(scene())
    return row_counts(data)


@pytest.mark.parametrize("sure", [True, False])
@pytest.mark.parametrize("days_run", [0, 10])
def test_one_start_two_years_ahead_deletes_nothing(tmp_path, days_run, sure):
    move_in(tmp_path, "p1", "first")
    before = row_counts(tmp_path)
    for day in range(days_run):
        believed_date(tmp_path, MORNING.date() + day * DAY)
    assert start_on(tmp_path, MORNING + 730 * DAY, sure=sure) == before


def test_what_is_really_old_is_deleted_once_the_time_is_confirmed(tmp_path):
    move_in(tmp_path, "p1", "first")
    for day in range(25, 31):
        believed_date(tmp_path, MORNING.date() + day * DAY)
    assert start_on(tmp_path, MORNING + 31 * DAY, sure=False)["exchanges"]
    assert not start_on(tmp_path, MORNING + 31 * DAY)["exchanges"]


def test_after_a_real_gap_the_date_is_believed_within_seven_days_of_running(tmp_path):
    days = [*range(7), *range(100, 107)]
    believed = [believed_date(tmp_path, MONDAY.date() + day * DAY) for day in days]
    assert [each and (each - MONDAY.date()).days for each in believed] == [*[None] * 6, 6, 1, 2, 3, 4, 5, 6, 106]
