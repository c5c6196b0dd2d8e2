"""A questionnaire, in the patient's language. Each interview stores its form, so a new field needs a default."""

from collections import Counter
from collections.abc import Hashable
from enum import StrEnum
from typing import Annotated, Any, Self, TypeAlias

from pydantic import BaseModel, Field, FiniteFloat, StringConstraints, model_validator

from appliance.domain.alert import Severity
from appliance.domain.condition import Condition, matches
from appliance.domain.condition import Scalar as Scalar
from appliance.domain.condition import Value as Value
from appliance.domain.formula import Formula

Text: TypeAlias = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]

MAX_QUESTIONS = 500

_MINUTES_IN = {"min": 1, "minutes": 1, "h": 60, "hours": 60}


class Kind(StrEnum):
    OPEN = "open"
    YES_NO = "yes_no"
    NUMBER = "number"
    CHOICE = "choice"
    MULTI = "multi"
    TIME = "time"
    DURATION = "duration"


class Parent(BaseModel, frozen=True):
    link_id: str
    text: str | None = None
    is_group: bool = True
    required: bool = False


class Origin(BaseModel, frozen=True):
    """Where a question or a score stood in its FHIR Questionnaire, so that a response can mirror it.

    `text` is the item's own, untranslated. `answers` pairs each value with the response's answer for it.
    """

    type: str
    position: int
    text: str | None = None
    required: bool = False
    max_length: int | None = None
    parents: tuple[Parent, ...] = ()
    unit: dict[str, str] | None = None
    answers: tuple[tuple[Value, dict[str, Any]], ...] = ()

    @property
    def minutes_per_unit(self) -> float | None:
        """If its unit is one of time."""
        unit = self.unit or {}
        return _MINUTES_IN.get(unit.get("code") or unit.get("unit", ""))

    def __hash__(self) -> int:
        return hash((self.type, self.position))


class Choice(BaseModel, frozen=True, coerce_numbers_to_str=True):
    """`score` is what it adds to a sum, where that is not its value. "Prefer not to say" is not `scored` at all."""

    label: Text
    value: Scalar
    score: FiniteFloat | None = None
    scored: bool = True

    @property
    def points(self) -> float | None:
        if not self.scored:
            return None
        return self.value if self.score is None and not isinstance(self.value, str) else self.score


_NO_AND_YES = Choice(label="no", value=False), Choice(label="yes", value=True)


class Question(BaseModel, frozen=True, coerce_numbers_to_str=True):
    """`intro` is read once before a run of questions that share it.

    A duration's `min` and `max` are minutes. `none_choice` is a multi's own option for choosing nothing.
    """

    id: Text
    text: Text
    type: Kind = Kind.OPEN
    min: FiniteFloat | None = None
    max: FiniteFloat | None = None
    whole: bool = False
    choices: tuple[Choice, ...] = ()
    none_choice: Choice | None = None
    intro: Text | None = None
    explain: Text | None = None
    follow_up_if: Value | None = None
    ask_if: Condition | None = None
    alert_if: Condition | None = None
    severity: Severity = Severity.ROUTINE
    self_harm: bool = False
    origin: Origin | None = None

    @property
    def closed(self) -> bool:
        return self.type is not Kind.OPEN

    @property
    def has_points(self) -> bool:
        """Whether its answers can be added up."""
        if self.type is Kind.CHOICE:
            return all(choice.points is not None for choice in self.choices if choice.scored)
        return self.type not in (Kind.OPEN, Kind.TIME)

    def allows(self, number: float) -> bool:
        in_range = (self.min is None or number >= self.min) and (self.max is None or number <= self.max)
        return in_range and not (self.whole and number % 1)

    def follows_up(self, value: Value | None) -> bool:
        return value is not None and matches(value, self.follow_up_if)

    def chosen(self, value: Value | None) -> tuple[Choice, ...]:
        return tuple(choice for choice in self.choices if matches(value, choice.value))

    def label_of(self, value: Value | None) -> str | None:
        return ", ".join(choice.label for choice in self.chosen(value)) or None

    def points_of(self, value: Value | None) -> float | None:
        """A multi's choices add up, and one that has no number counts 1."""
        if isinstance(value, tuple):
            return sum(1 if choice.points is None else choice.points for choice in self.chosen(value))
        if self.choices:
            return next((choice.points for choice in self.chosen(value)), None)
        return None if isinstance(value, str) else value

    @model_validator(mode="after")
    def _can_be_answered(self) -> Self:
        if not any(character.isalnum() for character in self.text):
            raise ValueError("the text has no words to read aloud")
        if self.type in (Kind.CHOICE, Kind.MULTI) and len(self.choices) < 2:
            raise ValueError(f"a {self.type} question needs at least two choices")
        if len({choice.label.casefold() for choice in self.choices}) < len(self.choices):
            raise ValueError("two choices have the same label")
        if len({choice.value for choice in self.choices}) < len(self.choices):
            raise ValueError("two choices have the same value, so the report could not tell them apart")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is greater than max")
        return self


class Band(BaseModel, frozen=True, coerce_numbers_to_str=True):
    """Both ends are included."""

    label: Text
    min: FiniteFloat | None = None
    max: FiniteFloat | None = None

    def holds(self, total: float) -> bool:
        return (self.min is None or total >= self.min) and (self.max is None or total <= self.max)


class Score(BaseModel, frozen=True, coerce_numbers_to_str=True):
    """The sum of the points of the questions whose ids are in `items`. An `inferred` one is not in the form's file.

    `points` has what each item's choices count, in order, where that is not their own numbers. For a yes/no it has
    those of no and yes. One with a `formula` is no sum, and its `points` only mark the choices that are no answer.
    """

    id: Text
    name: Text
    items: tuple[Text, ...] = Field(min_length=1, max_length=MAX_QUESTIONS)
    bands: tuple[Band, ...] = ()
    alert_if: Condition | None = None
    severity: Severity = Severity.ROUTINE
    origin: Origin | None = None
    inferred: bool = False
    points: tuple[tuple[FiniteFloat | None, ...], ...] = ()
    formula: Formula | None = None

    def as_counted(self, question: Question) -> Question:
        """One of its items, with each choice worth what it adds here."""
        if not (points := self.points and self.points[self.items.index(question.id)]):
            return question
        counts = zip(question.choices or _NO_AND_YES, points, strict=True)
        choices = tuple(choice.model_copy(update={"score": n, "scored": n is not None}) for choice, n in counts)
        return question.model_copy(update={"choices": choices})


class Form(BaseModel, frozen=True):
    """`url` is the canonical address of the FHIR Questionnaire that it came from.

    `unasked_required` has an entry for each item that the Questionnaire requires and the device cannot ask: the
    condition under which it is required, if any.
    """

    id: str
    name: Text
    description: str = ""
    version: int | float | str = 1
    questions: tuple[Question, ...] = Field(max_length=MAX_QUESTIONS)
    scores: tuple[Score, ...] = ()
    url: str | None = None
    unasked_required: tuple[Condition | None, ...] = ()

    def wordings(self) -> dict[str, Hashable]:
        """By question or score id. Answers can be compared only where the words read and the scale match."""
        found: dict[str, Hashable] = {}
        seen: Counter[Hashable] = Counter()
        for question in self.questions:
            choices = tuple((choice.label, choice.value, choice.points) for choice in question.choices)
            wording = question.intro, question.text, question.type, question.min, question.max, choices
            seen[wording] += 1  # A form may ask "How bad is it?" twice, about different things.
            found[question.id] = wording, seen[wording]
        return found | {
            score.id: (score.id, score.formula, *(found[item] for item in score.items)) for score in self.scores
        }

    @model_validator(mode="after")
    def _has_distinct_questions(self) -> Self:
        if not self.questions:
            raise ValueError("there are no questions")
        [(id_, count)] = Counter(question.id for question in self.questions).most_common(1)
        if count > 1:
            raise ValueError(f"{count} questions have the id {id_!r}")
        return self
