"""What starts an interview: the patient asks for one, a caregiver invites them, or the schedule has one due."""

from datetime import datetime
from functools import partial

from appliance.card.forms.loading import built_in_ids
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.skills.interview.interviews import Interviews
from appliance.dialogue.skills.skill import Effect, PatientSkill, Priority, ProactivePrompt, Response, SkillContext
from appliance.language.likeness import content
from appliance.language.understanding.agreement import agrees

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
            return ProactivePrompt(Priority.INVITATION, partial(self._invite, self.invitation, self._take_invitation))
        if (event := agenda.due(hushed=self.patient.hushed)) and event.form:
            return ProactivePrompt(Priority.CHECK_IN, partial(self._invite, event.form, partial(agenda.speak, event)))
        return None

    async def respond(self, context: SkillContext) -> Response | None:
        if context.intent != "form":
            return None
        form = await self._form_for(context.text)
        return Response("form", [] if form else context.say("no_form"), form=form, whole=True)

    async def _take_invitation(self) -> None:
        await self._note_outcome(self.invitation or "", "asked")
        self.invitation = None

    async def _note_outcome(self, form: str, outcome: str) -> None:
        if self.outcome and self.outcome[0] == form and self.outcome[1] in ("waiting", "asked"):
            self.outcome = form, outcome, self.patient.now()

    def _invite(self, form: str, taken: Effect, context: SkillContext) -> Response:
        def reply(context: SkillContext) -> Response | None:
            if (agreed := agrees(context.text, context.pack)) is not None:
                context.effects.append(partial(self._note_outcome, form, "begun" if agreed else "declined"))
            if agreed:
                return Response("yes", [], form=form)
            return None if agreed is None else Response("no", context.say("invitation_later"), ends=True)

        context.effects.append(taken)
        name = self.patient.config.name
        lines = context.say("hello_name" if name else "hello", name=name) + context.say("invitation")
        return Response("errand", lines, reply)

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
