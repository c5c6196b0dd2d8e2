"""The bedside's alerts on disk, in a database of their own so that nothing else can lock it. No fault stops a send.

A small file beside it holds a copy of the open alerts, without their words, so that either can be lost.
"""

import asyncio
import contextlib
import json
import logging
from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import apsw
from pydantic import BaseModel, ValidationError

from appliance.alerts.history import History
from appliance.domain.alert import Alert, AlertKind
from appliance.domain.errors import BedsideError
from appliance.domain.writing import replace_file
from appliance.records.store.backups import set_aside
from appliance.records.store.database import DamagedError, Database, explained
from appliance.records.store.folder import ALERTS

log = logging.getLogger(__name__)

Result = TypeVar("Result")

COPY_FILE = "last-good-alerts.json"  # `bedside erase` shreds every last-good file.
_WORDS = {"words", "heard"}

# A released step is never edited: add another.
_MIGRATIONS = (
    """
    CREATE TABLE alerts (id TEXT PRIMARY KEY, pending INTEGER NOT NULL, content TEXT NOT NULL) STRICT;
    CREATE INDEX pending_alerts ON alerts (pending) WHERE pending;
    CREATE TABLE unfinished_runs (started_at REAL NOT NULL) STRICT;
    """,
    "UPDATE alerts SET content = json_remove(content, '$.words') WHERE NOT pending AND json_valid(content)"
    " AND content ->> 'kind' IN ('message', 'concern', 'digest')",
)


class _Copy(BaseModel):
    open: dict[str, Alert] = {}
    history: History = History()


class DeviceAlertStore:
    """Only a store that has read what is `pending` writes the copy: a test alert beside the daemon must not."""

    def __init__(self, folder: Path) -> None:
        self.failing = self.damaged = False
        self._copy = _Copy()
        self.history = self._copy.history
        self._path, self._copy_path = folder / ALERTS, folder / COPY_FILE
        self._database: Database | None = None
        self._turn = asyncio.Lock()
        self._keeps_copy = self._copy_failed = self._looked = False

    async def pending(self) -> list[Alert]:
        if first := not self._keeps_copy:
            earlier = await asyncio.to_thread(self._read_copy)
            self._copy.open = earlier.open | self._copy.open
            self.history.add_earlier(earlier.history)
            self._keeps_copy = True
        copied = list(self._copy.open.values())

        def read(db: apsw.Connection) -> list[Alert]:
            if self._put_back(db, copied) and first:  # As when its log is zeroed, which SQLite passes over in silence.
                log.error("%s had lost an open alert, which is taken from %s", ALERTS, COPY_FILE)
                self.damaged = True
            return self._select(db, "pending")

        found = await self._attempt(read)
        if found is None:
            return copied
        self._copy.open = {alert.id: alert for alert in found if alert.open}
        return found

    async def all(self) -> list[Alert]:
        return await self._attempt(lambda db: self._select(db, "1")) or []

    async def with_id(self, id_: str) -> Alert | None:
        return next(iter(await self._attempt(lambda db: self._select(db, "id = ?", id_)) or ()), None)

    async def about(self, subject: str) -> list[Alert]:
        return await self._attempt(lambda db: self._select(db, "content ->> 'subject' = ?", subject)) or []

    async def save(self, alerts: Sequence[tuple[Alert, bool]]) -> bool:
        known = self._copy.open | {alert.id: alert for alert, _ in alerts}
        self._copy.open = {id_: alert for id_, alert in known.items() if alert.open}
        # Words are kept until they are delivered. A flag's are wanted again if its answer is corrected.
        done = {each.id for each, pending in alerts if not pending and (each.words or each.heard)}
        done -= {each.id for each, _ in alerts if each.kind is AlertKind.ANSWER}
        rows = [(a.id, pending, a.model_dump_json(exclude=_WORDS if a.id in done else None)) for a, pending in alerts]
        saved = await self._attempt(lambda db: db.executemany("REPLACE INTO alerts VALUES (?, ?, ?)", rows).fetchall())
        if done:
            await self._scrub()
        if self._keeps_copy:
            content = self._copy.model_dump_json(exclude={"open": {"__all__": _WORDS}})
            await asyncio.to_thread(self._write_copy, content)
        return saved is not None

    async def forget(self, utterance_ids: Collection[str]) -> None:
        query = """UPDATE alerts SET content = json_remove(content, '$.words') WHERE json_valid(content)
            AND content ->> 'utterance_id' IN (SELECT value FROM json_each(:ids));
            UPDATE alerts SET content = json_remove(content, '$.heard') WHERE json_valid(content) AND EXISTS (
                SELECT 1 FROM json_each(content, '$.heard') AS heard
                WHERE heard.value ->> 'utterance_id' IN (SELECT value FROM json_each(:ids))
            )"""
        await self._attempt(lambda db: db.execute(query, {"ids": json.dumps(list(utterance_ids))}).fetchall())
        await self._scrub()

    async def note_start(self, now: float, within_seconds: float) -> int:
        """How many recent runs, this one included, have not ended cleanly."""

        def note(db: apsw.Connection) -> int:
            db.execute("DELETE FROM unfinished_runs WHERE abs(?1 - started_at) > ?2", (now, within_seconds))
            db.execute("INSERT INTO unfinished_runs VALUES (?)", (now,))
            return int(db.execute("SELECT count(*) FROM unfinished_runs").get)

        return await self._attempt(note) or 0

    async def note_clean_stop(self) -> None:
        await self._attempt(lambda db: db.execute("DELETE FROM unfinished_runs").get)

    async def prune(self, before: datetime) -> None:
        query = "DELETE FROM alerts WHERE NOT pending AND substr(content ->> 'changed_at', 1, 10) < ?"
        await self._attempt(lambda db: db.execute(query, (before.date().isoformat(),)).get)

    def close(self) -> None:
        if self._database:
            self._database.close()

    async def _scrub(self) -> None:
        async with self._turn:
            with contextlib.suppress(BedsideError):  # The next time takes this one's words too.
                if self._database:
                    await self._database.scrub()

    def _select(self, db: apsw.Connection, condition: str, *values: str) -> list[Alert]:
        rows = db.execute(f"SELECT content FROM alerts WHERE {condition} ORDER BY rowid", values)
        try:
            return [Alert.model_validate_json(str(content)) for (content,) in rows]
        except ValueError as error:
            raise DamagedError(f"{self._path} holds an alert that cannot be read", "It is begun anew") from error

    @staticmethod
    def _put_back(db: apsw.Connection, alerts: list[Alert]) -> bool:
        """Whether any was missing."""
        before, rows = db.total_changes(), [(alert.id, alert.model_dump_json()) for alert in alerts]
        db.executemany("INSERT OR IGNORE INTO alerts VALUES (?, 1, ?)", rows)
        return db.total_changes() > before

    async def _attempt(self, work: Callable[[apsw.Connection], Result]) -> Result | None:
        async with self._turn:
            try:
                try:
                    result = await self._run(work)
                except DamagedError:
                    await asyncio.to_thread(self._start_anew)
                    copied = list(self._copy.open.values())
                    await self._run(lambda db: self._put_back(db, copied))
                    result = await self._run(work)
            except BedsideError as error:
                if not self.failing:
                    log.error("%s Alerts are still sent, but might not outlast a restart.", error)
                self.failing = True
                return None
        self.failing = False
        return result

    async def _run(self, work: Callable[[apsw.Connection], Result]) -> Result:
        self._database = self._database or await asyncio.to_thread(self._open)
        return await self._database.run(work)

    def _open(self) -> Database:
        """SQLite takes an empty file for a new database. It is looked for once, as a full disk leaves one each time."""
        first, self._looked = not self._looked, True
        with explained(self._path):
            if first and (not self._path.stat().st_size if self._path.exists() else self._copy_path.exists()):
                raise DamagedError(f"{self._path} is empty or missing", "It is begun anew")
        return Database(self._path, _MIGRATIONS)

    def _start_anew(self) -> None:
        """Never from a backup, whose alerts would page people about calls long past."""
        database, self._database, self.damaged = self._database, None, True
        with explained(self._path):
            if database:
                database.close()
            kept = set_aside(self._path)
        log.error("%s was %s. A new one is begun.", ALERTS, f"damaged, and is kept in {kept}" if kept else "missing")

    def _read_copy(self) -> _Copy:
        try:
            return _Copy.model_validate_json(self._copy_path.read_bytes())
        except FileNotFoundError:
            return _Copy()
        except (OSError, ValidationError):
            log.warning("%s cannot be read. The count of pushes starts anew.", COPY_FILE)
            return _Copy(history=History.lost())

    def _write_copy(self, content: str) -> None:
        try:
            replace_file(self._copy_path, content.encode(), 0o600)
            self._copy_failed = False
        except OSError as error:
            if not self._copy_failed:
                log.error("Cannot write %s: %s", self._copy_path, error.strerror)
            self._copy_failed = True
