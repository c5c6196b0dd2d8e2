"""Each score and each closed question over time. A reworded question or a changed scale starts a new line."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise
from math import ceil, floor, isfinite
from typing import NamedTuple

from appliance.domain.form import Band, Form, Kind, Question, Value
from appliance.domain.interview import Interview
from appliance.domain.scoring import full_span, span, totals
from appliance.records.reports.report_text import ReportText, qualified

_DAY = 24 * 60


class Point(NamedTuple):
    at: datetime
    number: float
    label: str


@dataclass(frozen=True)
class Trend:
    """`steps` names the levels of a scale that has no numbers of its own. A score with missing items has no point.

    A time is minutes since midnight, and runs on past the next where that keeps late nights together. A multi has a
    line for how many were chosen, and one for each choice ever made.
    """

    title: str
    form_id: str
    min: float
    max: float
    points: tuple[Point, ...]
    steps: tuple[tuple[float, str], ...] = ()
    form_name: str = ""
    is_score: bool = False
    bands: tuple[Band, ...] = ()
    type: Kind = Kind.NUMBER
    is_one_choice: bool = False


def trends(interviews: Iterable[Interview]) -> list[Trend]:
    """By form, scores first."""
    lines: dict[Hashable, list[Trend]] = {}
    languages: dict[Hashable, str] = {}
    for interview in interviews:
        wordings = interview.form.wordings()
        for id_, trend in (*_scores(interview), *_answers(interview)):
            key = interview.patient_id, interview.form.id.lower(), wordings[id_], trend.is_one_choice and trend.title
            lines.setdefault(key, []).append(trend)
            languages[key] = interview.language
    joined = (_joined(line, ReportText(languages[key])) for key, line in lines.items())
    shown = (trend for trend in joined if not trend.is_one_choice or any(point.number for point in trend.points))
    return sorted(shown, key=lambda trend: (trend.form_id.lower(), not trend.is_score))


def _joined(line: list[Trend], words: ReportText) -> Trend:
    last, points = line[-1], tuple(sorted(point for trend in line for point in trend.points))
    points = _round_midnight(points) if last.type is Kind.TIME else points
    numbers = [point.number for point in points]
    low = last.min if isfinite(last.min) else min(numbers)
    high = last.max if isfinite(last.max) else max(numbers)
    if last.type is Kind.TIME:
        low = floor(low / 60) * 60
        high = max(ceil(high / 60) * 60, low + 60)
    elif last.type is Kind.DURATION:  # Its limit is often a whole day, which would flatten the line.
        high = min(high, max(ceil(max(numbers) / 60) * 60, low + 60))
    marks = dict.fromkeys((low, (low + high) // 2, high))
    if last.type in (Kind.TIME, Kind.DURATION):
        name = _clock if last.type is Kind.TIME else words.duration
        last = replace(last, steps=tuple((mark, name(mark)) for mark in marks))
    elif last.type is Kind.MULTI:
        last = replace(last, steps=tuple((mark, f"{mark:g}") for mark in marks))
    return replace(last, points=points, min=low, max=high)


def _round_midnight(points: tuple[Point, ...]) -> tuple[Point, ...]:
    """The axis starts after the longest stretch of the day that has no answer in it."""
    times = sorted(point.number for point in points)
    _, start = max(pairwise([times[-1] - _DAY, *times]), key=lambda gap: gap[1] - gap[0])
    return tuple(point._replace(number=point.number + _DAY * (point.number < start)) for point in points)


def _clock(minutes: float) -> str:
    return "{:02}:{:02}".format(*divmod(int(minutes) % _DAY, 60))


def _scores(interview: Interview) -> Iterator[tuple[str, Trend]]:
    form = interview.form
    for total in totals(form, interview.progress.outcomes):
        if not total.missing:
            score, label = total.score, f"{total.points:g} ({total.band})" if total.band else f"{total.points:g}"
            points = (Point(interview.started_at, total.points, label),)
            low, high = full_span(form, score)
            yield score.id, Trend(score.name, form.id, low, high, points, (), form.name, True, score.bands)


def _answers(interview: Interview) -> Iterator[tuple[str, Trend]]:
    form, words = interview.form, ReportText(interview.language)
    for question, outcome in zip(form.questions, interview.progress.outcomes, strict=True):
        if outcome.value is None or not all(choice.scored for choice in question.chosen(outcome.value)):
            continue
        yield question.id, _answer(form, question, outcome.value, interview.started_at, words, outcome.qualifier)
        for choice in question.choices if isinstance(outcome.value, tuple) else ():
            box = question.model_copy(update={"type": Kind.YES_NO, "choices": ()})
            trend = _answer(form, box, choice in question.chosen(outcome.value), interview.started_at, words)
            yield question.id, replace(trend, title=f"{choice.label}: {question.text}", is_one_choice=True)


def _answer(
    form: Form, question: Question, value: Value, at: datetime, words: ReportText, qualifier: str = ""
) -> Trend:
    answer = {"type": question.type, "value": value, "label": question.label_of(value)}
    label = qualified(words.value(answer), qualifier)
    steps, (low, high) = _steps(question, words.labels), span(question)
    levels = tuple(sorted(steps.values()))
    if steps:
        number, low, high = steps[value][0], levels[0][0], levels[-1][0]
    elif isinstance(value, tuple):
        number, low, high = len(value), 0, len(question.choices)
    else:
        number = int(value[:2]) * 60 + int(value[3:]) if isinstance(value, str) else float(value)
    return Trend(question.text, form.id, low, high, (Point(at, number, label),), levels, form.name, type=question.type)


def _steps(question: Question, labels: dict[str, str]) -> dict[object, tuple[float, str]]:
    """Choices stand at their points where those tell them apart, and otherwise in the form's order."""
    if question.type is Kind.YES_NO:
        return {False: (0, labels["no"]), True: (1, labels["yes"])}
    if question.type is not Kind.CHOICE:
        return {}
    choices = [choice for choice in question.choices if choice.scored]
    points = [choice.points for choice in choices if choice.points is not None]
    levels = points if len(set(points)) == len(choices) else range(len(choices))
    return {choice.value: (level, choice.label) for choice, level in zip(choices, levels, strict=True)}
