"""One patient's conversations. Every change to them goes through one inbox, whichever way it came in."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from appliance.alerts.active import ChangeSignal
from appliance.alerts.past_alerts import follow_alerts
from appliance.dialogue.agents.line import Line
from appliance.dialogue.concerns.noticing import Concerns
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.conversation.plan import Conversation, Plan
from appliance.dialogue.conversation.reply import Reply
from appliance.dialogue.session.speaker_check import SpeakerCheck
from appliance.dialogue.skills.chat import ChatConversation
from appliance.dialogue.skills.interview.conversation import InterviewConversation
from appliance.dialogue.skills.interview.skill import InterviewSkill
from appliance.dialogue.skills.registry import SKILLS
from appliance.dialogue.skills.skill import PatientSkill, Priority, ProactivePrompt, Skill
from appliance.domain.alert import AlertKind, Severity
from appliance.domain.concern import Concern
from appliance.domain.reading import Affect, Urgency
from appliance.domain.tasks import contained, retry
from appliance.domain.turn import Placement, UserTurn
from appliance.safety.announcer import Announcer
from appliance.safety.monitor import CallMonitor

Result = TypeVar("Result")
Wanted = TypeVar("Wanted", bound=Skill)

DISTRESSED_TURNS = 7
_INBOX_SIZE = 32
_RETRY_SECONDS = 20.0


@dataclass(frozen=True)
class Step:
    """A reply, the conversation that the next words are for, and what they will answer."""

    conversation: Conversation
    reply: Reply
    prompt_id: str

    @property
    def is_resumable(self) -> bool:
        talk = self.conversation
        return isinstance(talk, InterviewConversation) and not (talk.over or talk.paused)


class Session:
    """No method lets a skill's crash through: the patient gets an apology, and calls are judged all the same."""

    def __init__(self, patient: PatientState, monitor: CallMonitor) -> None:
        self.patient, self.monitor, self.changes = patient, monitor, ChangeSignal()
        self._skills = [skill(patient) if issubclass(skill, PatientSkill) else skill() for skill in SKILLS]
        self._own = [skill for skill in self._skills if isinstance(skill, PatientSkill)]
        self.interviews = self.skill(InterviewSkill).interviews
        self._inbox = asyncio.Queue[tuple[Callable[[], Awaitable[Any]], asyncio.Future[Any]]](_INBOX_SIZE)
        self.concerns = Concerns(patient)
        self._speaker_check, self._distressed_turns = SpeakerCheck(patient, self._prepare), 0

    async def start(self) -> None:
        self.patient.tasks.start("The session", self._run())
        await self.patient.load()
        for skill in self._own:
            with contained(f"Loading {type(skill).__name__}"):
                await skill.load()
        with contained("Passing on a concern"):
            await self.concerns.log.load()
        follow = partial(follow_alerts, self.monitor.manager, self.patient.events)
        self.patient.tasks.start("The timeline", retry("Keeping past alerts", follow, wait_seconds=_RETRY_SECONDS))

    async def close(self) -> None:
        await self.write(self.concerns.log.close)
        await self.write(self.interviews.close)
        await self.patient.learn()

    def skill(self, kind: type[Wanted]) -> Wanted:
        return next(skill for skill in self._skills if isinstance(skill, kind))

    def chat(self) -> ChatConversation:
        return ChatConversation(self.patient, self._skills)

    def no_step(self) -> Step:
        """Of a conversation that takes no more words."""
        chat = self.chat()
        chat.paused = True
        return Step(chat, Reply([]), "")

    def due(self) -> Callable[[], Awaitable[Step]] | None:
        """What a skill has to say unasked. While help is on its way, that is only medicine and messages."""
        if self.concerns.is_waiting:
            return partial(self.take_up_concern, self.chat())
        prompts: list[ProactivePrompt] = []
        for skill in self._own:
            with contained(type(skill).__name__):
                prompts += filter(None, [skill.due()])
        prompt, chat = min(prompts, key=lambda prompt: prompt.priority, default=None), self.chat()
        if not prompt or (self.monitor.calls.emergencies and prompt.priority > Priority.URGENT_MESSAGE):
            return None
        return partial(self._step, chat, partial(chat.open, prompt))

    async def begin(self, interview: InterviewConversation) -> Step:
        """From the introduction the first time, and from where it was left after that."""
        self.interviews.current = interview
        if interview.interjection:
            return await self.restate(interview)
        step = await self._step(interview, interview.begin)
        if self.concerns.is_waiting:
            await step.reply.finish()
            return await self.take_up_concern(interview)
        return step

    async def take_up_concern(self, conversation: Conversation) -> Step:
        """One that came with a call, which was then declined."""

        async def open_waiting() -> Reply | None:
            return self.concerns.open_waiting(conversation) if self.concerns.is_waiting else None

        return await self._step(conversation, open_waiting)

    async def carry_on(self) -> Step | None:
        """With an interview that something else broke off a short while ago."""
        waiting = self.interviews.waiting
        return await self.begin(waiting) if waiting and waiting.was_cut_short else None

    async def restate(self, conversation: Conversation) -> Step:
        """Its last reply again, for a way in that did not get it."""
        return Step(conversation, conversation.restate(), conversation.prompt_id)

    async def take(self, conversation: Conversation, turn: UserTurn, announcer: Announcer) -> Step | None:
        return await self.commit(conversation, await self.prepare(conversation, turn), announcer)

    async def take_as_call(self, conversation: Conversation, turn: UserTurn, announcer: Announcer) -> bool:
        """For words that can answer nothing else. Returns whether they were a call, or about one."""
        turn = await self.monitor.assess(turn)
        if (acted := await self.monitor.act(turn, announcer)) and turn.need:
            await self.note_call(conversation, turn)
        return acted

    async def note_call(self, conversation: Conversation, turn: UserTurn) -> None:
        is_private = turn.concern is Concern.MISTREATMENT
        mark = self.patient.pack.report["private"]
        await self.write(partial(conversation.note_call, replace(turn, text=mark, before="") if is_private else turn))
        if turn.need.urgency is not Urgency.NONE:
            await self.write(partial(self.concerns.note_beside_call, conversation, turn))

    async def prepare(self, conversation: Conversation, turn: UserTurn) -> Plan:
        """It changes nothing, so it needs no place in the inbox. A plain cry waits for no skill."""
        before = conversation.last_words if turn.placement is Placement.LATE else ""
        turn = replace(turn, before=before, asked=conversation.asked, in_talk=conversation.in_talk)
        turn = await self.monitor.assess(replace(turn, awaits_name=conversation.awaits_name))
        if turn.need.urgency is not Urgency.URGENT:
            with contained("Preparing a reply"):
                return await self._speaker_check.prepare(conversation, turn)
        return Plan(turn)

    async def commit(self, conversation: Conversation, plan: Plan, announcer: Announcer) -> Step | None:
        """None when the words were a call, or about one. Those are acted on first, even from a stale turn."""
        turn = plan.turn
        if not await self.monitor.act(turn, announcer):
            return await self._step(conversation, partial(self._commit, conversation, plan))
        plan.discard()
        if plan.preface and announcer.question:
            announcer.remark(plan.preface)
        if plan.answers and turn.need.urgency is Urgency.POSSIBLE and turn.concern is not Concern.MISTREATMENT:
            await (await self._step(conversation, partial(self._commit, conversation, plan))).reply.finish()
            await self.write(partial(self.concerns.note_beside_call, conversation, turn))
        else:
            await self.note_call(conversation, turn)
        return None

    async def write(self, work: Callable[[], Awaitable[Result]]) -> Result | None:
        """Does `work` in its turn. None if it failed. Cancelling the caller does not cancel it."""
        done: asyncio.Future[Result | None] = asyncio.get_running_loop().create_future()
        await self._inbox.put((work, done))
        return await asyncio.shield(done)

    async def _prepare(self, conversation: Conversation, turn: UserTurn) -> Plan:
        if conversation.interjection:
            return conversation.interjection.prepare(turn)
        return self.concerns.take_up(conversation, await conversation.prepare(turn))

    async def _run(self) -> None:
        while True:
            (work, done), result = await self._inbox.get(), None
            with contained("A conversation"):
                result = await work()
            done.set_result(result)
            self.changes.notify()

    async def _step(self, conversation: Conversation, work: Callable[[], Awaitable[Reply | None]]) -> Step:
        async def stepped() -> Step | None:
            return Step(conversation, reply, conversation.prompt_id) if (reply := await work()) else None

        if (step := await self.write(stepped)) is None:
            return self._apology()
        if record := step.reply.record:
            step.reply.record = lambda reply: self.write(partial(record, reply))
        if not (isinstance(conversation, ChatConversation) and conversation.form):
            return step
        await step.reply.finish()
        interview = await self.write(partial(self.interviews.open_named, conversation.form))
        return await self.begin(interview) if interview else self._apology()

    async def _commit(self, conversation: Conversation, plan: Plan) -> Reply | None:
        if plan.turn.prompt_id not in (None, conversation.prompt_id):
            plan.discard()
            return conversation.restate()
        if plan.affect:
            self._distressed_turns = 0 if plan.affect is Affect.CALM else self._distressed_turns + 1
            if self._distressed_turns == DISTRESSED_TURNS:
                await self.monitor.manager.call(AlertKind.DISTRESS, Severity.LOW)
        return await plan.commit() if plan.commit else None

    def _apology(self) -> Step:
        return replace(self.no_step(), reply=Reply([Line(self.patient.pack.talk.phrases["cannot_now"][0])]))
