"""What the patient puts on the timeline themselves: going off or on, and a note for the doctor."""

from appliance.dialogue.conversation.ask import Ask
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.skills.skill import PatientSkill
from appliance.domain.form import Kind
from appliance.language.understanding.intents import asks
from appliance.language.words import content, without
from appliance.records.store.events import EventKind

_KINDS = {"off": EventKind.OFF, "on": EventKind.ON}


class Diary(PatientSkill):
    intents = ("doctor_note", *_KINDS)

    def takes(self, talk: Talk) -> bool:
        pack = talk.pack
        if talk.intent not in _KINDS:
            return talk.intent == "doctor_note"
        is_doubted = any(cue.search(talk.words) for cue in (pack.words.hedge, pack.words.negation, pack.talk.doubt))
        return talk.turn.is_the_patients and not (is_doubted or asks(talk.text, pack))

    async def respond(self, talk: Talk) -> None:
        if (kind := _KINDS.get(talk.intent or "")) is None:
            return await self._note(talk)
        talk.whole = True
        await talk.committed()
        await self.patient.note_for_everyone(kind, talk.turn)
        talk.say(f"noted_{kind}", time=talk.pack.calendar.spoken_time(talk.now.time()))
        if kind is EventKind.OFF:
            await talk.offer_helper("get_someone")
        return None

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
