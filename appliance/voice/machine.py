"""Who has the floor: every state and transition of a spoken conversation is in this file.

                 a reply             it has been said
    THINKING ─────────────▶ SPEAKING ────────────────▶ WAITING ──silence──▶ THINKING, or IDLE after a goodbye
     ▲  ▲  │ no reply          │ ▲                       │ ▲
     │  │  ▼            speech │ │ it was noise, "mm-hm" │ │
     │  IDLE ──its name──┐     ▼ │ or a television       ▼ │
     │                   └──▶ HEARING ◀──more speech── ENDPOINTING ◀── (HEARING, at a short silence)
     └───────────────────────── the wait has run out ──────┘

    ANNOUNCING    news of a call, which nobody can interrupt. It comes before any reply, and if it is pressing it breaks
                  into any state but THINKING. An interview then carries on by itself, unless help is on its way.

A message in an emergency does not wait for an answer to come: WAITING gives way to it.
While the intercom is on, only it begins a conversation, and an interview waits. News is still told.
While a programme is running, speech gets the floor only once it has ended, and was not in another's voice.
Speech that cannot be made out is told so, twice running at most. A reply that it broke off is then said again.

`handle` takes an event and gives commands. It has no I/O or clock: it is told the time, and sent DEADLINE once its
`deadline` has come. It decides nothing about calls. Speech that it does not take for a turn is the listener's.
"""

from dataclasses import dataclass, field, replace
from enum import Enum, auto

from appliance.dialogue.adaptation.endpointer import Endpointer
from appliance.domain.calls import CallStatus
from appliance.domain.sound import SpeechSegment
from appliance.domain.turn import Completeness, Placement, UserTurn
from appliance.domain.utterance import Voice
from appliance.voice.events import (
    Addressed,
    Command,
    Do,
    Event,
    Expects,
    NoReply,
    OpenTurn,
    Prepare,
    Prepared,
    ReplyReady,
    Signal,
    UserStarted,
)

_ENOUGH_HEARD, _ENOUGH_OF_THE_OPTIONS = 0.8, 0.6
_LATE_WITHIN_SECONDS = 6.0
_AFTERTHOUGHT_SECONDS = 2.0
_BACKCHANNEL_SECONDS = _RUNS_ON_SECONDS = 1.2
# Talk is a television's, and gets no floor, once it has gone on for longer than any turn, or keeps interrupting.
_LONGEST_SECONDS = {Placement.REPLY: 240.0, Placement.LATE: 120.0, Placement.ASIDE: 18.0}
_ALREADY_RUNNING_SECONDS = 6.0
_FALSE_INTERRUPTIONS = 3
_PLAIN_WORDS = 4
_MOST_UNHEARD, _SECONDS_TO_SAY_IT_AGAIN = 2, 6.0


class State(Enum):
    IDLE = auto()
    THINKING = auto()
    SPEAKING = auto()
    WAITING = auto()
    HEARING = auto()
    ENDPOINTING = auto()
    ANNOUNCING = auto()


_DEVICES_FLOOR, _USERS_FLOOR = (State.SPEAKING, State.WAITING), (State.HEARING, State.ENDPOINTING)


@dataclass
class _OpenTurn:
    """`pause` is the one since the last turn, which it may turn out to continue.

    A silence is no pause until words follow it: a cough, a door or the device's own echo may have ended it.
    """

    placement: Placement
    began: float
    run_began: float
    cut_in: bool = False
    pause: float | None = None
    ended: float = 0.0
    speech_seconds: float = 0.0
    longest_pause: float = 0.0
    pause_after_whole: float = 0.0
    silences: list[tuple[float, Prepared | None]] = field(default_factory=list)
    words: int = 0
    prepared: Prepared | None = None
    voices: frozenset[Voice] = frozenset()

    @property
    def overran(self) -> bool:
        return self.ended - self.began > _LONGEST_SECONDS[self.placement]

    def note_words(self, words: int) -> None:
        if not words:
            self.pause = None
        while words > self.words and self.silences:
            self.note_pause(*self.silences.pop())
        self.words = words

    def note_pause(self, seconds: float, after: Prepared | None) -> None:
        self.longest_pause = max(self.longest_pause, seconds)
        if after and after.completeness is Completeness.WHOLE:
            self.pause_after_whole = max(self.pause_after_whole, seconds)


class TurnMachine:
    def __init__(self, endpointer: Endpointer) -> None:
        self.state, self.calls = State.IDLE, CallStatus()
        self._endpointer = endpointer
        self._has_device, self._on_intercom = True, False
        self._reply, self._is_unplayed = ReplyReady(), False
        self._reply_ended: float | None = None
        self._false_interruptions = 0
        self._turn = _OpenTurn(Placement.REPLY, 0.0, 0.0)
        self._last: _OpenTurn | None = None
        self._early: UserStarted | None = None  # Speech that began while the reply was being stored.
        self._in_programme: UserStarted | None = None  # Speech that waits to be told from the programme's.
        self._background_before = float("-inf")  # A run of talk that began by then gets no floor.
        self._suspended = self._told_to_wait = self._owes_reply = False
        self._unheard = 0

    @property
    def is_free(self) -> bool:
        """Whether a conversation may begin."""
        return self.state is State.IDLE and self._has_device and not (self.calls.question_open or self._on_intercom)

    @property
    def deadline(self) -> float | None:
        turn, reply = self._turn, self._reply
        if self.state is State.ENDPOINTING and turn.prepared and turn.prepared.anothers:
            return turn.ended + _RUNS_ON_SECONDS
        if self.state is State.ENDPOINTING and turn.prepared and turn.prepared.completeness:
            return turn.ended + self._endpointer.wait(turn.prepared.completeness, turn.longest_pause)
        if self.state is State.WAITING and self._reply_ended is not None:
            for_answer = _SECONDS_TO_SAY_IT_AGAIN if self._owes_reply else reply.silence_seconds
            waits = {Expects.ANSWER: for_answer, Expects.AFTERTHOUGHT: _AFTERTHOUGHT_SECONDS}
            return self._reply_ended + waits.get(reply.expects, 0.0)
        return None

    def handle(self, event: Event, now: float) -> list[Command]:
        state = self.state
        match event:
            case CallStatus():
                self.calls = event
                return self._interrupt() if event.pressing else self._next() if state is State.IDLE else []
            case Signal.DEVICE_LOST | Signal.DEVICE_BACK:
                self._has_device = event is Signal.DEVICE_BACK
                if state is State.ANNOUNCING and not self._has_device:
                    return [Do.STOP, *self._next()]
                # What was heard before the device went is still stored.
                must_stop = not self._has_device and state is not State.ENDPOINTING
                return self._next() if state is State.IDLE else self._interrupt() if must_stop else []
            case Signal.INTERCOM_ON | Signal.INTERCOM_OFF:
                self._on_intercom = event is Signal.INTERCOM_ON
                return self._interrupt() if self._on_intercom or state is State.IDLE else []
            case Signal.STARTING if state is State.IDLE:
                self.state, self._last, self._early = State.THINKING, None, None
                self._background_before = now - _ALREADY_RUNNING_SECONDS
            case Signal.GIVE_WAY if state is State.WAITING:
                self.state = State.IDLE
                return [Do.DISCARD_PLAN, Do.STOP, *self._suspend(resumable=self._reply.resumable)]
            case Addressed() if state is State.IDLE:
                self._last, self._reply = None, ReplyReady()
                self._turn = _OpenTurn(Placement.REPLY, event.began, event.began, ended=event.ended)
                self._reply_ended, self._background_before = now, float("-inf")
                self.state = State.HEARING if event.speaking else State.ENDPOINTING
                return [] if event.speaking else [Prepare()]
            case ReplyReady() if state is State.THINKING:
                self._reply, self._is_unplayed = event, True
                self._suspended &= not event.resumable
                return self._next()
            case NoReply() if state is State.THINKING:
                return [*self._suspend(resumable=event.resumable), *self._next()]
            case Signal.ANNOUNCED if state is State.ANNOUNCING:
                return self._next()
            case Signal.REPLY_ENDED if state in _DEVICES_FLOOR + _USERS_FLOOR:
                self._reply_ended, self.state = now, State.WAITING if state is State.SPEAKING else state
            case Signal.SUPERSEDED if state in _DEVICES_FLOOR + _USERS_FLOOR:
                self.state, self._last, self._owes_reply = State.THINKING, None, False
                return [*[Do.DROP_TURN] * (state in _USERS_FLOOR), Do.DISCARD_PLAN, Do.STOP, Do.RESTATE]
            case UserStarted():
                return self._speech_started(event)
            case SpeechSegment():
                return self._speech_stopped(event)
            case UserTurn() if state in _DEVICES_FLOOR:
                return self._overheard(event)
            case Prepared() if state is State.ENDPOINTING:
                return self._prepared(event)
            case Prepared(Completeness.WHOLE) if state in _DEVICES_FLOOR:
                return self._commit(Do.COMMIT, None)
            case Prepared():
                return [Do.DISCARD_PLAN]
            case Signal.DEADLINE if self.deadline is not None:
                return self._time_is_up()
        return []

    def _next(self) -> list[Command]:
        """The floor is the device's: news first, then a reply, then an interview that was broken off."""
        self.state = State.IDLE
        if not self._has_device:
            return self._suspend(resumable=self._reply.resumable) if self._is_unplayed else []
        if self._is_unplayed and (self.calls.question_open or (self.calls.pressing and self._reply.resumable)):
            return [*self._suspend(resumable=self._reply.resumable), *self._next()]
        if self.calls.news:
            self.state = State.ANNOUNCING
            return [Do.ANNOUNCE]
        if self._is_unplayed:
            self.state, self._is_unplayed, self._reply_ended, self._false_interruptions = State.SPEAKING, False, None, 0
            early, self._early = self._early, None
            return [Do.PLAY, *(self._speech_started(early) if early else [])]
        self._suspended &= not self.calls.help_came
        if not self._suspended or self.calls.question_open or self._on_intercom:
            return []
        if self.calls.emergency:
            told, self._told_to_wait = self._told_to_wait, True
            return [] if told else [Do.SAY_QUESTIONS_WAIT, Do.CLOSE]
        self.state, self._suspended = State.THINKING, False
        return [Do.RESUME]

    def _interrupt(self) -> list[Command]:
        if self.state in (State.THINKING, State.ANNOUNCING):
            return []
        if self.state is State.IDLE:
            return self._next()
        dropped = [Do.DROP_TURN] * (self.state in _USERS_FLOOR)
        return [*dropped, Do.DISCARD_PLAN, Do.STOP, *self._suspend(resumable=self._reply.resumable), *self._next()]

    def _suspend(self, *, resumable: bool) -> list[Command]:
        self._is_unplayed, self._last, self._early, self._owes_reply = False, None, None, False
        if resumable:
            self._suspended, self._told_to_wait = True, False
        return [] if resumable else [Do.CLOSE]

    def _speech_started(self, event: UserStarted) -> list[Command]:
        turn = self._turn
        if event.in_programme and self.state is not State.THINKING:
            self._in_programme = replace(event, in_programme=False, run_began=event.at)
            return []
        if self.state is State.ENDPOINTING and not turn.overran:
            turn.silences.append((event.at - turn.ended, turn.prepared))
            self.state, turn.prepared = State.HEARING, None
            return [Do.DISCARD_PLAN]
        if self.state is State.THINKING:
            self._early = replace(event, prompt_heard=0.0)
        is_pestered = self.state is State.SPEAKING and self._false_interruptions >= _FALSE_INTERRUPTIONS
        is_background = is_pestered or event.run_began <= self._background_before
        if self.state not in _DEVICES_FLOOR or self._reply.expects is Expects.NOTHING or is_background:
            return []
        return self._open_turn(event)

    def _open_turn(self, event: UserStarted) -> list[Command]:
        reply, speaking = self._reply, self.state is State.SPEAKING
        pause = event.at - self._last.ended if self._last and reply.can_join else None
        if reply.expects is Expects.AFTERTHOUGHT:
            placement, pause = Placement.LATE, None
        elif self._owes_reply:
            placement = Placement.ASIDE
        elif event.prompt_heard >= (_ENOUGH_OF_THE_OPTIONS if reply.lists_options else _ENOUGH_HEARD):
            placement = Placement.REPLY
        else:
            placement = Placement.LATE if pause is not None and pause <= _LATE_WITHIN_SECONDS else Placement.ASIDE
        self.state, self._turn = State.HEARING, _OpenTurn(placement, event.at, event.run_began, speaking, pause)
        return [Do.HOLD, Do.DISCARD_PLAN, OpenTurn(placement)]

    def _speech_stopped(self, segment: SpeechSegment) -> list[Command]:
        started, self._in_programme, self._early = self._in_programme, None, None
        if started and self.state is not State.HEARING:
            # Talk over the device, or after the patient's words, is more likely the programme's.
            is_welcome = segment.voice is Voice.UNKNOWN and self.state is State.WAITING
            if segment.voice is Voice.PATIENT or is_welcome:
                return [*self._speech_started(started), *self._speech_stopped(segment)]
        if self.state is not State.HEARING:
            return []
        turn = self._turn
        if turn.voices and not self._reply.any_voice:
            if segment.voice is Voice.OTHER and Voice.PATIENT in turn.voices:
                self.state = State.ENDPOINTING
                return [Prepare()]
            if segment.voice is Voice.PATIENT and Voice.OTHER in turn.voices:
                self._turn = _OpenTurn(turn.placement, segment.start, turn.run_began, turn.cut_in)
                return [Do.DROP_TURN, OpenTurn(turn.placement), *self._speech_stopped(segment)]
        turn.voices |= {segment.voice}
        turn.ended, turn.speech_seconds = segment.end, turn.speech_seconds + segment.end - segment.start
        if turn.overran:
            self._background_before = turn.run_began
            if turn.placement is Placement.ASIDE:
                return self._carry_on(Do.IGNORE_TURN)
        self.state = State.ENDPOINTING
        return [segment, Prepare(turn.overran)]

    def _prepared(self, event: Prepared) -> list[Command]:
        turn = self._turn
        if event.backchannel and turn.cut_in and turn.speech_seconds <= _BACKCHANNEL_SECONDS:
            return self._carry_on(Do.IGNORE_TURN)
        is_worth_saying = self._unheard < _MOST_UNHEARD and self._reply.expects is Expects.ANSWER
        if (event.completeness is None and not event.anothers) or (event.unheard and not is_worth_saying):
            return self._carry_on(Do.DROP_TURN)
        turn.prepared = event
        turn.note_words(event.words)
        return []

    def _carry_on(self, drop: Do) -> list[Command]:
        self._false_interruptions += self._reply_ended is None
        self.state = State.SPEAKING if self._reply_ended is None else State.WAITING
        return [drop, Do.RELEASE] if self._has_device else [drop, *self._interrupt()]

    def _overheard(self, turn: UserTurn) -> list[Command]:
        """A few plain words count even over a television. They may be its own, so they are never taken as sure."""
        if self._reply.expects is not Expects.ANSWER or len(turn.text.split()) > _PLAIN_WORDS:
            return []
        follows = self._reply_ended is not None and turn.began >= self._reply_ended
        placement = Placement.REPLY if follows else Placement.ASIDE
        return [Do.DISCARD_PLAN, Prepare(overheard=replace(turn, sure=False, partial=False, placement=placement))]

    def _time_is_up(self) -> list[Command]:
        turn = self._turn
        if self.state is State.WAITING:
            if self._reply.expects is Expects.ANSWER:
                return [Do.DISCARD_PLAN, *self._commit(Do.RESTATE if self._owes_reply else Do.COMMIT_SILENCE, None)]
            self._unheard = 0
            return [Do.STOP, Do.CLOSE, *self._next()]
        if turn.prepared and turn.prepared.anothers:
            return self._carry_on(Do.DROP_TURN)
        if turn.prepared and turn.prepared.unheard:
            self.state, self._unheard = State.THINKING, self._unheard + 1
            self._owes_reply |= turn.cut_in and turn.placement is not Placement.REPLY
            return [Do.DROP_TURN, Do.STOP, Do.SAY_UNHEARD]
        if turn.prepared and turn.prepared.joins and self._last and turn.pause is not None:
            turn.note_pause(turn.pause, self._last.prepared)
        self._endpointer.learn(turn.longest_pause, turn.pause_after_whole, turn.speech_seconds)
        return self._commit(Do.COMMIT, turn)

    def _commit(self, commit: Do, turn: _OpenTurn | None) -> list[Command]:
        self.state, self._last, self._owes_reply = State.THINKING, turn, False
        if commit is Do.COMMIT:
            self._unheard = 0
        return [Do.STOP, commit]
