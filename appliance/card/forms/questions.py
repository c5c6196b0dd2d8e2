"""One question or score as a form writes it, in whatever format, made into the domain's."""

import re
from itertools import pairwise
from math import inf
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from appliance.card.files import lower_keys
from appliance.card.forms.conditions import answer_to, parse_alert, parse_condition
from appliance.card.forms.form_cues import opts_out, says_none
from appliance.card.problems import SlipError, quoted
from appliance.card.spelling import as_boolean, as_language, as_minutes, as_number, meaning, suggestion
from appliance.domain.condition import Condition
from appliance.domain.errors import first_problem
from appliance.domain.form import Kind, Origin, Question, Score

MAX_CHOICES = 50
_DERIVED = ("origin", "inferred", "points", "formula")
QUESTION_KEYS = tuple(key for key in Question.model_fields if key != "origin")
SCORE_KEYS = tuple(key for key in Score.model_fields if key not in _DERIVED)

Model = TypeVar("Model", bound=BaseModel)

_NUMBERING = re.compile(
    r"\s*(?:(?:Q?\d{1,3}[a-z]?[.)]|Q\d{1,3}:|\(\d{1,3}\)|[a-z]\)|[-*•–])\s+|\d{1,3}[.)](?=[^\W\d]))"
)
_DIGITS = r"[+-]?\d+(?:[.,]\d+)?"
_RANGE = re.compile(rf"({_DIGITS}) ?(?:[-–—…àa]|to|bis|\.\.\.?) ?({_DIGITS})", re.IGNORECASE)
_FROM = re.compile(r"^(?:from|de|von|da) ", re.IGNORECASE)
_BAND = re.compile(rf"(?:{_RANGE.pattern}|({_DIGITS}) ?\+)[ ,:=]+(.+)")
_CODED = re.compile(rf"({_DIGITS}) ?[=:,] ?(\D.*|.*)|(.+?) ?= ?({_DIGITS})")
_SLASH = r"(?i)(?!(?<=\bn)/a\b)/"  # Not that of N/A.
_TEXTS = {"text", "label", "intro", "explain", "name", "description"}


def fields_of(content: Any, main_key: str, language: str) -> dict[str, Any]:
    """An object's keys in lower case and its texts in one language. A bare text is an object with only that key."""
    is_object = isinstance(content, dict) and (main_key in lower_keys(content) or not any(map(as_language, content)))
    given = lower_keys(content) if is_object else {main_key: content}
    fields = {key: value for key, value in given.items() if value not in (None, "", [])}
    for key in fields.keys() & _TEXTS:
        if isinstance(fields[key], dict):
            versions = {as_language(name): text for name, text in fields[key].items()}
            if language not in versions and key not in ("name", "description"):
                raise SlipError(
                    f"{key} has no version in the patient's language ({language})", f'Add "{language}": "..." to it'
                )
            fields[key] = versions.get(language, next(iter(versions.values()), ""))
        if isinstance(fields[key], str):
            # A lone half of a surrogate pair, which JSON can spell, could be neither stored nor printed.
            fields[key] = " ".join(fields[key].encode(errors="replace").decode().split())
    return fields


def read_question(fields: dict[str, Any], position: int, language: str) -> Question:
    fields = {"id": f"q{position}"} | fields
    if "text" not in fields:
        raise SlipError("it has no text to read aloud", "Give it a text")
    if isinstance(fields["text"], str):
        fields["text"] = unnumbered(fields["text"])
    if "choices" in fields:
        fields["choices"] = _choices(fields["choices"], language)
    fields = _with_type(fields)
    if "choices" in fields:
        fields = _with_none_apart(fields, language) if fields["type"] == Kind.MULTI else _with_opt_outs(fields)
    for key in fields.keys() & {"min", "max"}:
        fields[key] = _limit(key, fields[key], fields["type"])
    for key in fields.keys() & {"whole", "self_harm"}:
        fields[key] = as_boolean(fields[key])
    if "ask_if" in fields and not isinstance(fields["ask_if"], Condition):
        fields["ask_if"] = parse_condition(fields["ask_if"])
    question = _validated(Question, _with_alert(fields))
    if question.follow_up_if is None:
        return question
    return question.model_copy(update={"follow_up_if": answer_to(question, question.follow_up_if)})


def read_score(fields: dict[str, Any], position: int, language: str) -> Score:
    fields = {"id": f"score{position}", "name": fields.get("id", "Score")} | fields
    if isinstance(fields.get("items"), str):
        fields["items"] = [item for item in re.split(r"[\s,;|+]+", fields["items"]) if item]
    fields["bands"] = [_band(band, language) for band in _parts(fields.get("bands", []), "bands")]
    score = _validated(Score, _with_alert(fields | {"points": (), "formula": None}))
    bands = sorted(score.bands, key=lambda band: -inf if band.min is None else band.min)
    for lower, upper in pairwise(bands):
        if lower.max is None or upper.min is None or lower.max >= upper.min:
            raise SlipError(
                f"the bands {quoted(lower.label)} and {quoted(upper.label)} overlap",
                "End each band below the start of the next",
            )
    return score


def unnumbered(text: str) -> str:
    return text[match.end() :] if (match := _NUMBERING.match(text)) else text


def as_range(text: str) -> tuple[str, str] | None:
    return (ends[1], ends[2]) if (ends := _RANGE.fullmatch(_FROM.sub("", text.strip()))) else None


def _with_type(fields: dict[str, Any]) -> dict[str, Any]:
    bounded = "min" in fields or "max" in fields
    written = str(fields.get("type", Kind.CHOICE if "choices" in fields else Kind.NUMBER if bounded else Kind.OPEN))
    if ends := as_range(written):
        return {"min": ends[0], "max": ends[1]} | fields | {"type": Kind.NUMBER}
    kind = meaning("types", written)
    if kind is None or kind == "score":
        raise SlipError(f"type {quoted(written)} is unknown", suggestion(written.lower(), [k.value for k in Kind]))
    choices = fields.get("choices", [])
    if kind == Kind.YES_NO and all(as_boolean(choice.get("label")) is not None for choice in choices):
        return fields | {"type": kind, "choices": []}
    if choices and kind not in (Kind.CHOICE, Kind.MULTI):
        raise SlipError(f"it has choices, but its type is {kind}", 'Make the type "choice", or remove the choices')
    return fields | {"type": kind}


def _with_none_apart(fields: dict[str, Any], language: str) -> dict[str, Any]:
    """A box for "None of these" is the empty answer, and so cannot be chosen along with others."""
    choices = fields["choices"]
    if "none_choice" in fields:
        return fields | {"none_choice": _choices([fields["none_choice"]], language)[0]}
    none = next((choice for choice in choices if len(choices) > 2 and says_none(choice.get("label"))), None)
    return fields | {"choices": [choice for choice in choices if choice is not none], "none_choice": none}


def _with_opt_outs(fields: dict[str, Any]) -> dict[str, Any]:
    """Beside a scale, "Prefer not to say" is a missing answer, not 99 points. As 0 or within the scale, it counts."""

    def points(choice: dict[str, Any]) -> float | None:
        return next((n for n in (choice.get("score"), choice["value"]) if isinstance(n, int | float)), None)

    steps = [points(choice) for choice in fields["choices"] if not opts_out(choice.get("label"))]
    numbers = [0, *(step for step in steps if step is not None)]
    if not steps or None in steps:
        return fields
    counts = [(n := points(choice)) is not None and min(numbers) <= n <= max(numbers) for choice in fields["choices"]]
    return fields | {"choices": [c | {"scored": scored} for c, scored in zip(fields["choices"], counts, strict=True)]}


def _with_alert(fields: dict[str, Any]) -> dict[str, Any]:
    if "alert_if" in fields:
        fields = fields | {"alert_if": parse_alert(fields["alert_if"], str(fields["id"]).strip())}
    if "severity" in fields:
        fields = fields | {"severity": str(fields["severity"]).strip().lower()}
    return fields if isinstance(fields.get("origin"), Origin) else fields | {"origin": None}


def _parts(content: Any, what: str) -> list[Any]:
    """A list, or one cell's text with the first of the usual separators that it holds."""
    if isinstance(content, str):
        separator = next((mark for mark in ("|", "\n", ";", ",", "/") if mark in content), "|")
        parts = re.split(_SLASH if separator == "/" else re.escape(separator), content)
        content = [part.strip() for part in parts if part.strip()]
    if not isinstance(content, list):
        raise SlipError(f"its {what} are not a list", 'Write them like ["One", "Two"]')
    if len(content) > MAX_CHOICES:
        raise SlipError(f"it has {len(content)} {what}, and the limit is {MAX_CHOICES}", "Offer fewer")
    return content


def _choices(content: Any, language: str) -> list[dict[str, Any]]:
    parts = _parts(content, "choices")
    if isinstance(content, str):
        parts = _numbered(parts)
    choices = [fields_of(part, "label", language) for part in parts]
    for choice in choices:
        if unknown := choice.keys() - {"label", "value", "score"}:
            key = min(unknown)
            raise SlipError(f"a choice has the unknown key {quoted(key)}", suggestion(key, ["label", "value", "score"]))
    return [{"value": choice.get("label")} | choice for choice in choices]


def _numbered(parts: list[str]) -> list[Any]:
    """The choices of one cell, with their numbers if they have them."""
    coded = {part: match for part in parts if (match := _CODED.fullmatch(part[:2100]))}
    values = {part: as_number(match[1] or match[4]) for part, match in coded.items()}
    bare = {part: number for part in parts if part not in coded and (number := as_number(part)) is not None}
    rest = [part for part in parts if part not in coded | bare and not (opts_out(part) or says_none(part))]
    has_sign = any("=" in part for part in parts)
    if has_sign and rest:
        raise SlipError("only some of its choices have a number", "Write each like Never = 0, with | between them")
    if rest or not coded or (bare and not has_sign):
        return parts
    # On a scale with words only at its ends, as in "0 = No pain | 1 | 2", the ends keep their numbers.
    labels = {part: match[2] or match[3] for part, match in coded.items() if not bare}
    return [{"label": labels.get(part, part), "value": (values | bare).get(part, part)} for part in parts]


def _band(content: Any, language: str) -> dict[str, Any]:
    if isinstance(content, str) and (match := _BAND.fullmatch(content.strip())):
        content = {"min": match[1] or match[3], "max": match[2], "label": match[4]}
    band = fields_of(content, "label", language)
    if not band.keys() & {"min", "max"} or band.keys() - {"label", "min", "max"}:
        raise SlipError(f"the band {quoted(band.get('label', ''))} cannot be read", 'Write it like "0-4 Low"')
    return band | {key: _number(key, band[key]) for key in band.keys() & {"min", "max"}}


def _limit(key: str, content: Any, kind: str) -> float:
    if kind == Kind.TIME:
        raise SlipError(f"a time can have no {key}", 'Remove it. To alert on a late time, write a rule like > "22:00"')
    minutes = as_minutes(content) if kind == Kind.DURATION else None
    return _number(key, content) if minutes is None else minutes


def _number(key: str, content: Any) -> float:
    if (number := as_number(content)) is None:
        raise SlipError(f"{key} is {quoted(content)}, which is not a number", "Write it in digits")
    return number


def _validated(model: type[Model], fields: dict[str, Any]) -> Model:
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise SlipError(first_problem(error), "Correct that, as docs/forms.md shows") from error


def as_written(part: Question | Score) -> dict[str, Any]:
    """The object that our JSON would have for it."""
    derived: dict[str, Any] = dict.fromkeys(_DERIVED, True) | {"choices": {"__all__": {"scored"}}}
    fields = part.model_dump(mode="json", exclude=derived, exclude_defaults=True)
    fields |= {"type": part.type.value} if isinstance(part, Question) else {}
    fields |= {key: int(fields[key]) for key in ("min", "max") if key in fields and fields[key].is_integer()}
    return fields | {key: str(getattr(part, key)) for key in ("ask_if", "alert_if") if key in fields}
