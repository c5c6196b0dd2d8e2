"""The schedule. Nothing here counts time as it passes: each look works out what is due from the clock and the log.

So a restart, daylight saving or a jump of the clock can make something late or missed, but never make it happen twice.
Nothing is marked as missed until the time is confirmed and has run steadily for a while.

    reminder:  waiting ──spoken, once──▶ spoken ──"yes"──▶ done          an hour on, anything still open is missed
    form:      waiting ──"is now a good time?", every half hour──▶ done  three hours on, likewise
"""

import asyncio
import json
import logging
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import chain

from appliance.alerts.service import Alerts
from appliance.card.settings import Settings
from appliance.dialogue.schedule.change_store import ChangeStore
from appliance.dialogue.schedule.changes import HeldChange, ScheduleChanges
from appliance.dialogue.schedule.planner import Planner
from appliance.dialogue.schedule.stored import FIRST_SEEN, read_first_seen
from appliance.domain import clock
from appliance.domain.alert import AlertKind, Fault, Severity
from appliance.domain.errors import BedsideError
from appliance.domain.interview import Interview, InterviewStatus
from appliance.domain.scoring import flags
from appliance.domain.tasks import contained
from appliance.domain.utterance import Utterance
from appliance.records.store.records import Records
from appliance.records.store.scheduled_events import ScheduledEvent, ScheduledEventLog, Standing

log = logging.getLogger(__name__)

LOOK_SECONDS = 10.0

_REMINDER_OPEN = timedelta(hours=1)
_FORM_OPEN = timedelta(hours=3)
_ASK_AGAIN_AFTER = timedelta(minutes=30)
_DONE_EARLY = timedelta(hours=1)
_NEW_GRACE = timedelta(minutes=2)
_CLOCK_GRACE_SECONDS = 120.0  # Time for the network to set it, after a power cut.
_SETTLES_SECONDS = 30.0  # After a jump, before anything is spoken. After a start, before anything is missed.
_STEADY_SECONDS = 300.0  # After a jump, before anything is missed.
_ANOTHER_DOSE_SECONDS = 12 * 3600.0  # Said again sooner than this, a day's reminder would be a second dose.


class Agenda:
    def __init__(
        self,
        settings: Settings,
        records: Records,
        now: Callable[[], datetime],
        clock_is_sure: Callable[[], bool] = clock.is_confirmed,
        zone: tzinfo | None = None,
    ) -> None:
        self.clock_is_sure = clock_is_sure
        self.card, self.changes = settings, ScheduleChanges()
        self._settings, self._records, self._now = settings, records, now
        self._store = ChangeStore(records, settings)
        self._changed_at: float | None = None
        self._planner, self._clock = Planner(settings, zone), clock.JumpDetector(now)
        self._log = ScheduledEventLog(records.database, settings.patient.id)
        self._day: date | None = None
        self._jumps = 0
        self._events: list[ScheduledEvent] = []
        self._first_seen: dict[str, float] = {}
        self._has_kept_first_seen = self._has_told_of_faults = False
        self._spoken_after: dict[tuple[time, str], float] = {}  # In seconds since the start.

    async def load(self) -> None:
        self._use(await self._store.load())
        if isinstance(first_seen := await read_first_seen(self._records, self.card.patient.id), HeldChange):
            self._use(self.changes.holding(first_seen))
        await self.refresh()

    async def change(self, changes: ScheduleChanges) -> None:
        """It raises only if nothing was saved. What was due before now is neither spoken nor missed."""
        await self._store.save(changes)
        self._use(changes)
        self._changed_at, self._jumps = self._now().timestamp(), -1  # So that the day is laid out again.
        with contained("Laying out the day"):  # The next look tries again.
            await self.refresh()

    def planner_with(self, changes: ScheduleChanges) -> Planner:
        return Planner(changes.applied_to(self.card), self._planner.zone, changes.away)

    def _use(self, changes: ScheduleChanges) -> None:
        self.changes, self._settings, self._planner = changes, changes.applied_to(self.card), self.planner_with(changes)

    @property
    def zone(self) -> tzinfo:
        return self._planner.zone

    @property
    def is_quiet(self) -> bool:
        """Whether the device should speak only when spoken to, or about medicine."""
        return self._planner.is_quiet_at(self._now())

    @property
    def is_away(self) -> bool:
        return self._planner.is_away_on(self._today())

    def today(self) -> list[ScheduledEvent]:
        return [scheduled for scheduled in self._events if scheduled.due.date() == self._day]

    def still_to_come(self) -> list[ScheduledEvent]:
        waiting = (each for each in self.today() if each.standing is Standing.WAITING or (each.form and each.open))
        return [each for each in waiting if self._age(each) < (_FORM_OPEN if each.form else timedelta())]

    def next_medicine(self) -> ScheduledEvent | None:
        """Within a week. None if the time is unconfirmed, or if an entry that is held might come sooner."""
        if (
            not self.clock_is_sure()
            or self.changes.held
            or any(held.table == "schedule" for held in self._settings.held)
        ):
            return None
        later = (each for ahead in range(1, 8) for each in self._planner.events_on(self._today() + timedelta(ahead)))
        return next((each for each in chain(self.still_to_come(), later) if each.medicine), None)

    def unconfirmed(self) -> ScheduledEvent | None:
        """The reminder that "I've done it" would be about."""
        spoken = [each for each in self._events if each.reminder and each.standing is Standing.SPOKEN]
        return spoken[-1] if spoken and not self._is_over(spoken[-1]) else None

    def due(self, *, hushed: bool) -> ScheduledEvent | None:
        """What to speak now. Medicine comes first, and breaks any silence."""
        if not self._is_laid_out():
            return None
        ready = [each for each in self._events if self._is_ready(each)]
        medicine = [each for each in ready if each.medicine and self.clock_is_sure()]
        others = [] if hushed else [each for each in ready if not each.medicine]
        return next(iter(medicine + sorted(others, key=lambda each: bool(each.form))), None)

    async def speak(self, scheduled: ScheduledEvent) -> None:
        """Called before the first word, so that a crash can lose a reminder, which is noticed, but not double it."""
        scheduled.standing, scheduled.spoken_at = Standing.SPOKEN, self._now()
        self._spoken_after[scheduled.due.time(), scheduled.subject] = self._clock.seconds_running()
        await self._keep(scheduled)

    async def note_reply(self, scheduled: ScheduledEvent, reply: Utterance | None, *, confirmed: bool) -> None:
        """If it cannot be stored, it raises, and nothing has changed."""
        changes = {"reply": reply} | ({"standing": Standing.DONE, "confirmed_at": self._now()} if confirmed else {})
        await self._log.keep(scheduled.model_copy(update=changes))
        for name, value in changes.items():
            setattr(scheduled, name, value)

    async def run(self, alerts: Alerts) -> None:
        while True:
            is_faulty = self._settings.held or self.changes.held
            await (alerts.health.raise_fault if is_faulty else alerts.health.resolve)(Fault.SCHEDULE)
            self._has_told_of_faults = True
            try:
                await self.look(alerts)
            except BedsideError as error:
                log.debug("%s", error)  # The disk's own alert tells of it.
            if not self._planner.needs_the_time or self.clock_is_sure():
                await alerts.health.resolve(Fault.CLOCK)
            elif self._clock.seconds_running() >= _CLOCK_GRACE_SECONDS:
                await alerts.health.raise_fault(Fault.CLOCK)
            await asyncio.sleep(LOOK_SECONDS)

    async def look(self, alerts: Alerts) -> None:
        await self.refresh()
        for scheduled in [each for each in self._events if each.open]:
            over = self._is_over(scheduled)
            if not self._is_laid_out():
                return
            if scheduled.form and self._age(scheduled) >= -_DONE_EARLY:
                await self._match_interview(scheduled, alerts, over=over)
            if over and scheduled.open and self._may_mark_missed():
                # The alert first: raised twice, it joins itself.
                if scheduled.alert_if_missed and not self._is_new(scheduled):
                    await alerts.manager.call(AlertKind.MISSED, Severity.ROUTINE, words=scheduled.reminder or "")
                scheduled.standing = Standing.MISSED
                await self._keep(scheduled)

    async def refresh(self) -> None:
        """Lays out yesterday and today, whenever the date has changed or the clock has settled after a jump."""
        if self._clock.seconds_since_jump() < _SETTLES_SECONDS:
            return
        today, jumps = self._today(), self._clock.jumps
        if (today, jumps) == (self._day, self._jumps):
            if not self._has_kept_first_seen and self.clock_is_sure():
                await self._note_first_seen(today)
            return
        days = (today - timedelta(days=1), today)
        planned = {(each.due, each.subject): each for day in days for each in self._planner.events_on(day)}
        logged = {(each.due, each.subject): each for each in await self._log.between(*days)}
        logged = {key: each for key, each in logged.items() if each.due.date() < today or not self._is_premature(each)}
        await self._note_first_seen(today)
        if (today, jumps) != (self._day, self._jumps):  # Another caller may have done it meanwhile.
            # A conversation may hold one of them, and be about to note a reply in it.
            held = {key: each for each in self._events if logged.get(key := (each.due, each.subject)) == each}
            events = sorted((planned | logged | held).values(), key=lambda each: each.due)
            self._events = [each for each in events if each.due.date() == today or not self._is_new(each)]
            self._day, self._jumps = today, jumps

    def _is_laid_out(self) -> bool:
        """For the clock as it now stands."""
        return self._clock.seconds_since_jump() >= _SETTLES_SECONDS and self._clock.jumps == self._jumps

    def _may_mark_missed(self) -> bool:
        is_steady = self._clock.seconds_since_jump() >= _STEADY_SECONDS
        return is_steady and self._clock.seconds_running() >= _SETTLES_SECONDS and self.clock_is_sure()

    def _is_premature(self, logged: ScheduledEvent) -> bool:
        """Whether it was logged by a clock that ran ahead, and is really still to come."""
        since = self._clock.steady_since()
        if logged.spoken_at:
            return logged.spoken_at.timestamp() - since >= _ANOTHER_DOSE_SECONDS
        closes = self._planner.due_at(logged) + _open_for(logged)
        return logged.standing is Standing.MISSED and closes.timestamp() > since

    async def _note_first_seen(self, today: date) -> None:
        """What fell due before it was on the card was not missed, and a reworded reminder is not said again."""
        patient, started = self._settings.patient.id, self._now().timestamp() - self._clock.seconds_running()
        started = self._changed_at or started
        stored = await read_first_seen(self._records, patient)
        known = stored if isinstance(stored, dict) else {}
        days = (today + timedelta(days=ahead) for ahead in range(-1, 7))
        keys = {_key(scheduled) for day in days for scheduled in self._planner.events_on(day)}
        self._first_seen = {key: min(known.get(key, started), started) for key in keys}
        # What is unreadable stays until a caregiver has been told of it.
        self._has_kept_first_seen = self.clock_is_sure() and (known is stored or self._has_told_of_faults)
        if self._has_kept_first_seen and self._first_seen != stored:
            with contained("Noting when the schedule's entries were first seen"):
                await self._records.save_state(patient, FIRST_SEEN, json.dumps(self._first_seen))

    def _is_new(self, scheduled: ScheduledEvent) -> bool:
        due = self._planner.due_at(scheduled) + _NEW_GRACE
        return not scheduled.spoken_at and self._first_seen.get(_key(scheduled), float("inf")) > due.timestamp()

    def _is_ready(self, scheduled: ScheduledEvent) -> bool:
        if not (scheduled.open and self._planner.may_speak(scheduled, self._now())):
            return False
        if scheduled.reminder:
            last = self._spoken_after.get((scheduled.due.time(), scheduled.subject), float("-inf"))
            is_repeat = self._clock.seconds_running() - last < _ANOTHER_DOSE_SECONDS
            return scheduled.standing is Standing.WAITING and not is_repeat and not self._is_new(scheduled)
        rested = (
            not scheduled.spoken_at or self._now().timestamp() >= (scheduled.spoken_at + _ASK_AGAIN_AFTER).timestamp()
        )
        return rested and not scheduled.interview

    def _is_over(self, scheduled: ScheduledEvent) -> bool:
        return self._age(scheduled) >= _open_for(scheduled)

    async def _match_interview(self, scheduled: ScheduledEvent, alerts: Alerts, *, over: bool) -> None:
        """However it was begun, an interview with an answer in it is the check-in. "Stop" ends the asking."""
        due, taken = self._planner.due_at(scheduled), {each.interview for each in self._events}
        for interview in await self._records.interviews(self._settings.patient.id, due - _DONE_EARLY, due + _FORM_OPEN):
            status = interview.progress.status
            if f"form:{interview.form.id.lower()}" != scheduled.subject or interview.id in taken:
                continue
            if interview.progress.answered and (over or status is not InterviewStatus.IN_PROGRESS):
                scheduled.standing, scheduled.interview = Standing.DONE, interview.id
                await self._keep(scheduled)
                if self._settings.alerts.all_is_well and not over and await self._is_well(interview):
                    alerts.manager.tell_all_is_well()
                return
            if status is InterviewStatus.STOPPED and interview.started_at >= due:
                scheduled.interview = interview.id
                await self._keep(scheduled)

    async def _is_well(self, interview: Interview) -> bool:
        """Of the check-in alone. The alert manager weighs all else that has happened."""
        turns = (await self._records.load(interview.id)).turns
        return (
            interview.progress.status is InterviewStatus.COMPLETED
            and 2 * interview.progress.answered > interview.progress.applicable
            and not flags(interview.form, interview.progress.outcomes)
            and not any(turn.urgent for turn in turns)
        )

    async def _keep(self, scheduled: ScheduledEvent) -> None:
        try:
            await self._log.keep(scheduled)
        except BedsideError as error:
            log.error("%s The schedule goes on, but a restart could repeat a reminder.", error)

    def _age(self, scheduled: ScheduledEvent) -> timedelta:
        return timedelta(seconds=self._now().timestamp() - self._planner.due_at(scheduled).timestamp())

    def _today(self) -> date:
        return self._now().astimezone(self._planner.zone).date()


def _open_for(scheduled: ScheduledEvent) -> timedelta:
    return _FORM_OPEN if scheduled.form else _REMINDER_OPEN


def _key(scheduled: ScheduledEvent) -> str:
    return f"{scheduled.due:%a %H:%M} {scheduled.subject}"
