"""What an interview's answers add up to, and which of them a caregiver should hear of."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from math import inf

from appliance.domain.alert import Severity
from appliance.domain.condition import ORDERINGS, Condition, Test, Value
from appliance.domain.form import Form, Kind, Question, Score
from appliance.domain.formula import Formula, worked_out
from appliance.domain.interview import Outcome, QuestionStatus

_FORMULA_PLACES = 4


@dataclass(frozen=True)
class Total:
    """`points` is the sum of what was answered. Whatever the `missing` answers, it ends from `least` to `most`."""

    score: Score
    points: float
    missing: tuple[str, ...]
    least: float
    most: float

    @property
    def so_far(self) -> float | None:
        """A part of a formula means nothing."""
        return None if self.missing and self.score.formula else self.points

    @property
    def band(self) -> str | None:
        """A part of a sum has no band: it would read as better than it may be."""
        return next((band.label for band in self.score.bands if band.holds(self.points) and not self.missing), None)


@dataclass(frozen=True)
class Flag:
    """`id` is the question's or the score's, and `title` its text or name.

    A corrected answer never withdraws a `self_harm` alert.
    """

    id: str
    severity: Severity
    title: str = ""
    self_harm: bool = False


def span(question: Question) -> tuple[float, float]:
    """The fewest and the most points that an answer can have."""
    if question.type is Kind.MULTI:
        each = [question.points_of((choice.value,)) or 0 for choice in question.choices]
        return sum(min(points, 0) for points in each), sum(max(points, 0) for points in each)
    if points := [choice.points for choice in question.choices if choice.points is not None]:
        return min(points), max(points)
    if question.type is Kind.YES_NO:
        return 0, 1
    lowest = 0 if question.type is Kind.DURATION else -inf
    return lowest if question.min is None else question.min, inf if question.max is None else question.max


def full_span(form: Form, score: Score) -> tuple[float, float]:
    if score.formula:
        return -inf, inf
    items = set(score.items)
    ends = [_open_span(score.as_counted(each), skippable=True) for each in form.questions if each.id in items]
    return sum(low for low, _ in ends), sum(high for _, high in ends)


def _open_span(question: Question, *, skippable: bool) -> tuple[float, float]:
    low, high = span(question)
    return (min(low, 0), max(high, 0)) if skippable and question.ask_if else (low, high)


def totals(form: Form, outcomes: Sequence[Outcome]) -> list[Total]:
    """A skipped question adds nothing, and is not missing unless it was skipped for want of an answer.

    A score whose questions were all skipped has no total, nor has a formula that comes to nothing.
    """
    asked = {question.id: (question, outcome) for question, outcome in zip(form.questions, outcomes, strict=True)}
    given, found = _given(form, outcomes), list[Total | None]()
    in_doubt = {id_ for id_, (_, outcome) in asked.items() if id_ not in given and not _is_skipped(outcome)}
    for question, outcome in asked.values():
        if question.ask_if and _is_skipped(outcome) and _may_hold(question.ask_if, form, given, in_doubt):
            in_doubt.add(question.id)
    for score in form.scores:
        items = [asked[item] for item in score.items if item in given or item in in_doubt]
        if not all(_is_skipped(outcome) for _, outcome in items):
            found.append(_calculated(score, score.formula, items, given) if score.formula else _total(score, items))
    return list(filter(None, found))


def _is_skipped(outcome: Outcome) -> bool:
    return outcome.status is QuestionStatus.SKIPPED


def _may_hold(condition: Condition, form: Form, given: Mapping[str, Value], in_doubt: Set[str]) -> bool:
    """Whether a condition that failed might have held, had every question been answered."""
    if condition.parts:
        doubts = [_may_hold(part, form, given, in_doubt) for part in condition.parts]
        others = (doubt or part.holds(given) for part, doubt in zip(condition.parts, doubts, strict=True))
        return any(doubts) and (condition.test is Test.ANY or all(others))
    items = next((score.items for score in form.scores if score.id == condition.subject), [condition.subject])
    return not in_doubt.isdisjoint(items)


def _calculated(
    score: Score, formula: Formula, items: list[tuple[Question, Outcome]], given: Mapping[str, Value]
) -> Total | None:
    missing = tuple(
        question.id
        for question, outcome in items
        if question.id not in given or not all(c.scored for c in score.as_counted(question).chosen(outcome.value))
    )
    if missing:
        return Total(score, 0, missing, -inf, inf)
    if not isinstance(result := worked_out(formula, given), int | float):
        return None
    points = round(result, _FORMULA_PLACES)
    return Total(score, points if points % 1 else int(points), (), points, points)


def _total(score: Score, items: list[tuple[Question, Outcome]]) -> Total:
    items = [(score.as_counted(question), outcome) for question, outcome in items]
    earned = {
        question.id: None if _is_skipped(outcome) else question.points_of(outcome.value) for question, outcome in items
    }
    missing = {
        question.id: _open_span(question, skippable=outcome.status is QuestionStatus.NOT_ASKED or _is_skipped(outcome))
        for question, outcome in items
        if earned[question.id] is None
    }
    points = round(sum(filter(None, earned.values())), 9)
    least, most = (points + sum(ends[end] for ends in missing.values()) for end in (0, 1))
    return Total(score, points if points % 1 else int(points), tuple(missing), least, most)


def answers(form: Form, outcomes: Sequence[Outcome]) -> dict[str, Value]:
    """What conditions see: each answer and each whole score, by id."""
    whole = {total.score.id: total.points for total in totals(form, outcomes) if not total.missing}
    return _given(form, outcomes) | whole


def _given(form: Form, outcomes: Sequence[Outcome]) -> dict[str, Value]:
    """An open answer is only known to be there."""
    return {
        question.id: True if outcome.value is None else outcome.value
        for question, outcome in zip(form.questions, outcomes, strict=True)
        if outcome.status is QuestionStatus.ANSWERED
    }


def flags(form: Form, outcomes: Sequence[Outcome]) -> list[Flag]:
    """Everything that the answers so far should raise an alert for."""
    given = answers(form, outcomes)
    return [
        Flag(question.id, question.severity, question.text, question.self_harm)
        for question in form.questions
        if question.alert_if and question.id in given and question.alert_if.holds(given)
    ] + [Flag(t.score.id, t.score.severity, t.score.name) for t in totals(form, outcomes) if _alerts(t, given)]


def _alerts(total: Total, given: dict[str, Value]) -> bool:
    """A threshold that is passed whatever the missing answers would be is passed."""
    rule = total.score.alert_if
    if rule is None or (total.missing and rule.test not in ORDERINGS):
        return False
    return all(rule.holds(given | {total.score.id: end}) for end in (total.least, total.most))
