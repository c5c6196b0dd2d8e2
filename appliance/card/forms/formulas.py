"""Builds formulas for the importers. Whatever hangs on one question alone is worked out at once, into a table."""

from collections.abc import Iterable, Sequence
from typing import Any

from appliance.card.forms.conditions import join
from appliance.card.problems import SlipError
from appliance.domain.condition import Condition, Test, Value
from appliance.domain.formula import COMPARISONS, Formula, Term, applied

MAX_CHARACTERS = 20_000

_MAX_STEPS = 300_000
_MAX_SIZE = 3000
_MAX_DEPTH = 40
_IN_ANY_ORDER = ("+", "and", "or", "min", "max")
_OPPOSITES = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}


class ExpressionError(SlipError):
    """The cause goes on from "its calculation" or "its condition"."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause, "Correct or simplify it")


class Budget:
    """The work that all of one form's expressions may take. It is counted, so that every machine decides alike."""

    def __init__(self) -> None:
        self._left = _MAX_STEPS

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise ExpressionError("goes past the work that a form's expressions may take")

    def spend_on(self, term: Term) -> Term:
        self.spend(1 + len(term.parts) // 4 if isinstance(term, Formula) else 1)
        return term

    def spend_on_reading(self, expression: str) -> None:
        if len(expression) > MAX_CHARACTERS:
            raise ExpressionError(f"is over the limit of {MAX_CHARACTERS:,} characters")
        self.spend(len(expression))


def table(subject: str, keys: Sequence[Value], results: Sequence[Term]) -> Term:
    """`results` has one for each key, and last the one for any other answer, or for none."""
    if len(set(results)) == 1:
        return results[0]
    return Formula(subject=subject, keys=tuple(keys), parts=tuple(results))


def combined(operation: str, *terms: Term) -> Term:
    if not any(isinstance(term, Formula) for term in terms):
        return applied(operation, terms)
    if folded := _as_one_table(operation, terms):
        return folded[0]
    parts = _choices_left(terms) if operation == "if" else list(terms)
    if operation in _IN_ANY_ORDER:
        parts = _gathered(operation, terms)
    if operation == "first":
        parts = [part for part in parts if part is not None]
    if operation in ("and", "or"):
        decisive = operation == "or"
        if any(part is decisive for part in parts):
            return decisive
        parts = [part for part in parts if part is not (not decisive)] or [not decisive]
    if len(parts) == 1 and operation in (*_IN_ANY_ORDER, "if", "first"):
        return parts[0]
    formula = Formula(operation=operation, parts=tuple(parts))
    if formula.size > _MAX_SIZE or formula.depth > _MAX_DEPTH:
        raise ExpressionError("has too many parts")
    return formula


def _as_one_table(operation: str, terms: Sequence[Term]) -> list[Term]:
    first, *others = (term for term in terms if isinstance(term, Formula))
    if not first.keys or any((other.subject, other.keys) != (first.subject, first.keys) for other in others):
        return []
    rows = ([term.parts[n] if isinstance(term, Formula) else term for term in terms] for n in range(len(first.parts)))
    return [table(first.subject, first.keys, [applied(operation, row) for row in rows])]


def _gathered(operation: str, terms: Iterable[Term]) -> list[Term]:
    """Without brackets, and with each question's tables made one."""
    groups: dict[Any, list[Term]] = {}
    for term in terms:
        for part in term.parts if isinstance(term, Formula) and term.operation == operation else [term]:
            key = ((part.subject, part.keys) if part.keys else object()) if isinstance(part, Formula) else None
            groups.setdefault(key, []).append(part)
    return [group[0] if len(group) == 1 else combined(operation, *group) for group in groups.values()]


def _choices_left(terms: Sequence[Term]) -> list[Term]:
    """An `if` as one chain, less the branches that are settled."""
    parts: list[Term] = []
    for holds, result in zip(terms[:-1:2], terms[1::2], strict=True):
        if isinstance(holds, Formula):
            parts += [holds, result]
        elif holds:
            return [*parts, result]
    last = terms[-1]
    return [*parts, *(last.parts if isinstance(last, Formula) and last.operation == "if" else [last])]


def is_number(term: Term) -> bool:
    """Whether a number is all that can come of it."""
    if not isinstance(term, Formula):
        return not isinstance(term, str | bool)
    if term.operation == "if":
        return all(map(is_number, (*term.parts[1::2], term.parts[-1])))
    if term.keys or term.operation in ("first", "min", "max"):
        return all(map(is_number, term.parts))
    return term.operation not in (*COMPARISONS, "and", "or", "not", "exists")


def as_condition(term: Term) -> Condition | None:
    """When it is true, or None if it always is."""
    condition = _when(term, wanted=True, gap=False)
    if condition is False:
        raise ExpressionError("can never be met")
    return None if condition is True else condition


def _when(term: Term, *, wanted: bool, gap: bool) -> Condition | bool:
    """When it is as `wanted`, given that having no value counts as `gap`."""
    if not isinstance(term, Formula):
        return (gap if term is None else bool(term)) is wanted
    match term.operation, term.parts:
        case "", [*results, otherwise]:
            is_rest = _when(otherwise, wanted=wanted, gap=gap)
            pairs = zip(term.keys, results, strict=True)
            keys = [key for key, result in pairs if _when(result, wanted=wanted, gap=gap) is not is_rest]
            test, joining = (Test.UNEQUAL, Test.ALL) if is_rest else (Test.EQUAL, Test.ANY)
            parts = [Condition(test=test, subject=term.subject, value=key) for key in keys]
            return join(joining, parts) if parts else is_rest
        case "not", [part]:
            return _when(part, wanted=not wanted, gap=not gap)
        case "first", [part, bool(instead)]:
            return _when(part, wanted=wanted, gap=instead)
        case "if", [holds, bool(then) | int(then), bool(otherwise) | int(otherwise)] if bool(then) != bool(otherwise):
            return _when(holds, wanted=wanted is bool(then), gap=False)
        case "and" | "or", _:
            test = Test.ALL if (term.operation == "and") is wanted else Test.ANY
            return _joined(test, [_when(part, wanted=wanted, gap=gap) for part in term.parts])
        case "exists", [Formula(operation="", keys=()) as answer]:
            return Condition(test=Test.UNEQUAL if wanted else Test.EQUAL, subject=answer.subject)
        case operation, [left, right] if operation in COMPARISONS:
            if isinstance(right, Formula):
                operation, left, right = _MIRRORED.get(operation, operation), right, left
            if isinstance(left, Formula) and not isinstance(right, Formula):
                return _comparison(operation, left, right, wanted=wanted, gap=gap)
    raise ExpressionError("does more than compare answers with values")


def _comparison(operation: str, left: Formula, right: Any, *, wanted: bool, gap: bool) -> Condition | bool:
    match left.operation, left.parts:
        case "", []:
            test = Test(operation if wanted else _OPPOSITES[operation])
            compared = Condition(test=test, subject=left.subject, value=right)
            if (gap is wanted) is (test is Test.UNEQUAL):  # A missing answer is unequal to everything, and no more.
                return compared
            answered = Condition(test=Test.EQUAL if gap is wanted else Test.UNEQUAL, subject=left.subject)
            return join(Test.ANY if gap is wanted else Test.ALL, [answered, compared])
        case "first", [part, int(instead) | float(instead)]:
            return _when(
                combined(operation, part, right), wanted=wanted, gap=bool(applied(operation, [instead, right]))
            )
        case "/", [part, int(divisor) | float(divisor)] if divisor > 0:
            return _when(combined(operation, part, applied("*", [right, divisor])), wanted=wanted, gap=gap)
        case "if", [holds, then, otherwise]:
            yes, no = (combined("first", combined(operation, result, right), gap) for result in (then, otherwise))
            holds = combined("first", holds, False)
            either = combined("or", combined("and", holds, yes), combined("and", combined("not", holds), no))
            return _when(either, wanted=wanted, gap=gap)
    raise ExpressionError("does more than compare answers with values")


def _joined(test: Test, parts: list[Condition | bool]) -> Condition | bool:
    decisive = test is Test.ANY
    conditions = [part for part in parts if isinstance(part, Condition)]
    if any(part is decisive for part in parts):
        return decisive
    return join(test, conditions) if conditions else not decisive
