"""Carries out what the concern policy decides of each turn, and begins the talk about what is left open."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace

from appliance.dialogue.agents.line import Line
from appliance.dialogue.concerns.open_concerns import OpenConcern
from appliance.dialogue.concerns.talk import ConcernTalk
from appliance.dialogue.conversation.ask import Ask, Remark
from appliance.dialogue.conversation.motor_diary import MotorDiary
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.conversation.talk import Script
from appliance.dialogue.session.asks import OpenAsks
from appliance.domain.concern import Concern
from appliance.domain.emergency import EmergencyKind
from appliance.domain.reading import Urgency
from appliance.domain.tasks import contained
from appliance.domain.turn import UserTurn
from appliance.language.understanding.falls import fall_told
from appliance.language.understanding.intents import without_name
from appliance.records.store.events import EventKind
from appliance.safety.concern_policy import Handling, Situation, decide, may_quote

_UNANSWERED_SECONDS, _LOOK_SECONDS = 120.0, 1.0


class Noticing:
    def __init__(self, patient: PatientState, asks: OpenAsks) -> None:
        self._patient, self._concerns, self._asks = patient, patient.concerns, asks
        self._motor_diary = MotorDiary(patient)

    @property
    def is_waiting(self) -> bool:
        return bool(self._next())

    async def take(self, turn: UserTurn, ask: Ask | None, flagged: frozenset[Concern] = frozenset()) -> None:
        """`ask` is the open question. An interview is not broken into twice in a day for the same thing."""
        patient, concerns, today = self._patient, self._concerns, self._patient.now().date()
        with contained("The motor diary"):
            await self._motor_diary.take(turn, ask)
        told = {concern for concern, at in concerns.told_at.items() if turn.asked and at.date() == today}
        told |= {Concern.FALL} if patient.calls.is_about(EmergencyKind.FALL) else set()
        told |= set(turn.concerns) if patient.calls.awaits_reply else set()  # The words themselves go to a caregiver.
        situation = Situation(ask.about if ask else frozenset(), flagged | told, bool(patient.calls.emergencies))
        if not (decided := decide(turn, situation)):
            return
        unnamed = without_name(turn.whole_text, patient.settings.device.name, patient.pack) or turn.whole_text
        patient.last_heard, said = patient.now(), replace(turn, text=unnamed, before="")
        # What is asked about comes last, so that words which hold anything undecided are left for nobody.
        for concern, handling in sorted(decided.items(), key=lambda each: each[1] is Handling.ASK):
            event = patient.event(EventKind.CONCERN, said if may_quote(concern, turn) else UserTurn(), concern=concern)
            if concern is Concern.FALL and event.said:
                is_cry = turn.need.urgency is Urgency.URGENT
                account = fall_told(unnamed, patient.pack, event.at, is_cry=is_cry, in_form=bool(turn.asked))
                event.details["fall"] = account.model_dump(mode="json")
            matter = OpenConcern(concern, event, came_with_call=turn.need.urgency is not Urgency.NONE)
            if handling is Handling.ASK:
                await concerns.hold(matter)
                continue
            is_stored = await concerns.pass_on(matter, alerts=handling is Handling.TELL)
            # The caller may still be on the line, so the warning waits for no other talk.
            warns_now = concern.is_of_strangers and Concern.MISTREATMENT in situation.in_question
            if concern.is_always_passed_on and not (situation.emergency or warns_now):
                concerns.all.append(matter)
                patient.calls.manager.changed()
            elif handling is Handling.TELL and (concern.is_always_passed_on or situation.emergency):
                talk = ConcernTalk(patient, patient.talk(Remark()), [matter])
                self._asks.unsaid += talk.without_asking(is_stored=is_stored)
        await patient.recall_talk()

    async def begin_talk(self) -> list[Line]:
        """Returns what it says before its first question."""
        lines: list[Line] = []
        while matters := self._next():
            talk = self._patient.talk(Remark())
            script = Script(talk, ConcernTalk(self._patient, talk, matters).run)
            try:
                await script.commit()
            finally:
                self._asks.note(script)
            lines += talk.take_lines()
        return lines

    async def settle_overdue(self, write: Callable[[Callable[[], Awaitable[None]]], Awaitable[object]]) -> None:
        """Until cancelled. For those that no talk has taken up in time, or that an emergency has overtaken."""

        def may_lapse(matters: list[OpenConcern]) -> list[OpenConcern]:
            return [each for each in matters if each.concern is not Concern.MISTREATMENT]

        def overdue() -> list[OpenConcern]:
            cut = asyncio.get_running_loop().time() - _UNANSWERED_SECONDS * (not self._patient.calls.emergencies)
            return [each for each in may_lapse(self._untaken()) if each.noticed_at <= cut]

        async def settle() -> None:
            for matter in overdue():
                await self._concerns.lapse(matter)

        while True:
            await self._patient.calls.manager.until(lambda: may_lapse(self._concerns.all))
            await asyncio.sleep(_LOOK_SECONDS)
            if overdue():
                await write(settle)

    def _untaken(self) -> list[OpenConcern]:
        """A message may carry the words, and any concern in them waits for it. The question about harm does not."""
        asks = [script.ask for script in self._asks.scripts if script.ask]
        in_question = {concern for ask in asks for concern in ask.about}
        carried = {id_ for script in self._asks.scripts for id_ in script.talk.carries}
        return [
            each
            for each in self._concerns.all
            if not any(each.concern.talk_rank == concern.talk_rank for concern in in_question)
            and (each.concern is Concern.WISH_TO_DIE or not (each.event.said and each.event.said.id in carried))
        ]

    def _next(self) -> list[OpenConcern]:
        """The gravest that can be talked over together, unless a graver talk is going on. One put off comes last."""
        patient, asks = self._patient, [script.ask for script in self._asks.scripts if script.ask]
        under_way = min((concern.talk_rank for ask in asks for concern in ask.about), default=len(Concern))
        due = [each for each in self._untaken() if each.is_due(patient.now())]
        fresh = [each for each in due if not each.talks]
        if fresh or patient.hushed or patient.agenda.is_quiet or any(ask.about for ask in asks):
            due = fresh
        gravest = min((each.concern.talk_rank for each in due), default=under_way)
        return [each for each in due if each.concern.talk_rank == gravest < under_way]
