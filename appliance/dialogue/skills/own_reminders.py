"""The patient's own reminders and timers. They are never doses, and never raise an alert."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, date, datetime, time, timedelta
from functools import partial

from appliance.dialogue.agents.line import Line
from appliance.dialogue.conversation.ask import Ask
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.reminding.book import MOST_REMINDERS, Book, OwnReminder
from appliance.dialogue.reminding.choosing import meant_by
from appliance.dialogue.reminding.setting import Setting
from appliance.dialogue.reminding.wording import Wording
from appliance.dialogue.skills.skill import PatientSkill, Priority, ProactivePrompt
from appliance.domain.answer import YesNoKind
from appliance.domain.form import Kind
from appliance.language.timing.pieces import Scope
from appliance.language.timing.settling import LONGEST_SPAN
from appliance.language.timing.when import When
from appliance.language.understanding.intents import is_about_medicine
from appliance.language.understanding.reminder_commands import Action, Command, command_in, guessed_command
from appliance.language.understanding.reminder_replies import answer_in, correction_in

_MOST_LISTED = 6
_LATE, _MISSED = timedelta(minutes=5), timedelta(hours=2)
_SAY_AGAIN_AFTER = timedelta(minutes=2)
_STILL_IN_MIND = timedelta(minutes=5)
_DAYTIME = (time(8), time(21))


class OwnReminders(PatientSkill):
    intents = tuple(Action)

    def __init__(self, patient: PatientState) -> None:
        super().__init__(patient)
        self.book = Book(patient)
        self._tried_at: datetime | None = None
        # What "it" is: the last to be set, changed or listed, and the last to be spoken, each with when that was.
        self._last_set: tuple[datetime, Sequence[OwnReminder]] | None = None
        self._last_spoken: tuple[datetime, Sequence[OwnReminder]] | None = None
        patient.after_forgetting.append(self.load)

    async def load(self) -> None:
        self._last_set = self._last_spoken = None
        await self.book.load()

    def takes(self, talk: Talk) -> bool:
        return super().takes(talk) or bool(self.book.reminders and self._about_it(talk))

    async def respond(self, talk: Talk) -> None:
        command, among = self._about_it(talk) or self._command(talk)
        talk.route = command.action
        if command.action is Action.SET:
            await self._set(command, talk)
        elif command.action is Action.LIST:
            await self._list(among, command, talk)
        elif not among:
            self._say_none(command, talk)
        elif command.action is Action.CANCEL:
            await self._offer_to_cancel(among, command, talk)
        elif chosen := await self._chosen(among, command, talk):
            await (self._change if command.action is Action.CHANGE else self._adjust)(chosen, command, talk)

    def due(self) -> ProactivePrompt | None:
        """They asked for it, so it breaks quiet hours too. That one was missed waits until they are likely awake."""
        now, zone = self.patient.now(), self.book.zone
        if self._tried_at and timedelta() <= now - self._tried_at < _SAY_AGAIN_AFTER:
            return None
        for reminder in self.book.reminders:
            if reminder.remaining(now, zone) <= timedelta() and (self._fresh(reminder, now) or self._is_awake(now)):
                return ProactivePrompt(Priority.REMINDER, partial(self._speak, reminder))
        return None

    def _command(self, talk: Talk) -> tuple[Command, list[OwnReminder]]:
        command = command_in(talk.text, talk.pack, self._today())
        if not (command and command.noun):
            command = guessed_command(Action(talk.intent or ""), talk.text, talk.pack, self._today())
        among, fit_all = meant_by(command, self.book.reminders, talk.pack, self.book.zone)
        if command.is_instead and command.when.has_time and among and fit_all:
            command = replace(command, action=Action.CHANGE)
        recent = self._recent(self._last_set)
        if command.action is Action.CHANGE and not command.text and command.which == When():
            among = [each for each in among if each in recent] or among
        elif command.action is Action.CANCEL:
            among = sorted(among, key=lambda each: each not in recent)
        return command if fit_all else replace(command, which=replace(command.which, is_doubtful=True)), among

    def _about_it(self, talk: Talk) -> tuple[Command, list[OwnReminder]] | None:
        """ "Add five minutes", "how long is left?", "make that seven"."""
        command = command_in(talk.text, talk.pack, self._today())
        recent = [each for each in self._recent(self._last_set) if each in self.book.reminders]
        if command and command.action is Action.CANCEL and not command.noun:  # Or "stop it" would be no stop.
            among = [] if talk.intent else meant_by(command, recent, talk.pack, self.book.zone)[0]
            return (command, among) if among else None
        if command and not command.noun:
            among = recent or [each for each in self.book.reminders if each.is_timer]
            return (command, among) if among else None
        if command or len(recent) != 1:
            return None
        correction = correction_in(talk.text, talk.pack, self._today(), recent[0].length)
        is_asked = correction and correction.is_a_request
        return (Command(Action.CHANGE, when=correction.when), recent) if correction and is_asked else None

    def _recent(self, last: tuple[datetime, Sequence[OwnReminder]] | None) -> Sequence[OwnReminder]:
        return last[1] if last and self.patient.now() - last[0] < _STILL_IN_MIND else ()

    async def _set(self, command: Command, talk: Talk) -> None:
        if len(self.book.reminders) >= MOST_REMINDERS:
            return talk.say("too_many_reminders", count=MOST_REMINDERS)
        # Refusing to have a concern in the same words passed on must not cancel it.
        id_ = "" if talk.turn.concerns else talk.turn.id
        draft = OwnReminder(at=talk.now, what=command.text, is_timer=command.noun == "timer", utterance_id=id_)
        spoken = self._recent(self._last_spoken) if command.is_again and not command.text else ()
        return await self._run(Setting(talk, self.book, spoken[0] if spoken else draft, command.when))

    async def _change(self, chosen: Sequence[OwnReminder], command: Command, talk: Talk) -> None:
        own, new, old = chosen[0].as_when(self.book.zone), command.when, command.which.times
        if chosen[0].is_timer and not new.has_time:
            when = When()
        elif new == When():
            when = replace(own, times=())
        elif len(own.times) > 1 and len(new.times) == len(old) == 1:  # "Change the eight o'clock one to nine".
            when = own.with_time(new.times[0], in_place_of=old[0]).corrected_by(replace(new, times=()))
        else:
            when = own.corrected_by(new)
        await self._run(Setting(talk, self.book, chosen[0], when, chosen))

    async def _run(self, setting: Setting) -> None:
        await setting.run()
        if setting.talk.is_committed:
            self._last_set = (self.patient.now(), setting.kept)

    async def _list(self, among: Sequence[OwnReminder], command: Command, talk: Talk) -> None:
        wording, now, talk.whole = Wording(talk, self.book.zone), talk.now, True
        missed = [each for each in among[:_MOST_LISTED] if each.remaining(now, self.book.zone) < -_LATE]
        for reminder in among[:_MOST_LISTED]:
            talk.lines += self._missed(reminder, talk) if reminder in missed else []
            talk.lines += wording.listed(reminder) if reminder.repeats or reminder not in missed else []
        if (rest := len(among) - _MOST_LISTED) > 0:
            talk.say("more_reminders", count=rest)
        if missed:
            talk.when_heard = partial(self.book.move_on, missed, now)
        if not among:
            self._say_none(command, talk)
        await talk.committed()
        self._last_set = (now, among[:_MOST_LISTED]) if among else self._last_set

    def _say_none(self, command: Command, talk: Talk) -> None:
        if self.book.reminders and (command.which != When() or command.noun != "timer"):
            talk.say("no_such_timer" if command.noun == "timer" else "no_such_reminder")
        else:
            talk.say("no_timers" if command.noun == "timer" else "no_reminders")

    async def _offer_to_cancel(self, among: list[OwnReminder], command: Command, talk: Talk) -> None:
        if command.is_for_all and len(among) > 1:
            question = talk.phrase(
                f"cancel_all_{'timers' if command.noun == 'timer' else 'reminders'}", count=len(among)
            )
            answer = await talk.yes_or_no(YesNoKind.OFFER, question, question)
            chosen = among if answer.is_yes else []
            talk.lines += talk.phrase("left_as_is") if answer.is_on_the_subject and not chosen else []
        else:
            chosen = await self._offered(among, "cancel_it", YesNoKind.OFFER, talk)
        if chosen:
            await self.book.keep(remove=chosen)
            talk.say("reminder_cancelled")

    async def _chosen(self, among: list[OwnReminder], command: Command, talk: Talk) -> list[OwnReminder]:
        is_plain = len(among) == 1 or (command.is_for_all and command.action is not Action.CHANGE)
        if is_plain and talk.turn.sure and not command.which.is_doubtful:
            return among
        return await self._offered(among, "this_one", YesNoKind.CHECK, talk)

    async def _offered(self, among: Sequence[OwnReminder], key: str, kind: YesNoKind, talk: Talk) -> list[OwnReminder]:
        """One at a time, until one draws a yes."""
        for reminder in among:
            question = talk.phrase(key)
            answer = await talk.yes_or_no(kind, Wording(talk, self.book.zone).listed(reminder) + question, question)
            if answer.is_yes:
                return [reminder]
            if not answer.is_on_the_subject:
                return []
            if not answer.is_no:
                break
        talk.say("left_as_is")
        return []

    async def _adjust(self, chosen: Sequence[OwnReminder], command: Command, talk: Talk) -> None:
        """Pauses or resumes them, or makes them longer or shorter."""
        amount = command.amount
        if command.action in (Action.LONGER, Action.SHORTER) and not amount:
            answer = await talk.ask(Ask(talk.phrase("by_how_long"), Kind.OPEN))
            reply = answer.is_settled and answer_in(talk.text, talk.pack, Scope(self._today(), wants_length=True))
            if not (amount := reply.span if reply else None):
                return talk.say("reminder_kept")
        await talk.committed()
        now, zone, changed = talk.now, self.book.zone, []
        chosen = [each for each in chosen if each in self.book.reminders]  # One may have ended meanwhile.
        for reminder in chosen:
            left = reminder.remaining(now, zone)
            if amount:
                changed.append(reminder.shifted(amount if command.action is Action.LONGER else -amount))
            else:
                changed.append(
                    reminder.with_(at=now.astimezone(UTC) + left, left=left if command.action is Action.PAUSE else None)
                )
        if (
            not chosen
            or any(each.remaining(now, zone) <= timedelta() for each in changed)
            or (amount or _LATE) > LONGEST_SPAN
        ):
            talk.say("cannot_adjust")
            changed = list(chosen)
        else:
            await self.book.keep(changed, chosen)
            talk.say("reminder_done")
        talk.lines += [line for each in changed[:_MOST_LISTED] for line in Wording(talk, zone).listed(each)]
        self._last_set = (now, changed)
        return None

    async def _speak(self, reminder: OwnReminder, talk: Talk) -> None:
        now = self._tried_at = self.patient.now()
        fresh = self._fresh(reminder, now)
        if fresh != reminder:
            talk.lines += self._missed(reminder, talk)
        if fresh and fresh.remaining(now, self.book.zone) < -_LATE:
            talk.lines += Wording(talk, self.book.zone).missed(fresh, "late")
        elif fresh:
            talk.say("own_reminder" if fresh.what else "time_is_up", text=fresh.what)

        async def done() -> None:
            self._tried_at, self._last_spoken = None, (self.patient.now(), [reminder])
            await self.book.move_on([reminder], now)

        talk.when_heard = done

    def _missed(self, reminder: OwnReminder, talk: Talk) -> list[Line]:
        """Taken for a reminder, it could lead to a second dose."""
        caution = talk.phrase("missed_medicine") if is_about_medicine(reminder.what, talk.pack) else []
        return Wording(talk, self.book.zone).missed(reminder) + caution

    def _fresh(self, reminder: OwnReminder, now: datetime) -> OwnReminder | None:
        """Its latest time that has come, unless that is too long ago to act on."""
        zone, latest = self.book.zone, None
        each = reminder if reminder.remaining(now, zone) >= -_MISSED else reminder.following(now - _MISSED, zone)
        while each and each.remaining(now, zone) <= timedelta():
            latest, each = each, each.following(each.due_at(zone), zone)
        return latest

    def _is_awake(self, now: datetime) -> bool:
        patient, clock = self.patient, now.astimezone(self.book.zone).time()
        has_spoken = bool(patient.last_heard and timedelta() <= now - patient.last_heard < _STILL_IN_MIND)
        is_daytime = _DAYTIME[0] <= clock < _DAYTIME[1] and not patient.agenda.is_quiet
        return (has_spoken or is_daytime) and not patient.hushed and patient.agenda.clock_is_sure()

    def _today(self) -> date:
        return self.patient.now().astimezone(self.book.zone).date()
