"""What the patient puts on the timeline themselves: a dose, and a note for the doctor."""

from appliance.dialogue.conversation.ask import Ask
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.skills.skill import PatientSkill
from appliance.domain.form import Kind
from appliance.domain.medicine import Dose
from appliance.language.understanding.intents import asks
from appliance.language.words import content, without
from appliance.records.store.doses import DoseLog
from appliance.records.store.events import EventKind


class Diary(PatientSkill):
    intents = ("doctor_note", "took_medicine")

    def takes(self, talk: Talk) -> bool:
        pack = talk.pack
        if talk.intent != "took_medicine":
            return talk.intent == "doctor_note"
        is_doubted = any(cue.search(talk.words) for cue in (pack.words.hedge, pack.words.negation, pack.talk.doubt))
        return talk.turn.is_the_patients and not (is_doubted or asks(talk.text, pack))

    async def respond(self, talk: Talk) -> None:
        if talk.intent == "took_medicine":
            await talk.committed()
            dose = Dose(taken_at=talk.now, told_at=talk.now, said=talk.turn.utterance(talk.now))
            await DoseLog(self.patient.records.database, self.patient.config.id).keep(dose)
            return talk.say("noted_dose", time=talk.pack.calendar.spoken_time(talk.now.time()))
        return await self._note(talk)

    async def _note(self, talk: Talk) -> None:
        pack = talk.pack
        rest = without(talk.words, pack.talk.anywhere["doctor_note"], pack.talk.cues["noting"], pack.words.padding)
        if not content(rest, pack):
            ask = Ask(talk.phrase("what_to_note"), Kind.OPEN, claims=lambda remark: not remark.turn.confidential)
            if not (await talk.ask(ask)).is_settled:
                return
        await talk.committed()
        await self.patient.note_for_everyone(EventKind.NOTE, talk.turn)
        talk.say("noted_for_doctor")
