"""The encoder's input as its makers define it: librosa's mel power spectrogram, 40 bands, 25 ms every 10 ms."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from appliance.domain.sound import RATE, Samples

FRAMES_A_SECOND = 100

_BANDS = 40
_WIDTH = RATE // 40
_HANN = np.hanning(_WIDTH + 1)[:-1].astype(np.float32)
# Slaney's scale is linear up to 1 kHz, which is 15 mels, and logarithmic above.
_KNEE_HERTZ, _KNEE_MELS, _LOG_STEP = 1000, 15, np.log(6.4) / 27


def power_spectrogram(samples: Samples) -> Samples:
    """One row for each frame, and one column for each 40 Hz."""
    frames = sliding_window_view(np.pad(samples, _WIDTH // 2), _WIDTH)[:: RATE // FRAMES_A_SECOND]
    return np.square(np.abs(np.fft.rfft(frames * _HANN)), dtype=np.float32)


@cache
def mel_filters(semitones: float = 0) -> Samples:
    """Multiplies a power spectrogram. With `semitones`, it gives the bands of the same sound raised by so many."""
    mels = np.linspace(0, _KNEE_MELS + np.log(RATE / 2 / _KNEE_HERTZ) / _LOG_STEP, _BANDS + 2)
    above_knee = _KNEE_HERTZ * np.exp(_LOG_STEP * (mels - _KNEE_MELS))
    edges = np.where(mels < _KNEE_MELS, mels * _KNEE_HERTZ / _KNEE_MELS, above_knee)
    low, centre, high = edges[:-2], edges[1:-1], edges[2:]
    hertz = np.fft.rfftfreq(_WIDTH, 1 / RATE)[:, None] * 2 ** (semitones / 12)
    triangles = np.minimum((hertz - low) / (centre - low), (high - hertz) / (high - centre)).clip(0)
    return np.asarray(triangles * 2 / (high - low), np.float32)
