"""For Parkinson's: a steady count when the feet freeze, practice for a loud voice, and slow breathing. No therapy."""

from dataclasses import replace
from functools import partial

from appliance.dialogue.agents.line import Line
from appliance.dialogue.skills.skill import PatientSkill, Response, SkillContext
from appliance.domain.form import Kind

_STEP_SECONDS, _STEPS = 0.9, 12
_IN_SECONDS, _OUT_SECONDS, _BREATHS = 4.0, 6.0, 6
_LOUDER_DB = 3.0


class Exercises(PatientSkill):
    intents = ("freezing", "voice_practice", "breathing")

    async def respond(self, context: SkillContext) -> Response | None:
        if (intent := context.intent) not in self.intents:
            return None
        if not self.patient.settings.companion.parkinson_aids:
            return context.offering_helper(Response(intent, context.say("aids_off")), "get_someone")
        if intent == "freezing":
            steps = [Line(f"{1 + step % 4}.", lasts_seconds=_STEP_SECONDS) for step in range(_STEPS)]
            lines = context.say("freezing_begins") + steps + context.say("no_therapy")
            return context.offering_helper(Response(intent, lines, whole=True, before_call=1), "get_someone")
        if intent == "breathing":
            [breathe_in], [breathe_out] = context.say("breathe_in"), context.say("breathe_out")
            breath = [replace(breathe_in, lasts_seconds=_IN_SECONDS), replace(breathe_out, lasts_seconds=_OUT_SECONDS)]
            lines = context.say("breathing_begins") + context.say("no_therapy") + breath * _BREATHS
            return Response(intent, lines + context.say("breathing_ends"), whole=True)
        lines = context.say("practice_begins") + context.say("no_therapy")
        return _practise(0, context.turn.level_db, lines, context)


def _practise(done: int, usual_db: float | None, lines: list[Line], context: SkillContext) -> Response:
    if done == len(context.pack.talk.phrases["practice_phrase"]):
        return Response("voice_practice", lines + context.say("practice_ends"))
    lines += context.say("say_after_me", text=context.pack.talk.phrases["practice_phrase"][done])
    return Response("voice_practice", lines, partial(_feedback, done + 1, usual_db), Kind.OPEN)


def _feedback(done: int, usual_db: float | None, context: SkillContext) -> Response:
    """The level is set against the words that asked for the practice: the microphone's own scale means nothing."""
    if context.intent == "goodbye" or context.pack.talk.cues["enough"].search(context.words):
        return Response("voice_practice", context.say("practice_ends"))
    level = context.turn.level_db
    if level is None or usual_db is None:
        return _practise(done, usual_db, context.say("brief"), context)
    key = (
        "louder_than_usual"
        if level >= usual_db + _LOUDER_DB
        else "softer_than_usual"
        if level <= usual_db - _LOUDER_DB
        else "as_loud_as_usual"
    )
    return _practise(done, usual_db, context.say(key), context)
