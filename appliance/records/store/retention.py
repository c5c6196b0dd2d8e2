"""Deleting by age. Interviews, their answers and remembered facts are never deleted here."""

from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

from appliance.card.upkeep import Storage
from appliance.domain.writing import replace_file
from appliance.records.store.database import opened
from appliance.records.store.folder import RECORDS
from appliance.records.store.migrations import MIGRATIONS
from appliance.records.store.utterances import POINTING_TABLES

ELARA_PREFIX = "elara:"  # A session's learning is stored under this and its id, as if it were a patient's.
ELARA_SESSIONS = 1000

_DATES_FILE, _DATES_KEPT = "dates-seen", 7
_BATCH_ROWS = 500  # The conversation must never wait long for the lock.
_UNDECIDED = "iif(json_valid(content), content ->> 'undecided', 0)"
_UNUSED = " AND ".join(
    [
        *(f"NOT EXISTS (SELECT 1 FROM {table} WHERE utterance_id = utterances.id)" for table in POINTING_TABLES),
        "NOT EXISTS (SELECT 1 FROM events WHERE utterance_id = utterances.parent AND instr(content, utterances.id))",
    ]
)
_OUTDATED_REGIMEN = """EXISTS (SELECT 1 FROM regimens AS next
    WHERE next.patient_id = regimens.patient_id AND next.since > regimens.since AND next.since < :history)"""
_OLD_SESSIONS = f"""
    SELECT rowid FROM states WHERE patient_id IN (
        SELECT patient_id FROM states WHERE patient_id GLOB '{ELARA_PREFIX}*'
        GROUP BY patient_id ORDER BY max(rowid) DESC LIMIT -1 OFFSET {ELARA_SESSIONS}
    )"""


def believed_date(data: Path, today: date) -> date | None:
    """Notes a confirmed date, and gives the one to count ages from, if the device has yet run on seven.

    A confirmed clock can be wrong too. So after any gap, ages count from the earliest of the last seven dates.
    """
    seen: list[date] = []
    with suppress(OSError, ValueError):
        seen = [date.fromisoformat(line) for line in (data / _DATES_FILE).read_text("ascii").split()]
    if today not in seen:
        seen = [*seen, today][-_DATES_KEPT:]
        with suppress(OSError):  # A full disk is no reason to keep what is old.
            replace_file(data / _DATES_FILE, "\n".join(map(str, seen)).encode())
    if len(seen) < _DATES_KEPT:
        return None
    return today if today - min(seen) < timedelta(_DATES_KEPT) else min(seen)


def prune(data: Path, limits: Storage, today: date | None) -> int:
    """Returns the number of rows deleted. With none to delete, nothing is written. With no date, nothing is old."""
    if not (data / RECORDS).exists():
        return 0
    # Times are ISO 8601, so a time sorts after its own date.
    cuts = {
        name: (today - timedelta(days) if today else date.min).isoformat()
        for name, days in (("traces", limits.trace_days), ("talk", limits.talk_days), ("history", limits.history_days))
    }
    expired = {
        "traces": "interview_id IN (SELECT id FROM interviews WHERE updated_at < :traces)",
        "exchanges": "at < :talk",
        "remarks": "at < :talk",
        "messages": "at < :talk",
        "events": f"at < :history OR (at < :talk AND (kind = 'message' OR {_UNDECIDED}))",
        "occasions": "due < :history",
        "doses": "at < :history",
        "regimens": _OUTDATED_REGIMEN,
        "notices": "iif(json_valid(content), content ->> 'changed_at', '') < :history",
        "utterances": f"at < :talk AND {_UNUSED}",  # Last, as the others let go of theirs.
    }
    queries = {table: f"SELECT rowid FROM {table} WHERE {condition}" for table, condition in expired.items()}
    deleted = 0
    with opened(data / RECORDS, MIGRATIONS) as db:
        for table, query in (queries | {"states": _OLD_SESSIONS}).items():
            rows = db.execute(query, cuts).fetchall()
            for start in range(0, len(rows), _BATCH_ROWS):
                with db:
                    db.executemany(f"DELETE FROM {table} WHERE rowid = ?", rows[start : start + _BATCH_ROWS])
            deleted += len(rows)
    return deleted
