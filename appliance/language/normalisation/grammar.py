"""What stands round a number in a text, and the form that the number takes for it."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple, TypeAlias

from appliance.language.normalisation.numerals import Numerals
from appliance.language.packs.pack import load_pack
from appliance.language.packs.spoken import Inflection, Noun

LETTER = r"[^\W\d_]"
WORD_END = rf"(?!{LETTER}|['’]{LETTER})"

_LOOK_BACK = 40
_MOST_WORDS_TO_A_NOUN = 3
_NEXT_WORD = re.compile(rf" ({LETTER}+)")


class Said(NamedTuple):
    """The words for a text from where a rule's pattern matched up to `end`."""

    words: str
    end: int


# A function that returns None leaves the text to the next rule.
Rule: TypeAlias = tuple[re.Pattern[str], Callable[[re.Match[str]], Said | None]]


class NounAt(NamedTuple):
    noun: Noun
    written: str
    is_short: bool
    end: int


def any_of(spellings: Iterable[str]) -> str:
    """A pattern, longest first. A closing dot is left out, and a space after an inner one may be."""
    words = sorted({each.removesuffix(".") for each in spellings}, key=lambda each: (-len(each), each))
    patterns = (re.sub(r"(\\\.|°)(?:\\ )?(?=.)", r"\1 ?", re.escape(word)).replace("_", " ?") for word in words)
    return f"(?i:{'|'.join(patterns) or '(?!)'})"


def spelling_key(written: str) -> str:
    return written.casefold().replace(" ", "").replace("_", "").removesuffix(".")


def word_before(text: str, position: int) -> str:
    found = re.search(rf"({LETTER}+)['’]? ?$", text[max(0, position - _LOOK_BACK) : position])
    return found[1].lower() if found else ""


class Grammar:
    def __init__(self, language: str) -> None:
        self.language = language
        spoken = load_pack(language).spoken
        assert spoken
        self.spoken = spoken
        self.numerals = Numerals(language, spoken)
        nouns = [*spoken.units, *spoken.signed_units, *spoken.doses, *spoken.spans]
        self.short = {short: noun for noun in nouns for short in noun.short.split()}
        whole = {word: noun for noun in nouns for word in (noun.one, noun.many)}
        self._short = {spelling_key(short): noun for short, noun in self.short.items()}
        self._whole = {spelling_key(word): noun for word, noun in whole.items()}
        self._dotted = {spelling_key(short) for short in self.short if short.endswith(".")}
        self.noun_pattern = rf"(?:{any_of([*self.short, *whole])}(?:(?<!{LETTER})|{WORD_END}))"
        self._noun = re.compile(rf" ?({self.noun_pattern})")
        self._choice = re.compile(rf" {any_of(spoken.choices)} [\d.,/⁄ ]*\d")

    def noun_at(self, text: str, position: int) -> NounAt | None:
        """One of the pack's nouns, with the dot that only marks it as short."""
        if not (found := self._noun.match(text, position)):
            return None
        key = spelling_key(found[1])
        if key in self._short:
            end = self.past_dot(text, found.end()) if key in self._dotted else found.end()
            return NounAt(self._short[key], found[1], True, end)
        return NounAt(self._whole[key], found[1], False, found.end()) if key in self._whole else None

    def past_dot(self, text: str, position: int) -> int:
        """An abbreviation's dot goes with it, unless it also ends the sentence."""
        return position + (text.startswith(".", position) and not self.opens_sentence(text, position + 1))

    def opens_sentence(self, text: str, position: int) -> bool:
        word = _NEXT_WORD.match(text, position)
        return position >= len(text) or bool(word and word[1][0].isupper() and word[1].lower() in self.spoken.common)

    def gender_at(self, text: str, position: int) -> str | None:
        """Of the noun that a number ending here counts, as in "1 or 2 white tablets". None if it counts nothing."""
        if choice := self._choice.match(text, position):
            position = choice.end()
        words: list[str] = []
        while len(words) < _MOST_WORDS_TO_A_NOUN:
            if known := self.noun_at(text, position):
                return known.noun.gender
            word = _NEXT_WORD.match(text, position)
            if not word or word[1].lower() in self.spoken.common:
                break
            words.append(word[1])
            position = word.end()
        named = [word for word in words if word[0].isupper()]
        if self.spoken.nouns_have_capitals or len(self.spoken.forms) == 1:
            words = named
        return self._guess_gender(words[0]) if words else None

    def inflection(self, gender: str | None, before: str = "") -> Inflection:
        if gender is None:
            return self.spoken.alone
        return self.spoken.forms[f"{gender}_dative" if before in self.spoken.dative_after else gender]

    def is_singular(self, value: float) -> bool:
        return value < 2 if self.spoken.singular_below_two else value == 1

    def is_dose(self, noun: NounAt | None) -> bool:
        """A thing to take, or a measure of one."""
        return bool(noun and (noun.noun in self.spoken.doses or noun.noun in self.spoken.units))

    def said(self, words: str, end: int) -> Said:
        words = " ".join(words.split())
        for pattern, replacement in self.spoken.mends.items():
            words = re.sub(pattern, replacement, words)
        return Said(words, end)

    def range(self, low: str, high: str, before: str) -> str:
        return self.spoken.range_after.get(before, self.spoken.range).format(low=low, high=high)

    def _guess_gender(self, word: str) -> str:
        """A compound takes that of its last part."""
        endings = {noun.one.lower(): noun.gender for noun in (*self.spoken.doses, *self.spoken.spans)}
        endings |= self.spoken.gender_by_ending
        return endings.get(max(filter(word.lower().endswith, endings), key=len, default=""), "m")


@cache
def grammar_of(language: str) -> Grammar:
    return Grammar(language)
