"""Options with numbers in them: counts such as "5-6 drinks" and "3 or more", and scales such as "0 = No pain"."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace

from appliance.domain.form import Question, Scalar
from appliance.domain.reading import Found
from appliance.language.packs.pack import Pack
from appliance.language.understanding.amounts import NUMBER, Amount, amounts_in
from appliance.language.understanding.asked import Asked
from appliance.language.understanding.numbers import Stated, stated_in
from appliance.language.understanding.numerals import in_digits
from appliance.language.understanding.periods import period_asked, without_past
from appliance.language.understanding.ranges import Range, holder
from appliance.language.understanding.rates import is_never
from appliance.language.understanding.units import unit_at
from appliance.language.words import plain, stems

_NUMBER_FIRST = re.compile(
    r"\s*(?P<number>[-−–+]?\d{1,3})(?:\s*=\s*|\s*[:.)–-]\s*(?!\d)|\s+(?=[^\W\d]|\()|$)(?P<words>.*)"
)
_NUMBER_LAST = re.compile(r"(?P<words>\D+)\((?P<number>[-−–+]?\d{1,3})\)")


def scale_points(question: Question, pack: Pack) -> dict[Scalar, tuple[int, str]]:
    """Each option's number and its words, if the options are a numbered scale. "2 falls" is a count, not a point."""
    points = {}
    for choice in question.choices:
        if match := _NUMBER_FIRST.fullmatch(choice.label) or _NUMBER_LAST.fullmatch(choice.label):
            points[choice.value] = int(re.sub("[−–]", "-", match["number"])), match["words"].strip()
    rules, described = pack.numbers, [plain(words, pack) for _, words in points.values() if words]
    counting = (*rules.units, rules.or_more, rules.or_less, rules.to)
    is_count = any(unit_at(words, 0, pack) or any(cue.match(words) for cue in counting) for words in described)
    is_count = is_count and not any("=" in choice.label for choice in question.choices)
    nouns = [frozenset(stems(words, pack)) for words in described]
    same_noun = len(nouns) > 1 and len(set(nouns)) == 1 and all(nouns) and all(" " not in w for w in described)
    enough = len(points) >= max(2, len(question.choices) - 2) and len(dict(points.values())) == len(points)
    return points if enough and described and not is_count and not same_noun else {}


def point_in(text: str, question: Question, points: Mapping[Scalar, tuple[int, str]], pack: Pack) -> Found | None:
    values = {number: value for value, (number, _) in points.items()}
    scale = question.model_copy(update={"min": min(values), "max": max(values)})
    stated = stated_in(text, Asked(scale, pack, is_scale=True))
    if not stated or not stated.amount or stated.amount.number not in values:
        return None
    amount, said_a_number = stated.amount, stated.amount.end > 0
    if not said_a_number and min(values) != 0:  # "None" is not the middle of a scale from -3 to 3.
        return None
    return Found(values[int(amount.number)], stated.sure) if amount.low == amount.high else None


def counted_options(question: Question, pack: Pack) -> dict[Scalar, Amount]:
    """What each option covers, if any has a number in it."""
    labels = {choice.value: " ".join(in_digits(choice.label, pack)) for choice in question.choices}
    if not any(map(NUMBER.search, labels.values())):
        return {}
    options = {}
    for value, label in labels.items():
        _, amounts = amounts_in(without_past(label, pack) if _counts_in_past(label, pack) else label, pack)
        if (
            len(amounts) == 2
            and amounts[0].high - amounts[1].low == float("inf")
            and amounts[0].unit == amounts[1].unit
        ):
            options[value] = replace(amounts[0], high=amounts[1].high)  # "More than 1 but less than 3"
        elif len(amounts) == 1:
            options[value] = amounts[0]
        elif not amounts and (is_never(label, pack) or pack.yes_no.none_of.match(label)):
            options[value] = Amount(0, 0, 0, 0, 0)
    return options


def count_in(text: str, question: Question, options: Mapping[Scalar, Amount], pack: Pack) -> Stated | Found | None:
    """The option that holds the reply's whole amount, or the amount if no single option does."""
    units = sorted({option.unit for option in options.values() if option.unit}, key=lambda unit: unit.size)
    asked = Asked(question, pack, label_unit=units[0] if units else None)
    stated = stated_in(text, asked)
    if not stated or not (amount := stated.amount):
        return stated
    sized = {
        value: option.scaled(option.unit.size / units[0].size) if option.unit else option
        for value, option in options.items()
    }
    days = period_asked(question, pack)
    # Without the question's period, only nothing at all can be compared across a count and a rate.
    ranges = {
        value: _per_day(option, days)
        for value, option in sized.items()
        if days or bool(option.per_days) == bool(amount.per_days) or 0 in (amount.high, option.high)
    }
    said = _per_day(amount, days)
    # "Less than 2" is not none, where that has an option of its own.
    low = said.high / 1000 if said.low == -math.inf and said.high > 0 else said.low
    if (value := holder(ranges, low, said.high)) is None:
        return stated
    unit_known = len(units) < 2 or amount.unit or asked.named_unit or amount.high == 0
    # An option that was not read may be the one for none.
    is_doubtful = amount.high == 0 < ranges[value].high and len(options) < len(question.choices)
    return Found(value, stated.sure and bool(unit_known) and not is_doubtful)


def _counts_in_past(label: str, pack: Pack) -> bool:
    """ "None in the last 2 weeks" has only a period, but in "Within the last 2 weeks" that is the amount."""
    rest = without_past(label, pack)
    return bool(NUMBER.search(rest)) or is_never(label, pack)


def _per_day(amount: Amount, days: float | None) -> Range:
    length = amount.per_days or days or 1
    return Range(amount.low / length, amount.high / length)
