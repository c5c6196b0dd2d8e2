"""Storing a dose that the patient tells of. What is known is stored before each question, so that none is lost.

which medicine    a name that is not on the card, or "my tablet" where two are due, is asked about
when              is asked if they gave no time, one that is still to come, or one that could be either half of the day
which dose        is asked if it is far from its time
a second one      "Is this another one?" Unless they say no, it is a double dose, and goes to the concern policy
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from appliance.dialogue.agents.line import Line
from appliance.dialogue.conversation.ask import Stakes
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.doses.asking import DoseQuestions
from appliance.dialogue.doses.matching import (
    NEAR,
    SAME_DOSE,
    USUAL,
    Match,
    Moment,
    Round,
    Slot,
    moment_of,
    round_named,
    round_near,
    rounds_of,
)
from appliance.dialogue.doses.naming import (
    doses_meant,
    is_more_than_listed,
    nearest_name,
    slots_meant,
    with_known_names,
)
from appliance.dialogue.doses.record import DoseRecord
from appliance.dialogue.doses.wording import DoseWording
from appliance.dialogue.doses.writing import DoseWriter
from appliance.domain.concern import Concern
from appliance.domain.medicine import Dose, DoseMistake
from appliance.domain.turn import UserTurn
from appliance.language.understanding.dose_remarks import DoseRemark

_JUST_DUE, _ABOUT_THE_SAME = timedelta(minutes=15), timedelta(minutes=30)


class Telling:
    """One remark, in `turn`. `stakes` are those of its questions."""

    def __init__(self, talk: Talk, record: DoseRecord, turn: UserTurn, remark: DoseRemark, stakes: Stakes | None):
        self._talk, self._record, self._turn, self._remark = talk, record, turn, remark
        self._details = with_known_names(remark.details, record, talk.pack)
        self._ask, self._words = DoseQuestions(talk, record, stakes), DoseWording(talk, record)
        self._writer = DoseWriter(record, turn, has_more=remark.has_more)
        self._slots: list[Slot] = []
        self._told: list[Dose] = []

    async def run(self, reminded: Sequence[Slot] = (), *, is_named: bool = False) -> None:
        """`reminded` are the doses that the words answer for. If it `is_named`, its medicine has been settled."""
        self._slots, self._told = await self._record.slots(), await self._record.told()
        self._writer.known = self._told
        if self._details.due and (named := self._match(None).first):
            self._details = self._details.near(named.due_at.hour, named.due_at.minute)
        is_a_mistake = self._details.mistake or Concern.WRONG_DOSE in self._turn.concerns
        if (self._remark.is_doubtful or not self._turn.sure) and Concern.WRONG_DOSE not in self._turn.concerns:
            answer = await self._ask.confirm("dose_check")
            if not answer.is_yes:
                return self._talk.say("dose_not_noted") if answer.is_on_the_subject else None
        if is_a_mistake:
            return await self._mistake()
        if not (is_named or await self._settle_name()):
            return self._talk.say("dose_not_noted")
        if reminded and not (self._details.due or self._details.period or self._details.days_ago):
            return await self._settle(self._reminded_round(reminded))
        return await self._settle(None)

    def _reminded_round(self, reminded: Sequence[Slot]) -> Round | None:
        """Unless they give a time that belongs to an earlier dose."""
        rounds = self._rounds
        own = next((each for each in reversed(rounds) if any(slot in reminded for slot in each.slots)), None)
        return None if self._moment().at and own and own != self._match(self._moment().at).first else own

    async def _settle(self, due: Round | None) -> None:
        moment = self._moment()
        at = moment.at or (None if moment != Moment() else self._unsaid_time(due or self._match(None).first))
        if not at:
            likely = due or self._match(None).first
            is_known = likely and not likely.open and moment == Moment() and not self._details.is_another
            if likely and is_known:
                return self._words.say_on_record(likely.taken)
            if not moment.is_to_come:
                await self._store(due or self._surely(self._match(None)), None)
            is_a_dose, at = await self._ask_when(moment, likely)
            if not is_a_dose:
                await self._writer.replace([])
                return self._talk.say("dose_not_noted")
        match = Match((due,)) if due and (not at or abs(at - due.due_at) <= USUAL) else self._match(at)
        await self._store(self._surely(match), at)
        if await self._settle_which(match, at):
            match = self._match(at)
        due = await self._settle_round(match, at)
        if earlier := self._earlier_doses(due, at):
            return await self._second(earlier, due, at)
        await self._store(due, at)
        if due and is_more_than_listed(self._details.count, due.slots, self._record, self._talk.pack):
            self._talk.say("dose_more_than_listed")
            return await self._writer.add_mistake(DoseMistake.DOUBLE, self._names(due), at)
        self._words.say_on_record([dose for dose in self._writer.entered if dose.is_taken])
        return self._words.say_noted(self._writer.stored)

    @property
    def _rounds(self) -> list[Round]:
        return rounds_of(slots_meant(self._details, self._slots, self._talk.pack))

    def _moment(self) -> Moment:
        return moment_of(self._details, self._rounds, self._record.now, self._record.agenda.zone)

    def _match(self, at: datetime | None) -> Match:
        details, rounds, now = self._details, self._rounds, self._record.now
        if details.due or details.period or (details.days_ago and not at):
            named = round_named(details, rounds, now, at)
            if named.rounds or details.due or not at:
                return named if details.due or details.period else Match()
        if not at and details.is_earlier:  # Then it is the last that was due, unless the next nearly is.
            rounds = [each for each in rounds if each.due_at <= now + _JUST_DUE]
        return round_near(rounds, at or now)

    def _surely(self, match: Match) -> Round | None:
        return match.first if match.is_sure else None

    def _unsaid_time(self, due: Round | None) -> datetime | None:
        """Words with no time mean now, but only about a dose that is due now, or where there is no schedule."""
        details, now = self._details, self._record.now
        if details.is_on_time and due and due.due_at <= now:
            return due.due_at
        if details.is_earlier or self._remark.has_more or details.days_ago or details.is_on_time:
            return None
        if self._turn.asked:  # A form may have asked about any time.
            return None
        if not due:
            is_plain = not (self._slots or details.due or details.period or details.other or details.days_ago == 0)
            return now if is_plain else None
        asked = max(slot.event.last_asked for slot in due.slots)
        is_named = details.due or details.period or details.days_ago == 0
        is_now = abs(now - due.due_at) <= (_JUST_DUE if is_named else NEAR)
        return now if due.open and (is_now or now.timestamp() - asked <= _JUST_DUE.total_seconds()) else None

    async def _ask_when(self, moment: Moment, due: Round | None) -> tuple[bool, datetime | None]:
        """Whether there is a dose to store, and its time. One that is still in doubt is asked about once more."""
        for _ in range(2):
            if not (reply := await self._ask.when(self._when_question(moment))):
                break
            said = reply.details.near(due.due_at.hour, due.due_at.minute) if due else reply.details
            if not said.is_timed and (reply.is_unsure or reply.is_long_ago):
                return not reply.is_long_ago, None
            self._details = replace(
                self._details.at_the_time_of(said if said.is_timed else self._details),
                period=said.period or self._details.period,
                days_ago=(1 if self._details.days_ago == 1 else None) if said.days_ago is None else said.days_ago,
            )
            if (moment := self._moment()).at or moment == Moment():
                return True, moment.at or (self._unsaid_time(due) if said.is_on_time else None)
        return not moment.is_to_come, None

    def _when_question(self, moment: Moment) -> list[Line]:
        if moment.is_to_come:
            return self._talk.phrase("dose_to_come", time=self._talk.pack.calendar.spoken_time(self._record.now.time()))
        if moment.readings:
            return self._talk.phrase(
                "dose_which_time", times=self._talk.phrasing.any_of([*map(self._words.when, moment.readings)])
            )
        return self._talk.phrase("dose_when")

    async def _settle_name(self) -> bool:
        """Whether there is a dose to store."""
        details, said = self._details, self._details.other
        is_known = self._rounds or doses_meant(details, self._told, []) or not (self._record.names or details.is_odd)
        if details.is_unnamed and not (details.names or said):
            await self._store(None, self._moment().at)
            await self._ask_which()
        elif said and not is_known:
            if (name := nearest_name(said, self._record, self._talk.pack)) and (
                await self._ask.confirm("dose_do_you_mean", said=said, name=name)
            ).is_yes:
                self._details = replace(details, names=(name,), other="")
                return True
            answer = await self._ask.confirm("dose_unknown", said=said)
            if answer.is_no:
                return await self._ask_which()
            return answer.is_yes or not details.is_odd
        return True

    async def _ask_which(self) -> bool:
        if not (reply := await self._ask.which()):
            return False
        said = with_known_names(reply.details, self._record, self._talk.pack)
        is_unnamed = not (said.names or said.other) and (reply.is_unsure or self._details.is_unnamed)
        self._details = replace(self._details, names=said.names, other=said.other, is_unnamed=is_unnamed)
        self._details = replace(self._details, is_single=False, is_levodopa=said.is_levodopa)
        return True

    def _is_in_doubt_which(self, due: Round | None, at: datetime | None) -> bool:
        """ "My tablet", where it could be more than one of the card's medicines."""
        details = self._details
        if details.names or details.other or details.is_unnamed or not details.is_single:
            return False
        is_near = due and due.open and (details.due or details.period or not at or abs(at - due.due_at) <= USUAL)
        if due and is_near:
            return len({slot.event.name for slot in due.open}) > (details.count or 1)
        return any(each.as_needed for each in self._record.medicines) and len(self._record.names) > 1

    async def _settle_which(self, match: Match, at: datetime | None) -> bool:
        if not self._is_in_doubt_which(match.first, at) or self._is_told_again(match.first, at):
            return False
        if not await self._ask_which():
            self._details = replace(self._details, is_unnamed=True)
        return True

    async def _settle_round(self, match: Match, at: datetime | None) -> Round | None:
        if match.is_sure or not match.first:
            return match.first
        for due in match.rounds:
            answer = await self._ask.confirm("dose_was_it", what=self._words.of_slots(due.slots))
            if not answer.is_no:
                return due if answer.is_yes else None
        return None

    def _earlier_doses(self, due: Round | None, at: datetime | None) -> list[Dose]:
        """Those on record that this one may be the same as."""
        if due:
            return [] if due.open else due.taken
        same = doses_meant(self._details, self._told, [])
        return [dose for dose in same if at and dose.taken_at and abs(dose.taken_at - at) <= SAME_DOSE]

    def _is_told_again(self, due: Round | None, at: datetime | None) -> bool:
        times = [dose.taken_at for dose in self._earlier_doses(due, at) if dose.taken_at]
        return bool(at and times and abs(at - times[-1]) <= SAME_DOSE and not self._details.is_another)

    async def _second(self, earlier: list[Dose], due: Round | None, at: datetime | None) -> None:
        details, was = self._details, earlier[-1].taken_at
        is_past = bool(at and self._record.now - at > SAME_DOSE)
        if self._is_told_again(due, at) or not (at or details.is_another):
            await self._writer.replace([])
            return self._words.say_on_record(earlier)
        if not details.is_another:
            is_correction = is_past and (not was or bool(at and abs(at - was) <= _ABOUT_THE_SAME))
            if not is_correction:
                self._words.say_on_record(earlier)
                is_correction = (await self._ask.confirm("dose_another")).is_no
            if is_correction:
                await self._writer.retime(earlier if is_past else [], at)
                return self._words.say_noted(self._writer.stored) if is_past else self._talk.say("left_as_is")
        await self._writer.replace([])
        return await self._writer.add_mistake(DoseMistake.DOUBLE, self._names(due), at)

    async def _mistake(self) -> None:
        """The concern's talk follows, so nothing is asked here. Told twice, it is stored once."""
        details, at, now = self._details, self._moment().at, self._record.now
        kind = details.mistake or (DoseMistake.DOUBLE if details.count or details.is_another else DoseMistake.WRONG)
        if any(dose.mistake and dose.told_at and now - dose.told_at <= _JUST_DUE for dose in self._told):
            return await self._writer.pass_on_mistake()
        due = self._surely(self._match(at)) if kind is DoseMistake.DOUBLE else None
        if due and due.open:
            await self._store(due, at if details.count else None)
        return await self._writer.add_mistake(kind, self._names(due if kind is DoseMistake.DOUBLE else None), at)

    def _names(self, due: Round | None) -> list[str | None]:
        """Of a dose outside the schedule."""
        if said := [*self._details.names, *filter(None, [self._details.other])]:
            return list(said)
        listed = {slot.event.name for slot in due.slots} if due else set(self._record.names)
        is_plain = len(listed) == 1 and not self._details.is_unnamed and self._details.mistake is not DoseMistake.WRONG
        return [listed.pop() if is_plain else None]

    async def _store(self, due: Round | None, at: datetime | None) -> None:
        """In place of what this telling has stored so far. A named medicine that is not due then is stored too."""
        slots = due.open if due and not self._is_in_doubt_which(due, at) else []
        covered = {slot.event.name for slot in due.slots} if due and slots else set()
        others = [name for name in self._names(None) if name not in covered and (self._details.names or not slots)]
        await self._writer.store(slots, others, at)
