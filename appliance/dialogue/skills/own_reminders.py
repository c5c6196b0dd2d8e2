"""The patient's own reminders and timers. They are never doses, and never raise an alert."""

import re
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from functools import partial

from pydantic import BaseModel, TypeAdapter

from appliance.dialogue.agents.line import Line
from appliance.dialogue.conversation.ask import Ask
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.skills.reminder_times import When, when_in
from appliance.dialogue.skills.skill import PatientSkill, Priority, ProactivePrompt
from appliance.domain.answer import YesNoKind
from appliance.domain.form import Kind
from appliance.language.likeness import content
from appliance.language.understanding.numerals import with_digits
from appliance.records.store.forgetting import OWN_REMINDERS

MOST_REMINDERS = 50

_MOST_LISTED = 6
_STILL_WORTH_SAYING = timedelta(hours=2)
_SAY_AGAIN_AFTER = timedelta(minutes=2)


class OwnReminder(BaseModel, frozen=True):
    """This shape is stored. `at` is local time. One that comes `every` so many days is moved on once it is spoken."""

    at: datetime
    what: str = ""
    every: int = 0
    utterance_id: str = ""  # It is forgotten with those words.


_STORED = TypeAdapter(list[OwnReminder])


class OwnReminders(PatientSkill):
    intents = ("cancel_reminder", "list_reminders", "remind")

    def __init__(self, patient: PatientState) -> None:
        super().__init__(patient)
        self._reminders: list[OwnReminder] = []
        self._tried_at: datetime | None = None
        patient.after_forgetting.append(self.load)

    async def load(self) -> None:
        self._reminders = await self.patient.load_state(OWN_REMINDERS, _STORED.validate_json) or []

    async def respond(self, talk: Talk) -> None:
        if talk.intent == "cancel_reminder":
            await self._offer_to_cancel(self._meant_by(talk), talk)
        elif talk.intent == "list_reminders":
            talk.lines = [line for each in self._reminders[:_MOST_LISTED] for line in _described(each, "listed", talk)]
            if (rest := len(self._reminders) - _MOST_LISTED) > 0:
                talk.say("more_reminders", count=rest)
            talk.lines, talk.whole = talk.lines or talk.phrase("no_reminders"), True
        elif len(self._reminders) >= MOST_REMINDERS:
            talk.say("too_many_reminders", count=MOST_REMINDERS)
        else:
            await self._set(talk)

    def due(self) -> ProactivePrompt | None:
        """They asked for it, so it breaks quiet hours too."""
        now = self._now()
        if self._tried_at and timedelta() <= now - self._tried_at < _SAY_AGAIN_AFTER:
            return None
        ready = [each for each in self._reminders if each.at <= now]
        return ProactivePrompt(Priority.REMINDER, partial(self._speak, ready[0])) if ready else None

    async def _set(self, talk: Talk) -> None:
        """It is set before it is read back, so that silence keeps it."""
        # Refusing to have a concern in the same words passed on must not cancel it.
        what, id_ = _what_in(talk), "" if talk.turn.concerns else talk.turn.id
        if not (when := await self._when(talk)).at:
            talk.lines += talk.phrase("no_reminder_set") if talk.text else []
            return
        reminder = OwnReminder(at=when.at, what=what, every=when.every, utterance_id=id_)
        await talk.committed()
        await self._keep(add=reminder)
        lines = _described(reminder, "set", talk, when)
        answer = await talk.yes_or_no(YesNoKind.CHECK, lines, talk.phrase("right_again"))
        if answer.is_no:
            await self._keep(remove=[reminder])
            talk.say("reminder_withdrawn")
        elif answer.is_on_the_subject:
            talk.say("brief" if answer.is_yes else "reminder_kept")

    async def _when(self, talk: Talk) -> When:
        """It asks for what is missing: a time, and then which half of the day."""
        said, asked = talk.text, set[str]()
        while not (when := when_in(said, self._now(), talk.pack)).at:
            key = "morning_or_evening" if when.is_unclear else "remind_when"
            ask = Ask(talk.phrase(key), Kind.OPEN, claims=lambda remark: not (remark.turn.concerns or remark.turn.need))
            if key in asked or not (await talk.ask(ask)).is_settled:
                break
            said = f"{said.rstrip('.?!')} {talk.text}" if when.is_unclear else f"{talk.text}. {said}"
            asked |= {key, "remind_when"}
        return when

    def _meant_by(self, talk: Talk) -> list[OwnReminder]:
        pack, at = talk.pack, when_in(talk.text, self._now(), talk.pack).at
        said = content(talk.text, pack)
        named = [
            each for each in self._reminders if said & content(each.what, pack) or (at and at.time() == each.at.time())
        ]
        timers = [each for each in self._reminders if not each.what and pack.talk.cues["timer"].search(talk.words)]
        return named or timers or self._reminders

    async def _offer_to_cancel(self, among: list[OwnReminder], talk: Talk) -> None:
        """One at a time, unless they ask for all."""
        is_all = len(among) > 1 and talk.pack.talk.cues["all"].search(talk.words)
        for chosen in [among] if is_all else [[each] for each in among]:
            question = talk.phrase("cancel_all_reminders" if is_all else "cancel_it", count=len(among))
            lines = question if is_all else _described(chosen[0], "listed", talk) + question
            if (answer := await talk.yes_or_no(YesNoKind.OFFER, lines, question)).is_yes:
                await self._keep(remove=chosen)
                return talk.say("reminder_cancelled")
            if not answer.is_on_the_subject:
                return None
            if not answer.is_no:
                break
        return talk.say("left_as_is" if among else "no_reminders")

    async def _speak(self, reminder: OwnReminder, talk: Talk) -> None:
        now, self._tried_at = self._now(), self._now()
        days = reminder.every and ((now - reminder.at).days // reminder.every + 1) * reminder.every
        following = reminder.model_copy(update={"at": reminder.at + timedelta(days)}) if days else None

        async def done() -> None:
            self._tried_at, self._reminders = None, self._changed(following, [reminder])  # Even on a full disk.
            with self.patient.despite_the_disk():
                await self._keep()

        if now - reminder.at > _STILL_WORTH_SAYING:  # The device was off. Said now, it could lead to a second dose.
            talk.ends = True
            await done()
        else:
            talk.say("own_reminder" if reminder.what else "time_is_up", text=reminder.what)
            talk.when_heard = done

    async def _keep(self, add: OwnReminder | None = None, remove: Sequence[OwnReminder] = ()) -> None:
        changed = self._changed(add, remove)
        await self.patient.save_state(OWN_REMINDERS, _STORED.dump_json(changed).decode())
        self._reminders = changed

    def _changed(self, add: OwnReminder | None, remove: Sequence[OwnReminder]) -> list[OwnReminder]:
        twin = add and (add.at, add.what, add.every)
        kept = [each for each in self._reminders if each not in remove and (each.at, each.what, each.every) != twin]
        return sorted([*kept, *filter(None, [add])], key=lambda each: each.at)

    def _now(self) -> datetime:
        return self.patient.now().replace(tzinfo=None)


def _what_in(talk: Talk) -> str:
    """Their words, less the asking and the time."""
    text = with_digits(talk.text, talk.pack)
    for pattern in talk.pack.talk.reminder_frame:
        text = re.sub(pattern, " ", text).strip(" ,.?!")
    spelt = {word.lower(): word for word in re.findall(r"\w+", talk.text)[1:]}
    return re.sub(r"\w+", lambda word: spelt.get(word[0], word[0]), " ".join(text.split()))


def _described(reminder: OwnReminder, use: str, talk: Talk, when: When | None = None) -> list[Line]:
    calendar, phrase, days = (
        talk.pack.calendar,
        talk.phrasing.phrase,
        (reminder.at.date() - talk.now.date()).days,
    )
    clock = calendar.spoken_time(time(reminder.at.hour, reminder.at.minute))
    if when and when.minutes:
        moment = phrase("when_in", duration=talk.phrasing.duration(when.minutes))
    elif reminder.every:
        moment = phrase(
            "when_daily" if reminder.every == 1 else "when_weekly",
            time=clock,
            day=calendar.weekdays[reminder.at.weekday()],
        )
    else:
        key = ("when_today", "when_tomorrow", "when_later")[min(max(days, 0), 2)]
        moment = phrase(key, time=clock, date=calendar.spoken_date(reminder.at.date()))
    return talk.phrase(f"{'reminder' if reminder.what else 'timer'}_{use}", when=moment, text=reminder.what)
