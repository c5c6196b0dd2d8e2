"""The schedule in words, for `bedside check` and STATUS.txt: each entry as it was read, and then each day."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta

from appliance.card.schedule.medicines import ScheduleEntry
from appliance.card.settings import Settings
from appliance.dialogue.schedule.planner import Planner

_DAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_TABLES = {"schedule": "an entry", "medicines": "a medicine", "quiet_hours": "the quiet hours", "away": "the days away"}


def describe_entries(settings: Settings) -> Iterator[str]:
    plan = Planner(settings)
    for medicine in settings.medicines:
        when = _when(medicine) if medicine.at else f"As needed{_ends(medicine.first, medicine.last)}"
        yield f"{when}: medicine {medicine.reminder}"
    for entry in settings.schedule:
        yield f"{_when(entry)}: {_subject(entry.form, entry.reminder, medicine=plan.is_medicine(entry))}"
    if quiet := settings.quiet_hours:
        yield f"Quiet from {quiet.start:%H:%M} to {quiet.end:%H:%M}"
    if away := settings.away:
        yield f"Away{_ends(away.first, away.last)}"
    for held in settings.held:
        yield f"HELD until its problem is put right: {held.subject or _TABLES[held.table]}"


def describe_days(settings: Settings, start: datetime, days: int) -> Iterator[str]:
    """So many times 24 hours, of which the first and the last day are only parts."""
    plan = Planner(settings)
    coming, first = plan.forecast(start, days), start.astimezone(plan.zone).date()
    for day in (first + timedelta(ahead) for ahead in range(days + 1)):
        due = [each for each in coming if each.at.date() == day]
        if due or 0 < (day - first).days < days:
            yield f"{_DAYS[day.weekday()]} {day}" + ("" if due else ": away" if plan.is_away_on(day) else ": nothing")
        for at, event, is_spoken in due:
            subject = _subject(event.form, event.reminder, medicine=event.medicine)
            line = f"  {at:%H:%M} {f'medicine {event.reminder}' if event.name else subject}"
            yield line if is_spoken else f"{line}: NOT SPOKEN, because of the quiet hours"


def _subject(form: str | None, reminder: str | None, *, medicine: bool) -> str:
    return f"form {form}" if form else f'{"medicine " * medicine}reminder "{" ".join((reminder or "").split())}"'


def _when(entry: ScheduleEntry) -> str:
    times = ", ".join(f"{datetime.min + each:%H:%M}{' the next day' * each.days}" for each in entry.at)
    return f"At {times}, {_days(entry)}"


def _days(entry: ScheduleEntry) -> str:
    days, exceptions = entry.days, entry.exceptions
    weeks, rest = divmod(days.every, 7)
    cycle = f"every {days.every} days" if rest else "every week" if weeks == 1 else f"every {weeks} weeks"
    named = "every day" if len(days.named) == len(_DAYS) else _names(days.named)
    included = cycle if not named else named if days.every <= len(_DAYS) else f"{named} {cycle}"
    dates = sorted(map(str, days.excepted_dates | exceptions.excepted_dates))
    excepted = ", ".join(filter(None, [_names(days.excepted | exceptions.excepted), *dates]))
    return included + (f" except {excepted}" if excepted else "") + _ends(entry.first, entry.last)


def _names(days: Iterable[int]) -> str:
    return ", ".join(_DAYS[day] for day in sorted(days))


def _ends(first: date, last: date) -> str:
    return f" from {first}" * (first != date.min) + f" until {last}" * (last != date.max)
