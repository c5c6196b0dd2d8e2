"""`bedside understand`: JSON lines through a live turn's orchestrator."""

import contextlib
import json
from collections.abc import AsyncIterator
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from appliance.app.cli.options import (
    TEXT_JOBS,
    CardOption,
    DataOption,
    input_lines,
    run_until_stopped,
    set_up,
)
from appliance.app.daemon.config import Config
from appliance.app.daemon.loading import load_model_pool
from appliance.card.forms.loading import parse_question
from appliance.dialogue.agents.model_pool import ModelPool
from appliance.dialogue.skills.registry import intent_of
from appliance.domain.concern import Concern
from appliance.domain.errors import BedsideError, first_problem
from appliance.domain.reading import MAX_UTTERANCE_CHARACTERS, Context, Route, Urgency
from appliance.domain.tasks import background_tasks
from appliance.language.packs.pack import language_code, load_pack
from appliance.language.understanding.emergency_kinds import KindFinder


class _Utterance(BaseModel):
    lang: str | None = None
    text: str = Field(max_length=MAX_UTTERANCE_CHARACTERS)
    question: Any = None


async def understand_lines(config: Config, lines: AsyncIterator[str]) -> None:
    model_pool, problems, number = load_model_pool(config), [], 0
    async with contextlib.aclosing(model_pool), background_tasks() as tasks:
        if model_pool.local and model_pool.local.trusted_with("route"):
            tasks.start("The LLM", model_pool.run_llm(await model_pool.agents(config.pack)))
            await model_pool.started()
        async for line in lines:
            number += 1
            if not line.strip():
                continue
            try:
                result = await _understood(line, model_pool, config.pack.code)
            except ValueError as error:
                problem = first_problem(error) if isinstance(error, ValidationError) else str(error)
                problems.append(f"line {number}: {problem}")
                result = {"error": problem}
            print(json.dumps(result), flush=True)
    if problems:
        raise BedsideError(
            f"{len(problems)} could not be read, the first at {problems[0]}", "See `bedside understand --help`"
        )


async def _understood(line: str, model_pool: ModelPool, language: str) -> dict[str, Any]:
    utterance = _Utterance.model_validate_json(line)
    language = language_code(utterance.lang or language)
    question = parse_question(utterance.question, 1, language) if utterance.question else None
    agents = await model_pool.agents(load_pack(language))
    reading = await agents.orchestrator.read(utterance.text, Context(question), [])
    concern = agents.reader.concerns.find(utterance.text)
    kind = KindFinder(agents.pack).find(utterance.text, wishes_to_die=concern is Concern.WISH_TO_DIE)
    return {
        "route": Route.STOP if reading.route is Route.PAUSE else reading.route,
        "urgency": reading.need.urgency,
        "affect": reading.affect,
        "value": reading.value if reading.sure else None,
        "concern": concern.kind if concern else None,
        "intent": None if question else await intent_of(utterance.text, agents),
        "request": reading.need.request,
        "emergency": kind if reading.need.urgency is not Urgency.NONE else None,
        "pause": reading.route is Route.PAUSE,
        "decided_by": reading.decided_by,
    }


def understand(card: CardOption = None, data: DataOption = None) -> None:
    """Show how the device reads what a patient says.

    Takes JSON lines, such as {"lang": "en", "text": "Not once.", "question": {"text": "Any falls?", "type": "yes_no"}},
    and prints {"route", "urgency", "affect", "value", "concern"} for each. A line that cannot be read gets {"error"}.
    """
    config = Config.at(card, data)
    set_up(config.model_store, TEXT_JOBS)
    run_until_stopped(understand_lines(config, input_lines()))
