"""Speaking the schedule's reminders, and noting whether the patient says that it is done."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from appliance.dialogue.agents.line import Line
from appliance.dialogue.agents.phrasing import as_sentence
from appliance.dialogue.conversation.ask import Answer
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.doses.matching import Slot
from appliance.dialogue.doses.talk import TELLS, DoseTalk, remarks_in
from appliance.dialogue.doses.wording import DoseWording
from appliance.dialogue.skills.skill import PatientSkill, Priority, ProactivePrompt
from appliance.domain.answer import YesNoKind
from appliance.domain.turn import UserTurn
from appliance.language.packs.pack import Pack
from appliance.language.understanding.dose_details import DoseDetails
from appliance.language.understanding.dose_remarks import DoseAct, DoseRemark, dose_remarks
from appliance.language.understanding.dose_words import LENGTH
from appliance.language.understanding.intents import asks, is_about_medicine
from appliance.language.words import is_only, plain, stems, without
from appliance.records.store.scheduled_events import ScheduledEvent

_QUESTIONS = ("reminder_check", "reminder_check_again", "dose_reminder_check")
# After this long, a yes that does not call the device is more likely for someone else.
_UNADDRESSED_YES_SECONDS = 300.0
_ACKNOWLEDGES_SECONDS = 20.0  # A yes this soon after "tell me when you have" only agrees to that.


def answers_a_reminder(turn: UserTurn, patient: PatientState) -> bool:
    """Whether words that do not call the device are for it all the same. Fetching a tablet takes a while."""
    if not (turn.is_the_patients and (unconfirmed := patient.agenda.unconfirmed())):
        return False
    is_recent = patient.now().timestamp() - unconfirmed[-1].last_asked <= _UNADDRESSED_YES_SECONDS
    told = (each for each in remarks_in(turn.text, patient.doses, patient.pack) if each.act is DoseAct.TOOK)
    return (
        (any(each.medicine for each in unconfirmed) and any(map(_is_plainly_a_dose, told)))
        or _says_done(turn.text, patient.pack)
        or (is_recent and _is_a_yes(turn.text, patient.pack) and _is_last_subject(unconfirmed[-1], patient))
    )


class Reminders(PatientSkill):
    def due(self) -> ProactivePrompt | None:
        agenda = self.patient.agenda
        if (event := agenda.due(hushed=self.patient.hushed)) and event.reminder:
            priority = Priority.MEDICINE if event.medicine else Priority.REMINDER
            return ProactivePrompt(priority, partial(self._remind, event))
        if doses := agenda.to_ask_again():
            return ProactivePrompt(Priority.REMINDER, partial(self._ask_again, _with_its_round(doses[-1], doses)))
        return None

    def takes(self, talk: Talk) -> bool:
        """A dose in so many words is for the skill of that name."""
        if not (unconfirmed := self.patient.agenda.unconfirmed()):
            return False
        told = remarks_in(talk.text, self.patient.doses, talk.pack)
        has_a_dose = any(each.medicine for each in unconfirmed)
        if any(not each.is_weak or each.details.is_timed or (has_a_dose and "took" in each.kinds) for each in told):
            return False
        is_a_yes = _is_a_yes(talk.text, talk.pack) and _is_last_subject(unconfirmed[-1], self.patient)
        return is_a_yes or _says_done(talk.text, talk.pack)

    async def respond(self, talk: Talk) -> None:
        await talk.committed()
        if not (unconfirmed := self.patient.agenda.unconfirmed()):
            return None
        events, reply = _with_its_round(unconfirmed[-1], unconfirmed), unconfirmed[-1].reply
        if not _says_done(talk.text, talk.pack) and (reply or not talk.remark.by_name):
            if reply and (talk.now - reply.at).total_seconds() < _ACKNOWLEDGES_SECONDS:
                talk.ends = True
                return talk.say("reminder_open")
            return await self._ask(events, talk, await self._question(events, talk))
        # It may have been the television, and the record must not say that the patient said yes.
        return await self._note_reply(events, talk, confirmed=talk.turn.sure and talk.turn.is_the_patients)

    async def _remind(self, first: ScheduledEvent, talk: Talk) -> None:
        events = _with_its_round(first, self.patient.agenda.ready())
        for event in events:
            await self.patient.agenda.speak(event)
        named = "; ".join(event.reminder or "" for event in events if event.name)
        lines = talk.phrase("dose_reminder", text=as_sentence(named)) if named else []
        for event in (each for each in events if not each.name):
            lines += talk.phrase("reminder", text=as_sentence(event.reminder or ""))
        await self._ask(events, talk, lines + talk.phrase("dose_reminder_check" if named else "reminder_check"))

    async def _ask_again(self, events: list[ScheduledEvent], talk: Talk) -> None:
        """It asks, and does not tell them to take it: they may have."""
        for event in events:
            await self.patient.agenda.ask_again(event)
        await self._ask(events, talk, await self._question(events, talk), is_late=True)

    async def _question(self, events: Sequence[ScheduledEvent], talk: Talk) -> list[Line]:
        if not (slots := await self._slots(events)):
            return talk.phrase("reminder_check_again")
        what = DoseWording(talk, self.patient.doses).of_slots(slots)
        return talk.phrase("dose_no_record", what=what) + talk.phrase("dose_reminder_check")

    async def _ask(self, events: list[ScheduledEvent], talk: Talk, lines: list[Line], *, is_late: bool = False) -> None:
        answer = await talk.yes_or_no(YesNoKind.DONE, lines, talk.phrase("reminder_check_again"), careful=True)
        if self._is_about_another(events, answer, talk):
            talk.passed = answer.turn
        elif answer.is_on_the_subject:
            await self._note_reply(events, talk, confirmed=answer.is_yes, is_late=is_late)

    def _is_about_another(self, events: Sequence[ScheduledEvent], answer: Answer, talk: Talk) -> bool:
        """ "I've taken my tablet" is no yes to a drink, nor "I've had my drink" to a tablet."""
        text, pack = answer.turn.text, talk.pack
        if not answer.is_yes or _opens_with_yes(text, pack):
            return False
        remarks = dose_remarks(text, pack, self.patient.doses.names)
        if not events[0].medicine:
            return any(each.act and not each.is_weak for each in remarks)
        others = (each for each in self.patient.agenda.unconfirmed() if not each.medicine)
        said = stems(plain(text, pack), pack)
        is_another = any(said & stems(plain(each.reminder or "", pack), pack) for each in others)
        return not any(each.act for each in remarks) and (is_another or not (remarks or _says_done(text, pack)))

    async def _note_reply(
        self, events: Sequence[ScheduledEvent], talk: Talk, *, confirmed: bool, is_late: bool = False
    ) -> None:
        patient, turn = self.patient, talk.turn
        talk.route, reply = "yes" if confirmed else "no", None if turn.confidential else turn.utterance(talk.now)
        for event in events:
            await patient.agenda.note_reply(event, reply, confirmed=confirmed and not event.medicine)
        remarks = dose_remarks(turn.text, talk.pack, patient.doses.names) if turn.sure and turn.is_the_patients else ()
        told = [
            each
            for each in remarks
            if each.act is DoseAct.TOOK or (confirmed and each.is_fragment and each.details.names)
        ]
        if not (events[0].medicine and (confirmed or told)):
            talk.ends = True
            return talk.say("reminder_confirmed" if confirmed else "reminder_open")
        said = told or [each for each in remarks if each.is_fragment][:1] or [DoseRemark(None, DoseDetails())]
        taken = [_as_taken(each, is_late=is_late) for each in said]
        asked = [each for each in remarks if each.act and each.act not in TELLS and turn.text.endswith("?")]
        return await DoseTalk(talk, patient.doses).take([*taken, *asked], await self._slots(events))

    async def _slots(self, events: Sequence[ScheduledEvent]) -> list[Slot]:
        due = {(event.due, event.subject) for event in events}
        return [slot for slot in await self.patient.doses.slots() if (slot.event.due, slot.event.subject) in due]


def _is_plainly_a_dose(remark: DoseRemark) -> bool:
    return not remark.is_doubtful and (not remark.is_weak or "took" in remark.kinds)


def _as_taken(remark: DoseRemark, *, is_late: bool) -> DoseRemark:
    """A yes is of all that the reminder named. Asked a second time, it does not say when."""
    details = remark.details if remark.act or not remark.details.is_odd else replace(remark.details, other="")
    details = replace(details, is_single=False, is_earlier=details.is_earlier or is_late)
    if LENGTH in remark.kinds:  # "Yes, ten minutes" may be ago or to come.
        details = replace(details, ago=None, is_earlier=True)
    is_doubtful = bool(remark.act) and remark.is_unsure
    return replace(remark, act=DoseAct.TOOK, details=details, is_doubtful=is_doubtful, has_more=False)


def _with_its_round(event: ScheduledEvent, others: Sequence[ScheduledEvent]) -> list[ScheduledEvent]:
    """Medicines that are due together are spoken of together."""
    return [each for each in others if each.medicine and each.due == event.due] if event.medicine else [event]


def _is_last_subject(event: ScheduledEvent, patient: PatientState) -> bool:
    """Whether nothing has been said since its question, by either side, but "not yet"."""
    phrases, last = patient.pack.talk.phrases, "".join(each.reply for each in patient.history[-1:])
    since = max(event.last_asked, event.reply.at.timestamp() if event.reply else 0) + _ACKNOWLEDGES_SECONDS
    endings = tuple(text for key in (*_QUESTIONS, "reminder_open") for text in phrases[key])
    return last.endswith(endings) and not (patient.last_heard and patient.last_heard.timestamp() > since)


def _is_a_yes(text: str, pack: Pack) -> bool:
    return is_only(text, pack.talk.cues["bare_yes"], pack) and not text.rstrip().endswith("?")


def _opens_with_yes(text: str, pack: Pack) -> bool:
    return bool(pack.talk.cues["bare_yes"].match(plain(text, pack)))


def _says_done(text: str, pack: Pack) -> bool:
    """Unasked: "I've done it", but not "I took the dog out", "I think I took them" or "I've had my tablet"."""
    words, rules = plain(text, pack), pack.words
    if asks(text, pack) or any(cue.search(words) for cue in (rules.hedge, rules.negation, pack.talk.doubt)):
        return False
    rest = without(words, pack.talk.done, pack.yes_no.yes, rules.padding, rules.hesitations)
    return bool(pack.talk.done.search(words)) and not (is_about_medicine(text, pack) or stems(rest, pack))
