"""What an interview and companion talk have in common, which is all that a session needs of either.

A turn has two halves. `prepare` understands, decides and starts writing the reply, but changes nothing, so it can run
while the patient may yet go on. Its plan's `commit` stores the words and the new state, and only then gives the reply.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from datetime import datetime

from appliance.dialogue.agents.line import Line
from appliance.dialogue.conversation.ask import Ask, Remark
from appliance.dialogue.conversation.talk import Script
from appliance.domain.answer import YesNoKind
from appliance.domain.clock import local_now
from appliance.domain.concern import Concern
from appliance.domain.form import Choice, Kind
from appliance.domain.interview import Trace
from appliance.domain.reading import Affect, Context
from appliance.domain.turn import Completeness, Placement, UserTurn
from appliance.sound.speech.expecting import any_question


@dataclass
class Plan:
    """A turn that is worked out but not yet taken. Either commit it or discard it.

    With no `completeness`, the words are no turn. It `joins` when it takes the last turn again, with more words. It
    `answers` when it is worth keeping even if the same words are a request or a possible call.
    """

    turn: UserTurn
    commit: Callable[[], Awaitable["Reply"]] | None = None
    lines: list[Line] = field(default_factory=list)
    completeness: Completeness | None = Completeness.WHOLE
    joins: bool = False
    answers: bool = False
    teaches_voice: bool = False
    preface: str = ""  # Said before "Shall I call someone?", if the words draw that.
    affect: Affect | None = None
    flagged: frozenset[Concern] = frozenset()  # A form's alert will tell a caregiver of these.
    timings_ms: dict[str, int] = field(default_factory=dict)

    def discard(self) -> None:
        for line in self.lines:
            line.discard()


class Conversation:
    """This one takes no words. While a `script` has its question open here, that question takes the next."""

    silence_seconds = 20.0
    script: Script | None = None
    form_to_begin: str | None = None

    @property
    def ask(self) -> Ask | None:
        return self.script.ask if self.script else None

    @property
    def over(self) -> bool:
        """It has ended, but an afterthought may still join the last turn."""
        return False

    @property
    def paused(self) -> bool:
        """What is said from now on is not for it."""
        return True

    @property
    def is_resumable(self) -> bool:
        """It carries on by itself after a call."""
        return False

    @property
    def prompt_id(self) -> str:
        """Changes when what is being asked does."""
        return self.script.prompt_id if self.script else ""

    @property
    def last_turn(self) -> UserTurn | None:
        """The patient's, if late words may join it."""
        return None

    @property
    def takes_any_voice(self) -> bool:
        """Someone else may speak for the patient."""
        return False

    def context(self) -> Context:
        expects = self.ask.expects if self.ask else None
        if self.ask and self.ask.among and not expects:
            choices = tuple(Choice(label=name, value=name) for name in self.ask.among)
            return Context(any_question(Kind.OPEN).model_copy(update={"type": Kind.CHOICE, "choices": choices}))
        kind = Kind.YES_NO if isinstance(expects, YesNoKind) else expects
        return Context(any_question(kind) if kind else None)

    def placed(self, turn: UserTurn) -> UserTurn:
        """With what screening must know of where it stands."""
        if ask := self.ask:
            return replace(turn, awaits_name=bool(ask.among), confidential=Concern.MISTREATMENT in ask.about)
        last = self.last_turn if turn.placement is Placement.LATE else None
        return replace(turn, before=last.text, before_id=last.id) if last else turn

    def likely_words(self) -> list[str]:
        """What it may say next, likeliest first, for rendering ahead."""
        return []

    def restate(self) -> "Reply":
        """What it last said, which is not recorded again."""
        return Reply([])

    async def prepare(self, turn: UserTurn) -> Plan:
        return Plan(turn, completeness=None)

    async def understand(self, turn: UserTurn) -> Remark:
        """As a reply to a script's question."""
        return Remark(turn)

    async def reply_of(self, script: Script) -> "Reply":
        """Once a script has taken a turn here."""
        return Reply(script.talk.take_lines())

    def give_way(self, reply: "Reply") -> "Reply":
        """What is left of its reply, when a script's question is to follow."""
        return reply

    def take_back(self, reply: "Reply") -> "Reply":
        """When no script has a question, and it may have one of its own."""
        return reply

    async def note_call(self, turn: UserTurn) -> None:
        """Keeps words that were a call, or about one. They use no turn, and answer nothing."""


@dataclass(frozen=True)
class Spoken:
    text: str
    at: datetime
    interrupted: bool


@dataclass
class Reply:
    """What the device means to say in one turn. The next words are for `conversation`, and answer `prompt_id`.

    Whoever delivers it reports what was `said` of each line, and then calls `finish`. `record` stores that.
    """

    lines: list[Line]
    trace: Trace = field(default_factory=lambda: Trace("", None, ""))
    record: Callable[["Reply"], Awaitable[None]] | None = None
    now: Callable[[], datetime] = local_now
    conversation: Conversation = field(default_factory=Conversation)
    prompt_id: str = ""
    spoken: dict[int, Spoken] = field(default_factory=dict)
    finished: asyncio.Event = field(default_factory=asyncio.Event)
    interrupted: bool = False

    @property
    def text(self) -> str:
        """As much as has been said."""
        return " ".join(said.text for said in self.spoken.values())

    @property
    def heard_out(self) -> bool:
        return not self.interrupted and all(n in self.spoken for n, line in enumerate(self.lines) if line.text)

    def said(self, position: int, text: str, *, interrupted: bool = False) -> None:
        """All that has been said of one line so far."""
        self.interrupted = interrupted
        if text:
            self.spoken[position] = Spoken(text, self.now(), interrupted)
            self.trace.reply = " ".join(said.text for n, said in self.spoken.items() if self.lines[n].on_record)

    async def keep(self) -> None:
        if self.record:
            await self.record(self)

    async def finish(self) -> None:
        if not self.finished.is_set():
            if drafts := [line.draft for line in self.lines if line.draft and line.discard()]:
                await asyncio.wait(drafts)  # Each notes its fate in the trace.
            self.finished.set()
            await self.keep()
