"""The shape of a pack's part for writing numbers, units and signs out as words."""

from typing import Annotated, NamedTuple, TypeAlias

from pydantic import BeforeValidator

from appliance.language.packs.rules import Part

# Compared in lower case, but with their accents: "a" and "à" are different words here.
Spellings: TypeAlias = Annotated[frozenset[str], BeforeValidator(lambda words: words.lower().split())]


class Noun(NamedTuple):
    """`gender` names one of the pack's `forms`. In `short`, a closing dot is optional, and _ is a space."""

    one: str
    many: str
    gender: str = "m"
    short: str = ""


class Inflection(Part, frozen=True):
    """How numbers agree with a noun of one gender and case. `cardinal` and `ordinal` name CLDR rule sets."""

    cardinal: str
    ordinal: str
    half: str
    half_after_article: str
    and_a_half: str


class Spoken(Part, frozen=True):
    point: str
    decimal_mark: str
    decimals_by_digit: bool
    singular_below_two: bool = False
    nouns_have_capitals: bool = False
    ordinals_have_dots: bool = False
    # English habits: "2 500 mg tablets" is two tablets, "1-1/2" is one and a half, and 03/04 may be in March.
    english_notation: bool = False

    forms: dict[str, Inflection]
    alone: Inflection
    gender_by_ending: dict[str, str] = {}
    dative_after: Spellings = frozenset()
    ordinal_after: dict[str, Spellings] = {}
    ordinal_endings: dict[str, str] = {}
    parts: dict[int, tuple[str, str]]
    parts_are: str = "m"
    part_of: str
    and_a_part: str
    mends: dict[str, str] = {}

    range: str
    range_after: dict[str, str] = {}
    over: str
    out_of: str
    per: str
    slash: str
    times: str
    times_are: str = "m"
    signs: dict[str, str]

    time: str
    time_under_ten_past: str | None = None
    on_the_hour: str
    hour: Noun
    hour_marks: Spellings
    day_month: str
    month_day: str | None = None
    ordinal_days: int = 31
    years: str = "spellout-numbering-year"

    articles: Spellings
    choices: Spellings
    before_a_time: Spellings
    before_a_date: Spellings
    before_a_year: Spellings
    before_a_phone_number: Spellings = frozenset()
    common: Spellings

    units: list[Noun]
    signed_units: list[Noun]
    doses: list[Noun]
    spans: list[Noun]
    abbreviations: dict[str, str]
