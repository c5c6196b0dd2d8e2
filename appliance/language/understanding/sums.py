"""A sum that the patient wants done: "What's seven times eight?", "take 35 from 100", "ten percent of 80"."""

import re
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from appliance.language.packs.pack import Pack
from appliance.language.sentences import questions_in
from appliance.language.understanding.numerals import with_digits
from appliance.language.words import plain, without, words_before

SUM = "sum"

_OPERATIONS = ("plus", "minus", "times", "divided", "percent")
_SIGNS = {"+": "plus", "x": "times", "×": "times", "*": "times", "÷": "divided"}
_SIGN = re.compile(r"(?<=\d) ?([+x×*÷]) ?(?=\d)")
_NUMBER = re.compile(r"(?<!\S)\d{1,12}(?:[.,]\d{1,4})?(?!\S)")
_LONGEST_CHARACTERS, _MOST_NUMBERS = 200, 5


class Sum(NamedTuple):
    """It is worked from left to right, as it was said."""

    first: Fraction
    steps: list[tuple[str, Fraction]]


def sum_in(text: str, pack: Pack) -> Sum | None:
    """A question may have a remark before or after it."""
    if len(text) > _LONGEST_CHARACTERS:
        return None
    questions = questions_in(text, pack)
    parts = [part for each in questions if ", " in each for part in each.split(", ") if _has_all(part, each, pack)]
    last_parts = (each.rpartition(", ")[2] for each in questions)  # "If I pay in 3 parts, what's 240 divided by 3?"
    parts += [part for part in last_parts if pack.talk.cues["sum_asking"].match(plain(part, pack))]
    return next(filter(None, (_whole_sum(each, pack) for each in dict.fromkeys([text, *questions, *parts]))), None)


def _has_all(part: str, question: str, pack: Pack) -> bool:
    """Of its numbers."""
    return _NUMBER.findall(_words_of(part, pack)) == _NUMBER.findall(_words_of(question, pack))


def _whole_sum(text: str, pack: Pack) -> Sum | None:
    cues = pack.talk.cues
    words = _words_of(text, pack)
    found = list(_NUMBER.finditer(words))
    if not 0 < len(found) <= _MOST_NUMBERS:
        return None
    numbers = [Fraction(each[0].replace(",", ".")) for each in found]
    if len(numbers) == 2 and "?" in text and cues["sum_total"].search(said := plain(with_digits(text, pack), pack)):
        if cues["sum_shared"].search(said):
            return Sum(max(numbers), [("divided", min(numbers))])
        if cues["sum_rate"].search(said):
            return Sum(numbers[0], [("times", numbers[1])])
        prices = len(cues["sum_money"].findall(said))
        if prices == 2 or (prices and cues["sum_and"].fullmatch(words_before(words, found[1].start(), 1))):
            return Sum(numbers[0], [("plus", numbers[1])])
    before, after = (
        without(each, pack.words.padding) for each in (words[: found[0].start()], words[found[-1].end() :])
    )
    is_half = len(found) == 1 and cues["sum_half"].search(before)
    before = without(before, cues["sum_half"]) if is_half else before
    # "What's on between 3 and 4?" asks for no sum.
    is_led = any(each.end() == len(before) for each in cues["sum_asking"].finditer(before))
    if (before and not is_led) or without(after, cues["sum_asking"]):
        return None
    if is_half:
        return Sum(numbers[0], [("divided", Fraction(2))])
    gaps = [words[one.end() : other.start()].strip() for one, other in pairwise(found)]
    is_asked = is_led or bool(after)
    if is_asked and len(gaps) == 1 and cues["sum_from"].fullmatch(gaps[0]):
        return Sum(numbers[1], [("minus", numbers[0])])
    steps = []
    for gap, number in zip(gaps, numbers[1:], strict=True):
        named = [each for each in _OPERATIONS if cues[f"sum_{each}"].fullmatch(gap)]
        if not (named := named or ["plus"] * bool(is_asked and cues["sum_and"].fullmatch(gap))):
            return None
        steps.append((named[0], number))
    return Sum(numbers[0], steps) if steps else None


def sum_intent_in(text: str, pack: Pack) -> str | None:
    return SUM if sum_in(text, pack) else None


def _words_of(text: str, pack: Pack) -> str:
    """With "3 pounds 50" as one number."""
    text = _SIGN.sub(lambda sign: f" {pack.talk.phrases[f'sum_{_SIGNS[sign[1]]}_word'][0]} ", text)
    money = pack.talk.cues["sum_money"]
    words = without(plain(with_digits(text, pack), pack), pack.words.hesitations, pack.numbers.article)
    return without(re.sub(rf"(?<=\d) {money.pattern} (\d\d)(?!\S)", lambda found: f".{found[0][-2:]}", words), money)
