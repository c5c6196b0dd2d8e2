"""One pass over a text, from left to right. At each place, the first rule that takes what stands there says it."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from appliance.language.normalisation.dates import Dates
from appliance.language.normalisation.grammar import (
    LETTER,
    WORD_END,
    Grammar,
    NounAt,
    Rule,
    Said,
    any_of,
    grammar_of,
    spelling_key,
    word_before,
)
from appliance.language.normalisation.numerals import NUMBER
from appliance.language.normalisation.quantities import Quantities
from appliance.language.normalisation.times import Times

_RAISED, _LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹", "₀₁₂₃₄₅₆₇₈₉"
# Other ways to type the same thing.
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[‐‑‒–—]", "-"),
        (r"\u00b5", "μ"),
        (r"(?<=\d)[·∙](?=\d)", "."),
        (r"(?<=\d) ?º(?= ?[CF]\b)", "°"),
        (r"<=|=<|⩽|≦", "≤"),
        (r">=|=>|⩾|≧", "≥"),
        (r"\+/?-", "±"),
        (r" ?(?:->|[→⇒]) ?", ", "),
        (r"(?<=\d)[~−](?=\d)", "-"),
        (r"~(?= ?\d)", "≈"),
        (r"(?<=\d) ?[*✕] ?(?=[.,]?\d)", "×"),
        (rf"(?<!{LETTER})(?<!\d)(?<!\d )x(?= ?\d)", "×"),
        (r"(?<=\d) ?[/∕] ?(?=\d)", "/"),
        (r"(?<=\d)(?: -|- )(?=\d)", " - "),
    )
]
_NUMBER_SIGN = re.compile(r"(?<=\w )No\.(?= ?\d)")
_SPACED_THOUSANDS = re.compile(r"(?<![\w.,:/⁄-])[1-9]\d{0,2}(?: \d{3})+(?![\d/])")


class Normaliser:
    def __init__(self, grammar: Grammar) -> None:
        self._grammar, self._spoken = grammar, grammar.spoken
        self._dates, self._quantities = Dates(grammar), Quantities(grammar)
        abbreviations = self._spoken.abbreviations
        self._abbreviations = {spelling_key(short): (short, words) for short, words in abbreviations.items()}
        self._abbreviation = re.compile(rf"(?<![\w'’]){any_of(abbreviations)}(?:(?<!{LETTER})|{WORD_END})")
        # "mg" is a unit wherever it stands. "m" or "tab" is one only after a number.
        units = (short for noun in (*self._spoken.units, *self._spoken.signed_units) for short in noun.short.split())
        lone = any_of(each for each in units if not re.fullmatch(r"[a-z]|[a-z.]*[aeiou.][a-z.]*|mm|cc|gr", each))
        own = [
            (self._abbreviation.pattern, self._expanded),
            (rf"(?:(?<!{LETTER})|(?!{LETTER}))(?={lone})(?![A-Z]{{2}}|[A-Z][a-z]\b)", self._lone_unit),
            (_NUMBER_SIGN.pattern, lambda found: Said(self._spoken.signs["#"], found.end())),
            (r"-(?=[.,]?\d)", self._minus),
            (any_of(self._spoken.signs), self._sign),
            (r"(?<=\d):(?=\d)", lambda found: Said(self._grammar.range("", "", "").split()[-1], found.end())),
            (r" ?[/⁄] ?", lambda found: Said(",", found.end())),
        ]
        self._rules: list[Rule] = [*self._dates.rules, *Times(grammar).rules, *self._quantities.rules]
        self._rules += [(re.compile(pattern), say) for pattern, say in own]

    def normalise(self, text: str) -> str:
        text = self._respelt(text)
        words, position, number_ended = "", 0, None
        while position < len(text):
            if not (said := self._said_at(text, position)):
                words += text[position]
                position += 1
                continue
            is_number = text[position].isdigit() or text[position] in ".,"
            if is_number and number_ended is not None and not text[number_ended:position].strip(" -"):
                words = words.rstrip(" -,") + ", "  # Or "20 5 mg" would be heard as twenty-five.
            elif is_number and text[position - 1 : position] == "-":
                words = words[:-1] + " "
            words += " " * (words[-1:].isalnum() or words[-1:] == ",") + said.words
            words += " " * (text[said.end : said.end + 1].isalnum() and not words.endswith(" "))
            position, number_ended = said.end, said.end if is_number and text[said.end - 1].isdigit() else None
        return re.sub(r" ([.,])", r"\1", " ".join(words.split()))

    def continues_after(self, text: str, dot: int) -> bool:
        """Whether this dot marks an abbreviation or an ordinal, and no sentence begins after it."""
        grammar, head = self._grammar, text[max(0, dot - 40) : dot]
        starts = [dot - len(head) + word.start() for word in re.finditer(rf"{LETTER}+|\d+", head)][-3:]
        for start in starts:
            if (sign := _NUMBER_SIGN.match(text, start)) and sign.end() > dot:
                return True
            found = self._abbreviation.match(text, start)
            if found and found.end() >= dot and self._abbreviations[spelling_key(found[0])][0].endswith("."):
                return found.end() > dot or not grammar.opens_sentence(text, dot + 1)
            if (noun := grammar.noun_at(text, start)) and noun.end > dot:
                return True
        is_ordinal = re.search(r"(?<![\d.,:/])\d{1,3}$", head) and self._dates.is_ordinal(text, starts[-1], dot)
        return bool(is_ordinal or self._dates.ends_short_date(text, dot)) and not grammar.opens_sentence(text, dot + 1)

    def doubts(self, text: str) -> Iterator[str]:
        """The amounts in a text that its writer may have meant in another way than they are said."""
        text = self._respelt(text)
        for found in re.finditer(rf"(?:{LETTER}+[.,](?=\d))?{NUMBER}(?:/\d+)?", text):
            noun = self._grammar.noun_at(text, found.end())
            if noun and (self._quantities.may_be_a_range(found[0], noun) or self._is_unclear(found[0], noun)):
                yield text[found.start() : noun.end]

    def _is_unclear(self, written: str, noun: NounAt) -> bool:
        """1.250 and 1,250 may be thousands or decimals, 11/2 may be 1 1/2, and "take.5" may be a half."""
        if mark := re.fullmatch(r"[1-9]\d{0,2}([.,])(\d{3})", written):
            is_decimal = mark[1] == self._spoken.decimal_mark
            return is_decimal or (mark[2] != "000" and noun.noun in self._spoken.units)
        is_run_on = re.fullmatch(rf"\d[13]/[24]|{LETTER}+[.,]\d+", written) and not self._abbreviation.match(written)
        return bool(is_run_on) and self._grammar.is_dose(noun)

    def _said_at(self, text: str, position: int) -> Said | None:
        tried = (say(found) for pattern, say in self._rules if (found := pattern.match(text, position)))
        return next(filter(None, tried), None)

    def _respelt(self, text: str) -> str:
        text = unicodedata.normalize("NFC", text)
        text = re.sub(rf"[{_RAISED}]+[/⁄][{_LOWERED}]+|[¼-¾⅐-⅞]", lambda found: f" {_plain(found[0])}", text)
        text = re.sub(rf"(?<!m)[{_RAISED}{_LOWERED}]+", lambda found: f" {_plain(found[0])}", text)
        text = " ".join(re.sub(r"[℃℉ᵉʳᵈ！-～]|\d", lambda found: _plain(found[0]), text).split())
        text = re.sub(r"(?<=[-–(]) (?=\d+⁄)", "", text)
        for pattern, replacement in _RESPELLINGS:
            text = pattern.sub(replacement, text)
        return _SPACED_THOUSANDS.sub(self._ungrouped, text)

    def _ungrouped(self, found: re.Match[str]) -> str:
        """While "1 000" is one number, "2 500 mg tablets" is two tablets, and "at 8 100 mg" a time and a dose."""
        text, spoken = found.string, self._spoken
        unit = self._grammar.noun_at(text, found.end())
        following = unit and self._grammar.noun_at(text, unit.end)
        is_two = spoken.english_notation or word_before(text, found.start()) in spoken.before_a_time
        if " 0" not in found[0] and (is_two or text.startswith("-", found.end()) or following):
            return found[0]
        is_dialled = word_before(text, found.start()) in spoken.before_a_phone_number
        return found[0] if is_dialled else found[0].replace(" ", "'")

    def _expanded(self, found: re.Match[str]) -> Said | None:
        short, words = self._abbreviations[spelling_key(found[0])]
        is_bare = found[0].isalpha() and short.endswith(".") and not found.string.startswith(".", found.end())
        if is_bare and found[0][0].isupper() != short[0].isupper():
            return None  # Max is a name.
        end = self._grammar.past_dot(found.string, found.end()) if short.endswith(".") else found.end()
        return Said(words, end)

    def _lone_unit(self, found: re.Match[str]) -> Said | None:
        unit = self._grammar.noun_at(found.string, found.start())
        return Said(unit.noun.many, unit.end) if unit and unit.is_short else None

    def _minus(self, found: re.Match[str]) -> Said | None:
        """Before a dose, a dash is only a dash."""
        text, start = found.string, found.start()
        amount = re.compile(r"[\d.,/⁄ ]*\d").match(text, found.end())
        noun = amount and self._grammar.noun_at(text, amount.end())
        if (start and text[start - 1] not in " (=<>≤≥") or (noun and noun.noun not in self._spoken.signed_units):
            return None
        return Said(self._spoken.signs["−"], found.end())

    def _sign(self, found: re.Match[str]) -> Said:
        return Said(self._spoken.signs[found[0]], found.end())


def _plain(text: str) -> str:
    """Digits of any script become ours."""
    return re.sub(r"\d", lambda digit: str(int(digit[0])), unicodedata.normalize("NFKC", text))


@cache
def normaliser_of(language: str) -> Normaliser:
    return Normaliser(grammar_of(language))
