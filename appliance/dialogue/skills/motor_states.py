"""Going off or on, dyskinesia and freezing, now or earlier, and what the patient has noticed of when they come."""

from datetime import timedelta

from appliance.dialogue.conversation.ask import Ask, Remark
from appliance.dialogue.conversation.motor_diary import at_its_time, clue_in, reported_in
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.skills.skill import PatientSkill
from appliance.domain.form import Kind
from appliance.domain.timeline import EntryKind
from appliance.language.understanding.event_time import EventTime, event_time
from appliance.records.store.events import Event

_WORTH_ASKING = timedelta(days=2)


class MotorStates(PatientSkill):
    intents = ("motor_state", "motor_clue")

    def takes(self, talk: Talk) -> bool:
        return super().takes(talk) and talk.turn.is_the_patients

    async def respond(self, talk: Talk) -> None:
        """A concern in the same words has questions of its own, so then none is asked here."""
        reports, clues = reported_in(talk.turn, self.patient), clue_in(talk.turn, self.patient)
        talk.whole = bool(reports) and all(report.goes_on for report, _ in reports) and len(talk.words.split()) < 4
        await talk.committed()
        for event in (*(event for _, event in reports), *clues):
            await self.patient.events.keep(event)
        for report, event in reports:
            self._say_noted(talk, event, report.when)
        talk.lines += talk.phrase("noted_for_doctor") if clues else []
        untimed = [(report.when, event) for report, event in reports if not report.when.is_exact]
        if talk.turn.concerns:
            return
        if any(report.state is EntryKind.OFF and report.goes_on for report, _ in reports):
            await talk.offer_helper("get_someone")
        elif len(untimed) == 1 and talk.now - untimed[0][0].earliest < _WORTH_ASKING:
            await self._ask_when(talk, *untimed[0])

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
        event = at_its_time(event, when)
        event.reply = talk.turn.utterance(talk.now, event.said.id if event.said else None)
        event.details["question"] = question[0].text
        await self.patient.events.keep(event)
        return self._say_noted(talk, event, when)

    def _say_noted(self, talk: Talk, event: Event, when: EventTime) -> None:
        calendar, what = talk.pack.calendar, talk.pack.talk.phrases[f"state_{event.kind}"][0]
        is_today = event.at.date() == talk.now.date()
        key = "noted_state" if not when.is_exact else "noted_state_at" if is_today else "noted_state_on"
        talk.say(key, what=what, time=calendar.spoken_time(event.at.time()), date=calendar.spoken_date(event.at.date()))
