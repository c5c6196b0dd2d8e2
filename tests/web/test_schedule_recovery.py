"""The page's reminders when the records are damaged, restored or erased."""

import io
import shutil
from datetime import date

import pytest

from appliance.dialogue.schedule.agenda import Agenda
from appliance.records.store import backups, transfer
from appliance.records.store.erasure import erase
from appliance.records.store.records import Records
from tests.fakes import PACK, run_virtual, virtual_now
from tests.residents import files_holding, scribble_on
from tests.web.in_process import started
from tests.web.test_schedule_edits import coming, fail, store, visit

pytestmark = pytest.mark.usefixtures("no_crash")


def add(data, text, **card):
    [response], _, _ = visit(data, {"reminder": {"text": text, "times": ["15:00"]}}, **card)
    return response.raise_for_status().json()["entries"][-1]["key"]


def state(data, **card):
    _, schedule, faults = visit(data, **card)
    return coming(schedule), faults - {"records"}


def scribble(data):
    scribble_on(data / "bedside.db")


def vanish(data):
    for path in data.glob("bedside.db*"):
        path.unlink()


def restore_by_hand(data):
    scribble(data)
    backups.recover(data)


def backup_of(data):
    transfer.write_backup(data, "p1", file := io.BytesIO())
    return io.BytesIO(file.getvalue())


@pytest.mark.parametrize("has_backup", [True, False])
@pytest.mark.parametrize("damage", [scribble, vanish, restore_by_hand])
def test_changes_since_the_last_backup_come_back(tmp_path, damage, has_backup):
    tea = add(tmp_path, "Tea.")
    if has_backup:
        backups.back_up(tmp_path, date(2026, 3, 1), keep=7)
    add(tmp_path, "Drops.")
    visit(tmp_path, {"key": tea, "remove": True})
    damage(tmp_path)
    assert state(tmp_path) == ({"Drops."}, set())
    assert b"Drops." in backup_of(tmp_path).getvalue()


def test_a_removal_is_not_undone_by_the_backup(tmp_path):
    visit(tmp_path)
    tea = add(tmp_path, "Tea.")
    backups.back_up(tmp_path, date(2026, 3, 1), keep=7)
    visit(tmp_path, {"key": tea, "remove": True})
    scribble(tmp_path)
    assert state(tmp_path) == (set(), set())


@pytest.mark.parametrize("spoil", [lambda copy: copy.unlink(), lambda copy: copy.write_bytes(bytes(99))])
@pytest.mark.parametrize("damage", [scribble, vanish, restore_by_hand])
def test_with_no_copy_a_caregiver_is_told_until_they_have_looked(tmp_path, damage, spoil):
    add(tmp_path, "Tea.")
    backups.back_up(tmp_path, date(2026, 3, 1), keep=7)
    add(tmp_path, "Drops.")
    damage(tmp_path)
    spoil(*tmp_path.glob("last-good-schedule*"))
    assert state(tmp_path) == state(tmp_path) == ({"Tea."}, {"schedule"})
    [held] = visit(tmp_path)[1]["held_changes"]
    assert held["is_lost"]
    visit(tmp_path, {"key": held["key"], "remove": True})
    assert state(tmp_path) == ({"Tea."}, set())


def test_a_copy_that_could_not_be_renewed_is_not_taken_for_the_latest(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    add(tmp_path, "Tea.")
    with monkeypatch.context() as broken:
        broken.setattr("appliance.dialogue.schedule.change_store.replace_file", full)
        add(tmp_path, "Drops.")
    scribble(tmp_path)
    assert state(tmp_path) == (set(), {"schedule"})


def test_a_lost_copy_of_sound_records_is_no_fault(tmp_path):
    add(tmp_path, "Tea.")
    next(tmp_path.glob("last-good-schedule*")).write_text("{")
    assert state(tmp_path) == ({"Tea."}, set())
    scribble(tmp_path)
    assert state(tmp_path) == ({"Tea."}, set())


def test_the_copy_stands_in_for_a_state_that_cannot_be_read(tmp_path, monkeypatch):
    add(tmp_path, "Tea.")
    load_state = Records.load_state
    with monkeypatch.context() as broken:
        broken.setattr(Records, "load_state", lambda *of: fail() if "schedule" in of[-1] else load_state(*of))
        assert state(tmp_path) == ({"Tea."}, {"schedule"})
    store(tmp_path, "schedule_changes", "{")
    assert state(tmp_path) == state(tmp_path) == ({"Tea."}, {"schedule"})


def test_reminders_are_given_though_no_state_can_be_read_or_written(tmp_path, monkeypatch):
    async def today():
        async with started(tmp_path, virtual_now) as device:
            agenda = device.services.session.patient.agenda
            monkeypatch.setattr(Records, "load_state", fail)
            monkeypatch.setattr(Records, "save_state", fail)
            await (again := Agenda(agenda.card, device.services.records, virtual_now, lambda: True)).load()
            return [each.reminder for each in again.today()], bool(again.changes.held)

    add(tmp_path, "Tea.")
    assert run_virtual(today()) == (["Tea."], True)


def test_restoring_a_file_is_not_undone_even_by_later_damage(tmp_path):
    add(tmp_path, "Tea.")
    file = backup_of(tmp_path)
    add(tmp_path, "Drops.")
    backups.back_up(tmp_path, date(2026, 3, 1), keep=7)
    transfer.take_in(tmp_path, file, "the file", PACK)
    assert state(tmp_path) == ({"Tea."}, set())
    scribble(tmp_path)
    assert state(tmp_path) == ({"Tea."}, set())


@pytest.mark.parametrize(("damage", "faults"), [(lambda _: None, set()), (restore_by_hand, {"schedule"})])
def test_another_devices_file_wins(tmp_path, tmp_path_factory, damage, faults):
    add(other := tmp_path_factory.mktemp("other"), "Tea.")
    add(tmp_path, "Drops.")
    damage(tmp_path)
    transfer.take_in(tmp_path, backup_of(other), "the file", PACK)
    assert state(tmp_path) == ({"Tea."}, faults)


def test_the_copy_is_one_patients_and_is_erased_with_them(tmp_path):
    add(tmp_path, "Quillfeather.")
    restore_by_hand(tmp_path)
    assert state(tmp_path, patient={"id": "../p2"}) == (set(), set())
    shutil.rmtree(tmp_path / "damaged")
    assert state(tmp_path) == ({"Quillfeather."}, set())
    erase(tmp_path, "p1", at_bedside=True)
    assert (files_holding("Quillfeather", tmp_path), state(tmp_path)) == ([], (set(), set()))
