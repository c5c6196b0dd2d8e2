"""Interviews, their turns and traces, and what the device has learned of a patient's habits."""

import json
from dataclasses import asdict, dataclass, field
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

import apsw

from appliance.domain.form import Form
from appliance.domain.interview import Interview, Progress, Trace, Turn
from appliance.records.store.database import Database
from appliance.records.store.migrations import MIGRATIONS

_COLUMNS = ("id", "patient_id", "patient_name", "language", "form", "progress", "started_at", "updated_at")
_FACT = ("text", "quote", "learned_at")


@dataclass(frozen=True)
class Record:
    """All that is stored of one interview. `next_number` is free for both a turn and a trace.

    `previous` is this patient's last interview on the same form in which anything was answered.
    """

    interview: Interview
    turns: list[Turn]
    traces: list[dict[str, Any]]
    next_number: int
    facts: list[dict[str, Any]] = field(default_factory=list)
    previous: Interview | None = None


class Records:
    def __init__(self, folder: Path) -> None:
        self.database = Database(folder / "bedside.db", MIGRATIONS)

    def close(self) -> None:
        self.database.close()

    async def save(self, interview: Interview, turns: dict[int, Turn], traces: dict[int, Trace]) -> None:
        """All or nothing. A number that is already stored is replaced."""
        row = interview.model_dump(mode="json", exclude={"form", "progress"}) | {
            "form_id": interview.form.id,
            "form": interview.form.model_dump_json(),
            "progress": interview.progress.model_dump_json(),
        }
        turn_rows = [(interview.id, number, turn.model_dump_json()) for number, turn in turns.items()]
        trace_rows = [(interview.id, number, json.dumps(asdict(trace))) for number, trace in traces.items()]

        def write(db: apsw.Connection) -> None:
            db.execute(
                f"INSERT INTO interviews ({', '.join(row)}) VALUES ({', '.join(f':{name}' for name in row)})"
                " ON CONFLICT DO UPDATE SET progress = :progress, updated_at = :updated_at",
                row,
            )
            db.executemany("REPLACE INTO turns VALUES (?, ?, ?)", turn_rows)
            db.executemany("REPLACE INTO traces VALUES (?, ?, ?)", trace_rows)

        await self.database.run(write)

    async def interview_ids(self) -> list[str]:
        query = "SELECT id FROM interviews ORDER BY rowid"
        return await self.database.run(lambda db: [str(id_) for (id_,) in db.execute(query)])

    async def interviews(
        self, patient_id: str, since: date | None = None, until: date | None = None, limit: int | None = None
    ) -> list[Interview]:
        """Oldest first; with a limit, the newest ones. The ends are moments or whole local days, and are included."""
        first, last = _seconds(since, time.min), _seconds(until, time.max)
        query = (
            "SELECT rowid FROM interviews WHERE patient_id = ?1 AND form_id = ?2"
            " AND (?3 IS NULL OR unixepoch(started_at) >= ?3) AND (?4 IS NULL OR unixepoch(started_at) <= ?4)"
            " ORDER BY rowid DESC LIMIT ifnull(?5, -1)"
        )

        def read(db: apsw.Connection) -> list[Interview]:
            each_form = [(patient_id, form_id, first, last, limit) for form_id in _form_ids(db, patient_id)]
            rows: list[Any] = db.executemany(query, each_form).fetchall()
            return [_interview(db, row) for (row,) in reversed(sorted(rows, reverse=True)[:limit])]

        return await self.database.run(read)

    async def history(self, patient_id: str, since: date | None = None, until: date | None = None) -> list[Record]:
        """Interviews with their turns alone. Each is a query of its own, so that a live turn never waits long."""

        async def with_turns(interview: Interview) -> Record:
            rows = await self.database.run(lambda db: _numbered(db, "turns", interview.id))
            return Record(interview, [Turn.model_validate_json(content) for _, content in rows], [], 0)

        return [await with_turns(interview) for interview in await self.interviews(patient_id, since, until)]

    async def urgent_turns(self, interview_ids: list[str]) -> dict[str, int]:
        query = (
            "SELECT interview_id, count(*) FROM turns WHERE interview_id IN (SELECT value FROM json_each(?))"
            " AND content ->> 'urgent' GROUP BY interview_id"
        )
        found: list[Any] = await self.database.run(lambda db: list(db.execute(query, (json.dumps(interview_ids),))))
        return dict(found)

    async def latest(self, patient_id: str, form_id: str | None = None) -> Record | None:
        def read(db: apsw.Connection) -> Record | None:
            row = _newest(db, patient_id, form_id)
            return _record(db, row) if row else None

        return await self.database.run(read)

    async def load(self, interview_id: str) -> Record:
        query = "SELECT rowid FROM interviews WHERE id = ?"
        return await self.database.run(lambda db: _record(db, db.execute(query, (interview_id,)).get))

    async def find(self, interview_id: str, patient_id: str | None) -> Record | None:
        """With a `patient_id`, only among that patient's."""

        def read(db: apsw.Connection) -> Record | None:
            query = "SELECT rowid FROM interviews WHERE id = ? AND patient_id = ifnull(?, patient_id)"
            return _record(db, row) if (row := db.execute(query, (interview_id, patient_id)).get) else None

        return await self.database.run(read)

    async def load_state(self, patient_id: str, name: str) -> str | None:
        query = "SELECT content FROM habits WHERE patient_id = ? AND name = ?"
        content: str | None = await self.database.run(lambda db: db.execute(query, (patient_id, name)).get)
        return content

    async def save_state(self, patient_id: str, name: str, content: str) -> None:
        query = "REPLACE INTO habits VALUES (?, ?, ?)"
        await self.database.run(lambda db: db.execute(query, (patient_id, name, content)).get)


def _seconds(moment: date | None, time_of_day: time) -> int | None:
    if moment is None:
        return None
    return int((moment if isinstance(moment, datetime) else datetime.combine(moment, time_of_day)).timestamp())


def _form_ids(db: apsw.Connection, patient_id: str) -> list[str]:
    """One leap along the index for each form, so that no query here reads more as the years go by."""
    query, found = "SELECT min(form_id) FROM interviews WHERE patient_id = ? AND form_id > ?", [""]
    while form_id := db.execute(query, (patient_id, found[-1])).get:
        found.append(form_id)
    return found[1:]


def _newest(db: apsw.Connection, patient_id: str, form_id: str | None, only: str = "") -> int | None:
    query = f"SELECT rowid FROM interviews WHERE patient_id = ? AND form_id = ? {only} ORDER BY rowid DESC LIMIT 1"
    spellings = [id_ for id_ in _form_ids(db, patient_id) if form_id is None or id_.lower() == form_id.lower()]
    return max((db.execute(query, (patient_id, id_)).get or 0 for id_ in spellings), default=0) or None


def _interview(db: apsw.Connection, row: int) -> Interview:
    values = db.execute(f"SELECT {', '.join(_COLUMNS)} FROM interviews WHERE rowid = ?", (row,)).get
    fields = dict(zip(_COLUMNS, values, strict=True))
    fields["form"] = Form.model_validate_json(fields["form"])
    fields["progress"] = Progress.model_validate_json(fields["progress"])
    return Interview.model_validate(fields)


def _numbered(db: apsw.Connection, table: str, interview_id: str) -> list[Any]:
    query = f"SELECT number, content FROM {table} WHERE interview_id = ? ORDER BY number"
    return db.execute(query, (interview_id,)).fetchall()


def _record(db: apsw.Connection, row: int) -> Record:
    interview = _interview(db, row)
    turns, traces = _numbered(db, "turns", interview.id), _numbered(db, "traces", interview.id)
    facts = db.execute(f"SELECT {', '.join(_FACT)} FROM facts WHERE interview_id = ? ORDER BY id", (interview.id,))
    answered = "EXISTS (SELECT 1 FROM json_each(progress, '$.outcomes') WHERE value ->> 'status' = 'answered')"
    previous = _newest(db, interview.patient_id, interview.form.id, f"AND rowid < {row:d} AND {answered}")
    return Record(
        interview,
        [Turn.model_validate_json(content) for _, content in turns],
        [json.loads(content) for _, content in traces],
        1 + max((number for number, _ in turns + traces), default=0),
        [dict(zip(_FACT, fact, strict=True)) for fact in facts],
        _interview(db, previous) if previous else None,
    )
