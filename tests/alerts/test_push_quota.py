"""However long alerts go unanswered, the push service has room left for an emergency."""

import asyncio
from itertools import pairwise
from types import SimpleNamespace

import pytest

from appliance.alerts.health import DeviceHealth
from appliance.domain.alert import AlertKind, Fault, Severity
from tests.alert_scenes import DAY, FLAG, HELP, HOUR, REQUEST, play_scene, tap
from tests.fakes import FakePush

ROUTINE = [REQUEST, FLAG, (AlertKind.MISSED, Severity.ROUTINE)]


class PublicServer(FakePush):
    """Takes 250 a day, from all caregivers together. Times count from the first run."""

    def __init__(self, folder):
        super().__init__()
        self._folder, self._began = folder, 0

    async def send(self, alert):
        now = self._began + round(asyncio.get_running_loop().time())
        if taken := sum(time // DAY == now // DAY for time, _ in self.sent) < 250:
            self.sent.append((now, alert.model_copy()))
        return taken

    def play(self, scene, after=0):
        self._began = after
        play_scene(scene, self._folder, after=after, people=SimpleNamespace(anna=self, ben=self, broker=None))

    def times_of(self, kind):
        return [time for time, alert in self.sent if (alert.kind, alert.state) == (kind, "raised")]

    def busiest_day(self):
        times = [time for time, _ in self.sent]
        return max(sum(start <= time < start + DAY for time in times) for start in times)


@pytest.fixture
def server(tmp_path):
    return PublicServer(tmp_path)


def minutes_between(times):
    return [(later - earlier) // 60 for earlier, later in pairwise(times)]


@pytest.mark.slow
def test_a_week_with_three_unanswered_routine_alerts(server):
    async def day(manager):
        for what in ROUTINE if not manager.active_alerts else ():
            await manager.call(*what)
        await asyncio.sleep(23 * HOUR)
        emergency = await manager.call(*HELP)
        await asyncio.sleep(300)
        await tap(manager, emergency)
        await asyncio.sleep(610)
        await manager.answer(emergency, yes=True)
        await asyncio.sleep(HOUR - 910)

    for number in range(7):
        server.play(day, number * DAY)
    assert server.busiest_day() <= 150
    assert server.times_of("help") == [n * DAY + 23 * HOUR + wait for n in range(7) for wait in (0, 120, 240)]
    for kind, _ in ROUTINE:
        assert {time // DAY for time in server.times_of(kind)} >= set(range(7))


def test_a_routine_alert_backs_off_until_the_patient_asks_again(server):
    async def scene(manager):
        await manager.call(*REQUEST)
        await asyncio.sleep(7 * HOUR)
        await manager.call(*REQUEST)
        await asyncio.sleep(130)

    server.play(scene)
    assert minutes_between(server.times_of("request")) == [2, 2, 4, 4, 8, 8, 16, 16, 32, 32, 64, 64, 120, 48, 2]


def test_an_unanswered_emergency_slows_and_the_patient_still_hears_every_two_minutes(server):
    async def scene(manager):
        active = await manager.call(*HELP)
        await asyncio.sleep(3 * HOUR + 1)
        assert active.paging.waits == 90

    server.play(scene)
    assert minutes_between(server.times_of("help")) == [2] * 30 + [6] * 10 + [20] * 3


def test_many_unanswered_emergencies_leave_room_for_a_new_one_and_never_fall_silent(server):
    async def scene(manager):
        for number in range(5):
            await manager.call(AlertKind.ANSWER, Severity.EMERGENCY, subject=str(number))
        await asyncio.sleep(23 * HOUR)
        await manager.call(*HELP)
        await asyncio.sleep(130)

    server.play(scene)
    assert server.times_of("help") == [23 * HOUR, 23 * HOUR + 120]
    assert max(minutes_between(server.times_of("answer"))) <= 80


def test_a_restart_loop_does_not_spend_the_quota(server):
    async def start(manager):
        if not manager.active_alerts:
            await manager.call(*REQUEST)
        await asyncio.sleep(10)

    for number in range(70):
        server.play(start, number * 20)
    assert len(server.sent) == 60


def test_a_fault_that_comes_and_goes_leaves_room_for_the_patient_and_does_not_end_on_resolved(server):
    async def scene(manager):
        health = DeviceHealth(manager, lambda _: None)
        for _ in range(140):
            await health.resolve(Fault.MICROPHONE)
            await asyncio.sleep(5)
            await health.raise_fault(Fault.MICROPHONE)
            await asyncio.sleep(5)
        await manager.call(*REQUEST)
        await asyncio.sleep(1)

    server.play(scene)
    assert [(alert.kind, alert.state) for _, alert in server.sent[-2:]] == [("device", "raised"), ("request", "raised")]
    assert len(server.sent) == 101
