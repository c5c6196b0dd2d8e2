"""ELARA's four routes."""

import asyncio
import json
import time
from collections.abc import AsyncIterator

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from appliance.dialogue.agents.talk_guard import language_of
from appliance.language.packs.pack import Pack, load_pack
from appliance.web import elara_shapes as shapes
from appliance.web.access import Anyone
from appliance.web.dependencies import Backend, BackendDep, Held
from appliance.web.elara_turn import ClientTurn, analysed

router = APIRouter(tags=["ELARA"])


@router.get("/health")
async def health() -> dict[str, str]:
    return {"status": "ok", "service": "ELARA Unified", "version": "2.1.0"}


@router.post("/chat")
async def chat(asked: shapes.ChatRequest, backend: BackendDep, held: Held, _: Anyone) -> shapes.ChatResponse:
    turn = await _begun(asked, backend, held)
    async for _sentence in turn.sentences():
        pass
    return turn.response()


@router.post("/chat/stream", response_class=StreamingResponse)
async def chat_stream(asked: shapes.ChatRequest, backend: BackendDep, held: Held, _: Anyone) -> StreamingResponse:
    """Server-sent events: a `token` for each sentence that passed the guard, then `done` with the whole response."""
    turn = await _begun(asked, backend, held)

    async def events() -> AsyncIterator[str]:
        space = ""
        async for sentence in turn.sentences():
            yield f"data: {json.dumps({'token': space + sentence})}\n\n"
            space = " "
        yield f"data: {json.dumps({'done': True} | turn.response().model_dump(mode='json'))}\n\n"

    return StreamingResponse(events(), media_type="text/event-stream")


@router.post("/analyse")
async def analyse(asked: shapes.AnalyseRequest, backend: BackendDep, _: Anyone) -> shapes.AnalyseResponse:
    started, said = time.perf_counter(), [turn.text for turn in asked.conversation_window.turns if turn.role == "user"]
    agents = await backend.services.model_pool.guest_agents(_pack_for("".join(said[-1:]), backend))
    async with backend.precedence.turn():
        analysis = await analysed(backend, agents, asked.session_id, said, asked.current_config, asked)
    mood, smoothed, tuned = analysis.mood, analysis.smoothed, analysis.tuned
    return shapes.AnalyseResponse(
        session_id=asked.session_id,
        processing_time_ms=round((time.perf_counter() - started) * 1000),
        inferred_state=shapes.InferredState(
            affect=smoothed.affect,
            confidence=round(smoothed.confidence, 3),
            context_id=analysis.context_id,
            signals_used=list(mood.signals),
            escalation_rule_applied=smoothed.rule,
        ),
        config_delta=shapes.ConfigDelta(
            apply=bool(analysis.changes),
            changes=analysis.changes,
            reason=f"{smoothed.affect}: {tuned.choice.action.name}",
        ),
        bandit_context=shapes.BanditContext(context_id=analysis.context_id, action_id=tuned.choice.action),
        diagnostics=shapes.AnalyseDiagnostics(
            sentiment_score=mood.sentiment,
            repetition_score=round(mood.repetition, 3),
            confusion_score=round(mood.confusion, 3),
            sadness_score=round(mood.sadness, 3),
            ucb_scores=[round(score, 4) for score in tuned.scores],
            reward_applied=tuned.reward,
        ),
    )


def _pack_for(text: str, backend: Backend) -> Pack:
    return language_of(text, load_pack(backend.services.settings.patient.language))


async def _begun(asked: shapes.ChatRequest, backend: Backend, held: Held) -> ClientTurn:
    pack = _pack_for(asked.message, backend)
    agents = await backend.services.model_pool.client_agents(pack, asked.backend, asked.model)
    if not await asyncio.to_thread(agents.reader.needs.find, asked.message):  # A call never queues.
        await held.enter_async_context(backend.precedence.turn())
    turn = ClientTurn(backend, agents, asked.message, asked.state or shapes.State())
    held.callback(turn.abandon)
    await turn.begin()
    return turn
