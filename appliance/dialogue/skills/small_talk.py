"""Greetings and the like, an honest no to what the device cannot do, and the companion for all the rest."""

from dataclasses import replace

from appliance.dialogue.agents.line import Line
from appliance.dialogue.agents.talk_guard import language_of
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.skills.skill import Skill
from appliance.domain.turn_kind import TurnKind
from appliance.language.likeness import is_instruction
from appliance.language.understanding.intents import asks
from appliance.language.understanding.turn_kinds import after_greeting
from appliance.language.words import plain, without

_DIARY = ("off", "on")  # If they get here, the diary did not believe them.
_OPEN_ENDED = ("greeting", "thanks", "cannot")
_AS_INTENTS = {
    TurnKind.GREETING: "greeting",
    TurnKind.THANKS: "thanks",
    TurnKind.GOODBYE: "goodbye",
    TurnKind.GOOD_NIGHT: "goodbye",
    TurnKind.ERRAND: "cannot",
    TurnKind.LOOK_UP: "cannot",
    TurnKind.COMPANY: "greeting",
}
# After a "Good morning", these need no reply of their own.
_NO_NEWS = (TurnKind.REMARK, TurnKind.ASSENT, TurnKind.GOODBYE)
_BY_KIND = {("goodbye", TurnKind.GOOD_NIGHT): "good_night", ("cannot", TurnKind.LOOK_UP): "cannot_look_up"}


class SmallTalk(Skill):
    intents = ("repeat", "identity", "abilities", "how_are_you", "cannot", "goodbye", "greeting", "thanks")

    def takes(self, talk: Talk) -> bool:
        return True

    async def respond(self, talk: Talk) -> None:
        text, pack, intent = talk.text, talk.pack, None if talk.intent in _DIARY else talk.intent
        if not plain(text, pack):
            talk.route, talk.lines = ("unclear", talk.phrase("not_caught")) if text else ("chat", talk.phrase("here"))
        elif intent == "repeat":
            talk.lines = [Line(each.reply) for each in talk.history[-1:] if each.reply] or talk.phrase("here")
            talk.whole = True
        elif intent:  # That of a skill which is not there, as for a client, cannot be done.
            _say(intent if intent in self.intents else "cannot", talk)
            talk.whole = intent not in _OPEN_ENDED
        elif language_of(text, pack) is not pack:
            talk.route, talk.lines = "other_language", talk.phrase("other_language")
        elif is_instruction(text):
            talk.route, talk.lines = "instruction", talk.phrase("cannot")
        elif pack.talk.cues["still_there"].search(without(plain(text, pack), pack.words.padding)):
            talk.say("here")
        elif talk.kind in _NO_NEWS and after_greeting(text, pack):
            talk.route, talk.remembered = "greeting", True
            talk.say("greeting")
        elif guessed := _AS_INTENTS.get(talk.kind):
            talk.route = guessed
            _say(guessed, talk)
        else:
            talk.route, talk.remembered = "chat", True
            if talk.kind is TurnKind.LOOKING_FOR and not pack.talk.cues["searching"].search(plain(text, pack)):
                # "I can't see the room" fits nothing else.
                talk.remark = replace(talk.remark, kind=TurnKind.QUESTION if asks(text, pack) else TurnKind.REMARK)
            talk.lines = talk.phrase("hello") if after_greeting(text, pack) else []
            talk.lines += talk.agents.companion.lines(talk.remark, await talk.recall(text), talk.phrasing, talk.calls)


def _say(intent: str, talk: Talk) -> None:
    talk.say(_BY_KIND.get((intent, talk.kind), intent), name=talk.device_name)
    talk.ends = intent == "goodbye"
