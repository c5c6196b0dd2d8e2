"""What the card's schedule asks for, and when the device will do it. The agenda and `bedside check` both ask here."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta, tzinfo
from typing import NamedTuple

from dateutil import tz

from appliance.card.schedule.timetable import Appointment
from appliance.card.settings import Settings
from appliance.dialogue.schedule.changes import Absence
from appliance.language.packs.pack import load_pack
from appliance.language.timing.recurrence import instant
from appliance.language.words import plain
from appliance.records.store.scheduled_events import ScheduledEvent

_REMINDER_SPOKEN_WITHIN = timedelta(minutes=30)
_FORM_OFFERED_WITHIN = timedelta(hours=3)
_MINUTE, _DAY = timedelta(minutes=1), timedelta(days=1)


class Forecast(NamedTuple):
    """Unless it `is_spoken`, quiet hours outlast it, and `at` is when it falls due."""

    at: datetime
    event: ScheduledEvent
    is_spoken: bool


class Planner:
    """The days of an `absence` that was set on the care page count beside the card's days away."""

    def __init__(self, settings: Settings, zone: tzinfo | None = None, absence: Absence | None = None) -> None:
        self._absence = absence
        self.zone = zone or tz.tzlocal()
        self._settings = settings
        self._entries = [(entry, self.is_medicine(entry)) for entry in settings.schedule]

    @property
    def needs_the_time(self) -> bool:
        """Whether a caregiver relies on something that is not done while the time is unconfirmed."""
        return any(is_medicine or entry.alert_if_missed for entry, is_medicine in self._entries)

    def events_on(self, day: date) -> list[ScheduledEvent]:
        """In order of time. Two entries for the same thing at the same time give one event."""
        if self.is_away_on(day):
            return []
        events: dict[tuple[datetime, str], ScheduledEvent] = {}
        for entry, is_medicine in self._entries:
            recurrence = entry.recurrence
            for due in (*recurrence.times_on(day - _DAY), *recurrence.times_on(day)):
                if due.date() == day:
                    event = ScheduledEvent(due=due, form=entry.form, reminder=entry.reminder)
                    event = events.setdefault((due, event.subject), event)
                    event.medicine |= is_medicine
                    event.alert_if_missed |= entry.alert_if_missed
        return sorted(events.values(), key=lambda event: event.due)

    def is_medicine(self, entry: Appointment) -> bool:
        pack = load_pack(self._settings.patient.language)
        return bool(entry.reminder and (entry.medicine or pack.talk.medicine.search(plain(entry.reminder, pack))))

    def is_away_on(self, day: date) -> bool:
        return any(away.holds_on(day) for away in (self._settings.away, self._absence) if away)

    def is_quiet_at(self, moment: datetime) -> bool:
        local, quiet_hours = moment.astimezone(self.zone), self._settings.quiet_hours
        return self.is_away_on(local.date()) or bool(quiet_hours and quiet_hours.hold_at(local.time()))

    def due_at(self, event: ScheduledEvent) -> datetime:
        return instant(event.due, self.zone)

    def may_speak(self, event: ScheduledEvent, moment: datetime) -> bool:
        """Medicine breaks any silence."""
        age = moment.astimezone(tz.UTC) - self.due_at(event)
        return timedelta() <= age < _spoken_within(event) and (event.medicine or not self.is_quiet_at(moment))

    def forecast(self, start: datetime, days: int) -> list[Forecast]:
        """All that is first spoken in so many times 24 hours."""
        start, first = start.astimezone(tz.UTC), start.astimezone(self.zone).date()
        found = (
            self._forecast_of(event) for ahead in range(-1, days + 2) for event in self.events_on(first + ahead * _DAY)
        )
        within = sorted((each for each in found if start <= each.at < start + days * _DAY), key=lambda each: each.at)
        return [each._replace(at=each.at.astimezone(self.zone)) for each in within]

    def _forecast_of(self, event: ScheduledEvent) -> Forecast:
        spoken = next((moment for moment in self._minutes_from(event) if self.may_speak(event, moment)), None)
        return Forecast(spoken or self.due_at(event), event, spoken is not None)

    def _minutes_from(self, event: ScheduledEvent) -> Iterator[datetime]:
        due = self.due_at(event)
        return (due + minutes * _MINUTE for minutes in range(_spoken_within(event) // _MINUTE))


def _spoken_within(event: ScheduledEvent) -> timedelta:
    return _FORM_OFFERED_WITHIN if event.form else _REMINDER_SPOKEN_WITHIN
