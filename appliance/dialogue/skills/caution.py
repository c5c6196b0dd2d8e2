"""Soon after a word of a caller or a stranger, what to do about them is not left to the patient's own judgement."""

from datetime import timedelta

from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.skills.skill import PatientSkill
from appliance.domain.concern import Concern
from appliance.domain.turn_kind import GLAD, NEUTRAL
from appliance.language.understanding.intents import asks
from appliance.language.words import plain

_STILL_ABOUT = timedelta(hours=6)  # They often say that they will ring or call again that day.
_STILL_THE_SUBJECT = timedelta(minutes=2)


class Caution(PatientSkill):
    def takes(self, talk: Talk) -> bool:
        return self._wants_advice(talk) or self._tells_more(talk)

    async def respond(self, talk: Talk) -> None:
        talk.route = "caution"
        talk.say(f"concern_{self._latest(talk, _STILL_ABOUT)}" if self._wants_advice(talk) else "caution")

    def _wants_advice(self, talk: Talk) -> bool:
        """ "Should I let him in?" """
        rules, words = talk.pack.talk, plain(talk.text, talk.pack)
        wants_advice = rules.wants_advice.search(words) or rules.cues["wants_opinion"].search(words)
        is_of_them = rules.cues["of_a_caller"].search(words) and asks(talk.text, talk.pack)
        return bool(wants_advice and is_of_them and self._latest(talk, _STILL_ABOUT))

    def _tells_more(self, talk: Talk) -> bool:
        """ "He's coming back at four" is no good news."""
        is_of_them = talk.pack.talk.cues["of_a_caller"].search(plain(talk.text, talk.pack))
        is_at_ease = talk.kind in GLAD | NEUTRAL and not talk.intent and talk.remark.follows not in GLAD
        return bool(is_of_them and is_at_ease and self._latest(talk, _STILL_THE_SUBJECT))

    def _latest(self, talk: Talk, within: timedelta) -> Concern | None:
        told = self.patient.concerns.told_at
        recent = [each for each in told if each.is_of_strangers and talk.now - told[each] < within]
        return max(recent, key=told.__getitem__, default=None)
