"""Holds the caller's sound from when it arrives until the sound card wants it.

Only speech is kept. Each stretch of it waits a moment before it starts, so that a late packet leaves no hole, and the
silences between take up whatever delay has gathered. Silence is true silence: the caller's hiss would keep the echo
canceller at work, and the patient would be heard less well.
"""

import threading
from collections import deque

import av
import numpy as np

from appliance.domain.sound import RATE, Samples, silence

_LEAST_LEAD, _MOST_LEAD, _LEAD_STEP, _LEAD_DECAY = 0.06, 0.24, 0.04, 0.005  # Seconds.
_LONGEST_SECONDS = 1.0
_FLOOR_PACKETS, _HANGOVER_PACKETS = 150, 15
_LEAST_POWER, _OVER_THE_FLOOR, _SURE_POWER = 10 ** (-52 / 10), 8, 10 ** (-30 / 10)


class NoiseGate:
    def __init__(self) -> None:
        self._powers: deque[float] = deque(maxlen=_FLOOR_PACKETS)
        self._open_for = 0

    def passes(self, packet: Samples) -> bool:
        self._powers.append(power := float(packet @ packet) / len(packet))
        is_speech = power > min(max(_LEAST_POWER, _OVER_THE_FLOOR * min(self._powers)), _SURE_POWER)
        self._open_for = _HANGOVER_PACKETS if is_speech else max(0, self._open_for - 1)
        return self._open_for > 0


class Playout:
    """`put` and `pause` are for one thread, and `take` for the card's, whose `rate` this is."""

    def __init__(self, rate: int) -> None:
        self._rate, self._resampler = rate, av.AudioResampler("flt", "mono", rate)
        self._waiting, self._lock = silence(0), threading.Lock()
        self._lead, self._is_speaking = _LEAST_LEAD, False

    def put(self, packet: Samples) -> None:
        frame = av.AudioFrame.from_ndarray(packet[None], "flt", "mono")
        frame.sample_rate = RATE
        parts = [each.to_ndarray()[0] for each in self._resampler.resample(frame)]
        with self._lock:
            if not len(self._waiting):
                change = _LEAD_STEP if self._is_speaking else -_LEAD_DECAY
                self._lead = min(max(self._lead + change, _LEAST_LEAD), _MOST_LEAD)
                self._waiting = silence(self._lead, self._rate)
            self._waiting = np.concatenate([self._waiting, *parts])[-round(_LONGEST_SECONDS * self._rate) :]
        self._is_speaking = True

    def pause(self) -> None:
        """The caller is silent, so running dry is no sign of a bad line."""
        self._is_speaking = False

    def take(self, count: int) -> Samples:
        with self._lock:
            block, self._waiting = self._waiting[:count], self._waiting[count:]
        return np.pad(block, (0, count - len(block)))
