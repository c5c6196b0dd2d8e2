"""A room in place of a sound card: the loudspeaker echoes into the microphone, and someone can speak in it."""

import threading
import time

import numpy as np

from appliance.domain.sound import RATE, Samples, silence
from appliance.sound.audio.device import Exchange

_BLOCK = RATE // 50
_ECHO_GAIN = 0.5
_HISS = 1e-4


class Room:
    """Runs in real time. `recording` is all that was said in it, from the first sound on."""

    def __init__(self) -> None:
        self.recording: list[Samples] = []
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None
        self._speech = silence(0)
        self._lock = threading.Lock()

    def open(self, exchange: Exchange) -> int:
        self._closing.clear()
        self._thread = threading.Thread(target=self._run, args=(exchange,), daemon=True)
        self._thread.start()
        return RATE

    def close(self) -> None:
        self._closing.set()
        if self._thread:
            self._thread.join()

    def speak(self, samples: Samples) -> None:
        with self._lock:
            self._speech = np.concatenate([self._speech, samples])

    def _run(self, exchange: Exchange) -> None:
        random, due = np.random.default_rng(0), time.monotonic()
        in_the_air = [np.zeros(_BLOCK, np.float32)] * 2
        while not self._closing.wait(max(0, (due := due + _BLOCK / RATE) - time.monotonic())):
            with self._lock:
                speech, self._speech = self._speech[:_BLOCK], self._speech[_BLOCK:]
            speech, played = np.pad(speech, (0, _BLOCK - len(speech))), in_the_air.pop(0)
            hiss = random.standard_normal(_BLOCK, np.float32) * _HISS
            in_the_air.append(exchange(speech + _ECHO_GAIN * played + hiss))
            if self.recording or played.any():
                self.recording.append(speech + played)
