"""One patient's interviews: starting one, or finding the one to resume."""

import secrets
from weakref import WeakValueDictionary

from appliance.dialogue import frame
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.skills.interview.conversation import InterviewConversation
from appliance.dialogue.skills.interview.journal import Journal
from appliance.domain.form import Form
from appliance.domain.interview import Interview
from appliance.records.reports.export import has_reports
from appliance.records.store.records import Record


class Interviews:
    """`current` is the one that was last begun or resumed."""

    def __init__(self, patient: PatientState) -> None:
        self.current: InterviewConversation | None = None
        self._patient = patient
        # The voice and the page may both hold one, and two journals would overwrite each other's turns.
        self._held = WeakValueDictionary[str, InterviewConversation]()

    @property
    def waiting(self) -> InterviewConversation | None:
        """The one that "carry on" would be about."""
        return self.current if self.current and self.current.is_todays and not self.current.over else None

    async def open_named(self, form_id: str) -> InterviewConversation:
        if (waiting := self.waiting) and waiting.form.id.lower() == form_id.lower():
            return waiting
        return await self.open(await self._patient.forms.one(form_id, self._patient.config.language))

    async def open(self, form: Form) -> InterviewConversation:
        """Today's unfinished interview on this form, with the form as it was then, or else a new one."""
        return await self.unfinished(form.id) or self.start(form)

    def start(self, form: Form) -> InterviewConversation:
        config, now = self._patient.config, self._patient.now()
        interview = Interview(
            id=secrets.token_hex(6),
            patient_id=config.id,
            patient_name=config.name,
            language=config.language,
            form=form,
            progress=frame.start(form).progress,
            started_at=now,
            updated_at=now,
        )
        return self.of(Record(interview, [], [], 1), resumed=False)

    def of(self, record: Record, *, resumed: bool = True) -> InterviewConversation:
        journal = Journal(self._patient, record.interview, record.next_number)
        return self._held.setdefault(
            record.interview.id, InterviewConversation(journal, self._patient, resumed=resumed)
        )

    async def unfinished(self, form_id: str | None = None) -> InterviewConversation | None:
        patient = self._patient
        if (record := await patient.records.latest(patient.config.id, form_id)) is None:
            return None
        interview = self.of(record)
        if interview.over and not has_reports(record.interview, patient.reports.exports):
            await interview.report()  # It was killed between the last answer and the report.
        is_open = not interview.over and interview.is_todays
        return interview if is_open and record.interview.language == patient.config.language else None

    async def close(self) -> None:
        """Writes the report of each that has changed since its last."""
        for interview in list(self._held.values()):
            if interview.journal.is_unreported:
                await interview.report()
