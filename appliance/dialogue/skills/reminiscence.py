"""Talk about the patient's life: on request, about an occasion that they mentioned, or now and then unasked."""

from datetime import date, datetime, timedelta
from functools import partial

from pydantic import BaseModel

from appliance.dialogue.agents.life_story import any_question
from appliance.dialogue.agents.line import Line
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.skills.skill import PatientSkill, Priority, ProactivePrompt, Response, SkillContext
from appliance.language.understanding.agreement import agrees
from appliance.language.words import plain

_STATE_KEY = "reminiscence"
_DAYTIME = range(10, 18)
_MOST_TALKS_A_DAY = 2
_LEFT_ALONE = timedelta(hours=3)
_STILL_WORTH_ASKING = timedelta(days=7)


class _State(BaseModel):
    """This shape is stored. `occasions` holds the day from which each can be asked about."""

    occasions: dict[str, date] = {}
    started: list[datetime] = []
    declined_on: date | None = None


class Reminiscence(PatientSkill):
    intents = ("reminisce", "remember_me")

    def __init__(self, patient: PatientState) -> None:
        super().__init__(patient)
        self._state, self._since = _State(), patient.now()

    async def load(self) -> None:
        self._state = _State.model_validate_json(await self.patient.load_state(_STATE_KEY) or "{}")

    async def respond(self, context: SkillContext) -> Response | None:
        self._note_occasion(context)
        if context.intent == "remember_me":
            name = self.patient.config.name
            lines = (
                context.say("i_remember_you", name=name)
                if name
                else context.say("i_remember_talking" if context.history else "know_nothing")
            )
            facts = [
                fact
                for fact in await self.patient.facts.all()
                if not context.pack.talk.bereaved.search(plain(fact.text, context.pack))
            ]
            return Response(
                "remember_me",
                lines
                + [
                    line
                    for fact in facts[-1:]
                    for line in context.say("you_told_me", fact=context.phrasing.said_back(fact.text))
                ],
                whole=True,
            )
        if context.intent == "reminisce":
            known = [fact.text for fact in await self.patient.facts.all()] + self.patient.notes.about("")
            return Response("reminisce", context.say("gladly") + (self._occasion(context) or _question(known, context)))
        if context.intent == "greeting" and (lines := self._occasion(context)):
            return Response("greeting", context.say("hello") + lines)
        return None

    def due(self) -> ProactivePrompt | None:
        patient, now = self.patient, self.patient.now()
        today = [at for at in self._state.started if at.date() == now.date()]
        last = max([patient.last_heard or self._since, self._since - _LEFT_ALONE / 2, *today])
        is_welcome = patient.settings.companion.starts_talk and self._state.declined_on != now.date()
        is_good_time = (
            now.hour in _DAYTIME and now - last >= _LEFT_ALONE and not (patient.hushed or patient.agenda.is_quiet)
        )
        if is_welcome and is_good_time and len(today) < _MOST_TALKS_A_DAY and patient.agenda.clock_is_sure():
            return ProactivePrompt(Priority.CHAT, partial(self._offer, today))
        return None

    def _offer(self, today: list[datetime], context: SkillContext) -> Response:
        def reply(then: SkillContext) -> Response | None:
            if agreed := agrees(then.text, then.pack):
                return Response("yes", self._occasion(then) or _question(self.patient.notes.about(""), then))
            if agreed is False:
                then.effects.append(partial(self._keep, declined_on=then.now.date()))
                return Response("no", then.say("invitation_later"), ends=True)
            return None

        context.effects.append(partial(self._keep, started=[*today, context.now]))
        name = self.patient.config.name
        return Response(
            "errand", context.say("hello_name" if name else "hello", name=name) + context.say("fancy_a_chat"), reply
        )

    def _note_occasion(self, context: SkillContext) -> None:
        pack, cues, words = context.pack, context.pack.talk.cues, context.words
        named = [number for number, day in enumerate(pack.calendar.weekdays) if plain(day, pack) in words]
        days = (
            ((named[0] - context.now.weekday()) % 7 or 7)
            if named
            else 1
            if cues["tomorrow"].search(words)
            else 13
            if cues["next_week"].search(words)
            else None
        )
        is_ahead = days and not (
            cues["gone_by"].search(words) or cues["every"].search(words) or pack.words.negation.search(words)
        )
        if days and is_ahead and context.turn.is_the_patients:
            for key, occasion in pack.talk.occasions.items():
                if occasion.cue.search(words):
                    coming = self._state.occasions | {key: context.now.date() + timedelta(days + 1)}
                    context.effects.append(partial(self._keep, occasions=coming))
                    return

    def _occasion(self, context: SkillContext) -> list[Line]:
        today, occasions = context.now.date(), self._state.occasions
        for key, day in occasions.items():
            if timedelta() <= today - day <= _STILL_WORTH_ASKING and key in context.pack.talk.occasions:
                context.effects.append(partial(self._keep, occasions={k: v for k, v in occasions.items() if k != key}))
                return [Line(context.pack.talk.occasions[key].question)]
        return []

    async def _keep(self, **changes: object) -> None:
        self._state = self._state.model_copy(update=changes)
        await self.patient.save_state(_STATE_KEY, self._state.model_dump_json())


def _question(known: list[str], context: SkillContext) -> list[Line]:
    question = any_question(known, context.phrases_used, context.pack)
    return [Line(question)] if question else context.say("ask_sad")
