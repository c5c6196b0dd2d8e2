"""Which concerns are taken up, and when. All words have been judged as a call before they come here."""

from dataclasses import replace
from datetime import date
from functools import partial

from appliance.dialogue.concerns.passing_on import ConcernLog, Confidence
from appliance.dialogue.concerns.talk import ConcernTalk
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.conversation.plan import Conversation, Plan
from appliance.dialogue.conversation.reply import Reply
from appliance.domain.concern import Concern
from appliance.domain.moves import Move
from appliance.domain.turn import Completeness, UserTurn
from appliance.language.understanding.intents import asks, without_name
from appliance.records.store.events import EventKind


class Concerns:
    """In talk, a concern takes the turn, so no skill or memory gets its words. In an interview, the answer is first.

    One that came with a call is `waiting` until that call's question has been answered.
    """

    def __init__(self, patient: PatientState) -> None:
        self.log, self._patient = ConcernLog(patient), patient
        self._waiting: Confidence | None = None
        self._in_interviews: dict[Concern, date] = {}

    @property
    def is_waiting(self) -> bool:
        calls = self._patient.calls
        return bool(self._waiting and not (self._waiting.settled.is_set() or calls.emergencies or calls.questions()))

    def take_up(self, conversation: Conversation, plan: Plan) -> Plan:
        """The same plan, or one that talks its concern over."""
        turn = plan.turn
        if turn.need or not (concern := self._concern_in(turn)) or plan.completeness is None:
            return plan
        # A form's alert goes to everyone, and a message to one who may not be told of a danger.
        is_covered = concern is not Concern.MISTREATMENT if turn.asked else not concern.is_always_passed_on
        if plan.passes_on and is_covered:
            return plan
        if not turn.asked or concern is Concern.MISTREATMENT:
            plan.discard()
            return Plan(turn, partial(self._instead, conversation, turn, concern), completeness=Completeness.UNKNOWN)
        # An interview is not broken into twice in a day for the same thing.
        if self._in_interviews.get(concern) == self._patient.now().date() and not concern.is_always_passed_on:
            return plan
        return replace(plan, commit=partial(self._after, conversation, plan, concern), lines=[])

    async def note_beside_call(self, conversation: Conversation, turn: UserTurn) -> None:
        if (concern := self._concern_in(turn)) and not (
            self._patient.calls.emergencies and concern is Concern.MISTREATMENT
        ):
            self._waiting = self._confidence(conversation, turn, concern)
            await self.log.hold(self._waiting)

    def open_waiting(self, conversation: Conversation) -> Reply:
        assert self._waiting
        confidence, self._waiting = self._waiting, None
        then = conversation.restate().lines[-1:] if conversation.asked else []
        return ConcernTalk(self._patient, self.log, conversation, confidence, then).open()

    def _concern_in(self, turn: UserTurn) -> Concern | None:
        """A question about medicine has a skill of its own, and a visitor's troubles are not the patient's."""
        is_question = turn.concern is Concern.MEDICINE and asks(turn.text, self._patient.pack)
        return turn.concern if turn.is_the_patients and not is_question else None

    async def _instead(self, conversation: Conversation, turn: UserTurn, concern: Concern) -> Reply:
        self._patient.last_heard = self._patient.now()
        confidence = self._confidence(conversation, turn, concern)
        if turn.before:  # Its first words were a turn of their own.
            await conversation.redact(turn.before)
        await self.log.hold(confidence)
        then = conversation.restate().lines[-1:] if conversation.asked else []
        return ConcernTalk(self._patient, self.log, conversation, confidence, then).open()

    async def _after(self, conversation: Conversation, plan: Plan, concern: Concern) -> Reply:
        assert plan.commit
        plan.discard()
        reply = await plan.commit()
        self._in_interviews[concern] = self._patient.now().date()
        await self.log.hold(confidence := self._confidence(conversation, plan.turn, concern))
        then = [line for line in reply.lines if not (line.directive and line.directive.move is Move.ACKNOWLEDGE)]
        return ConcernTalk(self._patient, self.log, conversation, confidence, then).open()

    def _confidence(self, conversation: Conversation, turn: UserTurn, concern: Concern) -> Confidence:
        patient, words = self._patient, turn.whole_text
        unnamed = without_name(words, patient.settings.device.name, patient.pack) or words
        event = patient.event(EventKind.CONCERN, replace(turn, text=unnamed), concern=concern)
        return Confidence(concern, event, partial(conversation.redact, words))
