"""The patient's open calls as the call policy and the turn machine see them, and what words can say of one."""

from dataclasses import dataclass
from enum import Enum, Flag, auto


class Says(Flag):
    """A `PLAIN_` reply has nothing else in it: no question, no doubt and no "but"."""

    CALL = auto()
    NO = auto()  # It opens with a no, whatever follows.
    WAITING = auto()
    STATUS = auto()  # "Is anyone coming?"
    PLAIN_DECLINE = auto()
    PLAIN_CONFIRM = auto()
    PLAIN_CAME = auto()
    CANCEL = auto()
    CANCEL_REQUEST = auto()  # "…for the blanket."
    CANCEL_SOMETHING = auto()  # With other words, which may say what.
    KEEP = auto()  # "Don't cancel it."
    PLAIN_CRY = auto()  # By the rules alone.
    FIRM_NO = auto()  # It opens with a no that nothing takes back, and tells of no trouble.
    CALM = auto()  # It is calm talk, with no sign of trouble and no wish for anyone.
    # These five are to "Are you all right?". A bare yes is plain, but not `WELL`, which takes words of its own.
    WELL = auto()
    PLAIN_WELL = auto()
    NOT_WELL = auto()
    TALK = auto()  # A sentence with no sign of trouble.
    OF_SELF = auto()  # That sentence is about the speaker.


class Asks(Enum):
    SHALL_I_CALL = auto()
    HAS_HELP_COME = auto()
    SHALL_I_CANCEL = auto()
    ARE_YOU_ALL_RIGHT = auto()  # After a cry.
    ARE_YOU_UP = auto()  # The same words, on a silent morning.

    @property
    def is_a_check(self) -> bool:
        return self in (Asks.ARE_YOU_ALL_RIGHT, Asks.ARE_YOU_UP)


@dataclass(frozen=True)
class CallQuestion:
    """`asked_at` is when it had been said to its end where these words come from, or None if it has not been."""

    asks: Asks
    alerts: tuple[str, ...]
    asked_at: float | None = None
    asked_again: bool = False
    count: int = 0  # Tells apart two times when it is put about the same alerts.
    lapses: bool = False  # Silence calls nobody.
    last_asked_at: float = float("-inf")

    def is_before(self, moment: float) -> bool:
        return self.asked_at is not None and moment >= self.asked_at

    def is_same(self, other: "CallQuestion") -> bool:
        return (self.asks, self.alerts, self.count) == (other.asks, other.alerts, other.count)


@dataclass(frozen=True)
class OpenCalls:
    """Alerts by id. `doubted` says that one is for a cry that seemed to come from a programme.

    A caregiver is `in_touch` when every emergency is answered, and the patient's words go straight to them. Alarms that
    are still `sounding` are among the emergencies. `in_programme` is by any sign, and not only by the voices.
    """

    emergencies: tuple[str, ...] = ()
    requests: tuple[str, ...] = ()
    checking: tuple[str, ...] = ()
    doubted: bool = False
    question: CallQuestion | None = None
    last_call_ended: float = float("-inf")
    in_touch: bool = False
    sounding: tuple[str, ...] = ()
    in_programme: bool = False


@dataclass(frozen=True)
class CallStatus:
    """`news` is waiting to be told, and is `pressing` when it is worth breaking into a question or an answer for."""

    news: bool = False
    pressing: bool = False
    question_open: bool = False
    emergency: bool = False
    help_came: bool = False
