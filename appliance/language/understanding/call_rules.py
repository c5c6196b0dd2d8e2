"""What a pack's rules see of a call for help, clause by clause. They see no punctuation: words mark the clauses."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from itertools import pairwise

from appliance.language.packs.pack import Pack
from appliance.language.words import is_only, plain, spoken, stems

_CLAUSES_IN_A_MATCH = 3  # "I think | I'm dying".


class Sign(IntEnum):
    """From the weakest to the strongest."""

    NONE = auto()
    HINT = auto()  # "I'm so dizzy."
    SUMMONS = auto()  # "Get the nurse."
    DANGER = auto()  # "I can't breathe."
    CRY = auto()  # "Help me."


@dataclass(frozen=True)
class Evidence:
    """The strongest sign that nothing denies or explains away, and how many content words stand beside it."""

    sign: Sign = Sign.NONE
    others_in_clause: int = 0
    others: int = 0
    answers_question: bool = False


@dataclass(frozen=True)
class _Clause:
    """Places in the words. Its links, such as "and when", run from `start` to `core`."""

    start: int
    core: int
    end: int


@dataclass(frozen=True)
class _Match:
    text: str
    clause: int


class CallRules:
    """`helpers` are the caregivers' names."""

    def __init__(self, pack: Pack, helpers: Iterable[str]) -> None:
        self._pack, self._rules = pack, pack.calls
        names = {name for helper in helpers for name in (plain(helper, pack), *plain(helper, pack).split()[:1])}
        names -= pack.words.function | {""}
        longest_first = sorted(map(re.escape, names), key=len, reverse=True)
        self._helpers = re.compile(rf"\b(?:{'|'.join(longest_first) or '(?!)'})\b")

    def read(self, text: str, asked: str) -> tuple[Evidence, bool]:
        """Also says whether there is an everyday request in it."""
        words = self._helpers.sub(plain(self._rules.helper, self._pack), spoken(text, self._pack))
        said = _Utterance(words, self._pack)
        wanted = _Utterance(self._rules.wondering.sub("", words), self._pack).matches(self._rules.request)
        return self._strongest(said, plain(asked, self._pack)), any(wanted)

    def is_stated(self, text: str, cue: re.Pattern[str], *, past: bool) -> bool:
        """As a fact, and of now."""
        return any(_Utterance(spoken(text, self._pack), self._pack).matches(cue, past=past))

    def _strongest(self, said: "_Utterance", question: str) -> Evidence:
        rules, pack = self._rules, self._pack
        if is_only(said.words, rules.alone, pack):
            return Evidence(Sign.CRY)
        dangers = [*said.matches(rules.pleas), *said.matches(rules.states), *said.matches(rules.events, past=True)]
        for sign, matches in (
            (Sign.CRY, said.cries()),
            (Sign.DANGER, dangers),
            (Sign.SUMMONS, said.matches(rules.summons)),
            (Sign.HINT, said.matches(rules.possible, past=True)),
        ):
            if found := [self._evidence(sign, match, said, question) for match in matches]:
                return min(found, key=lambda each: (each.answers_question, each.others_in_clause, each.others))
        return Evidence(Sign.HINT if is_only(said.words, rules.possible_alone, pack) else Sign.NONE)

    def _evidence(self, sign: Sign, match: _Match, said: "_Utterance", question: str) -> Evidence:
        """Asked about falls, "I've had a fall" may be only the answer. "I can't breathe" is always more than that."""
        pack = self._pack
        named = stems(match.text, pack)
        on_subject = any(cue.search(match.text) and cue.search(question) for cue in self._rules.subjects)
        return Evidence(
            sign,
            len(stems(pack.words.padding.sub("", said.clause(match.clause)), pack) - named),
            len(stems(pack.words.padding.sub("", said.words), pack) - named),
            on_subject and not pack.words.negation.search(match.text),
        )


class _Utterance:
    def __init__(self, words: str, pack: Pack) -> None:
        self.words, self._pack, self._rules = words, pack, pack.calls
        starts = {0: 0}
        for found in re.finditer(rf"(?:{pack.calls.links.pattern} )*(?={pack.calls.openers.pattern})", words):
            if found.start() not in starts.values() or found.start() == 0:
                starts[found.start()] = found.end()
        self._clauses = [_Clause(start, starts[start], end - 1) for start, end in pairwise([*starts, len(words) + 1])]
        self._general = self._general_clauses()

    def clause(self, index: int) -> str:
        return self.words[self._clauses[index].start : self._clauses[index].end]

    def cries(self) -> Iterator[_Match]:
        """A cry that opens the words stands whatever follows it."""
        for index, clause in enumerate(self._clauses):
            core = self.words[clause.core : clause.end]
            is_bare_opening = index == 0 and not self._rules.openers.match(core)
            if is_only(core, self._rules.alone, self._pack) and (is_bare_opening or not self._is_explained(index)):
                yield _Match(core, index)

    def matches(self, cue: re.Pattern[str], *, past: bool = False) -> Iterator[_Match]:
        """With `past`, the cue names what may have happened at any time, so a neighbouring clause can date it."""
        for index, clause in enumerate(self._clauses):
            spans = {
                (start, last.end)
                for start in (clause.start, clause.core)
                for last in self._clauses[index : index + _CLAUSES_IN_A_MATCH]
            }
            for start, end in sorted(spans):
                for found in cue.finditer(self.words[start:end]):
                    begins, ends = start + found.start(), start + found.end()
                    if begins < clause.end and not (
                        self._is_denied(clause, begins, ends) or self._is_explained(index, past=past)
                    ):
                        yield _Match(found.group(), index)

    def _is_denied(self, clause: _Clause, begins: int, ends: int) -> bool:
        own = self.words[begins:ends]
        # "Can't breathe" is its own negation, and so is the "plus" of "je ne respire plus".
        if self._pack.words.negation.search(own) or any(map(self._rules.denial_after.fullmatch, own.split())):
            return False
        before, after = self.words[clause.core : begins].strip(), self.words[ends : clause.end].strip()
        return bool(self._rules.denial_before.search(before) or self._rules.denial_after.search(after))

    def _is_explained(self, index: int, *, past: bool = False) -> bool:
        rules, clause = self._rules, self._clauses[index]
        if rules.now.search(self.clause(index)):
            return False
        first, last = (max(index - 1, 0), min(index + 1, len(self._clauses) - 1)) if past else (index, index)
        dated = rules.past.search(self.words[self._clauses[first].start : self._clauses[last].end])
        is_aside = rules.asides.search(self.clause(index))
        return bool(dated or is_aside or index in self._general or rules.over.search(self.words[clause.start :]))

    def _general_clauses(self) -> set[int]:
        """From a "sometimes" or an "if" up to the next "but" or "now". A "when I walk" covers the clause before too."""
        general, holds = set(), False
        marks = [found.start() for found in self._rules.general.finditer(self.words)]
        for index, clause in enumerate(self._clauses):
            text = self.clause(index)
            turns = self._pack.words.contrast.match(text) or self._rules.now.search(text)
            holds = any(clause.start <= mark < clause.end for mark in marks) or (holds and not turns)
            if holds:
                general.add(index)
            if any(clause.start <= mark < clause.core for mark in marks):
                general.add(index - 1)
        return general
