"""What the patient puts on the timeline themselves: a dose, going off or on, and a note for the doctor."""

from functools import partial

from appliance.dialogue.skills.skill import PatientSkill, Response, SkillContext
from appliance.domain.form import Kind
from appliance.language.understanding.intents import asks
from appliance.language.words import content, without
from appliance.records.store.events import EventKind

_KINDS = {"took_medicine": EventKind.DOSE, "off": EventKind.OFF, "on": EventKind.ON}


class Diary(PatientSkill):
    intents = ("doctor_note", *_KINDS)

    async def respond(self, context: SkillContext) -> Response | None:
        pack = context.pack
        if context.intent == "doctor_note":
            rest = without(
                context.words, pack.talk.anywhere["doctor_note"], pack.talk.cues["noting"], pack.words.padding
            )
            return (
                self._note(context)
                if content(rest, pack)
                else Response("doctor_note", context.say("what_to_note"), self._note, Kind.OPEN)
            )
        kind = _KINDS.get(context.intent or "")
        is_doubted = any(cue.search(context.words) for cue in (pack.words.hedge, pack.words.negation, pack.talk.doubt))
        if not kind or is_doubted or asks(context.text, pack) or not context.turn.is_the_patients:
            return None
        context.effects.append(partial(self.patient.note, self.patient.event(kind, context.turn)))
        time = pack.calendar.spoken_time(context.now.time())
        response = Response(context.intent or "", context.say(f"noted_{kind}", time=time), whole=True)
        return context.offering_helper(response, "get_someone") if kind is EventKind.OFF else response

    def _note(self, context: SkillContext) -> Response:
        context.effects.append(partial(self.patient.note, self.patient.event(EventKind.NOTE, context.turn)))
        return Response("doctor_note", context.say("noted_for_doctor"))
