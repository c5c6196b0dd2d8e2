"""A period as one FHIR R4 Bundle: the patient, their responses, MedicationStatements and Observations."""

import json
import uuid
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from appliance.domain.alert import AlertKind
from appliance.domain.concern import Concern
from appliance.domain.fall import Dating, Fall
from appliance.domain.medicine import Dose, DoseState, Medicine
from appliance.domain.timeline import MOTOR_STATES, Entry, EntryKind
from appliance.records.period import Period
from appliance.records.reports.document import Part
from appliance.records.reports.entry_text import EntryText
from appliance.records.reports.questionnaire_response import response
from appliance.records.reports.regimen import Course, courses, dosage_text
from appliance.records.reports.risks import fall_item, wrong_dose_item, wrong_doses

_NAMESPACE = uuid.UUID("6f0c9a52-3d1e-4b7a-9c55-0e8b6a41d2f7")
# Off time and most concerns have no code that fits what the device can know, so every Observation has one of ours.
_OWN_CODES = _NAMESPACE.urn
_SNOMED = {"fall": "1912002", "dyskinesia": "9748009", "freezing": "443544006"}
_TERMINOLOGY = "http://terminology.hl7.org/CodeSystem/"
_STATUSES = {DoseState.TAKEN: "completed", DoseState.NOT_TAKEN: "not-taken"}
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


def fhir_bundle(period: Period, now: datetime) -> bytes:
    """Each resource has the same id whenever it is exported, so that a receiver can tell what it already has."""
    entries = [{"fullUrl": uuid.UUID(each["id"]).urn, "resource": each} for each in _Resources(period).all()]
    content = {"resourceType": "Bundle", "type": "collection", "timestamp": _time(now), "entry": entries}
    return json.dumps(content, indent=1, ensure_ascii=False).encode()


class _Resources:
    def __init__(self, period: Period) -> None:
        self._period, patient = period, period.patient
        self._words = EntryText(patient.language, patient.name or patient.id)
        self._patient = self._reference("Patient", "")

    def all(self) -> Iterator[Part]:
        period = self._period
        yield self._of_patient()
        for record, report in zip(period.records, period.reports, strict=True):
            resource = response(record.interview, report)
            source = self._patient if resource["source"] == resource["subject"] else resource["source"]
            identity = {"id": self._id("QuestionnaireResponse", report["id"]), "identifier": {"value": report["id"]}}
            yield resource | identity | {"subject": self._patient, "source": source}
            yield from (self._of_score(score, report) for score in report["scores"] if score["value"] is not None)
        yield from (self._of_course(course) for course in courses(period) if course.lines)
        yield from (self._of_dose(dose) for dose in period.doses if dose.state is not DoseState.DUE)
        yield from self._of_falls()
        for wrong in wrong_doses(period):
            key = wrong.dose.key if wrong.dose else wrong.concern and wrong.concern.key
            item, title = wrong_dose_item(wrong, period, self._words), self._words.labels["concern_wrong_dose"]
            yield self._observation(str(key), Concern.WRONG_DOSE, title, _at(wrong.at), item.facts, item.said)
        yield from filter(None, map(self._of_entry, period.entries))

    def _of_patient(self) -> Part:
        patient = self._period.patient
        identifiers: list[Part] = [{"value": patient.id}]
        if number := patient.record_number:
            identifiers.append(
                {"type": {"coding": [{"system": f"{_TERMINOLOGY}v2-0203", "code": "MR"}]}, "value": number}
            )
        born = None
        with suppress(ValueError):
            born = date.fromisoformat(patient.identity.get("date_of_birth", "")).isoformat()
        language = {"coding": [{"system": "urn:ietf:bcp:47", "code": patient.language}]}
        return self._resource(
            "Patient",
            "",
            identifier=identifiers,
            name=[{"text": patient.name}],
            birthDate=born,
            communication=[{"language": language}],
        )

    def _of_course(self, course: Course) -> Part:
        return self._resource(
            "MedicationStatement",
            f"{course.name} {course.since}",
            status="stopped" if course.stops else "completed" if course.until else "active",
            medicationCodeableConcept={"text": course.name},
            subject=self._patient,
            effectivePeriod={"start": _time(course.since), "end": _time(course.until)},
            dosage=[self._dosage(line) for line in course.lines],
        )

    def _dosage(self, line: Medicine) -> Part:
        repeat: Part = {
            "timeOfDay": [f"{at:%H:%M:%S}" for at in line.times],
            "dayOfWeek": [_WEEKDAYS[day] for day in line.weekdays],
        }
        repeat |= {"period": line.every, "periodUnit": "d"} if line.every > 1 else {}
        text = " · ".join(filter(None, [line.strength, dosage_text(line, self._words)]))
        return {"text": text, "timing": {"repeat": repeat}, "asNeededBoolean": line.as_needed}

    def _of_dose(self, dose: Dose) -> Part:
        """One of which nothing was told has the status `unknown`, at the time that it was due."""
        labels, is_told = self._words.labels, dose.state in _STATUSES
        source = {"type": "RelatedPerson", "display": dose.by} if dose.by else self._patient
        notes = [labels["due_at"].format(time=_time(dose.due_at))] * bool(dose.due_at)
        notes += [labels[f"mistake_{dose.mistake}"]] if dose.mistake else []
        return self._resource(
            "MedicationStatement",
            dose.key,
            status=_STATUSES.get(dose.state, "unknown"),
            medicationCodeableConcept={"text": dose.medicine or labels["unnamed"]},
            subject=self._patient,
            effectiveDateTime=_time(dose.taken_at if dose.is_taken else dose.due_at),
            dateAsserted=_time(dose.told_at),
            informationSource=source if is_told else None,
            note=[{"text": note} for note in notes],
        )

    def _of_falls(self) -> Iterator[Part]:
        """One answer may tell of several."""
        seen: list[str] = []
        for fall in self._period.falls:
            seen.append(first := fall.mentions[0].key)
            item, title = fall_item(fall, self._words), self._words.labels["concern_fall"]
            key, notes = f"{first} {seen.count(first)}", [item.said, *item.more.splitlines()]
            yield self._observation(key, Concern.FALL, title, _when(fall), *notes)

    def _of_entry(self, entry: Entry) -> Part | None:
        code = entry.details.get("concern", entry.about) if entry.kind is EntryKind.CONCERN else entry.kind
        is_call = entry.kind is EntryKind.CALL and entry.about == AlertKind.HELP
        is_told = entry.kind in (*MOTOR_STATES, EntryKind.CLUE, EntryKind.NOTE, EntryKind.CONCERN)
        if not (is_call or is_told) or code in (Concern.FALL, Concern.WRONG_DOSE):
            return None
        when = _at(entry.at) if entry.is_timed else {"effectivePeriod": {"end": _time(entry.at)}}
        notes = [self._words.outcome(entry)] * is_call + [self._words.said(entry)]
        return self._observation(
            entry.key, code, self._words.title(entry), when | {"issued": _time(entry.told_at)}, *notes
        )

    def _of_score(self, score: Part, report: Part) -> Part:
        content = {
            "effectiveDateTime": report["started_at"],
            "valueQuantity": {"value": score["value"]},
            "interpretation": [{"text": score["label"]}],
            "derivedFrom": [self._reference("QuestionnaireResponse", report["id"])],
        }
        return self._observation(f"{report['id']} {score['id']}", "score", score["name"], content)

    def _observation(self, key: str, code: str, title: str, content: Part, *notes: str) -> Part:
        codings = [{"system": "http://snomed.info/sct", "code": _SNOMED[code]}] if code in _SNOMED else []
        return self._resource(
            "Observation",
            key,
            status="final",
            category=[{"coding": [{"system": f"{_TERMINOLOGY}observation-category", "code": "survey"}]}],
            code={"coding": [*codings, {"system": _OWN_CODES, "code": code}], "text": title},
            subject=self._patient,
            performer=[self._patient],
            **content | ({} if "valueQuantity" in content else {"valueBoolean": True}),
            note=[{"text": note} for note in notes],
        )

    def _resource(self, kind: str, key: str, **content: object) -> Part:
        return dict(_without_blanks({"resourceType": kind, "id": self._id(kind, key), **content}))

    def _reference(self, kind: str, key: str) -> Part:
        return {"reference": f"urn:uuid:{self._id(kind, key)}"}

    def _id(self, kind: str, key: str) -> str:
        patient = self._period.patient
        return str(uuid.uuid5(_NAMESPACE, json.dumps([patient.id, patient.record_number, kind, key])))


def _when(fall: Fall) -> Part:
    """Of a fall that was told with no time, only that it was before then is known."""
    account = fall.account
    start = None if account.dating is Dating.FRESH else account.earliest
    span = {"effectivePeriod": {"start": _time(start), "end": _time(account.latest)}}
    return (_at(fall.at) if fall.is_timed else span) | {"issued": _time(fall.mentions[0].told_at)}


def _at(moment: datetime) -> Part:
    return {"effectiveDateTime": _time(moment)}


def _time(moment: datetime | None) -> str | None:
    return moment.isoformat(timespec="seconds") if moment else None


def _without_blanks(value: Any) -> Any:
    """FHIR allows nothing that is empty, and only the plain kinds of space."""
    if isinstance(value, str):
        return " ".join("".join(filter(str.isprintable, " ".join(value.split()))).split()) or None
    if isinstance(value, dict):
        return {key: kept for key, each in value.items() if (kept := _without_blanks(each)) is not None} or None
    if isinstance(value, list):
        return [kept for each in value if (kept := _without_blanks(each)) is not None] or None
    return value
