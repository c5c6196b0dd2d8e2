"""A reminder's time in words. All that was understood is said, so that a slip can be heard."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import pairwise

from appliance.dialogue.agents.line import Line
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.reminding.book import OwnReminder, day_of
from appliance.language.timing.days import WEEK, WORKING_DAYS
from appliance.language.timing.recurrence import Recurrence

_TO_THE_SECOND = timedelta(minutes=5)
_MOST_TIMES = 4
_NIGHT_ENDS = time(4)  # Before this, "today" and "tomorrow" mean other days to someone who has not yet slept.
_NEAR_DAYS = {-1: "when_yesterday", 0: "when_today", 1: "when_tomorrow"}


@dataclass(frozen=True)
class Wording:
    talk: Talk
    zone: tzinfo

    def of_new(self, reminders: Sequence[OwnReminder], use: str) -> list[Line]:
        """`use` is "set" or "offer"."""
        first = reminders[0]
        if first.length:
            when = self._phrase("when_in", duration=self.length(first.length))
        else:
            when = self._repeating(first.repeats) if first.repeats else self._once([each.at for each in reminders])
        return self.talk.phrase(f"{'reminder' if first.what else 'timer'}_{use}", when=when, text=first.what)

    def listed(self, reminder: OwnReminder) -> list[Line]:
        left = reminder.remaining(self.talk.now, self.zone)
        when = self._repeating(reminder.repeats) if reminder.repeats else self._once([reminder.local(self.zone)])
        if reminder.left is None and not (reminder.is_timer and left > timedelta()):
            return self.talk.phrase(
                "reminder_listed" if reminder.what else "alarm_listed", when=when, text=reminder.what
            )
        rounded = left if left < _TO_THE_SECOND else timedelta(minutes=round(left / timedelta(minutes=1)))
        lines = self.talk.phrase(
            "timer_paused" if reminder.left else "timer_listed", when=when, duration=self.length(rounded)
        )
        return lines + (self.talk.phrase("timer_named", text=reminder.what) if reminder.what else [])

    def missed(self, reminder: OwnReminder, key: str = "missed") -> list[Line]:
        """`key` is "missed" or "late"."""
        when = self._once([reminder.local(self.zone)])
        return self.talk.phrase(f"{'reminder' if reminder.what else 'timer'}_{key}", when=when, text=reminder.what)

    def length(self, span: timedelta) -> str:
        return self.talk.phrasing.duration(span / timedelta(minutes=1))

    def _phrase(self, key: str, **fields: object) -> str:
        return self.talk.phrasing.phrase(key, **fields)

    def _once(self, moments: Sequence[datetime]) -> str:
        now, by_day = self.talk.now.astimezone(self.zone), dict[date, list[timedelta]]()
        for moment in moments:
            day = day_of(moment)
            by_day.setdefault(day, []).append(moment - datetime.combine(day, time()))
        near = _NEAR_DAYS if now.time() >= _NIGHT_ENDS else {}
        return self.talk.phrasing.all_of(
            [
                self._phrase(
                    near.get((day - now.date()).days, "when_later"), date=self._dates([day]), times=self._times(at)
                )
                for day, at in by_day.items()
            ]
        )

    def _repeating(self, repeats: Recurrence) -> str:
        days, times = repeats.days, self._times(repeats.at)
        named, excepted = days.named - days.excepted, frozenset() if days.named else days.excepted
        if days.every > 7 and days.named:
            when = self._phrase("when_weeks", count=days.every // 7, days=self._weekdays(named), times=times)
        elif not days.named:
            when = self._phrase("when_cycle", duration=self.length(timedelta(days.every)), times=times)
        elif named == WORKING_DAYS:
            when = self._phrase("when_working_days", times=times)
        elif len(named) >= len(WEEK) - 1:
            when, excepted = self._phrase("when_daily", times=times), WEEK - named
        else:
            when = self._phrase("when_weekly", days=self._weekdays(named), times=times)
        if others := [*filter(None, [self._weekdays(excepted), self._dates(days.excepted_dates)])]:
            when = self._phrase("when_except", when=when, days=self.talk.phrasing.all_of(others))
        for key, day in (("when_from", repeats.first), ("when_until", repeats.last)):
            when = when if day in (date.min, date.max) else self._phrase(key, when=when, date=self._dates([day]))
        return when

    def _times(self, at: Sequence[timedelta]) -> str:
        calendar, clocks = self.talk.pack.calendar, [(datetime(2001, 1, 1) + each).time() for each in at]
        said = [
            self._phrase("at_time", time=calendar.spoken_time(clock))
            if clock >= time(0, 1)
            else self._phrase("at_midnight")
            for clock in clocks
        ]
        if len(at) > _MOST_TIMES and len(steps := {later - earlier for earlier, later in pairwise(at)}) == 1:
            return self._phrase("at_intervals", duration=self.length(steps.pop()), first=said[0], last=said[-1])
        return self.talk.phrasing.all_of(said)

    def _weekdays(self, days: Iterable[int]) -> str:
        return self.talk.phrasing.all_of([self.talk.pack.calendar.weekdays[day] for day in sorted(days)])

    def _dates(self, days: Iterable[date]) -> str:
        return self.talk.phrasing.all_of([self.talk.pack.calendar.spoken_date(day) for day in sorted(days)])
