"""How an answer was spoken: four numbers, and no sound. None of them is validated, and none raises an alert."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from appliance.domain.sound import RATE, Samples, SpeechSegment, joined

_LEAST_SECONDS = 3.0
_HOP, _WINDOW = RATE // 100, RATE * 40 // 1000
_SHORTEST_PERIOD, _LONGEST_PERIOD = RATE // 450, RATE // 70
_SILENT_BELOW_PEAK_DB, _ABOVE_THE_ROOM_DB = 25, 4
_SHORTEST_PAUSE_FRAMES, _FEWEST_VOICED_FRAMES = 20, 30
_RUMBLE_HERTZ = 80
_VOICED, _OCTAVE_COST = 0.55, 0.03
# From the quartiles of a first pass, as Hirst does. Beyond them, it is more likely an octave error.
_BELOW_SEMITONES, _ABOVE_SEMITONES = 5, 7


def voice_measures(segments: Sequence[SpeechSegment], text: str) -> dict[str, float] | None:
    """In dBFS, words a minute, per cent and semitones. None if the answer is too short to tell."""
    speech = joined(segments)
    seconds = speech.end - speech.start
    if seconds < _LEAST_SECONDS or (variation := pitch_variation(speech.samples)) is None:
        return None
    sounding = _sounding_seconds(speech.samples)
    return {
        "loudness": round(speech.level_db, 1),
        "rate": round(60 * len(text.split()) / seconds),
        "pauses": round(100 * max(0.0, 1 - sounding / seconds), 1),
        "pitch_variation": round(variation, 2),
    }


def pitch_variation(samples: Samples) -> float | None:
    """The standard deviation of the pitch in semitones, by Boersma's autocorrelation."""
    frames, window = _frames(samples), np.hanning(_WINDOW)
    frames = frames[_is_loud(frames)]
    likeness = _autocorrelation((frames - frames.mean(axis=1, keepdims=True)) * window) / _autocorrelation(window)
    periods = np.arange(_SHORTEST_PERIOD, _LONGEST_PERIOD)
    strength = likeness[:, periods]
    is_peak = (strength > likeness[:, periods - 1]) & (strength >= likeness[:, periods + 1])
    strength, pitch = strength * is_peak, 12 * np.log2(RATE / periods)

    def track(allowed: np.ndarray) -> np.ndarray:
        best = np.argmax(strength * allowed + _OCTAVE_COST * pitch / 12, axis=1)
        return np.asarray(pitch[best[(strength * allowed)[np.arange(len(best)), best] > _VOICED]])

    if len(first := track(np.ones(len(periods)))) < _FEWEST_VOICED_FRAMES:
        return None
    low, high = np.quantile(first, [0.25, 0.75])
    return float(np.std(track((pitch > low - _BELOW_SEMITONES) & (pitch < high + _ABOVE_SEMITONES))))


def _sounding_seconds(samples: Samples) -> float:
    """A silence too short to be a pause counts as speech."""
    spectrum = np.fft.rfft(samples) * (np.fft.rfftfreq(len(samples), 1 / RATE) > _RUMBLE_HERTZ)
    runs = [
        (is_loud, len(list(run)))
        for is_loud, run in groupby(_is_loud(_frames(np.fft.irfft(spectrum).astype(np.float32))))
    ]
    return (sum(n for is_loud, n in runs if is_loud or n < _SHORTEST_PAUSE_FRAMES) * _HOP + _WINDOW) / RATE


def _frames(samples: Samples) -> Samples:
    return sliding_window_view(samples, _WINDOW)[::_HOP]


def _is_loud(frames: Samples) -> np.ndarray:
    level = 10 * np.log10(np.square(frames - frames.mean(axis=1, keepdims=True)) @ np.hanning(_WINDOW) + 1e-12)
    return np.asarray(level > max(level.max() - _SILENT_BELOW_PEAK_DB, level.min() + _ABOVE_THE_ROOM_DB))


def _autocorrelation(frames: np.ndarray) -> np.ndarray:
    found = np.fft.irfft(np.abs(np.fft.rfft(frames, 1024)) ** 2)[..., : _LONGEST_PERIOD + 1]
    return np.asarray(found / (found[..., :1] + 1e-12))
