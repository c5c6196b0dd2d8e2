"""Conditions as forms write them, such as `falls = yes or pain >= 7`. REDCap's branching logic is a dialect of it."""

import re
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

from appliance.card.files import MAX_NESTING
from appliance.card.forms.form_cues import says_none
from appliance.card.problems import SlipError, quoted
from appliance.card.schedule.moments import read_time
from appliance.card.spelling import as_boolean, as_minutes, as_number, folded, suggestion
from appliance.domain.condition import ORDERINGS, Condition, Scalar, Test, Value
from appliance.domain.form import Kind, Question, Score

MAX_COMPARISONS = 200

_MAX_CHARACTERS = 10_000
_SPELLINGS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "=>": ">=", "=<": "<="}
_OPERATOR = "[<>!=]=|<>|=[<>]|[=<>≠≤≥]"
_TOKEN = re.compile(
    rf"""\s*+(?:(?P<mark>[()]|(?:and|or)(?=[\s(\[]))
    |(?:\[(?P<field>[^\]]++)\]|(?P<name>[\w.-]++))\s*+(?P<operator>{_OPERATOR})\s*+
     (?:["“„](?P<double>[^"“”]*)["“”]|['‘](?P<single>[^'’]*)['’]
       |(?P<bare>[^\s()\[=<>]++(?:\ (?!(?:and|or)\b)[^\s()\[=<>]++)*)))""",
    re.VERBOSE | re.IGNORECASE,
)
_SELF = "self"
_CURE = 'Write it like falls = yes, or pain >= 7 and walking = "Worse"'


def parse_condition(text: Any) -> Condition:
    unreadable = SlipError(f"the condition {quoted(text)} cannot be read", _CURE)
    if not isinstance(text, str):
        raise unreadable
    if len(text) > _MAX_CHARACTERS:
        raise SlipError(f"a condition is over the limit of {_MAX_CHARACTERS:,} characters", "Shorten it")
    tokens: deque[str | Condition] = deque()
    position, end = 0, len(text.rstrip())
    while position < end:
        if not (match := _TOKEN.match(text, position)):
            raise unreadable
        tokens.append(match["mark"].lower() if match["mark"] else _comparison(match))
        position = match.end()

    def joined(test: Test, depth: int) -> Condition:
        parts = []
        while True:
            parts.append(joined(Test.ALL, depth) if test is Test.ANY else single(depth))
            if not tokens or tokens[0] != test:
                return join(test, parts)
            tokens.popleft()

    def single(depth: int) -> Condition:
        if depth > MAX_NESTING:
            raise SlipError(f"a condition is nested past the limit of {MAX_NESTING} deep", "Use fewer brackets")
        token = tokens.popleft() if tokens else None
        if isinstance(token, Condition):
            return token
        if token == "(" and (inner := joined(Test.ANY, depth + 1)) and tokens and tokens.popleft() == ")":
            return inner
        raise unreadable

    condition = joined(Test.ANY, 0)
    if tokens:
        raise unreadable
    return condition


def join(test: Test, parts: list[Condition]) -> Condition:
    condition = parts[0] if len(parts) == 1 else Condition(test=test, parts=tuple(parts))
    if sum(1 for _ in condition.comparisons()) > MAX_COMPARISONS:
        raise SlipError(f"a condition is over the limit of {MAX_COMPARISONS} comparisons", "Shorten it")
    return condition


def parse_alert(content: Any, subject: str) -> Condition:
    """An answer, a list of answers, a threshold such as ">= 7", or a whole condition."""
    if isinstance(content, list) and 0 < len(content) <= MAX_COMPARISONS:
        return join(Test.ANY, [parse_alert(part, subject) for part in content])
    if isinstance(content, bool | int | float):
        return Condition(test=Test.EQUAL, subject=subject, value=content)
    if isinstance(content, str) and not re.search(_OPERATOR, content):
        if "|" in content:
            return parse_alert(content.split("|"), subject)
        return Condition(test=Test.EQUAL, subject=subject, value=_literal(content))
    if isinstance(content, str) and re.match(_OPERATOR, content.strip()):
        spelled_out = re.sub(rf"(^|\s(?:and|or)\s)(?=\s?(?:{_OPERATOR}))", rf"\1[{_SELF}]", content.strip(), flags=re.I)
        own = {"subject": subject}
        return rewritten(parse_condition(spelled_out), lambda c: c.model_copy(update=own) if c.subject == _SELF else c)
    return parse_condition(content)


def rewritten(condition: Condition, rewrite: Callable[[Condition], Condition]) -> Condition:
    """With each of its comparisons replaced."""
    if not condition.parts:
        return rewrite(condition)
    return condition.model_copy(update={"parts": tuple(rewritten(part, rewrite) for part in condition.parts)})


def _comparison(match: re.Match[str]) -> Condition:
    test = Test(_SPELLINGS.get(match["operator"], match["operator"]))
    value = _literal(match["double"] or match["single"] or match["bare"] or "")
    return Condition(test=test, subject=(match["field"] or match["name"]).strip(), value=value)


def _literal(text: str) -> Scalar | None:
    number = as_number(text)
    return (text.strip() or None) if number is None else number


def bind(condition: Condition, earlier: Mapping[str, Question | Score]) -> Condition:
    """With ids and values as the interview will have them. `earlier` is keyed by id in lower case."""
    return rewritten(condition, lambda comparison: _bound(comparison, earlier))


def _bound(condition: Condition, earlier: Mapping[str, Question | Score]) -> Condition:
    subject = earlier.get(condition.subject.lower())
    if subject is None:
        raise SlipError(
            f"its condition names {quoted(condition.subject)}, which is not asked before it",
            suggestion(condition.subject.lower(), earlier),
        )
    test, value = condition.test, condition.value
    if isinstance(subject, Question) and test in ORDERINGS and value is not None:
        if subject.type is Kind.TIME:
            return Condition(test=test, subject=subject.id, value=_time(value))
        if subject.type is Kind.DURATION and (minutes := as_minutes(value)) is not None:
            value = minutes
    if isinstance(subject, Score) or test in ORDERINGS:
        return _numeric(Condition(test=test, subject=subject.id, value=value), subject)
    return Condition(test=test, subject=subject.id, value=None if value is None else answer_to(subject, value))


def _numeric(condition: Condition, subject: Question | Score) -> Condition:
    value, compare = condition.value, ORDERINGS.get(condition.test)
    if isinstance(value, str | bool | tuple) or (value is None and compare):
        raise SlipError(f"its condition compares {quoted(subject.id)} with {quoted(value)}", "Compare it with a number")
    if isinstance(subject, Score) or compare is None or subject.type is Kind.MULTI:
        return condition
    if not subject.has_points:
        raise SlipError(f"the answers to {quoted(subject.id)} are not numbers", "Compare them with = or !=")
    if all(choice.points == choice.value for choice in subject.choices):
        return condition
    meant = [choice.value for choice in subject.choices if choice.scored and compare(choice.points, value)]
    if not meant:
        raise SlipError(f"no answer to {quoted(subject.id)} meets its condition", "Correct the number")
    return join(Test.ANY, [Condition(test=Test.EQUAL, subject=subject.id, value=answer) for answer in meant])


def answer_to(question: Question, written: Value) -> Value:
    """The value that someone means by "Yes", "7", "1 hour" or a choice's label."""
    found: Value | None = None
    possible = 'nothing but "", which means no answer: it is an open question'
    if question.type is Kind.YES_NO:
        found, possible = as_boolean(written), "yes or no"
    elif question.type is Kind.TIME:
        found = _time(written)
    elif question.type in (Kind.NUMBER, Kind.DURATION):
        number = (as_number if question.type is Kind.NUMBER else as_minutes)(written)
        possible = f"a {question.type} in its range"
        found = number if number is not None and question.allows(number) else None
    elif question.choices:
        choices = (*question.choices, *filter(None, [question.none_choice]))
        possible = ", ".join(quoted(choice.label) for choice in choices)
        agrees = as_boolean(written) if isinstance(written, str | bool) else None
        matches = (
            [c for c in choices if not isinstance(written, bool) and str(c.value) == str(written)]
            or [c for c in choices if c.label.casefold() == str(written).casefold()]
            or [c for c in choices if agrees is not None and as_boolean(c.label) == agrees]
            or [
                c
                for c in choices
                if c.value == written or (isinstance(written, str) and folded(c.label) == folded(written))
            ]
        )
        if matches and matches[0] != question.none_choice:
            found = matches[0].value
        elif question.type is Kind.MULTI and (matches or written == () or says_none(written)):
            found = ()
    if found is None:
        raise SlipError(f"{quoted(written)} is no answer to {quoted(question.id)}", f"Use {possible}")
    return found


def _time(written: Value) -> str:
    if isinstance(written, float):  # 22.30 has lost its nought by now.
        raise SlipError(f"{quoted(written)} is not a time of day", 'Write it with a colon, like "22:30"')
    return f"{read_time(written):%H:%M}"
