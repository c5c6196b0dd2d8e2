"""One patient's rows. A new table is covered if it has a `patient_id`, or cascades from a row that does."""

import apsw


def scoped_tables(db: apsw.Connection) -> list[str]:
    query = """
        SELECT name FROM main.sqlite_schema AS each WHERE type = 'table'
        AND EXISTS (SELECT 1 FROM pragma_table_info(each.name, 'main') WHERE name = 'patient_id')"""
    return [str(name) for (name,) in db.execute(query)]


def patient_ids(db: apsw.Connection) -> list[str]:
    query = " UNION ".join(f"SELECT patient_id FROM main.{table}" for table in scoped_tables(db))
    return [str(id_) for (id_,) in db.execute(query) if id_ is not None]


def interview_ids(db: apsw.Connection, patient_id: str) -> list[str]:
    query = "SELECT id FROM interviews WHERE patient_id = ? ORDER BY rowid"
    return [str(id_) for (id_,) in db.execute(query, (patient_id,))]


def delete_rows(db: apsw.Connection, patient_id: str, *, all_but: bool = False) -> None:
    with db:
        for table in scoped_tables(db):
            db.execute(f"DELETE FROM {table} WHERE patient_id IS {'NOT ' if all_but else ''}?", (patient_id,))
