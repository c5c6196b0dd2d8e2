"""When each thing on the schedule was first there. What fell due before that is neither spoken nor missed."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from appliance.dialogue.schedule.planner import Planner
from appliance.dialogue.schedule.stored import FIRST_SEEN, read_first_seen
from appliance.domain.tasks import contained
from appliance.records.store.records import Records
from appliance.records.store.scheduled_events import ScheduledEvent

_START_GRACE_SECONDS = 120.0  # A device that is switched on for a dose at eight is not ready by eight.


def weekly_key(scheduled: ScheduledEvent) -> str:
    return f"{scheduled.due:%a %H:%M} {scheduled.subject}"


def is_new(scheduled: ScheduledEvent, planner: Planner, first_seen: Mapping[str, float]) -> bool:
    return first_seen.get(weekly_key(scheduled), float("inf")) > planner.due_at(scheduled).timestamp()


class FirstSeen:
    """`times` are timestamps by `weekly_key`. Until stored, they count from the start, as the clock may jump."""

    def __init__(self, records: Records, patient_id: str) -> None:
        self.times: dict[str, float] = {}
        self._records, self._patient = records, patient_id
        self._unstored: dict[str, float] = {}
        self._edited_after: float | None = None

    def after_edit(self, planner: Planner, now: datetime, ready: Sequence[ScheduledEvent]) -> dict[str, float]:
        """It changes nothing. A reminder that is `ready` to be spoken is not lost by a change of its words."""
        reworded = {
            weekly_key(new): planner.due_at(new).timestamp() - _START_GRACE_SECONDS
            for old in ready
            for new in planner.events_on(old.due.date())
            if (new.due, new.entry) == (old.due, old.entry)
        }
        keys = _keys(planner, now.timestamp())
        return {key: self.times.get(key, reworded.get(key, now.timestamp())) for key in keys}

    def edit(self, times: dict[str, float], started: float, now: float) -> None:
        self._unstored |= {key: at - started for key, at in times.items() if key not in self.times}
        self.times, self._edited_after = times, now - started

    def pass_over(self, events: Sequence[ScheduledEvent], planner: Planner, started: float, now: float) -> bool:
        """Once past, they count as new, so that no later change makes them missed. Returns whether any did."""
        gone = [e for e in events if planner.due_at(e).timestamp() < now and not is_new(e, planner, self.times)]
        self.times |= {weekly_key(each): now for each in gone}
        self._unstored |= {weekly_key(each): now - started for each in gone}
        return bool(gone)

    async def note(self, planner: Planner, started: float, now: float, *, stores: bool, overwrites: bool) -> bool:
        """Returns whether it `stores` them. It replaces what is unreadable only if it `overwrites`."""
        stored = await read_first_seen(self._records, self._patient)
        known, keys = stored if isinstance(stored, dict) else {}, _keys(planner, now)
        after = -_START_GRACE_SECONDS if self._edited_after is None else self._edited_after
        self._unstored = {
            key: self._unstored.get(key, after) for key in keys if key in self._unstored or key not in known
        }
        self.times = {key: known[key] if known[key] <= now else started for key in keys & known.keys()}
        self.times |= {key: round(started + seconds, 3) for key, seconds in self._unstored.items()}
        if (stores := stores and (known is stored or overwrites)) and self.times != stored:
            with contained("Noting when the schedule's entries were first seen"):
                await self._records.save_state(self._patient, FIRST_SEEN, json.dumps(self.times))
                self._unstored = {}
        return stores


def _keys(planner: Planner, now: float) -> set[str]:
    today = datetime.fromtimestamp(now, planner.zone).date()
    return {weekly_key(each) for ahead in range(-1, 8) for each in planner.events_on(today + timedelta(ahead))}
