"""Turns down what the filter leaves of the echo, band by band, and says how much more than that there is."""

import numpy as np

from appliance.domain.sound import Samples
from appliance.sound.audio.detector import FRAME
from appliance.sound.mel import mel_filters

_HOP = FRAME // 2
_WINDOW = np.sqrt(np.hanning(FRAME + 1)[:-1])
_BANDS = mel_filters(24, FRAME)
_TO_BINS = (_BANDS / (_BANDS.sum(axis=1, keepdims=True) + 1e-12)).T
_SPEECH_BANDS = slice(1, 20)
_FIRST_KEPT_HOPS, _KEPT_HOPS = 16, 250  # 4 s.
_RING, _SPREAD = 0.75, 0.01
_NOISE_SWING = 2
_USUAL = 0.8  # A quantile.
_OVERDO, _LEAST_GAIN = 1.5, 0.01
_LEAST_LEAK, _TELLING_BANDS = 0.001, 5
_TINY = 1e-12


class EchoSuppressor:
    """Its output is half a frame late."""

    def __init__(self) -> None:
        bands = _BANDS.shape[1]
        self._last, self._overlap = np.zeros((2, _HOP)), np.zeros(_HOP)
        self._envelope, self._power = np.zeros((2, bands)), np.zeros(bands)
        self._powers, self._leaks = np.zeros((0, bands)), np.ones((1, 2, bands))
        self._noise, self._usual_leaks, self._hops = np.zeros(bands), self._leaks[0], 0

    def suppress(self, residue: Samples, echo: Samples, expected_error: np.ndarray) -> tuple[Samples, float]:
        """Also gives its excess: the mean log of how far its most telling bands are over the leak and the room."""
        pairs, doubt = np.split(np.stack([residue, echo]), 2, axis=1), expected_error[::2] @ _BANDS
        hops, excesses = zip(*(self._hop(pair, doubt) for pair in pairs), strict=True)
        return np.concatenate(hops).astype(np.float32), min(excesses)

    def _hop(self, pair: np.ndarray, doubt: np.ndarray) -> tuple[np.ndarray, float]:
        spectra, self._last = np.fft.rfft(np.hstack([self._last, pair]) * _WINDOW), pair
        power, echo = np.abs(spectra) ** 2 @ _BANDS
        self._power = (self._power + power) / 2 + _TINY
        # The leak goes with the echo, which distortion spreads over all bands, or with the filter's own doubt.
        self._envelope = np.maximum([echo + _SPREAD * echo.mean(), doubt], _RING * self._envelope) + _TINY
        self._learn()
        leak = np.maximum((self._usual_leaks * self._envelope).max(axis=0), _LEAST_LEAK * self._envelope[0])
        over = np.log(self._power / (leak + _NOISE_SWING * self._noise))[_SPEECH_BANDS]
        # The room's own noise stays, as the recogniser does worse on gaps.
        gain = np.maximum(1 - _OVERDO * leak / self._power, self._noise / self._power).clip(_LEAST_GAIN, 1)
        output = np.fft.irfft(spectra[0] * (np.sqrt(gain) @ _TO_BINS)) * _WINDOW
        hop, self._overlap = self._overlap + output[:_HOP], output[_HOP:]
        return hop, float(np.sort(over.clip(0))[-_TELLING_BANDS:].mean())

    def _learn(self) -> None:
        self._powers = np.vstack([self._powers[1 - _KEPT_HOPS :], self._power])
        if self._envelope[0].sum() > self._noise.sum():
            leaks = (self._power - _NOISE_SWING * self._noise).clip(0) / self._envelope
            kept = np.clip(self._hops // 3, _FIRST_KEPT_HOPS, _KEPT_HOPS)  # What a new filter leaked is soon past.
            self._leaks = np.vstack([self._leaks[1 - kept :], leaks[None]])
        if not self._hops % 4:
            self._noise = 1.5 * np.quantile(self._powers, 0.1, axis=0)
            self._usual_leaks = np.quantile(self._leaks, _USUAL, axis=0)
        self._hops += 1
