"""The frame's state, as the reader sees it and as one turn works on it. Nothing here decides anything."""

from dataclasses import dataclass
from typing import Any

from appliance.domain.form import Form, Question, Value
from appliance.domain.interview import InterviewStatus, Outcome, Progress, QuestionStatus
from appliance.domain.moves import Directive, Move
from appliance.domain.reading import Answered, Awaiting, Context, Gap

MAX_TURNS = 3


@dataclass(frozen=True)
class Step:
    """`about` is the question under which the patient's words belong."""

    progress: Progress
    directives: tuple[Directive, ...]
    about: int


def context(form: Form, progress: Progress) -> Context:
    earlier = None if progress.last_answered is None else form.questions[progress.last_answered]
    is_open = progress.status is InterviewStatus.IN_PROGRESS and progress.awaiting is not Awaiting.FOLLOW_UP
    before = tuple(
        Answered(question, outcome.value)
        for index, (question, outcome) in enumerate(zip(form.questions, progress.outcomes, strict=True))
        if outcome.status not in (QuestionStatus.NOT_ASKED, QuestionStatus.SKIPPED)
        and not (is_open and index in (progress.index, progress.subject))
    )
    return Context(form.questions[progress.subject], progress.awaiting, earlier, before)


class TurnState:
    def __init__(self, form: Form, progress: Progress) -> None:
        self.form = form
        self.now = progress
        self.about = progress.subject
        self.directives: list[Directive] = []

    @property
    def question(self) -> Question:
        return self.form.questions[self.now.subject]

    @property
    def outcome(self) -> Outcome:
        return self.now.outcomes[self.now.subject]

    @property
    def answered(self) -> bool:
        return self.outcome.status is QuestionStatus.ANSWERED

    @property
    def following_up(self) -> bool:
        """An answered question awaits an answer only when a resume has asked it again."""
        return self.answered and self.now.awaiting is not Awaiting.ANSWER

    @property
    def has_turns_left(self) -> bool:
        return self.now.turns < MAX_TURNS

    @property
    def used_up(self) -> set[int]:
        return {index for index, turns in self.now.spent.items() if turns >= MAX_TURNS}

    def mark(self, status: QuestionStatus, value: Value | None = None, qualifier: str = "") -> None:
        outcomes = list(self.now.outcomes)
        outcomes[self.now.subject] = self.outcome.changed_to(status, value, qualifier)
        self.change(outcomes=tuple(outcomes))

    def change(self, **fields: Any) -> None:
        self.now = self.now.model_copy(update=fields)

    def say(self, move: Move, *, value: Value | None = None, gap: Gap | None = None, qualified: bool = False) -> None:
        self.directives.append(Directive(move, self.now.subject, value, gap, qualified))

    def result(self) -> Step:
        return Step(self.now, tuple(self.directives), self.about)
