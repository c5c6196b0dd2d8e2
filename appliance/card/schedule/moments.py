"""One time of day, or one date, as people type it. What could mean two things is refused."""

import re
from datetime import date, datetime, time
from functools import cache
from typing import NamedTuple

from appliance.card.problems import SlipError, quoted
from appliance.card.spelling import WORDS, meaning
from appliance.language.packs.pack import all_packs
from appliance.language.packs.rules import unaccented

_MAX_CHARACTERS = 400


def phrase(*kinds: str) -> str:
    """A pattern for whole words from `[phrases]`. A digit may touch them, as in "3h"."""
    words = sorted((word for kind in kinds for word in WORDS["phrases"][kind]), key=len, reverse=True)
    return rf"(?<![a-z])(?:{'|'.join(map(re.escape, words))})(?![a-z])"


_TIME = re.compile(
    rf"(?:(?P<early>[a-z' ]+?) )??(?:{phrase('at')} ?)?(?P<hour>\d{{1,2}})"
    rf"(?:(?: ?[:.] ?| ?{phrase('o_clock')} ?|)(?P<minute>\d\d))?(?::00)? ?(?:{phrase('o_clock')} ?)?"
    r"(?P<late>[a-z'. -]*)"
)


class TypedTime(NamedTuple):
    """`is_open` if nothing in it says which half of the day is meant, as with "8" or "2:30" but not "02:30"."""

    time: time
    written: str
    is_open: bool = False
    has_minutes: bool = True
    shows_24_hours: bool = False


def plain_text(written: object) -> str:
    if len(str(written)) > _MAX_CHARACTERS:
        raise SlipError(f"it is over the limit of {_MAX_CHARACTERS} characters", "Shorten it")
    text = unaccented(str(written).lower()).replace("’", "'")
    return " ".join(re.sub(r"[‐‑‒–—−]", "-", text).split())


@cache
def day_names() -> list[list[str]]:
    return [[plain_text(name) for name in pack.calendar.weekdays] for pack in all_packs().values()]


@cache
def month_names() -> list[list[str]]:
    return [[plain_text(name) for name in pack.calendar.months] for pack in all_packs().values()]


def read_time(written: object) -> time:
    """An hour with no am or pm is taken as it stands."""
    return read_typed_time(written).time


def read_typed_time(written: object) -> TypedTime:
    if isinstance(written, time):
        return TypedTime(written, f"{written:%H:%M}", shows_24_hours=True)
    text = plain_text(int(written) if isinstance(written, float) and written.is_integer() else written)
    if named_time := meaning("times", re.sub(rf"^{phrase('at')} ", "", text)):
        return TypedTime(time.fromisoformat(named_time), text)
    if (found := _TIME.fullmatch(text)) and (minute := int(found["minute"] or 0)) < 60:
        hour, period = int(found["hour"]), f"{found['early'] or ''}{found['late']}"
        if not period and (hour < 24 or (hour, minute) == (24, 0)):
            is_open = hour <= 12 and not found["hour"].startswith("0")
            return TypedTime(time(hour % 24, minute), text, is_open, bool(found["minute"]), not is_open)
        possible = {hour % 12, hour % 12 + 12} if 1 <= hour <= 12 else {0 if hour == 24 else hour}
        if meant := possible & set(map(int, (meaning("periods", period) or "").split())):
            return TypedTime(time(meant.pop(), minute), text)
    raise SlipError(f"{quoted(written)} is not a time of day", 'Write it like "10:00" or "6:30pm"')


def named(word: str, names: list[str], shortest: int) -> int | None:
    found = [number for number, name in enumerate(names) if len(word) >= shortest and name.startswith(word)]
    return found[0] if len(found) == 1 else None


def read_date(written: object) -> date:
    """With dots the day comes first. With slashes or dashes it may not, so 03/04/2027 is refused."""
    if isinstance(written, date):
        return written.date() if isinstance(written, datetime) else written
    text = re.sub(r"(?<=\d)[t ]00:00(:00)?$", "", plain_text(written))
    numbers = re.findall(r"\d+", re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text))
    words = re.findall(r"[a-z]{3,}", text)
    months = {n + 1 for names in month_names() for w in words if (n := named(w, names, 3)) is not None}
    is_year = [len(number) == 4 for number in numbers]
    orders: list[tuple[int, ...]] = []
    if len(months) == 1 and sorted(is_year) == [False, True]:
        orders = [(int(numbers[is_year.index(True)]), *months, int(numbers[is_year.index(False)]))]
    elif not words and is_year == [True, False, False]:
        orders = [tuple(map(int, numbers))]
    elif not words and is_year == [False, False, True]:
        first, second, year = map(int, numbers)
        orders = [(year, second, first)] if "." in text else [(year, second, first), (year, first, second)]
    dates = sorted({day for order in orders if (day := _date(*order))})
    if len(dates) == 1:
        return dates[0]
    if dates:
        raise SlipError(
            f"{quoted(written)} could be {dates[0]} or {dates[1]}", "Write it year first, like one of those"
        )
    raise SlipError(f"{quoted(written)} is not a whole date", 'Write it year first, like "2027-03-28"')


def _date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except (ValueError, OverflowError):
        return None
