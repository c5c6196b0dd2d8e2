"""Puts off time, dyskinesia and freezing on record, whatever else the same words do. And that the patient was heard."""

from dataclasses import replace
from datetime import datetime, timedelta

from appliance.dialogue.conversation.ask import Ask
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.domain.answer import YesNoKind
from appliance.domain.turn import UserTurn
from appliance.language.understanding.event_time import EventTime
from appliance.language.understanding.intents import without_name
from appliance.language.understanding.motor import MotorReport, is_clue, motor_reports
from appliance.records.store.events import Event, EventKind

_HEARD_EVERY = timedelta(minutes=10)


class MotorDiary:
    def __init__(self, patient: PatientState) -> None:
        self._patient = patient
        self._heard_at: datetime | None = None

    async def take(self, turn: UserTurn, ask: Ask | None) -> None:
        """Words that answer a question of the device's may be a message, or a confidence. A reminder's are neither."""
        patient, now = self._patient, self._patient.now()
        if not (turn.text and turn.is_the_patients):
            return
        if not (self._heard_at and timedelta() <= now - self._heard_at < _HEARD_EVERY):
            self._heard_at = now
            await patient.note(Event(at=now, kind=EventKind.HEARD))
        if not turn.confidential and (ask is None or ask.expects is YesNoKind.DONE):
            text = without_name(turn.text, patient.settings.device.name, patient.pack) or turn.text
            own = replace(turn, text=text, before="", before_id=None)
            for event in (*(event for _, event in reported_in(own, patient)), *clue_in(own, patient)):
                await patient.note(event)


def reported_in(turn: UserTurn, patient: PatientState) -> list[tuple[MotorReport, Event]]:
    """The same turn always gives the same keys, so to keep them twice is to keep them once."""
    found = []
    for number, report in enumerate(motor_reports(turn.text, patient.pack, now := patient.now())):
        event = patient.event(EventKind(report.state), turn).model_copy(
            update={"key": f"{turn.id}-{number}", "at": now}
        )
        found.append((report, at_its_time(event, report.when)))
    return found


def clue_in(turn: UserTurn, patient: PatientState) -> list[Event]:
    if not is_clue(turn.text, patient.pack, turn.asked):
        return []
    event = patient.event(EventKind.CLUE, turn, **({"asked": turn.asked} if turn.asked else {}))
    return [event.model_copy(update={"key": f"{turn.id}-clue"})]


def at_its_time(event: Event, when: EventTime) -> Event:
    """With no exact time, it stays where it was told."""
    if not when.is_exact:
        return event.model_copy(update={"details": {"is_timed": False}})
    told_at = event.details.get("told_at", event.at.isoformat())
    told = {"told_at": told_at} if when.earliest.isoformat() != told_at else {}
    return event.model_copy(update={"at": when.earliest, "details": told})
