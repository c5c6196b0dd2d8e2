"""Speaking the schedule's reminders, and noting whether the patient says that it is done."""

from functools import partial

from appliance.dialogue.agents.phrasing import as_sentence
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.skills.skill import PatientSkill, Priority, ProactivePrompt
from appliance.domain.answer import YesNoKind
from appliance.language.packs.pack import Pack
from appliance.language.understanding.intents import asks, is_about_medicine
from appliance.language.words import plain, stems, without
from appliance.records.store.scheduled_events import ScheduledEvent


class Reminders(PatientSkill):
    def due(self) -> ProactivePrompt | None:
        event = self.patient.agenda.due(hushed=self.patient.hushed)
        if not (event and event.reminder):
            return None
        return ProactivePrompt(Priority.MEDICINE if event.medicine else Priority.REMINDER, partial(self._remind, event))

    def takes(self, talk: Talk) -> bool:
        return bool(self.patient.agenda.unconfirmed()) and _says_done(talk.text, talk.pack)

    async def respond(self, talk: Talk) -> None:
        await talk.committed()
        if event := self.patient.agenda.unconfirmed():
            # It may have been the television, and the record must not say that the patient said yes.
            await self._note_reply(event, talk, confirmed=talk.turn.sure and talk.turn.is_the_patients)

    async def _remind(self, event: ScheduledEvent, talk: Talk) -> None:
        await self.patient.agenda.speak(event)
        lines = talk.phrase("reminder", text=as_sentence(event.reminder or "")) + talk.phrase("reminder_check")
        answer = await talk.yes_or_no(YesNoKind.DONE, lines, talk.phrase("reminder_check_again"), careful=True)
        if answer.is_on_the_subject:
            await self._note_reply(event, talk, confirmed=answer.is_yes)

    async def _note_reply(self, event: ScheduledEvent, talk: Talk, *, confirmed: bool) -> None:
        talk.route, talk.ends = "yes" if confirmed else "no", True
        reply = None if talk.turn.confidential else talk.turn.utterance(talk.now)
        await self.patient.agenda.note_reply(event, reply, confirmed=confirmed)
        talk.say("reminder_confirmed" if confirmed else "reminder_open")


def _says_done(text: str, pack: Pack) -> bool:
    """Unasked: "I've taken them", but not "I took the dog out" or "I think I took them"."""
    words, rules = plain(text, pack), pack.words
    if asks(text, pack) or any(cue.search(words) for cue in (rules.hedge, rules.negation, pack.talk.doubt)):
        return False
    rest = without(words, pack.talk.done, pack.yes_no.yes, rules.padding, rules.hesitations)
    return bool(pack.talk.done.search(words)) and (is_about_medicine(text, pack) or not stems(rest, pack))
