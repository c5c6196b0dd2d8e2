"""Part of the step to schema 4: doses that were told, or confirmed at a reminder, move into one table."""

import contextlib
import hashlib
import json
from datetime import datetime
from typing import Any

import apsw

_SCHEMA = """
    -- `at` is when it was taken, or else when it was due, or else when it was told.
    CREATE TABLE doses (
        patient_id TEXT NOT NULL,
        key TEXT NOT NULL,
        at TEXT NOT NULL,
        content TEXT NOT NULL,
        utterance_id TEXT,
        PRIMARY KEY (patient_id, key)
    ) STRICT;
    CREATE INDEX doses_by_time ON doses (patient_id, at);
    CREATE INDEX doses_by_utterance ON doses (utterance_id) WHERE utterance_id IS NOT NULL;

    CREATE TABLE regimens (
        patient_id TEXT NOT NULL,
        since TEXT NOT NULL,
        content TEXT NOT NULL,
        PRIMARY KEY (patient_id, since)
    ) STRICT;
"""
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError)  # Such a row stays as it is.


def to_doses(db: apsw.Connection) -> None:
    db.execute(_SCHEMA)
    told: list[Any] = db.execute("SELECT patient_id, key, at, utterance_id FROM events WHERE kind = 'dose'").fetchall()
    for patient, key, at, utterance_id in told:
        _add(db, patient, {"key": key, "taken_at": at, "told_at": at}, utterance_id)
    db.execute("DELETE FROM events WHERE kind = 'dose'")
    seen: set[tuple[str, str, str]] = set()
    occasions: list[Any] = db.execute(
        "SELECT rowid, patient_id, due, subject, content FROM occasions ORDER BY due"
    ).fetchall()
    for row, patient, due, subject, content in occasions:
        with contextlib.suppress(*_UNREADABLE):
            occasion, is_first = json.loads(content), (patient, due[11:], subject) not in seen
            seen.add((patient, due[11:], subject))
            if occasion["medicine"] and occasion["standing"] == "done":
                _add(db, patient, _confirmed(patient, occasion), None)
            is_unspoken = occasion["standing"] == "missed" and occasion["reminder"] and not occasion["spoken_at"]
            if is_unspoken and _came_before_its_entry(db, patient, due, subject, is_first=is_first):
                void = "UPDATE occasions SET content = json_set(content, '$.standing', 'void') WHERE rowid = ?"
                db.execute(void, (row,))


def _confirmed(patient: str, occasion: dict[str, Any]) -> dict[str, Any]:
    """Schema 2 did not note when."""
    due, at = datetime.fromisoformat(occasion["due"]), occasion.get("confirmed_at")
    due_at = due.replace(tzinfo=datetime.fromisoformat(at).tzinfo) if at else due.astimezone()
    key = hashlib.sha256(json.dumps([patient, occasion["due"], occasion["reminder"]]).encode()).hexdigest()[:16]
    return {"key": key, "medicine": occasion["reminder"], "due_at": due_at.isoformat(), "taken_at": at, "told_at": at}


def _came_before_its_entry(db: apsw.Connection, patient: str, due: str, subject: str, *, is_first: bool) -> bool:
    """Of an entry that is still there, it is known when it was first seen. Any other began with its first row."""
    local, first_seen = datetime.fromisoformat(due), None
    with contextlib.suppress(*_UNREADABLE):
        stored = db.execute("SELECT content FROM states WHERE patient_id = ? AND name = 'schedule'", (patient,)).get
        first_seen = datetime.fromtimestamp(json.loads(stored)[f"{local:%a %H:%M} {subject}"])
    if first_seen and first_seen.date() <= local.date():
        return first_seen > local
    return is_first


def _add(db: apsw.Connection, patient: str, dose: dict[str, Any], utterance_id: str | None) -> None:
    values = (patient, dose["key"], dose["taken_at"] or dose["due_at"], json.dumps(dose), utterance_id)
    db.execute("INSERT OR IGNORE INTO doses VALUES (?, ?, ?, ?, ?)", values)
