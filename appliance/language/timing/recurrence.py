"""From times and days to moments. The card's entries, the page's and the patient's own reminders all come here."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import pairwise

from dateutil import tz

from appliance.language.timing.clock_times import DAY, ClockTime
from appliance.language.timing.days import LONGEST_CYCLE_DAYS, Days

SHORTEST_INTERVAL, LONGEST_INTERVAL = timedelta(minutes=15), timedelta(days=1)
# These need no last time.
ROUND_THE_CLOCK = [timedelta(hours=hours) for hours in (8, 12, 24)]

_SMALL_HOURS_END = 6 * 60


@dataclass(frozen=True)
class Recurrence:
    """`at` counts from each day's midnight, and may pass the next. Both ends are included. This shape is stored."""

    at: tuple[timedelta, ...]
    days: Days
    first: date = date.min
    last: date = date.max

    def times_on(self, day: date) -> list[datetime]:
        """Local times for one of its days."""
        is_due = self.first <= day <= self.last and self.days.include(day, self.first)
        return [datetime.combine(day, time()) + since_midnight for since_midnight in self.at] if is_due else []

    def next_after(self, moment: datetime, zone: tzinfo) -> datetime | None:
        """The local time."""
        start = max(self.first, moment.astimezone(zone).date() - timedelta(1))
        days = (start + timedelta(ahead) for ahead in range(min((self.last - start).days + 1, 7 * LONGEST_CYCLE_DAYS)))
        return next((local for day in days for local in self.times_on(day) if instant(local, zone) > moment), None)


def instant(local: datetime, zone: tzinfo) -> datetime:
    """In UTC. A time that daylight saving skips falls due an hour on, and one that it repeats, the first time."""
    return tz.resolve_imaginary(local.replace(tzinfo=zone)).astimezone(UTC)


def in_order(times: Sequence[ClockTime]) -> tuple[timedelta, ...]:
    """A list that runs on past midnight ends in the next day: "8am, 4pm, midnight", "10pm, 2am", "2pm, 10pm, 6am"."""
    minutes = [each.minutes for each in times]
    if len(times) > 1 and times[0].is_named:
        minutes[0] %= DAY
    turns = [place for place, (earlier, later) in enumerate(pairwise(minutes), 1) if later < earlier]
    if len(turns) == 1 and minutes[-1] < minutes[0]:
        steps = {(later - earlier) % DAY for earlier, later in pairwise([*minutes, minutes[0]])}
        if minutes[turns[0]] < _SMALL_HOURS_END or (len(minutes) > 2 and len(steps) == 1):
            minutes[turns[0] :] = [each + DAY for each in minutes[turns[0] :]]
    once = {each % DAY: each for each in sorted(minutes, reverse=True)}  # "0:00, 12:00, 24:00" has midnight once.
    return tuple(timedelta(minutes=each) for each in sorted(once.values()))


def is_usable(interval: timedelta) -> bool:
    return SHORTEST_INTERVAL <= interval <= LONGEST_INTERVAL and not interval.total_seconds() % 60


def spread(interval: timedelta, first: ClockTime, last: ClockTime | None) -> tuple[timedelta, ...]:
    """Every so often from the first time up to the last, which may be on the next day."""
    span = timedelta(minutes=((last.minutes - first.minutes) % DAY or DAY) if last else DAY)
    steps = (step * interval for step in range(span // interval + 1))
    return tuple(timedelta(minutes=first.minutes % DAY) + step for step in steps if step < LONGEST_INTERVAL)
