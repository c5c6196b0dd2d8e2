"""When something happened, as the patient tells it: "an hour ago", "yesterday at four", "in the night"."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple

from appliance.language.packs.pack import Pack
from appliance.language.timing.clock_times import PERIODS, ClockTime, clock_times
from appliance.language.timing.dates import dates
from appliance.language.timing.lengths import Length, lengths
from appliance.language.timing.lexicon import event_lexicon
from appliance.language.timing.templates import Template
from appliance.language.timing.words import Read, Words, longest

_DAY, _SLOW_CLOCK = timedelta(days=1), timedelta(minutes=5)
_LATELY, _LONGEST_SPELL = timedelta(hours=6), timedelta(hours=6)
_WAKING_HOURS = range(7, 23)
_LONGEST_WORDS = 80

_PIECES = Template(
    "[about] length:back ago | ago_lead [about] length:back",
    "since [about] length:onset | for_the_last (unit:one_onset | [about] length:onset)",
    "lasted [about] length:duration",
    "(since | from | between) [about] clock:start | clock",
    "just_now | last_night | days_back | day | days_ago | [on] [last] weekday | date",
    "[this] (period | bare_period:period) | today_at:period | meal_lead meal:period",
    length=lengths,
    clock=clock_times,
    date=dates,
)


class EventTime(NamedTuple):
    earliest: datetime
    latest: datetime

    @property
    def is_exact(self) -> bool:
        return self.earliest == self.latest


@dataclass(frozen=True)
class _Said:
    pieces: dict[str, Any]
    now: datetime

    def at(self, day: date, minutes: float) -> datetime:
        return datetime.combine(day, time(), self.now.tzinfo) + timedelta(minutes=minutes)


def event_time(
    text: str, pack: Pack, now: datetime, *, goes_on: bool = False, asked: EventTime | None = None
) -> EventTime | None:
    """Never in the future, and exact only if the words leave one reading.

    Of something that `goes_on`, "for an hour" says when it began. If the time was `asked` for within some span, a bare
    number is an hour.
    """
    pieces = _pieces_in(Words(text, event_lexicon(pack.code)), is_led=bool(asked))
    if goes_on and "duration" in pieces:
        pieces.setdefault("onset", pieces["duration"])
    length: Length | None = pieces.get("back") or (pieces.get("onset") if goes_on else None)
    if length and not length.days:
        return EventTime(now - length.span, now - length.span)
    said = _Said(pieces | ({"days_ago": length.days} if length else {}), now)
    span = _span(said, asked)
    if (clock := pieces.get("clock")) and (moment := _moment(clock, said, span or asked)):
        return EventTime(moment, moment)
    if not span and "just_now" in pieces:
        return EventTime(now, now)
    return span or (EventTime(now - _DAY, now) if clock else None)


def begins_with_a_time(text: str, pack: Pack) -> bool:
    return any(_pieces_at(Words(text, event_lexicon(pack.code)), 0, is_led=False, after_a_day=False))


def without_times(text: str, pack: Pack, *, is_led: bool = False) -> str:
    words, at, rest = Words(text, event_lexicon(pack.code)), 0, list[str]()
    while at < len(words):
        read = longest(_pieces_at(words, at, is_led=is_led, after_a_day=True))
        rest, at = (rest, read.end) if read else ([*rest, words.word(at)], at + 1)
    return " ".join(rest)


def _pieces_in(words: Words, *, is_led: bool) -> dict[str, Any]:
    """The first of each kind, unless it is corrected: "at two, no, three"."""
    pieces, at = dict[str, Any](), 0
    while at < min(len(words), _LONGEST_WORDS):
        after_a_day, start = bool({"day", "days_ago", "weekday"} & pieces.keys()), words.past(at, "correction")
        if start > at and pieces and (read := longest(_pieces_at(words, start, is_led=True, after_a_day=after_a_day))):
            pieces, at = (
                {kind: each for kind, each in pieces.items() if kind not in ("clock", "back")} | read.value,
                read.end,
            )
        elif read := longest(_pieces_at(words, at, is_led=is_led, after_a_day=after_a_day)):
            pieces, at = read.value | pieces, read.end
        else:
            at += 1
    return pieces


def _pieces_at(words: Words, at: int, *, is_led: bool, after_a_day: bool) -> Iterator[Read[dict[str, Any]]]:
    for match in _PIECES.matches(words, at):
        found = {slot: match.get(slot) for slot in match.slots}
        if unit := found.get("one_onset"):
            found["onset"] = Length(timedelta(seconds=unit), unit)
        clock: ClockTime | None = found.get("clock") or found.get("start")
        # With nothing to lead to it, "my four o'clock" is a dose. In "depuis 14 heures", the hours are the clock's.
        has_lead = clock and (clock.has_lead or is_led or "start" in found or words.first(at, "about"))
        may_count = clock and clock.is_bare and (not clock.has_lead or words.first(match.end - 1, "one"))
        is_a_count = may_count and words.runs_on(match.end)
        is_too_long = "onset" in found and _LONGEST_SPELL < found["onset"].span < _DAY
        # "Morgen" is tomorrow, and after a day it is the morning.
        is_tomorrow = "period" in found and words.first(at, "day") and not after_a_day
        if not ((clock and (is_a_count or not has_lead)) or is_too_long or is_tomorrow or found.get("day")):
            yield Read(found | ({"clock": clock} if clock else {}), match.end)


def _span(said: _Said, asked: EventTime | None) -> EventTime | None:
    """By its day, and its part of the day."""
    pieces, now, today = said.pieces, said.now, said.now.date()
    period = "night" if "last_night" in pieces else pieces.get("period")
    day = today - _DAY if "last_night" in pieces else _day(pieces, today)
    if period:
        first, last = (60 * hour for hour in PERIODS[period])
        day = day or (asked.earliest.date() if asked and asked.latest - asked.earliest <= _DAY else today)
        day -= _DAY * (said.at(day, first) > now)
        return EventTime(said.at(day, first), min(said.at(day, last), now))
    if day:
        return EventTime(said.at(day, 0), min(said.at(day + _DAY, 0), now))
    return EventTime(now - pieces["days_back"] * _DAY, now) if "days_back" in pieces else None


def _day(pieces: dict[str, Any], today: date) -> date | None:
    if "days_ago" in pieces or "day" in pieces:
        return today - timedelta(pieces.get("days_ago", 0))
    if "weekday" in pieces:
        return today - timedelta((today.weekday() - pieces["weekday"] - 1) % 7 + 1)
    since = today - timedelta(300 if "date" in pieces and pieces["date"].month else 27)
    days = [day for day in pieces["date"].readings(since) if day <= today] if "date" in pieces else []
    return days[0] if len(days) == 1 else None


def _moment(clock: ClockTime, said: _Said, span: EventTime | None) -> datetime | None:
    """Of two halves of the day, it is the one that has just passed, or else the one in which people are up."""
    now = said.now
    first, last = span or (now - _DAY, now)
    days = [first.date() + timedelta(days) for days in range(-1, min((last - first).days, 7) + 2)]
    moments = sorted({said.at(day, minutes) for day in days for minutes in clock.readings()})
    moments = [min(each, now) for each in moments if first <= each <= last + _SLOW_CLOCK]
    if len(moments) > 1 and last - first <= _DAY:
        is_recent = now - moments[-1] <= _LATELY
        waking = [each for each in moments if each.hour in _WAKING_HOURS and (span or each.date() == now.date())]
        moments = moments[-1:] if is_recent and last == now else waking
    return moments[0] if len(moments) == 1 else None
