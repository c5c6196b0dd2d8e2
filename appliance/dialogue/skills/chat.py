"""One spell of companion talk. Each remark goes to the skill that asked a question, or else to each skill in turn."""

import time
from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import timedelta
from functools import partial

from appliance.dialogue.agents.companion import EXCHANGES
from appliance.dialogue.agents.line import Line
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.conversation.plan import Interjection, Plan
from appliance.dialogue.conversation.reply import Reply
from appliance.dialogue.skills.registry import INTENTS, intent_of, respond
from appliance.dialogue.skills.skill import FollowUp, ProactivePrompt, Response, Skill, SkillContext
from appliance.domain.form import Kind
from appliance.domain.interview import Trace
from appliance.domain.reading import Affect, Context, Mood, Reading, Route
from appliance.domain.turn import Completeness, UserTurn, Voice
from appliance.language.understanding.completeness import completeness
from appliance.language.understanding.intents import without_name
from appliance.records.store.talk import Exchange
from appliance.sound.speech.expecting import any_question

_TURNS_WITHOUT_NAME = 25  # Then it says goodbye, so that nothing but a person keeps the talk going for ever.
_STILL_TALKING = timedelta(minutes=2)


class ChatConversation:
    """When it has `paused`, it is at an end, and `form` is the one to begin, if any."""

    silence_seconds, takes_any_voice = 20.0, False

    def __init__(self, patient: PatientState, skills: Sequence[Skill]) -> None:
        self.over = self.paused = False
        self.prompt_id = self.asked = self._last_words = ""
        self.interjection: Interjection | None = None
        self.form: str | None = None
        self._patient, self._skills, self._pack = patient, skills, patient.pack
        self._follow_up: FollowUp | None = None
        self._expects, self._awaits_name = Kind.YES_NO, False
        self._is_calm, self._turns_without_name = False, 0

    @property
    def in_talk(self) -> bool:
        last_heard = self._patient.last_heard
        return bool(self._is_calm and last_heard and self._patient.now() - last_heard < _STILL_TALKING)

    @property
    def awaits_name(self) -> bool:
        return self.interjection.awaits_name if self.interjection else self._awaits_name

    @property
    def last_words(self) -> str:
        return "" if self.interjection else self._last_words

    def context(self) -> Context:
        return Context(any_question(self._expects) if self._follow_up and not self.interjection else None)

    def likely_words(self) -> list[str]:
        phrasing = self._patient.phrasing(self._patient.talk_phrases.copy())
        return [phrasing.phrase(key) for key in ("heard", "glad", "sorry", "here", "medicine", "brief", "frustrated")]

    def restate(self) -> Reply:
        if self.interjection:
            return Reply(self.interjection.lines)
        return Reply([Line(each.reply) for each in self._patient.history[-1:]])

    async def open(self, prompt: ProactivePrompt) -> Reply:
        response = prompt.open(context := self._context(UserTurn(), None, Affect.CALM))
        return await self._commit(context, response, Trace("", None, response.route), None, by_name=False, joins=False)

    async def prepare(self, turn: UserTurn) -> Plan:
        started, patient, pack = time.perf_counter(), self._patient, self._pack
        unnamed = without_name(turn.text, patient.settings.device.name, pack)
        text, by_name = turn.text if unnamed is None else unnamed, unnamed is not None or not turn.transcribed
        joins = bool(turn.before and turn.is_the_patients and not INTENTS.of(text, pack))
        said = replace(turn, text=f"{turn.before} {text}" if joins else text)
        is_silence = turn.transcribed and not turn.text
        mood = None if is_silence else await patient.agents.mood(said.text, [each.heard for each in patient.history])
        with patient.despite_the_disk():
            await patient.agenda.refresh()
        context = self._context(said, await intent_of(said.text, patient.agents), mood.affect if mood else Affect.CALM)
        answer = self._follow_up(context) if self._follow_up and mood and text else None
        if is_silence:
            response = Response("silence", [], ends=True, logged=False)
        elif not text:
            response = Response("chat", context.say("here"))
        elif self._turns_without_name >= _TURNS_WITHOUT_NAME and not (by_name or answer):
            response = Response("goodbye", context.say("goodbye"), ends=True)
        else:
            response = answer or await respond(self._skills, context)
        reading = Reading(Route.DIGRESSION, value=True if answer else None, need=turn.need, affect=context.affect)
        trace = Trace("", said.text or turn.text, response.route, calls=context.calls)
        trace.reading = asdict(reading) | {"mood": mood and asdict(mood), "style": patient.manner.style.model_dump()}
        trace.timings_ms["understand"] = round((time.perf_counter() - started) * 1000)
        whole = Completeness.WHOLE if response.whole else completeness(said, reading, self.context(), pack)
        commit = partial(self._commit, context, response, trace, mood, by_name=by_name, joins=joins)
        return Plan(
            turn,
            commit,
            response.lines,
            whole,
            joins,
            preface=" ".join(line.text for line in response.lines[: response.before_call]),
            affect=mood.affect if mood else None,
            passes_on=response.passes_on,
            timings_ms=trace.timings_ms,
        )

    async def note_call(self, turn: UserTurn) -> None:
        patient, self._follow_up, self._last_words, self._is_calm = self._patient, None, "", False
        patient.last_heard, self._awaits_name = patient.now(), False
        with patient.despite_the_disk():
            await patient.log.add(turn.whole_text, Trace("", turn.whole_text, turn.role), patient.now())

    async def redact(self, words: str) -> None:
        await self._patient.redact(words)

    async def reword(self, rough: str, careful: UserTurn) -> None:
        name = self._patient.settings.device.name
        await self._patient.reword(*(without_name(text, name, self._pack) or text for text in (rough, careful.text)))

    def _context(self, turn: UserTurn, intent: str | None, affect: Affect) -> SkillContext:
        patient, used = self._patient, self._patient.talk_phrases.copy()
        return SkillContext(
            turn,
            intent,
            affect,
            patient.agents,
            patient.phrasing(used),
            patient.now(),
            patient.settings.device.name,
            patient.history,
            patient.recall,
            patient.agenda.clock_is_sure(),
            patient.agenda,
            patient.helper,
            patient.ask_helper,
            used,
        )

    async def _commit(
        self, context: SkillContext, response: Response, trace: Trace, mood: Mood | None, *, by_name: bool, joins: bool
    ) -> Reply:
        patient, heard, number = self._patient, trace.heard or "", None
        if mood:
            if by_name:
                patient.hush(False)
            if context.turn.is_the_patients:
                patient.heard(
                    heard,
                    mood,
                    exploring=not patient.calls.emergencies,
                    remembered=response.remembered
                    and not context.turn.concern
                    and context.affect is not Affect.CONFUSED,
                )
            self._turns_without_name = 0 if by_name else self._turns_without_name + 1
        for effect in context.effects:
            await effect()
        if response.logged and context.turn.voice is not Voice.OTHER:
            with patient.despite_the_disk():
                number = await patient.log.add(heard, trace, patient.now())
            patient.history = [*patient.history[: -1 if joins else None], Exchange(heard, "")][-EXCHANGES:]
        patient.talk_phrases = context.phrases_used
        if not response.keeps_question:
            self._follow_up, self._expects = response.follow_up, response.expects
            self._awaits_name = response.awaits_name
        self._last_words = heard if response.remembered and not self._follow_up else ""
        self._is_calm = bool(mood and mood.affect is Affect.CALM and not self._follow_up)
        self.paused, self.form = response.ends or bool(response.form), response.form
        if self.paused:
            patient.manner.part()
        return Reply(response.lines, trace, partial(self._record, response, number), patient.now)

    async def _record(self, response: Response, number: int | None, reply: Reply) -> None:
        patient = self._patient
        if not reply.finished.is_set():
            return
        with patient.despite_the_disk():
            if response.when_heard and reply.heard_out:
                await response.when_heard()
            if number is not None and patient.history[-1:] == [Exchange(reply.trace.heard or "", "")]:
                patient.history[-1] = replace(patient.history[-1], reply=reply.trace.reply)
                await patient.log.note_reply(number, reply.trace)
                if not self.paused:
                    patient.tasks.start("Reading ahead", patient.agents.companion.read_ahead(patient.history))
        await patient.save()
