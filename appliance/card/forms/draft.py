"""What every format is read into."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from appliance.card.forms.clues import Clues
from appliance.card.forms.self_harm import is_about_self_harm, is_self_harm_item, may_be_about_self_harm
from appliance.card.problems import Problem, SlipError, quoted
from appliance.card.spelling import suggestion
from appliance.domain.condition import Condition
from appliance.domain.form import MAX_QUESTIONS

_MAX_SCORES = 50
_MAX_PROBLEMS = 2 * MAX_QUESTIONS
LOUD = "IMPORTANT: "
COLLECT = "Collect it another way"
_RESTORE = "Make it a question that can be asked aloud, or remove it and have a person ask it"


@dataclass(frozen=True)
class Entry:
    """A question or a score, as our JSON would write it."""

    content: Any
    line: int | None
    clues: Clues = field(default_factory=Clues)


@dataclass
class Draft:
    """A `foreign` form was made for a screen, by someone else: what it cannot ask is left out, and the rest is used.

    No form is used without one of its questions about self-harm.
    In our own formats the author is at hand, and a mistake disables the form until it is put right.
    `instruments` are those that the card picks from a REDCap dictionary, if it picks any.
    `required` has the items that a FHIR response must hold, each with the condition for that.
    """

    path: Path
    language: str
    instruments: list[str] = field(default_factory=list)
    foreign: bool = False
    meta: dict[str, Any] = field(default_factory=dict)
    questions: list[Entry] = field(default_factory=list)
    scores: list[Entry] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    other_names: set[str] = field(default_factory=set)
    required: dict[str, Condition | None] = field(default_factory=dict)
    left_out: int = 0
    cure_for_length: str = "Split it in two"

    def ask(self, entry: Entry) -> None:
        self.questions.append(entry)
        self._refuse_long(entry.line)

    def add_score(self, entry: Entry) -> None:
        if len(self.scores) < _MAX_SCORES:
            self.scores.append(entry)
        elif self.foreign:
            self.leave_out_total(entry, f"comes after the limit of {_MAX_SCORES} scores")
        else:
            raise SlipError(f"it has too many scores: the limit is {_MAX_SCORES}", self.cure_for_length, entry.line)

    def leave_out(self, entry: Entry, why: str, cure: str = COLLECT, *, is_question: bool = True) -> None:
        """Of the entry's content, it needs only the id and the text. A note or a result is no question."""
        self.left_out += 1
        cause = f"{quoted(entry.content['id'])} cannot be asked aloud and is left out: {why}"
        if not (is_question and self.refuse_to_lose(entry, why, cure)):
            if may_be_about_self_harm(entry.content.get("text", "")):
                self.warn_loudly(entry.line, f"{cause}. It may be about self-harm, and can raise no alert", cure)
            else:
                self.warn(entry.line, cause, cure)
        self._refuse_long(entry.line)

    def leave_out_total(self, entry: Entry, why: str) -> None:
        cause = f"the total {quoted(entry.content['id'])} is left out, as its calculation {why}"
        self.warn(entry.line, cause, "Work it out from the answers")

    def refuse_to_lose(self, entry: Entry, why: str, cure: str) -> bool:
        """Disables the form if this question, which cannot be asked, is about self-harm."""
        id_ = entry.content["id"]
        clues = replace(entry.clues, codes=entry.clues.codes | loinc_codes(id_))
        if is_vital := is_self_harm_item(id_, entry.content.get("text", ""), clues):
            self.refuse_without(entry.line, id_, why, cure)
        return is_vital

    def refuse_without(self, line: int | None, name: str, why: str, cure: str) -> None:
        cause = f"the form is not run, as it would lose {quoted(name)}, which asks about self-harm: {why}"
        self.warn(line, LOUD + cause, _RESTORE if cure == COLLECT else cure, warning=False)

    def warn_loudly(self, line: int | None, cause: str, cure: str) -> None:
        """Of an alert or a score that may be missing or wrong. It is listed first, and never crowded out."""
        self.problems.append(Problem(self.path, line, LOUD + cause, cure, warning=True))

    def warn(self, line: int | None, cause: str, cure: str, *, warning: bool = True) -> None:
        if len(self.problems) < _MAX_PROBLEMS or not warning:
            self.problems.append(Problem(self.path, line, cause, cure, warning))

    def warn_of_keys(self, fields: dict[str, Any], known: tuple[str, ...], line: int | None, where: str) -> None:
        for key in [key for key in fields if key not in known and not key.startswith(("_", "note", "comment"))][:20]:
            cause, cure = f"{where}: the key {quoted(key)} does nothing", suggestion(key, known)
            if lost := next(filter(is_about_self_harm, _nested_texts(fields[key])), None):
                self.refuse_without(line, lost, cause, cure)
            else:
                self.warn(line, cause, cure)

    def _refuse_long(self, line: int | None) -> None:
        if len(self.questions) + self.left_out > MAX_QUESTIONS:
            raise SlipError(f"it has too many questions: the limit is {MAX_QUESTIONS}", self.cure_for_length, line)


def _nested_texts(content: Any) -> Iterator[str]:
    for part in content.values() if isinstance(content, dict) else content if isinstance(content, list) else ():
        yield from [part] if isinstance(part, str) else _nested_texts(part)


def loinc_codes(text: str) -> frozenset[str]:
    """An id cannot always hold a hyphen, so 44260_8 counts too."""
    return frozenset(map("-".join, re.findall(r"(?<!\d)(\d{4,6})[-_](\d)(?!\d)", text)))
