"""Speaking the schedule's reminders, and noting whether the patient says that it is done."""

from functools import partial

from appliance.dialogue.agents.phrasing import as_sentence
from appliance.dialogue.skills.skill import PatientSkill, Priority, ProactivePrompt, Response, SkillContext
from appliance.language.packs.pack import Pack
from appliance.language.understanding.agreement import agrees
from appliance.language.understanding.intents import asks, is_about_medicine
from appliance.language.words import plain, stems, without
from appliance.records.store.scheduled_events import ScheduledEvent


class Reminders(PatientSkill):
    def due(self) -> ProactivePrompt | None:
        event = self.patient.agenda.due(hushed=self.patient.hushed)
        if not (event and event.reminder):
            return None
        return ProactivePrompt(Priority.MEDICINE if event.medicine else Priority.REMINDER, partial(self._remind, event))

    async def respond(self, context: SkillContext) -> Response | None:
        event = self.patient.agenda.unconfirmed()
        return self._note_reply(event, context) if event and _says_done(context.text, context.pack) else None

    def _remind(self, event: ScheduledEvent, context: SkillContext) -> Response:
        context.effects.append(partial(self.patient.agenda.speak, event))
        lines = context.say("reminder", text=as_sentence(event.reminder or "")) + context.say("reminder_check")
        return Response("errand", lines, partial(self._note_reply, event))

    def _note_reply(self, event: ScheduledEvent, context: SkillContext) -> Response | None:
        done = agrees(context.text, context.pack, says_so=_says_done(context.text, context.pack))
        # It may have been the television, and the record must not say that the patient said yes.
        confirmed = bool(done and context.turn.sure and context.turn.is_the_patients)
        context.effects.append(partial(self.patient.agenda.note_reply, event, context.text, confirmed=confirmed))
        if done is None:
            return None
        lines = context.say("reminder_confirmed" if confirmed else "reminder_open")
        return Response("yes" if done else "no", lines, ends=True)


def _says_done(text: str, pack: Pack) -> bool:
    """ "I've taken them", but not "I took the dog out" or "I think I took them"."""
    words, rules = plain(text, pack), pack.words
    if asks(text, pack) or any(cue.search(words) for cue in (rules.hedge, rules.negation, pack.talk.doubt)):
        return False
    rest = without(words, pack.talk.done, pack.yes_no.yes, rules.padding, rules.hesitations)
    return bool(pack.talk.done.search(words)) and (is_about_medicine(text, pack) or not stems(rest, pack))
