"""What the device knows of the patient, and forgetting it when they ask."""

from functools import partial

from appliance.dialogue.skills.skill import PatientSkill, Response, SkillContext
from appliance.language.likeness import content
from appliance.language.understanding.agreement import agrees
from appliance.language.understanding.intents import Intents
from appliance.language.words import plain, without

_FACTS_TOLD = 3
_REPEAT = Intents(["repeat"])


class Memory(PatientSkill):
    intents = ("forget_all", "forget", "known")
    commands = ("forget_all", "forget")

    async def respond(self, context: SkillContext) -> Response | None:
        match context.intent:
            case "forget_all":
                return Response("forget_all", context.say("confirm_forget_all"), self._confirm, whole=True)
            case "forget":
                facts, words = await self._meant_by(context.text)
                context.effects.append(partial(self.patient.forget, facts, words))
                return Response(
                    "forget", context.say("forgotten" if facts or words else "nothing_to_forget"), logged=False
                )
            case "known":
                await self.patient.learn()
                told = " ".join(
                    context.phrasing.said_back(f.text) for f in (await self.patient.facts.all())[-_FACTS_TOLD:]
                )
                return Response("known", context.say("you_told_me" if told else "know_nothing", fact=told), whole=True)
        return None

    def _confirm(self, context: SkillContext) -> Response | None:
        if (agreed := agrees(context.text, context.pack)) and context.turn.sure and context.turn.is_the_patients:
            context.effects.append(self._forget_all)
            return Response("yes", context.say("forgotten_all"), logged=False)
        return None if agreed is None else Response("no", context.say("left_as_is"))

    async def _forget_all(self) -> None:
        await self.patient.learn()
        await self.patient.log.clear()
        await self.patient.forget([fact.id for fact in await self.patient.facts.all()])

    async def _meant_by(self, text: str) -> tuple[list[int], list[str]]:
        """A named subject takes every fact and recent remark that has all its words. Else the last exchange goes."""
        pack, history = self.patient.pack, self.patient.history
        await self.patient.learn()
        facts = await self.patient.facts.all()
        rest = without(plain(text, pack), pack.memory.forgetting, pack.words.padding, pack.words.hesitations)
        if subject := content(rest, pack):
            remarks = [each.heard for each in history if subject <= content(each.heard, pack)]
            return [fact.id for fact in facts if subject <= content(fact.text, pack)], remarks
        last = next((each for each in reversed(history) if not _REPEAT.of(each.heard, pack)), None)
        if last is None:
            return [], []
        told = content(last.reply, pack)
        return [fact.id for fact in facts if fact.quote in last.heard or content(fact.text, pack) <= told], [last.heard]
