"""Cards and records, made without a conversation."""

import csv
import io
import json
from dataclasses import replace
from datetime import timedelta

import openpyxl
from pypdf import PdfReader

from appliance.card.forms.loading import load_form, survey
from appliance.dialogue import frame
from appliance.domain.interview import Interview, Turn
from appliance.domain.reading import Awaiting, Reading, Route
from appliance.records.period import Period, patient_of
from appliance.records.store.records import Record
from tests.fakes import MORNING

DECLINE, STOP = Reading(Route.REFUSAL), Reading(Route.STOP)


def card_with(folder, content, name="weekly.json"):
    (folder / "forms").mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str | bytes) else json.dumps(content, indent=1, ensure_ascii=False)
    (folder / "forms" / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    (folder / "forms" / f"._{name}").write_bytes(b"\0\5")
    return folder


def form_from(folder, content, name="weekly.json", language="en"):
    return load_form(name, card_with(folder, content, name), language)


def read(folder, content, name="weekly.json", language="en", picks=None):
    """The form, or None if it cannot be used, and what `check` says of it."""
    found = survey(card_with(folder, content, name) / "forms", language, picks)
    return next(iter(found.forms), None), [problem.message for problem in found.problems]


def dictionary(*fields):
    """For REDCap. A field is its name, instrument, type, label, choices, branching, validation and note."""
    header = ["Variable / Field Name", "Form Name", "Field Type", "Field Label"]
    header += ["Choices, Calculations, OR Slider Labels", "Branching Logic (Show field only if...)"]
    text = io.StringIO()
    csv.writer(text).writerows([[*header, "Text Validation Type OR Show Slider Number", "Field Note"], *fields])
    return text.getvalue()


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def xlsform(*rows, settings=(), **lists):
    """A row is a type, a name, a label and perhaps a dict of other cells. A list maps its names to their labels."""
    survey = [dict(zip(("type", "name", "label"), row, strict=False)) | (row[3] if row[3:] else {}) for row in rows]
    columns = list({column: None for row in survey for column in row})
    choices = [[name, *choice] for name, listed in lists.items() for choice in listed.items()]
    return workbook(
        survey=[columns, *([row.get(column) for column in columns] for row in survey)],
        choices=[["list_name", "name", "label"], *choices],
        settings=settings,
    )


def questionnaire(*items):
    return {"resourceType": "Questionnaire", "status": "active", "item": list(items)}


def item(link_id, kind, text="Well?", *, options=(), **more):
    """A FHIR item. Each option's code is its text in lower case."""
    offered = [{"valueCoding": {"code": option.lower(), "display": option}} for option in options]
    return {"linkId": link_id, "type": kind, "text": text} | ({"answerOption": offered} if offered else {}) | more


def extension(name, **value):
    return [{"url": f"http://hl7.org/fhir/StructureDefinition/{name}", **value}]


def amended(record, index, *, turn=None, **outcome):
    """With one question's outcome changed, and `turn` set in the patient's turns there."""
    progress = record.interview.progress
    outcomes = tuple(each.model_copy(update=outcome if n == index else {}) for n, each in enumerate(progress.outcomes))
    interview = record.interview.model_copy(update={"progress": progress.model_copy(update={"outcomes": outcomes})})
    turns = [t.model_copy(update=turn) if (t.question, t.speaker) == (index, "patient") else t for t in record.turns]
    return replace(record, interview=interview, turns=turns)


def record_of(form, *replies, day=0, previous=None, name="Margaret", patient="p1", language="en", facts=()):
    """Steps the real frame. A reply is a value, an open answer's words, a Reading, or None for silence."""
    at, step, turns = MORNING + timedelta(days=day), frame.start(form), []
    for reply in (*replies, ...):
        turns += [
            Turn(question=d.question, speaker="device", text="Go on?", role=d.move, at=at) for d in step.directives
        ]
        if reply is ...:
            break
        follow_up = step.progress.awaiting is Awaiting.FOLLOW_UP
        is_value = form.questions[step.progress.subject].closed and not follow_up
        reading = reply if isinstance(reply, Reading | None) else Reading(Route.ANSWER, reply if is_value else None)
        step = frame.step(form, step.progress, reading)
        if reading:
            said = {"text": reply if isinstance(reply, str) else "Well.", "role": reading.route, "follow_up": follow_up}
            turns.append(Turn(question=step.about, speaker="patient", at=at, transcribed=True, **said))
    interview = Interview(
        id=f"{day:012x}",
        patient_id=patient,
        patient_name=name,
        language=language,
        form=form,
        progress=step.progress,
        started_at=at,
        updated_at=at + timedelta(minutes=4),
    )
    return Record(interview, turns, [], 1, list(facts), previous and previous.interview)


def period_with(*records):
    days = [record.interview.started_at.date() for record in records]
    return Period(patient_of(records[-1].interview, None), min(days), max(days), list(records))


def pages_of(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf)).pages]
