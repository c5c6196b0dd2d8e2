"""While a programme is running, words in a voice that cannot be told wait for a yes to "Was that you?"."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from appliance.dialogue.agents.line import Line
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.conversation.plan import Conversation, Plan
from appliance.dialogue.conversation.reply import Reply
from appliance.domain.turn import Completeness, UserTurn, Voice
from appliance.language.understanding.agreement import agrees
from appliance.language.understanding.intents import without_name


class SpeakerCheck:
    """A no counts as silence, so that a programme cannot keep a question open for ever."""

    def __init__(self, patient: PatientState, prepare: Callable[[Conversation, UserTurn], Awaitable[Plan]]) -> None:
        self._patient, self._prepare = patient, prepare
        self._held: tuple[Conversation, UserTurn] | None = None

    async def prepare(self, conversation: Conversation, turn: UserTurn) -> Plan:
        pack, held = self._patient.pack, self._held_for(conversation)
        if turn.is_the_programmes:
            return Plan(turn, completeness=None)
        if held and turn.transcribed:
            agreed = agrees(turn.text, pack) if turn.text else False
            if agreed is not None and turn.voice is not Voice.OTHER:
                meant = replace(held, voice=Voice.PATIENT) if agreed else UserTurn(transcribed=True)
                plan = await self._prepare(conversation, meant)
                return self._releasing(replace(plan, turn=turn, completeness=Completeness.WHOLE, teaches_voice=False))
        is_named = without_name(turn.text, self._patient.settings.device.name, pack) is not None
        if not (turn.text and turn.in_programme and turn.voice is Voice.UNKNOWN) or is_named:
            return self._releasing(await self._prepare(conversation, turn))
        if held:
            return Plan(turn, completeness=None)
        lines = [Line(pack.phrases["was_that_you"][0])]
        return Plan(turn, partial(self._hold, conversation, turn, lines), lines, Completeness.LIKELY)

    def _held_for(self, conversation: Conversation) -> UserTurn | None:
        if self._held and self._held[0] is conversation and self._held[1].prompt_id == conversation.prompt_id:
            return self._held[1]
        return None

    async def _hold(self, conversation: Conversation, turn: UserTurn, lines: list[Line]) -> Reply:
        self._held = conversation, turn
        return Reply(lines)

    def _releasing(self, plan: Plan) -> Plan:
        async def release(commit: Callable[[], Awaitable[Reply]]) -> Reply:
            self._held = None
            return await commit()

        return replace(plan, commit=partial(release, plan.commit)) if plan.commit else plan
