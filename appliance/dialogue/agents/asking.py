"""Asking the LLM on an agent's behalf, with the whole exchange kept for the trace."""

import time
from collections.abc import Callable
from typing import Any

import json_repair

from appliance.domain.interview import AgentCall
from appliance.language.packs.pack import Prompt
from appliance.models.llm import Llm, LlmError, Request

_LONGEST_FIELD = 400
_MAX_TOKENS = 28


def request_for(prompt: Prompt, job: str, schema: dict[str, Any] | None = None, **fields: str) -> Request:
    return Request([*opening(prompt), user_message(prompt, fields)], _MAX_TOKENS, schema, job)


def opening(prompt: Prompt) -> list[dict[str, str]]:
    """The fixed text comes first, so that it stays in the model's cache."""
    messages = [{"role": "system", "content": prompt.system}]
    for example in prompt.examples:
        messages += [user_message(prompt, example), {"role": "assistant", "content": example["reply"]}]
    return messages


def user_message(prompt: Prompt, fields: dict[str, str]) -> dict[str, str]:
    texts = {name: as_text(text) for name, text in fields.items()}
    texts["task"] = prompt.tasks.get(fields.get("task", ""), "")
    return {"role": "user", "content": prompt.request.format_map(texts).strip()}


def as_text(text: str) -> str:
    """One line with no angle brackets, so that people's words can forge neither a field nor a control token."""
    return " ".join(text.replace("<", " ").replace(">", " ").split())[:_LONGEST_FIELD]


def json_in(output: str) -> dict[str, Any]:
    """A server without a grammar may wrap it in prose or fences, or leave it unclosed."""
    found = json_repair.loads(output)
    return found if isinstance(found, dict) else {}


async def ask(
    llm: Llm, agent: str, request: Request, calls: list[AgentCall], on_text: Callable[[str], None] | None = None
) -> AgentCall | None:
    """None when the model failed. The caller sets the verdict on what it returned."""
    call = AgentCall(agent, llm.name, request.messages, verdict="too late")
    calls.append(call)

    def note(text: str) -> None:
        call.output = text
        if on_text:
            on_text(text)

    started = time.perf_counter()
    try:
        call.output = await llm.complete(request, note if on_text else None)
    except LlmError as error:
        call.verdict = f"failed: {error}"
        return None
    finally:
        call.milliseconds = round((time.perf_counter() - started) * 1000)
    return call
