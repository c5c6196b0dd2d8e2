""" "Learn my voice again". Any voice may ask: it is wanted when the patient's own is no longer known."""

from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.skills.skill import PatientSkill
from appliance.domain.answer import YesNoKind
from appliance.sound.speaker.voice_print import VOICE_PRINT_STATE_KEY, VoicePrint


class VoicePrintReset(PatientSkill):
    intents = ("learn_voice",)

    async def respond(self, talk: Talk) -> None:
        talk.whole = True
        if not self.patient.config.learn_voice:
            return talk.say("no_voice_learning")
        question, again = talk.phrase("confirm_learn_voice"), talk.phrase("learn_voice_again")
        if (answer := await talk.yes_or_no(YesNoKind.CHECK, question, again)).is_yes:
            await self.patient.save_state(VOICE_PRINT_STATE_KEY, VoicePrint().model_dump_json())
            self.patient.speakers.reset()
            talk.say("learning_voice")
        elif answer.is_on_the_subject:
            talk.say("left_as_is")
        return None
