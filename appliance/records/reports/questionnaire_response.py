"""`response.fhir.json`: a FHIR R4 QuestionnaireResponse, nested as its Questionnaire was."""

from collections.abc import Iterator
from html import escape

from appliance.domain.form import Choice, Kind, Origin, Question, Score, Value
from appliance.domain.interview import Interview
from appliance.domain.scoring import answers
from appliance.records.reports.document import Part, answering_turns
from appliance.records.reports.report_text import ReportText, is_annotated

_EXTENSIONS = "http://hl7.org/fhir/StructureDefinition/"
_ABSENT = {
    "not_asked": "not-asked",
    "declined": "asked-declined",
    "unclear": "asked-unknown",
    "unheard": "asked-unknown",
}
_MINUTES = {"unit": "min", "system": "http://unitsofmeasure.org", "code": "min"}
_MOMENTS = {"date": "_valueDate", "dateTime": "_valueDateTime", "time": "_valueTime"}
_LARGEST_INTEGER = 2**31 - 1


def response(interview: Interview, report: Part) -> Part:
    form = interview.form
    patient = {"type": "Patient", "identifier": {"value": _string(interview.patient_id)}}
    patient |= {"display": name} if (name := _string(interview.patient_name)) else {}
    resource: Part = {"resourceType": "QuestionnaireResponse", "id": interview.id, "language": interview.language}
    resource |= {"questionnaire": form.url} if form.url else {}
    resource |= {
        "meta": {"tag": [{"display": _string(form.name)}]},  # Most forms have no URL to name them by.
        "subject": patient,
        "authored": report["updated_at"],
        "source": _source(report, patient),
    }
    placed: dict[str, Part] = {}
    for origin, item in sorted(_items(interview, report), key=lambda pair: pair[0].position):
        holder = resource
        for parent in origin.parents:
            if parent.link_id not in placed:
                placed[parent.link_id] = _item(parent.link_id, parent.text)
                holder.setdefault("item", []).append(placed[parent.link_id])
            # What is nested in a question belongs in its answer.
            holder = placed[parent.link_id] if parent.is_group else placed[parent.link_id].setdefault("answer", [{}])[0]
        placed[item["linkId"]] = item
        holder.setdefault("item", []).append(item)
    return resource | {"status": _status(interview, report, placed)} | _narrative(report)


def _status(interview: Interview, report: Part, placed: dict[str, Part]) -> str:
    """FHIR lets no response be completed while an item that is enabled and required has no answer."""
    form, status = interview.form, str(report["status"])
    given = answers(form, interview.progress.outcomes)
    parts: list[Question | Score] = [*form.questions, *form.scores]
    origins = {part.id: part.origin for part in parts if part.origin and _string(part.id) in placed}
    required = {id_ for id_, origin in origins.items() if origin.required}
    required |= {parent.link_id for origin in origins.values() for parent in origin.parents if parent.required}
    answered = {id_ for id_ in origins if any(map(_has_value, placed[_string(id_)].get("answer", [])))}
    answered |= {parent.link_id for id_ in answered for parent in origins[id_].parents if parent.is_group}
    is_lacking = required - answered or any(when is None or when.holds(given) for when in form.unasked_required)
    return "in-progress" if status == "in_progress" or (status == "completed" and is_lacking) else status


def _has_value(answer: Part) -> bool:
    return any(key.startswith("value") for key in answer)


def _source(report: Part, patient: Part) -> Part:
    names = {question["answered_by"] for question in report["questions"] if question["status"] == "answered"}
    return _relative(min(names)) if len(names) == 1 and all(names) else patient


def _relative(name: str) -> Part:
    return {"type": "RelatedPerson", "display": _string(name)}


def _narrative(report: Part) -> Part:
    """FHIR has no element for a correction, a doubtful transcript or words beside a value, so they are told here."""
    words = ReportText(report["patient"]["language"])
    rows = [
        f"<dt>{_xml(question['text'])}</dt><dd>{'<br/>'.join(map(_xml, words.answer(question).splitlines()))}</dd>"
        for question in report["questions"]
        if is_annotated(question) or question["findings"] or (question["value"] is not None and question["words"])
    ]
    title = f"<p>{_xml(words.labels['notes'])}</p>"
    div = f'<div xmlns="http://www.w3.org/1999/xhtml">{title}<dl>{"".join(rows)}</dl></div>'
    return {"text": {"status": "additional", "div": div}} if rows else {}


def _xml(text: str) -> str:
    return escape("".join(filter(str.isprintable, _string(text))))


def _items(interview: Interview, report: Part) -> Iterator[tuple[Origin, Part]]:
    """A skipped question is a disabled item, which FHIR leaves out. Any other with no answer says why."""
    for question, asked in zip(interview.form.questions, report["questions"], strict=True):
        if asked["status"] != "skipped":
            origin = _origin(question, question.text)
            yield origin, _item(question.id, origin.text) | _outcome(question, origin, asked)
    totals = {total["id"]: total["value"] for total in report["scores"]}
    for score in interview.form.scores:
        if score.id in totals and not score.inferred:
            origin, value = _origin(score, score.name), totals[score.id]
            outcome = {"extension": [_absent("unknown")]} if value is None else {"answer": [_number(value, origin)]}
            yield origin, _item(score.id, origin.text) | outcome


def _origin(part: Question | Score, text: str) -> Origin:
    """What is not from a Questionnaire keeps its order, as sorting is stable."""
    return part.origin or Origin(type="", position=0, text=_string(text))


def _outcome(question: Question, origin: Origin, asked: Part) -> Part:
    """A multi with nothing chosen has neither an answer nor a reason for that."""
    given = _answers(question, origin, asked) if asked["status"] == "answered" else []
    extensions = [] if given or asked["value"] == () else [_absent(_ABSENT.get(asked["status"], "unknown"))]
    if asked["answered_by"]:
        extensions.append(_extension("questionnaireresponse-author", valueReference=_relative(asked["answered_by"])))
    if qualifier := _string(asked["qualifier"]):
        given = [answer | {"extension": [_original(qualifier)]} for answer in given]
    return {key: content for key, content in (("extension", extensions), ("answer", given)) if content}


def _answers(question: Question, origin: Origin, asked: Part) -> list[Part]:
    value: Value | None = asked["value"]
    if value is None:
        words = _string(" ".join(turn["text"] for turn in answering_turns(asked)))
        return [_words(words, origin)] if words else []
    if isinstance(value, tuple):
        chosen = question.chosen(value) or filter(None, [question.none_choice])
        return [_coded(choice, origin) for choice in chosen]
    if question.type is Kind.CHOICE:
        return [_coded(choice, origin) for choice in question.chosen(value)]
    if isinstance(value, bool):
        return [dict(dict(origin.answers).get(value, {"valueBoolean": value}))]
    if isinstance(value, str):
        return [{"valueTime": f"{value}:00"}]
    if question.type is not Kind.DURATION:
        return [_number(value, origin)]
    if question.origin:
        return [_number(round(value / (origin.minutes_per_unit or 1), 4), origin)]
    return [{"valueQuantity": {"value": value} | _MINUTES}]


def _words(words: str, origin: Origin) -> Part:
    if origin.type in _MOMENTS:  # "Last spring" is no date, and we never guess one.
        return {_MOMENTS[origin.type]: {"extension": [_original(words)]}}
    if origin.max_length and len(words) > origin.max_length > 0:
        return {"valueString": f"{words[: origin.max_length - 1]}…", "extension": [_original(words)]}
    return {"valueString": words}


def _coded(choice: Choice, origin: Origin) -> Part:
    if origin.answers:
        return dict(dict(origin.answers)[choice.value])
    code = str(choice.value).lower() if isinstance(choice.value, bool) else str(choice.value)
    weight = {} if choice.points is None else {"extension": [_extension("ordinalValue", valueDecimal=+choice.points)]}
    return {"valueCoding": weight | {"code": _string(code), "display": _string(choice.label)}}


def _number(value: float, origin: Origin) -> Part:
    if origin.type == "quantity":
        return {"valueQuantity": {"value": value} | (origin.unit or {})}
    if origin.type != "decimal" and not value % 1 and abs(value) <= _LARGEST_INTEGER:
        return {"valueInteger": int(value)}
    return {"valueDecimal": value}


def _item(link_id: str, text: str | None) -> Part:
    return {"linkId": _string(link_id)} | ({"text": text} if text else {})


def _absent(reason: str) -> Part:
    return _extension("data-absent-reason", valueCode=reason)


def _original(words: str) -> Part:
    return _extension("originalText", valueString=words)


def _extension(name: str, **value: object) -> Part:
    return {"url": _EXTENSIONS + name, **value}


def _string(text: str) -> str:
    """FHIR's strings allow only the plain kinds of space."""
    return " ".join(text.split())
