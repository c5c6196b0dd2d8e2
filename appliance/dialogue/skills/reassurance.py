"""For someone who is lost or frightened: where they are, the time of day, who comes next, and an offer of company."""

from appliance.dialogue.agents.line import Line
from appliance.dialogue.agents.phrasing import as_sentence
from appliance.dialogue.skills.skill import PatientSkill, Response, SkillContext
from appliance.language.second_person import told_to_patient


class Reassurance(PatientSkill):
    intents = ("where_am_i", "frightened")

    async def respond(self, context: SkillContext) -> Response | None:
        if context.intent not in self.intents:
            return None
        lines = context.say("i_am_here", name=context.device_name) + self._note("place", context, "dont_know_place")
        if context.clock_is_sure:
            calendar = context.pack.calendar
            lines += context.say(
                "day_and_time",
                day=calendar.weekdays[context.now.weekday()],
                time=calendar.spoken_time(context.now.time()),
            )
        lines += self._note("visits", context)
        return context.offering_helper(Response(context.intent, lines, before_call=2), "get_someone")

    def _note(self, topic: str, context: SkillContext, otherwise: str = "") -> list[Line]:
        notes = self.patient.notes.about(topic)
        if told := " ".join(
            filter(None, (told_to_patient(note, self.patient.config.name, context.pack) for note in notes[:2]))
        ):
            is_sentence = context.pack.talk.cues["you"].match(told.lower())
            return [Line(as_sentence(told))] if is_sentence else context.say(f"your_{topic}", text=as_sentence(told))
        return context.say(otherwise) if otherwise and context.intent == "where_am_i" else []
