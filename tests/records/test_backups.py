"""Daily backups, damage and retention."""

import asyncio
import shutil
import signal
from datetime import date, timedelta
from types import SimpleNamespace

import pytest

from appliance.alerts.device_store import DeviceAlertStore
from appliance.alerts.service import running_alerts
from appliance.app.daemon import housekeeping
from appliance.app.daemon.housekeeping import Housekeeping
from appliance.card.settings import Settings
from appliance.card.upkeep import Storage
from appliance.domain.alert import AlertKind, AlertState, Severity
from appliance.domain.errors import BedsideError
from appliance.records.store import backups
from appliance.records.store.retention import prune
from tests.fakes import MORNING, run_virtual, virtual_now
from tests.residents import move_in, query, row_counts, scribble_on

TODAY, DAY = MORNING.date(), 24 * 3600
DAMAGES = {
    "scribbled on": scribble_on,
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:10_000]),
    "without its header": lambda path: path.write_bytes(bytes(100) + path.read_bytes()[100:]),
    "emptied": lambda path: path.write_bytes(b""),
}


@pytest.fixture
def data(tmp_path):
    move_in(tmp_path, "p1", "first")
    return tmp_path


def keeping_house(data, scene):
    """Runs a scene from one start of the daemon, and returns the faults that are then open."""

    async def run():
        async with running_alerts(Settings(), data, virtual_now) as alerts:
            house = Housekeeping(data, Storage(backups=2), alerts, virtual_now)
            await house.check_at_start()
            running = asyncio.create_task(house.run())
            await scene(alerts.manager)
            running.cancel()
            return [active.alert.fault for active in alerts.manager.active_alerts.values() if active.alert.open]

    return run_virtual(run())


def test_a_backup_is_due_once_a_day_and_only_after_a_change(data):
    tomorrow = TODAY + timedelta(1)
    assert backups.is_due(data, TODAY)
    backups.back_up(data, TODAY, keep=7)
    assert not backups.is_due(data, tomorrow)
    move_in(data, "p1", "second", days_later=1)
    assert (backups.is_due(data, TODAY), backups.is_due(data, tomorrow)) == (False, True)


def test_the_newest_backups_are_kept_though_the_clock_goes_back(data):
    for day in (date(2026, 3, 2), date(2026, 3, 3), date(1970, 1, 1)):
        backups.back_up(data, day, keep=2)
    assert [path.name for path in backups.backups(data)] == ["000002_2026-03-03.db", "000003_1970-01-01.db"]


@pytest.mark.parametrize("damage", DAMAGES)
def test_damaged_records_are_kept_and_the_last_sound_backup_takes_their_place(data, damage):
    backups.back_up(data, TODAY, keep=7)
    move_in(data, "p1", "second", days_later=1)
    scribble_on(backups.back_up(data, TODAY + timedelta(1), keep=7))
    DAMAGES[damage](data / "bedside.db")
    damaged = (data / "bedside.db").read_bytes()
    assert keeping_house(data, lambda _: asyncio.sleep(1)) == ["records"]
    assert query(data, "SELECT text FROM facts") == ["first"]
    assert [path.read_bytes() for path in data.glob("damaged/*/bedside.db")] == [damaged]


def test_records_that_vanished_come_back_and_a_new_device_is_no_loss(data, tmp_path_factory):
    backups.back_up(data, TODAY, keep=7)
    for path in data.glob("bedside.db*"):
        path.unlink()
    assert backups.need_recovery(data)
    assert str(backups.recover(data)) == "The records were missing. The backup of 2026-03-02 is restored."
    assert keeping_house(tmp_path_factory.mktemp("new"), lambda _: asyncio.sleep(1)) == []


def test_with_no_backup_the_records_start_anew(data):
    scribble_on(data / "bedside.db")
    assert "No backup is sound" in str(backups.recover(data))
    move_in(data, "p1", "afresh")
    assert query(data, "SELECT text FROM facts") == ["afresh"]


def test_neither_damage_nor_a_full_disk_pushes_out_a_sound_backup(data, monkeypatch):
    sound = backups.back_up(data, TODAY, keep=1)
    scribble_on(data / "bedside.db")
    with pytest.raises(BedsideError, match="damaged"):
        backups.back_up(data, TODAY, keep=1)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=50_000_000))
    with pytest.raises(BedsideError, match="no room"):
        backups.back_up(data, TODAY, keep=1)
    assert backups.backups(data) == [sound]


def test_damage_that_the_start_had_no_time_to_find_brings_a_restart_but_not_during_a_call(data, monkeypatch):
    backups.back_up(data, TODAY, keep=7)
    scribble_on(data / "bedside.db")
    stops, is_sound = [], backups.is_sound
    monkeypatch.setenv("NOTIFY_SOCKET", str(data / "notify"))
    monkeypatch.setattr(signal, "raise_signal", stops.append)
    monkeypatch.setattr(backups, "is_sound", lambda path, seconds=1e9: None if seconds < 1 else is_sound(path))

    async def scene(manager):
        call = await manager.call(AlertKind.HELP, Severity.EMERGENCY)
        await asyncio.sleep(100)
        assert not stops
        await manager.close(call, AlertState.CANCELLED)
        await asyncio.sleep(1)

    assert (keeping_house(data, scene), stops) == (["records"], [signal.SIGTERM])
    keeping_house(data, lambda _: asyncio.sleep(1))
    assert (query(data, "SELECT text FROM facts"), len(stops)) == (["first"], 1)


def test_an_idle_day_writes_nothing(data, monkeypatch):
    monkeypatch.setattr(housekeeping, "_ROUND_SECONDS", DAY / 4)

    def written():
        files = [path for path in data.rglob("*") if path.is_file() and not path.name.endswith("-shm")]
        return {path: path.stat().st_mtime_ns for path in files if path.stat().st_size}

    async def scene(manager):
        await asyncio.sleep(10)
        before = written()
        await asyncio.sleep(DAY)
        assert written() == before

    keeping_house(data, scene)
    assert len(backups.backups(data)) == 1


def test_damaged_alerts_start_anew(tmp_path):
    (tmp_path / "alerts.db").write_text("not a database" * 99)
    assert asyncio.run(DeviceAlertStore(tmp_path).pending()) == []
    assert next(tmp_path.glob("damaged/*/alerts.db")).read_text() == "not a database" * 99


@pytest.mark.parametrize(
    ("days", "gone"),
    [
        (30, ""),
        (31, "exchanges messages remarks"),
        (91, "exchanges messages remarks traces"),
        (401, "doses events exchanges messages notices occasions remarks traces"),
    ],
)
def test_retention_takes_talk_then_traces_then_history_and_never_answers(data, days, gone):
    prune(data, Storage(), TODAY + timedelta(days))
    assert sorted(table for table, count in row_counts(data).items() if not count) == gone.split()
