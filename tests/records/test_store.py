import asyncio
from contextlib import closing

import pytest

from appliance.domain.errors import BedsideError
from appliance.records.store.database import Database

FIRST, SECOND = "CREATE TABLE t (a); INSERT INTO t VALUES (1);", "ALTER TABLE t ADD b DEFAULT 2;"


def rows(path, migrations):
    with closing(Database(path, migrations)) as database:
        return asyncio.run(database.run(lambda db: db.execute("SELECT * FROM t").fetchall()))


def test_migrations_run_once_and_keep_the_data(tmp_path):
    assert rows(tmp_path / "db", [FIRST]) == [(1,)]
    assert rows(tmp_path / "db", [FIRST, SECOND]) == rows(tmp_path / "db", [FIRST, SECOND]) == [(1, 2)]


def test_a_failed_migration_changes_nothing(tmp_path):
    with pytest.raises(BedsideError):
        rows(tmp_path / "db", [FIRST, f"{SECOND} nonsense;"])
    assert rows(tmp_path / "db", [FIRST]) == [(1,)]


def test_a_newer_database_is_refused(tmp_path):
    rows(tmp_path / "db", [FIRST, SECOND])
    with pytest.raises(BedsideError, match="newer Bedside"):
        rows(tmp_path / "db", [FIRST])


def test_a_damaged_file_is_named_and_left_as_it_is(tmp_path):
    (tmp_path / "db").write_text("not a database" * 99)
    with pytest.raises(BedsideError, match="damaged"):
        rows(tmp_path / "db", [FIRST])
    assert (tmp_path / "db").read_text() == "not a database" * 99
