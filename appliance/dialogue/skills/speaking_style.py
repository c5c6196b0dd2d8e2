"""Slower, faster, or not at all."""

from appliance.dialogue.adaptation.manner import Wish
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.skills.skill import PatientSkill


class SpeakingStyle(PatientSkill):
    intents = commands = ("quiet", Wish.SLOWER, Wish.FASTER)

    async def respond(self, talk: Talk) -> None:
        intent, patient = talk.intent or "", self.patient
        talk.say(intent if intent == "quiet" or patient.manner.can_grant(Wish(intent)) else "at_limit")
        talk.ends, talk.whole = intent == "quiet", True
        await talk.committed()
        patient.hush(True) if intent == "quiet" else patient.manner.grant(Wish(intent))
