"""The shape of a pack's rules for understanding what the patient says."""

import re
import unicodedata
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, BeforeValidator, model_validator


def unaccented(text: str) -> str:
    """Accents are often mistyped or misheard, so neither the rules nor the text they see has any."""
    decomposed = unicodedata.normalize("NFKD", text).replace("ß", "ss").replace("œ", "oe")
    return "".join(character for character in decomposed if not unicodedata.combining(character))


def any_of(alternatives: list[str] | str) -> re.Pattern[str]:
    joined = alternatives if isinstance(alternatives, str) else "|".join(alternatives)
    either = unaccented(joined).replace(" ~ ", r"(?: \S+){0,3}? ") or "(?!)"
    try:
        return re.compile(rf"(?<![\w'])(?:{either})(?![\w'])")
    except re.error as error:  # As a ValueError, it is reported with its place in the pack.
        raise ValueError(str(error)) from error


def _any_phrase(table: str) -> re.Pattern[str]:
    phrases = sorted((" ".join(phrase.split()) for phrase in table.split(",")), key=len, reverse=True)
    return any_of("|".join(phrases))


# One or a list of regular expressions over plain words (see understanding/words.py), matching whole words only.
# A lone ~ stands for up to three words.
Cue: TypeAlias = Annotated[re.Pattern[str], BeforeValidator(any_of)]
# Plain words and phrases, with commas between them. The longest is taken.
Table: TypeAlias = Annotated[re.Pattern[str], BeforeValidator(_any_phrase)]
WordSet: TypeAlias = Annotated[frozenset[str], BeforeValidator(lambda words: unaccented(words).split())]


class Part(BaseModel, frozen=True, extra="forbid"):
    pass


class Words(Part, frozen=True):
    prompt: str
    elision: bool = False
    spellings: dict[str, str]
    abbreviations: WordSet
    stemmer: str
    function: WordSet
    light: WordSet
    hesitations: Cue
    padding: Cue
    backchannel: Cue
    dangling: Cue
    lead_in: Cue
    negation: Cue
    negation_follows: bool = False
    degree: Cue
    hedge: Cue
    rethink: Cue
    retraction: Cue
    joins: Cue
    contrast: Cue
    but: Cue
    only: Cue
    exception: Cue
    earlier: Table
    other_time: Cue
    now: Table
    not_so: Cue


class YesNo(Part, frozen=True):
    question: Cue
    negative_question: Cue
    yes: Cue
    no: Cue
    always: Cue
    at_times: Cue
    how_often: Cue
    leaning_yes: Cue
    leaning_no: Cue
    neither: Cue
    understatement: Cue
    denies: Cue
    disowning: Cue
    litotes: Cue
    none_of: Cue
    partly: Cue
    granted: Cue
    recently: Cue
    no_longer: Cue
    ever: Table
    prompt: str


class Clock(Part, frozen=True):
    """For a form's answers. The times themselves are read with timing.toml."""

    asked: dict[Literal["rising", "bedtime"], Cue]
    at: Cue
    inexact: Cue
    not_a_time: Cue
    prompt: str


class Numbers(Part, frozen=True):
    """The English numbers.toml explains each key."""

    prompt: str
    duration_prompt: str
    names: str
    decimal_mark: Literal[".", ","]
    drops_hundred: bool = False
    signs: dict[str, str]
    respellings: dict[str, str]
    idioms: dict[str, str]
    homophones: dict[str, str] = {}
    sound_alikes: dict[str, str]

    article: Cue
    plus: Cue
    point: Cue
    before_decimals: Cue
    dozen: Cue
    minus: Cue
    below_zero: Cue
    over: Cue
    to: Cue
    between: Cue
    more_than: Cue
    less_than: Cue
    at_least: Cue
    at_most: Cue
    or_more: Cue
    or_less: Cue
    rates: dict[int, Cue]
    rate_words: Cue
    measures: dict[str, Cue]
    units: list[Cue]

    how_many: Cue
    how_old: Cue
    in_unit: Cue
    asks_for: dict[str, Cue]
    periods: dict[int, Cue]
    upper_number: Cue
    lower_number: Cue

    not_a_number: Cue
    not_an_answer: Cue
    inexact: Cue
    addition: Cue
    estimate: Cue
    nothing: Cue
    clock: Clock


class Rates(Part, frozen=True):
    """The English rates.toml explains each key."""

    rewordings: dict[str, str]
    times: Table
    days: Table
    day_parts: Table
    other_days: Table
    every: Table
    within: Table
    last: Table
    last_after: Table
    few: Table
    many: Table
    most: Table
    nearly: Table
    always: Table
    of_the_time: Table
    filler: Table


class Choices(Part, frozen=True):
    """A scale's keys are its steps, from 0 to 100."""

    scales: dict[str, dict[int, Cue]]
    opposite_prefixes: WordSet
    synonyms: list[Cue]
    positions: list[Cue]
    middle: Cue
    last: Cue
    partly: Table
    every: Cue
    both: Cue
    none: Cue
    listing: Table
    either: Cue
    undecided: Cue
    resuming: Table
    nothing_but: Cue

    @model_validator(mode="before")
    @classmethod
    def _with_scale_words(cls, table: dict[str, Any]) -> dict[str, Any]:
        """A step's single words take any of the language's `endings`, after their last vowel or in its place."""
        table = dict(table)
        endings, scales = "|".join(table.pop("endings").split()), {k: dict(v) for k, v in table["scales"].items()}
        for name, steps in table.pop("words").items():
            for step, words in steps.items():
                roots = "|".join(re.sub(r"[aeo]$", r"\g<0>?", word) for word in words.split())
                inflected = f"{'|'.join(words.split())}|(?:{roots})(?:{endings})"
                scales.setdefault(name, {})[step] = [*scales.get(name, {}).get(step, []), inflected]
        return table | {"scales": scales}


class Subject(Part, frozen=True):
    """`names` says only what it is about. An `event` happened or did not, however the patient feels."""

    names: Cue
    well: Cue
    ill: Cue
    event: bool = False


class HealthWords(Part, frozen=True):
    well: Cue
    ill: Cue
    unable: Cue
    ceased: Cue
    places: list[Cue]
    subjects: dict[str, Subject]
