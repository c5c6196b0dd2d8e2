"""What the device has lately played of a story or a song, which may hold a cry for help of its own."""

from collections import deque

import numpy as np

from appliance.domain.sound import RATE, Clip, SpeechSegment
from appliance.language.understanding.classifier import unpunctuated

_KEPT_SECONDS = 30.0
_ECHO_SECONDS = 0.7  # The card's round trip, the room's ring, and a detector that is late.
_SAME_WORDS = 0.7


class OwnSound:
    def __init__(self) -> None:
        self._clips: deque[tuple[float, Clip]] = deque()

    def played(self, began: float, clip: Clip) -> None:
        self._clips.append((began, clip))
        while self._clips[0][0] + self._clips[0][1].seconds < began - _KEPT_SECONDS:
            self._clips.popleft()

    def during(self, start: float, end: float) -> SpeechSegment | None:
        """None if the speech went on after the playing had stopped, as no echo can."""
        clips = [(at, clip) for at, clip in self._clips if at < end and at + clip.seconds > start - 2 * _ECHO_SECONDS]
        if not clips or end > clips[-1][0] + clips[-1][1].seconds + _ECHO_SECONDS:
            return None
        return SpeechSegment(np.concatenate([clip.at(RATE) for _, clip in clips]), start, end)


def is_echo(heard: str, played: str) -> bool:
    words, own = unpunctuated(heard).split(), set(unpunctuated(played).split())
    return sum(word in own for word in words) >= _SAME_WORDS * len(words)
