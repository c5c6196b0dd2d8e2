"""What each phrase can mean, from the packs' word tables and Babel's names of days and months."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from appliance.language.packs.pack import Pack, all_packs, load_pack
from appliance.language.packs.rules import unaccented
from appliance.language.packs.timing import Vocabulary

WORD = re.compile(r"[0-9]+|[½¼¾]|[^\W\d_½¼¾]+")

_Entry = tuple[str, str, Any]  # A phrase, its kind and its value.


@dataclass(frozen=True)
class Lexicon:
    """On the card, phrases are compared without their spaces, so "week-end" and "week end" are one."""

    phrases: Mapping[str, Sequence[tuple[str, Any]]]
    beginnings: frozenset[str]
    packs: Sequence[Pack]
    is_written: bool

    def key(self, words: Sequence[str]) -> str:
        return ("" if self.is_written else " ").join(words)


def folded(word: str) -> str:
    return word if word in "½¼¾" else unaccented(word.lower())


@cache
def spoken_lexicon(code: str) -> Lexicon:
    return spoken_lexicon_with(code, {})


def spoken_lexicon_with(code: str, more: Vocabulary) -> Lexicon:
    """A day goes only by its whole name, as "sat" and "die" are other words too."""
    pack = load_pack(code)
    days = [(name, "weekday", number) for number, name in enumerate(pack.calendar.weekdays)]
    plurals = [(f"{name}s", "weekdays", number) for name, _, number in days]
    months = _abbreviated(pack.calendar.months, "month", shortest=3, first=1)
    entries = [*_entries(pack.timing.words), *_entries(pack.timing.spoken), *_entries(more), *days, *plurals, *months]
    return _lexicon(entries, [pack], is_written=False)


@cache
def event_lexicon(code: str) -> Lexicon:
    return spoken_lexicon_with(code, load_pack(code).timing.events)


@cache
def written_lexicon(code: str = "en") -> Lexicon:
    """Every language at once, with the days of one: "Di" is Tuesday in German, and Sunday in French."""
    packs, names = list(all_packs().values()), load_pack(code).calendar.weekdays
    entries = [*_abbreviated(names, "weekday", shortest=2, first=0)]
    entries += [(f"{short}s", "weekdays", day) for short, _, day in _abbreviated(names, "weekday", shortest=3, first=0)]
    for pack in packs:
        entries += [*_entries(pack.timing.words), *_entries(pack.timing.written)]
        entries += _abbreviated(pack.calendar.months, "month", shortest=3, first=1)
    return _lexicon(entries, packs, is_written=True)


def _entries(vocabulary: Vocabulary) -> Iterator[_Entry]:
    for kind, listed in vocabulary.items():
        for value, phrases in listed.items() if isinstance(listed, dict) else [(kind, listed)]:
            meant = int(value) if value.isdigit() else float(value) if value[0].isdigit() else value
            yield from ((phrase, kind, meant) for phrase in phrases.split(",") if phrase.strip())


def _abbreviated(names: Sequence[str], kind: str, *, shortest: int, first: int) -> Iterator[_Entry]:
    plain = [folded(name) for name in names]
    for number, name in enumerate(plain, first):
        for length in range(shortest, len(name) + 1):
            if sum(other.startswith(name[:length]) for other in plain) == 1:
                yield name[:length], kind, number


def _lexicon(entries: Sequence[_Entry], packs: Sequence[Pack], *, is_written: bool) -> Lexicon:
    phrases: dict[str, list[tuple[str, Any]]] = defaultdict(list)
    for phrase, kind, value in entries:
        meanings = phrases[("" if is_written else " ").join(WORD.findall(folded(phrase)))]
        meanings += [] if (kind, value) in meanings else [(kind, value)]
    beginnings = frozenset(key[:length] for key in phrases for length in range(1, len(key) + 1))
    return Lexicon(dict(phrases), beginnings, packs, is_written)
