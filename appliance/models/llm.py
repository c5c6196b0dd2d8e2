"""The LLM, in a supervised child process: its crash or hang costs the device nothing but its sentences."""

import asyncio
import contextlib
import json
import logging
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Protocol

log = logging.getLogger(__name__)

READ_AHEAD = "read_ahead"  # A job that only fills the local model's cache.

_WARM_UP_SECONDS = 300.0
_LONGEST_RESTART_DELAY = 300.0


class LlmError(Exception):
    pass


@dataclass(frozen=True)
class Request:
    """One that `yields` is dropped, with an LlmError, as soon as one that does not is waiting."""

    messages: list[dict[str, str]]
    max_tokens: int
    schema: dict[str, Any] | None = None
    job: str = ""
    yields: bool = False


class Llm(Protocol):
    name: str

    def trusted_with(self, job: str) -> bool: ...

    async def complete(self, request: Request, on_text: Callable[[str], None] | None = None) -> str:
        """`on_text` gets the whole text so far. Raises LlmError at once when the model is not there. Safe to cancel."""
        ...


class Yielding:
    """The same model, for someone who comes after the patient at the bedside."""

    def __init__(self, llm: Llm) -> None:
        self.name, self._llm = llm.name, llm

    def trusted_with(self, job: str) -> bool:
        return self._llm.trusted_with(job)

    async def complete(self, request: Request, on_text: Callable[[str], None] | None = None) -> str:
        return await self._llm.complete(replace(request, yields=True), on_text)


@dataclass(frozen=True, eq=False)
class _Errand:
    request: Request
    result: asyncio.Future[str]
    on_text: Callable[[str], None] | None


def worker_command(model_file: str) -> list[str]:
    return [sys.executable, "-P", "-m", "appliance.models.llm_worker", model_file]


class LocalLlm:
    def __init__(self, name: str, command: Sequence[str], jobs: frozenset[str], hang_seconds: float = 30.0) -> None:
        self.name = name
        self.ready = asyncio.Event()
        self.tried = asyncio.Event()  # The first start has succeeded or failed.
        self._command = command
        self._jobs = jobs
        self._hang_seconds = hang_seconds
        self._waiting: asyncio.Queue[_Errand] = asyncio.Queue()
        self._yielding: set[asyncio.Future[str]] = set()

    def trusted_with(self, job: str) -> bool:
        return job in self._jobs

    def give_way(self) -> None:
        for result in list(self._yielding):
            _settle(result, {"error": "it gave way to the patient"})

    async def complete(self, request: Request, on_text: Callable[[str], None] | None = None) -> str:
        await self.tried.wait()
        if not self.ready.is_set():
            raise LlmError("the model is not running")
        result: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        if request.yields:
            self._yielding.add(result)
            result.add_done_callback(self._yielding.discard)
        else:
            self.give_way()
        self._waiting.put_nowait(_Errand(request, result, on_text))
        return await result

    async def run(self, warm_ups: Sequence[Request]) -> None:
        """Keeps the child alive until cancelled. `warm_ups` put the agents' fixed prompts in its cache."""
        delay = 1.0
        while True:
            try:
                await self._serve(warm_ups)
            except (OSError, ValueError, LlmError) as error:
                reason = "it hung" if isinstance(error, TimeoutError) else error
                log.warning("Lost the LLM (%s). Using built-in phrases; restarting it in %d s.", reason, delay)
            await asyncio.sleep(delay)
            delay = min(delay * 2, _LONGEST_RESTART_DELAY)

    async def _serve(self, warm_ups: Sequence[Request]) -> None:
        pipe = asyncio.subprocess.PIPE
        # Its own process group, so that Ctrl-C reaches only the daemon.
        child = await asyncio.create_subprocess_exec(
            *self._command, stdin=pipe, stdout=pipe, stderr=asyncio.subprocess.DEVNULL, process_group=0
        )
        assert child.stdin
        stdin = child.stdin
        try:
            for request in warm_ups:
                await _exchange(child, request, _WARM_UP_SECONDS)
            self.ready.set()
            self.tried.set()
            while True:
                errand = await self._waiting.get()
                if (result := errand.result).done():
                    continue
                result.add_done_callback(cancel := lambda _: stdin.write(b"cancel\n"))
                reply = {"error": "the model stopped"}
                try:
                    reply = await _exchange(child, errand.request, self._hang_seconds, errand.on_text)
                finally:
                    result.remove_done_callback(cancel)
                    _settle(result, reply)
        finally:
            self.ready.clear()
            self.tried.set()
            while not self._waiting.empty():
                _settle(self._waiting.get_nowait().result, {"error": "the model stopped"})
            with contextlib.suppress(ProcessLookupError):
                child.kill()
            await child.wait()


async def _exchange(
    child: asyncio.subprocess.Process, request: Request, seconds: float, on_text: Callable[[str], None] | None = None
) -> dict[str, str]:
    """It has hung when it writes nothing for `seconds`."""
    assert child.stdin and child.stdout
    child.stdin.write(json.dumps(asdict(request)).encode() + b"\n")
    while True:
        async with asyncio.timeout(seconds):
            if not (line := await child.stdout.readline()):
                raise LlmError(f"it exited with status {await child.wait()}")
        if "so_far" not in (reply := dict(json.loads(line))):
            return reply
        if on_text:
            on_text(reply["so_far"])


def _settle(result: asyncio.Future[str], reply: dict[str, str]) -> None:
    if result.done():
        return
    if "text" in reply:
        result.set_result(reply["text"])
    else:
        result.set_exception(LlmError(reply["error"]))
