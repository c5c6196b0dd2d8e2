"""What the device made of something that the patient said."""

from dataclasses import dataclass, field
from enum import StrEnum

from appliance.domain.form import Question, Value

MAX_UTTERANCE_CHARACTERS = 10_000


class Route(StrEnum):
    ANSWER = "answer"
    VAGUE = "vague"
    QUESTION = "question"
    REPEAT = "repeat"
    DIGRESSION = "digression"
    REFUSAL = "refusal"
    STOP = "stop"
    PAUSE = "pause"
    CORRECTION = "correction"


class Urgency(StrEnum):
    NONE = "none"
    POSSIBLE = "possible"
    URGENT = "urgent"


@dataclass(frozen=True)
class Need:
    """Whether the patient wants a person: urgently, or with an everyday `request`."""

    urgency: Urgency = Urgency.NONE
    request: bool = False

    def __bool__(self) -> bool:
        return self.request or self.urgency is not Urgency.NONE

    @property
    def gravity(self) -> tuple[int, bool]:
        return list(Urgency).index(self.urgency), self.request


class Affect(StrEnum):
    CALM = "calm"
    CONFUSED = "confused"
    FRUSTRATED = "frustrated"
    SAD = "sad"
    DISENGAGED = "disengaged"


@dataclass(frozen=True)
class Mood:
    """One utterance's affect before any smoothing, and the evidence for it. `sentiment` runs from -1, the rest from 0.

    `strong` is frustration shown in keywords, sentiment and repetition at once. `thanks` is real thanks or relief.
    """

    affect: Affect = Affect.CALM
    confidence: float = 1.0
    signals: tuple[str, ...] = ()
    sentiment: float = 0.0
    repetition: float = 0.0
    confusion: float = 0.0
    sadness: float = 0.0
    strong: bool = False
    thanks: bool = False


@dataclass(frozen=True)
class Found:
    """A closed question's value. What is only likely is not `sure`, and is read back.

    `qualifier` is the words left over that could change it: "only in the evening", after a no.
    """

    value: Value
    sure: bool = True
    qualifier: str = ""


class Gap(StrEnum):
    """What an answer left out, and a follow-up may ask for."""

    DETAIL = "detail"
    MANNER = "manner"
    ONSET = "onset"
    FREQUENCY = "frequency"
    YES_OR_NO = "yes_or_no"  # For a patient whose longer answers are seldom understood.


class Awaiting(StrEnum):
    ANSWER = "answer"
    FOLLOW_UP = "follow_up"
    READ_BACK = "read_back"
    STOP_CHECK = "stop_check"


@dataclass(frozen=True)
class Answered:
    question: Question
    value: Value | None = None


@dataclass(frozen=True)
class Context:
    """What the patient is replying to.

    `earlier` is the question that "no, I meant…" would be about, and `before` all that a correction may name.
    """

    question: Question | None
    awaiting: Awaiting = Awaiting.ANSWER
    earlier: Question | None = None
    before: tuple[Answered, ...] = ()


@dataclass(frozen=True)
class Reading:
    """When `sure` is false, the device confirms before it acts. `agrees` is a yes or no to such a check.

    `about` is the id of the question that a correction names.
    """

    route: Route
    value: Value | None = None
    sure: bool = True
    agrees: bool | None = None
    gap: Gap | None = None
    need: Need = field(default_factory=Need)
    affect: Affect = Affect.CALM
    decided_by: str = "rules"
    qualifier: str = ""
    about: str = ""
