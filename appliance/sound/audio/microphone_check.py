"""Whether a microphone that sends blocks can really hear. It keeps only levels, and its only clock is the sound."""

from collections import deque
from enum import Enum

import numpy as np

from appliance.domain.sound import Samples

_WINDOWS_A_SECOND = 10  # Each holds whole cycles of 50 and 60 Hz, so a hum's level is steady.
_SILENT_DB = -92.0  # Under one step of 16 bits.
_DROWNING_DB, _CLEAR_DB = -30.0, -33.0
_STEADY_DB = 3.0
_SPEECH_FROM_HZ, _DEEP_HUM_DB = 200, -15
_CLICK_WINDOWS = 2
_HUM_WINDOWS, _FLOOR_WINDOWS = 5 * _WINDOWS_A_SECOND, 30 * _WINDOWS_A_SECOND
_GATE_OPENINGS = 3

_UNPROVEN_SECONDS = 60
_SILENT_SECONDS = 90
_GATED_SILENT_SECONDS = 12 * 3600  # Longer than a night.
_HUM_SECONDS = 15 * 60  # Longer than a vacuum cleaner or a nebuliser.


class Deafness(Enum):
    LOST = "The sound card is lost. Check its cable; Bedside carries on when it is back."
    SILENCE = "The microphone gives only silence. Unmute it, or name the right one in [audio] microphone."
    HUM = "A steady hum or noise drowns the microphone. Check its cable and power supply, and move it from machines."


class MicrophoneCheck:
    """A speakerphone may send exact zeros until someone speaks, so silence is a fault soon only in two cases.

    Either no sound has come yet, or the microphone used to pass the room's own steady noise, which a gate would not.
    """

    def __init__(self, rate: int) -> None:
        self.deafness: Deafness | None = None
        self._window = rate // _WINDOWS_A_SECOND
        self._pending = np.zeros(0, np.float32)
        self._sound: deque[float] = deque(maxlen=_FLOOR_WINDOWS)  # The levels since the last silence.
        self._count = self._silent_windows = self._hum_windows = 0
        self._has_sounded = self._has_been_clear = False
        self._openings = _GATE_OPENINGS  # Since the room's noise was last heard. Until then, it may have a gate.

    def push(self, heard: Samples) -> Deafness | None:
        self._pending = np.concatenate([self._pending, heard])
        while len(self._pending) >= self._window:
            window, self._pending = self._pending[: self._window], self._pending[self._window :]
            self._count += 1
            if decibels(window) > _SILENT_DB:
                self._take_sound(_masking_level(window))
            else:
                self._take_silence()
        return self.deafness

    def _take_silence(self) -> None:
        self._sound.clear()
        self._silent_windows += 1
        gated = _GATED_SILENT_SECONDS if self._openings >= _GATE_OPENINGS else _SILENT_SECONDS
        if self._silent_windows >= (gated if self._has_sounded else _UNPROVEN_SECONDS) * _WINDOWS_A_SECOND:
            self.deafness = Deafness.SILENCE

    def _take_sound(self, level: float) -> None:
        self._sound.append(level)
        if len(self._sound) == _CLICK_WINDOWS + 1:  # A dead input may still click as it opens.
            self._openings += 1
            if self._silent_windows > _HUM_WINDOWS:  # Whatever hummed has stopped.
                self._hum_windows, self.deafness = 0, None
            self._has_sounded, self._silent_windows = True, 0
        if self._count % _HUM_WINDOWS == 0 and len(self._sound) >= _HUM_WINDOWS:
            self._weigh_noise(list(self._sound))

    def _weigh_noise(self, levels: list[float]) -> None:
        if len(levels) == _FLOOR_WINDOWS and _floor(levels)[1]:
            self._openings = 0
        floor, is_steady = _floor(levels[-_HUM_WINDOWS:])
        if floor < _CLEAR_DB:
            self._has_been_clear, self._hum_windows, self.deafness = True, 0, None
        elif floor > _DROWNING_DB and is_steady:
            self._hum_windows += _HUM_WINDOWS
            if self._hum_windows >= (_HUM_SECONDS if self._has_been_clear else _UNPROVEN_SECONDS) * _WINDOWS_A_SECOND:
                self.deafness = Deafness.HUM


def _floor(levels: list[float]) -> tuple[float, bool]:
    """The level between sounds, and whether most of the time is spent at it. Talk and music rise and fall."""
    floor, usual = np.quantile(levels, [0.1, 0.7])
    return float(floor), bool(usual - floor < _STEADY_DB)


def drowns(samples: Samples, rate: int) -> bool:
    """Whether it is the kind of noise that becomes a fault if it lasts."""
    size = rate // _WINDOWS_A_SECOND
    windows = samples[: len(samples) // size * size].reshape(-1, size)
    floor, is_steady = _floor([_masking_level(window) for window in windows])
    return floor > _DROWNING_DB and is_steady


def _masking_level(window: Samples) -> float:
    """A deep hum counts for less: a quiet voice is still found under one that is far louder."""
    spectrum = np.fft.rfft(window)
    spectrum[: _SPEECH_FROM_HZ // _WINDOWS_A_SECOND] *= 10 ** (_DEEP_HUM_DB / 20)
    return decibels(np.fft.irfft(spectrum).astype(np.float32))


def decibels(samples: Samples) -> float:
    """A constant offset is no sound."""
    return float(10 * np.log10(np.var(samples) + 1e-13))
