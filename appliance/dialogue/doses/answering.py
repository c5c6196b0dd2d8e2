"""Answering from the dose record. It says what it was told, and never whether to take anything."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from appliance.dialogue.conversation.ask import Stakes
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.doses.matching import NEAR, USUAL, Round, fixed, next_named, round_named, round_near, rounds_of
from appliance.dialogue.doses.naming import doses_meant, is_more_than_listed, slots_meant, with_known_names
from appliance.dialogue.doses.record import DoseRecord
from appliance.dialogue.doses.wording import DoseWording
from appliance.domain.medicine import Dose
from appliance.language.understanding.dose_remarks import DoseAct, DoseRemark, dose_remarks

_COUNTED_DOWN = timedelta(hours=12)


async def refer(talk: Talk, stakes: Stakes = Stakes.LOW) -> None:
    def only_tells_of_a_dose(text: str) -> bool:
        """ "Yes, I did have that one" asks for nobody."""
        found = dose_remarks(text, talk.pack, talk.doses.names if talk.doses else ())
        is_more = any(each.has_more or each.details.mistake or each.details.is_another for each in found)
        return not is_more and {each.act for each in found} == {DoseAct.TOOK}

    talk.lines += [] if talk.helper else talk.phrase("medicine_refer")
    await talk.offer_helper("medicine_offer", stakes, passes=only_tells_of_a_dose)


class Answering:
    def __init__(self, talk: Talk, record: DoseRecord, remark: DoseRemark) -> None:
        self._talk, self._record, self._remark, self._words = talk, record, remark, DoseWording(talk, record)
        self._details = with_known_names(remark.details, record, talk.pack)
        self._rounds: list[Round] = []
        self._taken: list[Dose] = []
        self._named: Sequence[Round] = ()

    @property
    def named(self) -> datetime | None:
        """The due time of the dose that it spoke of, if that was one."""
        return self._named[0].due_at if len(self._named) == 1 else None

    async def say(self) -> bool:
        """Returns whether a person should be offered."""
        slots = slots_meant(self._details, await self._record.slots(), self._talk.pack)
        self._rounds, self._taken = rounds_of(slots), doses_meant(self._details, await self._record.told(), slots)
        if self._remark.act is DoseAct.WILL_TAKE:
            return self._before_taking()
        is_answered = self._when_due() if self._remark.act is DoseAct.ASKS_WHEN_DUE else self._if_taken()
        if self._remark.has_more and self._remark.is_doubtful and not self._remark.is_unsure:
            self._talk.say("medicine")  # It asks more than the record can tell.
            return True
        return not is_answered

    def _if_taken(self) -> bool:
        details, kinds, now = self._details, self._remark.kinds, self._record.now
        day = now.date() - timedelta(details.days_ago or 0)
        of_the_day = [each for each in self._rounds if each.due_at.date() == day and each.due_at <= now]
        taken = [dose for dose in self._taken if dose.at.date() == day]
        if details.due or details.period:
            match = round_named(details, self._rounds, now)
            in_period = [each for each in of_the_day if round_named(details, [each], now).rounds and not details.due]
            is_answered = self._say_rounds(in_period or sorted(match.rounds, key=lambda each: each.due_at))
        elif "when" in kinds or ("latest" in kinds and "whole_day" not in kinds):
            is_answered = self._say_last()
        elif kinds & {"what", "missed", "whole_day"} or details.days_ago is not None:
            self._words.say_on_record(taken)
            is_answered = self._say_not_on_record(of_the_day, unless_empty=bool(taken))
        else:
            due = round_near([each for each in self._rounds if each.due_at <= now + NEAR], now).first
            is_answered = self._say_rounds([due] if due else [])
        self._talk.say("dose_only_told")
        return is_answered

    def _say_rounds(self, rounds: Sequence[Round]) -> bool:
        """With none, the last dose is all that it can tell."""
        taken = [dose for each in rounds for dose in each.taken]
        self._words.say_on_record(taken)
        self._named = rounds
        if not rounds:
            self._talk.lines += self._talk.phrase("dose_none_then") if self._rounds and self._details.due else []
            return self._say_last() and not (self._details.due or self._details.period)
        if not (is_answered := self._say_not_on_record(rounds, unless_empty=True)) and not taken:
            self._words.say_last([dose for dose in self._taken if self._record.now - dose.at <= _COUNTED_DOWN])
        return is_answered

    def _say_not_on_record(self, rounds: Sequence[Round], *, unless_empty: bool) -> bool:
        """Returns whether all is on record."""
        missing = [each.open for each in rounds if each.open]
        if missing:
            self._named = [each for each in rounds if each.open]
            self._talk.say("dose_no_record", what=self._words.of_rounds(missing))
        elif not unless_empty:
            self._say_nothing_taken()
        return unless_empty and not missing

    def _say_last(self) -> bool:
        if not self._words.say_last(self._taken):
            self._say_nothing_taken()
        return bool(self._taken)

    def _say_nothing_taken(self) -> None:
        names = [*self._details.names, *filter(None, [self._details.other])]
        self._talk.say("dose_no_record" if names else "medicine_no_record", what=self._words.what(names))

    def _when_due(self) -> bool:
        talk, now, agenda = self._talk, self._record.now, self._record.agenda
        subjects = {slot.event.subject for each in self._rounds for slot in each.slots}
        names = {name.casefold() for name in self._details.names}
        is_named = bool(names or self._details.other or self._details.is_unnamed)
        events = [
            each
            for each in agenda.coming_doses()
            if not is_named or each.subject in subjects or (each.name or "").casefold() in names
        ]
        overdue = [each for each in self._rounds if each.open and timedelta() <= now - each.due_at <= NEAR]
        if overdue:
            self._say_not_on_record(overdue[-1:], unless_empty=True)
        if not (coming := next_named(self._details, events, now)):
            talk.say("dose_next_unknown")
            self._words.say_last(self._taken)
            return False
        due_at = fixed(coming[0].due, agenda.zone)
        talk.say("dose_next", what=self._words.what(each.name for each in coming), when=self._words.when(due_at))
        if due_at - now <= _COUNTED_DOWN:
            talk.say(
                "dose_next_in", length=talk.phrasing.duration(max(round((due_at - now) / timedelta(minutes=1)), 1))
            )
        talk.lines += [] if talk.clock_is_sure else talk.phrase("clock_doubt")
        return talk.clock_is_sure

    def _before_taking(self) -> bool:
        """A person is offered, unless they only say that they will take the dose that is due."""
        details, now, talk = self._details, self._record.now, self._talk
        is_named = details.due or details.period
        match = round_named(details, self._rounds, now) if is_named else round_near(self._rounds, now)
        due = match.first
        slots = due.slots if due else ()
        is_listed = bool(slots) and all(slot.event.name for slot in slots)
        is_many = is_more_than_listed(details.count, slots, self._record, talk.pack) if is_listed else details.count
        is_more = details.is_another or details.mistake or (is_many and (details.count or 0) > 1)
        has_just_had = any(now - dose.at <= NEAR for dose in self._taken if not dose.due_at)
        is_due = due and match.is_sure and not due.taken and abs(now - due.due_at) <= USUAL and not has_just_had
        if is_due and not (is_more or self._remark.is_question or self._remark.has_more):
            talk.say("dose_tell_me")
            return False
        talk.say("medicine")
        if due and match.is_sure and not has_just_had:
            self._say_rounds([due])
        else:
            self._say_last()
            if due and is_named and due.due_at > now:
                what = self._words.what(slot.event.name for slot in due.slots)
                talk.say("dose_due_later", what=what, when=self._words.when(due.due_at))
        talk.say("dose_only_told")
        return True
