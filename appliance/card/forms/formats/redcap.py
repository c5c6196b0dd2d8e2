"""A REDCap data dictionary, as its web page or its API gives it."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any, TypeAlias

from appliance.card.forms.clues import Clues
from appliance.card.forms.conditions import parse_condition, rewritten
from appliance.card.forms.draft import COLLECT, Draft, Entry, loinc_codes
from appliance.card.forms.form_cues import names_a_result, says_none
from appliance.card.forms.formats.piping import Piping
from appliance.card.forms.formats.screens import Headings, plain_text
from appliance.card.forms.formats.tables import Table
from appliance.card.problems import SlipError, quoted
from appliance.card.spelling import as_boolean, folded, meaning, suggestion
from appliance.domain.condition import Condition, Scalar, Test
from appliance.domain.form import Kind

Field: TypeAlias = dict[str, str]

_COLUMNS = {
    "name": "variable|fieldname",
    "form": "formname",
    "header": "sectionheader",
    "type": "fieldtype",
    "label": "fieldlabel",
    "choices": "choices|selectchoices",
    "note": "fieldnote",
    "validation": "textvalidationtype",
    "min": "textvalidationmin",
    "max": "textvalidationmax",
    "branching": "branchinglogic",
    "matrix": "matrixgroup",
    "annotation": "fieldannotation",
}
_TYPES = ("text", "notes", "radio", "dropdown", "checkbox", "yesno", "truefalse", "slider", "descriptive")
_FIELD = r"\[([\w-]+)\]"
_SUM = re.compile(rf"(?:sum)?\({_FIELD}(?:[,+]{_FIELD})*\)|{_FIELD}(?:\+{_FIELD})*", re.IGNORECASE)
_NOT_FOR_THE_PATIENT = re.compile(r"@(?:READONLY|HIDDEN|CALCTEXT|CALCDATE)(?:-SURVEY)?(?![\w-])", re.IGNORECASE)


def _column(heading: str) -> str | None:
    return next((key for key, start in _COLUMNS.items() if re.match(start, folded(heading))), None)


def is_redcap_header(cells: list[str]) -> bool:
    return {"name", "type", "label"} <= set(map(_column, cells))


def read_redcap(table: Table, draft: Draft) -> None:
    draft.foreign = True
    keys = [_column(heading) for heading in table.header]
    fields = [
        (line, dict.fromkeys(_COLUMNS, "") | {key: cell for key, cell in zip(keys, cells, strict=False) if key})
        for line, cells in table.rows
        if cells != table.header
    ]
    reader = _Reader(draft, [field for _, field in fields])
    for line, field in _picked(fields, draft):
        reader.read(field, line, is_first=line == fields[0][0])
    reader.headings.finish(draft)


def _picked(fields: list[tuple[int, Field]], draft: Draft) -> list[tuple[int, Field]]:
    sizes = Counter(field["form"] for _, field in fields)
    if len(sizes) > 1:
        listed = ", ".join(f"{name[:60]} ({size})" for name, size in list(sizes.items())[:200])
        example = f'"{draft.path.stem}" = ["{next(iter(sizes))[:60]}"]'
        draft.cure_for_length = (
            f"Pick its instruments under [instruments] in bedside.toml, like {example}. It has {listed}"
        )
    known, wanted = set(map(folded, sizes)), set(map(folded, draft.instruments))
    for name in draft.instruments:
        if folded(name) not in known:
            raise SlipError(f"[instruments] picks {quoted(name)}, which it does not have", suggestion(name, sizes))
    return [(line, field) for line, field in fields if not wanted or folded(field["form"]) in wanted]


class _Reader:
    def __init__(self, draft: Draft, fields: list[Field]) -> None:
        self._draft, self.headings = draft, Headings()
        self._piping = Piping(draft, {field["name"] for field in fields})
        self._header = ("", "")
        # By the name that REDCap exports a box under: the multi that it belongs to, and its value and label there.
        self._boxes: dict[str, tuple[str, Scalar, str]] = {}

    def read(self, field: Field, line: int, *, is_first: bool) -> None:
        kind, label = field["type"].lower(), plain_text(field["label"])
        marks = re.findall(r"@((?:not-)?self-harm)\b", field["annotation"].lower())
        if field["header"] or field["form"] != self._header[0]:
            self._header = field["form"], plain_text(field["header"])
        labels = tuple(text for _, text in _options(field["choices"]))
        clues = Clues(
            loinc_codes(field["annotation"]).union(marks), field["form"], field["matrix"], self._header[1], labels
        )
        entry = Entry({"id": field["name"], "text": label}, line, clues)
        if field["header"]:
            self.headings.waiting = []  # The last section had nothing to ask.
            self.headings.add(self._piping.sentences(plain_text(field["header"]), line))
        try:
            if kind == "calc":
                return self._score(field, label, line)
            _refuse_unaskable(field, label, is_first=is_first)
            if kind == "descriptive":
                return self.headings.add(self._piping.sentences(label, line))
            question = self._question(field, self._piping.whole(label))
        except SlipError as slip:
            return self._draft.leave_out(entry, slip.cause, slip.cure, is_question=_is_question(field, label))
        question["explain"] = self._piping.sentences(plain_text(field["note"]), line)
        return self._draft.ask(replace(entry, content=question | {"ask_if": self._branching(field, line)}))

    def _question(self, field: Field, label: str) -> dict[str, Any]:
        name, kind = field["name"], field["type"].lower()
        listed = _options(field["choices"]) if kind in ("radio", "dropdown", "checkbox") else []
        options = [(code, self._piping.whole(text)) for code, text in listed]
        choices = [{"label": text, "value": _value(code)} for code, text in options]
        question: dict[str, Any] = {"id": name, "text": label}
        if kind == "checkbox" and len(options) == 1:
            self.headings.add(label)
            question = {"id": f"{name}___{options[0][0]}", "text": options[0][1], "type": Kind.YES_NO}
        elif kind == "checkbox":
            self._boxes |= {f"{name}___{code}".lower(): (name, _value(code), text) for code, text in options}
            question |= {"type": Kind.MULTI, "choices": [choice | {"score": 1} for choice in choices]}
        elif kind in ("radio", "dropdown"):
            question |= {"type": Kind.CHOICE, "choices": choices}
        elif kind in ("yesno", "truefalse"):
            question |= {"type": Kind.YES_NO}
        elif kind == "slider":
            ends = [plain_text(end) for end in field["choices"].split("|")]
            low, high = field["min"] or "0", field["max"] or "100"
            scale = f" ({low}: {ends[0]}; {high}: {ends[-1]})" if len(ends) > 1 else f" ({low}–{high})"
            question |= {"text": label + scale, "type": Kind.NUMBER, "min": low, "max": high, "whole": True}
        else:
            question |= _typed_text(field)
        return question | {"intro": self.headings.over(options)}

    def _branching(self, field: Field, line: int) -> Condition | None:
        if not field["branching"]:
            return None
        try:
            return rewritten(parse_condition(_as_exported(" ".join(field["branching"].split()))), self._on_multi)
        except SlipError as slip:
            cause = f"{quoted(field['name'])} is always asked, as {slip.cause}"
            self._draft.warn(line, cause, "Use only comparisons, and, or and brackets")
            return None

    def _on_multi(self, comparison: Condition) -> Condition:
        """A box is 1 when it is ticked, and 0 when not."""
        if comparison.subject.lower() not in self._boxes:
            return comparison
        name, value, _ = self._boxes[comparison.subject.lower()]
        ticked = comparison.model_copy(update={"value": int(bool(as_boolean(comparison.value)))})
        test = Test.EQUAL if ticked.holds({comparison.subject: 1}) else Test.UNEQUAL
        return Condition(test=test, subject=name, value=value)

    def _score(self, field: Field, label: str, line: int) -> None:
        formula = _as_exported("".join(field["choices"].split()))
        if not _SUM.fullmatch(formula):
            raise SlipError("it is a calculation other than a sum", "Work it out in REDCap")
        added = re.findall(_FIELD, formula)
        multis = dict.fromkeys(self._boxes[name.lower()][0] for name in added if name.lower() in self._boxes)
        needed = {box for box, (name, _, text) in self._boxes.items() if name in multis and not says_none(text)}
        if needed != {name.lower() for name in added} & self._boxes.keys():
            raise SlipError("it adds only some of a field's boxes", "Work it out in REDCap")
        items = [*(name for name in added if name.lower() not in needed), *multis]
        self._draft.add_score(Entry({"id": field["name"], "name": label, "items": items}, line))


def _is_question(field: Field, label: str) -> bool:
    kind = field["type"].lower()
    is_result = "@CALC" in field["annotation"].upper() or (kind in ("text", "notes") and names_a_result(label))
    return kind not in ("calc", "descriptive") and not is_result


def _refuse_unaskable(field: Field, label: str, *, is_first: bool) -> None:
    kind, cure = field["type"].lower(), COLLECT
    if tag := _NOT_FOR_THE_PATIENT.search(field["annotation"]):
        raise SlipError(f"it is marked {tag[0]}", cure)
    if is_first and kind == "text" and re.search(r"(?:^|_)(?:id|record|recordid)$", field["name"].lower()):
        raise SlipError("it is the record's id", cure)
    if kind not in _TYPES:
        raise SlipError(f"its type is {quoted(kind)}", cure)
    if kind == "descriptive" and field["branching"]:
        raise SlipError("it is a text that is shown only for some answers", cure)
    if kind in ("text", "notes") and names_a_result(label):
        raise SlipError("it holds a score", "Make it a calc field that adds, or word it as a question")


def _typed_text(field: Field) -> dict[str, Any]:
    validation = field["validation"].lower()
    if validation in ("time", "time_hh_mm_ss"):
        return {"type": Kind.TIME}
    if validation == "time_mm_ss":
        return {"type": Kind.DURATION}
    if not validation.startswith(("integer", "number")):
        return {}
    units = [plain_text(field["note"]), *re.findall(r"[(\[]([^()\[\]]++)[)\]]", field["label"])]
    kind = Kind.DURATION if any(meaning("time_units", unit) == "minutes" for unit in units) else Kind.NUMBER
    return {"type": kind, "min": field["min"], "max": field["max"], "whole": validation == "integer"}


def _options(cell: str) -> list[tuple[str, str]]:
    parts = (part.partition(",") for part in re.split(r"\||\n", cell) if part.strip())
    return [(code.strip(), plain_text(text or code)) for code, _, text in parts]


def _value(code: str) -> Scalar:
    return int(code) if re.fullmatch(r"-?\d{1,9}", code) else code


def _as_exported(logic: str) -> str:
    return re.sub(r"\[(\w+)\((-?\w+)\)\]", r"[\1___\2]", logic)
