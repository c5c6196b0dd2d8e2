"""A question that says in brackets what it takes for an answer: [yes/no], [0-10], [Better | Worse], [multi: A | B]."""

import re
from typing import Any

from appliance.card.forms.questions import as_range, unnumbered
from appliance.card.problems import SlipError, quoted
from appliance.card.spelling import WORDS, meaning
from appliance.domain.form import Kind

_CURE = "Write [yes/no], [0-10], [time], [duration], [One | Two] or [multi: One | Two] at the end of the question"
_SQUARE_LAST = re.compile(r"(?P<text>.+)\[(?P<answers>[^\[\]]++)(?:\](?P<end>[\s.?!:;,]*+))?")
_SQUARE_FIRST = re.compile(r"\[(?P<answers>[^\[\]]++)\][\s:]*+(?P<text>[^\[\]]++)(?P<end>)")
_ROUND_LAST = re.compile(r"(?P<text>.*)\((?P<answers>[^()]++)\)(?P<end>[\s.?!:;,]*+)")
_TYPED = re.compile(r"([^\d:|]++):?+(.++)")


def with_bracketed_answers(text: str) -> dict[str, Any]:
    """The fields that its brackets stand for. Raises if it has square brackets that say nothing known."""
    if "[" not in text:
        return {}
    match = _SQUARE_LAST.fullmatch(text) or _SQUARE_FIRST.fullmatch(unnumbered(text))
    if not (match and (fields := _answers(match["answers"].strip(), "|/;,"))):
        raise SlipError(f"{quoted(text[text.rfind('[') :])} is read aloud, and any answer is taken", _CURE)
    return {"text": _ended(match["text"], match["end"] or "")} | fields


def with_answers_in_parentheses(text: str) -> dict[str, Any] | None:
    """Round brackets also hold asides, such as "(tea, coffee)", so fewer things count in them."""
    if not (match := _ROUND_LAST.fullmatch(text)):
        return None
    fields = _answers(match["answers"].strip(), "|/" if match["text"].rstrip().endswith("?") else "|")
    if not fields or fields.get("type") not in (None, Kind.YES_NO):
        return None
    is_scale = "min" in fields  # The patient needs to hear its ends.
    return {"text": text if is_scale else _ended(match["text"], match["end"])} | fields


def _answers(answers: str, separators: str) -> dict[str, Any] | None:
    if (kind := meaning("types", answers)) and kind != "score":
        return {"type": kind}
    if ends := as_range(answers):
        return {"min": ends[0], "max": ends[1]}
    typed = _TYPED.fullmatch(answers)
    if typed and (kind := meaning("types", typed[1])):
        if kind in (Kind.CHOICE, Kind.MULTI):
            return {"type": kind, "choices": typed[2]}
        if ends := as_range(typed[2]):
            return {"type": kind, "min": ends[0], "max": ends[1]}
    if "," in separators and not re.search(r"[|/;]", answers):
        answers = re.sub(WORDS["last_choice"], ",", answers, flags=re.IGNORECASE)
    return {"choices": answers} if any(mark in answers for mark in separators) and not _is_unit(answers) else None


def _is_unit(answers: str) -> bool:
    return bool(re.fullmatch(WORDS["ratio_unit"], answers.strip(), re.IGNORECASE))


def _ended(text: str, end: str) -> str:
    """A question mark that stood after the brackets still ends the question."""
    text = text.strip()
    return f"{text}?" if "?" in end and text[-1:].isalnum() else text
