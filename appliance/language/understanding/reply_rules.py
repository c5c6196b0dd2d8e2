"""What the pack's phrases make of a reply to a yes-or-no question."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from appliance.domain.answer import Verdict, YesNoKind
from appliance.language.packs.pack import Pack
from appliance.language.packs.replies import Meaning
from appliance.language.words import clauses, fluent, plain, spoken, without

_SHORT_WORDS = 3
_STAMMER = re.compile(r"\b(\w{1,2})(?:-|\.\.\.|…) ?(?=\1)", re.IGNORECASE)


class Ask(StrEnum):
    """The kinds of question, and the offers that are answered in words of their own."""

    OFFER = "offer"
    REMOVAL = "removal"
    STOP = "stop"
    REPLY = "reply"
    PERMISSION = "permission"
    INVITATION = "invitation"
    CHECK = "check"
    DONE = "done"
    HURT = "hurt"
    HARM = "harm"
    ALONE = "alone"


def ask_of(kind: YesNoKind, question: str, pack: Pack) -> Ask:
    words = plain(question, pack)
    offers = pack.replies.offers.items() if kind is YesNoKind.OFFER else ()
    return Ask(next((name for name, cue in offers if cue.search(words)), kind.value))


def _says(yes: str, no: str) -> dict[Meaning, Verdict]:
    sides = {Verdict.YES: f"yes {yes}", Verdict.NO: f"no {no}"}
    return {Meaning(name): verdict for verdict, names in sides.items() for name in names.split()}


_VERDICTS = {
    Ask.OFFER: _says("okay accept pass_on carry_on right", "decline privacy fine later keep remove wrong"),
    Ask.REMOVAL: _says("okay accept remove right", "decline later keep wrong"),
    Ask.STOP: _says("okay accept enough right", "decline carry_on"),
    Ask.REPLY: _says("okay accept carry_on", "decline later keep"),
    Ask.PERMISSION: _says("okay accept no_objection pass_on carry_on", "decline privacy fine later keep"),
    Ask.INVITATION: _says("okay accept no_objection carry_on right", "decline later enough"),
    Ask.CHECK: _says("okay right no_objection", "wrong"),
    Ask.DONE: _says("done", "not_done later decline"),
    Ask.HURT: _says("hurt", "unhurt fine"),
    Ask.HARM: _says("", "denial"),
    Ask.ALONE: _says("alone right", "company"),
}
# These outweigh a bare yes or no: "Yes, in a minute", "No, nobody's here", "No, I don't mind".
_OUTWEIGHS = {
    Ask.PERMISSION: {Meaning.NO_OBJECTION},
    Ask.INVITATION: {Meaning.LATER},
    Ask.DONE: {Meaning.LATER, Meaning.NOT_DONE},
    Ask.ALONE: {Meaning.ALONE, Meaning.COMPANY},
}
_BARE = {Meaning.YES, Meaning.NO}
_BESIDE_A_DENIAL = {Meaning.NO, Meaning.DENIAL, Meaning.HARMLESS, Meaning.FINE, Meaning.COURTESY}


@dataclass(frozen=True)
class Phrase:
    meaning: Meaning
    start: int
    end: int


@dataclass(frozen=True)
class Reply:
    text: str
    pack: Pack

    @cached_property
    def words(self) -> str:
        return spoken(_STAMMER.sub("", self.text), self.pack)

    @cached_property
    def phrases(self) -> list[Phrase]:
        """From left to right, each the longest that begins there. One that has two meanings is listed twice."""
        found = {
            Phrase(meaning, *match.span())
            for meaning, cues in self.pack.replies.phrases.items()
            for cue in cues
            for match in cue.finditer(self.words)
        }
        kept: list[Phrase] = []
        for phrase in sorted(found, key=lambda each: (each.start, -each.end, each.meaning)):
            if not kept or phrase.start >= kept[-1].end or (phrase.start, phrase.end) == (kept[-1].start, kept[-1].end):
                kept.append(phrase)
        return kept

    @cached_property
    def meanings(self) -> list[Meaning]:
        return [each.meaning for each in self.phrases if each.meaning is not Meaning.COURTESY]

    @cached_property
    def rest(self) -> str:
        """The words that no phrase accounts for."""
        starts, ends = [each.start for each in self.phrases], [each.end for each in self.phrases]
        gaps = zip([0, *ends], [*starts, len(self.words)], strict=True)
        return " ".join(" ".join(self.words[start:end] for start, end in gaps).split())

    @cached_property
    def opening(self) -> Meaning | None:
        """Of the phrase that the reply begins with, if that stands by itself."""
        position = 0
        for phrase in self.phrases:
            if phrase.start > position + 1:
                break
            position = phrase.end
            if phrase.meaning is not Meaning.COURTESY:
                return phrase.meaning if self._stands_alone(phrase) else None
        return None

    def plain_verdict(self, ask: Ask) -> Verdict | None:
        """When its phrases are all that it says."""
        if self.rest or not self.meanings:
            return None if self.words else Verdict.UNCLEAR
        if set(self.meanings) == {Meaning.UNSURE}:
            return Verdict.UNCLEAR
        return self._agreed_verdict(ask)

    def opening_verdict(self, ask: Ask) -> Verdict | None:
        """When it begins with an answer, and shows no sign of taking that back."""
        verdict = self._agreed_verdict(ask)
        is_negated = bool(self.pack.words.negation.search(self.rest))
        if ask is Ask.HURT and self.meanings == [Meaning.HURT] and not is_negated:
            return verdict
        if self.opening not in _VERDICTS[ask] or (ask is Ask.REPLY and self.opening not in _BARE):
            return None
        if verdict is Verdict.YES and (is_negated or self.pack.replies.reservation.search(self.rest)):
            return None
        return None if ask is Ask.HARM and verdict is Verdict.NO else verdict

    def unread_verdict(self, ask: Ask) -> Verdict:
        """When nothing says yes or no."""
        hints = Meaning.UNSURE in self.meanings or any(each in _VERDICTS[ask] for each in self.meanings)
        is_short = len(self.words.split()) <= _SHORT_WORDS
        return Verdict.UNCLEAR if hints or is_short or ask is Ask.HARM else Verdict.ELSEWHERE

    def contradicts(self, ask: Ask, verdict: Verdict) -> bool:
        """Whether it opens with the opposite, and no phrase after that turns it round."""
        opening = _VERDICTS[ask].get(self.opening) if self.opening else None
        return opening not in (None, verdict) and verdict not in map(_VERDICTS[ask].get, self.meanings)

    @property
    def may_deny_harm(self) -> bool:
        """Whether it holds a denial, and nothing that limits it or hints at a plan."""
        meanings = set(self.meanings)
        denies = bool(meanings & {Meaning.NO, Meaning.DENIAL})
        turns = any(
            self.pack.replies.reservation.fullmatch(self.words[each.start : each.end])
            and each.start > 0
            and not any(other.start == each.end + 1 and other.meaning in _BESIDE_A_DENIAL for other in self.phrases)
            for each in self.phrases
        )
        is_ominous = turns or self.pack.replies.ominous.search(self.rest)
        return denies and meanings <= _BESIDE_A_DENIAL and not is_ominous

    def _agreed_verdict(self, ask: Ask) -> Verdict | None:
        meanings = set(self.meanings)
        if Meaning.UNSURE in meanings:
            return None
        if meanings & _OUTWEIGHS.get(ask, set()):
            meanings -= _BARE
        verdicts = {_VERDICTS[ask][each] for each in meanings if each in _VERDICTS[ask]}
        if len(verdicts) != 1 or (ask is Ask.HARM and Verdict.NO in verdicts and not self.may_deny_harm):
            return None
        return verdicts.pop()

    def _stands_alone(self, phrase: Phrase) -> bool:
        after = self.words[phrase.end :].strip()
        is_followed = any(each.start == phrase.end + 1 for each in self.phrases)
        if not after or (phrase.meaning in _BARE and (is_followed or self.pack.replies.goes_on.match(after))):
            return True
        parts = [without(clause, self.pack.words.hesitations) for clause in clauses(self.text, self.pack)]
        beginnings = (fluent(" ".join(filter(None, parts[:count]))) for count in range(1, _SHORT_WORDS + 2))
        return self.words[: phrase.end] in beginnings
