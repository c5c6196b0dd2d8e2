"""What is on record of a patient: the timeline, interviews, traces, reports, trends and remembered facts."""

import asyncio
from datetime import date, timedelta
from typing import Annotated, Any, TypeAlias

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Response

from appliance.domain.interview import InterviewStatus
from appliance.domain.scoring import flags
from appliance.records.reports import questionnaire_response, table
from appliance.records.reports.document import document
from appliance.records.reports.entry_text import EntryText
from appliance.records.reports.report_text import ReportText
from appliance.records.reports.trends import trends
from appliance.records.store.records import Record
from appliance.records.store.talk import TalkLog
from appliance.records.timeline import timeline
from appliance.web.access import Anyone, Subject
from appliance.web.dependencies import BackendDep
from appliance.web.interviews import RecordDep
from appliance.web.people import Language

router = APIRouter(tags=["Records"])

Count: TypeAlias = Annotated[int, Query(ge=1, le=500)]
Offset: TypeAlias = Annotated[int, Query(ge=0, le=100_000)]
Days: TypeAlias = Annotated[int, Query(ge=1, le=3660, description="How far back to go.")]


async def _history(backend: BackendDep, patient: Subject, days: Days = 90) -> list[Record]:
    if history := await backend.records.history(patient.id, date.today() - timedelta(days)):
        return history
    raise HTTPException(404, "There is no interview in those days.")


History: TypeAlias = Annotated[list[Record], Depends(_history)]


@router.get("/interviews")
async def interviews(
    backend: BackendDep, patient: Subject, limit: Count = 50, offset: Offset = 0
) -> list[dict[str, Any]]:
    """Newest first. `calls` counts the times that the patient's words sounded like a call for help."""
    found = (await backend.records.interviews(patient.id, limit=offset + limit))[::-1][offset:]
    calls = await backend.records.urgent_turns([each.id for each in found])
    return [
        {
            "id": each.id,
            "form": {"id": each.form.id, "name": each.form.name},
            "status": each.progress.status,
            "started_at": each.started_at,
            "questions": each.progress.applicable,
            "answered": each.progress.answered,
            "flags": len(flags(each.form, each.progress.outcomes)),
            "calls": calls.get(each.id, 0),
            "can_resume": each.progress.status is InterviewStatus.IN_PROGRESS
            and each.updated_at.date() == backend.services.now().date(),
        }
        for each in found
    ]


@router.get("/interviews/{interview_id}")
async def conversation(record: RecordDep) -> dict[str, Any]:
    """As `conversation.json`."""
    return document(record)


@router.get("/interviews/{interview_id}/answers")
async def answers_in_words(record: RecordDep, language: Language = None) -> dict[str, Any]:
    """Its flags, scores and answers as the PDF words them."""
    report, words = document(record), ReportText(language or record.interview.language)
    return {
        "flags": [dict(zip(("grade", "about", "text"), flag, strict=True)) for flag in words.flags(report)],
        "answers": [
            *({"about": s["name"], "text": words.score(s), "flagged": s["flagged"]} for s in report["scores"]),
            *({"about": q["text"], "text": words.answer(q), "flagged": q["flagged"]} for q in report["questions"]),
        ],
    }


@router.get("/interviews/{interview_id}/traces")
async def traces(record: RecordDep) -> list[dict[str, Any]]:
    return record.traces


@router.get("/interviews/{interview_id}/response.fhir.json")
async def fhir_response(record: RecordDep) -> dict[str, Any]:
    return questionnaire_response.response(record.interview, document(record))


@router.get("/interviews/{interview_id}/conversation.pdf", response_class=Response)
async def report(record: RecordDep, backend: BackendDep) -> Response:
    from appliance.records.reports.pdf import draw_pdf

    async with backend.precedence.turn():
        return Response(await asyncio.to_thread(draw_pdf, document(record)), media_type="application/pdf")


@router.get("/summary.pdf", response_class=Response)
async def summary(backend: BackendDep, patient: Subject, days: Days = 90) -> Response:
    from appliance.records.reports.summary import draw_summary

    records, today = backend.records, date.today()
    history = await records.history(patient.id, today - timedelta(days))
    entries = await timeline(records, patient.id, today - timedelta(days), None)
    if not (history or entries):
        raise HTTPException(404, "There is nothing on record in those days.")
    async with backend.precedence.turn():
        content = await asyncio.to_thread(draw_summary, history, None, today, entries, patient.model_dump())
    return Response(content, media_type="application/pdf")


@router.get("/timeline")
async def timeline_of(
    backend: BackendDep, patient: Subject, caller: Anyone, days: Days = 7, language: Language = None
) -> list[dict[str, Any]]:
    """Newest first, with today as the first day. `title`, `outcome` and `said` are worded for a reader."""
    first = backend.services.now().date() - timedelta(days - 1)
    words = EntryText(language or patient.language, patient.name or patient.id)
    return [
        entry.model_dump(mode="json")
        | {"title": words.title(entry), "outcome": words.outcome(entry), "said": words.said(entry)}
        for entry in reversed(await timeline(backend.records, patient.id, first, None, caller.viewer))
    ]


@router.get("/answers.csv", response_class=Response)
async def answers(history: History) -> Response:
    return Response(await asyncio.to_thread(table.answers_csv, map(document, history)), media_type="text/csv")


@router.get("/trends")
async def trend_lines(backend: BackendDep, patient: Subject, days: Days = 90) -> list[dict[str, Any]]:
    """A line joins only answers whose wording and scale match."""
    found = await asyncio.to_thread(
        trends, await backend.records.interviews(patient.id, date.today() - timedelta(days))
    )
    return [
        {"title": line.title, "form": line.form_name, "min": line.min, "max": line.max, "steps": line.steps}
        | {"points": [point._asdict() for point in line.points]}
        for line in found
    ]


@router.get("/talk")
async def talk(backend: BackendDep, patient: Subject, limit: Count = 50) -> list[dict[str, Any]]:
    """The traces of companion talk, newest first."""
    return await TalkLog(backend.records.database, patient.id).traces(limit)


@router.get("/memory")
async def memory(backend: BackendDep, patient: Subject) -> list[dict[str, Any]]:
    facts = await (await backend.guests.session(patient)).patient.facts.all()
    return [fact.shown() for fact in facts]


@router.delete("/memory/{fact_id}", status_code=204)
async def forget(fact_id: Annotated[int, Path(ge=1, lt=2**53)], backend: BackendDep, patient: Subject) -> None:
    session = await backend.guests.session(patient)
    patient_state = session.patient
    if not (facts := [fact for fact in await patient_state.facts.all() if fact.id == fact_id]):
        raise HTTPException(404, "There is no such fact.")

    async def delete() -> bool:
        await patient_state.forget(await patient_state.privacy.with_their_talk(facts), spares_facts=True)
        return True

    if not await session.write(delete):
        raise HTTPException(503, "The fact could not be deleted. Check the device's storage.")
