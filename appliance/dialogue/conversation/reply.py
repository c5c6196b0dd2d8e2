"""What the device means to say in one turn, and the record of how much of it was said."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import datetime

from appliance.dialogue.agents.line import Line
from appliance.domain.clock import local_now
from appliance.domain.interview import Trace


@dataclass(frozen=True)
class Spoken:
    text: str
    at: datetime
    interrupted: bool


@dataclass
class Reply:
    """Whoever delivers it reports what was `said` of each line, and then calls `finish`. `record` stores that."""

    lines: list[Line]
    trace: Trace = field(default_factory=lambda: Trace("", None, ""))
    record: Callable[["Reply"], Awaitable[None]] | None = None
    now: Callable[[], datetime] = local_now
    spoken: dict[int, Spoken] = field(default_factory=dict)
    finished: asyncio.Event = field(default_factory=asyncio.Event)
    interrupted: bool = False

    @property
    def heard_out(self) -> bool:
        return not self.interrupted and all(n in self.spoken for n, line in enumerate(self.lines) if line.text)

    def said(self, position: int, text: str, *, interrupted: bool = False) -> None:
        """All that has been said of one line so far."""
        self.interrupted = interrupted
        if text:
            self.spoken[position] = Spoken(text, self.now(), interrupted)
            self.trace.reply = " ".join(said.text for said in self.spoken.values())

    async def keep(self) -> None:
        if self.record:
            await self.record(self)

    async def finish(self) -> None:
        if not self.finished.is_set():
            if drafts := [line.draft for line in self.lines if line.draft and line.discard()]:
                await asyncio.wait(drafts)  # Each notes its fate in the trace.
            self.finished.set()
            await self.keep()
