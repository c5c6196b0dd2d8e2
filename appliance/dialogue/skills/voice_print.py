""" "Learn my voice again". Any voice may ask: it is wanted when the patient's own is no longer known."""

from appliance.dialogue.skills.skill import PatientSkill, Response, SkillContext
from appliance.language.understanding.agreement import agrees


class VoicePrintReset(PatientSkill):
    intents = ("learn_voice",)

    async def respond(self, context: SkillContext) -> Response | None:
        if context.intent != "learn_voice":
            return None
        if not self.patient.config.learn_voice:
            return Response("learn_voice", context.say("no_voice_learning"), whole=True)
        return Response("learn_voice", context.say("confirm_learn_voice"), self._confirm, whole=True)

    def _confirm(self, context: SkillContext) -> Response | None:
        if agreed := agrees(context.text, context.pack):
            context.effects.append(self._reset)
            return Response("yes", context.say("learning_voice"))
        return None if agreed is None else Response("no", context.say("left_as_is"))

    async def _reset(self) -> None:
        self.patient.speakers.reset()
