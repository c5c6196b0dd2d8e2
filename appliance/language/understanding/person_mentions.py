"""Finds the people in some words, and writes X for each, so that one rule serves every name and relation."""

import re
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from appliance.language.packs.pack import Pack
from appliance.language.understanding.intents import named_in
from appliance.language.understanding.relations import Relation, qualifier_in, relation_words
from appliance.language.words import clause_spans, plain

PERSON, PAUSE, OWNS = "X", ",", "'s"
_WRITTEN = re.compile(r"[^\s()]+|[()]")
_BRACKETS = ("(", ")")


@dataclass(frozen=True)
class Mention:
    """`names` are all the caregivers who may be meant. `end` is where it ends in the text as it was written."""

    names: frozenset[str]
    end: int
    relation: Relation | None = None
    is_guess: bool = False
    # Each half of "Ben's wife" is part of a description, and does not itself pick anyone.
    is_owner: bool = False
    is_owned: bool = False

    @property
    def name(self) -> str | None:
        """If it can mean only the one."""
        is_sure = len(self.names) == 1 and not (self.is_guess or self.is_owner or self.is_owned)
        return min(self.names) if is_sure else None


@dataclass(frozen=True)
class Masked:
    """Plain words, with an X for each of `mentions` and a comma between clauses: "X , not X"."""

    words: str
    mentions: tuple[Mention, ...]

    @cached_property
    def places(self) -> list[int]:
        return [match.start() for match in re.finditer(PERSON, self.words)]

    def within(self, start: int, end: int) -> range:
        """Which of the mentions stand there."""
        return range(bisect_left(self.places, start), bisect_left(self.places, end))


@dataclass(frozen=True)
class _Token:
    word: str
    end: int
    mention: Mention | None = None


class MentionFinder:
    def __init__(self, caregivers: Mapping[str, Relation], pack: Pack) -> None:
        self._caregivers, self._pack, self._rules = caregivers, pack, pack.people
        self._whole = {name: plain(name, pack).split() for name in caregivers}
        self._parts = {name: self._telling_parts(name) for name in caregivers}
        self._spelt = lru_cache(maxsize=4096)(self._names_spelt)

    def masked(self, text: str, *, as_note: bool = False) -> Masked:
        """A note keeps its colons and brackets, and a relation in it stays apart from the name beside it."""
        tokens = self._with_owners(self._with_relations(self._with_names(self._tokens(text, as_note)), as_note))
        tokens = tokens if as_note else self._without_appositions(tokens)
        return Masked(" ".join(each.word for each in tokens), tuple(each.mention for each in tokens if each.mention))

    def _telling_parts(self, name: str) -> list[str]:
        """Of "Nurse Maria de Luca", those that can stand for it: "maria" and "luca"."""
        words = self._whole[name]
        common = {word for word in words if word in self._pack.words.function or self._rules.titles.fullmatch(word)}
        joined = " ".join(words)
        common.update(
            word for start, end, _ in relation_words(joined, self._pack) for word in joined[start:end].split()
        )
        return [word for word in words if word not in common and len(word) > 1]

    def _tokens(self, text: str, as_note: bool) -> list[_Token]:
        tokens: list[_Token] = []
        for start, end in clause_spans(text):
            if tokens and tokens[-1].word != PAUSE:
                tokens.append(_Token(":" if as_note and text[start - 1] == ":" else PAUSE, start))
            for written in _WRITTEN.finditer(text, start, end):
                words = [written[0]] * as_note if written[0] in _BRACKETS else plain(written[0], self._pack).split()
                tokens += [_Token(part, written.end()) for word in words for part in self._apart(word)]
        return tokens[:-1] if tokens and tokens[-1].word == PAUSE else tokens

    def _apart(self, word: str) -> list[str]:
        """ "son's" is two tokens, and "she's" is one."""
        stem = word.removesuffix(OWNS)
        is_apart = stem != word and not (word in self._pack.words.function or stem in self._pack.words.function)
        return [stem, OWNS] if is_apart else [word]

    def _with_names(self, tokens: list[_Token]) -> list[_Token]:
        words = [each.word for each in tokens]
        joined, places = _joined(tokens)
        ordinary = {places[match.start()] for match in self._rules.no_name.finditer(joined)}
        found: list[_Token] = []
        place = 0
        while place < len(tokens):
            names, length, owns = (frozenset(), 1, False) if place in ordinary else self._name_at(words, place)
            last = tokens[place + length - 1]
            if names:
                while found and self._rules.titles.fullmatch(found[-1].word):
                    found.pop()
            found.append(_Token(PERSON, last.end, Mention(names, last.end)) if names else last)
            found += [_Token(OWNS, last.end)] * owns
            place += length
        return found

    def _name_at(self, words: list[str], place: int) -> tuple[frozenset[str], int, bool]:
        """Whose name begins there, how many words it takes, and whether it has an owner's ending."""
        for length in sorted({len(whole) for whole in self._whole.values() if whole}, reverse=True):
            said = words[place : place + length]
            # "Anna" may also be "Anna Smith", but "Anna Smith" is nobody else.
            names = frozenset(name for name, whole in self._whole.items() if whole == said and len(said) == length)
            if names and (self._parts[min(names)] or not relation_words(" ".join(said), self._pack)):
                return names, length, False
        if names := self._spelt(words[place]):
            return names, 1, False
        names = self._spelt(words[place].removesuffix(self._rules.genitive))
        return names, 1, bool(names)

    def _names_spelt(self, word: str) -> frozenset[str]:
        if exact := frozenset(name for name, parts in self._parts.items() if word in parts):
            return exact
        if word in self._pack.words.light or not word.isalpha() or relation_words(word, self._pack):
            return frozenset()
        return frozenset(name for name, parts in self._parts.items() if parts and named_in(word, parts[:1], self._pack))

    def _with_relations(self, tokens: list[_Token], as_note: bool) -> list[_Token]:
        (joined, places), rules = _joined(tokens), self._rules
        found: list[_Token] = []
        done = 0
        for start, end, roles in relation_words(joined, self._pack):
            first = places[start]
            after = first + len(joined[start:end].split())
            if first < done:
                continue
            while first > done and self._describes(tokens[first - 1].word):
                first -= 1
            after += self._qualifier_length(tokens[after : after + 3])
            lead = tokens[first - 1].word if first else ""
            is_mine, is_theirs = bool(rules.mine.fullmatch(lead)), bool(rules.theirs.fullmatch(lead))
            has_owner = lead == OWNS or self._has_owner(tokens[after : after + 2])
            if rules.only_when_mine.fullmatch(joined[start:end]) and not (is_mine or is_theirs or has_owner or as_note):
                continue
            first -= first > done and (is_mine or is_theirs)
            first -= first > done and bool(rules.determiners.fullmatch(tokens[first - 1].word))
            relation = Relation(roles, qualifier_in(" ".join(each.word for each in tokens[first:after]), self._pack))
            # In a note, "her son" is the patient's.
            mention = self._related(relation, tokens[after - 1].end, is_owned=(is_theirs or has_owner) and not as_note)
            found += [*tokens[done:first], _Token(PERSON, mention.end, mention)]
            done = after
        return found + tokens[done:]

    def _describes(self, word: str) -> bool:
        return bool(qualifier_in(word, self._pack) or self._rules.endearments.fullmatch(word))

    def _qualifier_length(self, following: list[_Token]) -> int:
        """In some languages it follows: "ma fille aînée", "l'infermiera di notte"."""
        cues, words = self._rules.qualifiers.values(), [each.word for each in following]
        return next(
            (n for n in (3, 2, 1) if n <= len(words) and any(c.fullmatch(" ".join(words[:n])) for c in cues)), 0
        )

    def _has_owner(self, following: list[_Token]) -> bool:
        words = [each.word for each in following]
        is_person = len(words) > 1 and (words[1] == PERSON or bool(self._rules.mine.fullmatch(words[1])))
        return is_person and bool(self._rules.owner_follows.fullmatch(words[0]))

    def _related(self, relation: Relation, end: int, *, is_owned: bool) -> Mention:
        if is_owned:
            return Mention(relation.once_removed().fitting(self._caregivers), end, relation, is_owned=True)
        if names := relation.fitting(self._caregivers):
            return Mention(names, end, relation)
        return Mention(relation.loosely().fitting(self._caregivers), end, relation, is_guess=True)

    def _with_owners(self, tokens: list[_Token]) -> list[_Token]:
        for place in range(1, len(tokens) - 1):
            link = tokens[place].word
            if link == OWNS or self._rules.owner_follows.fullmatch(link):
                owner, owned = (place - 1, place + 1) if link == OWNS else (place + 1, place - 1)
                whose, who = tokens[owner].mention, tokens[owned].mention
                if whose and who and who.relation:
                    tokens[owner] = replace(tokens[owner], mention=replace(whose, is_owner=True))
                    described = replace(self._related(who.relation, who.end, is_owned=True), is_owner=who.is_owner)
                    tokens[owned] = replace(tokens[owned], mention=described)
        return tokens

    def _without_appositions(self, tokens: list[_Token]) -> list[_Token]:
        """ "My son Ben" is one person, and so is "Ben, my son"."""
        found: list[_Token] = []
        for token in tokens:
            back = 2 if len(found) > 1 and found[-1].word == PAUSE else 1
            earlier = found[-back].mention if found else None
            if earlier and token.mention and (one := self._as_one(earlier, token.mention, is_close=back == 1)):
                found[-back:] = [_Token(PERSON, token.end, replace(one, end=token.end))]
            else:
                found.append(token)
        return found

    def _as_one(self, first: Mention, second: Mention, *, is_close: bool) -> Mention | None:
        is_description = any(each.is_owner or each.is_owned for each in (first, second))
        if is_description or bool(first.relation) == bool(second.relation):
            return None
        described, named = (first, second) if first.relation else (second, first)
        if both := described.names & named.names:
            return replace(named, names=both)
        is_unknown = not described.names and not any(self._caregivers[name].roles for name in named.names)
        return named if is_close and is_unknown and described is first else None


def _joined(tokens: list[_Token]) -> tuple[str, dict[int, int]]:
    """The words, and which token begins at each place in them."""
    places, at = {}, 0
    for number, token in enumerate(tokens):
        places[at] = number
        at += len(token.word) + 1
    return " ".join(each.word for each in tokens), places
