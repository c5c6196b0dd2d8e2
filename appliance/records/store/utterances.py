"""The patient's words. A row that points to an utterance stores it in its own transaction, so none stands alone."""

from datetime import datetime
from typing import Any

import apsw

from appliance.domain.utterance import Utterance, Voice

COLUMNS = ("id", "at", "words", "voice", "audience", "parent")
# Each has an `utterance_id`. A fact has one too, but outlasts the talk, so it keeps its own sentence.
POINTING_TABLES = ("turns", "traces", "exchanges", "remarks", "events", "messages", "occasions", "doses")


def store_utterance(db: apsw.Connection, patient_id: str, utterance: Utterance, *, rewords: bool = True) -> None:
    """Its audience is set only the first time. What has been forgotten is never stored again."""
    values = vars(utterance) | {"patient_id": patient_id, "at": utterance.at.isoformat()}
    db.execute(
        f"INSERT INTO utterances (patient_id, {', '.join(COLUMNS)})"
        f" SELECT :patient_id, {', '.join(f':{name}' for name in COLUMNS)}"
        " WHERE NOT EXISTS (SELECT 1 FROM forgotten WHERE key IN (:id, :parent))"
        f" ON CONFLICT DO {'UPDATE SET words = :words' if rewords else 'NOTHING'}",
        values,
    )
    if utterance.continues:
        db.execute("UPDATE utterances SET parent = :id WHERE id = :continues OR parent = :continues", values)


def set_audience(db: apsw.Connection, id_: str, audience: str | None) -> None:
    """Nothing is remembered of words that are not for everyone: the companion might say it back."""
    query = "UPDATE utterances SET audience = ?2 WHERE id = ?1 OR parent = ?1 RETURNING id"
    ids = db.execute(query, (id_, audience)).fetchall()
    for table in ("remarks", "facts") if audience is not None else ():
        db.executemany(f"DELETE FROM {table} WHERE utterance_id = ?", ids)


def utterance_with(db: apsw.Connection, id_: str | None) -> Utterance | None:
    row: Any = db.execute(f"SELECT {', '.join(COLUMNS)} FROM utterances WHERE id = ?", (id_,)).fetchone()
    return Utterance(row[0], datetime.fromisoformat(row[1]), row[2], Voice(row[3]), *row[4:]) if row else None
