"""Turns an XLSForm's XPath into a formula. With a few words respelled, Python's parser reads it. Nothing is run."""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from appliance.card.forms.formulas import Budget, ExpressionError, combined, is_number, table
from appliance.card.problems import quoted
from appliance.domain.form import Kind, Scalar
from appliance.domain.formula import Formula, Term

_TOKEN = re.compile(
    r"""\s*+(?:\$\{\s*(?P<field>[^{}\s]++)\s*\}
    |(?P<text>['‘’][^'‘’]*+['‘’]|["“”][^"“”]*+["“”])
    |(?P<number>\d{1,15}(?:\.\d{0,15})?|\.\d{1,15})
    |(?P<mark>(?:and|or|div|mod)\b|[<>!]=|[-+*=<>(),]|\.(?![./]))
    |(?P<function>[a-z][a-z:-]*+)(?=\s*\())""",
    re.VERBOSE,
)
_SPELLINGS = {"=": "==", "div": "/", "mod": "%"}
_OPERATORS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Mod: "mod", ast.And: "and", ast.Or: "or",
    ast.Eq: "=", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=",
}  # fmt: skip
_FUNCTIONS = {"coalesce": "first", "int": "truncate", "pow": "power"} | {
    name: name for name in ("round", "abs", "sqrt", "min", "max")
}


@dataclass(frozen=True)
class Field:
    """A question that is asked. `codes` has each choice's name, by the value that the interview keeps for it."""

    name: str
    type: Kind
    codes: Mapping[Scalar, Scalar]


def as_code(text: str) -> Scalar:
    return int(text) if re.fullmatch(r"0|-?[1-9]\d{0,8}", text) else text


class Expressions:
    """`fields` and `calculations` are by name. An empty answer has no value, and a comparison with it is false."""

    def __init__(self, fields: Mapping[str, Field], calculations: Mapping[str, str]) -> None:
        self._fields, self._calculations, self._budget = fields, calculations, Budget()
        self._known: dict[tuple[str, bool], Term] = {}

    def calculated(self, name: str) -> Term:
        return self._guarded(lambda: self._reference(name, by_name=False))

    def truth(self, expression: str, own: str) -> Term:
        """It names a total rather than repeat it. `own` is the field that a dot stands for."""
        return self._guarded(lambda: self._truth(self._parsed(expression, own), by_name=True))

    def _guarded(self, read: Callable[[], Term]) -> Term:
        try:
            return read()
        except RecursionError as error:
            raise ExpressionError("depends on itself, or is nested too deeply") from error

    def _parsed(self, expression: str, own: str) -> ast.expr:
        self._budget.spend_on_reading(expression)
        words, position = [], 0
        while position < len(expression.rstrip()):
            if not (match := _TOKEN.match(expression, position)):
                raise ExpressionError(f"cannot be read from {quoted(expression[position:])}")
            position, token = match.end(), match[match.lastgroup or 0]
            if match["field"] or token == ".":
                words.append(f"[{match['field'] or own!r}]")
            elif match["text"] or match["number"]:
                words.append(repr(token[1:-1] if match["text"] else float(token)))
            else:
                words.append(f"f_{re.sub('[:-]', '_', token)}" if match["function"] else _SPELLINGS.get(token, token))
        try:
            return ast.parse(" ".join(words), mode="eval").body
        except (SyntaxError, ValueError, MemoryError) as error:  # The last is how Python says "too deep".
            raise ExpressionError("cannot be read as XPath") from error

    def _reference(self, name: str, *, by_name: bool) -> Term:
        if name in self._calculations:
            if (name, by_name) not in self._known:
                node = self._parsed(self._calculations[name], name)
                term = self._value(node, by_name=False)
                if by_name:
                    term = Formula(subject=name) if is_total(term) else self._value(node, by_name=True)
                self._known[name, by_name] = term
            return self._known[name, by_name]
        field = self._field(name)
        if field.type in (Kind.OPEN, Kind.MULTI, Kind.TIME):
            raise ExpressionError(f"takes the answer to {quoted(name)} for a number or a code")
        return table(name, list(field.codes), [*field.codes.values(), None]) if field.codes else Formula(subject=name)

    def _field(self, name: str) -> Field:
        if name not in self._fields:
            raise ExpressionError(f"needs {quoted(name)}, which is not asked")
        return self._fields[name]

    def _value(self, node: ast.expr, *, by_name: bool) -> Term:
        def value(part: ast.expr) -> Term:
            return self._value(part, by_name=by_name)

        match node:
            case ast.Constant(float(number)):
                return number if number % 1 else int(number)
            case ast.Constant(str(text)):
                return as_code(text) if text else None
            case ast.List([ast.Constant(str(name))]):
                return self._reference(name, by_name=by_name)
            case ast.UnaryOp(ast.USub(), operand):
                return combined("*", value(operand), -1)
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return self._budget.spend_on(combined(_OPERATORS[type(operator)], value(left), value(right)))
            case ast.BoolOp(joining, parts):
                return combined(_OPERATORS[type(joining)], *(self._truth(part, by_name=by_name) for part in parts))
            case ast.Compare(left, [comparison], [right]):
                return self._comparison(_OPERATORS[type(comparison)], left, right, by_name=by_name)
            case ast.Call(ast.Name(name), arguments):
                return self._function(name.removeprefix("f_").replace("_", "-"), arguments, by_name=by_name)
        raise ExpressionError("cannot be read as XPath")

    def _truth(self, node: ast.expr, *, by_name: bool) -> Term:
        """A bare field is true if it is not empty."""
        match node:
            case ast.List([ast.Constant(str(name))]) if name in self._fields:
                field, answered = self._fields[name], combined("exists", Formula(subject=name))
                if field.type is Kind.MULTI:
                    return combined("or", *(self._selected(field, code) for code in field.codes.values()))
                return combined("exists", self._reference(name, by_name=by_name)) if field.codes else answered
        return combined("first", self._value(node, by_name=by_name), False)

    def _comparison(self, operator: str, left: ast.expr, right: ast.expr, *, by_name: bool) -> Term:
        if operator == "!=":
            return combined("not", self._comparison("=", left, right, by_name=by_name))
        match operator, left, right:
            case "=", ast.List([ast.Constant(name)]), ast.Constant("") if name in self._fields:
                return combined("not", self._truth(left, by_name=by_name))
            case "=", _, ast.Constant(""):
                return combined("not", combined("exists", self._value(left, by_name=by_name)))
            case "=", ast.List([ast.Constant(str(name))]), _ if self._is_multi(name):
                return self._function("selected", [left, right], by_name=by_name)
            case "=", ast.Call(ast.Name("f_count_selected")), _:  # A condition can only order a multi's count.
                return combined("and", *(self._comparison(o, left, right, by_name=by_name) for o in ("<=", ">=")))
            case ">" | "=", ast.Call(ast.Name("f_string_length"), [ast.List() as field]), ast.Constant(0):
                filled = self._truth(field, by_name=by_name)
                return filled if operator == ">" else combined("not", filled)
        sides = (self._value(side, by_name=by_name) for side in (left, right))
        return combined("first", combined(operator, *sides), False)

    def _is_multi(self, name: str) -> bool:
        return name in self._fields and self._fields[name].type is Kind.MULTI

    def _function(self, name: str, arguments: list[ast.expr], *, by_name: bool) -> Term:
        match name, arguments:
            case "true" | "false", []:
                return name == "true"
            case "not", [part]:
                return combined("not", self._truth(part, by_name=by_name))
            case "if", [test, then, otherwise]:
                results = (self._value(part, by_name=by_name) for part in (then, otherwise))
                return combined("if", self._truth(test, by_name=by_name), *results)
            case "selected", [ast.List([ast.Constant(str(field))]), code] if self._is_multi(field):
                return self._selected(self._fields[field], self._value(code, by_name=by_name))
            case "selected", [left, right]:
                return self._comparison("=", left, right, by_name=by_name)
            case "count-selected", [ast.List([ast.Constant(str(field))])] if self._is_multi(field):
                return combined("first", Formula(subject=field), 0)
            case "number", [part]:
                term = self._value(part, by_name=by_name)
                return term if is_number(term) else combined("+", term, 0)
        if name not in _FUNCTIONS or not arguments:
            raise ExpressionError(f"uses {quoted(f'{name}()')}, which is not supported")
        return combined(_FUNCTIONS[name], *(self._value(part, by_name=by_name) for part in arguments))

    def _selected(self, field: Field, code: Term) -> Term:
        if isinstance(code, Formula) or code is None or code not in field.codes:
            raise ExpressionError(f"looks for {quoted(code)}, which is no choice of {quoted(field.name)}")
        return table(field.name, [code], [True, False])


def is_total(term: Term) -> bool:
    """As against a step on the way, such as a reversed item, or a word for a range."""
    if not isinstance(term, Formula) or not is_number(term):
        return False
    return len(set(term.subjects())) > 1 or (
        term.size > 1 and any(isinstance(p, Formula) and p.keys for p in term.parts)
    )
