"""What a skill talks through. It says, asks and stores in a straight line, however many turns that takes.

A skill may begin while the patient is still speaking, and be thrown away. So before it changes anything, it waits for
`committed`. After an `ask`, that has already happened.
"""

import inspect
import secrets
import types
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Generator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from appliance.dialogue.adaptation.manner import Wish
from appliance.dialogue.agents.companion import Background
from appliance.dialogue.agents.line import Line
from appliance.dialogue.agents.phrasing import Phrasing
from appliance.dialogue.agents.team import Agents
from appliance.dialogue.conversation.ask import Answer, Ask, Remark, Stakes
from appliance.dialogue.doses.record import DoseRecord
from appliance.dialogue.recall.subjects import Subject
from appliance.dialogue.schedule.agenda import Agenda
from appliance.domain.answer import Verdict, YesNoKind
from appliance.domain.errors import BedsideError
from appliance.domain.interview import AgentCall
from appliance.domain.reading import Affect
from appliance.domain.tasks import log_failure
from appliance.domain.turn import UserTurn
from appliance.domain.turn_kind import TurnKind
from appliance.language.packs.pack import Pack
from appliance.language.understanding.people import People
from appliance.language.words import spoken
from appliance.records.store.talk import Exchange


@dataclass
class Talk:
    """`remark` is the patient's latest. The fields from `route` on are the skill's to set."""

    remark: Remark
    agents: Agents
    phrasing: Phrasing
    clock: Callable[[], datetime]
    device_name: str
    history: Sequence[Exchange]
    recall: Callable[[str], Awaitable[Background]]
    clock_is_sure: bool
    agenda: Agenda | None = None
    helper: str | None = None  # Whom the device can offer to ask, and how.
    ask_helper: Callable[[UserTurn, str | None], Awaitable[object]] | None = None
    doses: DoseRecord | None = None
    people: People | None = None
    is_committed: bool = False
    has_next_request: bool = False  # So this one does not wait for words that nobody was asked for.
    route: str = "errand"  # Names it in the trace.
    lines: list[Line] = field(default_factory=list)
    earlier_lines: list[Line] = field(default_factory=list)  # Of the first of two requests.
    calls: list[AgentCall] = field(default_factory=list)
    when_heard: Callable[[], Awaitable[object]] | None = None  # Once the reply has been said to its end.
    form: str | None = None  # An interview on this form begins.
    ends: bool = False
    whole: bool = False  # No more words can be coming.
    remembered: bool = False  # The words tell something of the patient.
    on_record: bool = True
    before_call: int = 0  # So many of its lines are still said if the same words draw "Shall I call someone?".
    passed: UserTurn | None = None  # Words that were no answer, and go on to whatever would have had them.
    carries: set[str] = field(default_factory=set)  # Utterances whose concerns wait until this talk is over.

    @property
    def turn(self) -> UserTurn:
        return self.remark.turn

    @property
    def text(self) -> str:
        return self.turn.text

    @property
    def words(self) -> str:
        return spoken(self.text, self.pack)

    @property
    def intent(self) -> str | None:
        return self.remark.intent

    @property
    def subjects(self) -> tuple[Subject, ...]:
        """Whom or what the remark is about, with its pronouns resolved."""
        return self.remark.subjects

    @property
    def kind(self) -> TurnKind:
        return self.remark.kind

    @property
    def is_night(self) -> bool:
        return bool(self.agenda and self.agenda.is_night)

    @property
    def affect(self) -> Affect:
        return self.remark.mood.affect if self.remark.mood else Affect.CALM

    @property
    def pack(self) -> Pack:
        return self.agents.pack

    @property
    def now(self) -> datetime:
        return self.clock()

    @property
    def phrases_used(self) -> Counter[str]:
        return self.phrasing.used

    def phrase(self, key: str, **fields: object) -> list[Line]:
        return [Line(self.phrasing.phrase(key, **fields))]

    def say(self, key: str, **fields: object) -> None:
        self.lines += self.phrase(key, **fields)

    def take_lines(self) -> list[Line]:
        lines, self.lines, self.earlier_lines = self.marked([*self.earlier_lines, *self.lines]), [], []
        return lines

    def marked(self, lines: list[Line]) -> list[Line]:
        return [replace(line, on_record=self.on_record) for line in lines]

    async def committed(self) -> None:
        if not self.is_committed:
            await _Pause(None)

    async def ask(self, ask: Ask) -> Answer:
        """Twice at most. If it comes to nothing, the verdict says why, and the caller does what is safest."""
        first = await self._put(ask)
        has_moved_on = first.verdict is Verdict.ELSEWHERE and ask.stakes is Stakes.LOW
        if first.is_settled or first.corrects or first.verdict is Verdict.SILENCE or has_moved_on or not ask.again:
            return first
        was_misread = first.verdict is Verdict.UNCLEAR and isinstance(ask.expects, YesNoKind)
        opening = ask.why if first.verdict is Verdict.UNCLEAR and "?" in first.turn.text else []
        lines = [*(opening or (self.phrase("yes_or_no") if was_misread else ())), *ask.again]
        second = replace(await self._put(replace(ask, lines=lines)), earlier=first)
        return replace(second, verdict=second.doubted) if second.doubted and second.doubted is first.doubted else second

    async def yes_or_no(self, kind: YesNoKind, lines: list[Line], again: list[Line], **options: Any) -> Answer:
        return await self.ask(Ask(lines, kind, again, **options))

    async def offer_helper(
        self, key: str, stakes: Stakes = Stakes.HIGH, *, passes: Callable[[str], bool] | None = None
    ) -> None:
        """To ask a caregiver for the patient. If it cannot tell whether they want that, it does.

        A yes or no that `passes` is about something else, and goes to the conversation.
        """
        about, name = self.turn, self.helper
        if not (name and self.ask_helper):
            return
        question, again = self.phrase(key, name=name), self.phrase("get_someone_again", name=name)
        answer = await self.yes_or_no(YesNoKind.OFFER, question, again, stakes=stakes)
        instead = self.people.choice_in(answer.turn.text, [name]).chosen if self.people and answer.is_no else None
        if answer.is_settled and passes and passes(answer.turn.text):
            self.passed = answer.turn
        elif instead not in (None, name):  # "No, ask Paul."
            self.ends = True
            await self.ask_helper(about, instead)
        elif answer.is_no:
            self.say("left_as_is")
        elif answer.is_yes or answer.verdict is Verdict.UNCLEAR:
            self.lines += [] if answer.is_yes else self.phrase("to_be_safe")
            self.ends = True  # News of the alert is the reply.
            await self.ask_helper(about, None)

    async def _put(self, ask: Ask) -> Answer:
        """ "Pardon?" and "louder" use up nothing."""
        while True:
            answer: Answer = await _Pause(ask)
            self.remark, is_about_speech = answer.remark, answer.remark.intent in ("repeat", *Wish)
            if ask.stakes is Stakes.GRAVE or answer.is_yes or answer.is_no:
                return answer
            is_for_another = answer.verdict is Verdict.ELSEWHERE and (
                ask.stakes is Stakes.LOW or answer.remark.is_a_request
            )
            if answer.remark.intent != "repeat" and (is_about_speech or is_for_another):
                self.passed = answer.turn
            if not is_about_speech:
                return answer


@dataclass(frozen=True)
class _Pause:
    """For the answer to `ask`, or with none, for the commit."""

    ask: Ask | None

    def __await__(self) -> Generator["_Pause", Any, Any]:
        return (yield self)


class Script:
    """One run of a skill. It has no task: it moves only inside these calls, so one that is dropped leaves nothing."""

    def __init__(self, talk: Talk, work: Callable[[Talk], Awaitable[None]]) -> None:
        self.talk, self.first_id = talk, talk.turn.id
        self.prompt_id = ""
        self.interrupts: Script | None = None
        self.has_asked = False
        self._steps, self._pause = self._run(work), _Pause(None)

    @property
    def ask(self) -> Ask | None:
        return self._pause.ask

    async def prepare(self) -> None:
        await self._advance(None)

    async def commit(self) -> None:
        self.talk.is_committed = True
        if not self.ask:
            await self._advance(None)

    async def answer(self, answer: Answer) -> None:
        self.talk.passed, self.talk.when_heard, self.talk.calls = None, None, []
        await self._advance(answer)

    async def _advance(self, answer: Answer | None) -> None:
        self._pause, self.prompt_id = _Pause(None), secrets.token_hex(4)
        if inspect.getcoroutinestate(self._steps) != inspect.CORO_CLOSED:
            self._pause = await _until_paused(self._steps, answer) or self._pause

    async def _run(self, work: Callable[[Talk], Awaitable[None]]) -> None:
        try:
            await work(self.talk)
        except BedsideError as error:  # So nothing that follows a write is said, if the write fails.
            log_failure("Storing what was said", error)
            self.talk.say("not_saved")


@types.coroutine
def _until_paused(steps: Coroutine[Any, Any, None], value: Any) -> Generator[Any, Any, _Pause | None]:
    """Runs a coroutine until it awaits a pause, or ends. All else that it awaits is the event loop's."""
    resume: Callable[[Any], Any] = steps.send
    while True:
        try:
            awaited = resume(value)
        except StopIteration:
            return None
        if isinstance(awaited, _Pause):
            return awaited
        try:
            value, resume = (yield awaited), steps.send
        except BaseException as error:
            value, resume = error, steps.throw
