"""Mel bands as librosa defines them, which is what both the recogniser and the speaker encoder were trained on."""

from functools import cache

import numpy as np

from appliance.domain.sound import RATE, Samples

# Slaney's scale is linear up to 1 kHz, which is 15 mels, and logarithmic above.
_KNEE_HERTZ, _KNEE_MELS, _LOG_STEP = 1000, 15, np.log(6.4) / 27


@cache
def mel_filters(bands: int, fft_width: int, semitones: float = 0) -> Samples:
    """Multiplies a power spectrogram. With `semitones`, it gives the bands of the same sound raised by so many."""
    mels = np.linspace(0, _KNEE_MELS + np.log(RATE / 2 / _KNEE_HERTZ) / _LOG_STEP, bands + 2)
    above_knee = _KNEE_HERTZ * np.exp(_LOG_STEP * (mels - _KNEE_MELS))
    edges = np.where(mels < _KNEE_MELS, mels * _KNEE_HERTZ / _KNEE_MELS, above_knee)
    low, centre, high = edges[:-2], edges[1:-1], edges[2:]
    hertz = np.fft.rfftfreq(fft_width, 1 / RATE)[:, None] * 2 ** (semitones / 12)
    triangles = np.minimum((hertz - low) / (centre - low), (high - hertz) / (high - centre)).clip(0)
    return np.asarray(triangles * 2 / (high - low), np.float32)
