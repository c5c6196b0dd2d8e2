"""Templates with slots, over the kinds of words.

kind, kind:slot    A word of that kind, or a reading by the reader of that name. The slot is the kind by default.
[a]  (a | b)       Optional; one or the other.
,    -             Punctuation may stand here; a dash must. Elsewhere a template does not cross any.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from appliance.language.timing.words import Read, Words

Reader: TypeAlias = Callable[[Words, int], Iterable[Read[Any]]]
_Choice: TypeAlias = list[list["str | _Choice"]]


class Slot(NamedTuple):
    value: Any
    start: int
    end: int


@dataclass(frozen=True)
class Match:
    slots: dict[str, Slot]
    end: int
    may_cross: bool = False

    def __contains__(self, slot: str) -> bool:
        return slot in self.slots

    def get(self, slot: str, default: Any = None) -> Any:
        return self.slots[slot].value if slot in self.slots else default


class Template:
    def __init__(self, *alternatives: str, **readers: Reader) -> None:
        self._choice = _parsed(iter(re.findall(r"[\w:]+|\S", " | ".join(alternatives))))
        self._readers = readers

    def matches(self, words: Words, at: int) -> Iterator[Match]:
        return self._step(self._choice, words, Match({}, at, may_cross=True))

    def _step(self, step: "str | _Choice", words: Words, match: Match) -> Iterator[Match]:
        at = match.end
        if isinstance(step, list):
            for sequence in step:
                matches = [match]
                for part in sequence:
                    if not (matches := [longer for each in matches for longer in self._step(part, words, each)]):
                        break
                yield from matches
        elif step in (",", "-"):
            if step == "," or set(words.gap(at)) == {"-"}:
                yield Match(match.slots, at, may_cross=True)
        elif at < len(words) and (match.may_cross or not words.is_cut(at)):
            kind, _, slot = step.partition(":")
            for value, end in self._readers[kind](words, at) if kind in self._readers else words.all(at, kind):
                yield Match(match.slots | {slot or kind: Slot(value, at, end)}, end)


def _parsed(symbols: Iterator[str]) -> _Choice:
    choice: _Choice = [[]]
    for symbol in symbols:
        if symbol in ")]":
            break
        if symbol == "|":
            choice.append([])
        else:
            choice[-1].append(
                [*_parsed(symbols), []] if symbol == "[" else _parsed(symbols) if symbol == "(" else symbol
            )
    return choice
