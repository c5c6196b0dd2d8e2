"""The voice's adapter: turns sound and replies into the turn machine's events, and carries out its commands."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

from appliance.dialogue.agents.line import Line
from appliance.dialogue.conversation.conversation import Conversation, Plan, Reply
from appliance.dialogue.session.session import Session
from appliance.dialogue.skills.interview.conversation import InterviewConversation
from appliance.dialogue.skills.media_context import needs_no_name
from appliance.dialogue.skills.reminders import answers_a_reminder
from appliance.domain.reading import Context
from appliance.domain.sound import SpeechSegment, SpeechStarted
from appliance.domain.tasks import retry
from appliance.domain.turn import Completeness, Placement, UserTurn
from appliance.domain.utterance import Voice
from appliance.language.understanding.completeness import asks_to_carry_on, asks_to_stop, is_backchannel
from appliance.language.understanding.intents import without_name
from appliance.safety.listener import Listener, ListenerEvent, Overheard
from appliance.sound.audio.sound_system import DeviceEvent
from appliance.sound.speech.dictation import Dictation
from appliance.voice import events
from appliance.voice.events import Command, Do, Event, Expects, Signal
from appliance.voice.intercom import Floor, IntercomVoice
from appliance.voice.learning import VoiceLearning
from appliance.voice.machine import TurnMachine
from appliance.voice.media import MediaPlayer
from appliance.voice.news import tell_news
from appliance.voice.player import ReplyPlayer, SpeechOutput

Begin: TypeAlias = Callable[[], Awaitable[Reply | None]]

_LOOK_SECONDS = _RESTART_SECONDS = 1.0
_SPEECH_PEAK, _SPEECH_SECONDS = 0.6, 0.2
_ECHO_WORDS = {False: 2, True: 5}  # An answer may well be one of the options that is being read.


@dataclass(frozen=True)
class Observers:
    """Who is told when someone begins to speak, of each reply as it begins, of news once told, and of each report."""

    speech: Callable[[], None] = lambda: None
    reply: Callable[[Reply], None] = lambda _: None
    news: Callable[[str], None] = lambda _: None
    report: Callable[[InterviewConversation], None] = lambda _: None


async def converse(
    listener: Listener, output: SpeechOutput, session: Session, observers: Observers, begin: Begin | None = None
) -> None:
    """Until cancelled. After a crash it takes up the interview again, and the listener never stops."""
    manner, agenda = session.patient.manner, session.patient.agenda
    output = replace(
        output, delivery=lambda: manner.reply_delivery(is_night=agenda.is_night), on_speaking=listener.own_sound.speaks
    )
    firsts = iter([begin])
    await retry(
        "The conversation",
        lambda: VoiceLoop(listener, output, session, observers).run(next(firsts, session.carry_on)),
        wait_seconds=_RESTART_SECONDS,
    )


class VoiceLoop:
    _dictation: Dictation

    def __init__(self, listener: Listener, output: SpeechOutput, session: Session, observers: Observers) -> None:
        self._listener, self._output, self._session, self._observers = listener, output, session, observers
        self._announcer, self._pack, self._clock = listener.announcer, output.pack, asyncio.get_running_loop().time
        self._unasked = replace(output, delivery=lambda: session.patient.manner.unasked_delivery)
        self._machine = TurnMachine(session.patient.endpointer)
        self._tasks, self._jobs = asyncio.TaskGroup(), dict[str, asyncio.Task[None]]()
        self._reply, self._player = Reply([]), ReplyPlayer(Reply([]), output)
        self._plan: Plan | None = None
        self._prepared_at = 0.0
        self._learning = VoiceLearning(session.patient, listener.speakers)
        self._intercom = IntercomVoice(session, listener, self._unasked, Floor(self._machine, self._feed, self._begin))

    async def run(self, begin: Begin | None = None) -> None:
        """Until cancelled: one conversation after another, from the one that `begin` opens."""
        async with self._tasks:
            with self._listener.subscribed(self._on_listener):
                self._on_listener(self._listener.device)
                self._tasks.create_task(self._offer_prompts(begin))
                media = MediaPlayer(self._output, self._session.patient, self._may_play, self._listener.own_sound)
                self._tasks.create_task(retry("Playing", media.run, wait_seconds=_RESTART_SECONDS))
                self._tasks.create_task(retry("The intercom", self._intercom.run, wait_seconds=_RESTART_SECONDS))
                while True:
                    self._feed(self._announcer.status)
                    await self._session.screening.manager.until(lambda: self._announcer.status != self._machine.calls)

    @property
    def _conversation(self) -> Conversation:
        return self._reply.conversation

    def _feed(self, event: Event) -> list[Command]:
        if event != (status := self._announcer.status) != self._machine.calls:  # It must never act on old news.
            self._feed(status)
        for command in (commands := self._machine.handle(event, self._clock())):
            self._do(command)
        self._start("deadline", None if (deadline := self._machine.deadline) is None else self._wait_until(deadline))
        return commands

    def _on_listener(self, event: ListenerEvent) -> bool:
        session, waiting, playing = self._session, self._session.interviews.waiting, self._session.patient.playing
        self._intercom.hear(event)
        match event:
            case DeviceEvent():
                self._feed(Signal.DEVICE_BACK if event is DeviceEvent.BACK else Signal.DEVICE_LOST)
            case SpeechStarted():
                in_programme = self._listener.speakers.tracker.in_programme(event.at)
                self._feed(
                    events.UserStarted(event.at, self._listener.talk.began, self._player.prompt_heard, in_programme)
                )
                if self._listener.is_busy:
                    self._observers.speech()
            case SpeechSegment():
                return any(command is event for command in self._feed(event))
            case Overheard(turn, False) if session.messages.awaiting_reply and turn.is_the_patients and turn.text:
                self._take_reply(event)
            case Overheard(turn, about_a_call) if about_a_call or not turn.overheard:  # Or a turn that was dropped.
                if (turn.need or turn.concerns) and not turn.partial:
                    self._tasks.create_task(session.note_unanswered(self._conversation, Plan(turn), self._announcer))
            case Overheard(turn) if turn.is_the_programmes:
                pass
            case Overheard(turn) if not self._machine.is_free:
                self._feed(turn)
            case Overheard(turn, speech=SpeechSegment()) if needs_no_name(turn.text, playing, self._pack):
                self._take_up(event)
            case Overheard(turn, speech=SpeechSegment()) if answers_a_reminder(turn, session.patient):
                self._take_up(event)
            case Overheard(turn) if playing.programme and asks_to_stop(turn.text, self._pack):
                playing.hold()
            case Overheard(turn) if waiting and asks_to_carry_on(turn.text, self._pack):
                self._begin(partial(session.begin, waiting))
            case Overheard(turn, speech=SpeechSegment()) if self._names_the_device(turn.text):
                self._take_up(event)
        return False

    def _take_up(self, heard: Overheard) -> None:
        self._reply, self._dictation = Reply([], conversation=self._session.chat()), self._listener.take_over(heard)
        goes_on = self._listener.talk.speaking and not heard.turn.in_programme
        self._feed(events.Addressed(heard.turn.began, self._dictation.segments[-1].end, goes_on))

    def _take_reply(self, heard: Overheard) -> None:
        """To a message in an emergency. It needs no name, and counts even if news had the floor."""
        if heard.speech and self._machine.is_free:
            self._take_up(heard)
        elif not heard.turn.partial:
            plan = Plan(heard.turn)
            self._tasks.create_task(
                self._session.note_unanswered(self._conversation, plan, self._announcer, is_reply=True)
            )

    def _may_play(self) -> bool:
        if self._machine.calls.emergency:
            self._session.patient.playing.programme = None
        return self._machine.is_free and not self._listener.is_busy

    def _names_the_device(self, text: str) -> bool:
        return without_name(text, self._session.patient.settings.device.name, self._pack) is not None

    def _do(self, command: Command) -> None:
        session, conversation = self._session, self._conversation
        match command:
            case Do.PLAY:
                self._start("speak", self._play(self._player))
            case Do.HOLD:
                self._player.hold()
            case Do.RELEASE:
                self._player.reply.trace.false_interruptions += not self._player.reply.finished.is_set()
                self._player.release()
            case Do.STOP:
                self._start("speak", None)
            case Do.ANNOUNCE:
                self._start("speak", self._announce())
            case events.OpenTurn(placement):
                context = conversation.context() if placement is Placement.REPLY else Context(None)
                turn = conversation.placed(UserTurn(placement=placement, prompt_id=self._reply.prompt_id))
                self._dictation = self._listener.open_turn(context, turn)
            case SpeechSegment():
                self._dictation.add(command)
            case events.Prepare():
                self._start("prepare", self._prepare(command))
            case Do.DISCARD_PLAN | Do.DROP_TURN | Do.IGNORE_TURN:
                self._start("prepare", None)
                if self._plan:
                    self._plan.discard()
                if command is not Do.DISCARD_PLAN:
                    self._listener.drop_turn(whole=command is Do.DROP_TURN)
                self._plan = None
            case Do.COMMIT if self._plan:
                self._commit(self._plan)
            case Do.COMMIT_SILENCE:
                silence = UserTurn(transcribed=True, prompt_id=self._reply.prompt_id)
                self._think(partial(session.take, conversation, silence, self._announcer))
            case Do.RESTATE:
                self._think(partial(session.restate, conversation))
            case Do.SAY_UNHEARD:
                self._think(self._unheard_reply)
            case Do.RESUME:
                self._think(session.carry_on)
            case Do.SAY_QUESTIONS_WAIT:
                self._announcer.remark(self._pack.news["questions_wait"])
            case Do.CLOSE:
                self._tasks.create_task(self._close(conversation, self._player))
                self._reply = Reply([])

    def _start(self, job: str, work: Coroutine[Any, Any, None] | None) -> None:
        """In place of whatever is doing that job."""
        if job in self._jobs:
            self._jobs[job].cancel()
        if work:
            self._jobs[job] = self._tasks.create_task(work)
            self._jobs[job].add_done_callback(lambda _: work.close())  # It never began, if it was cancelled at once.

    async def _wait_until(self, deadline: float) -> None:
        await asyncio.sleep(deadline - self._clock())
        self._feed(Signal.DEADLINE)

    async def _offer_prompts(self, begin: Begin | None) -> None:
        """Reminders and the like do not come over someone who has only just begun to speak."""
        while True:
            if not self._listener.is_busy and self._session.messages.urgent():
                self._feed(Signal.GIVE_WAY)
            if self._machine.is_free and (begin := begin or (None if self._listener.is_busy else self._session.due())):
                self._begin(begin)
                begin = None
            await asyncio.sleep(_LOOK_SECONDS)

    def _begin(self, begin: Begin) -> None:
        self._feed(Signal.STARTING)
        self._think(begin, is_unasked=True)

    def _think(self, next_reply: Begin, user_stopped: float | None = None, *, is_unasked: bool = False) -> None:
        async def think() -> None:
            await self._player.finish()  # What was said of the last reply comes first in the record.
            if (reply := await next_reply()) is None:
                self._feed(events.NoReply(self._conversation.is_resumable))
                return
            output = self._unasked if is_unasked else self._output
            self._reply, self._player = reply, ReplyPlayer(reply, output, user_stopped)
            self._observers.reply(reply)
            now, question = reply.conversation, reply.conversation.context().question
            expects = Expects.NOTHING if now.paused else Expects.AFTERTHOUGHT if now.over else Expects.ANSWER
            lists_options, can_join = bool(question and question.choices), bool(now.last_turn)
            self._feed(
                events.ReplyReady(
                    expects, now.silence_seconds, lists_options, can_join, now.is_resumable, now.takes_any_voice
                )
            )

        self._tasks.create_task(think())

    async def _prepare(self, command: events.Prepare) -> None:
        began, pack = self._clock(), self._pack
        turn = command.overheard or await self._dictation.read()
        turn = replace(turn, in_programme=turn.in_programme or command.overran, prompt_id=self._reply.prompt_id)
        if self._is_its_own_voice(turn) or not (turn.text or self._is_surely_speech(turn)):
            self._feed(events.Prepared(None))
            return
        if not turn.text:
            self._feed(events.Prepared(Completeness.UNKNOWN, unheard=True))
            return
        recognised = self._clock()
        self._plan = plan = await self._session.prepare(self._conversation, turn)
        plan.timings_ms |= {
            "silence": _milliseconds(began - turn.ended),
            "recognise": _milliseconds(recognised - began),
        }
        self._prepared_at = self._clock()
        backchannel = is_backchannel(turn, self._conversation.context(), self._player.sentence, pack)
        anothers = plan.completeness is None and turn.voice is Voice.OTHER
        is_garbled = turn.placement is Placement.ASIDE and not (turn.sure or plan.turn.need or plan.turn.concerns)
        unheard = is_garbled and plan.completeness is not Completeness.WHOLE and not turn.overheard
        words = len(turn.text.split())
        self._feed(events.Prepared(plan.completeness, backchannel, plan.joins, anothers, unheard, words))
        await self._output.render(plan.lines[0].text if plan.lines else "", only_first=True)

    def _is_its_own_voice(self, turn: UserTurn) -> bool:
        """A hiccup of the sound card can let the echo through."""
        return self._listener.own_sound.has_said(turn, _ECHO_WORDS[turn.placement is Placement.REPLY])

    def _is_surely_speech(self, turn: UserTurn) -> bool:
        """And no cough, and no television's."""
        sure = (each.end - each.start for each in self._dictation.segments if each.peak >= _SPEECH_PEAK)
        return sum(sure) >= _SPEECH_SECONDS and not turn.in_programme

    async def _unheard_reply(self) -> Reply:
        line = Line(self._pack.phrases["unheard"][0])
        return Reply([line], conversation=self._conversation, prompt_id=self._reply.prompt_id)

    def _commit(self, plan: Plan) -> None:
        self._plan, turn = None, plan.turn
        plan.timings_ms["wait"] = _milliseconds(self._clock() - self._prepared_at)
        self._listener.close_turn(was_the_patients=not (turn.in_programme or turn.overheard))
        conversation, dictation = self._conversation, None if turn.overheard else self._dictation
        question = conversation.context().question
        is_open = not (question and question.closed)

        async def commit() -> Reply | None:
            reply = await self._session.commit(conversation, plan, self._announcer)
            if dictation and reply:
                self._tasks.create_task(self._learning.take(plan, dictation.segments, conversation, is_open=is_open))
            return reply

        self._think(commit, turn.ended)

    async def _play(self, player: ReplyPlayer) -> None:
        reply = player.reply

        async def look_ahead() -> None:
            await player.on_last_line.wait()
            for text in reply.conversation.likely_words():
                await self._output.render(text)

        async def follow_other_channels() -> None:
            await self._session.changes.until(lambda: reply.conversation.prompt_id != reply.prompt_id)
            self._feed(Signal.SUPERSEDED)

        async with asyncio.TaskGroup() as beside:
            beside.create_task(look_ahead())
            beside.create_task(follow_other_channels())
            await player.play()
            self._feed(Signal.REPLY_ENDED)
            await player.finish()

    async def _announce(self) -> None:
        await tell_news(self._announcer, self._unasked, self._observers.news)
        self._jobs.pop("speak")
        self._feed(Signal.ANNOUNCED)

    async def _close(self, conversation: Conversation, player: ReplyPlayer) -> None:
        await player.finish()
        await self._session.set_aside(conversation)
        if isinstance(conversation, InterviewConversation):
            await conversation.report()
            self._observers.report(conversation)


def _milliseconds(seconds: float) -> int:
    return round(seconds * 1000)
