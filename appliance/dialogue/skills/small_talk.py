"""Greetings and the like, an honest no to what the device cannot do, and the companion for all the rest."""

from appliance.dialogue.agents.line import Line
from appliance.dialogue.agents.talk_guard import language_of
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.skills.skill import Skill
from appliance.language.likeness import is_instruction
from appliance.language.words import plain

_DIARY = ("off", "on")  # If they get here, the diary did not believe them.
_OPEN_ENDED = ("greeting", "thanks", "cannot")


class SmallTalk(Skill):
    intents = ("repeat", "identity", "abilities", "how_are_you", "cannot", "goodbye", "greeting", "thanks")

    def takes(self, talk: Talk) -> bool:
        return True

    async def respond(self, talk: Talk) -> None:
        text, pack, intent = talk.text, talk.pack, talk.intent
        if not plain(text, pack):
            talk.route, talk.lines = ("unclear", talk.phrase("not_caught")) if text else ("chat", talk.phrase("here"))
        elif intent == "repeat":
            talk.lines = [Line(each.reply) for each in talk.history[-1:] if each.reply] or talk.phrase("here")
            talk.whole = True
        elif intent and intent not in _DIARY:  # That of a skill which is not there, as for a client, cannot be done.
            talk.say(intent if intent in self.intents else "cannot", name=talk.device_name)
            talk.ends, talk.whole = intent == "goodbye", intent not in _OPEN_ENDED
        elif language_of(text, pack) is not pack:
            talk.route, talk.lines = "other_language", talk.phrase("other_language")
        elif is_instruction(text):
            talk.route, talk.lines = "instruction", talk.phrase("cannot")
        else:
            talk.route, talk.remembered = "chat", True
            talk.lines = talk.agents.companion.lines(
                text, talk.affect, await talk.recall(text), talk.phrasing, talk.calls
            )
