"""For Parkinson's: a steady count when the feet freeze, practice for a loud voice, and slow breathing. No therapy."""

from dataclasses import replace

from appliance.dialogue.agents.line import Line
from appliance.dialogue.conversation.ask import Ask, Stakes
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.skills.skill import PatientSkill
from appliance.domain.form import Kind

_STEP_SECONDS, _STEPS = 0.9, 12
_IN_SECONDS, _OUT_SECONDS, _BREATHS = 4.0, 6.0, 6
_LOUDER_DB = 3.0


class Exercises(PatientSkill):
    intents = ("freezing", "voice_practice", "breathing")

    async def respond(self, talk: Talk) -> None:
        if not self.patient.settings.companion.parkinson_aids:
            talk.say("aids_off")
            await talk.offer_helper("get_someone", Stakes.LOW)
        elif talk.intent == "freezing":
            steps = [Line(f"{1 + step % 4}.", lasts_seconds=_STEP_SECONDS) for step in range(_STEPS)]
            talk.lines = talk.phrase("freezing_begins") + steps + talk.phrase("no_therapy")
            talk.whole, talk.before_call = True, 1
            await talk.offer_helper("get_someone")
        elif talk.intent == "breathing":
            [breathe_in], [breathe_out] = talk.phrase("breathe_in"), talk.phrase("breathe_out")
            breath = [replace(breathe_in, lasts_seconds=_IN_SECONDS), replace(breathe_out, lasts_seconds=_OUT_SECONDS)]
            talk.lines = talk.phrase("breathing_begins") + talk.phrase("no_therapy") + breath * _BREATHS
            talk.say("breathing_ends")
            talk.whole = True
        else:
            await _practise(talk)


async def _practise(talk: Talk) -> None:
    """The level is set against the words that asked for the practice: the microphone's own scale means nothing."""
    usual_db, talk.lines = talk.turn.level_db, talk.phrase("practice_begins") + talk.phrase("no_therapy")
    for text in talk.pack.talk.phrases["practice_phrase"]:
        ask = Ask(talk.phrase("say_after_me", text=text), Kind.OPEN, claims=lambda remark: not remark.turn.concerns)
        if not (await talk.ask(ask)).is_settled:
            return
        if talk.intent == "goodbye" or talk.pack.talk.cues["enough"].search(talk.words):
            break
        if (level := talk.turn.level_db) is None or usual_db is None:
            talk.say("brief")
        elif abs(level - usual_db) < _LOUDER_DB:
            talk.say("as_loud_as_usual")
        else:
            talk.say("louder_than_usual" if level > usual_db else "softer_than_usual")
    talk.say("practice_ends")
