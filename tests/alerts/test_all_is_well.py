""" "All is well" weighs all that has happened since the last one. Each scene is a run of its own."""

import asyncio

import pytest

from appliance.alerts.device_store import COPY_FILE
from appliance.domain.alert import AlertKind, AlertState, Severity
from tests.alert_scenes import DAY, FLAG, HELP, HOUR, REQUEST, play_scene, tap


def says_all_is_well(folder, after):
    async def check_in(manager):
        manager.tell_all_is_well()
        await asyncio.sleep(100)

    people = play_scene(check_in, folder, after=after)
    assert not [alert for _, alert in people.broker.sent if alert.kind == "well"]
    return [alert.kind for _, alert in people.ben.sent].count("well") == 1


async def cancelled_call(manager):
    await manager.close(await manager.call(*HELP), AlertState.CANCELLED)


async def declined_call(manager):
    await manager.answer(await manager.call(*HELP, ask_first=True), yes=False)


def acknowledged(*what):
    async def scene(manager):
        await tap(manager, await manager.call(*what))

    return scene


async def withdrawn_flag(manager):
    await manager.call(*FLAG, subject="fall")
    await manager.correct("fall", words="no", withdraw=True)


@pytest.mark.parametrize(
    "trouble",
    [
        cancelled_call,
        declined_call,
        acknowledged(*FLAG),
        acknowledged(AlertKind.MISSED, Severity.ROUTINE),
        acknowledged(AlertKind.DISTRESS, Severity.LOW),
    ],
)
def test_trouble_that_is_over_holds_it_back_for_the_rest_of_that_day(tmp_path, trouble):
    assert says_all_is_well(tmp_path, -DAY)
    play_scene(trouble, tmp_path)
    assert [says_all_is_well(tmp_path, after) for after in (20, 10 * HOUR, DAY)] == [False, False, True]


@pytest.mark.parametrize("after", [6 * DAY, -700 * DAY])
def test_trouble_holds_back_the_next_one_however_long_ago_it_was(tmp_path, after):
    play_scene(cancelled_call, tmp_path)
    assert [says_all_is_well(tmp_path, after + wait) for wait in (0, DAY)] == [False, True]


def test_so_does_trouble_whose_record_was_damaged(tmp_path):
    play_scene(cancelled_call, tmp_path)
    (tmp_path / COPY_FILE).write_bytes(bytes(100))
    assert [says_all_is_well(tmp_path, after) for after in (20, DAY)] == [False, True]


@pytest.mark.parametrize("harmless", [acknowledged(*REQUEST), withdrawn_flag])
def test_a_blanket_or_a_slip_of_the_tongue_does_not(tmp_path, harmless):
    play_scene(harmless, tmp_path)
    assert says_all_is_well(tmp_path, 20)


def test_an_open_request_does(tmp_path):
    play_scene(lambda manager: manager.call(*REQUEST), tmp_path)
    assert not says_all_is_well(tmp_path, 20)


def test_it_is_not_tried_again_when_it_might_no_longer_be_true(tmp_path):
    async def scene(manager):
        manager.tell_all_is_well()
        await asyncio.sleep(100)

    assert play_scene(scene, tmp_path, anna_works=False).anna.tries == [0]
