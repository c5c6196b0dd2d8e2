"""Changes from the care page, laid over the card's schedule."""

import asyncio
from datetime import date, timedelta

from appliance.card.settings import Settings
from appliance.dialogue.schedule.changes import Absence, Change, Reminder, ScheduleChanges, key_of
from tests.household import at_home

TABLETS = {"reminder": "Time for your tablets.", "at": "12:00", "until": "2026-03-20"}
KEY = key_of(Settings(schedule=[TABLETS]).schedule[0])


def test_a_change_keeps_the_cards_dates_and_lapses_when_the_card_is_rewritten():
    changes = ScheduleChanges(entries={KEY: Change(reminder=Reminder(text="Tablets, please.", times=["13:00"]))})
    [changed] = changes.in_force(Settings(schedule=[TABLETS])).values()
    assert (changed.reminder, changed.last) == ("Tablets, please.", date(2026, 3, 20))
    rewritten = Settings(schedule=[TABLETS | {"at": "12:30"}])
    assert tuple(changes.in_force(rewritten).values()) == rewritten.schedule


def test_an_added_reminder_is_spoken_after_a_restart_and_its_past_times_are_not_missed(tmp_path, no_crash):
    water = Reminder(text="Have some water.", times=["10:30", "15:00"], alert_if_missed=True)

    async def change(home):
        await asyncio.sleep(3600)
        await home.patient.agenda.change(
            ScheduleChanges(entries={"page-1": Change(reminder=water), KEY: Change(paused=True)})
        )
        await asyncio.sleep(3700)
        await home.patient.agenda.look(home.session.alerts)
        assert (await home.speak_first(), home.anna.sent) == (None, [])
        await asyncio.sleep(3 * 3600)
        assert "water" in await home.speak_first()

    async def restarted(home):
        assert {each.reminder for each in home.patient.agenda.today()} == {"Have some water."}
        await home.patient.agenda.change(ScheduleChanges(away=Absence(first=date(2026, 3, 2))))
        assert (home.patient.agenda.is_away, home.patient.agenda.coming_doses()) == (True, [])

    at_home(tmp_path, change, {"schedule": [TABLETS]})
    at_home(tmp_path, restarted, {"schedule": [TABLETS]})


def test_midnight_keeps_its_day_through_a_change_and_a_change_stored_by_the_clock_still_holds():
    card = Settings(schedule=[{"reminder": "Tablets", "at": "8am, midnight", "days": "Monday"}])
    [entry] = card.schedule
    for times, hours in ((["00:00", "08:00"], [8, 24]), (["09:00", "00:00"], [9, 24])):
        changed = Reminder(text="Pills", times=times).as_appointment(entry)
        assert [each / timedelta(hours=1) for each in changed.at] == hours
    by_the_clock = key_of(entry.model_copy(update={"at": (timedelta(), timedelta(hours=8))}))
    assert ScheduleChanges(entries={by_the_clock: Change(paused=True)}).in_force(card) == {}
