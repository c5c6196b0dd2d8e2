"""One patient's conversations. Every change to them goes through one inbox, whichever way it came in.

Each turn is screened first: the call policy acts on it, and then the concern policy. Only then does it go to the open
question, or else to the conversation. A reply ends on one question at most.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from appliance.alerts.active import ChangeSignal
from appliance.alerts.past_alerts import follow_alerts
from appliance.dialogue.agents.line import Line, without_repeats
from appliance.dialogue.concerns.noticing import Noticing
from appliance.dialogue.conversation.ask import Answer, Remark, Stakes, read_answer
from appliance.dialogue.conversation.conversation import Conversation, Plan, Reply
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.conversation.talk import Script
from appliance.dialogue.doses.noticing import notice_doses
from appliance.dialogue.session.asks import OpenAsks
from appliance.dialogue.session.emergency_replies import EmergencyReplies
from appliance.dialogue.session.speaker_check import SPEAKER_CHECK, check_speaker, is_in_doubt
from appliance.dialogue.skills.chat import ChatConversation
from appliance.dialogue.skills.interview.conversation import InterviewConversation
from appliance.dialogue.skills.interview.skill import InterviewSkill
from appliance.dialogue.skills.messages import Messages
from appliance.dialogue.skills.registry import SKILLS
from appliance.dialogue.skills.skill import PatientSkill, Priority, ProactivePrompt, Skill
from appliance.dialogue.skills.two_requests import request_after
from appliance.dialogue.sound_log import SoundLog
from appliance.domain.alert import AlertKind, Severity
from appliance.domain.reading import Affect, Reading, Route, Urgency
from appliance.domain.tasks import contained, retry
from appliance.domain.turn import Completeness, UserTurn
from appliance.language.understanding.completeness import completeness
from appliance.safety.announcer import Announcer
from appliance.safety.screening import Screening

Result = TypeVar("Result")
Wanted = TypeVar("Wanted", bound=Skill)

DISTRESSED_TURNS = 7
_INBOX_SIZE = 32
_RETRY_SECONDS = 20.0


class Session:
    """No method lets a skill's crash through: the patient gets an apology, and calls are judged all the same."""

    def __init__(self, patient: PatientState, screening: Screening) -> None:
        self.patient, self.screening, self.changes = patient, screening, ChangeSignal()
        self._skills = [skill(patient) if issubclass(skill, PatientSkill) else skill() for skill in SKILLS]
        self._own = [skill for skill in self._skills if isinstance(skill, PatientSkill)]
        self.interviews = self.skill(InterviewSkill).interviews
        self._inbox = asyncio.Queue[tuple[Callable[[], Awaitable[Any]], asyncio.Future[Any]]](_INBOX_SIZE)
        self.asks = OpenAsks(patient.tasks, self.write)
        self._noticing, self._distressed_turns = Noticing(patient, self.asks), 0
        self.messages = self.skill(Messages)
        self._replies = EmergencyReplies(patient, self.messages, self.asks)
        screening.on_heard, self.sounds = patient.note_heard, SoundLog(patient)
        screening.presence.on_sound = self.sounds.note
        patient.doses.on_mistake = partial(self._noticing.take, ask=None)

    async def start(self) -> None:
        self.patient.tasks.start("The session", self._run())
        for load in (self.patient.load, *(skill.load for skill in self._own), self.patient.concerns.load):
            with contained(load.__qualname__):
                await load()
        follow = partial(follow_alerts, self.screening.manager, self.patient.events)
        self.patient.tasks.start("The timeline", retry("Keeping past alerts", follow, wait_seconds=_RETRY_SECONDS))
        self.patient.tasks.start("Passing on concerns", self._noticing.settle_overdue(self.write))

    async def close(self) -> None:
        for part in (self.asks.lapse_all, self.patient.concerns.close, self.interviews.close):
            await self.write(part)
        await self.patient.learn()

    def skill(self, kind: type[Wanted]) -> Wanted:
        return next(skill for skill in self._skills if isinstance(skill, kind))

    def chat(self) -> ChatConversation:
        return ChatConversation(self.patient, self._skills, self.asks.note)

    @property
    def has_more_to_say(self) -> bool:
        """A question that a call broke into, a concern that came with one, or what became of either."""
        calls = self.screening.calls
        may_ask = not (calls.emergencies or calls.questions() or calls.awaits_reply)
        return bool(self.asks.unsaid or (may_ask and (self.asks.next_for(None) or self._noticing.is_waiting)))

    def due(self) -> Callable[[], Awaitable[Reply]] | None:
        """What there is to say unasked. While help is on its way, of a skill's that is only medicine and messages."""
        if urgent := self.messages.urgent():
            return partial(self._reply, chat := self.chat(), partial(self._replies.break_in, chat, urgent))
        if self.has_more_to_say:
            return partial(self.say_more, self.chat())
        prompts: list[ProactivePrompt] = []
        for skill in () if self.screening.calls.awaits_reply else self._own:
            with contained(type(skill).__name__):
                prompts += filter(None, [skill.due()])
        prompt, chat = min(prompts, key=lambda prompt: prompt.priority, default=None), self.chat()
        if not prompt or (self.screening.calls.emergencies and prompt.priority > Priority.URGENT_MESSAGE):
            return None
        return partial(self._reply, chat, partial(chat.open, prompt))

    @property
    def may_be_interrupted(self) -> bool:
        """No question that matters is open, or waits to be put."""
        asks = (script.ask for script in self.asks.scripts if script.ask)
        return not self.has_more_to_say and all(ask.stakes is Stakes.LOW for ask in asks)

    async def open(self, prompt: ProactivePrompt) -> Reply:
        return await self._reply(chat := self.chat(), partial(chat.open, prompt))

    async def say_more(self, conversation: Conversation) -> Reply:
        return await self._reply(conversation, partial(_ready, Reply([])))

    async def begin(self, interview: InterviewConversation) -> Reply:
        """From the introduction the first time, and from where it was left after that."""
        self.interviews.current = interview
        return await (self.restate(interview) if interview.ask else self._reply(interview, interview.begin))

    async def carry_on(self) -> Reply | None:
        """With an interview that something else broke off a short while ago."""
        waiting = self.interviews.waiting
        return await self.begin(waiting) if waiting and waiting.was_cut_short else None

    async def restate(self, conversation: Conversation) -> Reply:
        """Its last reply again, for a way in that did not get it."""
        return await self._reply(conversation, partial(self._restate, conversation))

    async def set_aside(self, conversation: Conversation) -> None:
        """Its open question, when something else has taken the floor."""
        self._replies.note_set_aside(conversation)
        await self.write(partial(self.asks.set_aside, conversation))

    async def take(self, conversation: Conversation, turn: UserTurn, announcer: Announcer) -> Reply | None:
        return await self.commit(conversation, await self.prepare(conversation, turn), announcer)

    async def screen(self, conversation: Conversation, turn: UserTurn, announcer: Announcer) -> bool:
        """For words that can answer nothing but a question about a call. Returns whether they were about one."""
        turn = await self.screening.assess(conversation.placed(turn))
        was_call = await self.screening.act(turn, announcer)
        await self.note_unanswered(conversation, Plan(turn), announcer)
        return was_call

    async def prepare(self, conversation: Conversation, turn: UserTurn) -> Plan:
        """It changes nothing, so it needs no place in the inbox. A plain cry waits for no skill."""
        turn = await self.screening.assess(conversation.placed(turn))
        if turn.need.urgency is not Urgency.URGENT:
            with contained("Preparing a reply"):
                return await self._plan(conversation, turn)
        return Plan(turn, completeness=Completeness.UNKNOWN if self.screening.may_go_on(turn) else Completeness.WHOLE)

    async def commit(self, conversation: Conversation, plan: Plan, announcer: Announcer) -> Reply | None:
        """None when the words were a call, or about one. Even a stale turn is screened."""
        calls = self.screening.calls
        if await self.screening.act(plan.turn, announcer):
            if plan.preface and announcer.question:
                announcer.remark(plan.preface)
            await self.note_unanswered(conversation, plan, announcer)
        else:
            earlier = set(calls.emergencies)
            reply = await self._reply(conversation, partial(self._commit, conversation, plan))
            if not ((has_called := not earlier.issuperset(calls.emergencies)) or calls.questions()):
                return reply
            await self.write(partial(self._tell_as_news, reply, announcer, lapses=has_called))
            await reply.finish()
        await self.set_aside(conversation)
        return None

    async def note_unanswered(
        self, conversation: Conversation, plan: Plan, announcer: Announcer, *, is_reply: bool = False
    ) -> None:
        """For words that the call policy has had, and that get no reply. All else that they hold still counts."""
        turn = plan.turn

        async def note() -> None:
            await self._noticing.take(turn, conversation.ask, plan.flagged)
            if turn.need or is_reply:
                await self._replies.take(turn)
            reply = Reply([])
            if turn.need and plan.answers and plan.commit and not _is_stale(turn, conversation):
                await (reply := await plan.commit()).finish()
            elif turn.need:
                await conversation.note_call(turn)
            await notice_doses(turn, self.patient, self.asks)
            await self._tell_as_news(reply, announcer, lapses=turn.need.urgency is Urgency.URGENT)

        plan.discard()
        await self.write(note)

    async def write(self, work: Callable[[], Awaitable[Result]]) -> Result | None:
        """Does `work` in its turn. None if it failed. Cancelling the caller does not cancel it."""
        done: asyncio.Future[Result | None] = asyncio.get_running_loop().create_future()
        await self._inbox.put((work, done))
        return await asyncio.shield(done)

    async def _run(self) -> None:
        while True:
            (work, done), result = await self._inbox.get(), None
            with contained("A conversation"):
                result = await work()
            done.set_result(result)
            self.changes.notify()

    async def _tell_as_news(self, reply: Reply, announcer: Announcer, *, lapses: bool) -> None:
        """A call has the floor. What the scripts have done is still said, and a form's question waits."""
        if lapses:
            await self.asks.lapse_all()
        question = reply.conversation.ask.lines if reply.conversation.ask else []
        lines = [line for line in reply.lines[: len(reply.lines) - len(question)] if not line.directive]
        if text := " ".join(dict.fromkeys(line.text for line in (*lines, *self.asks.take_unsaid()))):
            announcer.remark(text)

    async def _plan(self, conversation: Conversation, turn: UserTurn) -> Plan:
        patient, script = self.patient, conversation.script
        in_doubt = is_in_doubt(turn, self.screening.device_name, patient.pack)
        if turn.is_the_programmes:
            return Plan(turn, completeness=None)
        if in_doubt and not (script and script.talk.route == SPEAKER_CHECK):
            check = partial(self._check_speaker, conversation, turn)
            return Plan(replace(turn, concerns=()), check, completeness=Completeness.LIKELY)
        if not (script and (ask := script.ask)):
            return await conversation.prepare(turn)
        remark = await conversation.understand(turn)
        answer = await asyncio.to_thread(read_answer, ask, remark, patient.agents.reader.replies, patient.people)
        if in_doubt and not answer.is_settled:
            return Plan(turn, completeness=None)
        is_plain = answer.is_yes or answer.is_no or answer.choice.chosen
        reading = Reading(Route.DIGRESSION, value=True if is_plain and not ask.about else None)
        is_chat = isinstance(conversation, ChatConversation)
        request = await request_after(answer, ask, conversation.understand, patient.pack) if is_chat else None
        commit = partial(self._answer, conversation, script, turn, answer, request)
        return Plan(turn, commit, [], completeness(turn, reading, conversation.context(), patient.pack), answers=True)

    async def _check_speaker(self, conversation: Conversation, turn: UserTurn) -> Reply:
        script = Script(self.patient.talk(Remark(turn)), check_speaker)
        script.interrupts = conversation.script
        await script.commit()
        self.asks.note(script)
        return Reply([])

    async def _commit(self, conversation: Conversation, plan: Plan) -> Reply | None:
        await self._noticing.take(plan.turn, conversation.ask, plan.flagged)
        if _is_stale(plan.turn, conversation):
            plan.discard()
            await notice_doses(plan.turn, self.patient, self.asks)
            return await self._restate(conversation)
        is_free = isinstance(conversation, ChatConversation) and not conversation.ask
        if is_free and await self._replies.take(plan.turn):
            plan.discard()
            return Reply([])
        if plan.affect:
            self._distressed_turns = 0 if plan.affect is Affect.CALM else self._distressed_turns + 1
            if self._distressed_turns == DISTRESSED_TURNS:
                await self.screening.manager.call(AlertKind.DISTRESS, Severity.LOW)
        if not (plan.commit or plan.turn.concerns):
            return None
        reply = await plan.commit() if plan.commit else Reply([])
        await notice_doses(plan.turn, self.patient, self.asks)
        return reply

    async def _answer(
        self, conversation: Conversation, script: Script, turn: UserTurn, answer: Answer, request: UserTurn | None
    ) -> Reply:
        """Words that the script passes on go to the conversation, or to the question that a speaker check held up."""
        is_open = conversation.script is script  # It may have lapsed since the words were read.
        if is_open:
            await self.asks.answer(script, answer)
            if request and not (script.talk.passed or script.talk.when_heard or script.talk.ends or script.talk.form):
                script.talk.passed = request
            if script.talk.passed is None or turn.need:
                return await conversation.reply_of(script)
            self.asks.unsaid += script.talk.take_lines()
        if script.interrupts:
            self.asks.put(script.interrupts, conversation, None)
        if is_open and (held := script.talk.passed) and held.id != turn.id:
            return await self._commit(
                conversation, await self._plan(conversation, replace(held, prompt_id=None))
            ) or Reply([])
        plan = await self._plan(conversation, turn)
        return await plan.commit() if plan.commit else Reply([])

    async def _restate(self, conversation: Conversation) -> Reply:
        return Reply([]) if conversation.ask else conversation.restate()

    async def _reply(self, conversation: Conversation, work: Callable[[], Awaitable[Reply | None]]) -> Reply:
        async def whole_reply() -> Reply | None:
            return await self._with_question(conversation, reply) if (reply := await work()) else None

        if (reply := await self.write(whole_reply)) is None:
            return self._apology()
        if record := reply.record:
            reply.record = lambda reply: self.write(partial(record, reply))
        if not (form := conversation.form_to_begin) or conversation.ask:
            return reply
        await reply.finish()
        interview = await self.write(partial(self.interviews.open_named, form))
        return await self.begin(interview) if interview else self._apology()

    async def _with_question(self, conversation: Conversation, reply: Reply) -> Reply:
        """A script's question comes before the conversation's own. Neither comes while one about a call is open."""
        asks, may_ask = self.asks, not self.screening.calls.questions()
        may_begin = may_ask and not self.screening.calls.awaits_reply
        earlier, opening = asks.take_unsaid(), await self._noticing.begin_talk() if may_begin else []
        opening = without_repeats(opening, [*earlier, *reply.lines], self.patient.pack)
        script = asks.next_for(conversation) if may_ask else None
        reply = conversation.give_way(reply) if script else conversation.take_back(reply)
        if script:
            reply.lines = [*earlier, *reply.lines, *opening]
            asks.put(script, conversation, reply)
        else:
            reply.lines = [*earlier, *opening, *reply.lines]
        reply.conversation, reply.prompt_id = conversation, conversation.prompt_id
        return reply

    def _apology(self) -> Reply:
        return Reply([Line(self.patient.pack.talk.phrases["cannot_now"][0])])


def _is_stale(turn: UserTurn, conversation: Conversation) -> bool:
    return turn.prompt_id not in (None, conversation.prompt_id)


async def _ready(reply: Reply) -> Reply:
    return reply
