"""Microphone sound in, speech events out: resampling, echo removal, detection and segmenting, in one call."""

from collections.abc import Callable

import av
import numpy as np

from appliance.domain.sound import RATE, Samples, SpeechEvent, SpeechSegment, SpeechStarted
from appliance.sound.audio.detector import FRAME, SpeechDetector
from appliance.sound.audio.echo import CleanFrame, EchoRemover
from appliance.sound.audio.giving_way import GivingWay
from appliance.sound.audio.segmenter import Segmenter
from appliance.sound.audio.windows import SpeechWindows


class Hearing:
    def __init__(self, rate: int, on_frame: Callable[[CleanFrame, float], None] = lambda _frame, _ended: None) -> None:
        self._on_frame = on_frame
        # FFmpeg's holds back 1 ms of sound, where soxr's stream holds up to 37.
        self._rate, self._resampler = rate, av.AudioResampler("fltp", "stereo", RATE)
        self._echo = EchoRemover()
        self._detector = SpeechDetector()
        self._segmenter = Segmenter(self._detector.peak)
        self._windows = SpeechWindows()
        self._giving_way = GivingWay()
        self._pending = np.zeros((2, 0), np.float32)

    @property
    def wants_quiet(self) -> bool:
        """Someone may have begun to speak over the device."""
        return self._giving_way.is_paused

    def push(
        self, microphone: Samples, played: Samples, now: float, whole: SpeechSegment | None = None
    ) -> list[SpeechEvent]:
        """Two blocks of one length, any length, which ended at `now`. Speech that is `whole` needs less silence."""
        block = av.AudioFrame.from_ndarray(np.array([microphone, played], np.float32), "fltp", "stereo")
        block.sample_rate = self._rate
        self._pending = np.hstack([self._pending, *(each.to_ndarray() for each in self._resampler.resample(block))])
        events: list[SpeechEvent] = []
        while self._pending.shape[1] >= FRAME:
            frame, self._pending = self._pending[:, :FRAME].copy(), self._pending[:, FRAME:]
            events += self._hear(frame, now - self._pending.shape[1] / RATE)
        events += self._segmenter.end_early(whole) if whole else []
        if any(isinstance(event, SpeechSegment) for event in events):
            self._giving_way.speech_ended()
        return events

    def flush(self, now: float) -> list[SpeechStarted | SpeechSegment]:
        return self._segmenter.flush(now)

    def _hear(self, frame: Samples, ended: float) -> list[SpeechEvent]:
        clean = self._echo.clean(frame[0], frame[1])
        self._on_frame(clean, ended)
        probability = self._detector.probability(clean.for_detection, may_be_echo=clean.may_be_echo)
        probability *= not clean.only_echo
        self._giving_way.push(clean, probability)
        return [
            *self._segmenter.push(
                clean.for_recognition,
                probability,
                ended,
                over_playback=clean.over_playback,
                stands_out=clean.stands_out,
            ),
            *self._segmenter.paused(ended),
            *self._windows.push(clean.for_recognition, probability, ended),
        ]
