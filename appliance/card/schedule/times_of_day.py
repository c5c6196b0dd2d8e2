"""The times of a schedule's entry, and the ends of quiet hours. None is ever guessed.

A time from 6:00 on, or with a leading zero, is 24-hour time. 1:00 to 5:59 could be the night or the afternoon, and so
could a later hour where the times round it say that the writer thinks in twelve hours.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import time, timedelta
from itertools import pairwise

from appliance.card.problems import SlipError, quoted
from appliance.card.schedule.moments import TypedTime, phrase, plain_text, read_typed_time
from appliance.card.spelling import meaning

_DAY, _HALF_DAY = timedelta(days=1), timedelta(hours=12)
_FIRST_PLAIN_HOUR, _EVENING_HOUR = 6, 18
_SHORTEST_INTERVAL = timedelta(minutes=15)
_ROUND_THE_CLOCK = [timedelta(hours=hours) for hours in (8, 12, 24)]
_COUNT = r"(?P<count>\d{1,4}(?:[.,]\d\d?)?|[a-z]+)"
_INTERVALS = [
    re.compile(rf"{phrase('every')} ?(?:{_COUNT} ?)??(?P<minutes>{phrase('minutes')})\.?"),
    re.compile(rf"{phrase('every')} ?(?:{_COUNT} ?)??(?:h(?P<past>[0-5]\d)|{phrase('hours')}\.?)"),
    re.compile(rf"(?:(?P<count>\d{{1,2}}|[a-z]+(?=-))[ -]?)?{phrase('hourly')}"),
]
_HOW_TO_WRITE_AN_INTERVAL = 'Write it like "every 3 hours from 7am to 10pm"'


def read_times(written: object) -> tuple[timedelta, ...]:
    """One, a list, or every so many hours. Each counts from the day's midnight, so an interval may pass the next."""
    if isinstance(written, list | tuple) and len(written) == 1:
        [written] = written
    if isinstance(written, str) and (interval := find_interval(written)):
        return _every(*interval)
    parts = written if isinstance(written, list | tuple) else [written]
    times = [typed for part in parts for typed in _listed(part)]
    if not times:
        raise SlipError("no time is given", 'Write it like "10:00"')
    _refuse_doubt(times)
    return tuple(sorted({_since_midnight(typed.time) for typed in times}))


def find_interval(written: str) -> tuple[timedelta, str] | None:
    """The length of "every 3 hours", and the rest of the text."""
    text = plain_text(written)
    for found in filter(None, (pattern.search(text) for pattern in _INTERVALS)):
        count, parts = found["count"] or "1", found.groupdict()
        if not (number := count if count[0].isdigit() else meaning("counts", count)):
            continue
        length = float(number.replace(",", ".")) * (1 if parts.get("minutes") else 60) + int(parts.get("past") or 0)
        return timedelta(minutes=length), f"{text[: found.start()]} {text[found.end() :]}".strip(" ,;()")
    return None


def read_quiet_ends(start: object, end: object) -> tuple[time, time]:
    first, last = read_typed_time(start), read_typed_time(end)
    if first.is_open and (_is_small_hour(first) or first.time >= last.time):
        raise _either_half(first)
    if _is_small_hour(last) and 0 < first.time.hour < _EVENING_HOUR:
        raise _either_half(last)
    return first.time, last.time


def _listed(written: object) -> list[TypedTime]:
    if not isinstance(written, str):
        return [read_typed_time(written)]
    text = plain_text(written)
    # In Italian, "8 e 15" is also a quarter past eight.
    if re.search(r"(?<![\d:.h])\d{1,2}(?:,\d\d| e (?:10|15|20))(?![\d:.h])", text):
        raise SlipError(f"{quoted(written)} could be one time or two", 'Write it like "10:30" or "8:00, 20:00"')
    # Two times round a dash are a span, but more are a list.
    joins = rf"[,;&+/]|{phrase('and')}" + "|-" * (len(re.findall(r"- ?\d", text)) > 1)
    after_a_whole_time = r"|(?:(?<=[ap]m)|(?<=:\d\d)) (?=\d)"
    return [read_typed_time(part.strip()) for part in re.split(joins + after_a_whole_time, text) if part.strip()]


def _refuse_doubt(times: Sequence[TypedTime]) -> None:
    is_24_hour = any(typed.shows_24_hours for typed in times)
    moments = [_since_midnight(typed.time) for typed in times]
    for number, typed in enumerate(times):
        if not typed.is_open or typed.time.hour == 12:
            continue
        before, own, after = moments[:number], moments[number], moments[number + 1 :]
        if _is_small_hour(typed):
            # Among 24-hour times, one that is in its place only as the night is the night.
            in_doubt = not (is_24_hour and _in_turn(moments) and not _in_turn([*before, own + _HALF_DAY, *after]))
        else:
            goes_back = before and own < before[-1] < own + _HALF_DAY and (len(times) > 2 or not typed.has_minutes)
            shares_pm = after and not typed.has_minutes and own + _HALF_DAY < after[0]
            in_doubt = own in before + after or bool(not is_24_hour and (goes_back or shares_pm))
        if in_doubt:
            raise _either_half(typed)
    if twice := next((typed for typed in times if typed.is_open and moments.count(_HALF_DAY) > 1), None):
        raise SlipError(f"{quoted(twice.written)} stands beside 12 given twice", 'Write "noon" and "midnight"')


def _every(interval: timedelta, ends: str) -> tuple[timedelta, ...]:
    if not _SHORTEST_INTERVAL <= interval <= _DAY or interval.total_seconds() % 60:
        raise SlipError("an interval must be whole minutes, from 15 minutes to 24 hours", "For days, use the key days")
    first, last = _ends(re.sub(rf"^{phrase('from')} ?", "", ends))
    _refuse_doubt([first, *filter(None, [last])])
    start = _since_midnight(first.time)
    if last is None:
        if interval not in _ROUND_THE_CLOCK:
            raise SlipError("it does not say at what time to stop for the night", _HOW_TO_WRITE_AN_INTERVAL)
        span = _DAY
    else:
        may_be_pm = last.is_open and last.time.hour < 12 and not first.shows_24_hours
        if may_be_pm and not (last.has_minutes and first.time < last.time) and first.time.hour < _EVENING_HOUR:
            raise _either_half(last)
        if last.is_open and first.time >= last.time and first.time.hour < _EVENING_HOUR:
            raise _either_half(last)
        span = (_since_midnight(last.time) - start) % _DAY or _DAY
        if span < interval:
            raise SlipError("its two times are less than one interval apart", _HOW_TO_WRITE_AN_INTERVAL)
    return tuple(start + step * interval for step in range(span // interval + 1) if step * interval < _DAY)


def _ends(text: str) -> tuple[TypedTime, TypedTime | None]:
    for joint in re.finditer(rf"-|{phrase('through', 'and')}", text):
        with suppress(SlipError):
            return read_typed_time(text[: joint.start()].strip()), read_typed_time(text[joint.end() :].strip())
    with suppress(SlipError):
        return read_typed_time(text), None
    cause = f"{quoted(text)} is not a first and a last time" if text else "it does not say at what time to begin"
    raise SlipError(cause, _HOW_TO_WRITE_AN_INTERVAL)


def _in_turn(moments: Sequence[timedelta]) -> bool:
    """Whether they go once round the clock, from wherever they begin."""
    return sum(earlier >= later for earlier, later in pairwise([*moments, moments[0]])) <= 1


def _is_small_hour(typed: TypedTime) -> bool:
    return typed.is_open and typed.time.hour < _FIRST_PLAIN_HOUR


def _either_half(typed: TypedTime) -> SlipError:
    early, late = (typed.time.replace(hour=typed.time.hour % 12 + half) for half in (0, 12))
    return SlipError(
        f"{quoted(typed.written)} has no am or pm, and here it could be {early:%H:%M} or {late:%H:%M}",
        "Write it as one of those, or add am or pm",
    )


def _since_midnight(moment: time) -> timedelta:
    return timedelta(hours=moment.hour, minutes=moment.minute)
