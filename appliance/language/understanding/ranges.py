"""Which of a question's options holds a quantity, where the options are ranges that may overlap or leave gaps."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from appliance.domain.form import Scalar

_SLACK = 1e-9


@dataclass(frozen=True)
class Range:
    """Both ends are included. A `loose` one is what words such as "several times" may stretch to."""

    low: float
    high: float
    loose: bool = False


def holder(options: Mapping[Scalar, Range], low: float, high: float) -> Scalar | None:
    """The one option that holds both ends."""
    first, second = (holders(options, end) for end in (low, high))
    both = [value for value in first if value in second]
    return both[0] if len(both) == 1 else None


def holders(options: Mapping[Scalar, Range], point: float) -> list[Scalar]:
    """An open end stops at the next option: beside "never", "less than 1" is more than nothing."""

    def holds(own: Range) -> bool:
        is_open = own.loose or own.high == math.inf
        above = is_open and any(own.low + _SLACK < other.low <= point + _SLACK for other in options.values())
        below = own.low == -math.inf and any(point <= other.high < own.high for other in options.values())
        return own.low - _SLACK <= point <= own.high + _SLACK and not (above or below)

    holding = [value for value, own in options.items() if holds(own)]
    firm = [value for value in holding if not options[value].loose] or holding
    return [value for value in firm if options[value].low == options[value].high] or firm
