"""One patient's scripts that await an answer. A conversation has the question of one at most, and the rest wait."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from functools import partial

from appliance.dialogue.agents.line import Line
from appliance.dialogue.conversation.ask import Answer, Stakes
from appliance.dialogue.conversation.conversation import Conversation, Reply
from appliance.dialogue.conversation.talk import Script
from appliance.domain.tasks import BackgroundTasks, contained

_LONGEST_REPLY_SECONDS = 60.0


class OpenAsks:
    """Use it only in the session's inbox, which `write` joins. `unsaid` is what was said with nobody listening."""

    def __init__(self, tasks: BackgroundTasks, write: Callable[[Callable[[], Awaitable[None]]], Awaitable[object]]):
        self.unsaid: list[Line] = []
        self._tasks, self._write = tasks, write
        self._put_in: dict[Script, Conversation | None] = {}  # The newest last.
        self._last_put: Script | None = None
        self._timers: dict[Script, asyncio.Task[None]] = {}

    @property
    def scripts(self) -> list[Script]:
        return list(self._put_in)

    def next_for(self, conversation: Conversation | None) -> Script | None:
        free = [script for script, place in self._put_in.items() if place in (None, conversation)]
        return max(reversed(free), key=lambda each: bool(each.ask and each.ask.stakes is Stakes.GRAVE), default=None)

    def note(self, script: Script) -> None:
        """Whenever it has run. Its last question is closed, and any new one waits to be put."""
        self._withdraw(script)
        if timer := self._timers.pop(script, None):
            timer.cancel()
        if script.ask:
            self._put_in[script] = None
            self._start_timer(script, None)
        else:
            self._put_in.pop(script, None)

    def put(self, script: Script, conversation: Conversation, reply: Reply | None) -> None:
        """At the end of `reply`. With none, the patient has heard it already."""
        if conversation.script:
            self._withdraw(conversation.script)
        if script.ask and script in self._put_in:
            self._put_in[script], conversation.script = conversation, script
            if reply:
                is_resumed = script.has_asked and script is not self._last_put and script.ask.about
                opening = script.talk.phrase("back_to_it") if is_resumed else []
                reply.lines += script.talk.marked([*opening, *script.ask.lines])
                script.has_asked, self._last_put = True, script
                self._start_timer(script, reply)

    async def answer(self, script: Script, answer: Answer) -> None:
        try:
            await script.answer(answer)
        finally:
            self.note(script)

    async def set_aside(self, conversation: Conversation) -> None:
        """Something else has the floor. Only a question with high stakes is put again."""
        if script := conversation.script:
            self._withdraw(script)
            if script.ask and script.ask.stakes is not Stakes.HIGH:
                await self._lapse(script)

    async def lapse_all(self) -> None:
        for script in self.scripts:
            await self._lapse(script)

    def take_unsaid(self) -> list[Line]:
        lines, self.unsaid = self.unsaid, []
        return lines

    def _withdraw(self, script: Script) -> None:
        if conversation := self._put_in.get(script):
            conversation.script, self._put_in[script] = None, None

    async def _lapse(self, script: Script, prompt_id: str | None = None) -> None:
        """It hears silence, and does what is safest."""
        if prompt_id in (None, script.prompt_id):
            with contained("A question that lapsed"):
                while script.ask:
                    await self.answer(script, Answer())
            self.unsaid += script.talk.take_lines()

    def _start_timer(self, script: Script, reply: Reply | None) -> None:
        async def lapse_later(seconds: float, prompt_id: str) -> None:
            if reply:
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(reply.finished.wait(), _LONGEST_REPLY_SECONDS)
            await asyncio.sleep(seconds)
            await self._write(partial(self._lapse, script, prompt_id))

        assert script.ask
        if timer := self._timers.get(script):
            timer.cancel()
        self._timers[script] = self._tasks.start(
            "A question", lapse_later(script.ask.lapses_after_seconds, script.prompt_id)
        )
