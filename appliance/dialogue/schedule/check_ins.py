"""Which interview is a scheduled check-in, and whether it went well."""

from collections.abc import Collection
from datetime import datetime, timedelta

from appliance.domain.interview import Interview, InterviewStatus
from appliance.domain.scoring import flags
from appliance.records.store.records import Records

FORM_OPEN, DONE_EARLY = timedelta(hours=3), timedelta(hours=1)


async def interview_for(
    records: Records, patient_id: str, form: str, due: datetime, taken: Collection[str | None], *, is_over: bool
) -> Interview | None:
    """However it was begun, an interview with an answer in it is the check-in. One that was stopped ends the asking."""
    found = None
    for interview in await records.interviews(patient_id, due - DONE_EARLY, due + FORM_OPEN):
        status = interview.progress.status
        if interview.form.id.lower() != form.lower() or interview.id in taken:
            continue
        if interview.progress.answered and (is_over or status is not InterviewStatus.IN_PROGRESS):
            return interview
        if status is InterviewStatus.STOPPED and interview.started_at >= due:
            found = interview
    return found


async def is_well(records: Records, interview: Interview) -> bool:
    """Of the check-in alone. The alert manager weighs all else that has happened."""
    turns = (await records.load(interview.id)).turns
    return (
        interview.progress.status is InterviewStatus.COMPLETED
        and 2 * interview.progress.answered > interview.progress.applicable
        and not flags(interview.form, interview.progress.outcomes)
        and not any(turn.urgent for turn in turns)
    )
