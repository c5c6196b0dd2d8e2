"""Interviews, their turns and traces, and the state that each part of the device keeps for a patient."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import date, datetime, time
from functools import partial
from pathlib import Path
from typing import Any

import apsw

from appliance.domain.form import Form
from appliance.domain.interview import Finding, Interview, Progress, Speaker, Trace, Turn
from appliance.domain.utterance import Utterance
from appliance.language.packs.pack import load_pack
from appliance.records.store.database import DamagedError, Database
from appliance.records.store.folder import RECORDS
from appliance.records.store.forgetting import clear_interview
from appliance.records.store.migrations import MIGRATIONS
from appliance.records.store.utterances import store_utterance

_COLUMNS = ("id", "patient_id", "patient_name", "language", "form", "progress", "started_at", "updated_at")
_FACT = ("text", "quote", "learned_at")
_HAS_AN_ANSWER = """EXISTS (
    SELECT 1 FROM json_each(iif(json_valid(progress), progress, '{}'), '$.outcomes')
    WHERE value ->> 'status' = 'answered'
)"""


@dataclass(frozen=True)
class Record:
    """All that is stored of one interview. `next_number` is free for both a turn and a trace.

    `previous` is this patient's last interview on the same form in which anything was answered. `records/history.py`
    adds the `findings`, and the `identity` that the card gives.
    """

    interview: Interview
    turns: list[Turn]
    traces: list[dict[str, Any]]
    next_number: int
    facts: list[dict[str, Any]] = field(default_factory=list)
    previous: Interview | None = None
    findings: list[Finding] = field(default_factory=list)
    identity: dict[str, str] = field(default_factory=dict)


class Records:
    def __init__(self, folder: Path) -> None:
        self.folder, self.database = folder, Database(folder / RECORDS, MIGRATIONS)

    def close(self) -> None:
        self.database.close()

    async def save(
        self, interview: Interview, turns: dict[int, Turn], traces: dict[int, Trace], said: Collection[Utterance] = ()
    ) -> None:
        """All or nothing. A number that is already stored is replaced."""
        row = interview.model_dump(mode="json", exclude={"form", "progress"}) | {
            "form_id": interview.form.id,
            "form": interview.form.model_dump_json(),
            "progress": interview.progress.model_dump_json(),
        }
        turn_rows = [(interview.id, n, _stored(turn), turn.utterance_id) for n, turn in turns.items()]
        trace_rows = [
            (interview.id, n, json.dumps(trace.as_stored()), trace.utterance_id) for n, trace in traces.items()
        ]

        def write(db: apsw.Connection) -> None:
            db.execute(
                f"INSERT INTO interviews ({', '.join(row)}) VALUES ({', '.join(f':{name}' for name in row)})"
                " ON CONFLICT DO UPDATE SET progress = :progress, updated_at = :updated_at",
                row,
            )
            for utterance in said:
                store_utterance(db, interview.patient_id, utterance)
            db.executemany("REPLACE INTO turns VALUES (?, ?, ?, ?)", turn_rows)
            db.executemany("REPLACE INTO traces VALUES (?, ?, ?, ?)", trace_rows)
            clear_interview(db, interview.id)  # Whoever is saving it may still hold what was forgotten.

        await self.database.run(write)

    async def interview_ids(self) -> list[str]:
        def read(db: apsw.Connection) -> list[str]:
            rows = db.execute("SELECT rowid FROM interviews ORDER BY rowid").fetchall()
            return [interview.id for interview in self.database.readable(partial(_interview, db), rows)]

        return await self.database.run(read)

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
            return self.database.readable(partial(_interview, db), reversed(sorted(rows, reverse=True)[:limit]))

        return await self.database.run(read)

    async def history(self, patient_id: str, since: date | None = None, until: date | None = None) -> list[Record]:
        """Interviews with their turns alone. Each is a query of its own, so that a live turn never waits long."""

        async def with_turns(interview: Interview) -> Record:
            return Record(interview, await self.database.run(lambda db: self._turns(db, interview)), [], 0)

        return [await with_turns(interview) for interview in await self.interviews(patient_id, since, until)]

    async def latest(self, patient_id: str, form_id: str | None = None) -> Record | None:
        def read(db: apsw.Connection) -> Record | None:
            return self._record(db, _newest(db, patient_id, form_id))

        return await self.database.run(read)

    async def load(self, interview_id: str) -> Record:
        if record := await self.find(interview_id, None):
            return record
        raise DamagedError(f"The interview {interview_id} cannot be read", "Restore it from a backup")

    async def find(self, interview_id: str, patient_id: str | None) -> Record | None:
        """With a `patient_id`, only among that patient's."""

        def read(db: apsw.Connection) -> Record | None:
            query = "SELECT rowid FROM interviews WHERE id = ? AND patient_id = ifnull(?, patient_id)"
            return self._record(db, db.execute(query, (interview_id, patient_id)).get)

        return await self.database.run(read)

    async def load_state(self, patient_id: str, name: str) -> str | None:
        query = "SELECT content FROM states WHERE patient_id = ? AND name = ?"
        content: str | None = await self.database.run(lambda db: db.execute(query, (patient_id, name)).get)
        return content

    async def save_state(self, patient_id: str, name: str, content: str) -> None:
        query = "REPLACE INTO states VALUES (?, ?, ?)"
        await self.database.run(lambda db: db.execute(query, (patient_id, name, content)).get)

    def _record(self, db: apsw.Connection, row: int | None) -> Record | None:
        readable = self.database.readable
        if not (row and (found := readable(partial(_interview, db), [(row,)]))):
            return None
        [interview], mark = found, _private_mark(found[0])
        traces = readable(partial(_trace, mark), _numbered(db, "traces", interview.id))
        last = "SELECT max(number) FROM turns WHERE interview_id = ?1 UNION SELECT max(number) FROM traces"
        numbers: list[Any] = db.execute(f"{last} WHERE interview_id = ?1", (interview.id,)).fetchall()
        facts = db.execute(f"SELECT {', '.join(_FACT)} FROM facts WHERE interview_id = ? ORDER BY id", (interview.id,))
        previous = _newest(db, interview.patient_id, interview.form.id, f"AND rowid < {row:d} AND {_HAS_AN_ANSWER}")
        return Record(
            interview,
            self._turns(db, interview),
            traces,
            1 + max(number or 0 for (number,) in numbers),
            [dict(zip(_FACT, fact, strict=True)) for fact in facts],
            next(iter(readable(partial(_interview, db), [(previous,)] if previous else [])), None),
        )

    def _turns(self, db: apsw.Connection, interview: Interview) -> list[Turn]:
        return self.database.readable(partial(_turn, _private_mark(interview)), _numbered(db, "turns", interview.id))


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
    progress = Progress.model_validate_json(fields["progress"])
    if any(outcome.qualifier or outcome.earlier for outcome in progress.outcomes):
        query = """SELECT content ->> 'question' FROM turns JOIN utterances ON id = utterance_id
            WHERE interview_id = ? AND audience IS NOT NULL AND json_valid(content)"""
        private: list[Any] = db.execute(query, (fields["id"],)).fetchall()
        progress = progress.without_qualifiers({index for (index,) in private})
    return Interview.model_validate(fields | {"progress": progress})


def _numbered(db: apsw.Connection, table: str, interview_id: str) -> list[Any]:
    """Each row's content, the utterance that it points to, and that one's words if they are for everyone."""
    query = f"""SELECT content, utterance_id, iif(audience IS NULL, words, NULL)
        FROM {table} LEFT JOIN utterances ON id = utterance_id WHERE interview_id = ? ORDER BY number"""
    return db.execute(query, (interview_id,)).fetchall()


def _stored(turn: Turn) -> str:
    is_pointer = turn.utterance_id and turn.speaker is Speaker.PATIENT
    return (turn.model_copy(update={"text": ""}) if is_pointer else turn).model_dump_json()


def _turn(mark: str, content: str, utterance_id: str | None, words: str | None) -> Turn:
    turn = Turn.model_validate_json(content)
    if not utterance_id or (words is not None and turn.speaker is Speaker.DEVICE):
        return turn
    return turn.model_copy(update={"text": mark if words is None else words, "utterance_id": utterance_id})


def _trace(mark: str, content: str, utterance_id: str | None, words: str | None) -> dict[str, Any]:
    trace = dict(json.loads(content))
    if utterance_id and words is None:
        return trace | {"heard": mark, "reading": None, "calls": [], "reply": ""}
    return trace | {"heard": trace["heard"] or words}


def _private_mark(interview: Interview) -> str:
    return load_pack(interview.language).report["private"]
