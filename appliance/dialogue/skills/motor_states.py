"""Going off or on, dyskinesia and freezing, now or earlier, and what the patient has noticed of when they come."""

from datetime import timedelta

from appliance.dialogue.conversation.ask import Ask, Remark
from appliance.dialogue.conversation.motor_diary import at_its_time, clue_in, reported_in
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.skills.skill import PatientSkill
from appliance.domain.form import Kind
from appliance.domain.timeline import EntryKind
from appliance.language.understanding.event_time import EventTime, event_time
from appliance.language.understanding.motor import corrected_time
from appliance.records.store.events import Event

_WORTH_ASKING, _JUST_NOW = timedelta(days=2), timedelta(minutes=3)


class MotorStates(PatientSkill):
    intents = ("motor_state", "motor_clue")

    def __init__(self, patient: PatientState) -> None:
        super().__init__(patient)
        self._read_back: tuple[Event, str] | None = None  # With the utterance that drew that.

    def takes(self, talk: Talk) -> bool:
        return talk.turn.is_the_patients and (super().takes(talk) or bool(self._correction(talk)))

    async def respond(self, talk: Talk) -> None:
        """A concern in the same words has questions of its own, and the patient may yet keep them private."""
        if correction := self._correction(talk):
            await talk.committed()
            return await self._move(talk, *correction)
        reports, clues = reported_in(talk.turn, self.patient), clue_in(talk.turn, self.patient)
        talk.whole = bool(reports) and all(report.goes_on for report, _ in reports) and len(talk.words.split()) < 4
        await talk.committed()
        for event in (*(event for _, event in reports), *clues):
            await self.patient.events.keep(event)
        for report, event in reports:
            self._say_noted(talk, event, report.when)
        untimed = [(report.when, event) for report, event in reports if not report.when.is_exact]
        if talk.turn.concerns:
            return None
        talk.lines += talk.phrase("noted_for_doctor") if clues else []
        if any(report.state is EntryKind.OFF and report.goes_on for report, _ in reports):
            await talk.offer_helper("get_someone")
        elif len(untimed) == 1 and talk.now - untimed[0][0].earliest < _WORTH_ASKING:
            await self._ask_when(talk, *untimed[0])
        return None

    def _correction(self, talk: Talk) -> tuple[Event, EventTime] | None:
        if not (self._read_back and talk.history and talk.history[-1].utterance_id == self._read_back[1]):
            return None
        event = self._read_back[0]
        when = corrected_time(talk.text, talk.pack, talk.now, event.at)
        return (event, when) if when and event.said and talk.now - event.said.at < _JUST_NOW else None

    async def _ask_when(self, talk: Talk, span: EventTime, event: Event) -> None:
        def time_in(remark: Remark) -> EventTime | None:
            return event_time(remark.turn.text, talk.pack, talk.now, asked=span)

        def is_an_answer(remark: Remark) -> bool:
            is_plain = not (remark.is_a_request or remark.turn.concerns) or remark.intent == "motor_state"
            does_not_know = (
                talk.pack.words.negation.search(remark.turn.text.lower()) and len(remark.turn.text.split()) < 7
            )
            return bool(is_plain and (time_in(remark) or does_not_know))

        question = talk.phrase("when_was_that")
        if not (await talk.ask(Ask(question, Kind.OPEN, claims=is_an_answer))).is_settled:
            return None
        if not ((when := time_in(talk.remark)) and when.is_exact and talk.turn.is_the_patients):
            return talk.say("noted_without_time")
        return await self._move(talk, event, when)

    async def _move(self, talk: Talk, event: Event, when: EventTime) -> None:
        """To the time that the patient has now given, in words that are kept with it."""
        event = at_its_time(event, when)
        event.reply = talk.turn.utterance(talk.now, event.said.id if event.said else None)
        event.details["question"] = talk.pack.talk.phrases["when_was_that"][0]
        await self.patient.events.keep(event)
        self._say_noted(talk, event, when)

    def _say_noted(self, talk: Talk, event: Event, when: EventTime) -> None:
        calendar, what = talk.pack.calendar, talk.pack.talk.phrases[f"state_{event.kind}"][0]
        self._read_back = event, talk.turn.id
        is_today = event.at.date() == talk.now.date()
        key = "noted_state" if not when.is_exact else "noted_state_at" if is_today else "noted_state_on"
        talk.say(key, what=what, time=calendar.spoken_time(event.at.time()), date=calendar.spoken_date(event.at.date()))
