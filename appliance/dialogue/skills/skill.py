"""What a skill is: it declares what starts it, and brings its own phrases and state. See docs/architecture.md."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import IntEnum, auto
from functools import partial
from typing import ClassVar, TypeAlias

from appliance.dialogue.agents.companion import Background
from appliance.dialogue.agents.line import Line
from appliance.dialogue.agents.phrasing import Phrasing
from appliance.dialogue.agents.team import Agents
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.schedule.agenda import Agenda
from appliance.domain.form import Kind
from appliance.domain.interview import AgentCall
from appliance.domain.reading import Affect
from appliance.domain.turn import UserTurn
from appliance.language.packs.pack import Pack
from appliance.language.understanding.agreement import agrees
from appliance.language.words import spoken
from appliance.records.store.talk import Exchange

Effect: TypeAlias = Callable[[], Awaitable[object]]
FollowUp: TypeAlias = Callable[["SkillContext"], "Response | None"]


@dataclass
class Response:
    """What to say, and what it means for the talk. `route` names it in the trace."""

    route: str
    lines: list[Line]
    follow_up: FollowUp | None = None  # It ends on a question, and this gets the next words first.
    expects: Kind = Kind.YES_NO  # Of that question.
    awaits_name: bool = False
    keeps_question: bool = False  # An earlier question stays open.
    when_heard: Effect | None = None  # Once it has been said to its end.
    form: str | None = None  # An interview on this form begins instead.
    ends: bool = False
    whole: bool = False  # No more words can be coming.
    remembered: bool = False  # The words tell something of the patient.
    logged: bool = True
    passes_on: bool = False  # The words are on their way to a caregiver.
    before_call: int = 0  # So many of its lines are still said if the same words draw "Shall I call someone?".


@dataclass
class SkillContext:
    """One remark, without the device's name. Nothing may change until it is committed, which runs the `effects`."""

    turn: UserTurn
    intent: str | None
    affect: Affect
    agents: Agents
    phrasing: Phrasing
    now: datetime
    device_name: str
    history: Sequence[Exchange]
    recall: Callable[[str], Awaitable[Background]]
    clock_is_sure: bool
    agenda: Agenda | None = None
    helper: str | None = None  # Whom the device can offer to ask, and how.
    ask_helper: Callable[[str], Awaitable[object]] | None = None
    phrases_used: Counter[str] = field(default_factory=Counter)
    calls: list[AgentCall] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.turn.text

    @property
    def pack(self) -> Pack:
        return self.agents.pack

    def say(self, key: str, **fields: object) -> list[Line]:
        return [Line(self.phrasing.phrase(key, **fields))]

    @property
    def words(self) -> str:
        return spoken(self.text, self.pack)

    def offering_helper(self, response: Response, key: str) -> Response:
        """With the question `key`, to which a yes asks a caregiver for the patient."""
        if not self.helper:
            return response
        lines = response.lines + self.say(key, name=self.helper)
        return replace(response, lines=lines, follow_up=partial(_ask_helper, self.text))


def _ask_helper(about: str, context: SkillContext) -> Response | None:
    if (agreed := agrees(context.text, context.pack)) and context.ask_helper:
        context.effects.append(partial(context.ask_helper, f"{about} {context.text}"))
        return Response("request", [], ends=True)  # News of the alert is the reply.
    return None if agreed is None else Response("no", context.say("left_as_is"))


class Priority(IntEnum):
    MEDICINE = auto()
    URGENT_MESSAGE = auto()  # These two are spoken even while help is on its way.
    REMINDER = auto()
    INVITATION = auto()
    MESSAGE = auto()
    CHECK_IN = auto()
    CHAT = auto()


@dataclass(frozen=True)
class ProactivePrompt:
    """Something to say unasked."""

    priority: Priority
    open: Callable[[SkillContext], Response]


class Skill:
    """`intents` name its cues in the packs, first match first. `commands` are those that "I forget…" must not start."""

    intents: ClassVar[tuple[str, ...]] = ()
    commands: ClassVar[tuple[str, ...]] = ()

    async def respond(self, context: SkillContext) -> Response | None:
        """None leaves the remark to the next skill."""
        return None


class PatientSkill(Skill):
    """One that needs a patient's records, or may speak first. Each patient has their own."""

    def __init__(self, patient: PatientState) -> None:
        self.patient = patient

    async def load(self) -> None:
        """Reads its state, at the start."""

    def due(self) -> ProactivePrompt | None:
        return None
