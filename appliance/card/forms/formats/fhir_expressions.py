"""Turns FHIRPath into a formula, once, as the form is read. No expression is run during an interview.

The library parses it, and takes each step that needs no answer. Where a path reaches an answer, it goes on with every
answer that can be given, and remembers which it was. So the formula is exact, and what cannot be followed is refused.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from appliance.card.forms.formats import fhirpath
from appliance.card.forms.formats.fhir_findings import (
    SLICES,
    Found,
    answers_of,
    as_found,
    by_case,
    has_member,
    identity,
    in_lower_case,
    is_multi,
    is_single,
    of_type,
    sliced,
    weights_of,
)
from appliance.card.forms.formats.fhir_outline import NUMBERS, Element, Place
from appliance.card.forms.formats.fhirpath import Node, known, plain
from appliance.card.forms.formulas import Budget, ExpressionError, combined
from appliance.card.problems import quoted
from appliance.domain.formula import COMPARISONS, LARGEST, Formula, Term

_OPERATORS = (*COMPARISONS, "+", "-", "*", "/", "mod", "and", "or")
_MATHEMATICS = ("not", "round", "floor", "ceiling", "truncate", "abs", "sqrt", "power")
_PATTERN_STEPS = 5000


@dataclass(frozen=True)
class _Scope:
    """`place` has the expression. Within a test of each element, such as `where`, finding nothing is no fault."""

    place: Place
    this: list[Found]
    is_test: bool = False

    def testing(self, found: Found) -> "_Scope":
        return _Scope(self.place, [replace(found, when=True)], is_test=True)


class Expressions:
    """`places` begin with the response itself. With `names_totals`, a total is named rather than written out."""

    def __init__(self, questionnaire: Any, places: list[Place], budget: Budget, *, names_totals: bool) -> None:
        self._places, self._budget, self._names_totals = places, budget, names_totals
        self._response = [Found(places[0].element)]
        self._constants = {"questionnaire": [Found(questionnaire)]} | dict.fromkeys(
            ("resource", "rootResource", "QuestionnaireResponse"), self._response
        )
        self._known: dict[tuple[Place, str], list[Found]] = {}
        self._begun: list[tuple[Place, str]] = []
        self._matchers: dict[str, Callable[[str], bool]] = {}

    def term(self, place: Place, expression: str) -> Term:
        try:
            return self._scalar(self._once(place, expression, self._response))
        except ExpressionError:
            raise
        except (RecursionError, ArithmeticError, TypeError, ValueError) as error:
            raise ExpressionError("is nested too deeply, or gives a function what it cannot take") from error

    def _once(self, place: Place, expression: str, context: list[Found]) -> list[Found]:
        key = place, expression
        if key in self._begun:
            raise ExpressionError("depends on itself")
        if key not in self._known:
            self._budget.spend_on_reading(expression)
            self._begun.append(key)
            try:
                # The outline has no answers to nest in, so a question's items are its own.
                node = fhirpath.parsed(re.sub(r"\banswer\.item\b", "item", expression))
                self._known[key] = self._find(node, _Scope(place, context))
            finally:
                self._begun.pop()
        return self._known[key]

    def _find(self, node: Node, scope: _Scope) -> list[Found]:
        findings = self._evaluated(node, scope)
        self._budget.spend(1 + len(findings))
        return findings

    def _evaluated(self, node: Node, scope: _Scope) -> list[Found]:
        while node["type"] in ("TermExpression", "InvocationTerm", "ParenthesizedTerm", "LiteralTerm"):
            node = node["children"][0]
        marks = node["terminalNodeText"]
        match node["type"], node.get("children", []):
            case "NumberLiteral" | "StringLiteral" | "BooleanLiteral" | "NullLiteral", _:
                return [Found(value) for value in fhirpath.stepped(None, node)]
            case "TimeLiteral", _:
                return [Found(node["text"].removeprefix("@T")[:5])]
            case "QuantityLiteral", [quantity]:
                if {place.unit for place in self._places} - {"", node["text"].lstrip("0123456789.").strip("'")}:
                    raise ExpressionError(f"would have to convert {quoted(node['text'])}")
                return [Found(float(quantity["terminalNodeText"][0]))]
            case "ThisInvocation", _:
                return scope.this
            case "ExternalConstantTerm", [constant]:
                name = constant["children"][0]["text"] if "children" in constant else constant["terminalNodeText"][1]
                return self._variable(name.strip("`'"), scope.place)
            case "MemberInvocation", [{"text": "QuestionnaireResponse"}]:
                return self._response
            case "MemberInvocation" | "FunctionInvocation", _:
                return self._step(scope.this, node, scope)
            case "InvocationExpression", [path, step]:
                return self._step(self._find(path, scope), step, scope)
            case "IndexerExpression", [path, index]:
                findings, position = self._find(path, scope), self._constant(index, scope)
                return sliced(sliced(findings, "skip", position) if position else findings, "first")
            case "PolarityExpression", [operand]:
                return as_found(combined("*", self._value(operand, scope), -1 if marks == ["-"] else 1))
            case "TypeExpression", [path, type_] if marks == ["as"]:
                return of_type(self._find(path, scope), type_["text"])
            case _, [left, right] if len(marks) == 1:
                return self._operation(marks[0], self._find(left, scope), self._find(right, scope))
        raise ExpressionError(f"uses {quoted(node.get('text') or ' '.join(marks))}, which is not supported")

    def _variable(self, name: str, place: Place) -> list[Found]:
        owner: Place | None = place
        while owner and name not in owner.variables:
            owner = owner.parent
        if owner:
            return self._once(owner, owner.variables[name], self._context(owner))
        if name != "context" and name not in self._constants:
            raise ExpressionError(f"needs {quoted(f'%{name}')}, which the form does not hold")
        return self._constants.get(name) or self._context(place)

    def _context(self, place: Place) -> list[Found]:
        return [Found(place.element)] if place.item and place.type == "group" else self._response

    def _operation(self, operator: str, left: list[Found], right: list[Found]) -> list[Found]:
        if operator == "|":
            if not all(found.is_fixed for found in left + right):
                raise ExpressionError("joins answers with |, which drops those that are equal")
            return list({identity(found): found for found in left + right}.values())
        if operator in ("~", "!~"):
            left, right = ([in_lower_case(found) for found in side] for side in (left, right))
            alike = combined("first", self._scalar(self._operation("=", left, right)), False)
            return as_found(alike if operator == "~" else combined("not", alike))
        # Of a question that takes several answers, people write = for "includes".
        if operator in ("in", "contains") or (operator in ("=", "!=") and is_multi(left)):
            sought, among = (self._scalar(left), right) if operator == "in" else (self._scalar(right), left)
            term = combined("or", *(combined("and", f.when, combined("=", self._own(f), sought)) for f in among))
            return as_found(combined("not", term) if operator == "!=" else term)
        if operator == "div":
            return as_found(combined("truncate", self._scalar(self._operation("/", left, right))))
        if operator not in _OPERATORS:
            raise ExpressionError(f"uses {quoted(operator)}, which is not supported")
        return as_found(self._budget.spend_on(combined(operator, self._scalar(left), self._scalar(right))))

    def _step(self, findings: list[Found], step: Node, scope: _Scope) -> list[Found]:
        self._budget.spend(len(findings))
        match step["type"], step.get("children"):
            case "MemberInvocation", [{"text": name}]:
                result = [each for found in findings for each in self._member(found, name, step)]
            case "FunctionInvocation", [{"children": [{"text": name}, *rest]}]:
                result = self._function(findings, name, rest[0]["children"] if rest else [], scope)
            case _:
                raise ExpressionError("cannot be read as FHIRPath")
        result = [found for found in result if found.when is not False]
        if not (result or scope.is_test or name == "iif"):
            raise ExpressionError(f"finds nothing in this form at {quoted(name)}")
        return result

    def _member(self, found: Found, name: str, step: Node) -> Iterator[Found]:
        thing = plain(found.thing)
        if isinstance(thing, Element) and name == "answer":
            is_own = thing.place.item and (thing.place, thing.place.item.calculation) == self._innermost_calculation()
            yield from (answer.only(found.when) for answer in answers_of(thing.place) if not is_own)
        elif isinstance(thing, Place):
            yield from [found] * has_member(thing, name)
        elif isinstance(thing, dict) and name[0].islower():
            yield from (Found(each, found.when, found.option) for each in fhirpath.stepped(found.thing, step))

    def _innermost_calculation(self) -> tuple[Place, str] | None:
        return next((key for key in reversed(self._begun) if key[0].item and key[1] == key[0].item.calculation), None)

    def _function(self, findings: list[Found], name: str, arguments: list[Node], scope: _Scope) -> list[Found]:
        match name, arguments:
            case "where", [test]:
                return self._where(findings, test, scope)
            case "select", [path]:
                return [each.only(found.when) for found in findings for each in self._find(path, scope.testing(found))]
            case "repeat", [path]:
                return self._repeated(findings, path, scope)
            case "descendants", []:
                return self._repeated(findings, known("item"), scope)
            case "answers", []:
                return self._function(
                    self._repeated(findings, known("item"), scope), "select", [known("answer")], scope
                )
            case "ordinal" | "weight", []:
                return [weight for found in findings for weight in weights_of(found)]
            case "combine" | "union", [other]:
                others = self._find(other, scope)
                return findings + others if name == "combine" else self._operation("|", findings, others)
            case "ofType" | "as", [{"text": type_}]:
                return of_type(findings, type_)
            case "iif", [test, then, *otherwise] if len(otherwise) < 2:
                inner = replace(scope, this=findings)
                holds, other = self._value(test, inner), otherwise[0] if otherwise else known("{}")
                if not isinstance(holds, Formula):
                    return self._find(then if holds else other, inner)
                return as_found(combined("if", holds, self._value(then, inner), self._value(other, inner)))
            case "exists", [test]:
                return self._function(self._where(findings, test, scope), "exists", [], scope)
            case "aggregate", [{"terminalNodeText": ["+"], "children": [left, right]}, start] if sorted(
                [left.get("text", ""), right.get("text", "")]
            ) == ["$this", "$total"]:
                return as_found(combined("+", self._summary(findings, "sum"), self._value(start, scope)))
            case "exists" | "hasValue" | "empty" | "count" | "sum" | "avg" | "min" | "max", []:
                return as_found(self._summary(findings, name))
        if name in _MATHEMATICS:
            return as_found(combined(name, self._scalar(findings), *(self._value(a, scope) for a in arguments)))
        if name not in (*SLICES, *fhirpath.FUNCTIONS, "matches"):
            raise ExpressionError(f"uses {quoted(f'{name}()')}, which is not supported")
        values = [self._constant(argument, scope) for argument in arguments]
        if name in SLICES:
            return sliced(findings, name, *values)
        return [each for found in findings for case in by_case(found) for each in self._called(case, name, values)]

    def _called(self, found: Found, name: str, values: list[Any]) -> list[Found]:
        thing = plain(found.thing)
        if isinstance(thing, Place) and name == "extension":
            return [found] * has_member(thing, name)
        if isinstance(thing, Place | Formula):
            if name == "toDecimal" or (name == "toInteger" and isinstance(thing, Place) and thing.type == "integer"):
                return [found]
            raise ExpressionError(f"applies {name}() to an answer that is not a choice")
        if name != "matches":
            return [replace(found, thing=each) for each in fhirpath.called(found.thing, name, values)]
        pattern = "".join(values)
        if pattern not in self._matchers:
            self._budget.spend(_PATTERN_STEPS)
            self._matchers[pattern] = fhirpath.matcher(pattern)
        self._budget.spend(len(thing) // 10)
        return [replace(found, thing=self._matchers[pattern](thing))]

    def _where(self, findings: list[Found], test: Node, scope: _Scope) -> list[Found]:
        """Authors often leave out the groups on the way to an item. Its link id says which they mean."""

        def passing(candidates: list[Found]) -> list[Found]:
            tested = (f.only(combined("first", self._value(test, scope.testing(f)), False)) for f in candidates)
            return [found for found in tested if found.when is not False]

        is_by_id = test["terminalNodeText"] == ["="] and test["children"][0].get("text") == "linkId"
        if (passed := passing(findings)) or scope.is_test or not is_by_id:
            return passed
        are_items = all(isinstance(plain(found.thing), Element) for found in findings)
        return passing([Found(place.element) for place in self._places[1:]]) if are_items else []

    def _repeated(self, findings: list[Found], path: Node, scope: _Scope) -> list[Found]:
        reached: dict[Any, Found] = {}
        waiting = list(findings)
        for found in waiting:
            for each in self._find(path, scope.testing(found)):
                if not (found.is_fixed and each.is_fixed):
                    raise ExpressionError("repeats a step that depends on the answers")
                if reached.setdefault(identity(each), each) is each:
                    waiting.append(each)
        return list(reached.values())

    def _summary(self, findings: list[Found], name: str) -> Term:
        self._budget.spend(5 * len(findings))
        if name in ("exists", "hasValue", "empty", "count"):
            present = [self._presence(found) for found in findings]
            if name == "count":
                return combined("+", *(combined("if", each, 1, 0) for each in present))
            return combined("not", combined("or", *present)) if name == "empty" else combined("or", *present)
        values = [combined("if", found.when, self._own(found), None) for found in findings]
        if name in ("min", "max"):
            return combined(name, *values)
        total = combined("+", 0, *(combined("first", value, 0) for value in values))
        return total if name == "sum" else combined("/", total, self._summary(findings, "count"))

    def _presence(self, found: Found) -> Term:
        if isinstance(found.thing, Place) and found.thing.is_asked:
            return combined("and", found.when, combined("exists", Formula(subject=found.thing.id)))
        is_open = isinstance(found.thing, Place | Formula)
        return combined("and", found.when, combined("exists", self._own(found))) if is_open else found.when

    def _value(self, node: Node, scope: _Scope) -> Term:
        return self._scalar(self._find(node, scope))

    def _constant(self, node: Node, scope: _Scope) -> Any:
        if isinstance(value := self._value(node, scope), Formula):
            raise ExpressionError("gives a function an argument that depends on the answers")
        return value

    def _scalar(self, findings: list[Found]) -> Term:
        if len(findings) == 1 and findings[0].when is True:
            return self._own(findings[0])
        self._budget.spend(5 * len(findings))
        if not is_single(findings):
            raise ExpressionError("has several values where it needs one")
        return combined("first", *(combined("if", found.when, self._own(found), None) for found in findings))

    def _own(self, found: Found) -> Term:
        """Its value, when it is there."""
        thing = plain(found.thing)
        if isinstance(thing, Formula | str) or (isinstance(thing, int | float) and abs(thing) < LARGEST):
            return thing
        if not isinstance(thing, Place):
            raise ExpressionError("takes an element, a date or a vast number for a value")
        if self._names_totals and not thing.is_asked and thing.type in NUMBERS:
            return Formula(subject=thing.id)
        if thing.item and thing.item.calculation:
            return self._scalar(self._once(thing, thing.item.calculation, self._response))
        if not thing.is_asked or thing.type not in (*NUMBERS, "time"):
            raise ExpressionError(f"needs {quoted(thing.id)}, which is {'in words' if thing.is_asked else 'not asked'}")
        answer = Formula(subject=thing.id)
        return answer if thing.minutes_per_unit == 1 else combined("/", answer, thing.minutes_per_unit)
