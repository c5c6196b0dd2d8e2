"""A note for the doctor, which goes on the timeline and into the summary."""

from appliance.dialogue.conversation.ask import Ask
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.skills.skill import PatientSkill
from appliance.domain.form import Kind
from appliance.language.words import content, without
from appliance.records.store.events import EventKind


class DoctorNote(PatientSkill):
    intents = ("doctor_note",)

    async def respond(self, talk: Talk) -> None:
        pack = talk.pack
        rest = without(talk.words, pack.talk.anywhere["doctor_note"], pack.talk.cues["noting"], pack.words.padding)
        if not content(rest, pack):
            ask = Ask(talk.phrase("what_to_note"), Kind.OPEN, claims=lambda remark: not remark.turn.confidential)
            if not (await talk.ask(ask)).is_settled:
                return
        await talk.committed()
        await self.patient.note_for_everyone(EventKind.NOTE, talk.turn)
        talk.say("noted_for_doctor")
