"""One time that one thing on the schedule falls due. This shape is stored."""

from datetime import date, datetime, time
from enum import StrEnum

import apsw
from pydantic import BaseModel, Field

from appliance.domain.medicine import name_key
from appliance.domain.utterance import Utterance
from appliance.records.store.database import Database
from appliance.records.store.utterances import store_utterance, utterance_with


class Standing(StrEnum):
    WAITING = "waiting"
    SPOKEN = "spoken"
    DONE = "done"
    MISSED = "missed"
    VOID = "void"  # Never listed: it fell due before it was on the schedule, or what it held was taken back.


class ScheduledEvent(BaseModel):
    """`due` is local time with no offset, so the hour that daylight saving repeats holds each occasion once.

    `name` is that of one of the card's medicines, whose `reminder` the device has worded. `entry` is the key of what it
    came from, and `times` are all that that had then, by which a dose that was moved is told from one that was added.
    """

    due: datetime
    form: str | None = None
    reminder: str | None = None
    medicine: bool = False
    name: str | None = None
    entry: str | None = None
    times: tuple[time, ...] = ()
    alert_if_missed: bool = False
    standing: Standing = Standing.WAITING
    spoken_at: datetime | None = None
    asked_again_at: datetime | None = None
    confirmed_at: datetime | None = None
    reply: Utterance | None = Field(default=None, exclude=True)
    interview: str | None = None

    @property
    def subject(self) -> str:
        if self.name:
            return f"medicine:{name_key(self.name)}"
        return f"form:{self.form.lower()}" if self.form else f"reminder:{self.reminder}"

    @property
    def medicine_name(self) -> str | None:
        return self.name or self.reminder

    @property
    def last_asked(self) -> float:
        """As a timestamp."""
        moment = self.asked_again_at or self.spoken_at
        return moment.timestamp() if moment else float("-inf")

    @property
    def open(self) -> bool:
        return self.standing in (Standing.WAITING, Standing.SPOKEN)


class ScheduledEventLog:
    def __init__(self, database: Database, patient_id: str) -> None:
        self._database, self._patient = database, patient_id

    async def between(self, first: date, last: date) -> list[ScheduledEvent]:
        def read(db: apsw.Connection) -> list[ScheduledEvent]:
            def event(content: str, reply_id: str | None) -> ScheduledEvent:
                scheduled = ScheduledEvent.model_validate_json(content)
                if scheduled.due.tzinfo:
                    raise ValueError("a due time has an offset")
                return scheduled.model_copy(update={"reply": utterance_with(db, reply_id)})

            query = "SELECT content, utterance_id FROM occasions WHERE patient_id = ? AND due BETWEEN ? AND ?"
            found = db.execute(f"{query} ORDER BY due", (self._patient, first.isoformat(), f"{last}T24")).fetchall()
            return [each for each in self._database.readable(event, found) if each.standing is not Standing.VOID]

        return await self._database.run(read)

    async def keep(self, scheduled: ScheduledEvent) -> None:
        reply = scheduled.reply
        values = (self._patient, scheduled.due.isoformat(), scheduled.subject, scheduled.model_dump_json())

        def write(db: apsw.Connection) -> None:
            if reply:
                store_utterance(db, self._patient, reply, rewords=False)
            db.execute("REPLACE INTO occasions VALUES (?, ?, ?, ?, ?)", (*values, reply.id if reply else None))

        await self._database.run(write)
