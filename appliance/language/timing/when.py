"""What the patient has said of when, however little that is, and how more words add to it or correct it."""

from dataclasses import dataclass, fields, replace
from datetime import date, timedelta
from typing import Any

from appliance.language.timing.clock_times import ClockTime
from appliance.language.timing.days import WEEK, Days

_DAYS = ("dates", "weekdays", "week", "days", "is_night_of_day", "lacks_day", "is_monthly")
_REPEATING = ("excepted", "first", "last", "course")


@dataclass(frozen=True)
class When:
    span: timedelta | None = None  # From now.
    times: tuple[ClockTime, ...] = ()
    periods: tuple[str, ...] = ()  # Parts of the day that were said apart from a time.
    is_range: bool = False  # The times are a first and a last,
    interval: timedelta | None = None  # with this between.
    near: int | None = None  # The time that these correct, in minutes.

    dates: tuple[date, ...] = ()
    weekdays: frozenset[int] = frozenset()  # Once each.
    week: date | None = None  # Its Monday.
    is_night_of_day: bool = False  # "Monday night at two" is on Tuesday.

    days: Days | None = None  # It repeats.
    excepted: Days | None = None
    first: date | None = None
    last: date | None = None
    course: int = 0  # For so many days.
    is_monthly: bool = False

    lacks_day: bool = False  # Something was said that may be the day, so the next such time will not do.
    unclear: str = ""  # Words that make no sense here.
    is_doubtful: bool = False  # It can be meant in another way.

    @property
    def has_time(self) -> bool:
        return bool(self.span is not None or self.times or self.interval)

    @property
    def has_day(self) -> bool:
        return bool(self.dates or self.weekdays or self.week or self.days or self.is_monthly)

    @property
    def limits_days(self) -> bool:
        return any(name in self._said() for name in _REPEATING)

    def joined(self, more: "When", words: str) -> "When":
        """Where the two disagree, `words` are unclear."""
        merged, agree = self._said(), True
        for name, value in more._said().items():
            own = merged.setdefault(name, value)
            if name in ("times", "periods"):
                merged[name] = tuple(dict.fromkeys((*own, *value)))
            elif name == "days":
                merged[name] = (both := _both(own, value)) or own
                agree &= bool(both)
            elif name == "excepted":
                merged[name] = own.without(value)
            else:
                agree &= own == value
        return When(**merged) if agree else replace(When(**merged), unclear=words)

    def corrected_by(self, new: "When") -> "When":
        """The new words take the place of the old of their own kind: "No, seven" keeps the day."""
        if new.span is not None or (self.span is not None and new.has_time):
            return new
        kept, said = self._said(), new._said()
        dropped = ["unclear", "span"]
        if len(self.times) > 1 and len(new.times) == 1:  # The others must not be lost.
            said |= {"times": self.with_time(new.times[0], in_place_of=new.times[0]).times, "is_doubtful": True}
        elif new.times:
            dropped += ["is_range", *["interval"] * bool(self.times and not new.is_range)]
            dropped += ["periods"] * (bool(self.times) and not any(each.is_open for each in new.times))
            if len(self.times) == 1 and not self.times[0].is_open:
                kept["near"] = self.times[0].minutes
        elif new.periods:
            dropped += ["near"]
            kept["times"] = tuple(each.reopened() for each in self.times)
        if new.weekdays and self.days:  # "Every Monday… no, Tuesday".
            said["days"] = replace(self.days, named=said.pop("weekdays"))
        if new.has_day:
            dropped += [name for name in _DAYS if not (name == "week" and new.weekdays)]
            dropped += [*_REPEATING] * bool(new.dates) + ["excepted"] * bool(new.weekdays or new.days)
            said |= {"is_night_of_day": True} if self.is_night_of_day and not new.periods else {}
        return When(**{name: value for name, value in kept.items() if name not in dropped} | said)

    def with_time(self, new: ClockTime, in_place_of: ClockTime) -> "When":
        """It replaces the nearest of several, or of equals the last, and takes the nearer half of the day."""
        place = min(reversed(range(len(self.times))), key=lambda each: self.times[each].distance_to(in_place_of))
        old = self.times[place]
        if new.is_open and not old.is_open:
            new = min((ClockTime(minutes) for minutes in new.readings()), key=old.distance_to)
        return replace(self, times=(*self.times[:place], new, *self.times[place + 1 :]))

    def _said(self) -> dict[str, Any]:
        return {each.name: value for each in fields(self) if (value := getattr(self, each.name)) != each.default}


def _both(one: Days, other: Days) -> Days | None:
    """ "Every morning" leaves room for "on weekdays", and "every other week" for "on Mondays"."""
    for wide, narrow in ((one, other), (other, one)):
        if wide in (narrow, Days()):
            return narrow
        if not wide.named and not wide.every % 7 and narrow.every == 1 and narrow.named != WEEK:
            return replace(wide, named=narrow.named)
    return None
