"""What the frame tells the interviewer to say."""

from dataclasses import dataclass
from enum import StrEnum

from appliance.domain.form import Value
from appliance.domain.reading import Gap


class Move(StrEnum):
    INTRODUCE = "introduce"
    RESUME = "resume"
    LEAD_IN = "lead_in"
    ASK = "ask"
    ACKNOWLEDGE = "acknowledge"
    FOLLOW_UP = "follow_up"
    EXPLAIN = "explain"
    HINT = "hint"
    REPEAT = "repeat"
    REDIRECT = "redirect"
    NUDGE = "nudge"
    READ_BACK = "read_back"
    MISHEARD = "misheard"
    CORRECTED = "corrected"
    UNCHANGED = "unchanged"
    RECALL = "recall"
    GO_BACK = "go_back"
    ACCEPT_REFUSAL = "accept_refusal"
    MOVE_ON = "move_on"
    CHECK_STOP = "check_stop"
    PAUSE = "pause"
    STOP = "stop"
    CLOSE = "close"


@dataclass(frozen=True)
class Directive:
    """A `qualified` value is kept with the words that the patient added to it."""

    move: Move
    question: int
    value: Value | None = None
    gap: Gap | None = None
    qualified: bool = False
