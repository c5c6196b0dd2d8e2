"""What happened to one patient outside their interviews and their schedule. This shape is stored."""

import secrets
from datetime import date, datetime, timedelta
from enum import StrEnum
from typing import Any

from pydantic import BaseModel, Field

from appliance.records.store.database import Database
from appliance.records.store.queries import rows


class EventKind(StrEnum):
    ALERT = "alert"
    CONCERN = "concern"
    MESSAGE = "message"  # From the patient.
    DOSE = "dose"
    OFF = "off"
    ON = "on"
    NOTE = "note"
    VOICE = "voice"
    SCHEDULE = "schedule"


class Event(BaseModel):
    """Only the caregiver named in `only` sees its words. If it is `confidential`, nobody else sees it at all.

    One that is `undecided` waits for the patient to say whether it may be passed on, and nobody sees it.
    """

    key: str = Field(default_factory=lambda: secrets.token_hex(8))
    at: datetime
    kind: EventKind
    words: str = ""
    transcribed: bool = False
    sure: bool = True
    details: dict[str, Any] = {}
    only: str | None = None
    confidential: bool = False
    undecided: bool = False


class EventLog:
    def __init__(self, database: Database, patient_id: str) -> None:
        self._database, self._patient = database, patient_id

    async def keep(self, event: Event) -> None:
        values = (self._patient, event.key, event.at.isoformat(), event.kind, event.model_dump_json())
        await rows(self._database, "REPLACE INTO events VALUES (?, ?, ?, ?, ?)", *values)

    async def drop(self, event: Event) -> None:
        await rows(self._database, "DELETE FROM events WHERE patient_id = ? AND key = ?", self._patient, event.key)

    async def between(self, first: date, last: date) -> list[Event]:
        """Both days are included. Oldest first."""
        query = "SELECT content FROM events WHERE patient_id = ? AND at >= ? AND at < ? ORDER BY at, rowid"
        found = await rows(self._database, query, self._patient, first.isoformat(), (last + timedelta(1)).isoformat())
        return [Event.model_validate_json(content) for (content,) in found]

    async def undecided(self) -> list[Event]:
        query = "SELECT content FROM events WHERE patient_id = ? AND kind = 'concern' AND content ->> 'undecided'"
        return [Event.model_validate_json(content) for (content,) in await rows(self._database, query, self._patient)]
