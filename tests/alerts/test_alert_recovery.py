"""What a power cut or a slip does to the alerts' files and to the settings, and what the next start makes of it."""

import asyncio
import shutil
from contextlib import closing

import apsw
import pytest

from appliance.alerts.device_store import COPY_FILE
from appliance.alerts.service import running_alerts
from appliance.card.last_good import settings_in_force
from appliance.card.settings import Settings
from tests.alert_scenes import HELP, play_scene, tap
from tests.fakes import run_virtual, virtual_now


def zero(path):
    path.write_bytes(bytes(path.stat().st_size))


def each_file(harm):
    return lambda folder: [harm(path) for path in folder.glob("alerts.db*")]


def garble_the_row(folder):
    with closing(apsw.Connection(str(folder / "alerts.db"))) as db:
        db.execute("UPDATE alerts SET content = substr(content, 9)")


HARMS = {
    "zeroed": each_file(zero),
    "emptied": each_file(lambda path: path.write_bytes(b"")),
    "deleted": each_file(lambda path: path.unlink()),
    "log zeroed": lambda folder: zero(folder / "alerts.db-wal"),
    "row garbled": garble_the_row,
}


@pytest.fixture
def killed(tmp_path):
    """A data folder as a kill leaves it, with an emergency open."""

    async def scene(manager):
        await manager.call(*HELP, words="my hip")
        await asyncio.sleep(1)
        shutil.copytree(tmp_path / "live", tmp_path / "killed")

    (tmp_path / "live").mkdir()
    play_scene(scene, tmp_path / "live", share_words=True)
    return tmp_path / "killed"


def pushed_at_the_next_start(folder):
    return sorted(alert.fault or alert.kind for _, alert in play_scene(lambda _: asyncio.sleep(1), folder).anna.sent)


@pytest.mark.parametrize("harm", HARMS)
def test_an_emergency_outlasts_damage_to_the_database_and_the_caregiver_is_told(killed, harm):
    assert "hip" not in (killed / COPY_FILE).read_text()
    HARMS[harm](killed)
    assert pushed_at_the_next_start(killed) == pushed_at_the_next_start(killed) == ["alerts", "help"]


@pytest.mark.parametrize("harm", ["zeroed", "emptied", "deleted"])
def test_with_the_copy_lost_too_the_caregiver_is_still_told_and_one_tap_ends_it(killed, harm):
    async def scene(manager):
        [active] = manager.active_alerts.values()
        assert (active.alert.fault, active.alert.severity) == ("alerts", "routine")
        await tap(manager, active)
        await asyncio.sleep(1)

    HARMS[harm](killed)
    zero(killed / COPY_FILE)
    play_scene(scene, killed)
    assert pushed_at_the_next_start(killed) == []


def test_the_copy_alone_can_be_lost(killed):
    zero(killed / COPY_FILE)
    assert pushed_at_the_next_start(killed) == ["help"]


def test_the_copy_calls_while_the_database_cannot_be_opened(killed):
    HARMS["deleted"](killed)
    (killed / "alerts.db").mkdir()
    assert "help" in pushed_at_the_next_start(killed)


def test_with_only_a_care_page_an_emergency_outlasts_a_restart(tmp_path):
    async def run(*calls):
        async with running_alerts(Settings(web={}), tmp_path, virtual_now, daemon=True) as alerts:
            for call in calls:
                await alerts.manager.call(*call)
            return [(each.alert.id, each.alert.state) for each in alerts.manager.active_alerts.values()]

    [raised] = run_virtual(run(HELP))
    assert run_virtual(run()) == [raised]


GOOD = '[patient]\nid = "p1"\n[[caregivers]]\nname = "Anna"\n[[schedule]]\nreminder = "Tea"\nat = "4pm"\n'
BLANKS = [b"", b" \r\n\r\n", b"\xef\xbb\xbf", b"\xff\xfe", bytes(512), b"# Bedside\n  # settings\n"]


@pytest.mark.parametrize("left", [*BLANKS, "no file", "no card"])
def test_settings_that_have_vanished_give_way_to_the_last_good_ones(tmp_path, left):
    card, data = tmp_path / "card", tmp_path / "data"
    card.mkdir()
    (card / "bedside.toml").write_text(GOOD)
    good = settings_in_force(card, data).settings
    (card / "bedside.toml").unlink()
    if isinstance(left, bytes):
        (card / "bedside.toml").write_bytes(left)
    for _ in range(2):
        in_force = settings_in_force(None if left == "no card" else card, data)
        assert (in_force.settings, in_force.patient_known) == (good, True)
        assert f"bedside.toml is {'empty' if isinstance(left, bytes) else 'missing'}" in in_force.problem


@pytest.mark.parametrize(("earlier", "now"), [('[patient]\nid = "p1"', ""), (GOOD, '[patient]\nid = "p1"')])
def test_settings_may_call_nobody_on_purpose(tmp_path, earlier, now):
    for text in (earlier, now):
        (tmp_path / "bedside.toml").write_text(text)
        in_force = settings_in_force(tmp_path, tmp_path / "data")
    assert (in_force.problem, in_force.settings.caregivers) == (None, ())
