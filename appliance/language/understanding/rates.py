"""How often, as a quantity: "twice a week", "every 2 days", "3 or more times a day", "most nights", "5 days"."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from appliance.language.packs.pack import Pack
from appliance.language.understanding.amounts import NUMBER, Amount, bounded
from appliance.language.understanding.mentions import mentions_in
from appliance.language.understanding.periods import WEEK, Lead, Period, blanked, periods_in, without_past
from appliance.language.understanding.units import unit_at
from appliance.language.words import content, without, words_before

_FEW, _MANY = (3, 4), (5, 6)
_MOST_DAYS, _NEARLY_EVERY_DAY = (4, 6), (6, 6)
_ALWAYS = 1e9
_MASK = "_"
_LONGEST_GAP = 60  # In letters.
_GAP_WORDS = {Lead.EVERY: 2, Lead.PER: 3, Lead.PAST: 5}


class Wording(Enum):
    COUNT = auto()
    BARE = auto()  # A number with no "times" or "days".
    VAGUE = auto()  # "Several times".
    REGULAR = auto()  # "Weekly".
    SHARE = auto()  # "Most days" and "nearly every day".
    ALWAYS = auto()
    NEVER = auto()


@dataclass(frozen=True)
class Rate:
    """From `low` to `high` times in so many `days`, or with no `days`, a count. It counts days if it is `of_days`."""

    wording: Wording
    low: float
    high: float
    start: int
    end: int
    days: float | None = None
    of_days: bool = False

    def per(self, period: Period) -> "Rate":
        start, end = min(self.start, period.start), max(self.end, period.end)
        return replace(self, high=self.high * period.days / period.shortest, days=period.days, start=start, end=end)


def rates_in(words: str, pack: Pack) -> list[Rate]:
    """Takes a statement that is `reworded`."""
    periods = periods_in(words, pack)
    if all(period.lead is Lead.PAST for period in periods) and is_never(words, pack):
        return [Rate(Wording.NEVER, 0, 0, 0, len(words))]
    masked = blanked(words, periods, _MASK)
    counts, found = list(_counts(masked, pack)), []
    # A count belongs to the period after it, or failing that to the one before.
    for is_before in (True, False):
        for period in list(periods):
            if count := next((each for each in counts if _pairs(each, period, masked, pack, is_before)), None):
                found.append(count.per(period))
                counts.remove(count)
                periods.remove(period)
    found += [_once(period, words, pack) for period in periods if period.lead is Lead.EVERY]
    found += [Rate(Wording.SHARE, *_MOST_DAYS, *each.span(), WEEK, True) for each in pack.rates.most.finditer(masked)]
    found = [_with_bounds(rate, words, pack) for rate in (*found, *counts)]
    found += [Rate(Wording.ALWAYS, _ALWAYS, _ALWAYS, *each.span(), 1) for each in pack.rates.always.finditer(masked)]
    return sorted(found, key=lambda rate: rate.start)


def is_never(words: str, pack: Pack) -> bool:
    """ "Not during the past month", but not "almost never" or "never more than twice"."""
    rest, steps = without_past(words, pack), pack.choices.scales["frequency"]
    if pack.numbers.nothing.fullmatch(rest) or (rest != words and pack.words.negation.fullmatch(rest)):
        return True
    said = {mention.value for mention in mentions_in([rest], [(cue, step, True) for step, cue in steps.items()])}
    return said == {0} and not NUMBER.search(without(rest, steps[0]))


def is_denied(rate: Rate, words: str, pack: Pack, since: int = 0) -> bool:
    """ "Not every day", and "I don't get it twice a week", but not "no more than twice a week"."""
    rules = pack.numbers
    before = without(words[since : rate.start].strip(), rules.at_most, rules.at_least)
    after = words[rate.end :].strip()
    denial = pack.words.negation.search(before) and not pack.words.retraction.fullmatch(before)
    return rate.wording is not Wording.NEVER and bool(denial or pack.yes_no.denies.fullmatch(after))


def beside(rates: Sequence[Rate], words: str, pack: Pack) -> str:
    """What is left of a statement without its rates."""
    rules, rest = pack.numbers, words
    for rate in rates:
        if rate.wording is Wording.NEVER:
            return without(without_past(words, pack), pack.choices.scales["frequency"][0], rules.nothing)
        rest = rest[: rate.start] + " " * (rate.end - rate.start) + rest[rate.end :]
    bounds = (rules.at_least, rules.at_most, rules.more_than, rules.less_than, rules.or_more, rules.or_less)
    return without(without_past(" ".join(rest.split()), pack), *bounds, rules.between)


def _counts(words: str, pack: Pack) -> Iterator[Rate]:
    rules, numbers, whole = pack.rates, pack.numbers, r"(?<!\S)\d{1,3}(?!\S)"
    noun = rf"(?:{rules.times.pattern}|{rules.days.pattern})"
    open_end = rf"(?: (?:{numbers.or_more.pattern}|{numbers.or_less.pattern}))?"
    link = rf"(?:(?P<link>{numbers.to.pattern}|{numbers.plus.pattern}) )?"
    exact = rf"(?P<first>{whole})(?:(?: {noun})? {link}(?P<second>{whole}))?{open_end}(?: {noun})?"
    out_of = rf"(?: {numbers.over.pattern} (?P<out_of>[1-9]\d?)(?!\S)(?: {rules.days.pattern})?)?"
    vague = rf"(?:(?P<few>{rules.few.pattern})|{rules.many.pattern}) {noun}"
    for match in re.finditer(rf"{exact}{out_of}|{vague}", words):
        of_days = bool(rules.days.search(match.group()))
        if not match["first"]:
            yield Rate(Wording.VAGUE, *(_FEW if match["few"] else _MANY), *match.span(), of_days=of_days)
            continue
        low, high = sorted((int(match["first"]), int(match["second"] or match["first"])))
        has_noun = of_days or rules.times.search(match.group())
        # "Two three times" is a range, and "9 times out of 10" has no period.
        is_range = match["link"] or high - low <= 1
        days = int(match["out_of"]) if match["out_of"] else None
        is_share = of_days or days in (WEEK, 2 * WEEK)
        if is_range and (is_share or not days) and (has_noun or not unit_at(words, match.end() + 1, pack)):
            wording = Wording.COUNT if has_noun or days else Wording.BARE
            yield Rate(wording, low, high, *match.span(), days, of_days or bool(days))


def _pairs(count: Rate, period: Period, masked: str, pack: Pack, is_before: bool) -> bool:
    start, end = (count.end, period.start) if is_before else (period.end, count.start)
    if not 0 <= end - start <= _LONGEST_GAP:
        return False
    gap = without(masked[start:end].strip(), pack.numbers.or_more, pack.numbers.or_less, pack.numbers.estimate)
    if count.days or (count.of_days and period.days <= 1) or _MASK in gap or NUMBER.search(gap):
        return False
    if count.wording is Wording.BARE and not is_before:
        return False  # "Every day at 8".
    # "2 tablets a day" counts something else.
    is_apart = pack.numbers.to.search(gap) or pack.words.negation.search(gap) or content(gap, pack)
    return not is_apart and len(gap.split()) <= _GAP_WORDS[period.lead]


def _once(period: Period, words: str, pack: Pack) -> Rate:
    before = words_before(words, period.start, 3)
    nearly = next((match for match in pack.rates.nearly.finditer(before) if match.end() == len(before)), None)
    if nearly and period.days == 1:
        start = period.start - len(nearly.group()) - 1
        return Rate(Wording.SHARE, *_NEARLY_EVERY_DAY, start, period.end, WEEK, of_days=True)
    return Rate(Wording.REGULAR, 1, 1, period.start, period.end, of_days=period.days == 1).per(period)


def _with_bounds(rate: Rate, words: str, pack: Pack) -> Rate:
    amount = bounded(Amount(rate.low, rate.low, rate.high, rate.start, rate.end), words, pack)
    is_open = math.isinf(amount.high - amount.low) and rate.wording is Wording.REGULAR
    return replace(rate, low=amount.low, high=amount.high, wording=Wording.COUNT if is_open else rate.wording)
