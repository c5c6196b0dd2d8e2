"""One turn for an ELARA client. It has its own learning, and sees nothing of any patient."""

import asyncio
import contextlib
import time
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from datetime import UTC
from functools import partial
from typing import Any

from appliance.dialogue.adaptation.bandit import Bandit, context_id
from appliance.dialogue.adaptation.manner import Wish
from appliance.dialogue.adaptation.smoother import WINDOW, Smoothed, smooth
from appliance.dialogue.adaptation.tuning import Choice, Tuned, tune
from appliance.dialogue.agents.companion import EXCHANGES, Background
from appliance.dialogue.agents.line import Line
from appliance.dialogue.agents.phrasing import Phrasing
from appliance.dialogue.agents.team import Agents
from appliance.dialogue.conversation.ask import Remark, read_answer
from appliance.dialogue.conversation.talk import Script, Talk
from appliance.dialogue.session.session import DISTRESSED_TURNS
from appliance.dialogue.skills.registry import respond, stateless_skills, understand
from appliance.domain import clock
from appliance.domain.errors import BedsideError
from appliance.domain.reading import Affect, Mood, Need
from appliance.domain.style import PACES, Style
from appliance.domain.turn import UserTurn
from appliance.language.sentences import sentences
from appliance.language.understanding.people import People
from appliance.records.store.retention import ELARA_PREFIX
from appliance.records.store.talk import Exchange
from appliance.safety.assessor import Assessor
from appliance.web.dependencies import Backend
from appliance.web.elara_shapes import ChatMessage, ChatResponse, Diagnostics, State, Tracking

_BANDIT = "bandit"
_DRAFT_SECONDS, _MOST_SCRIPTS = 10.0, 200
_KEPT_CHARACTERS = 2000  # Of each message, so that the echoed state stays under the limit on a body.
_PACE_STEPS: dict[str | None, int] = {Wish.SLOWER: -1, Wish.FASTER: 1}


@dataclass(frozen=True)
class Analysis:
    need: Need
    mood: Mood
    smoothed: Smoothed
    tuned: Tuned

    @property
    def context_id(self) -> int:
        return context_id(self.smoothed.affect, self.tuned.choice.style)

    @property
    def changes(self) -> dict[str, Any]:
        return {key: value for key, value in self.tuned.style if value != getattr(self.tuned.choice.style, key)}


async def analysed(
    backend: Backend, agents: Agents, session: str, said: list[str], style: Style, last: Tracking
) -> Analysis:
    """`said` is the user's turns, ending with this one."""
    *earlier, text = said or [""]
    need, mood = await asyncio.to_thread(agents.reader.needs.find, text), await agents.mood(text, earlier)
    smoothed, owner, bandit, choice = (
        smooth(mood, len(text.split()), last.affect_window or ()),
        ELARA_PREFIX + session,
        Bandit(),
        None,
    )
    if last.previous_affect and last.previous_action_id is not None:
        choice = Choice(
            affect=last.previous_affect, style=last.previous_config or style, action=last.previous_action_id
        )
    with contextlib.suppress(BedsideError):  # With no records, it talks on and learns nothing.
        bandit = Bandit.model_validate_json(await backend.records.load_state(owner, _BANDIT) or "{}")
    tuned = tune(bandit, choice, smoothed, style, thanked=mood.thanks, exploring=not need)
    if choice:
        with contextlib.suppress(BedsideError):
            await backend.records.save_state(owner, _BANDIT, bandit.model_dump_json())
    return Analysis(need, mood, smoothed, tuned)


class ClientTurn:
    """Take all its `sentences`, then its `response`."""

    def __init__(self, backend: Backend, agents: Agents, message: str, state: State) -> None:
        self._backend, self._agents, self._message, self._state = backend, agents, message, state
        self._spoken: list[str] = []
        self._lines: list[Line] = []
        self._nobody = People({}, (), agents.pack)

    async def begin(self) -> None:
        """As at the bedside, but that a call or a grave concern can only be flagged to the client."""
        state, agents, name = self._state, self._agents, self._backend.services.settings.device.name
        turn = await asyncio.to_thread(
            Assessor(agents.reader, agents.pack, name, self._nobody).assess, UserTurn(self._message.strip())
        )
        earlier = [each.content for each in state.history if each.role == "user"]
        remark = await understand(replace(turn, concerns=()), agents, name, earlier)
        said = [*earlier, remark.turn.text]
        analysis = await analysed(self._backend, agents, state.session_id, said, state.config, state.bandit)
        grave = [concern for concern in turn.concerns if concern.is_always_passed_on]
        self._analysis, self._is_flagged = analysis, bool(turn.need or grave)
        talk = self._talk(remark)
        if self._is_flagged:
            talk.lines = [line for concern in grave[:1] for line in talk.phrase(f"concern_{concern}")]
            self._lines = [*talk.lines, Line(agents.pack.news["client_only"])]
        elif step := _PACE_STEPS.get(remark.intent):
            pace = PACES[max(0, min(PACES.index(state.config.pace) + step, len(PACES) - 1))]
            style = analysis.tuned.style.model_copy(update={"pace": pace})
            self._analysis = replace(analysis, tuned=replace(analysis.tuned, style=style))
            self._lines = talk.phrase(remark.intent or "" if pace != state.config.pace else "at_limit")
        else:
            self._lines = await self._reply(talk)

    def _talk(self, remark: Remark) -> Talk:
        state, pack, style = self._state, self._agents.pack, self._analysis.tuned.style
        pairs = zip(state.history, state.history[1:], strict=False)
        history = [Exchange(a.content, b.content) for a, b in pairs if a.role == "user" != b.role][-EXCHANGES:]
        # The state has no room for which phrases were used, so the count of turns varies them.
        phrasing = Phrasing(pack, "", Counter(dict.fromkeys(pack.talk.phrases, state.interaction_count)), style)

        async def recall(_: str) -> Background:
            return Background(style, history)

        name = self._backend.services.settings.device.name
        return Talk(remark, self._agents, phrasing, clock.local_now, name, history, recall, clock.is_confirmed())

    async def _reply(self, talk: Talk) -> list[Line]:
        """A skill's question waits in memory for the client's very next turn."""
        state, scripts, script = self._state, self._backend.client_scripts, None
        count, until, waiting = scripts.pop(state.session_id, (0, 0.0, None))
        if waiting and waiting.ask and count == state.interaction_count and time.monotonic() < until:
            await waiting.answer(
                await asyncio.to_thread(
                    read_answer, waiting.ask, talk.remark, self._agents.reader.replies, self._nobody
                )
            )
            script = None if waiting.talk.passed else waiting
        if not script:
            await (script := Script(talk, partial(respond, stateless_skills()))).commit()
        if ask := script.ask:
            scripts[state.session_id] = state.interaction_count + 1, time.monotonic() + ask.lapses_after_seconds, script
            for oldest in list(scripts)[:-_MOST_SCRIPTS]:
                del scripts[oldest]
        return script.talk.take_lines() + (ask.lines if ask else [])

    def abandon(self) -> None:
        """Frees the model."""
        for line in self._lines:
            line.discard()

    async def sentences(self) -> AsyncIterator[str]:
        for line in self._lines:
            for sentence in sentences(await line.words(_DRAFT_SECONDS), self._agents.pack):
                self._spoken.append(sentence)
                yield sentence

    def response(self) -> ChatResponse:
        state, analysis, reply = self._state, self._analysis, " ".join(self._spoken)
        affect, tuned, now = analysis.smoothed.affect, analysis.tuned, clock.local_now().astimezone(UTC).isoformat()
        distress = 0 if affect is Affect.CALM else state.consecutive_distress_turns + 1
        exchange = [
            ChatMessage(role=role, content=text[:_KEPT_CHARACTERS], timestamp=now)
            for role, text in (("user", self._message), ("assistant", reply))
        ]
        tracking = Tracking(
            previous_affect=affect,
            previous_action_id=tuned.choice.action,
            previous_context_id=analysis.context_id,
            previous_config=state.config,
            affect_window=[*(state.bandit.affect_window or ()), affect][-WINDOW:],
        )
        changes = {"interaction_count": state.interaction_count + 1, "consecutive_distress_turns": distress}
        history = [*state.history, *exchange][-2 * EXCHANGES :]
        return ChatResponse(
            reply=reply,
            state=state.model_copy(update=changes | {"config": tuned.style, "bandit": tracking, "history": history}),
            diagnostics=Diagnostics(
                affect=affect,
                confidence=round(analysis.smoothed.confidence, 3),
                signals_used=list(analysis.mood.signals),
                config_changes=analysis.changes,
                reward_applied=tuned.reward,
                ucb_action_id=tuned.choice.action,
                ucb_scores=[round(score, 4) for score in tuned.scores],
                escalation_rule=analysis.smoothed.rule,
                distress_turns=distress,
                caregiver_alert=self._is_flagged or distress >= DISTRESSED_TURNS,
                immediate_reward_applied=analysis.mood.thanks and tuned.reward is not None,
            ),
        )
