"""Writes one interview's record as it grows."""

import asyncio
import logging
from itertools import count
from pathlib import Path

from appliance.dialogue.conversation.patient_state import PatientState
from appliance.domain.errors import BedsideError
from appliance.domain.interview import Interview, Speaker, Trace, Turn
from appliance.domain.reading import Urgency
from appliance.domain.turn import UserTurn
from appliance.domain.utterance import Utterance, Voice
from appliance.records.reports.copies import copy_reports, export_interview

log = logging.getLogger(__name__)

_RETRY_SECONDS = 30.0


class Journal:
    """What cannot be written now (a full disk, say) is reported, kept, and written as soon as it can be."""

    def __init__(self, patient: PatientState, interview: Interview, next_number: int) -> None:
        self.interview = interview
        self.turns: dict[int, Turn] = {}
        self.traces: dict[int, Trace] = {}
        self.utterances: dict[str, Utterance] = {}
        self.failure: BedsideError | None = None
        self.report: Path | None = None
        self.is_unreported = False
        self._records, self._folders, self._tasks = patient.records, patient.reports, patient.tasks
        self._numbers, self._now = count(next_number), patient.now
        self._saving, self._exporting = asyncio.Lock(), asyncio.Lock()
        self._retrying: asyncio.Task[None] | None = None

    def number(self) -> int:
        return next(self._numbers)

    def keep(
        self, number: int, turn: UserTurn, question: int, role: str, proxy: str, *, follow_up: bool = False
    ) -> Utterance:
        """The patient's words, or those of `proxy`, until the next save."""
        said = self.utterances[turn.id] = turn.utterance(self._now())
        self.turns[number] = Turn(
            question=question,
            speaker=Speaker.PATIENT,
            text=turn.text,
            role=role,
            at=self._now(),
            follow_up=follow_up,
            transcribed=turn.transcribed,
            urgent=turn.need.urgency is not Urgency.NONE,
            sure=turn.sure,
            voice=turn.voice,
            answered_by="" if turn.voice is Voice.PATIENT else proxy,
            utterance_id=turn.id,
        )
        return said

    async def save(self) -> None:
        """Words are let go only once they are stored, so that no later save can store a value without them."""
        async with self._saving:
            turns, traces, self.is_unreported = dict(self.turns), dict(self.traces), True
            said = dict(self.utterances)
            try:
                await self._records.save(self.interview, turns, traces, said.values())
            except BedsideError as error:
                self._failed(error)
                return
            self.turns = {number: turn for number, turn in self.turns.items() if turns.get(number) is not turn}
            self.traces = {number: trace for number, trace in self.traces.items() if number not in traces}
            self.utterances = {id_: each for id_, each in self.utterances.items() if id_ not in said}
            self.failure = None

    async def export(self) -> None:
        async with self._exporting:
            await self.save()
            try:
                if not self.failure:
                    self.is_unreported, record = False, await self._records.load(self.interview.id)
                    self.report = await export_interview(self._records, record, self._folders)
                    await copy_reports(self._records, record.interview, [self.report], self._folders)
            except BedsideError as error:
                self._failed(error)

    def _failed(self, error: BedsideError) -> None:
        self.failure = error
        if not self._retrying or self._retrying.done():
            log.error("%s", error)
            self._retrying = self._tasks.start("Storing an interview", self._store_later())

    async def _store_later(self) -> None:
        while self.failure:
            await asyncio.sleep(_RETRY_SECONDS)
            await self.export()
