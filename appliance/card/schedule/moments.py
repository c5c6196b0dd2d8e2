"""One time of day, or one date, as people type it."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time
from typing import NamedTuple, TypeVar

from appliance.card.problems import SlipError, quoted
from appliance.language.packs.pack import all_packs
from appliance.language.timing.clock_times import ClockTime, clock_times
from appliance.language.timing.dates import NamedDate, dates
from appliance.language.timing.words import Read, Words

Value = TypeVar("Value")

_MAX_CHARACTERS = 400
_TIME_MARKS = re.compile(r"(?![-‐‑‒–—−])[\w\s.,;:'’&+/()‐‑‒–—−-]*")
_NO_TIME = re.compile(r"(?<=\d)[Tt ]00:00(:00)?$")


class TypedTime(NamedTuple):
    clock: ClockTime
    written: str


def typed_text(written: object) -> str:
    if len(str(written)) > _MAX_CHARACTERS:
        raise SlipError(f"it is over the limit of {_MAX_CHARACTERS} characters", "Shorten it")
    return " ".join(str(int(written) if isinstance(written, float) and written.is_integer() else written).split())


def in_each_language(text: str) -> Iterator[Words]:
    """They differ only in the names of the days."""
    return (Words.written(text, code) for code in all_packs())


def whole(reads: Iterable[Read[Value]], words: Words) -> list[Value]:
    """The readings that leave no word over."""
    return [value for value, end in reads if end == len(words)]


def mention(text: str, *kinds: str) -> str:
    """The first words in it of one of these kinds, if there are any."""
    words = Words.written(text)
    return next((words.said(at, read.end) for at in range(len(words)) if (read := words.first(at, *kinds))), "")


def time_words(written: object) -> Words:
    if not _TIME_MARKS.fullmatch(text := typed_text(written)):
        raise not_a_time(written)
    return Words.written(text)


def not_a_time(written: object) -> SlipError:
    return SlipError(f"{quoted(written)} is not a time of day", 'Write it like "10:00" or "6:30pm"')


def read_time(written: object) -> time:
    """An hour with no am or pm is taken as it stands."""
    return written if isinstance(written, time) else read_typed_time(written).clock.time


def read_typed_time(written: object) -> TypedTime:
    if isinstance(written, time):
        return TypedTime(ClockTime(written.hour * 60 + written.minute, has_minutes=True), f"{written:%H:%M}")
    words = time_words(written)
    if not (found := whole(clock_times(words, 0), words)):
        raise not_a_time(written)
    return unless_spelt(TypedTime(found[0], words.text))


def unless_spelt(typed: TypedTime) -> TypedTime:
    """ "7:30" may be 24-hour time, but "half past seven" is not."""
    if typed.clock.is_open and typed.clock.is_spelt and typed.clock.time.hour <= 12:
        raise either_half(typed)
    return typed


def either_half(typed: TypedTime) -> SlipError:
    early, late = (typed.clock.time.replace(hour=typed.clock.time.hour % 12 + half) for half in (0, 12))
    return SlipError(
        f"{quoted(typed.written)} has no am or pm, and here it could be {early:%H:%M} or {late:%H:%M}",
        "Write it as one of those, or add am or pm",
    )


def read_date(written: object) -> date:
    if isinstance(written, date):
        return written.date() if isinstance(written, datetime) else written
    found = set[NamedDate]()
    for words in in_each_language(_NO_TIME.sub("", typed_text(written))):
        for start in {0, words.past(0, "from", "through")}:
            found |= {named for named, end in dates(words, start) if words.past(end, "inclusive") == len(words)}
    return one_date(found, written)


def one_date(named: Iterable[NamedDate], written: object) -> date:
    found = sorted({day for each in named if each.year and each.month for day in each.readings()})
    if len(found) == 1:
        return found[0]
    if found:
        raise SlipError(
            f"{quoted(written)} could be {found[0]} or {found[1]}", "Write it year first, like one of those"
        )
    if any(each.year and each.weekday is not None for each in named):
        raise SlipError(f"{quoted(written)} has a day of the week that is not that date's", "Correct one of the two")
    raise SlipError(f"{quoted(written)} is not a whole date", 'Write it year first, like "2027-03-28"')
