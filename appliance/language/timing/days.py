"""Days of the week, every so many days or weeks, and exceptions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

from appliance.language.timing.dates import NamedDate, dates
from appliance.language.timing.lengths import intervals
from appliance.language.timing.templates import Template
from appliance.language.timing.words import Read, Words, longest

WEEK = frozenset(range(7))
WORKING_DAYS, WEEKEND = frozenset(range(5)), frozenset({5, 6})
LONGEST_CYCLE_DAYS = 366

_SETS = {"working": WORKING_DAYS, "weekend": WEEKEND, "alternate": frozenset({0, 2, 4}), "all": WEEK}
_LIST_MARKS = re.compile(r"[,;/&+.:()]*")


@dataclass(frozen=True)
class Days:
    """Days count from Monday, as 0. A cycle of `every` days counts from a first day. This shape is stored.

    In a cycle of whole weeks, the `named` days of its first week count, or with none, its first day.
    """

    named: frozenset[int] = WEEK
    every: int = 1
    excepted: frozenset[int] = frozenset()
    excepted_dates: frozenset[date] = frozenset()

    @property
    def needs_first_day(self) -> bool:
        return self.every > 1 and not (self.every == 7 and self.named)

    @property
    def is_empty(self) -> bool:
        return (self.named or WEEK) <= self.excepted

    def include(self, day: date, first: date) -> bool:
        into_cycle = (day - first).days % self.every
        if day.weekday() in self.excepted or day in self.excepted_dates:
            return False
        return into_cycle < 7 and day.weekday() in self.named if self.named else into_cycle == 0

    def without(self, other: "Days") -> "Days":
        """With the other's exceptions too."""
        excepted, excepted_dates = self.excepted | other.excepted, self.excepted_dates | other.excepted_dates
        return replace(self, excepted=excepted, excepted_dates=excepted_dates)


class Weekdays(NamedTuple):
    """They `repeat` if the words say so: "Mondays", "every Monday", "le lundi", "Monday to Friday"."""

    days: frozenset[int]
    repeat: bool


class Exceptions(NamedTuple):
    weekdays: frozenset[int] = frozenset()
    dates: tuple[NamedDate, ...] = ()


def weekday_lists(words: Words, at: int) -> Iterator[Read[Weekdays]]:
    days, repeat = frozenset[int](), False
    while item := _item(words, at):
        days, repeat, end = days | item.value.days, repeat or item.value.repeat, words.past(item.end, "only")
        yield Read(Weekdays(days, repeat), end)
        if (following := _next_in_list(words, end)) is None:
            return
        # "Weekdays Mon-Wed" and "all Mondays" are no lists.
        is_a_set = words.before(item.end, "day_set") is not None or words.first(following, "day_set")
        if is_a_set and following == end and not words.gap(end):
            return
        at = following


def _cycles(words: Words, at: int) -> Iterator[Read[int]]:
    yield from words.all(at, "cycle")
    yield from (Read(length.days, end) for length, end in intervals(words, at) if length.unit >= 86_400)


_REPEATING = Template(
    "cycle [, weekdays]",
    "weekdays , [of] cycle",
    "alternate weekdays | [one] weekdays alternate",
    cycle=_cycles,
    weekdays=weekday_lists,
)


def repeating_days(words: Words, at: int) -> Iterator[Read[Days]]:
    """Those with a cycle. Its length is not checked."""
    for match in _REPEATING.matches(words, at):
        every, listed = match.get("cycle", 14), match.get("weekdays")
        # "Every other weekday" is not the weekdays of every other week.
        if listed and ((every > 1 and every % 7) or ("alternate" in match and listed.days in (WORKING_DAYS, WEEK))):
            continue
        yield Read(Days(listed.days if listed else WEEK if every == 1 else frozenset(), every), match.end)


def exceptions(words: Words, at: int) -> Iterator[Read[Exceptions]]:
    """What follows "except": days of the week, and dates."""
    found = Exceptions()
    while True:
        item, named = _item(words, at), longest(dates(words, at))
        if named and not (item and item.end >= named.end):
            found, end = found._replace(dates=(*found.dates, named.value)), named.end
        elif item:
            found, end = found._replace(weekdays=found.weekdays | item.value.days), item.end
        else:
            return
        yield Read(found, end)
        if (following := _next_in_list(words, end)) is None:
            return
        at = words.past(following, "or")


def _next_in_list(words: Words, end: int) -> int | None:
    return words.past(end, "and") if _LIST_MARKS.fullmatch(words.gap(end)) else None


def _item(words: Words, at: int) -> Read[Weekdays] | None:
    repeat = False
    while not (found := _set_or_chain(words, at)):
        lead = words.first(at, "every", "habitual", "on", "only")
        # "Di" is "of" in Italian, but in "Di-Do" it is Tuesday.
        if not lead or words.gap(lead.end) not in ("", "(", ":"):
            return None
        at, repeat = lead.end, repeat or lead.value in ("every", "habitual")
    return Read(Weekdays(found.value.days, repeat or found.value.repeat), found.end)


def _set_or_chain(words: Words, at: int) -> Read[Weekdays] | None:
    sets = (Read(Weekdays(_SETS[name], True), end) for name, end in words.all(at, "day_set"))
    return longest([*sets, *filter(None, [_chain(words, at)])])


def _chain(words: Words, at: int) -> Read[Weekdays] | None:
    """Two days with a dash between them are a range. Three or more, as in "Mon-Wed-Fri", are a list."""
    opening = None if _weekday(words, at) else words.first(at, "from", "between")
    at = _past_leads(words, opening.end) if opening else at
    chain: list[int] = []
    end, is_worded, is_plural = at, False, False
    while day := _weekday(words, at):
        chain.append(day.value)
        end, is_plural = day.end, is_plural or bool(words.first(at, "weekdays"))
        if through := words.first(end, "through"):
            at = _past_leads(words, through.end)
            if longest(dates(words, at)) or not _weekday(words, at):  # "Jeden Montag bis Freitag, den 26. März".
                break
            is_worded = True
        elif set(words.gap(end)) == {"-"}:
            at = end
        else:
            break
    # "From Monday" may mean every day from then.
    if not chain or len(set(chain)) < len(chain) or (len(chain) > 2 and is_worded) or (opening and len(chain) != 2):
        return None
    days = {(chain[0] + n) % 7 for n in range((chain[1] - chain[0]) % 7 + 1)} if len(chain) == 2 else set(chain)
    return Read(Weekdays(frozenset(days), is_plural or len(chain) > 1), end)


def _weekday(words: Words, at: int) -> Read[int] | None:
    """One word: on the card, "Mo, n" must not be taken for "Mon"."""
    return next((read for read in words.all(at, "weekday", "weekdays") if read.end == at + 1), None)


def _past_leads(words: Words, at: int) -> int:
    return at if _weekday(words, at) else words.past(at, "habitual", "on")
