"""Cuts a stream of frames into segments of speech. It does not decide when a turn ends."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from appliance.domain.sound import Samples, SpeechPaused, SpeechSegment, SpeechStarted
from appliance.sound.audio.detector import FRAME_SECONDS

# Low, to catch one short quiet word. The recogniser weighs each segment's peak before it believes its own text.
_START_PROBABILITY = 0.3
_INTERRUPT_PROBABILITY = {False: 0.5, True: 0.38}
# A sentence may fade to almost nothing. A lone word is better ended early.
_KEEP_PROBABILITY, _KEEP_A_SENTENCE_PROBABILITY, _SENTENCE_SECONDS = 0.2, 0.08, 1.0
_START_FRAMES = 2
_PAUSED_FRAMES, _AFTER_A_WHOLE_ANSWER_FRAMES, _SILENCE_FRAMES = 2, 5, 7
_LEAD_FRAMES = 15  # Silero is late on a soft first word.
_BEFORE_FRAMES = round(1.5 / FRAME_SECONDS)
_SHORT_FRAMES = round(2.5 / FRAME_SECONDS)
_LONGEST_FRAMES = round(12 / FRAME_SECONDS)
_CUT_WITHIN_FRAMES = round(3 / FRAME_SECONDS)


class Segmenter:
    """Emits a SpeechStarted, then the segment that it began, and so on in turn. `peak_of` judges a short one afresh."""

    def __init__(self, peak_of: Callable[[Samples], float] | None = None) -> None:
        self._peak_of = peak_of
        self._frames: list[Samples] = []
        self._start: float | None = None
        self._run = 0
        self._peak = 0.0
        self._paused: SpeechSegment | None = None
        self._before: deque[Samples] = deque(maxlen=_BEFORE_FRAMES)
        self._frames_since_playback = _LEAD_FRAMES + 1

    def push(
        self, frame: Samples, probability: float, now: float, *, over_playback: bool = False, stands_out: bool = False
    ) -> list[SpeechStarted | SpeechSegment]:
        """`now` is when the frame ended. One that `stands_out` from the echo needs less proof."""
        self._frames.append(frame)
        self._frames_since_playback = 0 if over_playback else self._frames_since_playback + 1
        if self._start is None:
            needed = _INTERRUPT_PROBABILITY[stands_out] if over_playback else _START_PROBABILITY
            self._run = self._run + 1 if probability >= needed else 0
            if self._run < _START_FRAMES:
                while len(self._frames) > _LEAD_FRAMES:
                    self._set_aside(self._frames.pop(0))
                return []
            self._start, self._run, self._peak = now - self._run * FRAME_SECONDS, 0, probability
            return [SpeechStarted(self._start)]
        self._peak = max(self._peak, probability)
        is_sentence = now - self._start - self._run * FRAME_SECONDS > _SENTENCE_SECONDS
        is_silent = probability < (_KEEP_A_SENTENCE_PROBABILITY if is_sentence else _KEEP_PROBABILITY)
        self._run = self._run + 1 if is_silent else 0
        if self._run >= _SILENCE_FRAMES:
            return self.flush(now)
        if len(self._frames) < _LONGEST_FRAMES:
            return []
        # Unbroken speech is cut at its quietest recent frame, which is seldom inside a word.
        recent = np.square(self._frames[-_CUT_WITHIN_FRAMES:]).sum(axis=1)
        kept = _CUT_WITHIN_FRAMES - int(np.convolve(recent, np.ones(3), "valid").argmin()) - 1
        cut = now - kept * FRAME_SECONDS
        segment = self._segment(self._frames[:-kept], self._start, cut)
        self._frames, self._start = self._frames[-kept:], cut
        return [segment, SpeechStarted(cut)]

    def paused(self, now: float) -> list[SpeechPaused]:
        if self._start is None or self._run != _PAUSED_FRAMES:
            return []
        end = now - self._run * FRAME_SECONDS
        self._paused = self._speech(self._frames, self._start, end)
        return [SpeechPaused(self._paused)]

    def end_early(self, whole: SpeechSegment) -> list[SpeechStarted | SpeechSegment]:
        """If nothing has been said since that speech paused. The stop inside "seventeen" is shorter than this."""
        if whole is not self._paused or self._run < _AFTER_A_WHOLE_ANSWER_FRAMES:
            return []
        return self.flush(whole.end + self._run * FRAME_SECONDS)

    def flush(self, now: float) -> list[SpeechStarted | SpeechSegment]:
        if self._start is None:
            return []
        segment = self._segment(self._frames, self._start, now - self._run * FRAME_SECONDS)
        self._frames, self._start, self._run = [], None, 0
        return [segment]

    def _segment(self, frames: list[Samples], start: float, end: float) -> SpeechSegment:
        segment = replace(self._speech(frames, start, end), before=tuple(self._before))
        self._before.clear()
        return segment

    def _speech(self, frames: list[Samples], start: float, end: float) -> SpeechSegment:
        samples = np.concatenate(frames)
        peak = self._peak_of(samples) if self._peak_of and _LEAD_FRAMES <= len(frames) <= _SHORT_FRAMES else self._peak
        return SpeechSegment(samples, start, end, peak)

    def _set_aside(self, frame: Samples) -> None:
        if self._frames_since_playback <= _LEAD_FRAMES:  # What is left of the device's voice could become words.
            self._before.clear()
        else:
            self._before.append(frame)
