"""An LLM's reply, handed over a sentence at a time as each is finished and passes a guard."""

import asyncio
from collections.abc import Callable

from appliance.dialogue.agents.asking import ask
from appliance.domain.interview import AgentCall
from appliance.language.packs.pack import Pack
from appliance.language.sentences import sentences, speakable
from appliance.models.llm import Llm, Request

_MOST_DROPPED = 2


class SentenceStream:
    """Each of `drafts` gets a sentence, or None. Cancelling one frees the model, and a question ends the reply."""

    def __init__(
        self,
        llm: Llm,
        request: Request,
        count: int,
        objection: Callable[[str], str | None],
        pack: Pack,
        calls: list[AgentCall],
    ) -> None:
        self._objection, self._pack = objection, pack
        self._verdicts: list[str] = []
        self._calls = calls
        self.drafts: list[asyncio.Future[str | None]] = [
            asyncio.get_running_loop().create_future() for _ in range(count)
        ]
        self._task = asyncio.create_task(self._write(llm, request))
        for draft in self.drafts:
            draft.add_done_callback(lambda done: self._end() if done.cancelled() else None)

    async def _write(self, llm: Llm, request: Request) -> None:
        try:
            if call := await ask(llm, "companion", request, self._calls, self._take):
                self._take(call.output, whole=True)
                call.verdict = "; ".join(self._verdicts) or "dropped: empty"
        finally:
            self._end()

    def _take(self, text: str, *, whole: bool = False) -> None:
        found = sentences(speakable(text), self._pack)
        # A full stop may yet turn out to be "Dr." or "2.5", but a question mark is an end.
        finished = found if whole or text.rstrip().endswith(("?", "!")) else found[:-1]
        for sentence in finished[len(self._verdicts) :]:
            if (draft := next((draft for draft in self.drafts if not draft.done()), None)) is None:
                return
            reason = self._objection(sentence)
            self._verdicts.append(f"dropped: {reason}" if reason else "passed")
            self._calls[-1].verdict = "; ".join(self._verdicts)
            if not reason:
                draft.set_result(sentence)
            dropped = len(self._verdicts) - self._verdicts.count("passed")
            if sentence.endswith("?") or dropped >= _MOST_DROPPED or self.drafts[-1].done():
                self._end()

    def _end(self) -> None:
        for draft in self.drafts:
            if not draft.done():
                draft.set_result(None)
        if self._task is not asyncio.current_task():
            self._task.cancel()
