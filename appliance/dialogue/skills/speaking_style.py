"""Slower, faster, softer, louder, or not at all."""

from appliance.dialogue.adaptation.manner import Wish
from appliance.dialogue.skills.skill import PatientSkill, Response, SkillContext


class SpeakingStyle(PatientSkill):
    intents = commands = ("quiet", Wish.SLOWER, Wish.FASTER, Wish.SOFTER, Wish.LOUDER)

    async def respond(self, context: SkillContext) -> Response | None:
        intent, patient = context.intent, self.patient
        if intent is None or intent not in self.intents:
            return None

        async def grant() -> None:
            patient.hush(True) if intent == "quiet" else patient.manner.grant(Wish(intent))

        context.effects.append(grant)
        key = intent if intent == "quiet" or patient.manner.can_grant(Wish(intent)) else "at_limit"
        return Response(intent, context.say(key), keeps_question=True, ends=intent == "quiet", whole=True)
