"""The fields that ELARA's clients send and expect."""

import secrets
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, Field, StringConstraints

from appliance.dialogue.adaptation.actions import Action
from appliance.dialogue.adaptation.smoother import WINDOW
from appliance.domain.reading import MAX_UTTERANCE_CHARACTERS, Affect
from appliance.domain.style import Style

Text: TypeAlias = Annotated[str, StringConstraints(max_length=MAX_UTTERANCE_CHARACTERS)]
Label: TypeAlias = Annotated[str, StringConstraints(max_length=200)]
Window: TypeAlias = Annotated[list[Affect], Field(max_length=WINDOW)]
Count: TypeAlias = Annotated[int, Field(ge=0, lt=2**53)]


class Tracking(BaseModel):
    previous_affect: Affect | None = None
    previous_action_id: Action | None = None
    previous_context_id: int | None = None
    previous_config: Style | None = None
    affect_window: Window | None = None


class ChatMessage(BaseModel):
    role: Label
    content: Text
    timestamp: Label | None = None


class State(BaseModel):
    session_id: Label = Field(default_factory=lambda: f"elara-{secrets.token_hex(4)}")
    interaction_count: Count = 0
    consecutive_distress_turns: Count = 0
    config: Style = Style()
    bandit: Tracking = Tracking()
    history: list[ChatMessage] = []


class ChatRequest(BaseModel):
    message: Text
    state: State | None = None
    backend: Label | None = None
    model: Label | None = None


class Diagnostics(BaseModel):
    affect: Affect
    confidence: float
    signals_used: list[str]
    config_changes: dict[str, Any]
    reward_applied: float | None
    ucb_action_id: int
    ucb_scores: list[float]
    escalation_rule: str | None
    distress_turns: int
    caregiver_alert: bool
    immediate_reward_applied: bool


class ChatResponse(BaseModel):
    reply: str
    state: State
    diagnostics: Diagnostics


class WindowTurn(BaseModel):
    role: Literal["user", "agent"]
    text: Text


class ConversationWindow(BaseModel):
    turns: list[WindowTurn] = Field(default=[], max_length=50)


class AnalyseRequest(Tracking):
    """Versions 1.0 and 1.1."""

    session_id: Label
    conversation_window: ConversationWindow = ConversationWindow()
    current_config: Style = Style()


class InferredState(BaseModel):
    affect: Affect
    confidence: float
    context_id: int
    signals_used: list[str]
    escalation_rule_applied: str | None


class ConfigDelta(BaseModel):
    apply: bool
    changes: dict[str, Any]
    reason: str


class BanditContext(BaseModel):
    context_id: int
    action_id: int


class AnalyseDiagnostics(BaseModel):
    sentiment_score: float
    repetition_score: float
    confusion_score: float
    sadness_score: float
    ucb_scores: list[float]
    reward_applied: float | None
    total_tries: int = 0


class AnalyseResponse(BaseModel):
    schema_version: str = "1.1"
    session_id: str
    processing_time_ms: int
    inferred_state: InferredState
    config_delta: ConfigDelta
    bandit_context: BanditContext
    diagnostics: AnalyseDiagnostics
