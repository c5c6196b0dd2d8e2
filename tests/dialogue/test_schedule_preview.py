"""The schedule is edited at any moment, with restarts. What is then spoken and logged is what the preview showed."""

import asyncio
import random
from collections import Counter
from datetime import date, time, timedelta

import pytest

from appliance.dialogue.schedule.changes import Absence, Change, Prescribed, Reminder, ScheduleChanges, key_of
from appliance.records.store.doses import DoseLog, RegimenLog
from tests.card.test_timetable import read
from tests.dialogue.test_wrong_clock import DAY, HOUR, MONDAY, Device, run_for_days

MINUTE = timedelta(minutes=1)
SINEMET = {"name": "Sinemet", "amount": "1 tablet", "at": ["7am", "11am"]}
TABLETS = {"reminder": "Time for your tablest.", "at": "7am"}
TIMES = [time(0, 10), time(7), time(7, 1), time(7, 30), time(11), time(23, 50)]


def changed(agenda, key, **change):
    return agenda.changes.model_copy(update={"entries": agenda.changes.entries | {key: Change(**change)}})


async def doses_of(device):
    found = await DoseLog(device.agenda._records.database, "patient").between(date.min + 3 * DAY, date.max - 3 * DAY)
    return [(f"{dose.due_at:%a %H:%M}", dose.state) for dose in found]


def any_edit(dice, agenda):
    """Words, times, both, a pause, days away, or back to the card's. No entry ever has more than two times a day."""
    entries = agenda.changes.appointments(agenda.card)
    key, kind = dice.choice([*entries, "page-1", "page-2"]), dice.choice("wwttbpraa"[: 7 + 2 * (dice.random() < 0.3)])
    entry, old = entries.get(key), agenda.changes.entries.get(key, Change())
    if kind == "a":
        away = None if agenda.changes.away else Absence(first=agenda._today())
        return agenda.changes.model_copy(update={"away": away})
    if kind == "r":
        return ScheduleChanges(entries={other: each for other, each in agenda.changes.entries.items() if other != key})
    if entry and kind == "p":
        return changed(agenda, key, reminder=old.reminder, medicine=old.medicine, paused=not old.paused)
    times = [(MONDAY + each).time() for each in entry.at] if entry and kind == "w" else sorted(dice.sample(TIMES, 2))
    words = f"{key} {0 if kind == 't' else dice.randrange(9)}"
    if hasattr(entry, "name"):
        return changed(agenda, key, medicine=Prescribed(name=entry.name, amount=words, times=times))
    return changed(agenda, key, reminder=Reminder(text=words, times=times, medicine=key != "page-2"))


@pytest.mark.parametrize("seed", range(12))
def test_what_is_spoken_and_logged_is_what_the_preview_showed(tmp_path, seed):
    dice, device = random.Random(seed), Device(tmp_path, MONDAY + 6 * HOUR, schedule=[TABLETS], medicines=[SINEMET])
    moments = [MONDAY + day * DAY + timedelta(hours=at.hour, minutes=at.minute) for day in range(3) for at in TIMES]
    nearby = {each + minutes * MINUTE + MINUTE / 6 for each in moments for minutes in (-1, 0, 1, 10, 65)}
    steps, spoken, shown = sorted(each for each in nearby if device.start < each < MONDAY + 3 * DAY), [], []

    async def live():
        """Until a restart."""
        nonlocal shown
        agenda = device.agenda
        await agenda.load()
        shown = shown if spoken else agenda.forecast(agenda.changes, 7)
        while steps:
            await asyncio.sleep((steps.pop(0) - device.now()).total_seconds())
            await agenda.look(device.alerts)
            for _ in range(2):  # First before what is due has been spoken, as when a form holds it up.
                if dice.random() < 0.2:
                    shown = agenda.forecast(changes := any_edit(dice, agenda), 7)
                    await agenda.change(changes)
                await speak(agenda)
            if spoken and dice.random() < 0.15:
                return

    async def speak(agenda):
        nonlocal shown
        said = []
        while event := agenda.due(hushed=False):
            await agenda.speak(event)
            said.append(event)
        expected = [each.event for each in shown if each.at <= device.now()]
        assert Counter((e.due, e.reminder) for e in said) == Counter((e.due, e.reminder) for e in expected)
        spoken.extend(said)
        shown = [each for each in shown if each.at > device.now()]

    async def scene():
        while steps:
            async with device.running():
                await live()
                logged = await device.log.between(date.min, date.max)
        return logged

    logged = run_for_days(scene())
    assert Counter((each.due, each.reminder) for each in logged) == Counter(
        (each.due, each.reminder) for each in spoken
    )
    assert len({(each.due, each.entry) for each in spoken}) == len(spoken) > 0
    assert max(Counter(((each.due - 4 * HOUR).date(), each.entry) for each in spoken if each.medicine).values()) <= 2


def after(folder, start, *steps, **card):
    """A step is a time that passes, a change on the page, or a new card. Returns what was spoken and recorded."""
    device = Device(folder, start, **card)
    device.answers, steps = False, list(steps)

    async def scene():
        while steps:
            async with device.running():
                await device.agenda.load()
                while steps and not isinstance(step := steps.pop(0), dict):
                    await (
                        device.spend(step, 30)
                        if isinstance(step, timedelta)
                        else device.agenda.change(step(device.agenda))
                    )
                if isinstance(step, dict):
                    device.settings = Device(folder, start, **step).settings
                doses = await doses_of(device)
        return device.spoken, doses

    return run_for_days(scene())


def reworded(text="Time for your tablets.", at=time(7)):
    return lambda agenda: changed(
        agenda, key_of(agenda.card.schedule[0]), reminder=Reminder(text=text, times=[at], medicine=True)
    )


def added(agenda):
    return changed(agenda, "page-1", reminder=Reminder(text="Take your tablets.", times=[time(7)]))


@pytest.mark.parametrize(("schedule", "change"), [([], [added]), ([TABLETS | {"medicine": True}], [])])
def test_a_reminder_added_in_the_evening_or_a_new_device_has_missed_nothing(tmp_path, schedule, change):
    assert after(tmp_path, MONDAY + 19 * HOUR, MINUTE, *change, HOUR / 2, schedule=schedule) == ([], [])


@pytest.mark.parametrize(
    "change",
    [reworded(), reworded(at=time(7, 20)), {"schedule": [{"reminder": "Time for your tablets.", "at": "7am"}]}],
    ids=["on the page", "and moved", "on the card"],
)
@pytest.mark.parametrize("minutes", [1, 10])
def test_a_reminder_that_is_reworded_after_it_was_spoken_is_neither_said_again_nor_missed(tmp_path, change, minutes):
    found = after(
        tmp_path, MONDAY + 7 * HOUR, minutes * MINUTE, change, 1.5 * HOUR, schedule=[TABLETS | {"medicine": True}]
    )
    assert found == (["Mon 07"], [("Mon 07:00", "unconfirmed")])


def test_a_dose_that_is_dropped_from_a_list_takes_no_other_with_it(tmp_path):
    later = {"schedule": [], "medicines": [SINEMET | {"at": "7:30am", "amount": "2 tablets"}]}
    card = {"schedule": [], "medicines": [SINEMET | {"at": ["7am", "7:30am"]}]}
    assert after(tmp_path, MONDAY + 7 * HOUR, 5 * MINUTE, later, HOUR / 2, **card)[0] == ["Mon 07", "Mon 07"]


def test_each_change_of_regimen_has_its_date_and_a_held_medicine_is_not_stopped(tmp_path):
    taper = [SINEMET | {"until": "2027-03-02"}, SINEMET | {"from": "2027-03-03", "amount": "2 tablets"}]
    device = Device(tmp_path, MONDAY + 9 * HOUR, schedule=[], medicines=taper)

    async def scene():
        async with device.running():
            await device.agenda.load()
        await asyncio.sleep(4 * DAY.total_seconds())
        async with device.running():
            await device.agenda.load()
            await asyncio.sleep(60)
            aspirin = Prescribed(name="Aspirin", as_needed=True)
            await device.agenda.change(changed(device.agenda, "page-1", medicine=aspirin), by="Anna")
        device.settings = read('[[medicines]]\nname = "SINEMET"\nat = "2"\n')[0]
        async with device.running():
            await device.agenda.load()
            return await RegimenLog(device.agenda._records.database, "patient").changes_between(date.min, date.max)

    changes = [(f"{each.at:%a %H:%M}", each.name, each.after[0].amount, each.by) for each in run_for_days(scene())]
    assert changes == [("Wed 00:00", "Sinemet", "2 tablets", ""), ("Fri 09:01", "Aspirin", "", "Anna")]
