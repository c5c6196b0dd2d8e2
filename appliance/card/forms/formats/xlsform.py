"""An XLSForm, as ODK, KoboToolbox and SurveyCTO take it: a workbook with sheets for the survey and its choices."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import ceil, floor
from typing import Any

from appliance.card.files import MAX_NESTING
from appliance.card.forms.clues import Clues
from appliance.card.forms.conditions import join
from appliance.card.forms.draft import COLLECT, Draft, Entry
from appliance.card.forms.form_cues import names_a_result
from appliance.card.forms.formats.piping import Piping
from appliance.card.forms.formats.screens import Headings
from appliance.card.forms.formats.tables import Row, Table
from appliance.card.forms.formats.xlsform_cells import Cells, Texts, records, sheet
from appliance.card.forms.formats.xlsform_expressions import Expressions, Field, as_code, is_total
from appliance.card.forms.formulas import ExpressionError, as_condition
from appliance.card.forms.questions import MAX_CHOICES
from appliance.card.forms.self_harm import DISOWNED, MARK
from appliance.card.problems import SlipError, quoted
from appliance.card.spelling import as_boolean, as_number
from appliance.domain.condition import ORDERINGS, Condition, Test
from appliance.domain.form import Kind

_KINDS = (
    {"time": Kind.TIME, "select_one": Kind.CHOICE, "select_multiple": Kind.MULTI}
    | dict.fromkeys(("integer", "int", "decimal", "range"), Kind.NUMBER)
    | dict.fromkeys(("text", "string", "date", "datetime"), Kind.OPEN)
)
# What a phone records by itself.
_METADATA = re.compile(
    r"start|end|today|deviceid|subscriberid|simserial|phonenumber|username|email|audit|start-geopoint|background-\w+"
)
_SPACED_TYPE = re.compile(r"(?:(?:begin|end)[ _](?:group|repeat)|select[ _](?:one|multiple))\b", re.IGNORECASE)


def read_xlsform(survey: Table, sheets: Mapping[str, list[Row]], draft: Draft) -> None:
    draft.foreign = True
    settings = next(iter(sheet(sheets, "settings")), {})
    meta = {"name": settings.get("form_title"), "version": settings.get("version")}
    draft.meta = {key: value for key, value in meta.items() if value}
    draft.other_names.add(settings.get("form_id", ""))
    lists: dict[str, list[Cells]] = {}
    for choice in sheet(sheets, "choices"):
        lists.setdefault(choice.get("list_name", ""), []).append(choice)
    reader = _Reader(draft, lists, Texts(draft.language, settings.get("default_language", "")))
    for line, cells in records(survey.header, survey.rows):
        reader.read(cells, line)
    reader.finish()


@dataclass(frozen=True)
class _Row:
    line: int
    name: str
    relevant: str
    heading: str = ""
    is_hidden: bool = False


class _Reader:
    def __init__(self, draft: Draft, lists: Mapping[str, list[Cells]], texts: Texts) -> None:
        self._draft, self._lists, self._texts = draft, lists, texts
        self._headings, self._piping = Headings(), Piping(draft)
        self._groups: list[_Row] = []
        self._gates: list[list[_Row]] = []
        self._fields: dict[str, Field] = {}
        self._calculations: dict[str, str] = {}
        self._named: set[str] = set()
        self._results: list[Entry] = []
        self._expressions = Expressions(self._fields, self._calculations)
        self._conditions: dict[_Row, Condition | None] = {}

    def read(self, cells: Cells, line: int) -> None:
        written = _SPACED_TYPE.sub(lambda match: match[0].replace(" ", "_"), " ".join(cells.get("type", "").split()))
        kind, _, listed = written.partition(" ")
        kind, name, draft = kind.lower(), cells.get("name", f"row{line}"), self._draft
        text = self._texts.of(cells, "label") or self._texts.of(cells, "hint")
        row = _Row(
            line, name, cells.get("relevant", ""), is_hidden=_is_hidden(cells) or any(g.is_hidden for g in self._groups)
        )
        entry = Entry({"id": name, "text": text}, line, self._clues(cells, listed))
        self._named.update(re.findall(r"\$\{([^{}]*)\}", row.relevant + cells.get("calculation", "")))
        if kind in ("begin_group", "begin_repeat"):
            self._begin(replace(row, heading="" if row.is_hidden else self._piping.sentences(text, line)), kind)
        elif kind in ("end_group", "end_repeat"):
            self._end(line)
        elif kind == "calculate" or (cells.get("calculation") and not cells.get("trigger")):
            self._calculations.setdefault(name, cells.get("calculation", ""))
            self._results.append(Entry({"id": name, "name": text or name}, line))
            if kind not in ("calculate", "note") and not _is_set(cells, "read_only"):
                draft.refuse_to_lose(entry, "it is calculated", "Remove its calculation")
        elif kind == "note" or "label" in cells.get("appearance", "").split():
            if row.relevant and kind == "note":
                draft.leave_out(entry, "it is a text that is shown only for some answers", is_question=False)
            elif not row.is_hidden:
                self._headings.add(self._piping.sentences(text, line))
        elif kind in ("text", "integer", "decimal") and names_a_result(text):
            draft.leave_out(
                entry, "it holds a score", "Give it a calculation, or word it as a question", is_question=False
            )
        elif (kind or text) and not _METADATA.fullmatch(kind):
            try:
                question = self._question(cells, kind, listed, row, text)
            except SlipError as slip:
                draft.leave_out(entry, slip.cause, slip.cure)
            else:
                draft.ask(replace(entry, content=question))
                self._gates.append([*self._groups, row])

    def finish(self) -> None:
        draft = self._draft
        for index, (entry, gates) in enumerate(zip(draft.questions, self._gates, strict=True)):
            conditions = list(filter(None, map(self._condition, gates)))
            ask_if = join(Test.ALL, conditions) if conditions else None
            draft.questions[index] = replace(entry, content=entry.content | {"ask_if": ask_if})
        for entry in self._results:
            try:
                formula = self._expressions.calculated(entry.content["id"])
            except ExpressionError as error:
                draft.leave_out_total(entry, error.cause)
            else:
                if is_total(formula):
                    draft.add_score(replace(entry, content=entry.content | {"formula": formula}))
                elif entry.content["id"] not in self._named:
                    draft.leave_out_total(entry, "makes no number of several answers")
        self._headings.finish(draft)
        if lacking := self._texts.untranslated:
            cause = f"labels such as {quoted(lacking[0])} have no version in the patient's language ({draft.language})"
            draft.warn(None, cause, f"Fill in a column headed like label::Language ({draft.language})")

    def _clues(self, cells: Cells, listed: str) -> Clues:
        marked = as_boolean(cells.get("self_harm"))
        codes = frozenset() if marked is None else frozenset([MARK if marked else DISOWNED])
        rows = [cells, *self._lists.get(listed.partition(" ")[0], [])[:MAX_CHOICES]]
        labels = tuple(cell for row in rows for key, cell in row.items() if key.partition(":")[0] == "label")
        section = " ".join(f"{group.name} {group.heading[:100]}" for group in self._groups)
        heading = next((group.heading for group in reversed(self._groups) if group.heading), "")
        return Clues(codes, section, heading=heading, other_words=labels)

    def _begin(self, group: _Row, kind: str) -> None:
        if len(self._groups) >= MAX_NESTING:
            raise SlipError(f"its groups are nested past the limit of {MAX_NESTING} deep", "Flatten them", group.line)
        self._groups.append(group)
        self._headings.add(group.heading)
        if kind == "begin_repeat":
            self._draft.warn(group.line, f"the repeat {quoted(group.name)} is asked only once", "Write each round out")

    def _end(self, line: int) -> None:
        if not self._groups:
            raise SlipError("this XLSForm ends a group that it has not begun", "Remove the row", line)
        group = self._groups.pop()
        self._headings.close(group.heading)
        if (
            group.relevant and not group.is_hidden
        ):  # Its last notes must not lead into a question that everyone is asked.
            self._headings.finish(self._draft)
            self._headings.waiting.clear()

    def _question(self, cells: Cells, kind: str, listed: str, row: _Row, text: str) -> dict[str, Any]:
        if row.is_hidden or _is_set(cells, "read_only"):
            raise SlipError(f"it is {'hidden' if row.is_hidden else 'read-only'}", COLLECT)
        if kind not in _KINDS:
            raise SlipError(f"its type is {quoted(kind)}", COLLECT)
        if row.name in self._fields:
            raise SlipError("an earlier question has that name", "Give each a name of its own")
        if not (text := text or self._headings.take_last()):
            raise SlipError("it has no label", "Give it a label")
        question: dict[str, Any] = {"id": row.name, "text": self._piping.whole(text), "type": _KINDS[kind]}
        choices = self._choices(cells, listed, row) if kind.startswith("select") else []
        codes = {choice["value"]: choice["value"] for choice in choices}
        meant = [as_boolean(choice["label"]) if choice["label"].isalpha() else None for choice in choices]
        if kind == "select_one" and len(choices) == 2 and set(meant) == {True, False} and len(codes) == 2:
            question["type"], codes = Kind.YES_NO, dict(zip(meant, codes, strict=True))
        else:
            question["choices"] = choices
        self._fields[row.name] = Field(row.name, question["type"], codes)
        if question["type"] is Kind.NUMBER:
            question |= _range(cells.get("parameters", "")) if kind == "range" else {"whole": kind != "decimal"}
        question |= self._limits(cells.get("constraint", ""), row, question)
        hint = self._texts.of(cells, "hint")
        explain = self._piping.sentences(hint, row.line) if hint != text else ""
        return question | {"explain": explain, "intro": self._headings.over(choices)}

    def _choices(self, cells: Cells, listed: str, row: _Row) -> list[dict[str, Any]]:
        name, _, other = listed.partition(" ")
        if name not in self._lists:
            raise SlipError(f"its list {quoted(name)} is not on the sheet of choices", "Add it there")
        if cells.get("choice_filter"):
            raise SlipError("its choices are filtered by other answers", "Give it a list of its own")
        if len(self._lists[name]) > MAX_CHOICES:
            raise SlipError(f"it offers more than {MAX_CHOICES} answers", "Offer fewer")
        if other:
            cause = f"{quoted(row.name)} takes only its listed answers when asked aloud"
            self._draft.warn(row.line, cause, "For other answers, add a question of the type text")
        return [
            {"label": self._piping.whole(self._texts.of(choice, "label")), "value": as_code(choice.get("name", ""))}
            for choice in self._lists[name]
        ]

    def _limits(self, constraint: str, row: _Row, question: dict[str, Any]) -> dict[str, float]:
        try:
            rule = as_condition(self._expressions.truth(constraint, row.name)) if constraint else None
            return _bounds(rule, row.name, question) if rule else {}
        except SlipError:
            cause = f"the constraint {quoted(constraint)} on {quoted(row.name)} is not checked"
            self._draft.warn(row.line, cause, "Only a range of numbers is, such as . >= 0 and . <= 10")
            return {}

    def _condition(self, row: _Row) -> Condition | None:
        if row.relevant and row not in self._conditions:
            self._conditions[row] = None
            try:
                self._conditions[row] = as_condition(self._expressions.truth(row.relevant, row.name))
            except SlipError as slip:
                cause = f"its condition {slip.cause}" if isinstance(slip, ExpressionError) else slip.cause
                self._draft.warn(row.line, f"{quoted(row.name)} is always asked, as {cause}", slip.cure)
        return self._conditions.get(row)


def _is_set(cells: Cells, column: str) -> bool:
    return bool(as_boolean(cells.get(column, "").removesuffix("()")))


def _is_hidden(cells: Cells) -> bool:
    is_never_relevant = cells.get("relevant", "").lower() in ("false()", "false", "no", "0")
    return is_never_relevant or _is_set(cells, "disabled") or "hidden" in cells.get("appearance", "").split()


def _range(parameters: str) -> dict[str, Any]:
    given = {"start": "1", "end": "10", "step": "1"} | dict(re.findall(r"(\w+) ?= ?(-?[\d.]+)", parameters.lower()))
    start, end, step = (as_number(given[key]) or 0 for key in ("start", "end", "step"))
    return {"min": min(start, end), "max": max(start, end), "whole": not (start % 1 or step % 1)}


def _bounds(rule: Condition, name: str, question: dict[str, Any]) -> dict[str, float]:
    bounds: dict[str, float] = {}
    for part in rule.parts if rule.test is Test.ALL else [rule]:
        limit = part.value
        is_bound = part.test in ORDERINGS and part.subject == name and question["type"] is Kind.NUMBER
        if not (is_bound and isinstance(limit, int | float)):
            raise ExpressionError("is no range")
        if question["whole"] and part.test in (Test.ABOVE, Test.BELOW):
            limit = floor(limit) + 1 if part.test is Test.ABOVE else ceil(limit) - 1
        bounds["min" if part.test in (Test.ABOVE, Test.AT_LEAST) else "max"] = limit
    return bounds
