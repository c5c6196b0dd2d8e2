"""The intercom in the room: it says who is calling, opens the line, and says when that has closed.

`_talk` is the only place where the room's sound is given to a caller, and it follows an announcement that was played to
its end. Meanwhile no conversation begins, but the listener hears as ever, and news of a call for help is still told.
"""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from appliance.dialogue.agents.line import Line
from appliance.dialogue.conversation.conversation import Reply
from appliance.dialogue.intercom.intercom_call import IntercomCall
from appliance.dialogue.session.session import Session
from appliance.dialogue.skills.intercom import Intercom
from appliance.dialogue.skills.skill import Priority, ProactivePrompt
from appliance.domain.intercom import Ending, Stage
from appliance.domain.reading import Urgency
from appliance.domain.sound import RATE, Clip, Samples
from appliance.domain.tasks import contained, first_completed
from appliance.language.understanding.intents import without_name
from appliance.language.understanding.intercom_requests import hangs_up
from appliance.safety.listener import Listener, ListenerEvent, Overheard
from appliance.sound.intercom.duplex import Duplex
from appliance.voice.events import Event, Signal
from appliance.voice.machine import State, TurnMachine
from appliance.voice.player import SpeechOutput

_LOOK_SECONDS = 0.1
_COURTESY_SECONDS, _LONGEST_RINGING_SECONDS = 10.0, 120.0
_ANNOUNCEMENT_TRIES = 3
_CARD_SECONDS = 0.3  # For the announcement's last word to leave the loudspeaker.
_TURN_GAP_SECONDS = 1.0
_ONE_SIDED_SECONDS = 300.0
_LONGEST_SECONDS = 45 * 60.0  # A reminder waits for an hour.
_MEDICINE_AGAIN_SECONDS = 600.0
_CLOSING_PHRASES = {
    Ending.CALLER_HUNG_UP: "intercom_they_hung_up",
    Ending.PATIENT_HUNG_UP: "intercom_ended",
    Ending.MUTED: "intercom_muted",
    Ending.LEFT_OPEN: "intercom_ended",
    Ending.REVOKED: "intercom_ended",
}


@dataclass(frozen=True)
class Floor:
    """What the intercom needs of the voice loop."""

    machine: TurnMachine
    feed: Callable[[Event], object]
    begin: Callable[[Callable[[], Awaitable[Reply]]], None]


class IntercomVoice:
    def __init__(self, session: Session, listener: Listener, output: SpeechOutput, floor: Floor) -> None:
        self._session, self._listener, self._output, self._floor = session, listener, output, floor
        self._patient, self._skill = session.patient, session.skill(Intercom)
        self._clock = asyncio.get_running_loop().time
        self._caller_spoke = self._patient_spoke = 0.0
        self._has_floor = False

    async def run(self) -> None:
        skill = self._skill
        skill.has_loudspeaker = True
        try:
            while True:
                await skill.changes.until(lambda: skill.call and skill.call.stage is Stage.RINGING)
                assert skill.call
                await self._serve(skill.call)
        finally:
            skill.has_loudspeaker = False

    def hear(self, event: ListenerEvent) -> None:
        call, patient = self._skill.call, self._patient
        if not (isinstance(event, Overheard) and call and call.stage is Stage.TALKING and call.talk_began):
            return
        if not (turn := event.turn).text or turn.is_the_programmes or turn.ended < call.talk_began:
            return
        self._patient_spoke = self._clock()
        patient.last_heard = patient.now() if turn.is_the_patients else patient.last_heard
        with contained("The intercom"):
            text = without_name(turn.text, patient.settings.device.name, patient.pack) or turn.text
            if turn.need.urgency is not Urgency.URGENT and hangs_up(text, patient.pack, patient.people):
                call.end(Ending.PATIENT_HUNG_UP)

    async def _serve(self, call: IntercomCall) -> None:
        self._has_floor = False
        try:
            with contained("The intercom"):
                await first_completed(call.ended(), self._put_through(call))
        finally:
            call.end(Ending.FAULT)
        with contained("The intercom"):
            if self._has_floor:
                await self._skill.came(call.name)
                if call.ending and call.ending not in (Ending.DECLINED, Ending.UNANSWERED):
                    await self._say(_CLOSING_PHRASES.get(call.ending, "intercom_dropped"), call)
                elif call.ending is Ending.UNANSWERED and call.is_accepted is None:
                    await self._take_floor()  # Which withdraws the question.
        self._floor.feed(Signal.INTERCOM_OFF)

    async def _put_through(self, call: IntercomCall) -> None:
        is_announced = False
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_LONGEST_RINGING_SECONDS):
                is_announced = await self._ring(call)
        if is_announced:
            await self._talk(call)
        call.end(Ending.UNANSWERED)

    async def _ring(self, call: IntercomCall) -> bool:
        """An emergency may begin or end at any moment of this."""
        skill, began = self._skill, self._clock()
        while not (await skill.connects_by_itself(call) or self._is_good_moment(self._clock() - began)):  # noqa: ASYNC110
            await asyncio.sleep(5 * _LOOK_SECONDS)
        if not await skill.connects_by_itself(call):
            await self._take_floor()
            self._floor.begin(partial(self._session.open, ProactivePrompt(Priority.MESSAGE, partial(skill.ask, call))))
            await call.changes.until(lambda: call.is_accepted is not None)
        for _ in range(_ANNOUNCEMENT_TRIES):
            if not (call.is_accepted or await skill.connects_by_itself(call)):
                return False
            if await self._say("intercom_open" if call.is_accepted else "intercom_open_unasked", call):
                await asyncio.sleep(_CARD_SECONDS)
                return True
        call.end(Ending.FAULT)
        return False

    def _is_good_moment(self, waited: float) -> bool:
        """After a while it breaks into talk or a form, but not into someone's words, or a question that matters."""
        machine = self._floor.machine
        if machine.calls.question_open or not self._session.may_be_interrupted:
            return False
        has_pause = machine.state in (State.IDLE, State.SPEAKING, State.WAITING)
        return (machine.is_free and not self._listener.is_busy) or (has_pause and waited >= _COURTESY_SECONDS)

    async def _take_floor(self) -> None:
        machine = self._floor.machine
        while True:
            self._floor.feed(Signal.INTERCOM_ON)
            if machine.state is State.IDLE and not machine.calls.question_open:
                self._has_floor = True
                return
            await asyncio.sleep(_LOOK_SECONDS)

    async def _say(self, key: str, call: IntercomCall) -> bool:
        return await self._speak(self._patient.pack.talk.phrases[key][0].format(name=call.name))

    async def _speak(self, text: str) -> bool:
        """Returns whether every word was played. Only news of a call for help can interrupt it."""
        reply = Reply([Line(text)])

        async def ready() -> Reply:
            return reply

        await self._take_floor()
        self._floor.begin(ready)
        await reply.finished.wait()
        return reply.heard_out

    async def _talk(self, call: IntercomCall) -> None:
        sound, announcer = self._output.sound, self._listener.announcer
        # By way of the call, which sends nothing from the moment that it ends.
        duplex = Duplex(sound.rate, self._output.delivery().gain, lambda samples: call.send(samples))
        if call.ending:
            return
        try:
            sound.duplex, announcer.on_intercom = duplex, True
            self._patient.calls.await_reply(0)  # What is said now is not for whoever last wrote.
            call.talk(partial(self._play, duplex))
            self._patient.tasks.start("The timeline", self._patient.note(call.event))
            await self._watch(call, duplex)
        finally:
            sound.duplex, announcer.on_intercom = None, False

    def _play(self, duplex: Duplex, packet: Samples) -> None:
        listener, talk, now = self._listener, self._listener.talk, self._clock()
        if duplex.receive(packet):
            self._caller_spoke = now
            listener.own_sound.played(now, Clip(packet, RATE))
            # Talk that someone answers is no television's, so the patient's next words are heard whole.
            if talk.goes_on(now) and not talk.speaking and now > talk.ended + _TURN_GAP_SECONDS:
                listener.close_turn(was_the_patients=True)

    async def _watch(self, call: IntercomCall, duplex: Duplex) -> None:
        """A line that is forgotten, or only listened on, is closed, unless help is still wanted."""
        patient, began, medicine_told = self._patient, self._clock(), float("-inf")
        self._caller_spoke = self._patient_spoke = began
        while self._output.sound.duplex is duplex:
            now = self._clock()
            is_one_sided = now - min(self._caller_spoke, self._patient_spoke) > _ONE_SIDED_SECONDS
            if (is_one_sided or now - began > _LONGEST_SECONDS) and not patient.calls.emergencies:
                return call.end(Ending.LEFT_OPEN)
            if now - medicine_told > _MEDICINE_AGAIN_SECONDS and patient.agenda.due(hushed=True):
                medicine_told = now
                self._listener.announcer.remark(patient.pack.talk.phrases["intercom_medicine"][0])
            if not self._listener.talk.speaking:
                await self._session.messages.pass_on_urgent(self._speak)
            await asyncio.sleep(10 * _LOOK_SECONDS)
        return call.end(Ending.FAULT)
