"""A microphone that sends blocks, but cannot hear."""

import asyncio
import threading

import numpy as np
import pytest

from appliance.alerts import health, service
from appliance.app.daemon.config import Config
from appliance.app.daemon.unattended import unattended
from appliance.card.settings import Settings
from appliance.domain.clock import local_now
from appliance.domain.tasks import background_tasks
from appliance.sound.audio import sound_system
from appliance.sound.audio.microphone_check import Deafness, MicrophoneCheck
from appliance.sound.audio.sound_system import DeviceEvent, SoundSystem

RATE = 2000  # Enough for levels, and quick.
SILENCE, HUM = Deafness.SILENCE, Deafness.HUM


def zeros(seconds, rate=RATE):
    return np.zeros(round(seconds * rate), np.float32)


def noise(seconds, level=-65, rate=RATE):
    return np.random.default_rng(0).normal(0, 10 ** (level / 20), round(seconds * rate)).astype(np.float32)


def talk(seconds, level=-26):
    """It rises and falls by 20 dB, and never stops."""
    return noise(seconds, level) * 10 ** (np.sin(np.arange(round(seconds * RATE)) / RATE * 5, dtype=np.float32) / 2)


def hum(seconds, level, hertz=50, harmonics=1):
    times = np.arange(seconds * RATE) / RATE
    wave = sum(np.sin(2 * np.pi * hertz * n * times) / n for n in range(1, harmonics + 1))
    return (wave / wave.std() * 10 ** (level / 20)).astype(np.float32)


def changes(*parts):
    """Each new verdict, and the second in which it came."""
    check, heard, found = MicrophoneCheck(RATE), np.concatenate(parts), [(0, None)]
    for second, start in enumerate(range(0, len(heard), RATE), 1):
        if (deafness := check.push(heard[start : start + RATE])) is not found[-1][1]:
            found.append((second, deafness))
    return found[1:]


@pytest.mark.parametrize(
    "dead",
    [zeros(70), zeros(70) + 0.2, noise(70, -96), np.concatenate([noise(0.1, -10), zeros(70)])],
    ids=["zeros", "an offset", "dither", "a click as it opens"],
)
def test_with_no_sound_ever_it_is_a_fault_in_a_minute_until_someone_speaks(dead):
    [(raised, fault), (_, after)] = changes(dead, talk(1))
    assert (raised, fault, after) == (pytest.approx(60, abs=1), SILENCE, None)


def test_a_microphone_that_passed_the_rooms_noise_and_then_dies_is_a_fault_each_time():
    assert changes(noise(40), zeros(100), noise(40), zeros(100)) == [(130, SILENCE), (141, None), (270, SILENCE)]


def test_a_speakerphone_may_gate_to_zero_all_night_even_after_a_television_but_not_for_ever(monkeypatch):
    assert changes(zeros(20), talk(1), zeros(200), talk(120), zeros(1200)) == []
    monkeypatch.setattr("appliance.sound.audio.microphone_check._GATED_SILENT_SECONDS", 300)
    assert changes(talk(1), zeros(310)) == [(301, SILENCE)]


def test_a_gate_that_a_fan_once_held_open_is_still_known_for_a_gate():
    assert changes(noise(40, -45), *[zeros(10), talk(1)] * 3, zeros(200)) == []


@pytest.mark.parametrize(
    "drowning", [hum(70, -10), hum(70, -20, 60, 12), noise(70, -22)], ids=["mains", "a buzz", "a roar"]
)
def test_a_drowning_noise_is_a_fault_in_a_minute_until_it_stops(drowning):
    assert changes(drowning, noise(10)) == [(60, HUM), (75, None)]
    assert changes(drowning, zeros(10), talk(1)) == [(60, HUM), (81, None)]


def test_a_shout_over_the_hum_does_not_clear_it():
    assert changes(hum(70, -12), hum(10, -12) + talk(10, -15), hum(10, -12)) == [(60, HUM)]


@pytest.mark.parametrize(
    "bearable", [noise(130, -85), noise(130, -38), hum(130, -22), talk(130, -15)], ids=["quiet", "fan", "deep", "loud"]
)
def test_a_room_in_which_a_voice_is_still_found_is_no_fault(bearable):
    assert changes(bearable) == []


def test_a_vacuum_cleaner_is_no_fault_but_a_noise_that_stays_is():
    assert changes(noise(10), noise(600, -20), noise(10), noise(910, -20)) == [(1520, HUM)]


class HandFed:
    """A sound card whose blocks the test gives."""

    def open(self, exchange):
        self.give = exchange
        return 16_000

    def close(self):
        pass


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


@pytest.mark.slow
def test_silence_becomes_a_microphone_fault_and_the_device_goes_on_listening(tmp_path, monkeypatch):
    monkeypatch.setattr(health, "_GRACE_SECONDS", 0)

    async def scene():
        settings, device, status = Settings(), HandFed(), tmp_path / "to-card" / "STATUS.txt"
        sound = SoundSystem(device)
        async with (
            service.running_alerts(settings, tmp_path, local_now) as alerts,
            unattended(Config(None, tmp_path, settings), alerts) as box,
            background_tasks() as tasks,
        ):

            def faults():
                return [each.alert.fault for each in alerts.manager.active_alerts.values() if each.alert.open]

            with box.listening(sound):
                tasks.start("Sound", sound.run())
                await alerts.health.hears()
                await until(lambda: hasattr(device, "give"))
                device.give(zeros(61, 16_000))
                await until(lambda: faults() == ["microphone"] and "only silence" in status.read_text())
                assert not alerts.health.hearing.is_set()
                assert sound.events.empty()
                device.give(noise(1, rate=16_000))
                await until(lambda: not faults() and "only silence" not in status.read_text())
                assert alerts.health.hearing.is_set()

    asyncio.run(scene())


def test_a_listener_that_falls_behind_loses_the_oldest_sound_and_says_so(monkeypatch, caplog):
    taken, go_on = [], threading.Event()

    class SlowHearing:
        wants_quiet = False

        def __init__(self, rate, on_frame):
            pass

        def push(self, heard, played, now, whole):
            taken.append(int(heard[0]))
            go_on.wait(20)
            return [DeviceEvent.BACK] * 100

    monkeypatch.setattr(sound_system, "Hearing", SlowHearing)
    monkeypatch.setattr(sound_system, "_MOST_BLOCKS", 3)

    async def scene():
        sound = SoundSystem(device := HandFed())
        async with background_tasks() as tasks:
            tasks.start("Sound", sound.run())
            await until(lambda: hasattr(device, "give"))
            for number in range(10):
                device.give(np.full(320, number, np.float32))
                await until(lambda: taken)
            go_on.set()
            await until(lambda: len(taken) == 4 and sound.events.full())

    asyncio.run(scene())
    assert taken == [0, 7, 8, 9]
    assert "6 blocks of sound were dropped" in caplog.text
