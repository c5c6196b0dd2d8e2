"""Microphone sound in, speech events out: resampling, echo removal, detection and segmenting, in one call."""

import numpy as np
import soxr

from appliance.domain.sound import RATE, Samples, SpeechEvent, SpeechSegment, SpeechStarted
from appliance.sound.audio.detector import FRAME, SpeechDetector
from appliance.sound.audio.echo import EchoRemover
from appliance.sound.audio.segmenter import Segmenter
from appliance.sound.audio.windows import SpeechWindows

_SIGN_PROBABILITY, _QUIET_FRAMES = 0.1, 16


class Hearing:
    def __init__(self, rate: int) -> None:
        self._resampler = soxr.ResampleStream(rate, RATE, 2)
        self._echo = EchoRemover()
        self._detector = SpeechDetector()
        self._segmenter = Segmenter()
        self._windows = SpeechWindows()
        self._pending = np.zeros((0, 2), np.float32)
        self._frames_since_sign = _QUIET_FRAMES

    @property
    def wants_quiet(self) -> bool:
        """Someone may have begun to speak over the device. It is too early to stop, but not to turn it down."""
        return self._frames_since_sign < _QUIET_FRAMES

    def push(self, microphone: Samples, played: Samples, now: float) -> list[SpeechEvent]:
        """Two blocks of one length, any length, which ended at `now`."""
        block = self._resampler.resample_chunk(np.stack([microphone, played], axis=1))
        self._pending = np.concatenate([self._pending, block])
        events: list[SpeechEvent] = []
        while len(self._pending) >= FRAME:
            frame, self._pending = self._pending[:FRAME].T.copy(), self._pending[FRAME:]
            clean = self._echo.clean(frame[0], frame[1])
            probability = self._detector.probability(clean.for_detection, may_be_echo=clean.may_be_echo)
            probability *= not clean.only_echo
            is_sign = clean.over_playback and probability >= _SIGN_PROBABILITY
            self._frames_since_sign = 0 if is_sign else self._frames_since_sign + 1
            ended = now - len(self._pending) / RATE
            events += self._segmenter.push(clean.for_recognition, probability, ended, over_playback=clean.over_playback)
            events += self._segmenter.paused(ended)
            events += self._windows.push(clean.for_recognition, probability, ended)
        return events

    def flush(self, now: float) -> list[SpeechStarted | SpeechSegment]:
        return self._segmenter.flush(now)
