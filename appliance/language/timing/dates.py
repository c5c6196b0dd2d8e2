"""Dates. With dots the day comes first. With slashes or dashes it may not, so 03/04/2027 has two readings."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from dateutil.relativedelta import relativedelta

from appliance.language.timing.templates import Match, Template
from appliance.language.timing.words import Read, Words

_SPOKEN_YEARS = range(2000, 2100)
_YEARS_TO_A_LEAP_DAY = 8


@dataclass(frozen=True)
class NamedDate:
    day: int
    month: int | None = None
    year: int | None = None
    weekday: int | None = None
    may_swap: bool = False

    def readings(self, since: date = date.min) -> list[date]:
        """What is not named is the first from `since`. None if there is no such day, or it is another weekday."""
        orders = [(self.month, self.day), *([(self.day, self.month or 0)] if self.may_swap else [])]
        found = {first for month, day in orders if (first := self._first(month, day, since))}
        return sorted(day for day in found if self.weekday in (None, day.weekday()))

    def _first(self, month: int | None, day: int, since: date) -> date | None:
        for ahead in range(_YEARS_TO_A_LEAP_DAY + 1):
            then = since + (relativedelta(months=ahead) if month is None else relativedelta(years=ahead))
            with suppress(ValueError):
                found = date(then.year if self.year is None else self.year, then.month if month is None else month, day)
                if self.year or found >= since:
                    return found
        return None


def _years(words: Words, at: int) -> Iterator[Read[int]]:
    for number, end in words.all(at, "number"):
        if (len(words.word(at)) == 4 and words.word(at).isdigit()) if words.is_written else number in _SPOKEN_YEARS:
            yield Read(number, end)
        elif number == 20 and not words.word(at).isdigit():
            yield from (Read(2000 + rest, last) for rest, last in words.all(end, "number") if 20 <= rest < 100)


_DAY = "(ordinal:day | number:day)"
_DATES = Template(
    f"[on] [the] [weekday ,] [on] [the | date_lead] ({_DAY} [, [of] month [, year]] | month , [the] {_DAY} [, year])",
    "[on] [weekday ,] [date_lead] number:day , number:numbered [, year]",
    "[on] [weekday ,] [date_lead] year , (month | number:numbered) , number:day",
    year=_years,
)


def dates(words: Words, at: int, *, is_led: bool = False) -> Iterator[Read[NamedDate]]:
    """Numbers with no month's name and no year are a date only after a word that leads to one, or if it `is_led`."""
    digits = words.word(at)
    if words.is_written and len(digits) == 8 and words.first(at, "number") and digits.isdigit():
        yield Read(NamedDate(int(digits[6:]), int(digits[4:6]), int(digits[:4])), at + 1)
    for match in _DATES.matches(words, at):
        if named := _date(match, words, is_led=is_led):
            yield Read(named, match.end)


def _date(match: Match, words: Words, *, is_led: bool) -> NamedDate | None:
    day, month, year = (
        match.slots["day"],
        match.slots.get("month") or match.slots.get("numbered"),
        match.slots.get("year"),
    )
    if day.value > 31 or (day.end == match.end and words.is_counted(day.end)):
        return None
    is_led = is_led or "date_lead" in match
    if not month:
        is_ordinal = bool(words.first(day.start, "ordinal"))
        is_date = "date_lead" in match or (is_ordinal and (is_led or "the" in match or "weekday" in match))
        is_time = words.gap(day.end) in (":", ".") and words.word(day.end).isdigit()
        if not is_date or is_time or words.runs_on(day.end):
            return None
        return NamedDate(day.value, weekday=match.get("weekday"))
    may_swap = False
    if "numbered" in match:
        gap = words.gap(max(day.start, month.start))
        is_punctuated = gap in (".", "/", "-") or words.is_written
        if not (is_punctuated and words.word(month.start).isdigit() and (year or is_led or "on" in match)):
            return None
        may_swap = gap != "." and day.start < month.start and not (year and year.start < day.start)
    return NamedDate(day.value, month.value, year and year.value, match.get("weekday"), may_swap)
