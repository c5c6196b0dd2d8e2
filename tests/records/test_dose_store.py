"""The dose record and the regimens, as they are stored and as older releases left them."""

import asyncio
import json
from contextlib import closing
from datetime import date, datetime, time, timedelta

import apsw

from appliance.card.upkeep import Storage
from appliance.domain.medicine import Dose, DoseMistake, Medicine
from appliance.domain.utterance import Utterance
from appliance.records.store.doses import DoseLog, RegimenLog
from appliance.records.store.forgetting import remove
from appliance.records.store.records import Records
from appliance.records.store.retention import prune
from appliance.records.store.scheduled_events import ScheduledEvent, ScheduledEventLog, Standing
from appliance.records.timeline import timeline
from tests.fakes import PACK
from tests.records.test_stored_data import restored

DAY = date(2026, 3, 2)
SINEMET = Medicine(name="Sinemet", strength="25/100 mg", amount="1 tablet", times=(time(7), time(11)))


def at(hour, minute=0, days=0):
    return datetime.combine(DAY + timedelta(days), time(hour, minute)).astimezone()


def with_records(folder, work):
    with closing(Records(folder)) as records:
        return asyncio.run(work(records))


def test_each_dose_is_listed_once_whether_it_was_due_or_told_or_both(tmp_path):
    async def work(records):
        doses, reminders = DoseLog(records.database, "p1"), ScheduledEventLog(records.database, "p1")
        for hour, spoken_at in ((7, at(7)), (11, at(11)), (15, None), (23, at(23))):
            due, fields = at(hour).replace(tzinfo=None), {"reminder": "Take it.", "medicine": True, "name": "Sinemet"}
            await reminders.keep(ScheduledEvent(due=due, standing=Standing.MISSED, spoken_at=spoken_at, **fields))
        await doses.keep(
            Dose(medicine="SINEMET", due_at=at(7), taken_at=at(7, 20), told_at=at(9)),
            Dose(medicine="Paracetamol", taken_at=at(12), told_at=at(12)),
            Dose(medicine="Sinemet", due_at=at(23), taken_at=at(0, 10, days=1), told_at=at(0, 10, days=1)),
        )
        return await doses.between(DAY, DAY)

    listed = [(dose.at.hour, dose.state, dose.minutes_late) for dose in with_records(tmp_path, work)]
    assert listed == [(7, "taken", 20), (11, "unconfirmed", None), (12, "taken", None), (15, "unspoken", None)]


def test_only_a_real_change_of_regimen_is_kept_and_the_one_in_force_outlasts_retention(tmp_path):
    retyped = [
        SINEMET.model_copy(update={"name": "sinemet", "strength": "25/100MG", "times": (each,)})
        for each in SINEMET.times
    ]
    more = SINEMET.model_copy(update={"amount": "2 tablets"})

    async def write(records):
        regimens = RegimenLog(records.database, "p1")
        for days, medicines in enumerate(([SINEMET], retyped, [more], [])):
            await regimens.keep(at(9, days=days * 10), medicines)
        return await regimens.changes_between(DAY, DAY + timedelta(40))

    changes = [(each.at, each.before, each.after) for each in with_records(tmp_path, write)]
    assert changes == [(at(9, days=20), (SINEMET,), (more,)), (at(9, days=30), (more,), ())]
    prune(tmp_path, Storage(), DAY + timedelta(Storage().history_days + 25))
    kept = with_records(tmp_path, lambda records: RegimenLog(records.database, "p1").all())
    assert [each.medicines for each in kept] == [(more,), ()]


def test_forgetting_takes_a_dose_but_of_a_mistake_only_the_words(tmp_path):
    async def work(records):
        doses = DoseLog(records.database, "p1")
        await doses.keep(
            Dose(told_at=at(8), said=Utterance("one", at(8), "I took it.")),
            Dose(told_at=at(9), said=Utterance("two", at(9), "I took it twice."), mistake=DoseMistake.DOUBLE),
        )
        await records.database.run(lambda db: remove(db, "p1", ["one", "two"], PACK))
        return await doses.between(DAY, DAY)

    assert [(dose.mistake, dose.said) for dose in with_records(tmp_path, work)] == [("double", None)]


def test_old_doses_move_whole_and_a_reminder_from_before_its_entry_is_not_missed(tmp_path):
    def unspoken(moment, text):
        due = moment.replace(tzinfo=None).isoformat()
        content = {
            "due": due,
            "reminder": text,
            "medicine": True,
            "standing": "missed",
            "spoken_at": None,
            "reply": None,
        }
        return "p1", due, f"reminder:{text}", json.dumps(content)

    told = {"key": "told", "at": at(14).isoformat(), "kind": "dose", "words": "I took my tablet.", "details": {}}
    first_seen = {"Mon 07:00 reminder:Added": at(19).timestamp(), "Mon 08:00 reminder:Old": at(9, days=-9).timestamp()}
    with closing(apsw.Connection(str(restored(3, tmp_path) / "bedside.db"))) as db:
        rows = [(at(7), "Added"), (at(8), "Old"), (at(6), "Since removed"), (at(6, days=1), "Since removed")]
        db.executemany("INSERT INTO occasions VALUES (?, ?, ?, ?)", [unspoken(*row) for row in rows])
        db.execute("REPLACE INTO habits VALUES ('p1', 'schedule', ?)", (json.dumps(first_seen),))
        content = json.dumps(told | {"only": None, "undecided": False})
        db.execute("INSERT INTO events VALUES ('p1', 'told', ?, 'dose', ?)", (told["at"], content))

    doses = with_records(tmp_path, lambda records: DoseLog(records.database, "p1").between(DAY, DAY + timedelta(1)))
    assert {(dose.medicine, dose.state, dose.said and dose.said.words) for dose in doses} == {
        ("Old", "unspoken", None),
        ("Take your tablets", "taken", None),
        (None, "taken", "I took my tablet."),
        ("Since removed", "unspoken", None),
    }
    entries = with_records(tmp_path, lambda records: timeline(records, "p1", None, None))
    assert [entry.at for entry in entries if entry.state == "unspoken"] == [at(8), at(6, days=1)]
