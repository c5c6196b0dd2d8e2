"""Lengths of time: "an hour and a half", "trois quarts d'heure", "1h30", "2 hours, 5 minutes and 10 seconds"."""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from appliance.language.timing.templates import Template
from appliance.language.timing.words import Read, Words, longest

_DAY_SECONDS = 86_400
_LONGEST_SECONDS = 3660 * _DAY_SECONDS


class Length(NamedTuple):
    """`unit` is the smallest that was named, in seconds."""

    span: timedelta
    unit: int

    @property
    def days(self) -> int:
        """If it was given in whole days, which the calendar counts and not the clock."""
        return self.span.days if self.unit >= _DAY_SECONDS and not self.span.seconds else 0


_TERMS = Template(
    "[additional] (number | decimal:number | one) [more] unit | length:unit",
    "[one | number:times] fraction [of] [one] unit",
    "(number | one) (and [one] fraction:added | [and] added_fraction:added) [of] [one] unit",
)
_REMAINDERS = Template("and [one | number:times] fraction | [one] fraction | [and] number")
_NEXT_TERMS = Template(", [and] term", term=lambda words, at: _terms(words, at))
_INTERVALS = Template(
    "every (length | [ordinal:count | count] unit)",
    "[number:count] hourly:unit",
    length=lambda words, at: lengths(words, at),
)


def lengths(words: Words, at: int) -> Iterator[Read[Length]]:
    for length, end in _terms(words, at):
        yield Read(length, end)
        while smaller := longest(
            Read(match.get("term"), match.end)
            for match in _NEXT_TERMS.matches(words, end)
            if match.get("term").unit < length.unit
        ):
            length, end = Length(length.span + smaller.value.span, smaller.value.unit), smaller.end
            yield Read(length, end)
        yield from _with_remainder(length, words, end)


def intervals(words: Words, at: int) -> Iterator[Read[Length]]:
    """ "Every 3 hours", "every other day", "4-hourly"."""
    for match in _INTERVALS.matches(words, at):
        if length := match.get("length") or _length(match.get("count", 1), match.get("unit")):
            yield Read(length, match.end)


def _terms(words: Words, at: int) -> Iterator[Read[Length]]:
    for match in _TERMS.matches(words, at):
        count = match.get("fraction", match.get("number", 1)) + match.get("added", 0)
        if match.get("times", 1) == 1 and (length := _length(count, match.get("unit"))):
            yield Read(length, match.end)


def _length(count: float, unit: int) -> Length | None:
    return Length(timedelta(seconds=round(count * unit)), unit) if count * unit <= _LONGEST_SECONDS else None


def _with_remainder(length: Length, words: Words, at: int) -> Iterator[Read[Length]]:
    """What follows a unit with none of its own: "and a half", or the 30 of "une heure trente"."""
    if words.is_cut(at) or length.unit == 1:
        return
    for match in _REMAINDERS.matches(words, at):
        if words.is_counted(match.end) or match.get("times", 1) != 1:
            continue
        if share := match.get("fraction"):
            if share != 0.5 or "and" in match:
                yield Read(Length(length.span + timedelta(seconds=share * length.unit), length.unit), match.end)
            continue
        number, start, _ = match.slots["number"]
        is_apart = not words.touches(at) if words.is_written else words.runs_on(match.end) or words.first(start, "one")
        if number < 60 and length.unit in (60, 3600) and not is_apart:
            yield Read(
                Length(length.span + timedelta(seconds=number * length.unit // 60), length.unit // 60), match.end
            )
