"""Models the way from the loudspeaker to the microphone, and subtracts what comes back by it."""

import numpy as np

from appliance.domain.sound import Samples, silence
from appliance.sound.audio.detector import FRAME
from appliance.sound.audio.echo_fit import DEGREE, MOST_DRIFT, EchoModel, delayed, powers_of, refit

_TINY = 1e-12
_PATH_CHANGE = 2e-4
_DOUBT_DECAY = 0.85  # A room's ring dies away, so its late part has less to be learned.
_DISTORTION_MEMORY, _DISTORTION_STEP = 0.98, 0.01
_DRIFT_STEP, _MOST_DRIFT = 0.06, MOST_DRIFT * FRAME
_LONGEST_PAUSE_FRAMES = 2000
_REFITS = (16, 22, 28, 34, 40, 48, 56, 64, 76, 88, 104, 128, 160, 208)  # After so many frames.
_REFITTED_FRAMES, _DOUBT_AFTER_A_REFIT = 82, 0.7
_ALIGNED_FRAMES, _LONGEST_JUMP, _FINENESS = 6, 2 * FRAME, 4
_POOR_SHARE, _REALIGNED_SHARE = 0.1, 0.4


class EchoFilter:
    """A partitioned frequency-domain Kalman filter, which slows its own learning while the patient talks.

    Two things would defeat it in a home. A small loudspeaker distorts, so a polynomial is fitted in front of it. And
    two sound cards have two clocks, so the path is moved on in each frame by the drift that its changes have shown.
    """

    def __init__(self, frames: int) -> None:
        shape = (frames, FRAME + 1)
        self._played = np.zeros((DEGREE, *shape), np.complex128)
        self._path = np.zeros(shape, np.complex128)
        self._doubt = np.ones(shape) * _DOUBT_DECAY ** np.arange(frames)[:, None]
        self._noise = np.zeros(FRAME + 1)
        self._previous = np.zeros(FRAME, np.float32)
        self._polynomial = np.eye(DEGREE)[0]
        self._covariance = np.zeros((DEGREE, DEGREE))
        self._drift = 0.0  # In samples a frame.
        self._loudness = np.zeros(FRAME + 1)
        self._frames_passed = self._frames_heard = 0
        self._recent = np.zeros((2, _ALIGNED_FRAMES * FRAME))  # The microphone, and the echo that was expected in it.
        self._lately_played, self._lately_heard = np.zeros((frames + _REFITTED_FRAMES) * FRAME, np.float32), silence(0)
        self.expected_error = np.zeros(FRAME + 1)  # Its power, in each bin.

    def pass_frame(self) -> None:
        """Nothing is played in it, but the clocks drift on."""
        self._frames_passed += 1

    def subtract(self, microphone: Samples, played: Samples) -> Samples:
        if self._frames_passed:
            self._delay_path(self._drift * min(self._frames_passed, _LONGEST_PAUSE_FRAMES))
            self._frames_passed = 0
            self._lately_heard = silence(0)
        self._played = np.roll(self._played, 1, axis=1)
        self._played[:, 0] = np.fft.rfft(powers_of(np.concatenate([self._previous, played], dtype=float)))
        self._previous = played
        echoes = np.fft.irfft(np.einsum("pfb,fb->pb", self._played, self._path))[:, FRAME:]
        residue = microphone - self._polynomial @ echoes

        driven = np.tensordot(self._polynomial, self._played, 1)
        error = np.fft.rfft(np.concatenate([np.zeros(FRAME), residue]))
        self._noise = 0.5 * self._noise + 0.5 * np.abs(error) ** 2
        loudness = np.abs(driven) ** 2
        self.expected_error = (self._doubt * loudness).sum(axis=0)
        gain = self._doubt / (self.expected_error + 2 * self._noise + _TINY)
        change = np.fft.rfft(np.fft.irfft(gain * driven.conj() * error)[:, :FRAME], 2 * FRAME)
        self._follow_drift(change, loudness[0])
        self._path += change
        self._doubt = self._doubt * (1 - 0.35 * gain * loudness) + _PATH_CHANGE * (np.abs(self._path) ** 2 + 1e-3)
        self._fit_distortion(echoes, residue)
        self._realign(microphone, microphone - residue)
        if self._frames_heard < _REFITS[-1]:
            self._learn_quickly(microphone, played)
        return np.asarray(residue, np.float32)

    def _learn_quickly(self, microphone: Samples, played: Samples) -> None:
        self._lately_played = np.append(self._lately_played[FRAME:], played)
        self._lately_heard = np.append(self._lately_heard, microphone)[-_REFITTED_FRAMES * FRAME :]
        self._frames_heard += 1
        if self._frames_heard in _REFITS and len(self._lately_heard) >= _REFITS[0] * FRAME:
            model = EchoModel(self._taps, self._polynomial, self._drift / FRAME)
            model = refit(model, self._lately_played, self._lately_heard)
            self._taps, self._polynomial, self._drift = model.taps, model.polynomial, model.drift * FRAME
            self._doubt *= _DOUBT_AFTER_A_REFIT

    def _fit_distortion(self, echoes: np.ndarray, residue: np.ndarray) -> None:
        """Recursive least squares, in which a frame counts for less the more of it is unexplained."""
        weight = 1 / (residue @ residue + 1e-7)
        self._covariance = _DISTORTION_MEMORY * self._covariance + weight * echoes @ echoes.T
        ridge = np.diag(1e-4 * self._covariance.diagonal() + 1e-3)
        step = np.linalg.solve(self._covariance + ridge, weight * echoes @ residue)
        self._polynomial += _DISTORTION_STEP / (1 - _DISTORTION_MEMORY) * step
        # The path carries the level.
        scale = float(np.clip(self._polynomial[0], 0.5, 2))
        self._polynomial, self._path = self._polynomial / scale, self._path * scale
        self._polynomial[0] = 1

    def _follow_drift(self, change: np.ndarray, loudness: np.ndarray) -> None:
        self._loudness = 0.98 * self._loudness + 0.02 * loudness
        slope = -1j * np.linspace(0, np.pi, FRAME + 1) * self._path  # Of the path, against a delay.
        weighted = slope.conj() * self._loudness
        delay = (weighted * change).real.sum() / ((weighted * slope).real.sum() + _TINY)
        self._drift = float(np.clip(self._drift + _DRIFT_STEP * np.clip(delay, -0.05, 0.05), -_MOST_DRIFT, _MOST_DRIFT))
        self._delay_path(self._drift)

    def _realign(self, microphone: np.ndarray, echo: np.ndarray) -> None:
        """After a pause or a hiccup of the card, the same echo comes at another delay. Learning it anew is slow."""
        heard, expected = self._recent = np.hstack([self._recent[:, FRAME:], [microphone, echo]])
        error = np.square(heard - expected).sum()
        if error < _POOR_SHARE * (heard @ heard):
            return
        size = 2 * len(heard)
        likeness = np.fft.irfft(np.fft.rfft(heard, size) * np.fft.rfft(expected, size).conj(), _FINENESS * size)
        steps = np.arange(-_FINENESS * _LONGEST_JUMP, _FINENESS * _LONGEST_JUMP)
        best = steps[likeness[steps].argmax()]
        if heard @ heard + expected @ expected - 2 * _FINENESS * likeness[best] < _REALIGNED_SHARE * error:
            self._delay_path(best / _FINENESS)
            self._recent[:], self._lately_heard = 0, silence(0)

    def _delay_path(self, samples: float) -> None:
        self._taps = delayed(self._taps, samples)

    @property
    def _taps(self) -> np.ndarray:
        return np.fft.irfft(self._path)[:, :FRAME].ravel()

    @_taps.setter
    def _taps(self, taps: np.ndarray) -> None:
        self._path = np.fft.rfft(taps.reshape(-1, FRAME), 2 * FRAME)
