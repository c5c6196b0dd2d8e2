"""One patient's doses beside their schedule. Whatever is stored here, the reminders follow."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from appliance.card.schedule.medicines import MedicineEntry
from appliance.dialogue.doses.matching import Slot, fixed
from appliance.dialogue.schedule.agenda import Agenda
from appliance.domain.medicine import Dose, DoseState, name_key
from appliance.domain.turn import UserTurn
from appliance.records.store.doses import DoseLog, slot_of, untold_dose
from appliance.records.store.records import Records
from appliance.records.store.scheduled_events import ScheduledEvent, ScheduledEventLog, Standing

_REMEMBERED = timedelta(days=7)


@dataclass
class LastTalk:
    """Of doses: the last turn that it took, and what was last `stored`, which the next words may correct."""

    at: datetime
    turn: str = ""
    stored: list[Dose] = field(default_factory=list)
    stored_by: str = ""
    ago: timedelta | None = None  # If that is how its time was told.


class DoseRecord:
    """`on_mistake` takes words that tell of a wrong dose to the concern policy."""

    def __init__(self, records: Records, agenda: Agenda, now: Callable[[], datetime]) -> None:
        self.agenda, self._now = agenda, now
        self.last: LastTalk | None = None
        self.named: datetime | None = None  # The due time of the one dose that the last answer was about.
        self.on_mistake: Callable[[UserTurn], Awaitable[None]] | None = None
        self._log = DoseLog(records.database, agenda.card.patient.id)
        self._reminders = ScheduledEventLog(records.database, agenda.card.patient.id)

    @property
    def now(self) -> datetime:
        return datetime.fromisoformat(self._now().astimezone(self.agenda.zone).isoformat())

    @property
    def medicines(self) -> list[MedicineEntry]:
        """Paused ones too."""
        entries = self.agenda.changes.appointments(self.agenda.card).values()
        return [entry for entry in entries if isinstance(entry, MedicineEntry)]

    @property
    def names(self) -> tuple[str, ...]:
        held = (each.name for each in self.agenda.card.held if each.table == "medicines" and each.name)
        return tuple({name_key(name): name for name in (*held, *(each.name for each in self.medicines))}.values())

    def since_last_talk(self) -> timedelta:
        return abs(self.now - self.last.at) if self.last else timedelta.max

    def just_stored(self, within: timedelta) -> list[Dose]:
        stored = self.last.stored if self.last else []
        return stored if stored and stored[0].told_at and abs(self.now - stored[0].told_at) <= within else []

    def note_turn(self, turn: UserTurn) -> LastTalk:
        """So that nothing else takes the same words for a dose."""
        self.last = self.last or LastTalk(self.now)
        self.last.at, self.last.turn = self.now, turn.id
        return self.last

    def note_stored(self, turn: UserTurn, doses: list[Dose]) -> None:
        last = self.last or self.note_turn(turn)
        last.stored, last.stored_by = doses, turn.id

    async def slots(self) -> list[Slot]:
        """From yesterday to tomorrow, with those that fell due before they were on the schedule."""
        told, layout = {slot_of(dose): dose for dose in await self.told()}, self.agenda.layout
        events = (each for each in (*layout.events, *layout.too_early) if each.medicine)
        return [Slot(each, fixed(each.due, self.agenda.zone), told.get(_slot_of(each))) for each in events]

    async def told(self) -> list[Dose]:
        """Of the last week, oldest first."""
        today = self.now.date()
        return sorted(await self._log.told_between(today - _REMEMBERED, today + timedelta(1)), key=lambda dose: dose.at)

    async def between(self, first: date, last: date) -> list[Dose]:
        return await self._log.between(first, last, self.agenda.layout.waiting_at(self.now))

    async def keep(self, doses: Sequence[Dose], dropped: Sequence[Dose] = ()) -> None:
        """If it raises, nothing has changed."""
        await self._log.keep(*doses, dropping=dropped)
        kept = {slot_of(dose): dose for dose in doses}
        for slot in {*kept, *map(slot_of, dropped)}:
            if slot and (event := await self._event_for(slot)):
                await self.agenda.follow_record(event, kept.get(slot))

    async def after_forgetting(self) -> None:
        self.last = None
        for slot in await self.slots():
            if slot.event.standing is Standing.DONE and not slot.taken:
                await self.agenda.follow_record(slot.event, None)

    def dose_for(self, slot: Slot) -> Dose:
        """As the record has it."""
        return slot.dose or untold_dose(slot.event).model_copy(update={"due_at": slot.due_at, "key": Dose().key})

    def slot_for(self, dose: Dose) -> Slot | None:
        """For one from the record, of any day."""
        if not dose.due_at:
            return None
        event = ScheduledEvent(due=dose.due_at.replace(tzinfo=None), reminder=dose.medicine, medicine=True)
        return Slot(event, dose.due_at, dose if dose.state in (DoseState.TAKEN, DoseState.NOT_TAKEN) else None)

    async def _event_for(self, slot: tuple[datetime, str]) -> ScheduledEvent | None:
        layout, day = self.agenda.layout, slot[0].date()
        stored = await self._reminders.between(day, day)
        return next((each for each in (*layout.events, *layout.too_early, *stored) if _slot_of(each) == slot), None)


def _slot_of(event: ScheduledEvent) -> tuple[datetime, str]:
    return event.due, name_key(event.medicine_name)
