"""Fits the echo to the last few seconds at once, by least squares.

Frame by frame, a deep and level voice takes ten seconds to teach what this finds in two: a short frame cannot tell
its overtones apart.
"""

from dataclasses import dataclass

import numpy as np
import soxr

from appliance.domain.sound import RATE
from appliance.sound.audio.detector import FRAME

DEGREE = 5
MOST_DRIFT = 300e-6
_STEPS = 12
_SPECTRUM_FLOOR, _SMOOTHED_BINS = 0.03, 15
_RIDGE = 1e-4
_FINENESS = 8


@dataclass(frozen=True)
class EchoModel:
    """What is played goes through the `polynomial`, then the `taps`. With each sample, it is `drift` later."""

    taps: np.ndarray
    polynomial: np.ndarray
    drift: float


def refit(model: EchoModel, played: np.ndarray, heard: np.ndarray) -> EchoModel:
    """Both end now, and `played` begins earlier by the length of the taps, or more."""
    size, length, earlier = len(played), len(model.taps), len(played) - len(heard)

    def echo_of(spectrum: np.ndarray, taps: np.ndarray) -> np.ndarray:
        return np.fft.irfft(spectrum * np.fft.rfft(np.float32(taps), size))[..., earlier:]

    ago = np.arange(1 - len(heard), 1)
    # As it would have been heard, had the delay always been what it is now.
    fine = soxr.resample(heard, RATE, _FINENESS * RATE)
    heard = np.interp((len(heard) - 1 + ago * (1 + model.drift)) * _FINENESS, np.arange(len(fine)), fine)
    powers = np.fft.rfft(powers_of(played))
    driven, taps = np.float32(model.polynomial) @ powers, model.taps.copy()
    left = heard - echo_of(driven, taps)
    weights = _weights(left)

    # Conjugate gradients, with long steps for weak tones.
    loudness = np.convolve(np.abs(driven) ** 2, np.ones(_SMOOTHED_BINS, np.float32), "same")
    loudness += _SPECTRUM_FLOOR * loudness.mean() + 1e-12
    direction, last_slope = np.zeros(length), np.inf
    for _ in range(_STEPS):
        gradient = np.fft.irfft(driven.conj() * np.fft.rfft(np.pad(np.float32(weights * left), (earlier, 0))))[:length]
        steepest = np.fft.irfft(np.fft.rfft(gradient, size) / loudness)[:length]
        slope = float(gradient @ steepest) + 1e-30
        direction, last_slope = steepest + slope / last_slope * direction, slope
        change = echo_of(driven, direction)
        step = slope / (weights @ change**2 + 1e-20)
        taps, left = taps + step * direction, left - step * change

    echoes = echo_of(powers, taps)
    slopes = -np.gradient(model.polynomial @ echoes)
    causes = np.vstack([echoes, ago * slopes, slopes])
    covariance = (causes * weights) @ causes.T
    ridge = np.diag(_RIDGE * covariance.diagonal() + 1e-9)
    *distortion, drift, delay = np.linalg.solve(covariance + ridge, causes @ (weights * left))
    polynomial = model.polynomial + distortion
    scale = float(np.clip(polynomial[0], 0.5, 2))  # The taps carry the level.
    drift = float(np.clip(model.drift + drift, -MOST_DRIFT, MOST_DRIFT))
    return EchoModel(delayed(taps, delay) * scale, np.append(1, polynomial[1:] / scale), drift)


def powers_of(played: np.ndarray) -> np.ndarray:
    """A row for each term of the polynomial."""
    return np.cumprod(np.broadcast_to(played, (DEGREE, len(played))), axis=0)


def delayed(taps: np.ndarray, samples: float) -> np.ndarray:
    spectrum = np.fft.rfft(taps, len(taps) + 2 * FRAME)
    return np.fft.irfft(spectrum * np.exp(-1j * np.linspace(0, np.pi, len(spectrum)) * samples))[: len(taps)]


def _weights(left: np.ndarray) -> np.ndarray:
    """A frame counts for less the more of it is unexplained, as when the patient speaks."""
    powers = np.square(left).reshape(-1, FRAME).mean(axis=1)
    return np.repeat(1 / (powers + np.median(powers) + 1e-12), FRAME)
