"""The patient's own reminders and timers, as they are kept."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any

from pydantic import BaseModel, TypeAdapter, model_validator

from appliance.dialogue.conversation.patient_state import PatientState
from appliance.language.timing.clock_times import ClockTime
from appliance.language.timing.days import WEEK, Days
from appliance.language.timing.recurrence import Recurrence, instant
from appliance.language.timing.settling import Timing
from appliance.language.timing.when import When
from appliance.records.store.forgetting import OWN_REMINDERS

MOST_REMINDERS = 50


class OwnReminder(BaseModel, frozen=True):
    """This shape is stored. `at` is its next local time, or if it was set for a `length` of time, an instant."""

    at: datetime
    what: str = ""
    repeats: Recurrence | None = None
    length: timedelta | None = None  # As it was first set, by which it is known.
    added: timedelta = timedelta()
    left: timedelta | None = None  # While it is paused.
    is_timer: bool = False
    utterance_id: str = ""  # It is forgotten with those words.

    @model_validator(mode="before")
    @classmethod
    def _with_every(cls, stored: Any) -> Any:
        """Some are stored as coming `every` day, or every seven."""
        if not (isinstance(stored, dict) and stored.get("every")):
            return stored
        at = datetime.fromisoformat(stored["at"])
        days = Days(WEEK if stored["every"] == 1 else frozenset({at.weekday()}))
        return stored | {"at": at, "repeats": Recurrence((at - datetime.combine(at, time()),), days)}

    def due_at(self, zone: tzinfo) -> datetime:
        return self.at if self.at.tzinfo else instant(self.at, zone)

    def local(self, zone: tzinfo) -> datetime:
        return self.at.astimezone(zone).replace(tzinfo=None) if self.at.tzinfo else self.at

    def remaining(self, now: datetime, zone: tzinfo) -> timedelta:
        return self.due_at(zone) - now if self.left is None else self.left

    def with_(self, **changes: object) -> "OwnReminder":
        return self.model_copy(update=changes)

    def following(self, moment: datetime, zone: tzinfo) -> "OwnReminder | None":
        at = self.repeats and self.repeats.next_after(moment, zone)
        return self.with_(at=at) if at else None

    def shifted(self, by: timedelta) -> "OwnReminder":
        repeats = self.repeats and replace(self.repeats, at=tuple(each + by for each in self.repeats.at))
        return self.with_(at=self.at + by, repeats=repeats, added=self.added + by, left=self.left and self.left + by)

    def as_when(self, zone: tzinfo) -> When:
        """For new words to correct."""
        repeats, minute = self.repeats, timedelta(minutes=1)
        if not repeats:
            day = day_of(local := self.local(zone))
            return When(times=(ClockTime((local - datetime.combine(day, time())) // minute),), dates=(day,))
        first, last = (None if day in (date.min, date.max) else day for day in (repeats.first, repeats.last))
        days = replace(repeats.days, excepted=frozenset(), excepted_dates=frozenset())
        times = tuple(ClockTime(each // minute) for each in repeats.at)
        excepted = None if days == repeats.days else Days().without(repeats.days)
        return When(times=times, days=days, excepted=excepted, first=first, last=last)

    def timed(self, timing: Timing, now: datetime, zone: tzinfo) -> list["OwnReminder"]:
        """The same words at other times."""
        plain = OwnReminder(at=now, what=self.what, utterance_id=self.utterance_id)
        if isinstance(timing, timedelta):
            return [
                plain.with_(at=now.astimezone(UTC) + timing, length=timing, is_timer=self.is_timer or not self.what)
            ]
        if isinstance(timing, Recurrence):
            return [plain.with_(at=timing.next_after(now, zone), repeats=timing)]
        return [plain.with_(at=at) for at in timing]


def day_of(local: datetime) -> date:
    """Midnight belongs to the day that it ends."""
    return (local - timedelta(minutes=1)).date()


_STORED = TypeAdapter(list[OwnReminder])


class Book:
    """`reminders` are in the order in which they fall due."""

    def __init__(self, patient: PatientState) -> None:
        self.reminders: list[OwnReminder] = []
        self._patient = patient

    @property
    def zone(self) -> tzinfo:
        return self._patient.agenda.zone

    async def load(self) -> None:
        self.reminders = await self._patient.load_state(OWN_REMINDERS, _STORED.validate_json) or []

    async def keep(self, add: Sequence[OwnReminder] = (), remove: Sequence[OwnReminder] = ()) -> None:
        """If it cannot be stored, it raises, and nothing has changed."""
        changed = self._changed(add, remove)
        await self._patient.save_state(OWN_REMINDERS, _STORED.dump_json(changed, exclude_defaults=True).decode())
        self.reminders = changed

    async def move_on(self, spoken: Sequence[OwnReminder], moment: datetime) -> None:
        """Even on a full disk, so that none is said over and over."""
        spoken = [each for each in spoken if each in self.reminders]
        following = [later for each in spoken if (later := each.following(moment, self.zone))]
        self.reminders = self._changed(following, spoken)
        with self._patient.despite_the_disk():
            await self.keep()

    def _changed(self, add: Sequence[OwnReminder], remove: Sequence[OwnReminder]) -> list[OwnReminder]:
        twins = [(each.at, each.what, each.repeats) for each in add]
        kept = [
            each for each in self.reminders if each not in remove and (each.at, each.what, each.repeats) not in twins
        ]
        return sorted([*kept, *add], key=lambda each: each.due_at(self.zone))
