"""`bedside backup`, `restore` and `erase`."""

import asyncio
import shutil
from datetime import date

import pytest
from bench.subject import write_card
from typer.testing import CliRunner

from appliance.alerts.device_store import DeviceAlertStore
from appliance.alerts.service import running_alerts
from appliance.app.cli.main import app_for
from appliance.app.daemon.config import Config
from appliance.card.settings import Settings
from appliance.domain.alert import AlertKind, Severity
from appliance.domain.errors import BedsideError
from appliance.records.store import backups
from appliance.records.store.folder import hold
from tests.fakes import SLEEP, run_virtual, virtual_now
from tests.residents import files_holding, move_in, query, row_counts, scribble_on

LEAVING, STAYING = "p-leaving", "p-staying"
HERS, HIS = "Quillfeather", "Marmaduke"


@pytest.fixture
def card(tmp_path):
    return write_card(tmp_path / "card", [SLEEP], f'[patient]\nid = "{LEAVING}"\nname = "{HERS}"')


@pytest.fixture
def old(tmp_path):
    move_in(tmp_path / "old", STAYING, HIS)
    move_in(tmp_path / "old", LEAVING, HERS)
    return tmp_path / "old"


@pytest.fixture
def bedside(card):
    def run(data, *arguments, typed=""):
        arguments = [*map(str, arguments), "--card", str(card), "--data", str(data)]
        return CliRunner().invoke(app_for(arguments), arguments, input=typed, catch_exceptions=False)

    return run


def test_a_patient_moves_to_a_new_device_whole_and_alone(bedside, old, tmp_path):
    file, new = tmp_path / "her.backup", tmp_path / "new"
    with hold(old):
        bedside(old, "backup", file)
    assert (file.stat().st_mode & 0o077, HIS.encode() in file.read_bytes()) == (0, False)
    for _ in range(2):
        assert "Restored p-leaving. Interviews now on this device: 1" in bedside(new, "restore", file).stdout
        assert row_counts(new) == dict.fromkeys(row_counts(old), 1) | {"vectors": 0}
    assert query(new, "SELECT words FROM turns JOIN utterances ON id = utterance_id") == [HERS]


def test_a_backup_joins_what_the_new_device_has_learned_in_order_of_time(bedside, old, tmp_path):
    move_in(tmp_path / "new", LEAVING, "later", days_later=1)
    bedside(tmp_path / "new", "restore", "-", typed=bedside(old, "backup", "-").stdout_bytes)
    assert query(tmp_path / "new", "SELECT text FROM facts ORDER BY id") == [HERS, "later"]
    latest_last = """SELECT words FROM interviews JOIN turns ON interviews.id = interview_id
        JOIN utterances ON utterances.id = utterance_id ORDER BY interviews.rowid"""
    assert query(tmp_path / "new", latest_last) == [HERS, "later"]
    assert not query(tmp_path / "new", "SELECT 1 FROM vectors LEFT JOIN facts ON id = fact_id WHERE text IS NOT vector")


def test_a_wrong_file_or_patient_is_refused_and_nothing_is_lost(bedside, old, card, tmp_path):
    bedside(old, "backup", tmp_path / "hurt")
    scribble_on(tmp_path / "hurt")
    before = row_counts(old)
    for arguments, cause in [
        (["restore", tmp_path / "hurt"], "is damaged, or is not a Bedside backup"),
        (["restore", card / "bedside.toml"], "is damaged, or is not a Bedside backup"),
        (["restore", tmp_path / "nowhere"], "Cannot read"),
        (["restore"], "are not damaged"),
        (["backup", tmp_path / "hurt"], "File exists"),
        (["backup", "--patient", "p-leavng"], "one of: p-leaving, p-staying"),
        (["erase", "--yes", "--patient", "../old"], "no records of the patient"),
        (["erase", "--yes", "--export", old / "kept"], "inside the data folder"),
        (["erase", "--yes", "--export", card / "bedside.toml"], "Cannot make the folder"),
        (["erase"], "Nothing was erased"),
    ]:
        with pytest.raises(BedsideError, match=cause):
            bedside(old, *arguments)
    with hold(old), pytest.raises(BedsideError, match="already running"):
        bedside(old, "erase", "--yes")
    assert row_counts(old) == before


def test_restore_alone_mends_damage(bedside, old):
    backups.back_up(old, date(2026, 3, 2), keep=7)
    scribble_on(old / "bedside.db")
    assert "The backup of 2026-03-02 is restored" in bedside(old, "restore").stdout
    assert set(row_counts(old).values()) == {2}


def test_erase_exports_and_then_leaves_no_byte_of_the_patient(bedside, old, card, tmp_path):
    reports = [move_in(old, *who, days_later=1, reports=True) for who in ((LEAVING, HERS), (STAYING, HIS))]
    for folder in (old / "to-card", card):
        shutil.copytree(old / "exports", folder / "reports")
    (old / "exports" / "answers.csv").write_text(f"{HERS},{HIS}")
    Config.for_daemon(card, old).write_status()
    backups.back_up(old, date(2026, 3, 2), keep=7)
    backups.set_aside(old / "bedside.db")
    backups.recover(old)

    async def call():
        async with running_alerts(Settings(alerts={"share_words": True}), old, virtual_now) as alerts:
            await alerts.manager.call(AlertKind.HELP, Severity.EMERGENCY, words=HERS)

    run_virtual(call())
    assert all(row_counts(old).values()), "a new table needs a row in tests/residents.py"
    assert len(files_holding(HERS, old, card)) >= 12

    bedside(old, "erase", "--export", tmp_path / "kept", typed="yes\n")
    for trace in (HERS, LEAVING):
        assert files_holding(trace, old, card) == [card / "bedside.toml"]
    for folder in (old / "exports", old / "to-card" / "reports", card / "reports"):
        assert [path.name for path in folder.iterdir()] == [reports[1].name]
    assert row_counts(old) == dict.fromkeys(row_counts(old), 2) | {"states": 1}
    assert [HIS.encode() in path.read_bytes() for path in backups.backups(old)] == [True]
    assert asyncio.run(DeviceAlertStore(old).pending()) == []
    assert len(list(tmp_path.glob("kept/*/conversation.pdf"))) == 2
    assert not files_holding(HIS, tmp_path / "kept")
    assert "on this device: 2" in bedside(tmp_path / "new", "restore", next(tmp_path.glob("kept/*.backup"))).stdout
