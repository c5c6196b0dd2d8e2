"""A FHIR R4 Questionnaire. Its tree becomes a list, and each question remembers where it stood."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from appliance.card.files import MAX_NESTING, read_bytes
from appliance.card.forms.clues import Clues
from appliance.card.forms.draft import COLLECT, Draft, Entry
from appliance.card.forms.form_cues import names_a_result
from appliance.card.forms.formats.fhir_answers import Answers
from appliance.card.forms.formats.fhir_logic import Logic
from appliance.card.forms.formats.fhir_outline import NUMBERS, Place
from appliance.card.forms.formats.fhir_parts import Coding, Item, Questionnaire, Resource
from appliance.card.forms.formats.piping import Piping
from appliance.card.forms.formats.screens import Headings
from appliance.card.forms.instruments import TOTAL_CODES
from appliance.card.problems import SlipError, quoted
from appliance.card.spelling import as_language
from appliance.domain.form import Kind, Origin, Parent

_KINDS = (
    {"boolean": Kind.YES_NO, "time": Kind.TIME}
    | dict.fromkeys(NUMBERS, Kind.NUMBER)
    | dict.fromkeys(("string", "text", "date", "dateTime", "open-choice"), Kind.OPEN)
)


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
    response = Place(None, form.variables())
    walk = _Walk(draft, Answers(form.contained, beside, draft.language))
    walk.items(form.item, _Scope(response))
    walk.finish(Logic(draft, content, [response, *walk.places]))
    if form.language and as_language(form.language) != draft.language and walk.untranslated:
        cause = f"it is written in {quoted(form.language)}, and the patient's language is {draft.language}"
        draft.warn(None, cause, "Use a translation, or change the language in bedside.toml")


@dataclass(frozen=True)
class _Scope:
    """What an item takes over from those that it is nested in."""

    place: Place
    parents: tuple[Parent, ...] = ()
    clues: Clues = field(default_factory=Clues)
    is_hidden: bool = False


class _Walk:
    def __init__(self, draft: Draft, answers: Answers) -> None:
        self.untranslated = False
        self.places: list[Place] = []
        self._draft, self._answers = draft, answers
        self._headings, self._piping = Headings(), Piping(draft)
        self._asked: list[Place] = []
        self._required: list[Place] = []
        self._totals: list[tuple[Place, Item, Entry]] = []
        self._respaced = _respaced_texts(read_bytes(draft.path))

    def items(self, contents: list[Any], scope: _Scope) -> None:
        for content in contents:
            line = getattr(content, "line", None)
            if len(scope.parents) >= MAX_NESTING:
                raise SlipError(f"its items are nested past the limit of {MAX_NESTING} deep", "Flatten them", line)
            self._item(Item.read(content), line, scope)

    def finish(self, logic: Logic) -> None:
        draft = self._draft
        draft.questions = [
            replace(entry, content=entry.content | {"ask_if": logic.condition(place)})
            for entry, place in zip(draft.questions, self._asked, strict=True)
        ]
        draft.required = {place.id: logic.condition(place) for place in self._required}
        for total in self._totals:
            logic.add_total(*total)
        self._headings.finish(draft)

    def _item(self, item: Item, line: int | None, above: _Scope) -> None:
        draft, text = self._draft, item.in_language("text", self._draft.language)
        own_text = item.text if item.text and item.text not in self._respaced else None
        origin = Origin(
            type=item.type,
            position=len(self.places),
            text=own_text,
            required=item.required,
            max_length=item.max_length,
            parents=above.parents,
            unit=_unit(item),
        )
        place = Place(item, item.variables(), above.place, line, unit=(origin.unit or {}).get("code", ""))
        self.places.append(place)
        codes = frozenset(coding.code for coding in item.code)
        clues = replace(above.clues, codes=codes if text else codes | above.clues.codes, other_words=_other_words(item))
        entry, asked_before, heading = Entry({"id": item.link_id, "text": text}, line, clues), len(draft.questions), ""
        is_group = item.type == "group"
        is_question = not (is_group or item.type == "display" or item.calculation)
        if item.type in NUMBERS and (codes & TOTAL_CODES.keys() or item.calculation):
            self._totals.append((place, item, Entry({"id": item.link_id, "name": text, "origin": origin}, line)))
        elif above.is_hidden:
            if is_question:
                draft.refuse_to_lose(entry, "it is in a hidden group", "Show that group")
        elif item.is_hidden:
            draft.leave_out(entry, "it is hidden", is_question=is_question)
        elif item.type == "display" and (item.enable_when or item.enable_when_expression):
            draft.leave_out(entry, "it is a text that is shown only for some answers", is_question=False)
        elif is_group or item.type == "display":
            self._headings.add(heading := self._piping.sentences(text, line))
        elif item.calculation:
            draft.leave_out(entry, "it is calculated", is_question=False)
        elif _holds_a_score(item, text, place.unit):
            cure = "Give it a calculatedExpression, or word it as a question"
            draft.leave_out(entry, "it holds a score", cure, is_question=False)
        else:
            self._ask(place, item, entry, origin)
        parent = Parent(link_id=item.link_id, text=own_text, is_group=is_group, required=item.required)
        section = " ".join([clues.section, item.link_id, text[:100], *codes])
        within = Clues(codes, section, heading=text or clues.heading) if is_group else Clues(section=clues.section)
        scope = _Scope(place, (*above.parents, parent), within, above.is_hidden or item.is_hidden)
        self.items([child for child in item.item if not _is_help(child)], scope)
        # Whether a group with questions is filled in will show in the response.
        shows = is_group and len(draft.questions) > asked_before
        if item.required and item.type != "display" and not (shows or above.is_hidden):
            self._required.append(place)
        if is_group:
            self._headings.close(heading)

    def _ask(self, place: Place, item: Item, entry: Entry, origin: Origin) -> None:
        """An item with no text of its own is asked in the words that stand over it."""
        text = entry.content["text"] or self._headings.take_last()
        entry = replace(entry, content=entry.content | {"text": text})
        try:
            question = self._question(place, item, text, origin)
        except SlipError as slip:
            labels = tuple(option.label for _, option in place.offer.options) if place.offer else ()
            clues = replace(entry.clues, other_words=entry.clues.other_words + labels)
            self._draft.leave_out(replace(entry, clues=clues), slip.cause, slip.cure)
        else:
            place.is_asked = all(other.id != place.id for other in self._asked)
            self._asked.append(place)
            self._draft.ask(replace(entry, content=question))

    def _question(self, place: Place, item: Item, text: str, origin: Origin) -> dict[str, Any]:
        place.offer = self._answers.offer(item) if _has_options(item) else None
        if item.read_only:
            raise SlipError("it is read-only", COLLECT)
        if not text:
            raise SlipError("it has no text", "Give the item a text")
        self.untranslated |= text == item.in_language("text", "")
        helps = [Item.read(child).in_language("text", self._draft.language) for child in item.item if _is_help(child)]
        question: dict[str, Any] = {"id": item.link_id, "text": self._piping.whole(text)}
        question["explain"] = self._piping.sentences(" ".join(helps), place.line)
        if offer := place.offer:
            origin = origin.model_copy(update={"answers": tuple((v, option.answer) for v, option in offer.options)})
            choices = [choice | {"label": self._piping.whole(choice["label"])} for choice in offer.choices]
            question |= {"type": offer.type, "choices": choices}
            if item.type == "open-choice":
                cause = f"{quoted(item.link_id)} takes only its listed answers when asked aloud"
                self._draft.warn(place.line, cause, "For other answers, add an item of the type string")
        elif item.type not in _KINDS:
            raise SlipError(f"its type is {quoted(item.type)}", COLLECT)
        elif item.type in NUMBERS:
            question |= _number(place, item, origin)
        else:
            question["type"] = _KINDS[item.type]
        return question | {"intro": self._headings.over(question.get("choices")), "origin": origin}


def _number(place: Place, item: Item, origin: Origin) -> dict[str, Any]:
    """Minutes, and a quantity of hours, are a duration. A plain number of hours stays the number asked for."""
    ends = {end: item.extended(f"{end}Value", f"sdc-questionnaire-{end}Quantity") for end in ("min", "max")}
    ends = {end: limit.get("value") if isinstance(limit, dict) else limit for end, limit in ends.items()}
    factor, whole = origin.minutes_per_unit, item.type == "integer"
    if not factor or (factor != 1 and item.type != "quantity"):
        return {"type": Kind.NUMBER, "whole": whole} | ends
    place.minutes_per_unit = factor
    minutes = {end: limit * factor for end, limit in ends.items() if isinstance(limit, int | float)}
    return {"type": Kind.DURATION, "whole": whole} | minutes


def _has_options(item: Item) -> bool:
    return bool(item.type == "choice" or item.answer_option or item.answer_value_set)


def _holds_a_score(item: Item, text: str, unit: str) -> bool:
    return bool(text) and not _has_options(item) and item.type != "boolean" and names_a_result(text, unit)


def _other_words(item: Item) -> tuple[str, ...]:
    values = [option.typed()[1] for option in item.answer_option]
    labels = [str(value.get("display", "") if isinstance(value, dict) else value) for value in values]
    return item.text, *(coding.display for coding in item.code), *labels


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
