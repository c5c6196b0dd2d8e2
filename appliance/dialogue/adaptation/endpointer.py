"""How long to wait after the patient's last sound. It starts patient, earns speed, and gives it back at once."""

from pydantic import BaseModel

from appliance.domain.turn import Completeness

_STRANGER_SECONDS = 2.8
_LONGEST_SECONDS = 6.0
_LEAST_SECONDS = {Completeness.LIKELY: 0.8, Completeness.UNKNOWN: 1.3, Completeness.UNFINISHED: 3.2}
_TURNS_TO_KNOW = 3
_TURNS_REMEMBERED = 12
_TELLING_SECONDS = 1.2
_LONG_PAUSE_SECONDS = 1.2
_FADE = 0.85


class Endpointer(BaseModel):
    """`pauses` holds the longest pause inside each recent turn. It is stored, for each patient."""

    pauses: list[float] = []
    acquaintance: float = 0.0
    after_whole_answer: float = 0.0

    def wait(self, completeness: Completeness, longest_pause_so_far: float = 0.0) -> float:
        if completeness is Completeness.WHOLE:
            return _with_margin(self.after_whole_answer) if self.after_whole_answer else 0.0
        # A long pause is remembered for a dozen turns. A breath between clauses soon is not.
        recent = self.pauses[-_TURNS_TO_KNOW:] + [pause for pause in self.pauses if pause >= _LONG_PAUSE_SECONDS]
        habit = _with_margin(max([longest_pause_so_far, *recent]))
        if completeness is Completeness.UNFINISHED:
            habit = min(habit + 1.0, _LONGEST_SECONDS)
        stranger = _STRANGER_SECONDS if self.acquaintance < _TURNS_TO_KNOW else 0.0
        return max(_LEAST_SECONDS[completeness], habit, stranger)

    def learn(self, longest_pause: float, pause_after_whole: float, seconds_of_speech: float) -> None:
        """From one turn. `pause_after_whole` is one that followed what had sounded like a whole answer."""
        self.pauses = [*self.pauses, round(longest_pause, 2)][-_TURNS_REMEMBERED:]
        faded = self.after_whole_answer * _FADE
        self.after_whole_answer = max(pause_after_whole, faded if faded > _LONG_PAUSE_SECONDS / 2 else 0.0)
        # A word or two shows little of how someone pauses.
        self.acquaintance += 1.0 if seconds_of_speech >= _TELLING_SECONDS else 0.34


def _with_margin(pause: float) -> float:
    return min(pause * 1.15 + 0.3, _LONGEST_SECONDS)
