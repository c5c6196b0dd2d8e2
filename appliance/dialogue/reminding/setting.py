"""Setting a reminder, or changing one.

What was wholly understood is set at once and read back, and the next words may still correct it. What is in any doubt
is offered, and only a yes sets it: silence confirms nothing.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from appliance.dialogue.agents.line import Line
from appliance.dialogue.conversation.ask import Ask, Remark
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.reminding.book import MOST_REMINDERS, Book, OwnReminder
from appliance.dialogue.reminding.wording import Wording
from appliance.domain.answer import Verdict, YesNoKind
from appliance.domain.form import Kind
from appliance.domain.turn_kind import PARTING
from appliance.language.timing.pieces import Scope
from appliance.language.timing.settling import Gap, Lack, Timing, in_its_usual_half, settle
from appliance.language.timing.when import When
from appliance.language.understanding.intents import is_about_medicine
from appliance.language.understanding.reminder_commands import Action, command_in
from appliance.language.understanding.reminder_replies import Correction, answer_in, correction_in, withdraws

_QUESTIONS = {
    Lack.TIME: "remind_time",
    Lack.HALF: "morning_or_evening",
    Lack.DAY: "remind_day",
    Lack.FIRST_DAY: "remind_first_day",
    Lack.ENDS: "remind_ends",
}
_TRIES, _MOST_ROUNDS = 2, 6
_LONGEST_UNREAD = 8  # With more words than this, and no time in them, they have gone on to something else.
_TOO_SHORT_TO_LISTEN = timedelta(minutes=1)  # Waiting for a reply would make it late.


@dataclass
class Setting:
    """`draft` has the words. `kept` is what stands in the book for it so far, which anything new replaces."""

    talk: Talk
    book: Book
    draft: OwnReminder
    when: When
    kept: Sequence[OwnReminder] = field(default_factory=list)

    async def run(self) -> None:
        for _ in range(_MOST_ROUNDS):
            if (timing := await self._settled()) is None or not await self._propose(timing):
                return
        self._leave()

    async def _settled(self) -> Timing | None:
        """It asks for what is missing, one thing at a time."""
        talk, asked = self.talk, Counter[Gap]()
        while isinstance(gap := settle(self.when, talk.now, self.book.zone), Gap):
            if gap.lack is Lack.HALF and (usual := self._in_its_usual_half()):
                self.when = usual
                continue
            asked[gap] += 1
            if asked[gap] > _TRIES:
                talk.say("reminder_kept" if self.kept else "no_reminder_set")
                return None
            scope = Scope(self._today, wants_length=self.draft.is_timer, wants_period=gap.lack is Lack.HALF)
            answer = await talk.ask(Ask(self._question(gap), Kind.OPEN, claims=self._is_an_answer))
            if not answer.is_settled or withdraws(talk.text, talk.pack):
                self._leave()
                return None
            if reply := answer_in(talk.text, talk.pack, scope):
                is_doubtful = self.when.is_doubtful or reply.is_doubtful
                self.when = replace(gap.filled(self.when, reply, self._today), is_doubtful=is_doubtful)
        return gap

    def _in_its_usual_half(self) -> When | None:
        """An alarm, or a medicine, may be meant for any hour."""
        is_an_errand = self.draft.what and not is_about_medicine(self.draft.what, self.talk.pack)
        return in_its_usual_half(self.when, self.talk.now, self.book.zone) if is_an_errand else None

    def _question(self, gap: Gap) -> list[Line]:
        talk, when = self.talk, self.when
        if gap.lack is Lack.HALF and len(when.times) > 1:
            clock = when.times[gap.place].time
            return talk.phrase("which_half", time=f"{clock.hour % 12 or 12}{f':{clock:%M}' if clock.minute else ''}")
        causes = {
            Lack.UNCLEAR: talk.phrase("words_unclear", words=when.unclear)
            if when.unclear
            else talk.phrase("time_unclear"),
            Lack.MONTHLY: talk.phrase("not_monthly"),
            Lack.PASSED: talk.phrase("time_has_passed"),
        }
        question = _QUESTIONS.get(gap.lack, "timer_how_long" if self.draft.is_timer else "remind_when")
        return causes.get(gap.lack, []) + talk.phrase(question)

    def _is_an_answer(self, remark: Remark) -> bool:
        if remark.turn.concerns or remark.turn.need or remark.kind in PARTING:
            return False
        has_a_time = answer_in(remark.turn.text, self.talk.pack, Scope(self._today, wants_period=True))
        if not has_a_time and (remark.intent not in (None, *Action) or len(remark.turn.text.split()) > _LONGEST_UNREAD):
            return False
        command = command_in(remark.turn.text, self.talk.pack, self._today)
        return not remark.is_a_request or bool(command and command.action is Action.SET and not command.text)

    async def _propose(self, timing: Timing) -> bool:
        """Whether there is more to settle."""
        talk, wording = self.talk, Wording(self.talk, self.book.zone)
        new = self.draft.timed(timing, talk.now, self.book.zone)
        if len(self.book.reminders) - len(self.kept) + len(new) > MOST_REMINDERS:
            talk.say("too_many_reminders", count=MOST_REMINDERS)
            return False
        if (self.when.is_doubtful or not talk.turn.sure) and new != self.kept:
            return await self._offer(wording.of_new(new, "offer"), timing)
        await self._keep(timing)
        has_more_at_stake = bool(talk.turn.concerns or talk.turn.need or talk.has_next_request)
        if has_more_at_stake or (isinstance(timing, timedelta) and timing < _TOO_SHORT_TO_LISTEN):
            talk.lines += wording.of_new(new, "set")
            talk.ends = not has_more_at_stake
            return False
        return await self._read_back(wording.of_new(new, "set"))

    async def _offer(self, lines: list[Line], timing: Timing) -> bool:
        talk = self.talk
        answer = await talk.ask(Ask(lines, YesNoKind.OFFER))
        if answer.verdict is Verdict.UNCLEAR and not (self._correction() or self._is_withdrawn()):
            answer = await talk.ask(Ask(talk.phrase("yes_or_no") + lines, YesNoKind.OFFER))
        if correction := self._correction():
            return self._correct(correction, self.draft.timed(timing, talk.now, self.book.zone))
        if answer.is_yes:
            await self._keep(timing)
            talk.say("reminder_done")
            return False
        self._leave()
        self.when = When(lacks_day=self.when.has_day)
        return answer.is_no and not (self.kept or self._is_withdrawn())

    async def _read_back(self, lines: list[Line]) -> bool:
        """It asks nothing, so words that are not about it go on to whatever would have had them."""
        talk = self.talk
        answer = await talk.ask(Ask(lines, YesNoKind.CHECK))
        is_uneasy = answer.verdict is Verdict.UNCLEAR and talk.pack.words.negation.search(talk.words)
        if is_uneasy and not (self._correction() or self._is_withdrawn() or self._is_a_command()):
            answer = await talk.ask(Ask(talk.phrase("right_again"), YesNoKind.CHECK))
        if correction := self._correction():
            return self._correct(correction, self.kept)
        if self._is_withdrawn() or (answer.is_no and not self._is_a_command()):
            await self.book.keep(remove=self.kept)
            talk.passed, self.kept, self.when = None, [], When(lacks_day=self.when.has_day)
            talk.say("reminder_cancelled" if self._is_withdrawn() else "reminder_withdrawn")
            return not self._is_withdrawn()
        if answer.is_yes and not (self._is_a_command() or answer.remark.is_a_request):
            talk.say("brief")
        elif talk.text:
            talk.passed = answer.turn
        return False

    def _is_withdrawn(self) -> bool:
        """ "Forget that" is for the memory, which takes the words away too."""
        return self.talk.intent != "forget" and withdraws(self.talk.text, self.talk.pack)

    def _is_a_command(self) -> bool:
        """One that says for itself what it is about."""
        command = command_in(self.talk.text, self.talk.pack, self._today)
        return bool(command and command.action is not Action.SET)

    def _correction(self) -> Correction | None:
        talk = self.talk
        if talk.turn.concerns or talk.turn.need or self._is_a_command():
            return None
        return correction_in(talk.text, talk.pack, self._today, self.when.span)

    def _correct(self, correction: Correction, heard: Sequence[OwnReminder]) -> bool:
        """ "No, seven" is near the time that they have just heard."""
        own = heard[0].as_when(self.book.zone)
        is_one_time = len(self.when.times) == len(heard) == len(own.times) == 1 and not self.when.is_night_of_day
        when = replace(self.when, is_doubtful=False)
        when = replace(when, times=own.times, periods=()) if is_one_time else when
        self.talk.passed, self.when = None, when.corrected_by(correction.when)
        self.draft = self.draft.with_(what=correction.text or self.draft.what)
        return True

    async def _keep(self, timing: Timing) -> None:
        await self.talk.committed()
        new = self.draft.timed(timing, self.talk.now, self.book.zone)
        await self.book.keep(new, self.kept)
        self.kept = new

    def _leave(self) -> None:
        self.talk.say("reminder_kept" if self.kept else "nothing_set")

    @property
    def _today(self) -> date:
        return self.talk.now.astimezone(self.book.zone).date()
