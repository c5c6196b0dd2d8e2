"""A form's own calculation, as plain data that always ends. This shape is stored with each interview's form."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeAlias

from pydantic import BaseModel

from appliance.domain.condition import Scalar, Value, matches

# Binary fractions are off by less than this many places, and must not tip a comparison or a rounding.
_PLACES = 9
LARGEST = 1e15


class Formula(BaseModel, frozen=True):
    """An `operation` on `parts`, or else the answer to `subject`, where a multi's is how many were chosen.

    With `keys` it is a table: `parts` has the result for each answer, and last the result for any other, or for none.
    """

    operation: str = ""
    parts: tuple["Formula | Scalar | None", ...] = ()
    subject: str = ""
    keys: tuple[Value, ...] = ()

    @cached_property
    def size(self) -> int:
        return 1 + sum(part.size for part in self.parts if isinstance(part, Formula))

    @cached_property
    def depth(self) -> int:
        return 1 + max((part.depth for part in self.parts if isinstance(part, Formula)), default=0)

    def subjects(self) -> Iterator[str]:
        if self.subject:
            yield self.subject
        for part in self.parts:
            if isinstance(part, Formula):
                yield from part.subjects()


Term: TypeAlias = Formula | Scalar | None


def worked_out(term: Term, answers: Mapping[str, Value]) -> Scalar | None:
    if not isinstance(term, Formula):
        return term
    if not term.subject:
        return applied(term.operation, [worked_out(part, answers) for part in term.parts])
    answer = answers.get(term.subject)
    if not term.keys:
        return len(answer) if isinstance(answer, tuple) else answer
    return worked_out(term.parts[next((n for n, key in enumerate(term.keys) if matches(answer, key)), -1)], answers)


def _chosen(*values: Any) -> Any:
    """From conditions and results in turn, and last the result if none holds."""
    return next((result for holds, result in zip(values[:-1:2], values[1::2], strict=True) if holds), values[-1])


def _present(values: Sequence[Any]) -> list[Any]:
    return [value for value in values if value is not None]


def _logic(decisive: bool) -> Callable[..., bool | None]:
    def join(*values: Any) -> bool | None:
        if any(value is not None and bool(value) is decisive for value in values):
            return decisive
        return None if None in values else not decisive

    return join


def _rounded(number: float, places: float = 0) -> float:
    """Halves go away from zero."""
    scale = math.pow(10, places)
    return math.copysign(math.floor(round(abs(number) * scale, _PLACES) + 0.5), number) / scale


_DESPITE_GAPS: dict[str, Callable[..., Any]] = {
    "if": _chosen,
    "first": lambda *values: next(iter(_present(values)), None),
    "exists": lambda *values: None not in values,
    "and": _logic(False),
    "or": _logic(True),
    "min": lambda *values: min(_present(values), default=None),
    "max": lambda *values: max(_present(values), default=None),
}
COMPARISONS: dict[str, Callable[..., Any]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "not": operator.not_,
    "+": lambda *numbers: math.fsum(numbers),
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "mod": math.fmod,
    "power": math.pow,
    "sqrt": math.sqrt,
    "abs": abs,
    "round": _rounded,
    "floor": lambda number: math.floor(round(number, _PLACES)),
    "ceiling": lambda number: math.ceil(round(number, _PLACES)),
    "truncate": lambda number: math.trunc(round(number, _PLACES)),
}


def applied(operation: str, values: Sequence[Any]) -> Scalar | None:
    """None is no value, and is also what comes of dividing by nought, adding words, or going past LARGEST."""
    try:
        if operation in _DESPITE_GAPS:
            result = _DESPITE_GAPS[operation](*values)
        elif operation in COMPARISONS and None not in values:
            result = COMPARISONS[operation](*(v if isinstance(v, str) else round(v, _PLACES) for v in values))
        elif all(isinstance(value, int | float) for value in values):
            result = _ARITHMETIC[operation](*map(float, values))
        else:
            return None
    except (ArithmeticError, TypeError, ValueError):
        return None
    return None if isinstance(result, int | float) and not abs(result) < LARGEST else result
