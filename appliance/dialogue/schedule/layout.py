"""Yesterday, today and tomorrow, from the plan and the log. The agenda and the page's preview both come here.

What the log has, stands. A reminder that was spoken is not spoken again in new words, nor a dose at a new time.
"""

from collections.abc import Iterable, Mapping
from datetime import date, datetime, timedelta
from typing import NamedTuple

from appliance.card.settings import Settings
from appliance.dialogue.schedule.first_seen import is_new
from appliance.dialogue.schedule.planner import Planner
from appliance.dialogue.schedule.stored import CHANGES, read_changes, read_first_seen, stored_state
from appliance.records.store.records import Records
from appliance.records.store.scheduled_events import ScheduledEvent, ScheduledEventLog, Standing

# A dose of the day before yesterday may have been moved past its midnight.
DAYS_BACK, DAYS_AHEAD = timedelta(days=2), timedelta(days=1)

_DAY_BEGINS = timedelta(hours=4)  # A dose in the small hours belongs to the day before.


class Layout(NamedTuple):
    """Each in order of time. `too_early` fell due before they were on the schedule, and are never spoken or missed."""

    events: list[ScheduledEvent]
    too_early: list[ScheduledEvent]
    older: list[ScheduledEvent]  # From the log.
    replaced: list[ScheduledEvent]  # They were given before they were reworded or moved.

    @property
    def log(self) -> list[ScheduledEvent]:
        return [*self.older, *self.events]

    def waiting_at(self, now: datetime) -> list[ScheduledEvent]:
        """Those that have fallen due by this local time, and are not in the log."""
        return [
            each for each in self.events if each.standing is Standing.WAITING and each.due <= now.replace(tzinfo=None)
        ]


def occasion(event: ScheduledEvent) -> tuple[datetime, str]:
    return event.due, event.subject


def lay_out(planner: Planner, today: date, log: Iterable[ScheduledEvent], first_seen: Mapping[str, float]) -> Layout:
    days = (today + timedelta(ahead) for ahead in range(-DAYS_BACK.days, DAYS_AHEAD.days + 1))
    planned = {occasion(each): each for day in days for each in planner.events_on(day)}
    logged = {occasion(each): each for each in log if each.standing is not Standing.WAITING or each.interview}
    waiting = [each for key, each in planned.items() if key not in logged]
    gone = [each for key, each in logged.items() if key not in planned and _was_given(each)]
    pairs = [(old, new) for old in gone for new in waiting if _takes_its_place(old, new)]
    replaced = []
    for old, new in sorted(pairs, key=lambda pair: (not _is_of_one_entry(*pair), abs(pair[0].due - pair[1].due))):
        if old in gone and new in waiting:
            gone.remove(old)
            waiting.remove(new)
            replaced.append(new)
    # A form is still offered on the day on which it is added.
    early = [e for e in waiting if is_new(e, planner, first_seen) and not (e.form and e.due.date() >= today)]
    events = [*logged.values(), *(each for each in waiting if each not in early)]
    since = today - timedelta(days=1)
    events, early = (
        sorted((e for e in some if e.due.date() >= since), key=lambda e: e.due) for some in (events, early)
    )
    return Layout(events, early, [each for each in logged.values() if each.due.date() < since], replaced)


async def stored_layout(records: Records, card: Settings, today: date) -> Layout:
    """For a command that runs beside the device. It writes nothing."""
    patient = card.patient.id
    planner = Planner(card, changes=read_changes(await stored_state(records, patient, CHANGES) or "{}"))
    log = await ScheduledEventLog(records.database, patient).between(today - DAYS_BACK, today + DAYS_AHEAD)
    first_seen = await read_first_seen(records, patient)
    return lay_out(planner, today, log, first_seen if isinstance(first_seen, dict) else {})


def _was_given(event: ScheduledEvent) -> bool:
    return bool(event.reminder and (event.spoken_at or event.standing is Standing.DONE))


def _is_of_one_entry(old: ScheduledEvent, new: ScheduledEvent) -> bool:
    return old.subject == new.subject or bool(old.entry and old.entry == new.entry)


def _takes_its_place(old: ScheduledEvent, new: ScheduledEvent) -> bool:
    """An entry that is reworded on the card is known only by its time."""
    is_same = _is_of_one_entry(old, new)
    if not new.reminder or old.due == new.due:
        return bool(new.reminder) and (is_same or (old.medicine == new.medicine and not (old.name and new.name)))
    is_moved = bool(old.times) and new.due.time() not in old.times
    is_that_days = (old.due - _DAY_BEGINS).date() == (new.due - _DAY_BEGINS).date()
    return is_same and (old.medicine or new.medicine) and is_moved and is_that_days
