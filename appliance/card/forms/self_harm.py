"""Finds the questions about suicide or self-harm in any form, and gives each its alert."""

import re
import tomllib
from collections.abc import Callable, Sequence, Set
from enum import Enum, auto
from functools import cache
from pathlib import Path
from typing import TypeAlias

from appliance.card.forms.conditions import join
from appliance.card.forms.form_cues import bare_words, declines, opts_out, says_never
from appliance.card.problems import quoted
from appliance.domain.condition import Condition, Test, Value
from appliance.domain.form import Choice, Kind, Question
from appliance.language.packs.rules import Cue, Part

# Takes the id of the question concerned, the cause and the cure.
Warn: TypeAlias = Callable[[str, str, str], None]

_DISOWNED = "not-self-harm"
_MARK_IT = 'Mark it as "Questions about self-harm" in docs/forms.md shows'
_ASK_IN_PERSON = "Give it an alert rule, or see that someone reads each answer"


class _Rules(Part, frozen=True):
    codes: frozenset[str]
    certain: Cue
    reversed: Cue
    doubtful: Cue
    suspected: Cue
    accidents: Cue


class _Sense(Enum):
    NONE = auto()
    SUSPECTED = auto()
    DIRECT = auto()
    REVERSED = auto()


@cache
def _rules() -> _Rules:
    return _Rules.model_validate(tomllib.loads(Path(__file__).with_name("self_harm.toml").read_text("utf-8")))


def _sense(text: str) -> _Sense:
    words, rules = bare_words(text), _rules()
    if rules.reversed.search(words):
        return _Sense.REVERSED
    if rules.certain.search(words):
        return _Sense.SUSPECTED if rules.doubtful.search(words) else _Sense.DIRECT
    return _Sense.SUSPECTED if rules.suspected.search(words) and not rules.doubtful.search(words) else _Sense.NONE


def is_about_self_harm(text: str, codes: Set[str] = frozenset()) -> bool:
    return bool(codes & _rules().codes) or _sense(text) in (_Sense.DIRECT, _Sense.REVERSED)


def may_be_about_self_harm(text: str) -> bool:
    return _sense(text) is not _Sense.NONE


def with_self_harm_alert(question: Question, codes: Set[str], before: Sequence[Question], warn: Warn) -> Question:
    """`before` are the questions just before it. An alert rule of the form's own is kept."""
    if _DISOWNED in codes or ("self_harm" in question.model_fields_set and not question.self_harm):
        return question
    named = [choice for choice in question.choices if _sense(choice.label) is _Sense.DIRECT]
    in_text = is_about_self_harm(question.text, codes)
    if not (question.self_harm or in_text or named):
        if _is_suspect(question, before):
            cause = f"{quoted(question.id)} may ask about self-harm, and is not treated so: {quoted(question.text)}"
            warn(question.id, cause, _MARK_IT)
        return question
    # In a list of things, only those that name it count. A scale of statements is no list: it starts with a denial.
    is_list = named and not in_text and not any(says_never(choice.label) for choice in named)
    rule = _any_of(question, named) if is_list else _rule(question, warn)
    if question.alert_if and rule and (missed := _missed(question, question.alert_if, rule)):
        cause = f"{quoted(question.id)} asks about self-harm, and its own rule raises no alert for {missed}"
        warn(question.id, cause, "Widen the rule, or remove it to alert on every such answer")
    if not (question.alert_if or rule):
        cause = f"{quoted(question.id)} asks about self-harm, and no answer to it raises an alert"
        warn(question.id, cause, _ASK_IN_PERSON if question.closed else "Make it a yes/no question")
    return question.model_copy(update={"self_harm": True, "alert_if": question.alert_if or rule})


def _is_suspect(question: Question, before: Sequence[Question]) -> bool:
    new_intro = question.intro if question.intro and all(question.intro != other.intro for other in before) else ""
    if _sense(question.id) is _Sense.DIRECT or is_about_self_harm(new_intro):
        return True
    context = bare_words(" ".join(each.text[:400] for each in (*before, question)))
    return may_be_about_self_harm(question.text) and not _rules().accidents.search(context)


def _rule(question: Question, warn: Warn) -> Condition | None:
    """Every answer but a plain denial."""
    is_reversed = _sense(question.text) is _Sense.REVERSED
    if question.type is Kind.YES_NO:
        return Condition(test=Test.EQUAL, subject=question.id, value=not is_reversed)
    if question.type is Kind.NUMBER and not is_reversed:
        return Condition(test=Test.ABOVE, subject=question.id, value=_whole(question.min or 0))
    offered = [choice for choice in question.choices if not declines(choice.label)]
    never = [choice for choice in offered if says_never(choice.label)]
    if is_reversed:
        return _any_of(question, never)
    steps = [choice for choice in offered if not opts_out(choice.label)]
    if question.type is Kind.CHOICE and steps and not never:
        never = [min(steps, key=lambda choice: choice.points or 0)]
        if not (question.alert_if or re.match(r"\d+$", never[0].label)):
            cause = f"{quoted(question.id)} asks about self-harm, and {quoted(never[0].label)} is taken to mean no"
            warn(question.id, cause, "If that is wrong, put the answer that means no first, with the lowest number")
    return _any_of(question, [choice for choice in offered if choice not in never])


def _whole(number: float) -> float:
    return number if number % 1 else int(number)


def _any_of(question: Question, choices: Sequence[Choice]) -> Condition | None:
    others = [choice for choice in question.choices if choice not in choices]
    if question.type is Kind.CHOICE and len(others) == 1 < len(choices):
        return Condition(test=Test.UNEQUAL, subject=question.id, value=others[0].value)
    parts = [Condition(test=Test.EQUAL, subject=question.id, value=choice.value) for choice in choices]
    return join(Test.ANY, parts) if parts else None


def _missed(question: Question, own: Condition, expected: Condition) -> str:
    """The worrying answers that the form's own rule lets pass, in words."""
    answers: dict[Value, str] = {True: "yes", False: "no"} if question.type is Kind.YES_NO else {}
    answers |= {(c.value,) if question.type is Kind.MULTI else c.value: c.label for c in question.choices}
    return ", ".join(
        quoted(label)
        for value, label in answers.items()
        if expected.holds({question.id: value}) and not own.holds({question.id: value})
    )
