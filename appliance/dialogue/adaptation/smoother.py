"""One odd remark is not a mood. The rules' names are those that ELARA's clients know."""

from collections.abc import Sequence
from dataclasses import dataclass

from appliance.domain.reading import Affect, Mood

WINDOW = 5
_SHORT_REPLY_WORDS = 3
_DAMPING = 0.6


@dataclass(frozen=True)
class Smoothed:
    """A `passing` mood is reported, but not acted on."""

    affect: Affect
    confidence: float
    rule: str | None = None
    passing: bool = False


def smooth(mood: Mood, words: int, window: Sequence[Affect]) -> Smoothed:
    """`window` holds the turns before this one, oldest first."""
    if window and not mood.strong:
        all_calm, damped = set(window) == {Affect.CALM}, mood.confidence * _DAMPING
        if all_calm and mood.affect is Affect.DISENGAGED and words <= _SHORT_REPLY_WORDS:
            return Smoothed(Affect.CALM, damped, "R4_calm_history_not_disengaged")
        if all_calm and mood.affect in (Affect.CONFUSED, Affect.FRUSTRATED):
            # Not calm: a client that echoes what it is told would then never leave the calm history.
            return Smoothed(Affect.CONFUSED, damped, "R3_all_calm_history", passing=True)
        if mood.affect is Affect.FRUSTRATED and window[-1] is Affect.CALM:
            return Smoothed(Affect.CONFUSED, damped, "R1_insufficient_streak")
    return Smoothed(mood.affect, mood.confidence)
