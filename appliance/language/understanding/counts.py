"""Options with numbers in them: counts such as "5-6 drinks" and "3 or more", and scales such as "0 = No pain"."""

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
from appliance.language.understanding.units import unit_at
from appliance.language.words import plain, stems

_NUMBER_FIRST = re.compile(r"\s*(?P<number>[-−–+]?\d{1,3})(?:\s*[=:.)–-]\s*(?!\d)|\s+(?=[^\W\d]|\()|$)(?P<words>.*)")
_NUMBER_LAST = re.compile(r"(?P<words>\D+)\((?P<number>[-−–+]?\d{1,3})\)")
_SLACK = 1e-6


def scale_points(question: Question, pack: Pack) -> dict[Scalar, tuple[int, str]]:
    """Each option's number and its words, if the options are a numbered scale. "2 falls" is a count, not a point."""
    points = {}
    for choice in question.choices:
        if match := _NUMBER_FIRST.fullmatch(choice.label) or _NUMBER_LAST.fullmatch(choice.label):
            points[choice.value] = int(re.sub("[−–]", "-", match["number"])), match["words"].strip(" ()")
    rules, described = pack.numbers, [plain(words, pack) for _, words in points.values() if words]
    counting = (*rules.units, rules.or_more, rules.or_less, rules.to)
    is_count = any(unit_at(words, 0, pack) or any(cue.match(words) for cue in counting) for words in described)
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
        _, amounts = amounts_in(_with_rate_counted(label, pack), pack)
        if (
            len(amounts) == 2
            and amounts[0].high - amounts[1].low == float("inf")
            and amounts[0].unit == amounts[1].unit
        ):
            options[value] = replace(amounts[0], high=amounts[1].high)  # "More than 1 but less than 3"
        elif len(amounts) == 1:
            options[value] = amounts[0]
        elif not amounts and (pack.numbers.nothing.fullmatch(label) or pack.yes_no.none_of.match(label)):
            options[value] = Amount(0, 0, 0, 0, 0)
    return options


def count_in(text: str, question: Question, options: Mapping[Scalar, Amount], pack: Pack) -> Stated | Found | None:
    """The option that holds the reply's whole amount, or the amount if no single option does."""
    units = sorted({option.unit for option in options.values() if option.unit}, key=lambda unit: unit.size)
    asked = Asked(question, pack, label_unit=units[0] if units else None)
    if any(option.per_days for option in options.values()) and not any(map(NUMBER.search, in_digits(text, pack))):
        text = ", ".join(_with_rate_counted(part, pack) for part in in_digits(text, pack))
    stated = stated_in(text, asked)
    if not stated or not (amount := stated.amount):
        return stated
    sized = {
        value: option.scaled(option.unit.size / units[0].size) if option.unit else option
        for value, option in options.items()
    }
    # A rate is set against rates first. Otherwise the question's own period turns one kind into the other.
    alike = {value: option for value, option in sized.items() if bool(option.per_days) == bool(amount.per_days)}
    periods = [days for days, cue in pack.choices.periods.items() if cue.search(asked.words)]
    periods += [days for days, cue in pack.numbers.periods.items() if cue.search(asked.words)]
    for among, period in ((alike, 1), *((sized, days) for days in periods[:1]), (sized, 0)):
        holding = [value for value, option in among.items() if _holds(option, amount, period)]
        exact = [value for value in holding if among[value].low == among[value].high]
        if len(chosen := exact or holding) == 1:
            unit_known = len(units) < 2 or amount.unit or asked.named_unit or amount.high == 0
            return Found(chosen[0], stated.sure and bool(unit_known))
        if holding:
            break
    return stated


def _with_rate_counted(words: str, pack: Pack) -> str:
    """ "Weekly" is once a week."""
    return words if NUMBER.search(words) else pack.numbers.regularly.sub(r"1 \g<0>", words, count=1)


def _holds(option: Amount, amount: Amount, period: int) -> bool:
    """With no `period`, only nothing at all can be compared across a count and a rate."""
    if not period:
        return amount.high == 0 and option.low <= 0 <= option.high
    own, said = (each.scaled(1 / (each.per_days or period)) for each in (option, amount))
    return own.low - _SLACK <= said.low and said.high <= own.high + _SLACK
