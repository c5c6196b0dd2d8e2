"""The patient's own reminders and timers. They are never doses, and never raise an alert."""

import re
from datetime import datetime, time, timedelta
from functools import partial

from pydantic import BaseModel, TypeAdapter

from appliance.dialogue.agents.line import Line
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.skills.reminder_times import When, when_in
from appliance.dialogue.skills.skill import PatientSkill, Priority, ProactivePrompt, Response, SkillContext
from appliance.domain.form import Kind
from appliance.language.likeness import content
from appliance.language.understanding.agreement import agrees
from appliance.language.understanding.numerals import with_digits

MOST_REMINDERS = 50

_STATE_KEY = "own_reminders"
_MOST_LISTED = 6
_STILL_WORTH_SAYING = timedelta(hours=2)
_SAY_AGAIN_AFTER = timedelta(minutes=2)


class OwnReminder(BaseModel, frozen=True):
    """This shape is stored. `at` is local time. One that comes `every` so many days is moved on once it is spoken."""

    at: datetime
    what: str = ""
    every: int = 0


_STORED = TypeAdapter(list[OwnReminder])


class OwnReminders(PatientSkill):
    intents = ("cancel_reminder", "list_reminders", "remind")

    def __init__(self, patient: PatientState) -> None:
        super().__init__(patient)
        self._reminders: list[OwnReminder] = []
        self._tried_at: datetime | None = None

    async def load(self) -> None:
        self._reminders = _STORED.validate_json(await self.patient.load_state(_STATE_KEY) or "[]")

    async def respond(self, context: SkillContext) -> Response | None:
        match context.intent:
            case "remind" if len(self._reminders) >= MOST_REMINDERS:
                return Response("remind", context.say("too_many_reminders", count=MOST_REMINDERS))
            case "remind":
                return self._set(_what_in(context), context.text, context)
            case "list_reminders":
                lines = [
                    line for each in self._reminders[:_MOST_LISTED] for line in _described(each, "listed", context)
                ]
                more = (
                    context.say("more_reminders", count=rest)
                    if (rest := len(self._reminders) - _MOST_LISTED) > 0
                    else []
                )
                return Response("list_reminders", lines + more or context.say("no_reminders"), whole=True)
            case "cancel_reminder":
                return self._offer_to_cancel(self._meant_by(context), context)
        return None

    def due(self) -> ProactivePrompt | None:
        """They asked for it, so it breaks quiet hours too."""
        now = self._now()
        if self._tried_at and timedelta() <= now - self._tried_at < _SAY_AGAIN_AFTER:
            return None
        ready = [each for each in self._reminders if each.at <= now]
        return ProactivePrompt(Priority.REMINDER, partial(self._speak, ready[0])) if ready else None

    def _set(self, what: str, said: str, context: SkillContext, *, asked: bool = False) -> Response:
        """`said` is all that they have said of it so far."""
        when = when_in(said, self._now(), context.pack)
        if when.at is None:
            if asked and not when.is_unclear:
                return Response("remind", context.say("no_reminder_set"))

            def reply(then: SkillContext) -> Response:
                again = f"{said.rstrip('.?!')} {then.text}" if when.is_unclear else f"{then.text}. {said}"
                found = when_in(again, self._now(), then.pack).at or (not when.is_unclear and not asked)
                return (
                    self._set(what, again, then, asked=True)
                    if found
                    else Response("remind", then.say("no_reminder_set"))
                )

            return Response(
                "remind", context.say("morning_or_evening" if when.is_unclear else "remind_when"), reply, Kind.OPEN
            )
        reminder = OwnReminder(at=when.at, what=what, every=when.every)
        context.effects.append(partial(self._keep, add=reminder))
        return Response("remind", _described(reminder, "set", context, when), partial(self._undo, reminder))

    def _undo(self, reminder: OwnReminder, context: SkillContext) -> Response | None:
        """It is set as it is read back, so that silence keeps it."""
        if (agreed := agrees(context.text, context.pack)) is False:
            context.effects.append(partial(self._keep, remove=[reminder]))
            return Response("no", context.say("reminder_withdrawn"))
        return Response("yes", context.say("brief")) if agreed else None

    def _meant_by(self, context: SkillContext) -> list[OwnReminder]:
        pack, at = context.pack, when_in(context.text, self._now(), context.pack).at
        said = content(context.text, pack)
        named = [
            each for each in self._reminders if said & content(each.what, pack) or (at and at.time() == each.at.time())
        ]
        timers = [each for each in self._reminders if not each.what and pack.talk.cues["timer"].search(context.words)]
        return named or timers or self._reminders

    def _offer_to_cancel(self, among: list[OwnReminder], context: SkillContext) -> Response:
        """One at a time, unless they ask for all."""
        if not among:
            return Response("cancel_reminder", context.say("no_reminders"))
        is_all = len(among) > 1 and context.pack.talk.cues["all"].search(context.words)
        chosen, rest = (among, []) if is_all else (among[:1], among[1:])

        def reply(then: SkillContext) -> Response | None:
            if agreed := agrees(then.text, then.pack):
                then.effects.append(partial(self._keep, remove=chosen))
                return Response("yes", then.say("reminder_cancelled"))
            if agreed is None:
                return None
            return self._offer_to_cancel(rest, then) if rest else Response("no", then.say("left_as_is"))

        lines = (
            context.say("cancel_all_reminders", count=len(among))
            if is_all
            else _described(chosen[0], "listed", context) + context.say("cancel_it")
        )
        return Response("cancel_reminder", lines, reply)

    def _speak(self, reminder: OwnReminder, context: SkillContext) -> Response:
        now, self._tried_at = self._now(), self._now()
        days = reminder.every and ((now - reminder.at).days // reminder.every + 1) * reminder.every
        following = reminder.model_copy(update={"at": reminder.at + timedelta(days)}) if days else None

        async def done() -> None:
            self._tried_at = None
            await self._keep(add=following, remove=[reminder])

        if now - reminder.at > _STILL_WORTH_SAYING:  # The device was off. Said now, it could lead to a second dose.
            context.effects.append(done)
            return Response("errand", [], ends=True, logged=False)
        lines = context.say("own_reminder", text=reminder.what) if reminder.what else context.say("time_is_up")
        return Response("errand", lines, when_heard=done)

    async def _keep(self, add: OwnReminder | None = None, remove: list[OwnReminder] | None = None) -> None:
        kept = [each for each in self._reminders if each not in (remove or ()) and each != add]
        self._reminders = sorted([*kept, *filter(None, [add])], key=lambda each: each.at)
        await self.patient.save_state(_STATE_KEY, _STORED.dump_json(self._reminders).decode())

    def _now(self) -> datetime:
        return self.patient.now().replace(tzinfo=None)


def _what_in(context: SkillContext) -> str:
    """Their words, less the asking and the time."""
    text = with_digits(context.text, context.pack)
    for pattern in context.pack.talk.reminder_frame:
        text = re.sub(pattern, " ", text).strip(" ,.?!")
    spelt = {word.lower(): word for word in re.findall(r"\w+", context.text)[1:]}
    return re.sub(r"\w+", lambda word: spelt.get(word[0], word[0]), " ".join(text.split()))


def _described(reminder: OwnReminder, use: str, context: SkillContext, when: When | None = None) -> list[Line]:
    calendar, phrase, days = (
        context.pack.calendar,
        context.phrasing.phrase,
        (reminder.at.date() - context.now.date()).days,
    )
    clock = calendar.spoken_time(time(reminder.at.hour, reminder.at.minute))
    if when and when.minutes:
        moment = phrase("when_in", duration=context.phrasing.duration(when.minutes))
    elif reminder.every:
        moment = phrase(
            "when_daily" if reminder.every == 1 else "when_weekly",
            time=clock,
            day=calendar.weekdays[reminder.at.weekday()],
        )
    else:
        key = ("when_today", "when_tomorrow", "when_later")[min(max(days, 0), 2)]
        moment = phrase(key, time=clock, date=calendar.spoken_date(reminder.at.date()))
    return context.say(f"{'reminder' if reminder.what else 'timer'}_{use}", when=moment, text=reminder.what)
