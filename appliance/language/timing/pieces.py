"""The pieces in which people say when: "at four", "on Mondays", "in ten minutes", "until the 20th"."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from appliance.language.timing.clock_times import ClockTime, clock_times, time_ranges
from appliance.language.timing.dates import NamedDate, dates
from appliance.language.timing.days import Days, exceptions, repeating_days, weekday_lists
from appliance.language.timing.lengths import intervals, lengths
from appliance.language.timing.templates import Template
from appliance.language.timing.when import When
from appliance.language.timing.words import Read, Words, longest

_FAR_AHEAD = timedelta(days=300)  # A date with no year is then more likely a slip for one that has just passed.


@dataclass(frozen=True)
class Scope:
    """Where the words stand. A piece `is_led` when what comes before it calls for a time, so "four" is enough."""

    today: date
    is_led: bool = False
    in_text: bool = False  # Among the words to be reminded of, where only what is plainly a time is one.
    wants_length: bool = False  # "Trois heures" is then no time of day.
    wants_period: bool = False  # "Noon" is then no time of day.
    unit: int = 0  # Of a length that a bare number corrects, in seconds.


def piece_at(words: Words, at: int, scope: Scope) -> Read[When] | None:
    readers = [_times, _spans, _intervals, _days, _limits, _periods, _not_understood]
    readers[:0] = [_periods] * scope.wants_period + [_spans] * bool(scope.wants_length or scope.unit)
    reads = [read for reader in readers for read in reader(words, at, scope)]
    leads = ("for", "into") if scope.wants_length else ("for",)
    if (lead := words.first(at, *leads)) and not (scope.in_text or words.first(lead.end, *leads)):
        reads += filter(None, [piece_at(words, lead.end, replace(scope, is_led=True))])
    # In "tomorrow's meeting", it is part of a name.
    return longest(read for read in reads if words.word(read.end) != "s" or words.touches(read.end))


def coming(weekday: int, since: date) -> date:
    return since + timedelta((weekday - since.weekday()) % 7)


def _times(words: Words, at: int, scope: Scope) -> Iterator[Read[When]]:
    scope = replace(scope, is_led=True) if words.first(at, "about") and not scope.in_text else scope
    for found, end in clock_times(words, at):
        if _stands(found, words, end, scope):
            yield Read(When(times=(found,)), end)
    if (words.first(at, "from", "between") or scope.is_led) and not scope.wants_length:
        for ends, end in time_ranges(words, at):
            is_date = words.first(end, "month") or (words.gap(end) == "." and words.word(end).isdigit())
            if not is_date and _stands(
                ends[-1], words, end, replace(scope, is_led=True)
            ):  # "De 7 heures" is "of" as well as "from".
                yield Read(When(times=ends, is_range=len(ends) > 1 or not words.first(at, "of")), end)


def _stands(found: ClockTime, words: Words, end: int, scope: Scope) -> bool:
    """Whether its last number does not rather belong to the words that follow."""
    if not found.is_bare:
        return not (found.is_loose and found.minutes % 5 and words.runs_on(end))
    if words.first(end - 1, "one"):  # "All'una", but not "a una festa".
        return found.has_lead and (words.is_cut(end) or not (scope.in_text or words.runs_on(end)))
    return (found.has_lead and not scope.in_text) or ((found.has_lead or scope.is_led) and not words.runs_on(end))


_SPANS = Template(
    "in , [about] length [from_now]",
    "[about] length (from_now | [lasting])",
    "during length",
    length=lengths,
)


_FALSE_STARTS = Template("in number , correction")  # "In ten, no, twenty minutes".


def _spans(words: Words, at: int, scope: Scope) -> Iterator[Read[When]]:
    for match in _SPANS.matches(words, at):
        length, is_ahead = match.get("length"), "in" in match or "from_now" in match
        if length.days and is_ahead:
            yield Read(When(dates=(scope.today + timedelta(length.days),)), match.end)
        elif length.days and not scope.wants_length and ("during" in match or "lasting" in match):
            yield Read(When(course=length.days), match.end)
        elif is_ahead or (not scope.in_text and (scope.wants_length or scope.is_led) and "during" not in match):
            yield Read(When(span=length.span), match.end)
        elif not (scope.in_text or "during" in match):
            yield Read(When(unclear=words.said(at, match.end)), match.end)
    for match in _FALSE_STARTS.matches(words, at):
        yield Read(When(), match.slots["number"].end)
    if scope.is_led and (scope.unit or scope.wants_length):
        for number, end in words.all(at, "number"):
            if not (words.first(at, "one") or words.runs_on(end) or words.is_counted(end)):
                yield Read(When(span=timedelta(seconds=number * (scope.unit or 60)), is_doubtful=not scope.unit), end)


def _intervals(words: Words, at: int, scope: Scope) -> Iterator[Read[When]]:
    yield from (Read(When(interval=length.span), end) for length, end in intervals(words, at) if not length.days)


_NAMED_DAYS = Template(
    "[on | of] (day | date)",
    "[on] (today_at | tomorrow_at | this bare_period)",
    "[on] [the] (this | next) (weekdays | unit)",
    "[the] unit next",
    "weekdays [next]",
    date=dates,
    weekdays=weekday_lists,
)


def _days(words: Words, at: int, scope: Scope) -> Iterator[Read[When]]:
    days = [Read(When(days=found), end) for found, end in repeating_days(words, at)]
    for match in _NAMED_DAYS.matches(words, at):
        period = match.get("today_at") or match.get("tomorrow_at") or match.get("bare_period")
        if period or "day" in match:
            when = When(dates=(scope.today + timedelta(match.get("day", "tomorrow_at" in match)),))
            days.append(Read(_in_period(when, period), match.end))
        elif "date" in match:
            days.append(Read(_dated(match.get("date"), scope.today, words.said(at, match.end)), match.end))
        elif listed := match.get("weekdays"):
            days.append(
                Read(_on_weekdays(listed.days, listed.repeat, "this" in match, "next" in match, scope.today), match.end)
            )
        elif match.get("unit") == 7 * 86_400:
            monday = scope.today - timedelta(scope.today.weekday())
            days.append(Read(When(week=monday + timedelta(7 * ("next" in match))), match.end))
    yield from days
    for when, end in days:
        is_open = not (words.is_cut(end) or when.periods)
        for period, last in words.all(end, "period", "bare_period", "periods") if is_open else ():
            if not words.first(end, "named_hour") or words.first(last, "at"):
                is_habit = when.weekdays and words.first(end, "periods")  # "Monday mornings".
                yield Read(_in_period(When(days=Days(when.weekdays)) if is_habit else when, period), last)


def _in_period(when: When, period: str | None) -> When:
    return replace(when, periods=(period,), is_night_of_day=period == "night") if period else when


def _dated(named: NamedDate, today: date, said: str) -> When:
    if len(found := named.readings(today)) != 1:
        return When(unclear=said, lacks_day=True)
    return When(dates=(found[0],), is_doubtful=not named.year and found[0] - today > _FAR_AHEAD)


def _on_weekdays(days: frozenset[int], repeat: bool, is_this: bool, is_next: bool, today: date) -> When:
    """ "Next Friday" is this week's to some and next week's to others. On a Friday, so is "Friday"."""
    if is_next:
        found = sorted(coming(day, today + timedelta(1)) for day in days)
        return When(dates=tuple(found), is_doubtful=max(days) > today.weekday())
    if repeat and not is_this:
        return When(days=Days(days))
    return When(weekdays=days, is_doubtful=today.weekday() in days and not is_this)


def _edges(words: Words, at: int) -> Iterator[Read[Any]]:
    """A date, so many days ahead, or a day of the week."""
    yield from dates(words, at, is_led=True)
    yield from (Read(timedelta(ahead), end) for ahead, end in words.all(at, "day"))
    yield from words.all(words.past(at, "on", "this"), "weekday")


_LIMITS = Template(
    "from edge:first [through edge:last]",
    "from (number:day | ordinal:day) through edge:last",
    "until edge:last",
    "except , exceptions",
    edge=_edges,
    exceptions=exceptions,
)


def _limits(words: Words, at: int, scope: Scope) -> Iterator[Read[When]]:
    for match in _LIMITS.matches(words, at):
        unclear = When(unclear=words.said(at, match.end), lacks_day=True)
        if excepted := match.get("exceptions"):
            days = [_day_of(each, scope.today) for each in excepted.dates]
            when = When(excepted=Days(excepted=excepted.weekdays, excepted_dates=frozenset(filter(None, days))))
            yield Read(when if all(days) else unclear, match.end)
            continue
        opening = match.get("first", NamedDate(match.get("day")) if "day" in match else None)
        closing = match.get("last")
        is_within_a_month = isinstance(opening, NamedDate) and not opening.month and isinstance(closing, NamedDate)
        if is_within_a_month and opening.day <= closing.day:  # "From the 10th to the 14th of April".
            opening = replace(opening, month=closing.month, year=closing.year)
        first = None if opening is None else _day_of(opening, scope.today)
        since = scope.today if isinstance(closing, timedelta) else first or scope.today
        last = None if closing is None else _day_of(closing, since)
        is_read = (opening is None, closing is None) == (first is None, last is None)
        yield Read(When(first=first, last=last) if is_read else unclear, match.end)


def _day_of(edge: NamedDate | timedelta | int, since: date) -> date | None:
    if isinstance(edge, NamedDate):
        return found[0] if len(found := edge.readings(since)) == 1 else None
    return since + edge if isinstance(edge, timedelta) else coming(edge, since)


_PERIODS = Template("period", "[every] periods", "every bare_period:periods", "meal_lead meal")


def _periods(words: Words, at: int, scope: Scope) -> Iterator[Read[When]]:
    for match in _PERIODS.matches(words, at):
        if not ("meal" in match and scope.in_text):  # "With breakfast" is part of what to do.
            period = match.get("period") or match.get("periods") or match.get("meal")
            yield Read(When(periods=(period,), days=Days() if "periods" in match else None), match.end)
    if scope.is_led and not scope.in_text:
        kinds = ("bare_period", "half_day", *["meal"] * scope.wants_period)
        yield from (Read(When(periods=(period,)), end) for period, end in words.all(words.past(at, "the"), *kinds))


def _not_understood(words: Words, at: int, scope: Scope) -> Iterator[Read[When]]:
    yield from (Read(When(is_monthly=True), end) for _, end in words.all(at, "monthly"))
    for _, end in words.all(at, "some_day"):
        yield Read(When(unclear=words.said(at, end), lacks_day=True), end)
    yield from (Read(When(), end) for _, end in words.all(at, "soon") if not (scope.in_text or scope.wants_length))
