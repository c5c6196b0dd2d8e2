"""Options that say how often, and the one that holds the patient's rate."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from appliance.domain.form import Question, Scalar
from appliance.domain.reading import Found
from appliance.language.packs.pack import Pack
from appliance.language.understanding.amounts import NUMBER
from appliance.language.understanding.periods import MONTH, WEEK, YEAR, Lead, period_asked, periods_in
from appliance.language.understanding.ranges import Range, holder, holders
from appliance.language.understanding.rates import Rate, Wording, beside, is_denied, rates_in
from appliance.language.understanding.said_rates import what_is_counted
from appliance.language.words import content, words_after

_SEVERAL_FROM, _REGULAR_UP_TO = 2, 3
_NEARLY_DAILY = 0.75
_JUST, _COUNTLESS = 1e-6, 1e6
_NEVER = Rate(Wording.NEVER, 0, 0, 0, 0)


@dataclass(frozen=True)
class RateScale:
    """`options` has the rates in each label that has any. `recall` is the period of a count that names none."""

    options: Mapping[Scalar, Sequence[Rate]]
    recall: float | None
    is_whole: bool
    counts_days: bool

    @classmethod
    def of(cls, labels: Mapping[Scalar, str], question: Question, pack: Pack) -> "RateScale | None":
        """None where the labels are mere words, such as "Several days", or count other things, such as drinks."""
        counted = what_is_counted(question, pack)
        read = {value: _label_rates(label, pack, takes_bare=bool(counted)) for value, label in labels.items()}
        options = {value: rates for value, rates in read.items() if rates}
        every = [rate for rates in options.values() for rate in rates if rate.high > 0]
        exact = (Wording.COUNT, Wording.BARE, Wording.REGULAR)
        if None in read.values() or not any(
            r.wording in exact or (r.wording is Wording.VAGUE and r.days) for r in every
        ):
            return None
        spans = (each.days for label in labels.values() for each in periods_in(label, pack) if each.lead is Lead.PAST)
        counts_days = counted == "days" or all(rate.of_days for rate in every)
        return cls(options, period_asked(question, pack) or next(spans, None), len(options) == len(labels), counts_days)

    @property
    def periods(self) -> set[float]:
        return {rate.days for rates in self.options.values() for rate in rates if rate.days}

    def never(self) -> Found | None:
        return self.option_for(_NEVER)

    def option_for(self, rate: Rate) -> Found | None:
        has_counts = any(not each.days and each.high > 0 for rates in self.options.values() for each in rates)
        if rate.days or rate.high == 0 or has_counts:
            return self._holding(rate)
        if rate.wording is Wording.VAGUE:
            return None
        # "Twice" may be twice in all, or short for "twice a week".
        periods = [*filter(None, [self.recall]), *(days for days in self.periods if days > 1 or not rate.of_days)]
        readings = [self._holding(replace(rate, days=days)) for days in periods]
        values = {each.value if each else None for each in readings}
        if not readings or not readings[0] or not (self.recall or len(values) == 1):
            return None
        return Found(readings[0].value, readings[0].sure and len(values) == 1 and bool(self.recall))

    def _holding(self, rate: Rate) -> Found | None:
        days = rate.days or self.recall
        by_weeks = bool(self.periods) and any(each % WEEK == 0 for each in (*self.periods, days or 1))
        ranges = {
            value: _range(rates, self.recall, by_weeks)
            for value, rates in self.options.items()
            if self.recall or rate.high == 0 or rates[0].high == 0 or bool(rates[0].days) == bool(days)
        }

        def per_day(count: float) -> float:
            share = count / _length(days, by_weeks)
            return min(share, 1) if days and (self.counts_days or (rate.of_days and days > 1)) else share

        # "More than twice" is three times or more, and "less than once" is not never.
        low = per_day(math.ceil(rate.low)) if rate.low >= 0 else _JUST
        high = per_day(_COUNTLESS if rate.high == math.inf else rate.high)
        if (value := holder(ranges, low, high)) is None:
            return _beside_all(ranges, low, high, is_count=not self.periods and bool(rate.days), days=self.recall)
        own, is_whole = ranges[value], self.is_whole and len(ranges) == len(self.options)
        # A label that was not read may be the better one.
        is_stretched = (own.loose and own.low < _NEARLY_DAILY) or (high == 0 and own.high > 0)
        near = [per_day(rate.low - 1), per_day(rate.high + 1)] if rate.wording is Wording.VAGUE else []
        is_shared = any(found and value not in found for found in (holders(ranges, each) for each in near))
        return Found(value, (is_whole or not is_stretched) and not is_shared)


def _beside_all(
    ranges: Mapping[Scalar, Range], low: float, high: float, *, is_count: bool, days: float | None
) -> Found | None:
    """Past the last option, that is likely. So is the nearest count, as every other day is 3.5 days a week."""
    top = max(ranges, key=lambda value: ranges[value].low, default=None)
    if top is not None and 0 < ranges[top].high < low:
        return Found(top, sure=False)
    if is_count and days:
        value = holder(ranges, *(max(round(end * days), 1) / days for end in (low, high)))
        return None if value is None else Found(value, sure=False)
    return None


def _label_rates(label: str, pack: Pack, *, takes_bare: bool) -> list[Rate] | None:
    """None if it has a number of anything else. "Not daily" is less than daily."""
    rates = rates_in(label, pack)
    if any(rate.wording is Wording.COUNT for rate in rates):  # "All of the time (5-7 days)".
        rates = [rate for rate in rates if rate.wording is not Wording.ALWAYS]
    for rate in rates:
        is_bare = rate.wording is Wording.BARE and not rate.days and rate.high > 0
        if is_bare and len(rates) == 1 and (not takes_bare or content(words_after(label, rate.end, 1), pack)):
            return None
    if NUMBER.search(beside(rates, label, pack)):
        return None
    shared = next((rate.days for rate in reversed(rates) if rate.days), None)
    read = []
    for before, rate in zip([None, *rates], rates, strict=False):
        is_less = rate.days and is_denied(
            rate, label[: rate.end], pack, max(before.end if before else 0, rate.start - 8)
        )
        less = replace(rate, wording=Wording.COUNT, low=-math.inf, high=rate.low - _JUST)
        read.append(less if is_less else replace(rate, days=rate.days or shared))
    return read


def _range(rates: Sequence[Rate], recall: float | None, by_weeks: bool) -> Range:
    """All that a label covers, in times a day."""
    ranges = []
    for rate in rates:
        low, high, loose = rate.low, rate.high, True
        if rate.wording is Wording.VAGUE:
            low, high = _SEVERAL_FROM, math.inf
        elif rate.wording is Wording.REGULAR:
            high = math.inf if (rate.days or 0) <= 1 else _REGULAR_UP_TO * high if rate.days in (WEEK, MONTH) else high
        elif rate.wording is Wording.SHARE:
            low, high = low - 0.5, math.inf
        else:
            loose = False
        length = _length(rate.days or recall, by_weeks)
        ranges.append(Range(low / length, high / length, loose))
    lows, highs = sorted(each.low for each in ranges), sorted(each.high for each in ranges)
    if len(ranges) > 1 and lows[0] == -math.inf and 0 < lows[-1] < max(each.high for each in ranges if each.low < 0):
        return Range(lows[-1], highs[0], any(each.loose for each in ranges))  # "Over 2 a week, but not daily".
    return Range(lows[0], highs[-1], all(each.loose for each in ranges))


def _length(days: float | None, by_weeks: bool) -> float:
    """Set against weeks, a month has four of them: "weekly" is "2 to 4 times a month"."""
    if days and by_weeks and (days % MONTH == 0 or days % YEAR == 0) and days % WEEK:
        return round(days / MONTH) * 4 * WEEK
    return days or 1
