"""Which answers to a question about self-harm plainly deny it. Only the words count: never an order or a code.

Every word of a denial is accounted for. So "Almost never", "Not any more" and "No, but I used to" are none.
"""

import re
import tomllib
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cache
from pathlib import Path

from appliance.card.forms.form_cues import bare_words
from appliance.domain.form import Choice, Question
from appliance.language.packs.rules import Cue, Part

_CODE = re.compile(r"^\W*(?:\d{1,3}|[a-z](?=[.)]))\W+(?=[^\W\d])|(?<=[^\W\d])\s*[-–=:]\s*\d{1,3}\W*$", re.IGNORECASE)
_SCALE_END = re.compile(r"(?<![\d.])(\d{1,3})\s*(?P<sign>[=:(\"“«]?)\s*([^\d,;.?)]*)")


class _Words(Part, frozen=True):
    negations: Cue
    rejections: Cue
    zero: Cue
    count: Cue
    periods: Cue
    lifetime: Cue
    thoughts: Cue
    deeds: Cue
    joins: Cue
    padding: Cue
    refusals: Cue
    affirmations: Cue
    when: Cue
    stands_for: Cue
    up_to: Cue


class _Denial(Enum):
    OUTRIGHT = auto()
    FOR_A_PERIOD = auto()


@cache
def _words() -> _Words:
    return _Words.model_validate(tomllib.loads(Path(__file__).with_name("denials.toml").read_text("utf-8")))


def denials(question: Question) -> list[Choice]:
    """Beside "Never", or in answer to "When?", "Not this year" admits to an earlier one."""
    number = denying_number(question)
    kinds = {choice: _denial(choice.label, question.text) for choice in question.choices}
    has_outright = _Denial.OUTRIGHT in kinds.values() or question.none_choice
    counted = [_Denial.OUTRIGHT] + [_Denial.FOR_A_PERIOD] * (not has_outright and not _asks_when(question.text))
    return [
        choice
        for choice, kind in kinds.items()
        if (choice.label == str(number) if choice.label.isdecimal() else kind in counted)
    ]


def denying_number(question: Question) -> int | None:
    """The end of its scale that the question calls "not at all". Where it names neither, a nought."""
    ends = dict(_scale_ends(f"{question.intro or ''} {question.text}"))
    if denying := [number for number, meaning in ends.items() if is_denial(meaning, question.text)]:
        return denying[0] if len(denying) == 1 else None
    return None if 0 in ends or _asks_when(question.text) or (question.min or 0) < 0 else 0


def is_denial(text: str, question: str = "") -> bool:
    return _denial(text, question) is not None


def is_affirmation(label: str) -> bool:
    words = _words()
    rest, count = words.affirmations.subn("", words.periods.sub("", " ".join(_clauses(label))))
    return bool(count) and not rest.strip()


def is_refusal(label: str) -> bool:
    clauses = _clauses(label.replace("/", " "))
    return bool(clauses) and all(map(_words().refusals.fullmatch, clauses))


def is_period(text: str) -> bool:
    """Whether it says no more than "In the past month?", as under a heading that holds the question."""
    return bool(_words().lifetime.fullmatch(bare_words(text))) or [*map(_shape, _clauses(text))] == ["P"]


def _denial(label: str, question: str) -> _Denial | None:
    words, clauses = _words(), _clauses(label)
    if len(clauses) == 1 and words.zero.fullmatch(clauses[0]):
        return None if _asks_when(question) else _Denial.OUTRIGHT
    shapes = [_shape(clause) for clause in clauses]
    shape = "".join(shapes)
    if not re.fullmatch(r"[PTDJ]*[NR][NRPTDJ]*", shape) or shape.count("P") > 1 or is_refusal(label):
        return None
    if any("N" in each and "R" in each for each in shapes):  # "I do not disagree"
        return None
    if "D" in shape and not _denies_the_deed_asked(shapes, question):
        return None
    return _Denial.FOR_A_PERIOD if "P" in shape else _Denial.OUTRIGHT


def _denies_the_deed_asked(shapes: Sequence[str], question: str) -> bool:
    """Unlike "Thoughts, no plan", and unlike "No attempt" where the question is about thoughts."""
    if not all(re.match(r"P?N", shape) for shape in shapes if re.search("[TD]", shape)):
        return False
    return bool(_words().deeds.search(bare_words(question))) or any(re.search("T.*[JN].*D", s) for s in shapes)


def _clauses(label: str) -> list[str]:
    def without_count(match: re.Match[str]) -> str:
        return "" if _words().count.fullmatch(bare_words(match[1])) else match[0]

    uncounted = re.sub(r"(?<=\S)\s*[(\[]([^()\[\]]*)[)\]]", without_count, label[:300])
    whole = uncounted if _words().zero.fullmatch(bare_words(uncounted)) else _CODE.sub("", uncounted)
    return list(filter(None, map(bare_words, re.split(r"[,;:.!()\[\]/]|\s[-–—]\s", whole))))


def _shape(clause: str) -> str:
    """A capital for each part that is known: Period, Rejection, Negation, Deed, Thought, Join. Others stay."""
    words = _words()
    for mark, cue in zip(
        "PRNDTJ",
        (words.periods, words.rejections, words.negations, words.deeds, words.thoughts, words.joins),
        strict=True,
    ):
        clause = cue.sub(mark, clause)
    shape = words.padding.sub("", clause).replace(" ", "")
    return re.sub(r"J(?!D)", "", re.sub(r"P(?:JP)+", "P", shape))


def _asks_when(question: str) -> bool:
    return bool(_words().when.search(bare_words(question)))


def _scale_ends(text: str) -> Iterator[tuple[int, str]]:
    """As in "0 = never", "from 1 (not at all)" and "where 10 means all the time"."""
    words = _words()
    for match in _SCALE_END.finditer(text):
        meaning = words.up_to.sub("", bare_words(match[3])).strip()
        link = words.stands_for.match(meaning)
        if meaning and (link or match["sign"]):
            yield int(match[1]), meaning[link.end() :] if link else meaning
