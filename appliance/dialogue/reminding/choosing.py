"""Which of the reminders a command is about."""

from collections.abc import Sequence
from datetime import timedelta, tzinfo

from appliance.dialogue.reminding.book import OwnReminder
from appliance.language.likeness import content
from appliance.language.packs.pack import Pack
from appliance.language.timing.clock_times import DAY
from appliance.language.timing.when import When
from appliance.language.understanding.reminder_commands import Action, Command

_OF_TIMERS = (Action.PAUSE, Action.RESUME)


def meant_by(
    command: Command, reminders: Sequence[OwnReminder], pack: Pack, zone: tzinfo
) -> tuple[list[OwnReminder], bool]:
    """Those that fit, and whether they fit all that was said."""
    fitting = [each for each in reminders if _is_a(command, each) and _fits(command.which, each, zone)]
    for is_preferred in (
        lambda each: {"timer": each.is_timer, "alarm": not (each.what or each.is_timer)}.get(command.noun, True),
        lambda each: (each.left is not None) is (command.action is Action.RESUME) or command.action not in _OF_TIMERS,
    ):
        fitting = [*filter(is_preferred, fitting)] or fitting
    said = content(command.text, pack)
    shared = {id(each): len(said & content(each.what, pack)) for each in fitting}
    named = [each for each in fitting if shared[id(each)] == max(shared.values()) > 0]
    return named or fitting, bool(named or not said)


def _is_a(command: Command, reminder: OwnReminder) -> bool:
    if command.action in _OF_TIMERS:
        return bool(reminder.length)
    return command.noun != "timer" or bool(
        reminder.length or not (reminder.what or reminder.repeats or command.is_for_all)
    )


def _fits(which: When, reminder: OwnReminder, zone: tzinfo) -> bool:
    if which.span:
        return reminder.length in (which.span, which.span - reminder.added)
    own, local, repeats = reminder.as_when(zone), reminder.local(zone), reminder.repeats
    minutes = {each.minutes % DAY for each in own.times}
    weekdays = which.weekdays or (which.days.named if which.days else frozenset())
    coming = {*which.dates, *(local.date() + timedelta(ahead) for ahead in range(7))}
    days = {day for day in coming if repeats.times_on(day)} if repeats else {local.date(), *own.dates}
    return (
        (not which.times or any(reading % DAY in minutes for each in which.times for reading in each.readings()))
        and (not which.periods or any(each.readings(period) for each in own.times for period in which.periods))
        and (not which.dates or not days.isdisjoint(which.dates))
        and (not weekdays or any(day.weekday() in weekdays for day in days))
    )
