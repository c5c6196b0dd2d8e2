"""The spans of time in some words: "a week", "every 2 days", "in the last month"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from appliance.domain.form import Question
from appliance.language.packs.pack import Pack
from appliance.language.understanding.amounts import NUMBER
from appliance.language.understanding.numerals import in_digits
from appliance.language.words import words_before

WEEK, MONTH, YEAR = 7, 30, 365
_DAYS_IN = {"h": 1 / 24, "d": 1, "wk": WEEK, "mo": MONTH, "a": YEAR}
_COUNT = r"[1-9]\d{0,2}"


class Lead(Enum):
    EVERY = auto()  # With no count, it is once.
    PER = auto()
    PAST = auto()


@dataclass(frozen=True)
class Period:
    """ "Every 2 or 3 days" is 3 `days` long, and 2 at its `shortest`."""

    lead: Lead
    days: float
    shortest: float
    start: int
    end: int


def reworded(text: str, pack: Pack) -> list[str]:
    """The statements in digits, with idioms such as "every other day" in the words that are read here."""
    text = " ".join(text.lower().replace("’", "'").split())
    for idiom, words in pack.rates.rewordings.items():
        text = re.sub(rf"\b(?:{idiom})(?!\w)", words, text)
    return in_digits(text, pack)


def periods_in(words: str, pack: Pack) -> list[Period]:
    """Takes one of `reworded`'s statements."""
    found: list[Period] = []
    for period in sorted(_candidates(words, pack), key=lambda each: (each.start, -each.end)):
        if not found or period.start >= found[-1].end:
            found.append(period)
    return found


def period_asked(question: Question, pack: Pack) -> float | None:
    """The days over which the question, or else its introduction, counts."""
    for text in filter(None, (question.text, question.intro)):
        words = " ".join(reworded(text, pack))
        periods = periods_in(words, pack)
        # "In the past month, how many times a week…?" counts by the week.
        by_rate = bool(pack.numbers.how_many.search(words))
        if periods:
            return min(periods, key=lambda each: (each.lead is Lead.PAST) == by_rate).days
    return None


def without_past(words: str, pack: Pack) -> str:
    """ "Never in the last 2 weeks" is "never"."""
    return " ".join(blanked(words, [each for each in periods_in(words, pack) if each.lead is Lead.PAST]).split())


def blanked(words: str, periods: Sequence[Period], filler: str = " ") -> str:
    """Everything else keeps its place."""
    for period in periods:
        words = words[: period.start] + filler * (period.end - period.start) + words[period.end :]
    return words


def time_units(pack: Pack) -> dict[re.Pattern[str], float]:
    return {pack.numbers.measures[code]: days for code, days in _DAYS_IN.items()}


def _candidates(words: str, pack: Pack) -> Iterator[Period]:
    rules, units = pack.rates, time_units(pack) | {pack.rates.day_parts: 1}
    unit = f"(?P<unit>{'|'.join(cue.pattern for cue in units)})"

    def period(lead: Lead, match: re.Match[str]) -> Period:
        days = next(days for cue, days in units.items() if cue.match(words, match.start("unit")))
        counts = [int(count) for count in re.findall(r"\d+", match.group())] or [1]
        return Period(lead, days * max(counts), days * min(counts), *match.span())

    span = rf"(?:{_COUNT} (?:{pack.numbers.to.pattern} {_COUNT} )?)?{unit}"
    yield from (period(Lead.EVERY, match) for match in re.finditer(rf"{rules.every.pattern} {span}", words))
    for days, cue in pack.numbers.rates.items():
        for match in cue.finditer(words):
            yield Period(Lead.PER if " " in match.group() else Lead.EVERY, days, days, *match.span())
    last, within = rules.last.pattern, rf"(?P<within>(?:{rules.within.pattern} ){{1,4}})?"
    past = (
        rf"{within}(?P<a>{last} )?(?P<count>(?<!\S){_COUNT} )?(?P<b>{last} )?{unit}(?P<c> {rules.last_after.pattern})?"
    )
    for match in re.finditer(past, words):
        before = words_before(words, match.start(), 2)
        if match["a"] or match["b"] or match["c"]:
            # The 2 of "2 this week" is a count.
            is_counted = match["count"] and match["b"] and not (match["within"] or match["a"])
            yield period(Lead.PAST, (re.compile(past).match(words, match.start("b")) if is_counted else None) or match)
        elif match["within"] and match["count"] and (NUMBER.search(before) or rules.times.search(before)):
            yield period(Lead.PER, match)  # "Twice in 3 days", but not "on 3 days".
