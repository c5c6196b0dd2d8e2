"""One patient's dose record and regimens."""

import json
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from itertools import pairwise

import apsw

from appliance.domain.medicine import Dose, DoseState, Medicine, Regimen, RegimenChange, changes_between, name_key
from appliance.records.store.database import Database
from appliance.records.store.queries import rows
from appliance.records.store.scheduled_events import ScheduledEvent, ScheduledEventLog, Standing
from appliance.records.store.utterances import store_utterance, utterance_with

_MARGIN = timedelta(days=2)  # A dose may be taken on another day than that on which it was due.


def slot_of(dose: Dose) -> tuple[datetime, str] | None:
    """Which dose of the schedule it is: by the local time, as the schedule's own log has it."""
    return (dose.due_at.replace(tzinfo=None), name_key(dose.medicine)) if dose.due_at else None


class DoseLog:
    """The table holds what was told. A dose of which nothing was told is known from its reminder."""

    def __init__(self, database: Database, patient_id: str) -> None:
        self._database, self._patient = database, patient_id

    async def between(self, first: date, last: date, unlogged: Sequence[ScheduledEvent] = ()) -> list[Dose]:
        """Every dose that was due or reported, oldest first. Both days are included.

        `unlogged` are reminders that have fallen due, and have not yet been spoken or missed.
        """
        told = await self.told_between(first - _MARGIN, last + _MARGIN)
        slots = set(map(slot_of, told))
        logged = await ScheduledEventLog(self._database, self._patient).between(first, last)
        reminders = [*logged, *unlogged]
        untold = [dose for each in reminders if each.medicine and slot_of(dose := untold_dose(each)) not in slots]
        return sorted((dose for dose in (*told, *untold) if first <= dose.at.date() <= last), key=lambda dose: dose.at)

    async def told_between(self, first: date, last: date) -> list[Dose]:
        def read(db: apsw.Connection) -> list[Dose]:
            def dose(content: str, utterance_id: str | None) -> Dose:
                stored = Dose.model_validate(dict(json.loads(content)) | {"said": utterance_with(db, utterance_id)})
                if not (stored.taken_at or stored.due_at or stored.told_at):
                    raise ValueError("a dose has no time at all")
                return stored

            query = "SELECT content, utterance_id FROM doses WHERE patient_id = ? AND at BETWEEN ? AND ?"
            found = db.execute(f"{query} ORDER BY at, rowid", (self._patient, first.isoformat(), f"{last}T24"))
            return self._database.readable(dose, found.fetchall())

        return await self._database.run(read)

    async def keep(self, *doses: Dose, dropping: Sequence[Dose] = ()) -> None:
        """All or none. Each replaces the one with its key, and what was forgotten is never stored again."""

        def write(db: apsw.Connection) -> None:
            for dose in dropping:
                db.execute("DELETE FROM doses WHERE patient_id = ? AND key = ?", (self._patient, dose.key))
            for dose in doses:
                if dose.said:
                    store_utterance(db, self._patient, dose.said, rewords=False)
                db.execute(
                    "REPLACE INTO doses SELECT ?1, ?2, ?3, ?4, ?5 WHERE ?2 NOT IN (SELECT key FROM forgotten)",
                    (self._patient, dose.key, dose.at.isoformat(), dose.model_dump_json(), dose.said and dose.said.id),
                )

        await self._database.run(write)


def untold_dose(reminder: ScheduledEvent) -> Dose:
    passed = DoseState.UNCONFIRMED if reminder.spoken_at else DoseState.UNSPOKEN
    return Dose(
        key=f"{reminder.due.isoformat()} {reminder.subject}",
        medicine=reminder.medicine_name,
        due_at=reminder.due.astimezone(),
        state=passed if reminder.standing in (Standing.MISSED, Standing.DONE) else DoseState.DUE,
    )


class RegimenLog:
    def __init__(self, database: Database, patient_id: str) -> None:
        self._database, self._patient = database, patient_id

    async def all(self) -> list[Regimen]:
        """Oldest first."""
        query = "SELECT content FROM regimens WHERE patient_id = ? ORDER BY unixepoch(since, 'subsec'), rowid"
        return self._database.readable(Regimen.model_validate_json, await rows(self._database, query, self._patient))

    async def on(self, day: date) -> Regimen | None:
        """As that day ended."""
        return next((each for each in reversed(await self.all()) if each.since.date() <= day), None)

    async def changes_between(self, first: date, last: date) -> list[RegimenChange]:
        """Oldest first, with both days included. The first regimen on record is no change."""
        pairs = [(old, new) for old, new in pairwise(await self.all()) if first <= new.since.date() <= last]
        return [change for old, new in pairs for change in changes_between(old, new)]

    async def keep(self, since: datetime, medicines: Sequence[Medicine], by: str = "") -> None:
        """Unless it is what was last kept."""
        new, earlier = Regimen(since=since, medicines=tuple(medicines), by=by), await self.all()
        if any(changes_between(earlier[-1], new)) if earlier else medicines:
            values = (self._patient, since.isoformat(), new.model_dump_json())
            await rows(self._database, "REPLACE INTO regimens VALUES (?, ?, ?)", *values)
