"""Acting on what some words say of doses, whichever way they came in."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from appliance.dialogue.conversation.ask import Stakes
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.doses.answering import Answering, refer
from appliance.dialogue.doses.asking import DoseQuestions
from appliance.dialogue.doses.matching import NEAR, USUAL, Round, Slot, round_named, round_near, rounds_of
from appliance.dialogue.doses.naming import doses_meant, slots_meant, with_known_names
from appliance.dialogue.doses.record import DoseRecord
from appliance.dialogue.doses.telling import Telling
from appliance.dialogue.doses.wording import DoseWording
from appliance.dialogue.doses.writing import DoseWriter
from appliance.domain.medicine import Dose
from appliance.domain.turn import UserTurn
from appliance.language.packs.pack import Pack
from appliance.language.timing.clock_times import ClockTime
from appliance.language.understanding.dose_clauses import VERBS
from appliance.language.understanding.dose_remarks import DoseAct, DoseRemark, dose_remarks
from appliance.language.understanding.dose_words import AGO
from appliance.language.understanding.intents import asks, is_about_medicine
from appliance.language.words import plain

TELLS = (DoseAct.TOOK, DoseAct.DID_NOT_TAKE)

_STILL_ON_IT, _JUST_TOLD = timedelta(minutes=5), timedelta(minutes=2)
_ANOTHER_DAY = timedelta(hours=6)  # The correction of a time this old keeps its day, and its half of the day.


def remarks_in(text: str, record: DoseRecord, pack: Pack, *, is_aside: bool = False) -> list[DoseRemark]:
    """Those that are about doses as things stand. If it `is_aside`, "it" may well be what else is being talked of."""
    is_reminded = bool(asked := [each.last_asked for each in record.agenda.unconfirmed() if each.medicine])
    is_on_it = record.since_last_talk() <= _STILL_ON_IT and not is_aside
    has_schedule = bool(record.names) or any(each.medicine for each in record.agenda.layout.events)

    def is_meant(remark: DoseRemark) -> bool:
        is_of_taking = "had" not in remark.kinds and remark.act is not DoseAct.WILL_TAKE
        if is_aside and remark.act is DoseAct.TOOK and _may_be_history(remark):
            return False
        is_in_passing = remark.act is not DoseAct.TOOK and not (is_on_it or is_reminded or text.endswith("?"))
        if remark.details.is_odd and is_in_passing and not is_about_medicine(text, pack):
            return False  # "I shall listen to The Archers and have an early night."
        if not remark.is_weak or is_on_it:
            return True
        if remark.act is DoseAct.ASKS_WHEN_DUE and remark.kinds.isdisjoint(("thing", "number", "inverted")):
            return False  # "How long to go?" is of a dose only straight after one.
        if is_aside:
            is_plain_question = remark.is_question and is_of_taking and bool(remark.kinds & {"take", "took"})
            return (is_reminded and "took" in remark.kinds) or (is_plain_question and has_schedule)
        return (
            is_reminded
            or is_about_medicine(text, pack)
            or (has_schedule and bool(is_of_taking or remark.details.mistake))
        )

    found = dose_remarks(text, pack, record.names)
    if record.now.timestamp() - max(asked, default=0) <= _JUST_TOLD.total_seconds() and not is_aside:
        found = tuple(_as_a_yes(each) or each for each in found)
    return [each for each in found if each.act and is_meant(each)]


def _may_be_history(remark: DoseRemark) -> bool:
    """As a form's answers often are: "I took some Advil", "They gave me some pills", "Sinemet at eight"."""
    details = remark.details
    is_their_own = details.names or not (details.other or details.is_unnamed or "many" in remark.kinds)
    return remark.kinds.isdisjoint((*VERBS, "latest")) or not (details.is_of_these_days or is_their_own)


def _as_a_yes(remark: DoseRemark) -> DoseRemark | None:
    """To "Have you taken it?": "Only the Sinemet", "Half an hour ago"."""
    is_plain = remark.is_fragment and not (remark.has_more or remark.is_question or "not" in remark.kinds)
    if is_plain and (AGO in remark.kinds or (remark.details.names and "only" in remark.kinds)):
        return replace(remark, act=DoseAct.TOOK, details=replace(remark.details, is_single=False))
    return None


def is_only_of_doses(turn: UserTurn, question: str, record: DoseRecord, pack: Pack) -> bool:
    """Whether words tell or ask of a dose and nothing else, and so are no answer to a form's question."""
    remarks = remarks_in(turn.text, record, pack, is_aside=True)
    opening = plain(turn.text, pack).partition(" ")[0]
    has_an_answer = pack.yes_no.yes.fullmatch(opening) or pack.yes_no.no.fullmatch(opening) or opening.isdigit()
    if not remarks or has_an_answer or any(each.has_more for each in remarks):
        return False
    return all(each.is_question for each in remarks) or not is_about_medicine(question, pack)


def _of_the_named(remark: DoseRemark, named: datetime | None, now: datetime) -> DoseRemark:
    """ "That one" is the dose that the device has just named. One that is taken now goes by the clock."""
    said = remark.details
    is_another = said.has_noun or said.names or said.other or said.is_another or said.is_unnamed or said.mistake
    if not named or is_another or said.due or said.period or said.days_ago or said.ago == timedelta():
        return remark
    due, days_ago = ClockTime(named.hour * 60 + named.minute), (now.date() - named.date()).days
    return replace(remark, details=replace(said, due=due, days_ago=days_ago or said.days_ago))


class DoseTalk:
    """`stakes` are those of its questions. With none, it asks nothing and offers nobody."""

    def __init__(self, talk: Talk, record: DoseRecord, stakes: Stakes | None = Stakes.LOW) -> None:
        self._talk, self._record, self._stakes, self._turn = talk, record, stakes, talk.turn

    async def take(self, remarks: Sequence[DoseRemark], reminded: Sequence[Slot] = ()) -> None:
        talk, offers = self._talk, False
        told, asked = ([each for each in remarks if (each.act in TELLS) is tells] for tells in (True, False))
        if told and not self._turn.is_the_patients:
            return talk.say("dose_not_the_patient")
        named = self._record.named if self._record.since_last_talk() <= _STILL_ON_IT and not reminded else None
        told, answer = [_of_the_named(each, named, self._record.now) for each in told], None
        for remark in told:
            await talk.committed()
            self._record.note_turn(self._turn).ago = remark.details.ago
            if remark.act is DoseAct.TOOK:
                beside = replace(remark, has_more=remark.has_more or (bool(asked) and not reminded))
                await Telling(talk, self._record, self._turn, beside, self._stakes).run(reminded)
            elif not (remark.details.clock and len(told) > 1):  # "I didn't take it at seven, I took it at eight."
                await self._not_taken(remark)
        for remark in asked[:2]:
            offers |= await (answer := Answering(talk, self._record, remark)).say()
        talk.lines = list({line.text: line for line in talk.lines}.values())  # Two questions may have one answer.
        is_skills = self._stakes is Stakes.LOW
        if is_skills and not asked and any(each.has_more for each in told) and asks(self._turn.text, talk.pack):
            talk.say("medicine")  # They went on to ask what the record cannot tell.
            offers = True
        await talk.committed()
        last = self._record.note_turn(self._turn) if talk.turn is self._turn else self._record.last
        self._record.named = answer.named if answer else None
        if last and last.stored_by != self._turn.id:
            self._record.note_stored(self._turn, [])
        return await refer(talk, self._stakes) if offers and self._stakes else None

    async def correct(self, remark: DoseRemark) -> None:
        """What was stored is told again, with its new time."""
        await self._talk.committed()
        stored = self._record.just_stored(_STILL_ON_IT)
        if not stored:  # It was forgotten or corrected meanwhile.
            return self._talk.say("dose_not_noted")
        await self.undo(stored)
        names = tuple(name for name in self._record.names if name in {dose.medicine for dose in stored})
        other = next((dose.medicine for dose in stored if dose.medicine and not dose.due_at and not names), "")
        details = replace(remark.details, names=names, other=other, is_single=False)
        if details.clock and details.days_ago is None and self._record.now - stored[0].at > _ANOTHER_DAY:
            was = stored[0].at
            halves = map(ClockTime, details.clock.readings())
            clock = min(halves, key=ClockTime(was.hour * 60 + was.minute).distance_to)
            details = replace(details, clock=clock, days_ago=(self._record.now.date() - was.date()).days)
        slots = [slot for slot in await self._record.slots() if slot.due_at in {dose.due_at for dose in stored}]
        again = replace(remark, act=DoseAct.TOOK, details=details, is_doubtful=False)
        self._record.note_turn(self._turn).ago = details.ago
        return await Telling(self._talk, self._record, self._turn, again, self._stakes).run(slots, is_named=True)

    async def undo(self, stored: list[Dose]) -> None:
        writer = DoseWriter(self._record, self._turn, has_more=False)
        writer.stored = stored
        await writer.replace([])

    async def _not_taken(self, remark: DoseRemark) -> None:
        talk, record, words = self._talk, self._record, DoseWording(self._talk, self._record)
        details, now = with_known_names(remark.details, record, talk.pack), record.now
        slots = slots_meant(details, await record.slots(), talk.pack)
        writer, is_named = DoseWriter(record, self._turn, has_more=remark.has_more), details.due or details.period
        is_plain = self._turn.sure and not remark.is_doubtful
        if is_plain and not is_named and (just_told := doses_meant(details, record.just_stored(_STILL_ON_IT), slots)):
            await writer.take_back(just_told)
            return talk.say("dose_taken_back", what=words.of_doses(just_told))
        rounds = [each for each in rounds_of(slots) if is_named or (each.due_at <= now + NEAR and not details.days_ago)]
        due = (round_named(details, rounds, now) if is_named else round_near(rounds, now)).first
        is_put_off = "yet" in remark.kinds
        if due and not due.open and (not is_put_off or now - due.due_at <= NEAR):
            return await self._take_back(due, writer)
        if self._turn.concerns:  # Whether anyone hears of it is theirs to decide.
            return None
        if due and due.open and is_plain and not is_put_off and (now - due.due_at > NEAR or "missed" in remark.kinds):
            await writer.take_back([record.dose_for(slot) for slot in due.open])
            talk.say("dose_taken_back", what=words.of_slots(due.open))
            return await refer(talk, self._stakes) if self._stakes else None
        if due and due.open and is_plain and not remark.has_more and abs(now - due.due_at) <= USUAL:
            return talk.say("dose_tell_me")
        talk.say("medicine")
        return await refer(talk, self._stakes) if self._stakes else None

    async def _take_back(self, due: Round, writer: DoseWriter) -> None:
        """They may have forgotten that they took it, so a person is offered either way."""
        talk, words = self._talk, DoseWording(self._talk, self._record)
        words.say_on_record(due.taken)
        answer = await DoseQuestions(talk, self._record, self._stakes).confirm("dose_take_back")
        if answer.is_yes:
            await writer.take_back(due.taken)
            talk.say("dose_taken_back", what=words.of_slots(due.slots))
        if answer.is_on_the_subject and self._stakes:
            talk.say("dose_only_told")
            await refer(talk, self._stakes)
