"""From what was said to a time, and to a dose of the schedule. It has no I/O or clock, and it returns its doubts."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta, tzinfo
from itertools import groupby

from appliance.domain.medicine import Dose
from appliance.language.timing.clock_times import DAY, ClockTime
from appliance.language.timing.recurrence import instant
from appliance.language.understanding.dose_details import DoseDetails
from appliance.records.store.scheduled_events import ScheduledEvent

SAME_DOSE = timedelta(minutes=10)  # Two reports of times this close are of one dose.
NEAR, USUAL = timedelta(hours=1), timedelta(minutes=90)  # Of its due time.

_FAST_WATCH, _RECENT, _LAST_NIGHT = timedelta(minutes=3), timedelta(hours=3), timedelta(hours=6)
_EARLIEST, _LATEST, _LONGEST_AGO = timedelta(hours=4), timedelta(hours=12), timedelta(hours=36)
_NAMED_WITHIN_MINUTES, _SMALL_HOURS_END = 45, 5
_LATE_PERIODS = ("evening", "night", "bedtime", "midnight")


@dataclass(frozen=True)
class Slot:
    """One dose of the schedule, with what has been told of it."""

    event: ScheduledEvent
    due_at: datetime
    dose: Dose | None = None

    @property
    def taken(self) -> Dose | None:
        return self.dose if self.dose and self.dose.is_taken else None


@dataclass(frozen=True)
class Round:
    """The doses that are due at one time."""

    due_at: datetime
    slots: tuple[Slot, ...]

    @property
    def open(self) -> list[Slot]:
        return [slot for slot in self.slots if not slot.taken]

    @property
    def taken(self) -> list[Dose]:
        return [slot.taken for slot in self.slots if slot.taken]


@dataclass(frozen=True)
class Match:
    """The likeliest first. Unless it `is_sure`, the patient is asked."""

    rounds: tuple[Round, ...] = ()
    is_sure: bool = True

    @property
    def first(self) -> Round | None:
        return next(iter(self.rounds), None)


@dataclass(frozen=True)
class Moment:
    """One of its `readings` is meant. With none, no time was given, or one that `is_to_come`."""

    readings: tuple[datetime, ...] = ()
    is_to_come: bool = False

    @property
    def at(self) -> datetime | None:
        return self.readings[0] if len(self.readings) == 1 else None


def rounds_of(slots: Sequence[Slot]) -> list[Round]:
    in_order = sorted(slots, key=lambda slot: slot.due_at)
    return [Round(due_at, tuple(some)) for due_at, some in groupby(in_order, key=lambda slot: slot.due_at)]


def round_near(rounds: Sequence[Round], at: datetime) -> Match:
    """Which one a dose that was taken at this time belongs to."""
    last = next((each for each in reversed(rounds) if timedelta() <= at - each.due_at <= _LATEST), None)
    coming = next((each for each in rounds if timedelta() < each.due_at - at <= _EARLIEST), None)
    if not coming:
        return Match((last,) if last else ())
    early, late = coming.due_at - at, at - last.due_at if last else timedelta.max
    is_told_again = last and any(dose.taken_at and abs(at - dose.taken_at) <= SAME_DOSE for dose in last.taken)
    if last and (is_told_again or (late <= early and (last.open or early > NEAR))):
        return Match((last,))
    return Match((coming, *([last] if last and last.open else [])), is_sure=early <= NEAR)


def round_named(details: DoseDetails, rounds: Sequence[Round], now: datetime, at: datetime | None = None) -> Match:
    """ "My eleven o'clock", "the morning one". It was taken `at` a time, if that is known."""
    named = [each for each in rounds if _is_named(each, details) and _is_of_the_day(each.due_at, details, now)]
    if details.due and named:
        nearest = min(_minutes_from(each, details.due) for each in named)
        named = [each for each in named if _minutes_from(each, details.due) == nearest]
    if at:
        named.sort(key=lambda each: abs(each.due_at - at))
        return Match(tuple(named[:1]), is_sure=not named or named[0].due_at - at <= USUAL)
    past = [each for each in named if each.due_at <= now + SAME_DOSE]
    coming = [each for each in named if each not in past]
    if details.period in ("morning", "rising") and not details.due:
        past.reverse()  # The morning's is its first.
    if past and coming and coming[0].due_at - now <= USUAL and details.due:
        return Match((coming[0], past[-1]), is_sure=False)
    return Match(tuple(past[-1:] or coming[:1]), is_sure=bool(past) or not coming or coming[0].due_at - now <= NEAR)


def next_named(details: DoseDetails, events: Sequence[ScheduledEvent], now: datetime) -> list[ScheduledEvent]:
    """Of those to come, the first that are due together and fit the words."""
    fitting = [
        each
        for each in events
        if _is_named(Round(each.due, ()), details)
        and (details.days_ago is None or (now.date() - each.due.date()).days == details.days_ago)
    ]
    return [each for each in fitting if each.due == fitting[0].due]


def moment_of(details: DoseDetails, rounds: Sequence[Round], now: datetime, zone: tzinfo) -> Moment:
    if (details.days_ago or 0) < 0 or (details.ago and details.ago < timedelta()):
        return Moment(is_to_come=True)
    if details.ago is not None:
        return Moment((now - details.ago,) if details.ago <= _LONGEST_AGO else ())
    if not details.clock:
        return Moment()
    readings = _readings(details.clock, details, now, zone)
    if details.due and (named := [each for each in rounds if _is_named(each, details)]):
        readings = [at for at in readings if any(abs(each.due_at - at) < _LATEST / 2 for each in named)] or readings
    past = [min(at, now) for at in readings if at <= now + _FAST_WATCH]
    if past and now - past[-1] <= _RECENT:
        return Moment((past[-1],))
    usual = [at for at in past if any(abs(each.due_at - at) <= USUAL for each in rounds)]
    is_plain = not details.clock.is_open or details.period in _LATE_PERIODS
    likely = usual or [at for at in past if is_plain or at.hour >= _SMALL_HOURS_END]
    return Moment(tuple(likely[-2:]), is_to_come=not likely and len(past) < len(readings))


def _readings(clock: ClockTime, details: DoseDetails, now: datetime, zone: tzinfo) -> list[datetime]:
    """Oldest first."""
    halves = {minutes % DAY for minutes in (details.period and clock.readings(details.period)) or clock.readings()}
    days = (datetime.combine(now.date() - timedelta(back), time()) for back in (1, 0))
    local = sorted(day + timedelta(minutes=minutes) for day in days for minutes in halves)
    period = details.period or clock.period
    of_the_day = DoseDetails(period=period, days_ago=details.days_ago)
    return [at for each in local if _is_of_the_day(at := fixed(each, zone), of_the_day, now)]


def fixed(local: datetime, zone: tzinfo) -> datetime:
    """With its offset as a number, so that differences hold when the clocks change."""
    moment = instant(local, zone).astimezone(zone)
    return datetime.fromisoformat(moment.isoformat())


def _is_of_the_day(at: datetime, details: DoseDetails, now: datetime) -> bool:
    """The small hours belong to the night before them. With no day, it is today's, or the end of yesterday's."""
    days_ago, is_late = (now.date() - at.date()).days, details.period in _LATE_PERIODS
    if details.days_ago:
        return days_ago + (is_late and at.hour < _SMALL_HOURS_END) == details.days_ago
    if days_ago == 1:
        return now - at <= (_LATEST if is_late and details.period != "evening" else _LAST_NIGHT)
    return days_ago == 0 or (days_ago < 0 and at - now <= USUAL)


def _is_named(each: Round, details: DoseDetails) -> bool:
    is_in_period = not details.period or bool(_clock_of(each).readings(details.period))
    return _minutes_from(each, details.due) <= _NAMED_WITHIN_MINUTES and is_in_period if details.due else is_in_period


def _minutes_from(each: Round, due: ClockTime) -> int:
    return _clock_of(each).distance_to(due)


def _clock_of(each: Round) -> ClockTime:
    return ClockTime(each.due_at.hour * 60 + each.due_at.minute)
