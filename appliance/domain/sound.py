"""Sound inside the device is mono float32 at 16 kHz, but for what the voice renders."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import numpy.typing as npt
import soxr

from appliance.domain.utterance import Voice

RATE = 16_000
_FRAME = RATE // 50

Samples: TypeAlias = npt.NDArray[np.float32]


def silence(seconds: float, rate: int = RATE) -> Samples:
    return np.zeros(round(seconds * rate), np.float32)


@dataclass(frozen=True)
class Clip:
    samples: Samples
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def at(self, rate: int) -> Samples:
        if rate == self.rate:
            return self.samples
        return np.asarray(soxr.resample(self.samples, self.rate, rate), np.float32)


@dataclass(frozen=True)
class SpeechStarted:
    at: float


@dataclass(frozen=True)
class SpeechSegment:
    """Speech between two short silences, with a margin of sound on each side.

    The times are the speech's own. `peak` is the detector's highest probability that it is speech at all. Words too
    soft for the detector may be in the frames `before` it.
    """

    samples: Samples
    start: float
    end: float
    peak: float = 1.0
    voice: Voice = Voice.UNKNOWN
    before: Sequence[Samples] = ()

    def with_sound_before(self) -> "SpeechSegment":
        return replace(self, samples=np.concatenate([*self.before, self.samples]), before=())

    @property
    def level_db(self) -> float:
        """Against full scale, of the louder half of its frames, so that margins and pauses do not count."""
        frames = np.pad(self.samples, (0, -len(self.samples) % _FRAME)).reshape(-1, _FRAME)
        powers = np.sort(np.square(frames).mean(axis=1))
        return float(10 * np.log10(powers[len(powers) // 2 :].mean() + 1e-12))


def joined(segments: Sequence[SpeechSegment]) -> SpeechSegment:
    samples, peak = np.concatenate([each.samples for each in segments]), max(each.peak for each in segments)
    return SpeechSegment(samples, segments[0].start, segments[-1].end, peak, before=segments[0].before)


@dataclass(frozen=True)
class SpeechWindow:
    """The last few seconds of speech that is still going on. A call for help cannot wait for a television to pause."""

    speech: SpeechSegment
    raised: bool = False


@dataclass(frozen=True)
class SpeechPaused:
    """The segment so far. It ends here unless the speech goes on within a moment."""

    speech: SpeechSegment


SpeechEvent: TypeAlias = SpeechStarted | SpeechPaused | SpeechSegment | SpeechWindow
