"""The rate that a patient stands by, and what it comes to where a question asks for a number."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from appliance.domain.form import Question
from appliance.domain.reading import Found
from appliance.language.packs.pack import Pack
from appliance.language.understanding.amounts import NUMBER
from appliance.language.understanding.leftovers import stands
from appliance.language.understanding.mentions import Mention, is_disowned, settled
from appliance.language.understanding.periods import WEEK, Lead, period_asked, periods_in, reworded, time_units
from appliance.language.understanding.rates import Rate, Wording, beside, is_denied, rates_in
from appliance.language.understanding.verdicts import Topic
from appliance.language.words import content, without

_AT_TIMES = 40


@dataclass(frozen=True)
class SaidRate:
    """It has no `rate` after "some weeks daily, some weeks never"."""

    rate: Rate | None
    sure: bool = False


def rate_said(parts: Sequence[str], topic: Topic, recall: float | None, known: str = "") -> SaidRate | None:
    """None when the reply has no rate. `recall` is the question's period, and `known` its options' other words."""
    pack = topic.pack
    read = [rates_in(part, pack) for part in parts]
    rests = [beside(rates, part, pack) for rates, part in zip(read, parts, strict=True)]
    affirmed = affirmed_rates(read, parts, pack)
    if not affirmed:
        return SaidRate(None) if any(rate.days for rates in read for rate in rates) else None
    said = _joined(_telling(affirmed, parts, pack))
    mentions = {
        Mention((rate.low, rate.high, rate.days or 0), index, rate.start, rate.end, direct=False): rate
        for index, rate in said
    }
    if not (kept := settled(list(mentions), parts, pack, pack.words.retraction)):
        return SaidRate(None)
    rate, own = mentions[kept[-1]], {mention.part for mention in kept}
    doubts = (
        covers_less(parts, recall, pack),
        any(
            _is_qualified(rate, rests[index], topic, known) or topic.is_about_another_time(parts[index])
            for index in own
        ),
        rate.wording is Wording.NEVER and any(is_more_than_never(rests[index], topic, known) for index in own),
        rate.wording is Wording.ALWAYS
        and without(parts[kept[-1].part][rate.end :], pack.words.padding) not in topic.words,
        rate.wording is not Wording.BARE
        and any(each.wording is Wording.BARE and not each.days for _, each in affirmed),
        any(map(NUMBER.search, rests)),
    )
    return SaidRate(rate, not any(doubts) and stands(kept, list(mentions), parts, topic))


def affirmed_rates(read: Sequence[Sequence[Rate]], parts: Sequence[str], pack: Pack) -> list[tuple[int, Rate]]:
    """Each with the place of its statement."""
    return [
        (index, rate)
        for index, rates in enumerate(read)
        for before, rate in zip([None, *rates], rates, strict=False)
        if not is_denied(rate, parts[index], pack, before.end if before else 0)
        and not is_disowned(parts, index, rate.end if rate.wording is Wording.NEVER else rate.start, pack)
    ]


def is_more_than_never(rest: str, topic: Topic, known: str) -> bool:
    """Takes the words beside a "never": "I've never been so dizzy", "I never sleep through"."""
    pack = topic.pack
    if any(cue.search(rest) for cue in (pack.words.degree, *pack.choices.scales["change"].values())):
        return True
    troubles = (pack.health.ill, *(subject.ill for subject in topic.subjects))
    others = without(rest, *troubles, pack.words.negation, pack.words.padding, pack.rates.filler)
    return bool(content(others, pack) - content(f"{topic.words} {known}", pack))


def covers_less(parts: Sequence[str], recall: float | None, pack: Pack) -> bool:
    """ "Twice this week" says little of the past month, which four weeks do cover."""
    spans = (each.days for part in parts for each in periods_in(part, pack) if each.lead is Lead.PAST)
    return any(days < (recall or 0) * 0.9 for days in spans)


def count_from_rate(text: str, question: Question, pack: Pack) -> SaidRate | None:
    """ "Twice a day" is 14 times a week, and 7 days a week. None if the question counts neither, or needs no sum."""
    if not (counted := what_is_counted(question, pack)) or not (days := period_asked(question, pack)):
        return None
    said = rate_said(reworded(text, pack), Topic(question.text, pack), days)
    if not said or not (rate := said.rate) or rate.days in (None, days) or rate.wording is Wording.NEVER:
        return None
    assert rate.days
    low, high = (end / rate.days for end in (rate.low, rate.high))
    low, high = (min(end, 1) * days if counted == "days" else end * days for end in (low, high))
    if low != high or not 1 <= low < math.inf or (rate.wording is Wording.ALWAYS and counted != "days"):
        return SaidRate(None)
    # "Every day" may be several times a day, and a night is shorter than a day.
    is_exact = math.isclose(low, round(low)) and (counted == "days" or (not rate.of_days and days >= WEEK))
    return SaidRate(replace(rate, low=round(low), high=round(low), days=days), said.sure and is_exact)


def number_from(said: SaidRate, question: Question) -> Found | None:
    return Found(int(said.rate.low), said.sure) if said.rate and question.allows(said.rate.low) else None


def what_is_counted(question: Question, pack: Pack) -> str:
    """ "days", "times", or nothing where the question counts something else."""
    words, rules = " ".join(reworded(question.text, pack)), pack.numbers
    for match in rules.how_many.finditer(words):
        if pack.rates.days.match(words, match.end() + 1):
            return "days"
        return "times" if rules.units[0].match(words, match.end() + 1) else ""
    return "times" if rules.units[0].search(words) else ""


def _telling(said: list[tuple[int, Rate]], parts: Sequence[str], pack: Pack) -> list[tuple[int, Rate]]:
    """Beside a rate, "always" only stresses it, a bare "no" leads up to it, and a bare number is something else."""

    def says_little(index: int, rate: Rate) -> bool:
        is_no = rate.wording is Wording.NEVER and pack.words.retraction.fullmatch(parts[index])
        return bool(is_no) or rate.wording is Wording.ALWAYS or (rate.wording is Wording.BARE and not rate.days)

    return [each for each in said if not says_little(*each)] or said


def _joined(said: list[tuple[int, Rate]]) -> list[tuple[int, Rate]]:
    """ "Every day, several times" is one rate."""
    regular = [rate for _, rate in said if rate.wording is Wording.REGULAR]
    counts = [(index, rate) for index, rate in said if not rate.days and not rate.of_days and rate.high > 0]
    if len(said) == 2 and len(regular) == len(counts) == 1:
        return [(counts[0][0], replace(counts[0][1], days=regular[0].days))]
    return said


def _is_qualified(rate: Rate, rest: str, topic: Topic, known: str) -> bool:
    """ "Sometimes twice a day", "every morning and evening", and "I phone my son twice a week"."""
    pack, words = topic.pack, topic.pack.words
    at_times = pack.choices.scales["frequency"][_AT_TIMES].search(rest)
    named = (cue for subject in topic.subjects for cue in (subject.names, subject.ill))
    own = without(rest, *named, pack.numbers.estimate, words.padding, words.rethink, words.negation, pack.rates.filler)
    times = [*time_units(pack), *([pack.rates.day_parts] if (rate.days or 1) <= 1 else [])]
    times += [] if rate.days else [words.now, pack.rates.other_days]
    return bool(
        (at_times and at_times.group() not in known)
        or content(own, pack) - content(f"{topic.words} {known}", pack)
        or any(cue.search(own) and not cue.search(topic.words) for cue in times)
        or words.not_so.search(rest)
    )
