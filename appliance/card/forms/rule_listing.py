"""A form's alert rules and scores as the device understood them, for someone to check against the paper."""

from collections.abc import Iterator
from math import isfinite

from appliance.card.problems import quoted
from appliance.domain.condition import ORDERINGS, Condition, Test
from appliance.domain.form import Band, Form, Kind, Question, Score
from appliance.domain.scoring import full_span

_TESTS = {
    Test.EQUAL: "is",
    Test.UNEQUAL: "is not",
    Test.BELOW: "is below",
    Test.AT_MOST: "is at most",
    Test.ABOVE: "is above",
    Test.AT_LEAST: "is at least",
}
_TIME_TESTS = _TESTS | {Test.BELOW: "is before", Test.ABOVE: "is after"}


def describe_rules(form: Form) -> list[str]:
    """A line for each alert rule and each score. It is never empty, as having no alert is worth knowing too."""
    questions = {question.id: question for question in form.questions}
    alerts = [
        f"Alert ({question.severity}{', self-harm' * question.self_harm}) on {question.id} {quoted(question.text)}: "
        f"if {_in_words(question.alert_if, questions, question.id)}"
        for question in form.questions
        if question.alert_if
    ] + [
        f"Alert ({score.severity}) on the score {score.name}: if {_in_words(score.alert_if, questions, score.id)}"
        for score in form.scores
        if score.alert_if
    ]
    scores = ["; ".join(_score(form, score, questions)) for score in form.scores]
    return [*(alerts or ["No answer raises an alert"]), *scores]


def _in_words(condition: Condition, questions: dict[str, Question], own: str) -> str:
    subjects = {comparison.subject for comparison in condition.comparisons()}
    question = questions.get(min(subjects)) if len(subjects) == 1 else None
    name = "it" if subjects == {own} else min(subjects)
    if question and question.type is Kind.CHOICE and subjects == {own}:
        meant = [quoted(choice.label) for choice in question.choices if condition.holds({question.id: choice.value})]
        return f"{name} is {' or '.join(meant) or 'none of its choices'}"
    if condition.parts:
        parts = ((_in_words(part, questions, own), bool(part.parts)) for part in condition.parts)
        return f" {condition.test} ".join(f"({words})" if nested else words for words, nested in parts)
    return f"{name} {_comparison(condition, question)}"


def _comparison(condition: Condition, question: Question | None) -> str:
    test, value, kind = condition.test, condition.value, question.type if question else Kind.NUMBER
    if value is None:
        return "has no answer" if test is Test.EQUAL else "has any answer"
    if question and kind is Kind.MULTI:
        if test in ORDERINGS:
            return f"has a count of choices that {_TESTS[test]} {value}"
        if value == ():
            return "has no choice" if test is Test.EQUAL else "has any choice"
        return f"{'includes' if test is Test.EQUAL else 'does not include'} {quoted(question.label_of(value))}"
    if question and kind is Kind.CHOICE and test not in ORDERINGS:
        return f"{_TESTS[test]} {quoted(question.label_of(value))}"
    words = ("yes" if value else "no") if isinstance(value, bool) else f"{value}{' minutes' * (kind is Kind.DURATION)}"
    return f"{(_TIME_TESTS if kind is Kind.TIME else _TESTS)[test]} {words}"


def _score(form: Form, score: Score, questions: dict[str, Question]) -> Iterator[str]:
    low, high = full_span(form, score)
    span = f", from {low:g} to {high:g}" if isfinite(high - low) else ""
    verb = "the form's own formula of" if score.formula else "adds"
    yield f"Score {score.name}{' (recognised)' * score.inferred}{span}: {verb} {', '.join(score.items)}"
    items = [score.as_counted(questions[item]) for item in score.items if not score.formula]
    scales = {
        tuple((c.label, c.points) for c in item.choices): None
        for item in items
        if item.choices and item.type is not Kind.MULTI
    }
    for scale in scales:
        yield ", ".join(f"{quoted(label)} = {'missing' if n is None else f'{n:g}'}" for label, n in scale)
    if score.bands:
        yield f"bands {', '.join(map(_band, score.bands))}"


def _band(band: Band) -> str:
    if band.min is None or band.max is None:
        return f"{f'up to {band.max:g}' if band.min is None else f'{band.min:g}+'} {band.label}"
    return f"{band.min:g}-{band.max:g} {band.label}"
