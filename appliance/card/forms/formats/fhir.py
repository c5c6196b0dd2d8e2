"""A FHIR R4 Questionnaire. Its tree becomes a list, and each question remembers where it stood."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from appliance.card.files import MAX_NESTING, read_bytes
from appliance.card.forms.conditions import join
from appliance.card.forms.draft import Draft, Entry
from appliance.card.forms.form_cues import names_a_result, opts_out
from appliance.card.forms.formats.fhir_answers import Answers, Offer
from appliance.card.forms.formats.fhir_conditions import Enablement
from appliance.card.forms.formats.fhir_parts import Coding, Item, Questionnaire, Resource
from appliance.card.forms.formats.piping import Piping
from appliance.card.forms.formats.screens import Headings
from appliance.card.forms.instruments import TOTAL_CODES, Clues
from appliance.card.problems import SlipError, quoted
from appliance.card.spelling import as_language
from appliance.domain.condition import Condition, Test
from appliance.domain.form import Kind, Origin, Parent

_NUMBERS = ("integer", "decimal", "quantity")
_KINDS = (
    {"boolean": Kind.YES_NO, "time": Kind.TIME}
    | dict.fromkeys(_NUMBERS, Kind.NUMBER)
    | dict.fromkeys(("string", "text", "date", "dateTime", "open-choice"), Kind.OPEN)
)
_CALCULATIONS = ("sdc-questionnaire-calculatedExpression", "cqf-expression")


def read_fhir(content: Any, draft: Draft, beside: Callable[[], Iterable[Resource]]) -> None:
    draft.foreign = True
    form = Questionnaire.read(content)
    meta = {
        "name": form.in_language("title", draft.language) or form.name,
        "description": form.in_language("description", draft.language),
        "version": form.version,
        "url": form.url and form.url + (f"|{form.version}" if form.version else ""),
    }
    draft.meta = {key: value for key, value in meta.items() if value}
    draft.other_names |= {form.name, *(coding.code for coding in form.code)}
    walk = _Walk(draft, Answers(form.contained, beside, draft.language))
    walk.items(form.item, _Scope(variables=form.variables()))
    walk.finish()
    if form.language and as_language(form.language) != draft.language and walk.untranslated:
        cause = f"it is written in {quoted(form.language)}, and the patient's language is {draft.language}"
        draft.warn(None, cause, "Use a translation, or change the language in bedside.toml")


@dataclass(frozen=True)
class _Scope:
    """What an item takes over from those that it is nested in."""

    parents: tuple[Parent, ...] = ()
    conditions: tuple[Condition, ...] = ()
    variables: dict[str, str] = field(default_factory=dict)
    section: str = ""


class _Walk:
    def __init__(self, draft: Draft, answers: Answers) -> None:
        self.untranslated = False
        self._draft, self._answers = draft, answers
        self._headings, self._positions, self._piping = Headings(), count(), Piping(draft)
        self._offers: dict[str, Offer] = {}
        self._minutes_per_unit: dict[str, float] = {}
        self._enablement = Enablement(self._offers, self._minutes_per_unit)
        self._sums: list[tuple[Item, Origin, int | None]] = []
        self._respaced = _respaced_texts(read_bytes(draft.path))

    def items(self, contents: list[Any], scope: _Scope) -> None:
        for content in contents:
            line = getattr(content, "line", None)
            if len(scope.parents) >= MAX_NESTING:
                raise SlipError(f"its items are nested past the limit of {MAX_NESTING} deep", "Flatten them", line)
            self._item(Item.read(content), line, scope)

    def finish(self) -> None:
        for item, origin, line in self._sums:
            if items := self._summed(item):
                name = item.in_language("text", self._draft.language)
                self._draft.add_score(Entry({"id": item.link_id, "name": name, "items": items, "origin": origin}, line))
            else:
                why = "it is calculated, and is not a sum of questions that can all be asked"
                self._draft.leave_out(Entry({"id": item.link_id}, line), why, "Work it out from the response")
        if self._headings.waiting:
            cause = f"the closing text {quoted(self._headings.waiting[0])} is not read"
            self._draft.warn(None, cause, "Move it above a question")

    def _item(self, item: Item, line: int | None, above: _Scope) -> None:
        draft, text = self._draft, item.in_language("text", self._draft.language)
        variables = above.variables | item.variables()
        conditions = above.conditions + self._own_condition(item, variables, line)
        ask_if = join(Test.ALL, list(conditions)) if conditions else None
        own_text = item.text if item.text and item.text not in self._respaced else None
        origin = Origin(
            type=item.type,
            position=next(self._positions),
            text=own_text,
            required=item.required,
            max_length=item.max_length,
            parents=above.parents,
            unit=_unit(item),
        )
        clues = Clues(frozenset(coding.code for coding in item.code), above.section)
        entry, asked_before, heading = Entry({"id": item.link_id, "text": text}, line, clues), len(draft.questions), ""
        if item.required and item.type != "display":
            draft.required[item.link_id] = ask_if
        if item.type in _NUMBERS and (clues.codes & TOTAL_CODES.keys() or item.extended(*_CALCULATIONS)):
            self._sums.append((item, origin, line))
        elif item.extended("questionnaire-hidden") is True:
            return draft.leave_out(entry, "it is hidden")
        elif item.type == "display" and conditions != above.conditions:
            draft.leave_out(entry, "it is a text that is shown only for some answers")
        elif item.type in ("group", "display"):
            self._headings.add(heading := self._piping.sentences(text, line))
        else:
            try:
                question = self._question(item, text, origin, line)
            except SlipError as slip:
                draft.leave_out(entry, slip.cause, slip.cure)
            else:
                draft.ask(replace(entry, content=question | {"ask_if": ask_if}))
        is_group = item.type == "group"
        parent = Parent(link_id=item.link_id, text=own_text, is_group=is_group, required=item.required)
        section = " ".join([above.section, item.link_id, text[:100], *clues.codes]) if is_group else above.section
        scope = _Scope((*above.parents, parent), conditions, variables, section)
        self.items([child for child in item.item if not _is_help(child)], scope)
        if is_group:
            self._headings.close()
            if len(draft.questions) > asked_before:  # Whether it is filled in will show in the response.
                draft.required.pop(item.link_id, None)
            if self._headings.waiting[-1:] == [heading]:  # Nothing in it can be asked.
                self._headings.waiting.pop()
        return None

    def _question(self, item: Item, text: str, origin: Origin, line: int | None) -> dict[str, Any]:
        has_options = item.type == "choice" or item.answer_option or item.answer_value_set
        if item.read_only or item.extended(*_CALCULATIONS):
            raise SlipError(f"it is {'read-only' if item.read_only else 'calculated'}", "Collect it another way")
        if not text:
            raise SlipError("it has no text", "Give the item a text")
        if not has_options and item.type != "boolean" and names_a_result(text, (origin.unit or {}).get("code", "")):
            raise SlipError("it holds a score", "Give it a calculatedExpression that adds, or word it as a question")
        self.untranslated |= text == item.in_language("text", "")
        helps = [Item.read(child).in_language("text", self._draft.language) for child in item.item if _is_help(child)]
        question: dict[str, Any] = {"id": item.link_id, "text": self._piping.whole(text)}
        question["explain"] = self._piping.sentences(" ".join(helps), line)
        if has_options:
            offer = self._offers[item.link_id] = self._answers.offer(item)
            origin = origin.model_copy(update={"answers": tuple((v, option.answer) for v, option in offer.options)})
            choices = [choice | {"label": self._piping.whole(choice["label"])} for choice in offer.choices]
            question |= {"type": offer.type, "choices": choices}
            if item.type == "open-choice":
                cause = f"{quoted(item.link_id)} takes only its listed answers when asked aloud"
                self._draft.warn(line, cause, "For other answers, add an item of the type string")
        elif item.type not in _KINDS:
            raise SlipError(f"its type is {quoted(item.type)}", "Collect it another way")
        elif item.type in _NUMBERS:
            question |= self._number(item, origin)
        else:
            question["type"] = _KINDS[item.type]
        return question | {"intro": self._headings.over(question.get("choices")), "origin": origin}

    def _number(self, item: Item, origin: Origin) -> dict[str, Any]:
        """Minutes, and a quantity of hours, are a duration. A plain number of hours stays the number asked for."""
        ends = {end: item.extended(f"{end}Value", f"sdc-questionnaire-{end}Quantity") for end in ("min", "max")}
        ends = {end: limit.get("value") if isinstance(limit, dict) else limit for end, limit in ends.items()}
        factor, whole = origin.minutes_per_unit, item.type == "integer"
        if not factor or (factor != 1 and item.type != "quantity"):
            return {"type": Kind.NUMBER, "whole": whole} | ends
        self._minutes_per_unit[item.link_id] = factor
        minutes = {end: limit * factor for end, limit in ends.items() if isinstance(limit, int | float)}
        return {"type": Kind.DURATION, "whole": whole} | minutes

    def _own_condition(self, item: Item, variables: dict[str, str], line: int | None) -> tuple[Condition, ...]:
        try:
            return (condition,) if (condition := self._enablement.of(item, variables)) else ()
        except SlipError as slip:
            self._draft.warn(line, f"{quoted(item.link_id)} is always asked, as {slip.cause}", slip.cure)
            return ()

    def _summed(self, item: Item) -> list[str]:
        """The questions that a known total, or an expression that only adds, is the sum of."""
        asked = self._draft.questions
        if codes := next((TOTAL_CODES[coding.code] for coding in item.code if coding.code in TOTAL_CODES), None):
            by_code = {code: entry.content["id"] for entry in asked for code in entry.clues.codes}
            if by_code.keys() >= set(codes):
                return [by_code[code] for code in codes]
        calculation = item.extended(*_CALCULATIONS)
        expression = str(calculation.get("expression", "")) if isinstance(calculation, dict) else ""
        bare = re.sub(r"'[^']*'|%(?:resource|questionnaire)\b", "", expression)
        if re.search(r"[-*/%<>!]|\b(?:iif|count|not|avg|div|mod)\b|\d", bare) or not re.search(r"sum\(|\+", bare):
            return []
        if "linkId" in bare:
            named = re.findall(r"linkId\s*=\s*'([^']*)'", expression)
            return named if len(named) == bare.count("linkId") else []
        weighed = [
            id_
            for id_, offer in self._offers.items()
            if all(option.weight is not None or opts_out(option.label) for _, option in offer.options)
        ]
        return weighed if re.search(r"ordinal|weight", expression, re.IGNORECASE) and not self._draft.left_out else []


def _unit(item: Item) -> dict[str, str] | None:
    if not (unit := item.extended("questionnaire-unit", "questionnaire-unitOption")):
        return None
    coding = Coding.read(unit)
    parts = {"unit": coding.display or coding.code, "system": coding.system, "code": coding.code}
    return {key: part for key, part in parts.items() if part}


def _respaced_texts(file: bytes) -> set[str]:
    """Reading the file made plain spaces of the no-break ones in these, so a response must not repeat them."""
    texts = re.findall(r'"text"\s*+:\s*+("(?:[^"\\]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*")', file.decode(errors="replace"))
    return {json.loads(text.replace("\xa0", " "), strict=False) for text in texts if "\xa0" in text}


def _is_help(content: Any) -> bool:
    """A text behind a question mark on the screen, which becomes the question's explanation."""
    if not isinstance(content, dict) or content.get("type") != "display":
        return False
    return "'help'" in str(Item.read(content).extended("questionnaire-itemControl"))
