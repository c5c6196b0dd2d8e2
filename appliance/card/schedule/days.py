"""The days of a schedule's entry: days of the week, every so many days or weeks, and exceptions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date

from appliance.card.problems import SlipError, quoted
from appliance.card.schedule.moments import day_names, named, phrase, plain_text, read_date
from appliance.card.spelling import meaning

WEEK = frozenset(range(7))

_LONGEST_CYCLE_DAYS = 366
_CYCLE = re.compile(
    rf"{phrase('every')} (?:(?P<count>\d{{1,3}})(?:\.|st|nd|rd|th)? ?|(?P<word>[a-z]+) )??"
    rf"(?:(?P<weeks>{phrase('weeks')})|{phrase('days')})"
)
# The length in days of a cycle that has a name.
_NAMED_CYCLES = {"alternate_days": 2, "fortnightly": 14, "weekly": 7, "alternate": 14}
_HOW_TO_WRITE = 'Write them like "Monday, Thursday", "Mon-Fri", "every other day" or "every day except Sunday"'


@dataclass(frozen=True)
class Days:
    """Days count from Monday, as 0. A cycle of `every` days counts from the entry's first day.

    In a cycle of whole weeks, the `named` days of its first week count, or with none, its first day.
    """

    named: frozenset[int] = WEEK
    every: int = 1
    excepted: frozenset[int] = frozenset()
    excepted_dates: frozenset[date] = frozenset()

    @property
    def needs_first_day(self) -> bool:
        return self.every > 1 and not (self.every == 7 and self.named)

    def include(self, day: date, first: date) -> bool:
        into_cycle = (day - first).days % self.every
        if day.weekday() in self.excepted or day in self.excepted_dates:
            return False
        return into_cycle < 7 and day.weekday() in self.named if self.named else into_cycle == 0

    def without(self, written: object) -> "Days":
        """Days of the week, or dates."""
        days = self
        for part in written if isinstance(written, list | tuple) else [written]:
            if isinstance(part, date) or re.search(r"\d", text := plain_text(part)):
                dates = (
                    [part]
                    if isinstance(part, date)
                    else re.split(rf"(?<=\d{{4}}),|(?<=-\d\d),|;|{phrase('and')}", text)
                )
                days = replace(days, excepted_dates=days.excepted_dates | set(map(read_date, dates)))
            else:
                days = replace(days, excepted=days.excepted | _weekdays(text))
        if (days.named or WEEK) <= days.excepted:
            raise SlipError("its exceptions leave no day", _HOW_TO_WRITE)
        return days


def read_days(written: object) -> Days:
    if isinstance(written, Days):
        return written
    text = plain_text(", ".join(map(str, written)) if isinstance(written, list | tuple) else written)
    included, *excepted = (part.strip(" ,()") for part in re.split(phrase("except"), text, maxsplit=1))
    days = _included(included) if included or not excepted else Days()
    return days.without(excepted) if excepted else days


def _included(text: str) -> Days:
    if named_set := meaning("day_sets", text):
        return Days(frozenset(map(int, named_set)))
    if loose := re.search(rf"(?<!\d){phrase('loose_days')}", text):
        raise SlipError(f"{quoted(loose[0])} is often said for whole weeks", "Give the number of weeks instead")
    every, rest = _cycle(text)
    if not 1 <= every <= _LONGEST_CYCLE_DAYS:
        raise SlipError(f"a cycle must be of 1 to {_LONGEST_CYCLE_DAYS} days", _HOW_TO_WRITE)
    if not rest and every > 1:
        return Days(frozenset(), every)
    if every % 7 and every > 1:
        raise SlipError(f"{quoted(text)} has more in it than a cycle of days", 'Put a first day in from = "2027-03-28"')
    return Days(_weekdays(rest) if rest or not text else WEEK, every)


def _cycle(text: str) -> tuple[int, str]:
    """Its length in days, and the rest of the text."""
    if found := _CYCLE.search(text):
        count = found["count"] or (meaning("counts", found["word"]) if found["word"] else "1")
        if count:
            return int(count) * (7 if found["weeks"] else 1), text.replace(found[0], "").strip(" ,:()")
    for name, length in _NAMED_CYCLES.items():
        if found := re.search(phrase(name), text):
            rest = text.replace(found[0], "").removeprefix("un ").strip(" ,:()")
            # "Every other weekday" is not the weekdays of every other week.
            is_unclear = name == "alternate" and (not rest or meaning("day_sets", rest) not in (None, "56"))
            return (1, text) if is_unclear else (length, rest)
    return 1, text


def _weekdays(text: str) -> frozenset[int]:
    if re.search(r"\d", text):
        cause = f"{quoted(text)} has a number, which could be a date or count from Sunday or from Monday"
        raise SlipError(cause, 'Name the days, like "Mon-Fri", and put dates in from, until or date')
    parts = [part for part in re.split(rf"[,;/&+]|{phrase('and')}", text) if part.strip()]
    readings = {days for names in day_names() if (days := _days_in(parts, names))}
    if len(readings) != 1:
        cause = "means different days in different languages" if readings else "does not name days of the week"
        raise SlipError(f"{quoted(text)} {cause}", _HOW_TO_WRITE)
    return readings.pop()


def _days_in(parts: Iterable[str], names: list[str]) -> frozenset[int] | None:
    days: set[int] = set()
    for part in parts:
        words = [word for word in re.findall(r"[^\W\d]+|-+|[^\s.:()']", part) if not _is(word, "filler", names)]
        if named_set := meaning("day_sets", part) or meaning("day_sets", " ".join(words)):
            days |= set(map(int, named_set))
        elif listed := _listed(words, names):
            days |= listed
        else:
            return None
    return frozenset(days)


def _listed(words: list[str], names: list[str]) -> set[int] | None:
    """Two days with a dash between them are a range. Three or more, as in "Mon-Wed-Fri", are a list."""
    opens_range = bool(words) and _is(words[0], "from", names)
    chains: list[list[int]] = []
    joint, worded = None, False
    for word in words[opens_range:]:
        if chains and not joint and (word.startswith("-") or _is(word, "through", names)):
            joint, worded = word, worded or word.isalpha()
            continue
        day = named(word, names, 2)
        if day is None and (day := named(word.removesuffix("s"), names, 3)) is None:
            return None
        chains[-1:] = [[*chains[-1], day]] if joint else [*chains[-1:], [day]]
        joint = None
    if joint or (opens_range and chains and len(chains[0]) != 2):  # "From Monday" may mean every day from then.
        return None
    days: set[int] = set()
    for chain in chains:
        if len(set(chain)) < len(chain) or (len(chain) > 2 and worded):
            return None
        days |= {(chain[0] + n) % 7 for n in range((chain[1] - chain[0]) % 7 + 1)} if len(chain) == 2 else set(chain)
    return days


def _is(word: str, kind: str, names: list[str]) -> bool:
    """Unless it is short for a day: "di" is "of" in Italian, but Tuesday in German."""
    return bool(re.fullmatch(phrase(kind), word)) and named(word, names, 2) is None
