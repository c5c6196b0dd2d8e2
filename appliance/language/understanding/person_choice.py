"""Whom a reply picks, and whom it rules out. Nobody is picked while any word about them is unaccounted for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from appliance.domain.answer import PersonChoice
from appliance.language.packs.pack import Pack
from appliance.language.understanding.person_mentions import PAUSE, PERSON, Masked, Mention
from appliance.language.understanding.relations import Relation
from appliance.language.words import fluent, without

# Stands for the words that rule someone out, so that what follows is known to be about them.
_RULED_OUT = "Y"


@dataclass
class _Passage:
    """A clause that names people, with the clauses around it that name nobody."""

    mentions: list[Mention]
    clause: str
    asides: list[str]
    is_taken_back: bool = False


def may_be_meant(words: str, relation: Relation, pack: Pack) -> bool:
    """False if the words speak only of a "she" and this is a son, or the reverse."""
    said = {sex for sex, cue in (("he", pack.people.he), ("she", pack.people.she)) if cue.search(words)}
    return not (said and relation.sex and relation.sex not in said)


class ChoiceReader:
    def __init__(self, caregivers: Mapping[str, Relation], pack: Pack) -> None:
        self._caregivers, self._pack, self._rules = caregivers, pack, pack.people.choosing
        # It parts "Anna but Ben hits me", and not "nobody but Ben".
        self._but = re.compile(rf"(?<=[{PERSON}{_RULED_OUT}] ){pack.words.but.pattern}")

    def choice(self, reply: Masked, among: Sequence[str], *, is_asked: bool) -> PersonChoice:
        reply = self._with_positions(reply, among)
        if self._rules.two_ways.search(reply.words):
            return PersonChoice()
        if not reply.mentions:
            return self._with_nobody_named(reply.words, among)
        ruled_out, passages = self._passages(reply)
        picked: set[str | None] = set()
        is_anyone_out = bool(ruled_out)
        for passage in passages:
            names = {name for mention in passage.mentions for name in mention.names}
            asides = [each for each in passage.asides if self._may_be_about(each, names)]
            unexplained = [self._unexplained(each) for each in (passage.clause, *asides)]
            # "Ben, not Anna, she'd be furious": whom the last words are about is only a guess.
            blamed = unexplained[:1] if is_anyone_out else unexplained
            if passage.is_taken_back or any(map(self._is_against, blamed)):
                ruled_out |= names
            else:
                # A reason may follow in any words. Whoever is picked is read back.
                is_in_doubt = unexplained[0] or any(map(self._is_against, unexplained))
                picked |= {None if is_in_doubt else mention.name for mention in passage.mentions}
        if self._is_about_everyone(reply.words):
            ruled_out |= set(among)
        is_echo = (is_asked and reply.words == PERSON) or self._is_a_no(reply.words, picked, among)
        if picked:
            picked -= {None} if len(picked) > 1 and passages[0].mentions[0].name in picked else set()
            chosen = picked.pop() if len(picked) == 1 and not is_echo else None
            return PersonChoice(None if chosen in ruled_out else chosen, frozenset(ruled_out))
        return self._of_the_rest(reply.words, among, ruled_out, is_open=all(each.names for each in reply.mentions))

    def is_only_a_choice(self, reply: Masked, among: Sequence[str]) -> bool:
        reply = self._with_positions(reply, among)
        rest = without(reply.words, self._rules.ruling_out, self._rules.either, self._rules.nobody)
        # "Call the doctor" is no choice, if no caregiver is one.
        is_about_people = all(each.names for each in reply.mentions) if reply.mentions else rest != reply.words
        return is_about_people and not any(self._unexplained(clause) for clause in rest.split(PAUSE))

    def _with_positions(self, reply: Masked, among: Sequence[str]) -> Masked:
        """ "The second one" is a mention too."""
        for cue, name in [
            *zip(self._rules.positions, among, strict=False),
            *((self._rules.last, n) for n in among[-1:]),
        ]:
            mentions = list(reply.mentions)
            for match in reversed(list(cue.finditer(reply.words))):
                mentions.insert(len(reply.within(0, match.start())), Mention(frozenset({name}), 0))
            reply = Masked(cue.sub(PERSON, reply.words), tuple(mentions))
        return reply

    def _passages(self, reply: Masked) -> tuple[set[str], list[_Passage]]:
        """Those who are ruled out in so many words, and what is said of the rest."""
        out = {each for match in self._rules.ruling_out.finditer(reply.words) for each in reply.within(*match.span())}
        ruled_out = {name for each in out for name in reply.mentions[each].names}
        rest = (mention for each, mention in enumerate(reply.mentions) if each not in out)
        passages: list[_Passage] = []
        opening: list[str] = []
        is_after_ruling = False
        for clause in self._but.sub(PAUSE, self._rules.ruling_out.sub(_RULED_OUT, reply.words)).split(PAUSE):
            if PERSON in clause:
                mentions = [next(rest) for _ in range(clause.count(PERSON))]
                passages.append(_Passage(mentions, clause.replace(_RULED_OUT, ""), opening))
                opening = []
            elif passages:
                passages[-1].asides.append(clause.replace(_RULED_OUT, ""))
                passages[-1].is_taken_back |= bool(self._pack.people.no.fullmatch(clause.strip()))
            elif not (is_after_ruling := is_after_ruling or _RULED_OUT in clause):
                opening.append(clause)
        return ruled_out, passages

    def _unexplained(self, clause: str) -> str:
        words, rules = self._pack.words, self._rules
        rest = without(fluent(clause.strip()), rules.reasons)
        # A "no" that opens a clause answers the question, and is not about whoever follows.
        opening = self._pack.people.no.match(rest)
        rest = without(rest[opening.end() if opening else 0 :], rules.words, words.hesitations, words.padding)
        return " ".join(word for word in rest.split() if word != PERSON)

    def _is_against(self, unexplained: str) -> bool:
        return bool(self._pack.words.negation.search(unexplained) or self._rules.against.search(unexplained))

    def _may_be_about(self, aside: str, names: set[str]) -> bool:
        return not names or any(may_be_meant(aside, self._relation(name), self._pack) for name in names)

    def _is_about_everyone(self, words: str) -> bool:
        return bool(self._rules.everyone.search(words) and self._rules.against.search(words))

    def _is_a_no(self, words: str, picked: set[str | None], among: Sequence[str]) -> bool:
        """ "No, Anna" does not pick her, when she was the only one on offer."""
        return picked == set(among) and bool(self._pack.people.no.search(without(words, self._rules.reasons)))

    def _with_nobody_named(self, words: str, among: Sequence[str]) -> PersonChoice:
        """ "Not her" and "She's the one who does it" are about whoever is on offer."""
        people, ruled_out = self._pack.people, set()
        for clause in without(words, self._rules.reasons).split(PAUSE):
            for pronoun in (people.he, people.she):
                said = pronoun.search(clause)
                if said and (
                    self._rules.against.search(clause) or self._rules.ruling_out.search(pronoun.sub(PERSON, clause))
                ):
                    ruled_out |= {name for name in among if may_be_meant(said[0], self._relation(name), self._pack)}
        if self._is_about_everyone(words):
            ruled_out |= set(among)
        return self._of_the_rest(words, among, ruled_out, is_open=False)

    def _of_the_rest(self, words: str, among: Sequence[str], ruled_out: set[str], *, is_open: bool) -> PersonChoice:
        """Nobody was picked by name. `is_open` says that ruling out all but one picks that one."""
        clauses = [clause.strip() for clause in words.split(PAUSE)]
        if any(self._is_only(clause, self._rules.nobody) for clause in clauses):
            return PersonChoice(None, frozenset(ruled_out), nobody=True)
        left = [name for name in among if name not in ruled_out]
        rest = without(words, self._rules.ruling_out)
        asides = [clause for clause in without(rest, self._rules.either).split(PAUSE) if PERSON not in clause]
        is_indifferent = self._rules.either.search(rest) and not any(map(self._unexplained, asides))
        is_last = is_open and len(left) == 1 < len(among) and not self._casts_doubt(asides, ruled_out)
        return PersonChoice(left[0] if left and (is_indifferent or is_last) else None, frozenset(ruled_out))

    def _casts_doubt(self, asides: list[str], ruled_out: set[str]) -> bool:
        """On the one who is left: "Not Anna, and not the other one", "Not Anna, he's as bad"."""
        for aside in filter(self._unexplained, asides):
            has_pronoun = self._pack.people.he.search(aside) or self._pack.people.she.search(aside)
            if has_pronoun and self._may_be_about(aside, ruled_out):
                continue
            is_denial = self._pack.words.negation.search(self._unexplained(aside))
            if has_pronoun or is_denial or self._rules.everyone.search(aside) or self._rules.nobody.search(aside):
                return True
        return False

    def _is_only(self, clause: str, cue: re.Pattern[str]) -> bool:
        return bool(cue.search(clause)) and PERSON not in clause and not self._unexplained(without(clause, cue))

    def _relation(self, name: str) -> Relation:
        return self._caregivers.get(name, Relation())
