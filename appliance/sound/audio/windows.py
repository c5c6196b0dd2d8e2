"""Pieces of speech that runs on, whatever its pauses: overlapping windows, and any voice raised above the rest.

Given two voices, a recogniser follows whichever it hears first. So a raised voice is cut out by its loudness.
"""

from collections import deque

import numpy as np

from appliance.domain.sound import Samples, SpeechSegment, SpeechWindow
from appliance.sound.audio.detector import FRAME_SECONDS


def _frames(seconds: float) -> int:
    return round(seconds / FRAME_SECONDS)


_WINDOW, _HOP = _frames(4), _frames(2)
_LEAST_SPEECH = 0.3
_USUAL, _SMOOTHING, _LEAD, _DIP, _LONGEST = _frames(20), _frames(0.5), _frames(0.42), _frames(0.35), _frames(4)
_RAISED, _STILL_RAISED = 2.6, 1.5  # Times the usual power.


class SpeechWindows:
    def __init__(self) -> None:
        self._frames: deque[Samples] = deque(maxlen=_LEAD + _LONGEST)
        self._probabilities: deque[float] = deque(maxlen=_WINDOW)
        self._powers: deque[float] = deque(maxlen=_USUAL)
        self._recent: deque[float] = deque(maxlen=_SMOOTHING)
        self._count = self._raised_for = self._lowered_for = 0

    def push(self, frame: Samples, probability: float, now: float) -> list[SpeechWindow]:
        self._frames.append(frame)
        self._probabilities.append(probability)
        self._recent.append(float(frame @ frame))
        self._count += 1
        if probability >= _LEAST_SPEECH:
            self._powers.append(self._recent[-1])
        if sum(self._probabilities) < _LEAST_SPEECH * len(self._probabilities) and not self._raised_for:
            return []
        if length := self._raised_voice_ended():
            return [SpeechWindow(self._latest(_LEAD + length, now), raised=True)]
        return [] if self._count % _HOP else [SpeechWindow(self._latest(_WINDOW, now))]

    def _raised_voice_ended(self) -> int:
        loudness = (sum(self._recent) / _SMOOTHING) / (sum(self._powers) / max(1, len(self._powers)) + 1e-12)
        if self._raised_for or loudness > _RAISED:
            self._raised_for += 1
            self._lowered_for = 0 if loudness > _STILL_RAISED else self._lowered_for + 1
        if self._lowered_for < _DIP and self._raised_for < _LONGEST:
            return 0
        length, self._raised_for, self._lowered_for = self._raised_for, 0, 0
        return length

    def _latest(self, frames: int, now: float) -> SpeechSegment:
        kept = list(self._frames)[-frames:]
        return SpeechSegment(np.concatenate(kept), now - len(kept) * FRAME_SECONDS, now, max(self._probabilities))
