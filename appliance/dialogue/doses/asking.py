"""The questions that settle a doubt about a dose."""

from collections.abc import Callable
from dataclasses import replace

from appliance.dialogue.agents.line import Line
from appliance.dialogue.conversation.ask import Answer, Ask, Remark, Stakes
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.doses.record import DoseRecord
from appliance.domain.answer import YesNoKind
from appliance.domain.form import Kind
from appliance.language.understanding.dose_remarks import DoseAct, DoseRemark, dose_remarks


class DoseQuestions:
    """With no `stakes`, graver talk has the floor: nothing is asked, and each question gets silence."""

    def __init__(self, talk: Talk, record: DoseRecord, stakes: Stakes | None) -> None:
        self._talk, self._record, self._stakes = talk, record, stakes

    async def confirm(self, key: str, **fields: object) -> Answer:
        lines = self._talk.phrase(key, **fields)
        return await self._ask(Ask(lines, YesNoKind.CHECK, lines, careful=True))

    async def when(self, lines: list[Line]) -> DoseRemark | None:
        """A time, a part of the day, that it was long ago, or that they do not know."""

        def says_when(remark: DoseRemark) -> bool:
            details = remark.details
            is_of_time = details.is_timed or details.period or details.is_earlier or details.count
            is_plain = is_of_time and not (remark.is_doubtful or remark.is_question)
            is_old = remark.is_long_ago and not details.is_timed
            is_of_another = details.names or details.other or details.is_another or details.mistake or details.due
            if remark.act is DoseAct.TOOK and not (is_of_time or is_of_another or details.is_unnamed):
                return True  # They tell of the same dose again, and still give no time.
            return bool((is_plain and not remark.is_long_ago) or remark.is_unsure or is_old) and not (
                remark.act and not remark.is_weak and not details.is_timed
            )

        return await self._words(lines, self._talk.phrase("dose_when_again"), says_when)

    async def which(self) -> DoseRemark | None:
        """A name, "all of them", or that they do not know."""

        def says_which(remark: DoseRemark) -> bool:
            details = remark.details
            is_all = "plural" in remark.kinds and not remark.has_more
            return bool(details.names or details.other or is_all or remark.is_unsure) and not remark.is_question

        names = self._talk.phrasing.any_of(self._record.names)
        lines = self._talk.phrase("dose_which")
        return await self._words(lines, self._talk.phrase("dose_which_again", names=names) if names else [], says_which)

    async def _words(
        self, lines: list[Line], again: list[Line], fits: Callable[[DoseRemark], bool]
    ) -> DoseRemark | None:
        def read(remark: Remark) -> DoseRemark | None:
            found = dose_remarks(remark.turn.text, self._talk.pack, self._record.names)
            is_for_another = remark.turn.need or (remark.is_a_request and not any(each.act for each in found))
            told = (
                each
                for each in found
                if (each.is_fragment or each.is_long_ago or each.act is DoseAct.TOOK) and not is_for_another
            )
            return next(filter(fits, told), None)

        answer = await self._ask(Ask(lines, Kind.OPEN, again, careful=True, claims=lambda each: bool(read(each))))
        return read(answer.remark) if answer.is_settled else None

    async def _ask(self, ask: Ask) -> Answer:
        if not self._stakes:
            return Answer()
        answer = await self._talk.ask(replace(ask, stakes=self._stakes))
        if answer.is_settled:
            self._record.note_turn(answer.turn)
        elif not answer.is_on_the_subject:  # They have moved on, or fallen asleep.
            self._stakes = None
        return answer
