"""A text as words that keep their places in it, each with all that it can mean."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Generic, NamedTuple, TypeVar

from text_to_num import alpha2digit

from appliance.language.packs.pack import Pack
from appliance.language.timing.lexicon import WORD, Lexicon, folded, spoken_lexicon, written_lexicon

Value = TypeVar("Value")

_MOST_DIGITS, _LONGEST_WORD, _LONGEST_STAMMER = 8, 40, 3
_HALT = re.compile(r"\.{2,}|…|[\s'’]")
_DASH = re.compile(r"[‐‑‒–—−]")
_NUMERAL = re.compile(r"([1-9]\d*|0)([^\d ]{0,4})")
_DECIMAL = re.compile(r"\d+[.,]\d\d?(?!\d)")
_FRACTIONS = {"½": 0.5, "¼": 0.25, "¾": 0.75, "1/2": 0.5, "1/4": 0.25, "3/4": 0.75}


class Read(NamedTuple, Generic[Value]):
    """`end` is the position of the first word that is left."""

    value: Value
    end: int


class Meaning(NamedTuple):
    kind: str
    value: Any
    end: int


@dataclass(frozen=True)
class Token:
    """`gap` is the punctuation before it."""

    word: str
    start: int
    end: int
    gap: str


def longest(reads: Iterable[Read[Value]]) -> Read[Value] | None:
    """Of equals, the first."""
    return max(reads, key=lambda read: read.end, default=None)


class Words:
    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self.text, self._lexicon, self.is_written = unicodedata.normalize("NFC", text), lexicon, lexicon.is_written
        tokens = [part for token in self._tokens() for part in self._split(token)]
        self.tokens = tokens if self.is_written else self._fluent(tokens)
        self._meanings: dict[int, list[Meaning]] = {}

    @classmethod
    def spoken(cls, text: str, pack: Pack) -> "Words":
        return cls(text, spoken_lexicon(pack.code))

    @classmethod
    def written(cls, text: str, days_in: str = "en") -> "Words":
        return cls(text, written_lexicon(days_in))

    def __len__(self) -> int:
        return len(self.tokens)

    def word(self, at: int) -> str:
        return self.tokens[at].word if 0 <= at < len(self) else ""

    def gap(self, at: int) -> str:
        return self.tokens[at].gap if 0 <= at < len(self) else ""

    def said(self, start: int, end: int) -> str:
        """Exactly as the text has it."""
        return self.text[self.tokens[start].start : self.tokens[end - 1].end] if start < end else ""

    def touches(self, at: int) -> bool:
        """Whether nothing at all stands between a word and the one before, as in "8h30"."""
        return 0 < at < len(self) and self.tokens[at - 1].end == self.tokens[at].start

    def is_cut(self, at: int) -> bool:
        """Whether punctuation parts a word from the one before. That of "8:30", "3. Mai" or "half-past" does not."""
        if not 0 < at < len(self):
            return True
        before, token = self.tokens[at - 1 : at + 1]
        is_spaced = " " in self.text[before.end : token.start]
        match token.gap:
            case "-":
                return is_spaced or token.word.isdigit()
            case ":":
                return not (before.word.isdigit() and token.word.isdigit())
            case ".":
                may_open = self.text[token.start].isupper() or (self.text[0].islower() and len(before.word) > 3)
                is_new_sentence = is_spaced and may_open and not before.word.isdigit()
                return is_new_sentence and not self.is_written
        return token.gap not in ("", "°")

    def meanings(self, at: int) -> list[Meaning]:
        """Of the phrases that begin at a position, longest first."""
        if at not in self._meanings:
            found = [*self._phrases(at), *self._numbers(at)] if 0 <= at < len(self) else []
            self._meanings[at] = sorted(dict.fromkeys(found), key=lambda each: -each.end)
        return self._meanings[at]

    def all(self, at: int, *kinds: str) -> list[Read[Any]]:
        return [Read(each.value, each.end) for each in self.meanings(at) if each.kind in kinds]

    def first(self, at: int, *kinds: str) -> Read[Any] | None:
        return next(iter(self.all(at, *kinds)), None)

    def past(self, at: int, *kinds: str) -> int:
        """The first position from here that holds none of these."""
        while read := self.first(at, *kinds):
            at = read.end
        return at

    def before(self, at: int, *kinds: str) -> int | None:
        """Where a phrase of these kinds begins that ends at this position."""
        starts = range(max(at - 4, 0), at)
        return next((start for start in starts if any(read.end == at for read in self.all(start, *kinds))), None)

    def holds(self, start: int, end: int, *kinds: str) -> bool:
        return any(read.end <= end for at in range(start, end) for read in self.all(at, *kinds))

    def is_counted(self, at: int) -> bool:
        """Whether a number that ends here is an amount of something: "2 tablets", "20 minutes"."""
        if self.is_cut(at) or self.is_written:
            return False
        numbers = self._lexicon.packs[0].numbers
        is_measure = any(cue.fullmatch(self.word(at)) for cue in (*numbers.units, *numbers.measures.values()))
        return is_measure or bool(self.first(at, "unit", "counted"))

    def runs_on(self, at: int) -> bool:
        """Whether an unknown word follows at once, to which a number before it may belong."""
        return not (self.is_cut(at) or self.meanings(at))

    def _tokens(self) -> Iterator[Token]:
        end = 0
        for found in WORD.finditer(self.text):
            gap = _DASH.sub("-", _HALT.sub("", self.text[end : found.start()]))
            yield Token(folded(found[0]), *found.span(), gap if len(gap) == 1 else gap.replace(".", ""))
            end = found.end()

    def _split(self, token: Token) -> list[Token]:
        """ "Sonntagabend" and "zweieinhalb" are two words each."""
        if token.word in self._lexicon.phrases or len(token.word) > _LONGEST_WORD:
            return [token]
        for ending in (ending for pack in self._lexicon.packs for ending in pack.timing.compound_ends):
            cut = token.end - len(ending)
            head = self.text[token.start : max(cut, token.start)].lower()
            if head and token.word.endswith(folded(ending)):
                parts = self._split(Token(folded(head), token.start, cut, token.gap))
                is_known = parts[-1].word in self._lexicon.phrases or any(self._numerals(head, 1))
                if is_known or ("timer", "timer") in self._lexicon.phrases.get(ending, ()):
                    return [*parts, Token(folded(ending), cut, token.end, "")]
        return [token]

    def _fluent(self, tokens: list[Token]) -> list[Token]:
        """Without hesitations, repeats and false starts. "Ten ten" may be a time, so it stays."""
        kept: list[Token] = []
        hesitations, has_halted = self._lexicon.packs[0].words.hesitations, False
        for token in tokens:
            if hesitations.fullmatch(token.word) and token.word not in self._lexicon.phrases:
                has_halted = True
                continue
            token, has_halted = replace(token, gap="") if has_halted else token, False
            last = kept[-1] if kept else Token("?", 0, 0, "")
            is_false_start = token.gap == "-" and len(last.word) <= _LONGEST_STAMMER and last.word.isalpha()
            if token.word == last.word and not self._may_come_twice(token):
                kept[-1] = replace(last, end=token.end)
            elif is_false_start and token.word.startswith(last.word) and token.word != last.word:
                kept[-1] = replace(last, word=token.word, start=token.start, end=token.end)
            else:
                kept.append(token)
        return kept

    def _may_come_twice(self, token: Token) -> bool:
        said = self.text[token.start : token.end].lower()
        is_minutes = token.gap != "," and any(number >= 10 for _, number in self._numerals(said, 1))
        return is_minutes or token.word.isdigit()

    def _phrases(self, at: int) -> Iterator[Meaning]:
        for end in range(at + 1, len(self) + 1):
            key = self._lexicon.key([token.word for token in self.tokens[at:end]])
            if key not in self._lexicon.beginnings or (end > at + 1 and self.is_cut(end - 1) and not self.is_written):
                return
            yield from (Meaning(kind, value, end) for kind, value in self._lexicon.phrases.get(key, ()))

    def _numbers(self, at: int) -> Iterator[Meaning]:
        token = self.tokens[at]
        for end in range(at + 1, min(at + 2, len(self)) + 1):
            if share := _FRACTIONS.get(self.said(at, end)):
                yield from (Meaning(kind, share, end) for kind in ("fraction", "added_fraction"))
        if not (token.word.isascii() and token.word.isdigit()):
            yield from self._spelt_numbers(at)
        elif len(token.word) <= _MOST_DIGITS:
            yield Meaning("number", int(token.word), at + 1)
            if self.touches(at + 1) and self.first(at + 1, "ordinal_ending"):
                yield Meaning("ordinal", int(token.word), at + 2)
            elif self.text[token.end : token.end + 1] in (".", "°"):
                yield Meaning("ordinal", int(token.word), at + 1)
            if decimal := _DECIMAL.match(self.text, token.start):
                number = float(decimal[0].replace(",", "."))
                yield Meaning("fraction" if number in _FRACTIONS.values() else "decimal", number, at + 2)

    def _spelt_numbers(self, at: int) -> Iterator[Meaning]:
        """The longest of each kind: "twenty five" is never twenty, but "twenty second" may be."""
        found: dict[str, Meaning] = {}
        said: list[str] = []
        for end, token in enumerate(self.tokens[at : at + 6], at + 1):
            said.append(WORD.findall(self.text[token.start : token.end].lower())[-1])
            numerals = [] if end > at + 1 and self.is_cut(end - 1) else [*self._numerals(" ".join(said), len(said))]
            found |= {kind: Meaning(kind, number, end) for kind, number in numerals}
            if any(kind == "fraction" for kind, _ in self._lexicon.phrases.get(token.word, ())) and end == at + 1:
                found.pop("number", None)  # To text2num, the French "quart" is an Italian four.
            if not numerals and not (found and ("and", "and") in self._lexicon.phrases.get(token.word, ())):
                break
        yield from found.values()

    def _numerals(self, said: str, count: int) -> Iterator[tuple[str, int]]:
        for pack in self._lexicon.packs:
            is_short = count <= pack.timing.longest_number and len(said) <= _LONGEST_WORD * count
            if is_short and (numeral := _NUMERAL.fullmatch(alpha2digit(said, pack.code, threshold=0))):
                yield "ordinal" if numeral[2] else "number", int(numeral[1])
