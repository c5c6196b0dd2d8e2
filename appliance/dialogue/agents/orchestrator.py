"""Routes what the patient said: rules and examples first, and a trusted LLM where those are unsure."""

import asyncio
import contextlib
from dataclasses import replace

from appliance.dialogue.agents.asking import ask, json_in, request_for
from appliance.domain.interview import AgentCall
from appliance.domain.reading import Context, Reading, Route
from appliance.language.packs.pack import Pack
from appliance.language.understanding.reader import Reader
from appliance.models.llm import Llm, Request

_ROUTES = [route.value for route in Route if route not in (Route.PAUSE, Route.CORRECTION)]
_SCHEMA = {
    "type": "object",
    "properties": {"route": {"enum": _ROUTES}},
    "required": ["route"],
    "additionalProperties": False,
}
_WAIT_SECONDS = 2.0


class Orchestrator:
    def __init__(self, reader: Reader, pack: Pack, llm: Llm | None) -> None:
        self._reader = reader
        self._prompt = pack.prompts["orchestrator"]
        self._llm = llm if llm and llm.trusted_with("route") else None

    def warm_ups(self) -> list[Request]:
        return [request_for(self._prompt, "route", _SCHEMA, question="", answer="")] if self._llm else []

    async def read(self, text: str, context: Context, calls: list[AgentCall], *, is_private: bool = False) -> Reading:
        reading = await asyncio.to_thread(self._reader.read, text, context)
        if self._llm is None or is_private or reading.need or reading.decided_by in ("rules", "examples"):
            return reading
        question = context.question.text if context.question else ""
        request, call = request_for(self._prompt, "route", _SCHEMA, question=question, answer=text), None
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_WAIT_SECONDS):
                call = await ask(self._llm, "orchestrator", request, calls)
        if call is None:
            return reading
        if (named := json_in(call.output).get("route")) not in _ROUTES:
            call.verdict = "not a route"
            return reading
        call.verdict, route = "passed", Route(str(named))
        # The model never gives a value, and its "stop" is confirmed with the patient.
        reading = replace(reading, route=route, gap=None, sure=route is not Route.STOP, decided_by="llm")
        return self._reader.as_answer(text, context, reading) if route is Route.ANSWER else reading
