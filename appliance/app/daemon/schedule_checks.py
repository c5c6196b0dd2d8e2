"""What can be wrong with a schedule that was read without doubt."""

from collections.abc import Iterator
from datetime import date, datetime
from itertools import count

from appliance.card.forms.loading import Survey, built_in_ids, form_key
from appliance.card.problems import Finding, quoted
from appliance.card.schedule.medicines import ScheduleEntry
from appliance.card.schedule.timetable import Appointment
from appliance.card.settings import Settings
from appliance.card.spelling import suggestion
from appliance.dialogue.schedule.planner import Planner
from appliance.domain import clock
from appliance.language.sentences import doubtful_amounts, spoken
from appliance.language.timing.days import Days, repeating_days
from appliance.language.timing.words import Words


def check_schedule(settings: Settings, forms: Survey) -> Iterator[Finding]:
    plan, language = Planner(settings), settings.patient.language
    for number, medicine in zip(_numbers("medicines", settings), settings.medicines, strict=False):
        of_it = (*_timing(medicine, settings, plan), *_wording(medicine, language, "amount"))
        yield from (finding._replace(place=("medicines", number, *finding.place)) for finding in of_it)
    for number, entry in zip(_numbers("schedule", settings), settings.schedule, strict=False):
        found = (
            *_form(entry, forms),
            *_timing(entry, settings, plan),
            *_wording(entry, language, "reminder"),
            *_beside_a_medicine(entry, settings, plan),
        )
        yield from (finding._replace(place=("schedule", number, *finding.place)) for finding in found)
    if (settings.schedule or settings.medicines) and not clock.is_confirmed():
        cause = "this machine has neither network time nor a battery clock, so medicine reminders will be held"
        cure = "Connect it to a network with a time server, or fit a clock with a battery"
        yield Finding(
            ("schedule" if settings.schedule else "medicines",),
            f"{cause}, and nothing will count as missed",
            cure,
            warning=True,
        )


def can_be_asked(form: str, forms: Survey) -> bool:
    return form_key(form) in _known(forms) and form_key(form) not in forms.broken


def _numbers(table: str, settings: Settings) -> Iterator[int]:
    """Those that its usable entries have on the card."""
    held = {each.number for each in settings.held if each.table == table}
    return (number for number in count() if number not in held)


def _beside_a_medicine(entry: Appointment, settings: Settings, plan: Planner) -> Iterator[Finding]:
    same = next((medicine for medicine in settings.medicines if set(medicine.at) & set(entry.at)), None)
    if same and plan.is_medicine(entry):
        cause = f"{quoted(same.name)} has its own reminder at the same time, so this counts as another dose"
        yield Finding(("reminder",), cause, "Remove this entry, unless it is for another medicine", warning=True)


def _known(forms: Survey) -> list[str]:
    return [*(form.id.lower() for form in forms.forms), *built_in_ids()]


def _form(entry: Appointment, forms: Survey) -> Iterator[Finding]:
    if entry.form and form_key(entry.form) in forms.broken:
        cause = f"the form {quoted(entry.form)} is broken, so it will not be asked"
        yield Finding(("form",), cause, "Correct its file")
    elif entry.form and not can_be_asked(entry.form, forms):
        cure = suggestion(form_key(entry.form), _known(forms))
        yield Finding(("form",), f"there is no form {quoted(entry.form)}", cure)


def _timing(entry: ScheduleEntry, settings: Settings, plan: Planner) -> Iterator[Finding]:
    times = ((datetime.min + since_midnight).time() for since_midnight in entry.at)
    quiet = [f"{each:%H:%M}" for each in times if settings.quiet_hours and settings.quiet_hours.hold_at(each)]
    if quiet:
        outcome = "medicine is spoken all the same" if plan.is_medicine(entry) else "it will be late, or not spoken"
        cause = f"{', '.join(quiet)} is within the quiet hours, where {outcome}"
        yield Finding(("at",), cause, "Move one or the other, unless that is meant", warning=True)
    if entry.last < date.today():
        yield Finding(("until",), f"it ended on {entry.last}", "Remove it, or correct the date", warning=True)
    if entry.alert_if_missed and not settings.can_call_out:
        yield Finding(("alert_if_missed",), "there is nobody to alert", "Add [[caregivers]]", warning=True)


def _wording(entry: ScheduleEntry, language: str, key: str) -> Iterator[Finding]:
    text = entry.reminder or ""
    for amount in doubtful_amounts(text, language):
        cause = f"{quoted(amount)} could be meant in two ways, and is spoken as {quoted(spoken(amount, language))}"
        yield Finding((key,), cause, "Write it in words, unless that is meant", warning=True)
    is_daily = entry.at and entry.days == Days() and entry.first != entry.last
    words = Words.written(text[:200])
    cycles = (
        words.said(at, end) for at in range(len(words)) for days, end in repeating_days(words, at) if days.every > 1
    )
    if is_daily and (often := next(cycles, None)):
        cause = f"it says {quoted(often)}, but is spoken every day"
        yield Finding((key,), cause, 'Add its days, like days = "Monday"', warning=True)
