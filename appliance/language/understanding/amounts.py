"""The amounts in a statement: "2 tablets and 0.5", "1 hour 20", "minus 2", "5 to 6 times a week", "120 over 80"."""

import math
import re
from dataclasses import dataclass, replace

from appliance.language.packs.pack import Pack
from appliance.language.understanding.numerals import written
from appliance.language.understanding.units import UNITS, Unit, unit_at
from appliance.language.words import content, words_after, words_before

NUMBER = re.compile(r"(?<!\S)-?\d{1,9}(?:\.\d{1,9})?(?!\S)")
_FRACTION = r"0\.(?:5|25|75|3333|6667)(?!\S)"
_JUST_PAST = 1e-3


@dataclass(frozen=True)
class Amount:
    """`number` is the first that was said. A range or a bound runs from `low` to `high`, both included.

    `noun` is the word after it, `per_days` the period of a rate, and `over` the 10 of "7 out of 10". `tail` is digits
    said straight after it, as in "one twenty" and "thirty-eight five".
    """

    number: float
    low: float
    high: float
    start: int
    end: int
    unit: Unit | None = None
    noun: str = ""
    per_days: int | None = None
    over: float | None = None
    tail: str = ""

    def scaled(self, factor: float) -> "Amount":
        return replace(self, number=self.number * factor, low=self.low * factor, high=self.high * factor)


def amounts_in(statement: str, pack: Pack) -> tuple[str, list[Amount]]:
    """Takes a statement in digits. Returns it with each number in one piece, and the amounts' places in that."""
    words = _signed(_multiplied(_with_fractions(_with_ones(_with_decimals(statement, pack), pack), pack), pack), pack)
    found, position = [], 0
    while match := NUMBER.search(words, position):
        amount = _with_rate(_ranged(_term(match, pack), words, pack), words, pack)
        found.append(amount := bounded(amount, words, pack))
        position = amount.end
    return words, found


def _with_decimals(words: str, pack: Pack) -> str:
    def joined(match: re.Match[str]) -> str:
        return f"{match['whole'] or 0}.{match['digits'].replace(' ', '')}"

    point = pack.numbers.point.pattern
    return re.sub(rf"(?:(?<!\S)(?P<whole>-?\d+) |^){point} (?P<digits>\d+(?: \d)*)(?!\S)", joined, words)


def _with_ones(words: str, pack: Pack) -> str:
    """ "An hour" is one hour, but "twice a day" is a rate."""

    def one(match: re.Match[str]) -> str:
        is_rate = NUMBER.search(words_before(words, match.start(), 4)) and _period_at(words, match.start(), pack)
        halved = re.match(rf"\S+ {pack.numbers.plus.pattern} {_FRACTION}", words_after(words, match.end(), 3))
        return "1" if (unit_at(words, match.end() + 1, pack) or halved) and not is_rate else match.group()

    return pack.numbers.article.sub(one, words)


def _with_fractions(words: str, pack: Pack) -> str:
    def added(match: re.Match[str]) -> str:
        noun, following = match["noun"] or "", words_after(words, match.end(), 1)
        measured = unit_at(noun.strip(), 0, pack)
        # "Two half tablets" is not two and a half, and nor is "two tablets and half a glass".
        is_apart = noun and (content(following, pack) or unit_at(following, 0, pack))
        if is_apart or not (match["plus"] or measured):
            return match.group()
        return written(math.copysign(abs(float(match["whole"])) + float(match["part"]), float(match["whole"]))) + noun

    plus = pack.numbers.plus.pattern
    mixed = rf"(?<!\S)(?P<whole>-?\d{{1,9}})(?P<noun> [^\W\d]+)??(?P<plus> {plus})? (?P<part>{_FRACTION})"
    return re.sub(mixed, added, words)


def _multiplied(words: str, pack: Pack) -> str:
    def product(match: re.Match[str]) -> str:
        return written(float(match["count"]) * (1000 if match["thousand"] else 12))

    rules = pack.numbers
    times = rf"(?P<thousand>1000|k)(?!\S)|{rules.dozen.pattern}"
    return re.sub(rf"(?<!\S)(?P<count>\d{{1,3}}(?:\.\d+)?) (?:{times})", product, words)


def _signed(words: str, pack: Pack) -> str:
    """Not the "minus" of "three hours minus ten"."""

    def negative(match: re.Match[str]) -> str:
        return match.group() if NUMBER.search(words_before(words, match.start(), 2)) else f"-{match['number']}"

    rules, number = pack.numbers, r"(?P<number>\d[\d.]*)"
    words = re.sub(rf"(?<!\S){number} {rules.below_zero.pattern}", r"-\g<number>", words)
    return re.sub(rf"{rules.minus.pattern} {number}", negative, words)


def _term(match: re.Match[str], pack: Pack) -> Amount:
    """A number with its unit, and with whatever smaller units follow."""
    words, number = match.string, float(match.group())
    amount = Amount(number, number, number, *match.span())
    if not (named := unit_at(words, amount.end + 1, pack)):
        return _with_second_number(amount, words, pack)
    unit, end = named
    last: Unit | None = unit
    while last and (more := _number_after(words, end, pack.numbers.plus)):
        smaller = unit_at(words, more.end() + 1, pack)
        if smaller and smaller[0].quantity == unit.quantity and smaller[0].size < last.size:
            number, (last, end) = number + float(more.group()) * smaller[0].size / unit.size, smaller
        elif not smaller and (rest := _part_of(last, more, pack)) is not None and number.is_integer():
            number, last, end = number + rest * last.size / unit.size, None, more.end()
        else:
            break
    return Amount(number, number, number, amount.start, end, unit)


def _part_of(unit: Unit, more: re.Match[str], pack: Pack) -> float | None:
    """What the second number adds in "1 hour 20", "11 stone 4" and "72 kilos 5"."""
    following = words_after(more.string, more.end(), 1)
    if not more.group().isdigit() or content(following, pack) or any(c.match(following) for c in pack.numbers.units):
        return None
    if unit.part:
        share = int(more.group()) * UNITS[unit.part].size / unit.size
        return share if share < 1 else None
    return float(f"0.{more.group()}") if unit.quantity != "time" and unit.size == 1 else None


def _with_second_number(amount: Amount, words: str, pack: Pack) -> Amount:
    rules = pack.numbers
    is_range = rules.between.search(words_before(words, amount.start, 2))
    more = None if is_range else _number_after(words, amount.end, rules.before_decimals)
    if more and more.group().isdigit() and len(more.group()) <= 2 and amount.number.is_integer():
        amount = replace(amount, tail=more.group(), end=more.end())
        if named := unit_at(words, amount.end + 1, pack):
            return replace(amount, unit=named[0], end=named[1])
    if (sign := rules.over.match(words, amount.end + 1)) and (more := NUMBER.match(words, sign.end() + 1)):
        amount = replace(amount, over=float(more.group()), end=more.end())
    noun = words_after(words, amount.end, 1)
    return replace(amount, noun="" if NUMBER.match(noun) else noun)


def _number_after(words: str, end: int, link: re.Pattern[str]) -> re.Match[str] | None:
    linked = link.match(words, end + 1)
    return NUMBER.match(words, (linked.end() if linked else end) + 1)


def _ranged(first: Amount, words: str, pack: Pack) -> Amount:
    rules = pack.numbers
    links = (rules.to, rules.plus) if rules.between.search(words_before(words, first.start, 2)) else (rules.to,)
    for end in (first.end, first.end + len(first.noun) + 1):  # "1 time or 2 times"
        link = next(filter(None, (cue.match(words, end + 1) for cue in links)), None)
        if link and (match := NUMBER.match(words, link.end() + 1)):
            second = _term(match, pack)
            if first.unit and second.unit:
                if first.unit.quantity != second.unit.quantity:
                    return first
                first = first.scaled(first.unit.size / second.unit.size)
            low, high = sorted((first.number, second.number))
            unit, tail = second.unit or first.unit, first.tail or second.tail
            return replace(second, number=first.number, low=low, high=high, start=first.start, unit=unit, tail=tail)
    return first


def _with_rate(amount: Amount, words: str, pack: Pack) -> Amount:
    position = amount.end + 1
    for _ in range(5):  # "3 or more times a week"
        if period := _period_at(words, position, pack):
            return replace(amount, per_days=period[0], end=period[1])
        if NUMBER.match(words, position) or not (position := words.find(" ", position) + 1):
            break
    return amount


def _period_at(words: str, position: int, pack: Pack) -> tuple[int, int] | None:
    periods = ((days, cue.match(words, position)) for days, cue in pack.numbers.rates.items())
    return next(((days, match.end()) for days, match in periods if match), None)


def bounded(amount: Amount, words: str, pack: Pack) -> Amount:
    """ "More than 3" starts just past 3, and "3 or more" at it."""
    rules, before = pack.numbers, words_before(words, amount.start, 4)
    after = words_after(words, amount.start, len(words[amount.start : amount.end].split()) + 4)

    def leads(cue: re.Pattern[str]) -> bool:
        return any(match.end() == len(before) for match in cue.finditer(before))

    if leads(rules.at_least) or rules.or_more.search(after):
        return replace(amount, high=math.inf)
    if leads(rules.at_most) or rules.or_less.search(after):
        return replace(amount, low=-math.inf)
    if leads(rules.more_than):
        return replace(amount, low=amount.high + _JUST_PAST, high=math.inf)
    if leads(rules.less_than):
        return replace(amount, low=-math.inf, high=amount.low - _JUST_PAST)
    return amount
