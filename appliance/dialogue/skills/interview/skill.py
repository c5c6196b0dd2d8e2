"""What starts an interview: the patient asks for one, a caregiver invites them, or the schedule has one due."""

from datetime import datetime
from functools import partial

from appliance.card.forms.loading import built_in_ids
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.skills.interview.interviews import Interviews
from appliance.dialogue.skills.skill import PatientSkill, Priority, ProactivePrompt
from appliance.domain.answer import YesNoKind
from appliance.language.likeness import content
from appliance.records.store.scheduled_events import ScheduledEvent

_USUAL_FORM = "parkinson-short"


class InterviewSkill(PatientSkill):
    """`invitation` is a form that a caregiver wants asked now, even in quiet hours.

    `outcome` is what became of the last: waiting, asked, declined or begun.
    """

    intents = ("form",)

    def __init__(self, patient: PatientState) -> None:
        super().__init__(patient)
        self.interviews = Interviews(patient)
        self.invitation: str | None = None
        self.outcome: tuple[str, str, datetime] | None = None

    def invite(self, form: str) -> None:
        self.invitation, self.outcome = form, (form, "waiting", self.patient.now())

    def due(self) -> ProactivePrompt | None:
        agenda = self.patient.agenda
        if self.invitation:
            return ProactivePrompt(Priority.INVITATION, partial(self._take_invitation, self.invitation))
        if (event := agenda.due(hushed=self.patient.hushed)) and event.form:
            return ProactivePrompt(Priority.CHECK_IN, partial(self._check_in, event))
        return None

    async def respond(self, talk: Talk) -> None:
        talk.form, talk.whole = await self._form_for(talk.text), True
        talk.lines = [] if talk.form else talk.phrase("no_form")

    async def _take_invitation(self, form: str, talk: Talk) -> None:
        self.invitation = None
        self._note_outcome(form, "asked")
        await self._invite(form, talk)

    async def _check_in(self, event: ScheduledEvent, talk: Talk) -> None:
        await self.patient.agenda.speak(event)
        await self._invite(event.form or "", talk)

    def _note_outcome(self, form: str, outcome: str) -> None:
        if self.outcome and self.outcome[0] == form and self.outcome[1] in ("waiting", "asked"):
            self.outcome = form, outcome, self.patient.now()

    async def _invite(self, form: str, talk: Talk) -> None:
        talk.say("hello_name" if self.patient.config.name else "hello", name=self.patient.config.name)
        answer = await talk.yes_or_no(YesNoKind.INVITATION, talk.phrase("invitation"), talk.phrase("invitation_again"))
        if answer.is_settled:
            self._note_outcome(form, "begun" if answer.is_yes else "declined")
        if answer.is_yes:
            talk.form = form
        elif answer.is_on_the_subject:
            talk.lines, talk.ends = talk.phrase("invitation_later"), True

    async def _form_for(self, text: str) -> str | None:
        """The form that is named, or else the one that is under way, due today, on the schedule, or on the card."""
        patient, pack, waiting = self.patient, self.patient.pack, None
        forms = await patient.forms.all(pack.code)
        said = content(text, pack) - content(" ".join(pack.talk.any_form), pack)
        named = max(forms, key=lambda form: len(said & content(f"{form.id} {form.name}", pack)), default=None)
        with patient.despite_the_disk():
            waiting = await self.interviews.unfinished()
        wanted = [
            named.id if named and said & content(f"{named.id} {named.name}", pack) else None,
            waiting.form.id if waiting else None,
            *(event.form for event in patient.agenda.still_to_come()),
            *(entry.form for entry in patient.settings.schedule),
            *(form.id for form in forms if form.id not in built_in_ids()),
            _USUAL_FORM,
        ]
        usable = {form.id.lower() for form in forms}
        return next((id_ for id_ in wanted if id_ and id_.lower() in usable), None)
