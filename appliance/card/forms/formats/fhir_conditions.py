"""When a FHIR item is asked: its enableWhen, or an enableWhenExpression that only compares answers."""

import re
from collections import deque
from collections.abc import Mapping
from typing import Any, NamedTuple

from appliance.card.files import MAX_NESTING
from appliance.card.forms.conditions import MAX_COMPARISONS, join
from appliance.card.forms.formats.fhir_answers import Offer
from appliance.card.forms.formats.fhir_parts import Coding, EnableWhen, Item
from appliance.card.problems import SlipError, quoted
from appliance.domain.condition import ORDERINGS, Condition, Test
from appliance.domain.form import Kind

_MAX_CHARACTERS = 10_000
_OPPOSITES = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_LITERAL = r"'[^']*+'|true\b|false\b|@T[\d:]++|-?\d{1,15}(?:\.\d{1,15})?(?:\ ?'[^']*+')?"
_OPERATOR = r"[<>]=?|!?[=~]"
# The steps from an answer to its value, which every author spells differently.
# A group is atomic where it could be possessive, as Python before 3.11.5 gets possessive groups wrong.
_TO_VALUE = r"(?>(?:\.?(?:value[A-Za-z]*+|code\b|display\b|first\(\)|(?:ofType|as)\(\w++\)))*)"
_TOKEN = re.compile(
    rf"""\s*+(?:(?P<mark>[()]|\.not\(\)|(?:and|or)\b)
    |(?:%(?:resource|context|rootResource)\.|QuestionnaireResponse\.)?
     (?:(?:item|repeat\(item\)|descendants\(\))(?:\.where\(\s*linkId\s*=\s*'(?P<item>[^']*+)'\s*\))?(?:\.first\(\))?\.
        |answer\.(?=item))+
     answer{_TO_VALUE}
     (?:\.(?P<where>where|exists)\(\s*(?:\$this)?{_TO_VALUE}\s*(?P<inner>{_OPERATOR})\s*(?P<sought>{_LITERAL})\s*\)
        (?:\.(?P<found>exists|empty)\(\))?
       |\.(?P<presence>exists|hasValue|empty)\(\)
       |\s*+(?P<operator>{_OPERATOR}|contains\b)\s*+(?P<value>{_LITERAL})
       |\s++in\s*+\((?P<values>(?:\s*+(?:{_LITERAL})\s*+\|?)+)\))?)""",
    re.VERBOSE,
)


class _Truth(NamedTuple):
    """In FHIRPath, a comparison with a missing answer is neither true nor false, so each side is kept."""

    holds: Condition
    fails: Condition

    def negated(self) -> "_Truth":
        return _Truth(self.fails, self.holds)


class Enablement:
    """`offers` and `minutes_per_unit` are by link id. They fill as the form is read."""

    def __init__(self, offers: Mapping[str, Offer], minutes_per_unit: Mapping[str, float]) -> None:
        self._offers, self._minutes_per_unit = offers, minutes_per_unit

    def of(self, item: Item, variables: Mapping[str, str]) -> Condition | None:
        if expression := item.extended("sdc-questionnaire-enableWhenExpression"):
            text = expression.get("expression", "") if isinstance(expression, dict) else expression
            return self._expression(_expanded(str(text), variables))
        parts = [self._rule(rule) for rule in item.enable_when[: MAX_COMPARISONS + 1]]
        return join(Test.ANY if item.enable_behavior == "any" else Test.ALL, parts) if parts else None

    def _rule(self, rule: EnableWhen) -> Condition:
        kind, value = rule.typed("answer")
        if rule.operator == "exists":
            answered = self._answered(rule.question)
            return answered.holds if value else answered.fails
        if kind == "Coding":
            value = Coding.read(value).code or Coding.read(value).display
        elif kind == "Quantity" and isinstance(value, dict):
            value = value.get("value")
        return self._comparison(rule.question, rule.operator, value)

    def _comparison(self, link_id: str, operator: str, value: Any) -> Condition:
        offer, is_number = self._offers.get(link_id), isinstance(value, int | float)
        if offer and not (operator in ORDERINGS and is_number):
            value = next((kept for kept, option in offer.options if value in (option.code, option.label)), None)
        elif is_number:
            value = value * self._minutes_per_unit[link_id] if link_id in self._minutes_per_unit else value
        if operator not in _OPPOSITES or not isinstance(value, int | float | str):
            raise SlipError(f"its condition on {quoted(link_id)} cannot be met aloud", "Correct its enableWhen")
        return Condition(test=Test(operator), subject=link_id, value=value)

    def _answered(self, link_id: str) -> _Truth:
        """With no box ticked, FHIR has no answer."""
        truth = _Truth(*(Condition(test=test, subject=link_id) for test in (Test.UNEQUAL, Test.EQUAL)))
        if (offer := self._offers.get(link_id)) and offer.type is Kind.MULTI:
            ticked = _Truth(*(Condition(test=test, subject=link_id, value=()) for test in (Test.UNEQUAL, Test.EQUAL)))
            return _joined(Test.ALL, [truth, ticked])
        return truth

    def _expression(self, text: str) -> Condition:
        unreadable = SlipError(f"its condition {quoted(text)} does more than compare answers", "Write it as enableWhen")
        tokens: deque[str | _Truth] = deque()
        position, end = 0, len(text.rstrip())
        while position < end:
            match = _TOKEN.match(text, position)
            if not match or not (match["mark"] or match["item"]):
                raise unreadable
            tokens.append(match["mark"] or self._test(match))
            position = match.end()

        def joined(test: Test, depth: int) -> _Truth:
            parts = []
            while True:
                parts.append(joined(Test.ALL, depth) if test is Test.ANY else single(depth))
                if not tokens or tokens[0] != test:
                    return _joined(test, parts)
                tokens.popleft()

        def single(depth: int) -> _Truth:
            token = tokens.popleft() if tokens and depth <= MAX_NESTING else None
            if token == "(":
                token = joined(Test.ANY, depth + 1)
                if not tokens or tokens.popleft() != ")":
                    raise unreadable
            if not isinstance(token, _Truth):
                raise unreadable
            while tokens and tokens[0] == ".not()":
                tokens.popleft()
                token = token.negated()
            return token

        truth = joined(Test.ANY, 0)
        if tokens:
            raise unreadable
        return truth.holds

    def _test(self, match: re.Match[str]) -> _Truth:
        link_id = match["item"]
        if match["presence"]:
            return self._answered(link_id).negated() if match["presence"] == "empty" else self._answered(link_id)
        if match["values"]:
            return _joined(Test.ANY, [self._compared(link_id, "=", v) for v in re.findall(_LITERAL, match["values"])])
        if not (match["where"] or match["operator"] in ("contains", "~", "!~")):
            return self._compared(link_id, match["operator"] or "=", match["value"] or "true")
        # A search, unlike a comparison, fails plainly where there is no answer.
        found = self._compared(link_id, match["inner"] or "=", match["sought"] or match["value"])
        truth = _Truth(found.holds, join(Test.ANY, [found.fails, Condition(test=Test.EQUAL, subject=link_id)]))
        return truth.negated() if match["found"] == "empty" or match["operator"] == "!~" else truth

    def _compared(self, link_id: str, operator: str, literal: str) -> _Truth:
        operator, answered = operator.replace("~", "="), Condition(test=Test.UNEQUAL, subject=link_id)
        sides = (self._comparison(link_id, each, _value(literal)) for each in (operator, _OPPOSITES[operator]))
        return _Truth(*(join(Test.ALL, [answered, side]) if side.test is Test.UNEQUAL else side for side in sides))


def _joined(test: Test, parts: list[_Truth]) -> _Truth:
    other = Test.ANY if test is Test.ALL else Test.ALL
    return _Truth(join(test, [part.holds for part in parts]), join(other, [part.fails for part in parts]))


def _value(literal: str) -> bool | float | str:
    if literal in ("true", "false"):
        return literal == "true"
    if number := re.match(r"-?[\d.]+", literal):
        return float(number[0]) if "." in number[0] else int(number[0])
    return literal.strip("'").removeprefix("@T")


def _expanded(text: str, variables: Mapping[str, str]) -> str:
    """With each %variable written out. One that is more than a path keeps its parts together."""

    def written_out(match: re.Match[str]) -> str:
        value = variables.get(match[1], match[0])[:_MAX_CHARACTERS]
        return f"({value})" if re.search(r"\s(?:and|or)\s|[=<>~](?![^()]*\))", value) else value

    for _ in range(MAX_NESTING):
        if len(text) > _MAX_CHARACTERS:
            raise SlipError(f"a condition is over the limit of {_MAX_CHARACTERS:,} characters", "Shorten it")
        text, before = re.sub(r"%(\w+)", written_out, text), text
        if text == before:
            break
    return text
