"""What becomes of a concern: it is passed on, kept for later, or kept private and leaves no trace."""

import asyncio
import contextlib
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from appliance.domain.alert import AlertKind, Audience, Severity
from appliance.domain.concern import Concern
from appliance.domain.emergency import EmergencyKind
from appliance.domain.errors import BedsideError
from appliance.domain.tasks import log_failure
from appliance.domain.utterance import Utterance
from appliance.records.store.events import Event, EventKind

if TYPE_CHECKING:
    from appliance.dialogue.conversation.patient_state import PatientState

_HARM_QUESTION = "harm_question"
_ASK_AGAIN_AFTER, _MOST_TALKS = timedelta(hours=3), 3


@dataclass(eq=False)
class OpenConcern:
    """Until it has been talked over. Its event is `undecided` until it is passed on."""

    concern: Concern
    event: Event
    came_with_call: bool = False
    noticed_at: float = field(default_factory=lambda: asyncio.get_running_loop().time())

    @property
    def words(self) -> str:
        return self.event.said.words if self.event.said else ""

    @property
    def ruled_out(self) -> set[str]:
        return set(self.event.details.get("ruled_out", ()))

    @property
    def talks(self) -> int:
        """How many have ended with nothing decided."""
        return int(self.event.details.get("talks", 0))

    def is_due(self, now: datetime) -> bool:
        again_at = datetime.fromisoformat(self.event.details.get("again_at") or now.isoformat())
        return self.talks < _MOST_TALKS and not timedelta() < again_at - now <= _ASK_AGAIN_AFTER


class OpenConcerns:
    """No fault of the disk's keeps one from a caregiver. `told_at` has when each kind was last passed on."""

    def __init__(self, patient: "PatientState") -> None:
        self.all: list[OpenConcern] = []
        self.told_at: dict[Concern, datetime] = {}
        self._patient, self._manager = patient, patient.calls.manager

    async def load(self) -> None:
        """A restart is no refusal, and no clear no to the question about harm."""
        patient = self._patient
        if await patient.load_state(_HARM_QUESTION, str):
            await self._manager.call(AlertKind.HELP, Severity.EMERGENCY, about=EmergencyKind.SELF_HARM)
            await self.note_harm_question(is_open=False)
        refused = await patient.privacy.refused()
        left = [(event,) for event in await patient.events.undecided(EventKind.CONCERN) if event.key not in refused]
        self.all = patient.records.database.readable(
            lambda event: OpenConcern(Concern(event.details["concern"]), event), left
        )
        await self.close()

    async def close(self) -> None:
        for each in list(self.all):
            await self.lapse(each)

    async def hold(self, matter: OpenConcern) -> None:
        """Until the patient decides."""
        self.all.append(matter)
        self._manager.note_withheld_concern()
        self._manager.changed()
        matter.event.undecided = True
        await self.store(matter)

    async def lapse(self, matter: OpenConcern) -> None:
        """A patient who says no more has not said "don't". But mistreatment goes to nobody whom they did not pick."""
        if matter.concern is not Concern.MISTREATMENT:
            if matter.event.undecided:
                await self.pass_on(matter, alerts=not (matter.came_with_call and self._patient.calls.emergencies))
            self.settle(matter)

    async def pass_on(self, matter: OpenConcern, only: str | None = None, *, alerts: bool = True) -> bool:
        """Returns whether it is on record too."""
        concern, event = matter.concern, matter.event
        event.undecided, event.only, event.confidential = False, only, bool(only)
        event.details = {key: value for key, value in event.details.items() if key in ("concern", "question")}
        if event.said:
            event.said = replace(event.said, audience=only)
        if alerts:
            self.told_at[concern] = self._patient.now()
            is_of_self_harm = concern is Concern.WISH_TO_DIE and self._patient.calls.is_about(EmergencyKind.SELF_HARM)
            await self._manager.call(
                AlertKind.CONCERN,
                Severity.ROUTINE if concern.needs_an_answer else Severity.LOW,
                words="" if is_of_self_harm else matter.words,
                utterance_id=event.said.id if event.said else None,
                subject=event.key,
                about=concern.as_pushed,
                audience=Audience(only=only, confidential=bool(only)),
            )
        return await self.store(matter)

    async def keep_private(self, matters: list[OpenConcern]) -> bool:
        """Returns whether their words are gone. If not, they go as soon as they can, and are never passed on."""
        keys = [key for each in matters for key in (each.event.key, each.event.said and each.event.said.id) if key]
        for matter in matters:
            self.settle(matter)
        await self._patient.privacy.mark_refused(keys)
        try:
            await self._patient.forget(keys)
        except BedsideError as error:
            log_failure("Deleting what was refused", error)
            await self._patient.renew_copies()
            return False
        return True

    async def postpone(self, matter: OpenConcern, *, for_good: bool = False) -> bool:
        """Returns whether it will be asked about again."""
        talks = _MOST_TALKS if for_good else matter.talks + 1
        matter.event.details |= {"talks": talks, "again_at": (self._patient.now() + _ASK_AGAIN_AFTER).isoformat()}
        await self.store(matter)
        return talks < _MOST_TALKS

    async def add_words(self, matter: OpenConcern, words: str) -> None:
        if said := matter.event.said:
            matter.event.said = replace(said, words=f"{said.words} {words}")
            await self.store(matter, rewords=True)

    async def add_reply(self, matter: OpenConcern, question: str, reply: Utterance) -> None:
        if said := matter.event.said:
            matter.event.reply = replace(reply, parent=reply.parent or said.id, audience=said.audience)
            matter.event.details["question"] = question
            await self.store(matter)

    async def note_harm_question(self, *, is_open: bool) -> None:
        try:
            await self._patient.save_state(_HARM_QUESTION, "open" * is_open)
        except BedsideError as error:
            log_failure("Storing a concern", error)

    async def told_in_a_message(self, utterance_id: str) -> None:
        """The patient has chosen who hears of them."""
        for matter in self.about(utterance_id):
            if matter.event.undecided:
                self.settle(matter)
                with contextlib.suppress(BedsideError):
                    await self._patient.events.drop(matter.event)

    def forget(self, keys: Collection[str]) -> None:
        for matter in self.all:
            if matter.event.said and matter.event.said.id in keys:
                matter.event.said = matter.event.reply = None
                if matter.event.undecided:
                    self.settle(matter)

    def settle(self, matter: OpenConcern) -> None:
        self.all = [each for each in self.all if each is not matter]

    def about(self, utterance_id: str) -> list[OpenConcern]:
        return [each for each in self.all if each.event.said and each.event.said.id == utterance_id]

    async def store(self, matter: OpenConcern, *, rewords: bool = False) -> bool:
        try:
            await self._patient.events.keep(matter.event, rewords=rewords)
            if matter.event.said:
                await self._patient.privacy.note_new_audience(matter.event.said.id)
        except BedsideError as error:
            log_failure("Storing a concern", error)
            return False
        await self._patient.renew_copies()
        return True
