"""The times of a schedule's entry, and the ends of quiet hours. None is ever guessed.

A time from 6:00 on, or with a leading zero, is 24-hour time. 1:00 to 5:59 could be the night or the afternoon, and so
could a later hour where the times round it say that the writer thinks in twelve hours.
"""

import re
from collections.abc import Sequence
from datetime import time, timedelta
from itertools import pairwise

from appliance.card.problems import SlipError, quoted
from appliance.card.schedule.moments import (
    TypedTime,
    either_half,
    not_a_time,
    read_typed_time,
    time_words,
    typed_text,
    unless_spelt,
    whole,
)
from appliance.language.timing.clock_times import DAY, HALF_DAY, clock_times, time_ranges
from appliance.language.timing.lengths import intervals
from appliance.language.timing.recurrence import ROUND_THE_CLOCK, in_order, is_usable, spread
from appliance.language.timing.words import Words, longest

_FIRST_PLAIN_HOUR, _EVENING_HOUR = 6, 18
_HOW_TO_WRITE_AN_INTERVAL = 'Write it like "every 3 hours from 7am to 10pm"'


def read_times(written: object) -> tuple[timedelta, ...]:
    """One, a list, or every so many hours. Each counts from the day's midnight, and may pass the next."""
    if isinstance(written, list | tuple) and len(written) == 1:
        [written] = written
    if isinstance(written, str) and (interval := find_interval(written)):
        return _every(*interval)
    parts = written if isinstance(written, list | tuple) else [written]
    times = [typed for part in parts for typed in _listed(part)]
    if not times:
        raise SlipError("no time is given", 'Write it like "10:00"')
    _refuse_doubt(times)
    return in_order([typed.clock for typed in times])


def find_interval(written: str) -> tuple[timedelta, str] | None:
    """The length of "every 3 hours", and the rest of the text."""
    words = Words.written(typed_text(written))
    for at, token in enumerate(words.tokens):
        if (found := longest(intervals(words, at))) and found.value.unit <= 3600:
            rest = f"{words.text[: token.start]} {words.text[words.tokens[found.end - 1].end :].lstrip('.')}"
            return found.value.span, rest.strip(" ,;()")
    return None


def read_ends(written: object) -> list[TypedTime]:
    """A first time, and perhaps a last. None if it is anything else."""
    words = time_words(written)
    ranges = whole(time_ranges(words, 0), words) or [(each,) for each in whole(clock_times(words, 0), words)]
    return [unless_spelt(TypedTime(each, f"{each.time.hour}:{each.time:%M}")) for ends in ranges[:1] for each in ends]


def read_quiet_ends(start: object, end: object) -> tuple[time, time]:
    first, last = read_typed_time(start), read_typed_time(end)
    if first.clock.is_open and (_is_small_hour(first) or first.clock.time >= last.clock.time):
        raise either_half(first)
    if _is_small_hour(last) and 0 < first.clock.time.hour < _EVENING_HOUR:
        raise either_half(last)
    return first.clock.time, last.clock.time


def _listed(written: object) -> list[TypedTime]:
    if not isinstance(written, str):
        return [read_typed_time(written)]
    words, times, at = time_words(written), list[TypedTime](), 0
    # In Italian, "8 e 15" is also a quarter past eight.
    if re.search(r"(?<![\d:.h])\d{1,2}(?:,\d\d| e (?:10|15|20))(?![\d:.h])", words.text.lower()):
        raise SlipError(f"{quoted(written)} could be one time or two", 'Write it like "10:30" or "8:00, 20:00"')
    while (start := words.past(at, "and")) < len(words):
        found = longest(clock_times(words, start))
        if not found or (times and start == at and not _begins_another(words, at, times[-1])):
            raise not_a_time(written)
        times.append(unless_spelt(TypedTime(found.value, words.said(start, found.end))))
        at = found.end
    return times


def _begins_another(words: Words, at: int, last: TypedTime) -> bool:
    """Two times round a dash are a span, but more are a list. A space will do after a time that is plainly whole."""
    if "-" in (gap := words.gap(at)):
        return sum(token.gap == "-" and token.word.isdigit() for token in words.tokens) > 1
    is_whole = not last.clock.is_bare and not words.first(at - 1, "through", "at") and words.word(at).isdigit()
    return bool(set(gap) & set(",;&+/")) or (is_whole and (not gap or (gap == "." and bool(last.clock.period))))


def _refuse_doubt(times: Sequence[TypedTime]) -> None:
    is_24_hour = any(typed.clock.shows_24_hours for typed in times)
    moments = [typed.clock.minutes % DAY for typed in times]
    for number, typed in enumerate(times):
        if not typed.clock.is_open or typed.clock.time.hour == 12:
            continue
        before, own, after = moments[:number], moments[number], moments[number + 1 :]
        if _is_small_hour(typed):
            # Among 24-hour times, one that is in its place only as the night is the night.
            in_doubt = not (is_24_hour and _in_turn(moments) and not _in_turn([*before, own + HALF_DAY, *after]))
        else:
            has_minutes = typed.clock.has_minutes
            goes_back = before and own < before[-1] < own + HALF_DAY and (len(times) > 2 or not has_minutes)
            shares_pm = after and not has_minutes and own + HALF_DAY < after[0]
            in_doubt = own in before + after or bool(not is_24_hour and (goes_back or shares_pm))
        if in_doubt:
            raise either_half(typed)
    if twice := next((typed for typed in times if typed.clock.is_open and moments.count(HALF_DAY) > 1), None):
        raise SlipError(f"{quoted(twice.written)} stands beside 12 given twice", 'Write "noon" and "midnight"')


def _every(interval: timedelta, text: str) -> tuple[timedelta, ...]:
    if not is_usable(interval):
        raise SlipError("an interval must be whole minutes, from 15 minutes to 24 hours", "For days, use the key days")
    if not (ends := read_ends(text)):
        cause = f"{quoted(text)} is not a first and a last time" if text else "it does not say at what time to begin"
        raise SlipError(cause, _HOW_TO_WRITE_AN_INTERVAL)
    _refuse_doubt(ends)
    first, last = ends[0].clock, ends[1].clock if ends[1:] else None
    if last is None and interval not in ROUND_THE_CLOCK:
        raise SlipError("it does not say at what time to stop for the night", _HOW_TO_WRITE_AN_INTERVAL)
    if last and last.is_open and first.time.hour < _EVENING_HOUR:
        may_be_pm = last.time.hour < 12 and not first.shows_24_hours and not last.has_minutes
        if may_be_pm or first.time >= last.time:
            raise either_half(ends[1])
    if len(times := spread(interval, first, last)) == 1 and last and last.time != first.time:
        raise SlipError("its two times are less than one interval apart", _HOW_TO_WRITE_AN_INTERVAL)
    return times


def _in_turn(moments: Sequence[int]) -> bool:
    """Whether they go once round the clock, from wherever they begin."""
    return sum(earlier >= later for earlier, later in pairwise([*moments, moments[0]])) <= 1


def _is_small_hour(typed: TypedTime) -> bool:
    return typed.clock.is_open and typed.clock.time.hour < _FIRST_PLAIN_HOUR
