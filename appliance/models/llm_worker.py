"""The child process that holds the LLM. It reads a JSON request a line, and writes the growing text, then a result.

The line `cancel` ends the request in hand early. The process exits when its input closes.
"""

import json
import os
import queue
import sys
import threading
from collections.abc import Sequence
from typing import Any

from llama_cpp import Llama, LlamaState, llama_supports_gpu_offload
from llama_cpp.llama_grammar import LlamaGrammar

from appliance.domain.machine import MODEL_THREADS

_BATCH_TOKENS = 16
_CONTEXT_TOKENS = 2048


class _CancellableLlama(Llama):
    cancelled = threading.Event()

    def eval(self, tokens: Sequence[int]) -> None:
        for start in range(0, len(tokens), _BATCH_TOKENS):
            if self.cancelled.is_set():
                raise InterruptedError("cancelled")
            super().eval(tokens[start : start + _BATCH_TOKENS])


class _Model:
    """Keeps each agent's fixed prompt in memory as read, so that changing agent does not read it again."""

    def __init__(self, path: str) -> None:
        self._llama = _CancellableLlama(
            path,
            n_ctx=_CONTEXT_TOKENS,
            n_batch=_BATCH_TOKENS,
            n_threads=MODEL_THREADS,
            n_threads_batch=MODEL_THREADS,
            n_gpu_layers=-1 if llama_supports_gpu_offload() else 0,
            use_mmap=False,  # The weights are repacked on loading, and a mapping would keep both copies.
            verbose=False,
        )
        self._prefixes: dict[str, LlamaState] = {}
        self._current = ""

    def complete(self, request: dict[str, Any]) -> str:
        agent = request["messages"][0]["content"]
        if agent != self._current:
            if self._current and self._current not in self._prefixes:
                self._prefixes[self._current] = self._llama.save_state()
            if agent in self._prefixes:
                self._llama.load_state(self._prefixes[agent])
            self._current = agent
        schema = request["schema"]
        chunks: Any = self._llama.create_chat_completion(
            request["messages"],
            temperature=0,
            stream=True,
            max_tokens=request["max_tokens"],
            stop=None if schema else ["\n"],
            grammar=LlamaGrammar.from_json_schema(json.dumps(schema), verbose=False) if schema else None,
        )
        text = ""
        for chunk in chunks:
            text += chunk["choices"][0]["delta"].get("content") or ""
            print(json.dumps({"so_far": text}), flush=True)
        return text


def _read(requests: queue.SimpleQueue[str]) -> None:
    for line in sys.stdin:
        if line.strip() == "cancel":
            _CancellableLlama.cancelled.set()
        else:
            _CancellableLlama.cancelled.clear()
            requests.put(line)
    os._exit(0)


def main() -> None:
    os.nice(19)
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_read, args=(requests,), daemon=True).start()
    model = _Model(sys.argv[1])
    while True:
        try:
            result = {"text": model.complete(json.loads(requests.get()))}
        except (InterruptedError, ValueError) as error:  # ValueError: the prompt is longer than the context.
            result = {"error": str(error)}
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
