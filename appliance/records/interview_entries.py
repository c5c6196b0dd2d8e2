"""What interviews put on the timeline: themselves, a fall that only an answer told of, and motor states."""

from collections.abc import Iterator
from typing import Any

from appliance.domain.concern import Concern
from appliance.domain.timeline import Entry, EntryKind
from appliance.records.history import History, answer_key, answers_to
from appliance.records.reports.document import document
from appliance.records.reports.report_text import ReportText
from appliance.records.store.records import Record

# A choice question with these values asks how the patient is moving just now.
_DIARY_STATES = {EntryKind.ON, EntryKind.OFF, EntryKind.DYSKINESIA}


def entries_of_interviews(history: History) -> list[Entry]:
    """It is slow over many days: call it on a thread."""
    own = (entry for record in history.records for entry in (_of_interview(record), *_motor_states(record)))
    return [*own, *_falls_in_answers(history)]


def _falls_in_answers(history: History) -> Iterator[Entry]:
    ids = tuple(record.interview.id for record in history.records)
    for key, mention in {fall.mentions[0].key: fall.mentions[0] for fall in history.falls}.items():
        if mention.question and key.startswith(ids):
            said: dict[str, Any] = {"words": mention.words, "transcribed": mention.transcribed, "sure": mention.sure}
            kind, details = EntryKind.CONCERN, {"asked": mention.question}
            yield Entry(key=key, at=mention.told_at, kind=kind, about=Concern.FALL, details=details, **said)


def _of_interview(record: Record) -> Entry:
    interview, progress = record.interview, record.interview.progress
    flags = list(ReportText(interview.language).flags(document(record)))
    flagged = {"flagged": list(dict.fromkeys(flag.title for flag in flags))} if flags else {}
    return Entry(
        key=interview.id,
        at=interview.started_at,
        kind=EntryKind.INTERVIEW,
        about=interview.form.name,
        state=progress.status,
        details={"flags": len(flags), "answered": progress.answered, "total": progress.applicable} | flagged,
    )


def _motor_states(record: Record) -> Iterator[Entry]:
    interview = record.interview
    for index, question in enumerate(interview.form.questions):
        value = interview.progress.outcomes[index].value
        if value in _DIARY_STATES and {choice.value for choice in question.choices} >= _DIARY_STATES:
            at = next((turn.at for turn in answers_to(record, index)), interview.started_at)
            details = {"asked": f"{question.text} {question.label_of(value)}"}
            yield Entry(key=answer_key(record, index), at=at, kind=EntryKind(str(value)), details=details)
