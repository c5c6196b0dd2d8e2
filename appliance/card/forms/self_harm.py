"""Finds the questions about suicide or self-harm in any form, and gives each its alert."""

import re
import tomllib
from collections.abc import Callable, Sequence
from enum import Enum, auto
from functools import cache
from pathlib import Path
from typing import TypeAlias

from appliance.card.forms.clues import Clues
from appliance.card.forms.conditions import join
from appliance.card.forms.denials import denials, denying_number, is_affirmation, is_denial, is_period, is_refusal
from appliance.card.forms.form_cues import bare_words
from appliance.card.problems import SlipError, quoted
from appliance.domain.condition import Condition, Test, Value
from appliance.domain.form import Choice, Kind, Question
from appliance.language.packs.rules import Cue, Part

# Takes the id of the question concerned, the cause and the cure.
Warn: TypeAlias = Callable[[str, str, str], None]

MARK, DISOWNED = "self-harm", "not-self-harm"
_MARK_IT = 'Mark it as "Questions about self-harm" in docs/forms.md shows'
_WORDS_BEFORE = 4


class _Rules(Part, frozen=True):
    codes: frozenset[str]
    certain: Cue
    reversed: Cue
    turning: Cue
    doubtful: Cue
    suspected: Cue
    accidents: Cue


class _Sense(Enum):
    NONE = auto()
    SUSPECTED = auto()
    DIRECT = auto()  # Yes is the worrying answer.
    REVERSED = auto()  # No is.
    TWO_EDGED = auto()  # Either may be: "You haven't thought of suicide?"


_ABOUT_IT = (_Sense.DIRECT, _Sense.REVERSED, _Sense.TWO_EDGED)


@cache
def _rules() -> _Rules:
    return _Rules.model_validate(tomllib.loads(Path(__file__).with_name("self_harm.toml").read_text("utf-8")))


def _sense(text: str) -> _Sense:
    words, rules = bare_words(text), _rules()
    direct, reverse = rules.certain.search(words), rules.reversed.search(words)
    first = min(filter(None, [direct, reverse]), key=lambda match: match.start(), default=None)
    if first is None:
        return _Sense.SUSPECTED if rules.suspected.search(words) and not rules.doubtful.search(words) else _Sense.NONE
    if rules.doubtful.search(words):
        return _Sense.SUSPECTED if direct else _Sense.NONE
    if direct and reverse and (direct.end() <= reverse.start() or reverse.end() <= direct.start()):
        return _Sense.TWO_EDGED
    start = first.start() - len(" ".join(words[: first.start()].split()[-_WORDS_BEFORE:])) - 1
    if any(start <= turn.start() < first.start() for turn in rules.turning.finditer(words)):
        return _Sense.REVERSED if first is direct and is_denial(text) and "?" not in text else _Sense.TWO_EDGED
    return _Sense.DIRECT if first is direct else _Sense.REVERSED


def is_about_self_harm(text: str, clues: Clues | None = None) -> bool:
    clues = clues or Clues()
    return bool(clues.codes & _rules().codes) or _sense(_whole_question(text, clues.heading)) in _ABOUT_IT


def may_be_about_self_harm(text: str) -> bool:
    return _sense(text) is not _Sense.NONE


def is_self_harm_item(id_: str, text: str, clues: Clues) -> bool:
    """For one that cannot be asked, of which little may have been read."""
    is_named = _sense(id_) is _Sense.DIRECT or re.search(r"phq.*(?<![1-9])9$", id_, re.IGNORECASE)
    is_found = is_named or is_about_self_harm(text, clues) or any(map(_names_it, clues.other_words))
    return bool(is_found) and DISOWNED not in clues.codes


def _whole_question(text: str, heading: str) -> str:
    return f"{heading} {text}" if heading and (not text or is_period(text)) else text


def _names_it(label: str) -> bool:
    return _sense(label) in _ABOUT_IT and bool(_rules().certain.search(bare_words(label)))


def with_self_harm_alert(question: Question, clues: Clues, before: Sequence[Question], warn: Warn) -> Question:
    """`before` are the questions just before it. An alert rule of the form's own is kept, if it can do any good."""
    if DISOWNED in clues.codes or ("self_harm" in question.model_fields_set and not question.self_harm):
        return question
    asked = question.model_copy(update={"text": _whole_question(question.text, question.intro or clues.heading)})
    named = [choice for choice in question.choices if _names_it(choice.label)]
    in_text = is_about_self_harm(asked.text, clues)
    if not (question.self_harm or in_text or named):
        if _is_suspect(question, before):
            cause = f"{quoted(question.id)} may ask about self-harm, and is not treated so: {quoted(question.text)}"
            warn(question.id, cause, _MARK_IT)
        return question
    # In a list of things, only those that name it count. A scale of statements is no list: one of them denies it.
    is_scale = question.type is Kind.CHOICE and any(_sense(choice.label) is not _Sense.DIRECT for choice in named)
    if named and not (in_text or is_scale or question.self_harm):
        rule = _any_of(question, [c for c in question.choices if may_be_about_self_harm(c.label) and _admits(c)])
    else:
        rule = _rule(asked)
    if rule is None:
        rule = Condition(test=Test.UNEQUAL, subject=question.id)
        if not question.alert_if:
            cause = f"{quoted(question.id)} asks about self-harm and has no plain denial, so every answer alerts"
            warn(question.id, cause, 'Ask it so that "No" or "Never" is the safe answer, or give it an alert rule')
    elif question.alert_if:
        _compare(question, question.alert_if, rule, warn)
    return question.model_copy(update={"self_harm": True, "alert_if": question.alert_if or rule})


def _admits(choice: Choice) -> bool:
    return not is_denial(choice.label) and _sense(choice.label) is not _Sense.REVERSED


def _is_suspect(question: Question, before: Sequence[Question]) -> bool:
    new_intro = question.intro if question.intro and all(question.intro != other.intro for other in before) else ""
    if _sense(question.id) is _Sense.DIRECT or is_about_self_harm(new_intro):
        return True
    context = bare_words(" ".join(each.text[:400] for each in (*before, question)))
    return may_be_about_self_harm(question.text) and not _rules().accidents.search(context)


def _rule(question: Question) -> Condition | None:
    """Every answer but a plain denial, or None where no answer is surely that."""
    sense = _sense(question.text)
    is_reversed = sense is _Sense.REVERSED
    if sense is _Sense.TWO_EDGED:
        return None
    if question.type is Kind.YES_NO:
        return Condition(test=Test.EQUAL, subject=question.id, value=not is_reversed)
    if question.type is Kind.NUMBER:
        number = None if is_reversed else denying_number(question)
        if number is None or not question.allows(number):
            return None
        test = Test.ABOVE if number == (question.min or 0) else Test.UNEQUAL
        return Condition(test=test, subject=question.id, value=number)
    safe = [choice for choice in question.choices if is_affirmation(choice.label)] if is_reversed else denials(question)
    if not safe and (is_reversed or question.type is not Kind.MULTI):
        return None
    return _any_of(question, [c for c in question.choices if c not in safe and not is_refusal(c.label)])


def _any_of(question: Question, choices: Sequence[Choice]) -> Condition | None:
    others = [choice for choice in question.choices if choice not in choices]
    if question.type is Kind.CHOICE and len(others) == 1 < len(choices):
        return Condition(test=Test.UNEQUAL, subject=question.id, value=others[0].value)
    parts = [Condition(test=Test.EQUAL, subject=question.id, value=choice.value) for choice in choices]
    return join(Test.ANY, parts) if parts else None


def _compare(question: Question, own: Condition, expected: Condition, warn: Warn) -> None:
    """Names the worrying answers that the form's own rule lets pass, and raises if that is all of them."""
    answers: dict[Value, str] = {True: "yes", False: "no"} if question.type is Kind.YES_NO else {}
    answers |= {(c.value,) if question.type is Kind.MULTI else c.value: c.label for c in question.choices}
    worrying = [value for value in answers if expected.holds({question.id: value})]
    if missed := [quoted(answers[value]) for value in worrying if not own.holds({question.id: value})]:
        cause = f"{quoted(question.id)} asks about self-harm, and its own rule raises no alert for {', '.join(missed)}"
        cure = "Widen the rule, or remove it to alert on every such answer"
        if len(missed) == len(worrying) and all(each.subject == question.id for each in own.comparisons()):
            raise SlipError(cause, f"{cure}. If the rule is right, set self_harm to false")
        warn(question.id, cause, cure)
