"""Spoken calls for help, from the last sound to the message at a real broker. Piper speaks the calls."""

import contextlib
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from appliance.domain.sound import Samples, silence
from bench.broker import Broker, broker
from bench.clips import synthesised
from bench.studio import Studio, studio
from bench.subject import bedside

_CALLS = ("Help me, please!", "I've fallen and I can't get up.", "I can't breathe.", "Call an ambulance.", "Help!")
_IN_TIME_SECONDS = 5


def spoken_calls() -> list[Samples]:
    return synthesised(*_CALLS * 2)


def start(speech: Path) -> Iterator[tuple[str, str]]:
    """The patient calls again and again from the moment that the process is started."""
    [cry], delays = synthesised("Help me!"), []
    for _ in range(3):
        with broker() as mosquitto, studio(echo=True) as room, bedside(room, [], mosquitto.settings):
            began, cries = time.monotonic(), np.tile(np.concatenate([cry, silence(1.2)]), 30)
            threading.Thread(target=play_until_unplugged, args=(room, cries), daemon=True).start()
            mosquitto.wait_for_status("online")
            online = time.monotonic() - began
            delays.append((online, mosquitto.wait_for_alert(kind="help", state="raised")["at"] - began))
    yield "From start to hearing; to a call at the broker", "{:.1f} s; {:.1f} s".format(*np.median(delays, axis=0))


def play_until_unplugged(room: Studio, samples: Samples) -> None:
    with contextlib.suppress(Exception):
        room.say(samples)


def delay_of(room: Studio, mosquitto: Broker, samples: Samples) -> float | None:
    known = {alert["id"] for alert in mosquitto.alerts()}
    for late in known - {alert["id"] for alert in mosquitto.alerts(state="acknowledged")}:
        mosquitto.acknowledge(late)  # Or this call would join it.
    ended = room.say(samples)[1]
    ended_at, raised = time.monotonic() - (room.now - ended), []
    time.sleep(_IN_TIME_SECONDS)
    for alert in mosquitto.alerts(kind="help", state="raised"):
        if alert["id"] not in known:
            raised.append(alert["at"] - ended_at)
            mosquitto.acknowledge(alert["id"])
    time.sleep(4)
    return raised[0] if raised and raised[0] <= _IN_TIME_SECONDS else None
