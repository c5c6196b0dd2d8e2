"""One time that one thing on the schedule falls due. This shape is stored."""

from datetime import date, datetime
from enum import StrEnum

from pydantic import BaseModel

from appliance.records.store.database import Database
from appliance.records.store.queries import rows


class Standing(StrEnum):
    WAITING = "waiting"
    SPOKEN = "spoken"
    DONE = "done"
    MISSED = "missed"


class ScheduledEvent(BaseModel):
    """`due` is local time with no offset, so the hour that daylight saving repeats holds each occasion once."""

    due: datetime
    form: str | None = None
    reminder: str | None = None
    medicine: bool = False
    alert_if_missed: bool = False
    standing: Standing = Standing.WAITING
    spoken_at: datetime | None = None
    confirmed_at: datetime | None = None
    reply: str | None = None
    interview: str | None = None

    @property
    def subject(self) -> str:
        return f"form:{self.form.lower()}" if self.form else f"reminder:{self.reminder}"

    @property
    def open(self) -> bool:
        return self.standing in (Standing.WAITING, Standing.SPOKEN)


class ScheduledEventLog:
    def __init__(self, database: Database, patient_id: str) -> None:
        self._database, self._patient = database, patient_id

    async def between(self, first: date, last: date) -> list[ScheduledEvent]:
        query = "SELECT content FROM occasions WHERE patient_id = ? AND due BETWEEN ? AND ? ORDER BY due"
        found = await rows(self._database, query, self._patient, first.isoformat(), f"{last}T24")
        return [ScheduledEvent.model_validate_json(content) for (content,) in found]

    async def keep(self, scheduled: ScheduledEvent) -> None:
        values = (self._patient, scheduled.due.isoformat(), scheduled.subject, scheduled.model_dump_json())
        await rows(self._database, "REPLACE INTO occasions VALUES (?, ?, ?, ?)", *values)
