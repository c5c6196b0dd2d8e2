"""What becomes of a concern: it is passed on, or it is kept private and leaves no trace."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from appliance.dialogue.conversation.patient_state import PatientState
from appliance.domain.alert import AlertKind, Audience, Severity
from appliance.domain.concern import Concern
from appliance.records.store.events import Event

# A patient who says no more has not said "don't".
_UNANSWERED_SECONDS = 120.0


@dataclass
class Confidence:
    """One concern, from when it is noticed. `redact` takes its words out of wherever they have been stored."""

    concern: Concern
    event: Event
    redact: Callable[[], Awaitable[None]] | None = None
    settled: asyncio.Event = field(default_factory=asyncio.Event)


class ConcernLog:
    def __init__(self, patient: PatientState) -> None:
        self._patient = patient
        self._open: list[Confidence] = []

    async def load(self) -> None:
        """A restart came before the patient had decided."""
        for event in await self._patient.events.undecided():
            await self.pass_on(Confidence(Concern(event.details["concern"]), event))

    async def close(self) -> None:
        for confidence in list(self._open):
            await self._lapse(confidence)

    async def hold(self, confidence: Confidence) -> None:
        """Until the patient decides. Of mistreatment, nothing is stored before then."""
        self._open.append(confidence)
        self._patient.calls.manager.note_withheld_concern()
        if confidence.concern is not Concern.MISTREATMENT:
            await self._patient.note(confidence.event.model_copy(update={"undecided": True}))
        self._patient.tasks.start("Passing on a concern", self._lapse_later(confidence))

    async def pass_on(self, confidence: Confidence, only: str | None = None) -> None:
        event, patient = confidence.event, self._patient
        if not self._settle(confidence):
            return
        event.undecided, event.only, event.confidential = False, only, bool(only)
        if only or not patient.calls.emergencies:  # Otherwise someone is being called about it already.
            await self._alert(confidence)
        await patient.note(event)

    async def _alert(self, confidence: Confidence) -> None:
        concern, event = confidence.concern, confidence.event
        await self._patient.calls.manager.call(
            AlertKind.CONCERN,
            Severity.ROUTINE if concern.needs_an_answer else Severity.LOW,
            words=event.words,
            subject=event.key,
            about=None if concern.kind is Concern.MOOD else concern.kind,
            audience=Audience(only=event.only, confidential=event.confidential),
        )

    async def keep_private(self, confidence: Confidence) -> None:
        if self._settle(confidence):
            with self._patient.despite_the_disk():
                await self._patient.events.drop(confidence.event)
            if confidence.redact:
                await confidence.redact()

    def _settle(self, confidence: Confidence) -> bool:
        was_open = not confidence.settled.is_set()
        confidence.settled.set()
        self._open = [each for each in self._open if each is not confidence]
        return was_open

    async def _lapse_later(self, confidence: Confidence) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(confidence.settled.wait(), _UNANSWERED_SECONDS)
        await self._lapse(confidence)

    async def _lapse(self, confidence: Confidence) -> None:
        only = confidence.event.only
        is_unsaid = confidence.concern is Concern.MISTREATMENT and not only
        await (self.keep_private(confidence) if is_unsaid else self.pass_on(confidence, only))
