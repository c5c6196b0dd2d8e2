"""Greetings and the like, an honest no to what the device cannot do, and the companion for all the rest."""

from appliance.dialogue.agents.line import Line
from appliance.dialogue.agents.talk_guard import language_of
from appliance.dialogue.skills.skill import Response, Skill, SkillContext
from appliance.language.likeness import is_instruction
from appliance.language.words import plain

_OPEN_ENDED = ("greeting", "thanks", "cannot")


class SmallTalk(Skill):
    intents = ("repeat", "identity", "abilities", "how_are_you", "cannot", "goodbye", "greeting", "thanks")

    async def respond(self, context: SkillContext) -> Response:
        text, pack, intent = context.text, context.pack, context.intent
        if not plain(text, pack):
            return Response("unclear", context.say("not_caught"))
        if intent == "repeat":
            lines = [Line(each.reply) for each in context.history[-1:] if each.reply] or context.say("here")
            return Response(intent, lines, keeps_question=True, whole=True)
        if intent in ("took_medicine", "off", "on"):  # The diary did not believe it.
            intent = None
        if intent:  # That of a skill which is not there, as for a client with no records, cannot be done.
            lines = context.say(intent if intent in self.intents else "cannot", name=context.device_name)
            return Response(intent, lines, ends=intent == "goodbye", whole=intent not in _OPEN_ENDED)
        if language_of(text, pack) is not pack:
            return Response("other_language", context.say("other_language"))
        if is_instruction(text):
            return Response("instruction", context.say("cannot"))
        background = await context.recall(text)
        lines = context.agents.companion.lines(text, context.affect, background, context.phrasing, context.calls)
        return Response("chat", lines, remembered=True)
