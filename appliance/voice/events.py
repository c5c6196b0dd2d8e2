"""What the turn machine is told, and what it commands."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeAlias

from appliance.domain.calls import CallStatus
from appliance.domain.sound import SpeechSegment
from appliance.domain.turn import Completeness, Placement, UserTurn


class Signal(Enum):
    STARTING = auto()  # The session has been asked to begin a conversation.
    REPLY_ENDED = auto()
    ANNOUNCED = auto()
    SUPERSEDED = auto()  # The question has been answered another way, such as on the care page.
    GIVE_WAY = auto()  # A message in an emergency is to be spoken.
    DEVICE_LOST = auto()
    DEVICE_BACK = auto()
    INTERCOM_ON = auto()  # Whatever is going on is broken off, and nothing resumes until it is off.
    INTERCOM_OFF = auto()
    DEADLINE = auto()


class Expects(Enum):
    ANSWER = auto()
    AFTERTHOUGHT = auto()  # It is a goodbye, but the last answer may still go on.
    NOTHING = auto()


@dataclass(frozen=True)
class ReplyReady:
    """A `resumable` conversation carries on by itself after a call, or once a lost device is back.

    It takes `any_voice` when someone may answer for the patient.
    """

    expects: Expects = Expects.ANSWER
    silence_seconds: float = 12.0
    lists_options: bool = False
    can_join: bool = False
    resumable: bool = False
    any_voice: bool = False


@dataclass(frozen=True)
class NoReply:
    """The words were a call, or there was nothing to begin."""

    resumable: bool = False


@dataclass(frozen=True)
class UserStarted:
    """`prompt_heard` is the share of the reply's closing question that had been spoken."""

    at: float
    run_began: float
    prompt_heard: float
    in_programme: bool = False


@dataclass(frozen=True)
class Addressed:
    """A remark had the device's name in it. Its speaker may still be `speaking`."""

    began: float
    ended: float
    speaking: bool


@dataclass(frozen=True)
class Prepared:
    """With no `completeness`, the words are no turn. A `backchannel` is "mm-hm", or the device's own echo.

    Words that are `anothers` are no turn either, and nor are any that run on from them. Speech is `unheard`
    if its words could not be made out. `words` counts those of the whole turn so far.
    """

    completeness: Completeness | None
    backchannel: bool = False
    joins: bool = False
    anothers: bool = False
    unheard: bool = False
    words: int = 0


# A UserTurn is one that the listener overheard, and was no call.
Event: TypeAlias = (
    Signal | ReplyReady | NoReply | UserStarted | SpeechSegment | Addressed | Prepared | UserTurn | CallStatus
)


class Do(Enum):
    PLAY = auto()
    HOLD = auto()
    RELEASE = auto()  # From the start of the sentence that was cut.
    STOP = auto()
    ANNOUNCE = auto()
    DISCARD_PLAN = auto()
    DROP_TURN = auto()  # Its words are still judged as a call.
    IGNORE_TURN = auto()  # Only a plain cry in it counts.
    COMMIT = auto()
    COMMIT_SILENCE = auto()
    RESTATE = auto()
    SAY_UNHEARD = auto()
    RESUME = auto()
    SAY_QUESTIONS_WAIT = auto()
    CLOSE = auto()


@dataclass(frozen=True)
class OpenTurn:
    placement: Placement


@dataclass(frozen=True)
class Prepare:
    """The open turn so far, or else some `overheard` words. One that `overran` has gone on like a programme."""

    overran: bool = False
    overheard: UserTurn | None = None


# A SpeechSegment is to be added to the open turn. The listener overhears any other.
Command: TypeAlias = Do | OpenTurn | SpeechSegment | Prepare
