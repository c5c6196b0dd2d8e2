"""One patient's companion talk, and their words that the memory builder has yet to read."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

from appliance.domain.interview import Trace
from appliance.records.store.database import Database
from appliance.records.store.queries import rows


@dataclass(frozen=True)
class Exchange:
    heard: str
    reply: str


@dataclass(frozen=True)
class Remark:
    id: int
    text: str
    interview_id: str | None


class TalkLog:
    def __init__(self, database: Database, patient_id: str) -> None:
        self._database, self._patient = database, patient_id

    async def add(self, heard: str, trace: Trace, at: datetime) -> int:
        query = "INSERT INTO exchanges (patient_id, at, heard, reply, trace) VALUES (?, ?, ?, '', ?) RETURNING id"
        [(id_,)] = await rows(self._database, query, self._patient, at.isoformat(), heard, json.dumps(asdict(trace)))
        return int(id_)

    async def note_reply(self, id_: int, trace: Trace) -> None:
        query = "UPDATE exchanges SET reply = ?, trace = ? WHERE id = ?"
        await rows(self._database, query, trace.reply, json.dumps(asdict(trace)), id_)

    async def last(self, count: int) -> list[Exchange]:
        query = "SELECT heard, reply FROM exchanges WHERE patient_id = ? AND heard <> '' ORDER BY id DESC LIMIT ?"
        return [Exchange(*row) for row in reversed(await rows(self._database, query, self._patient, count))]

    async def traces(self, count: int) -> list[dict[str, Any]]:
        query = "SELECT at, trace FROM exchanges WHERE patient_id = ? ORDER BY id DESC LIMIT ?"
        return [{"at": at} | json.loads(trace) for at, trace in await rows(self._database, query, self._patient, count)]

    async def clear(self) -> None:
        for table in ("exchanges", "remarks"):
            await rows(self._database, f"DELETE FROM {table} WHERE patient_id = ?", self._patient)

    async def add_remark(self, text: str, interview_id: str | None, at: datetime) -> None:
        query = "INSERT INTO remarks (patient_id, text, interview_id, at) VALUES (?, ?, ?, ?)"
        await rows(self._database, query, self._patient, text, interview_id, at.isoformat())

    async def reword(self, rough: str, careful: str) -> None:
        """In the newest remark and exchange."""
        for table, column in (("remarks", "text"), ("exchanges", "heard")):
            newest = f"SELECT max(id) FROM {table} WHERE patient_id = ?1"
            query = f"UPDATE {table} SET {column} = replace({column}, ?2, ?3) WHERE id = ({newest})"
            await rows(self._database, query, self._patient, rough, careful)

    async def remarks(self) -> list[Remark]:
        query = "SELECT id, text, interview_id FROM remarks WHERE patient_id = ? ORDER BY id"
        return [Remark(*row) for row in await rows(self._database, query, self._patient)]

    async def drop_remarks(self, remarks: Sequence[Remark]) -> None:
        ids = [(remark.id,) for remark in remarks]
        await self._database.run(lambda db: db.executemany("DELETE FROM remarks WHERE id = ?", ids).fetchall())
