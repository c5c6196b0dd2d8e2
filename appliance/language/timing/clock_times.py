"""Times of day. Which half of the day an hour is in is never guessed here: that is for whoever knows more."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import time

from appliance.language.timing.templates import Match, Template
from appliance.language.timing.words import Read, Words

DAY, HALF_DAY = 24 * 60, 12 * 60
# The hours from which and up to which each part of the day runs.
PERIODS = {
    "am": (0, 12),
    "pm": (12, 24),
    "morning": (1, 12),
    "midday": (11, 15),
    "afternoon": (12, 19),
    "evening": (16, 25),
    "night": (18, 30),
    "midnight": (24, 25),
    "rising": (3, 12),
    "bedtime": (18, 28),
}
_ROUND_MINUTES = (5, 10, 20, 25)


@dataclass(frozen=True)
class ClockTime:
    """`minutes` are after midnight, as said. "24:00" and "midnight" end their day, so they are 1440."""

    minutes: int
    is_open: bool = False  # Nothing says which half of the day: "8" or "2:30", but not "02:30".
    period: str | None = None
    has_lead: bool = False  # "At".
    has_minutes: bool = False
    is_bare: bool = False  # Only a number.
    is_loose: bool = False  # Its minutes could instead begin other words: "8 Uhr 2 Eier".
    is_named: bool = False
    is_spelt: bool = False  # In words, as a twelve-hour clock is read.

    @property
    def time(self) -> time:
        return time(*divmod(self.minutes % DAY, 60))

    @property
    def shows_24_hours(self) -> bool:
        return not (self.is_open or self.period or self.is_named)

    def readings(self, *periods: str) -> list[int]:
        """Those that lie in all these parts of the day. Twelve o'clock ends its day, unless it is "am"."""
        early = self.minutes % HALF_DAY
        halves = [early or (0 if "am" in periods else DAY), early + HALF_DAY] if self.is_open else [self.minutes]
        return sorted(minutes for minutes in halves if all(_is_within(minutes, period) for period in periods))

    def within(self, period: str) -> "ClockTime | None":
        readings = self.readings(period)
        return replace(self, minutes=readings[0], is_open=False, period=period) if len(readings) == 1 else None

    def distance_to(self, other: "ClockTime") -> int:
        """In minutes round the clock, between their nearest readings."""
        apart = ((own - theirs) % DAY for own in self.readings() for theirs in other.readings())
        return min(min(minutes, DAY - minutes) for minutes in apart)

    def reopened(self) -> "ClockTime":
        return replace(self, is_open=True, period=None)


_HOUR = "(number:hour | named_hour)"
_MINUTES = "(number:minute [unit] | [the | one] fraction)"
_TIMES = Template(
    f"{_HOUR} [o_clock]",
    f"{_HOUR} [zero] number:minute [o_clock:after]",
    f"{_HOUR} o_clock [zero] number:minute [unit | o_clock:after]",
    f"{_HOUR} [o_clock] and_minutes {_MINUTES}",
    f"{_HOUR} o_clock (and number:minute unit | [one] fraction)",
    f"{_HOUR} [o_clock] less {_MINUTES}",
    f"{_MINUTES} (past | to) ({_HOUR} | towards number:hour) [o_clock:after]",
    f"(half_past | towards) {_HOUR} [o_clock:after]",
)


def bare_times(words: Words, at: int) -> Iterator[Read[ClockTime]]:
    """With no "at" and no part of the day."""
    yield from _unpunctuated(words, at)
    for match in _TIMES.matches(words, at):
        if (found := _time(match, words)) and not _is_amount(found, match, words):
            has_seconds = words.gap(match.end) == ":" and words.word(match.end) == "00"
            yield Read(found, match.end + has_seconds)


_WITH_PERIOD = Template(
    "[at ,] [about] time [half_day] [period | bare_period]",
    "period:before [at] [about] time [half_day]",
    time=bare_times,
)


def clock_times(words: Words, at: int) -> Iterator[Read[ClockTime]]:
    """A part of the day that the hour cannot be in is left over."""
    for match in _WITH_PERIOD.matches(words, at):
        said: ClockTime | None = match.get("time")
        after = match.slots.get("period") or match.slots.get("bare_period")
        other = after or match.slots.get("before")
        # In "um 8 morgen" it is a day, and in "11am noon" another time.
        if other and (
            words.first(other.start, "day") or ("half_day" in match and words.first(other.start, "named_hour"))
        ):
            continue
        for period in filter(None, map(match.get, ("half_day", "before", "period", "bare_period"))):
            is_padded = said and not said.period and not said.is_named and 60 <= said.minutes < HALF_DAY
            said = said and (said.reopened() if is_padded else said).within(period)
        if said:
            yield Read(replace(said, has_lead="at" in match, is_bare=said.is_bare and not said.period), match.end)


_RANGES = Template(
    "[from , | between ,] time:first (- | , through , | , and ,) time:last",
    "from , time:first",
    time=clock_times,
)


def time_ranges(words: Words, at: int) -> list[Read[tuple[ClockTime, ...]]]:
    """A first and a last time, or a first alone. The former come first, so "from 10 to 8" is not 7:50."""
    matches = [
        each for each in _RANGES.matches(words, at) if "and" not in each or "between" in each or words.is_written
    ]
    return [Read(tuple(filter(None, (each.get("first"), each.get("last")))), each.end) for each in matches]


def _is_within(minutes: int, period: str) -> bool:
    first, last = PERIODS[period]
    return (minutes - first * 60) % DAY < (last - first) * 60


def _unpunctuated(words: Words, at: int) -> Iterator[Read[ClockTime]]:
    """ "830", "0800 hours"."""
    digits, mark = words.word(at), words.first(at + 1, "o_clock", "unit")
    has_mark = bool(mark and mark.value in ("o_clock", 3600) and not words.is_cut(at + 1))
    if words.first(at, "number") and digits.isdigit() and len(digits) in (3, 4):
        hour, minute = divmod(int(digits), 100)
        if minute < 60 and hour * 60 + minute <= DAY and (has_mark or not words.is_counted(at + 1)):
            is_open = hour <= 12 and digits[0] != "0"
            yield Read(
                ClockTime(hour * 60 + minute, is_open, has_minutes=True, is_bare=not has_mark), at + 1 + has_mark
            )


def _time(match: Match, words: Words) -> ClockTime | None:
    place = match.slots.get("hour") or match.slots["named_hour"]
    hour, digits, is_named = place.value, words.word(place.start), "named_hour" in match
    minutes = _minutes(match, words)
    is_relative = any(kind in match for kind in ("past", "to", "half_past", "towards"))
    if minutes is None or hour > (12 if is_relative and not is_named else 24) or (digits.isdigit() and len(digits) > 2):
        return None
    if "fraction" in match and match.get("fraction") == 0.5 and not ("past" in match or "and_minutes" in match):
        return None
    offset = -minutes if "to" in match or "less" in match else minutes
    offset += match.get("towards", 60) - 60 + 30 * ("half_past" in match)
    is_open = 1 <= hour <= 12 and not is_named and not digits.startswith("0")
    total = hour * 60 + offset
    if total < 0 or (total > DAY and not is_named):
        return None
    minute = match.slots.get("minute")
    return ClockTime(
        total + HALF_DAY * (is_open and total < 60),
        is_open,
        has_minutes=bool(minute or offset),
        is_bare=match.slots.keys() == {"hour"},
        is_loose=bool(minute and minute.end == match.end and not _is_joined(minute.start, words)),
        is_named=is_named,
        is_spelt=is_relative or not digits.isdigit(),
    )


def _minutes(match: Match, words: Words) -> int | None:
    if "minute" not in match:
        return int(60 * match.get("fraction", 0))
    minute, start, end = match.slots["minute"]
    digits, has_unit = words.word(start), "unit" in match
    if minute > (30 if "to" in match or "less" in match else 59) or match.get("unit", 60) != 60:
        return None
    if has_unit or "past" in match or "less" in match:
        return int(minute)
    if "to" in match:  # On the card, "10 to 12" is a span.
        return int(minute) if minute in _ROUND_MINUTES and not (words.is_written and digits.isdigit()) else None
    has_two_digits = len(digits) == 2 if digits.isdigit() else (minute >= 10) != ("zero" in match)
    if _is_joined(start, words):
        return int(minute) if has_two_digits else None
    is_marked = "o_clock" in match or "and_minutes" in match
    is_marked_again = words.word(end) == words.word(start - 1) or (
        "and_minutes" in match and words.first(end, "o_clock", "half_day")
    )
    if words.gap(end) == ":" or (is_marked_again and minute <= 24):  # It is the next hour of a list: "8h 12h".
        return None
    if words.is_written and digits.isdigit():  # There, "8 12" and "8 et 20" may be two times.
        return int(minute) if has_two_digits and (minute > 24 or (is_marked and "and_minutes" not in match)) else None
    is_article = bool(words.first(start, "one")) and end == start + 1
    return int(minute) if (has_two_digits or is_marked) and not is_article else None


def _is_joined(minute_at: int, words: Words) -> bool:
    return words.word(minute_at).isdigit() and (words.gap(minute_at) in (":", ".") or words.touches(minute_at))


def _is_amount(found: ClockTime, match: Match, words: Words) -> bool:
    last = max(match.slots, key=lambda slot: match.slots[slot].end)
    ends_on_a_number = found.is_loose or last in ("hour", "fraction")
    return ends_on_a_number and words.is_counted(match.end)
