"""Sound to text: what any recogniser is told, and what it gives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from appliance.domain.sound import RATE, SpeechSegment

BRIEF_SECONDS = 2.5
SURELY_SPEECH = 0.93  # Of the detector's peak.


@dataclass(frozen=True)
class Expected:
    """What a brief reply is likely to be: Parakeet scores the `answers`, and Whisper gets the `prompt`.

    For a closed question, `meaning` gives a text's value, or None. The `names` may come in speech of any length.
    """

    prompt: str = ""
    answers: tuple[str, ...] = ()
    meaning: Callable[[str], object | None] | None = None
    names: tuple[str, ...] = ()
    overheard: bool = False


@dataclass(frozen=True)
class Transcript:
    """`closure` is the probability that a sentence ends here. One `like_a_cry` may be a misheard one."""

    text: str = ""
    sure: bool = True
    closure: float = 0.0
    like_a_cry: bool = False


class Recogniser(Protocol):
    is_local: bool

    def recognise(self, speech: SpeechSegment, expected: Expected, before: str = "") -> Transcript:
        """`before` is the text of the turn so far."""
        ...


class LocalRecogniser(Recogniser, Protocol):
    def speaking(self, language: str) -> "LocalRecogniser":
        """On the same weights."""
        ...


def is_brief(speech: SpeechSegment) -> bool:
    return len(speech.samples) <= BRIEF_SECONDS * RATE
