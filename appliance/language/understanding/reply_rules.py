"""What the pack's phrases make of a reply to a yes-or-no question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from itertools import pairwise

from appliance.domain.answer import Verdict, YesNoKind
from appliance.language.packs.pack import Pack
from appliance.language.packs.replies import Meaning
from appliance.language.words import clause_spans, clauses, fluent, plain, spoken, without

_SHORT_WORDS = 3
_STEM_LETTERS = 5
_NEGATION_REACH = 3
_STAMMER = re.compile(r"\b(\w{1,2})(?:-|\.\.\.|…) ?(?=\1)")


class QuestionKind(StrEnum):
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


def kind_of_question(kind: YesNoKind, question: str, pack: Pack) -> QuestionKind:
    words = plain(question, pack)
    offers = pack.replies.offers.items() if kind is YesNoKind.OFFER else ()
    return QuestionKind(next((name for name, cue in offers if cue.search(words)), kind.value))


def _says(yes: str, no: str) -> dict[Meaning, Verdict]:
    sides = {Verdict.UNCLEAR: "unsure think_so think_not", Verdict.YES: f"yes {yes}", Verdict.NO: f"no {no}"}
    return {Meaning(name): verdict for verdict, names in sides.items() for name in names.split()}


def _proposal(yes: str, no: str) -> dict[Meaning, Verdict]:
    return _says(f"okay accept no_objection think_so {yes}", f"decline think_not {no}")


_VERDICTS = {
    QuestionKind.OFFER: _proposal("pass_on carry_on right", "privacy fine later keep remove wrong"),
    QuestionKind.REMOVAL: _proposal("remove carry_on right", "later keep wrong"),
    QuestionKind.STOP: _proposal("enough right", "carry_on"),
    QuestionKind.REPLY: _proposal("carry_on", "later keep"),
    QuestionKind.PERMISSION: _proposal("pass_on carry_on", "privacy fine later keep"),
    QuestionKind.INVITATION: _proposal("carry_on right", "later enough"),
    QuestionKind.CHECK: _says("okay right no_objection", "wrong"),
    QuestionKind.DONE: _says("done", "not_done later decline"),
    QuestionKind.HURT: _says("hurt", "unhurt fine think_not"),
    QuestionKind.HARM: _says("", "denial"),
    QuestionKind.ALONE: _says("alone right", "company"),
}
# In a plain reply, these outweigh a bare yes or no: "Yes, in a minute", "No, nobody's here", "No, I don't mind".
_OUTWEIGHS = {
    QuestionKind.PERMISSION: {Meaning.NO_OBJECTION},
    QuestionKind.INVITATION: {Meaning.LATER},
    QuestionKind.DONE: {Meaning.LATER, Meaning.NOT_DONE},
    QuestionKind.ALONE: {Meaning.ALONE, Meaning.COMPANY},
}
_BARE = {Meaning.YES, Meaning.NO}
# Other words often turn these round: "Yes, I'm on my way", "No, he's gone".
_OFTEN_TURNED = {(QuestionKind.DONE, Meaning.YES), (QuestionKind.ALONE, Meaning.YES), (QuestionKind.ALONE, Meaning.NO)}
_OF_FACT = {QuestionKind.CHECK, QuestionKind.DONE, QuestionKind.HURT, QuestionKind.HARM, QuestionKind.ALONE}
_BESIDE_A_DENIAL = {Meaning.NO, Meaning.DENIAL, Meaning.HARMLESS, Meaning.FINE, Meaning.COURTESY}
_WEAKENS_A_DENIAL = {Meaning.YES, Meaning.UNSURE, Meaning.THINK_SO, Meaning.THINK_NOT, Meaning.LATER, Meaning.PRIVACY}


@dataclass(frozen=True)
class Phrase:
    meaning: Meaning
    start: int
    end: int


@dataclass(frozen=True)
class ReplyWords:
    text: str
    pack: Pack

    @cached_property
    def words(self) -> str:
        text, lookalikes = _STAMMER.sub("", self.text.lower()), self.pack.replies.lookalikes
        return spoken(lookalikes.sub("", text) if lookalikes else text, self.pack)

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
        return self._outside(self.phrases)

    @cached_property
    def opening(self) -> Meaning | None:
        """Of the phrase that the reply begins with, if that stands by itself."""
        position = 0
        for phrase in self.phrases:
            if phrase.start > position + 1:
                break
            position = phrase.end
            if phrase.meaning is not Meaning.COURTESY:
                if self._stands_alone(phrase):
                    return phrase.meaning
                break
        first = self.first_clause
        return first.meanings[0] if first and first.meanings and not first.rest else None

    @cached_property
    def first_clause(self) -> "ReplyWords | None":
        """The answer mostly comes first, and then its reason. None if there is no second clause."""
        parts = (ReplyWords(self.text[start:end], self.pack) for start, end in clause_spans(self.text))
        telling = [part for part in parts if part.rest or part.meanings]
        return telling[0] if len(telling) > 1 else None

    @cached_property
    def marks(self) -> list[str]:
        """What the rules find, for the classifier to weigh. All but the words mean the same in every language."""
        rules, negation = self.pack.replies, self.pack.words.negation
        signs = {
            "negated": negation,
            "reserved": rules.reservation,
            "ominous": rules.ominous,
            "reassuring": rules.reassuring,
        }
        shown = [name for name, cue in signs.items() if cue.search(self.rest)]
        shown += ["asking"] if self.pack.routes.asks.match(self.words) else []
        starts = {len(self.words) + 1, *(each.start for each in self.phrases)}
        ends = {-1, *(each.end for each in self.phrases)}
        words = self.words.split()
        negations = [
            at for at, word in enumerate(words) if negation.fullmatch(word) and at + (self.opening is not Meaning.NO)
        ]
        return [
            *(f"={name}" for name in shown),
            # A phrase inside other words says less than one that stands free.
            *(f"={each.meaning} {each.start - 1 in ends} {each.end + 1 in starts}" for each in self.phrases),
            *(f"={first}>{second}" for first, second in pairwise(self.meanings)),
            *(f"=opens {self.opening} {name}" for name in ("", *shown)),
            *(
                f"={word[:_STEM_LETTERS]} {any(abs(at - other) <= _NEGATION_REACH for other in negations)}"
                for at, word in enumerate(words)
                if word not in self.pack.words.function
            ),
        ]

    def plain_verdict(self, ask: QuestionKind) -> Verdict | None:
        """When its phrases are all that it says."""
        if self.rest or not self.meanings:
            return None if self.words else Verdict.UNCLEAR
        if ask in _OF_FACT and self.text.rstrip().endswith("?") and len(self.meanings) == 1:
            return Verdict.UNCLEAR
        meanings = set(self.meanings)
        if _OUTWEIGHS.get(ask, set()) & meanings:
            meanings -= _BARE
        if ask is QuestionKind.HARM and not (meanings <= _BESIDE_A_DENIAL and self.may_deny_harm):
            return _agreed(ask, meanings - {Meaning.NO, Meaning.DENIAL})
        return _agreed(ask, meanings)

    def opening_verdict(self, ask: QuestionKind) -> Verdict | None:
        """When it begins with a yes or no, in any words, and shows no sign of taking that back."""
        verdict = _agreed(ask, set(self.meanings))
        is_negated = bool(self.pack.words.negation.search(self.rest))
        if ask is QuestionKind.HURT and self.meanings == [Meaning.HURT] and not is_negated:
            return verdict
        if self.opening not in _VERDICTS[ask] or (ask is QuestionKind.REPLY and self.opening not in _BARE):
            return None
        if (ask, self.opening) in _OFTEN_TURNED and not any(
            each in _VERDICTS[ask] for each in set(self.meanings) - _BARE
        ):
            return None
        if verdict is Verdict.YES:
            return None if is_negated or self._is_reserved else verdict
        return verdict if verdict is Verdict.NO and ask is not QuestionKind.HARM else None

    def unread_verdict(self, ask: QuestionKind) -> Verdict:
        """When nothing says yes or no."""
        # The reply to a message may hold any words: "Tomato would be lovely".
        hints = any(each in _VERDICTS[ask] for each in ([self.opening] if ask is QuestionKind.REPLY else self.meanings))
        is_short = len(self.words.split()) <= _SHORT_WORDS
        return Verdict.UNCLEAR if hints or is_short or ask is QuestionKind.HARM else Verdict.ELSEWHERE

    def opens_with(self, ask: QuestionKind) -> Verdict | None:
        return _VERDICTS[ask].get(self.opening) if self.opening else None

    def may_turn_to(self, ask: QuestionKind, verdict: Verdict) -> bool:
        """Whether something after its opening could make it that."""
        is_named = verdict in map(_VERDICTS[ask].get, self.meanings)
        return is_named or self._is_reserved or (ask, self.opening) in _OFTEN_TURNED

    @property
    def is_a_firm_no(self) -> bool:
        is_hedged = self._is_reserved or {Meaning.LATER, Meaning.UNSURE, Meaning.THINK_NOT} & set(self.meanings)
        return self.meanings[:1] in ([Meaning.NO], [Meaning.DECLINE]) and self.phrases[0].start == 0 and not is_hedged

    @property
    def _is_reserved(self) -> bool:
        return bool(self.pack.replies.reservation.search(self.words, 1))  # "Mais oui" reserves nothing.

    @property
    def may_deny_harm(self) -> bool:
        """Whether it holds a denial, no limit or hint of a plan, and a sign that the rest is harmless."""
        rules, meanings = self.pack.replies, set(self.meanings)
        # A "but" that leads into other words is one of them.
        joined = {each.start - 1 for each in self.phrases} | {len(self.words)}
        safe = [each for each in self.phrases if each.meaning in _BESIDE_A_DENIAL]
        others = self._outside(
            [each for each in safe if each.meaning is not Meaning.COURTESY or each.end in joined or not each.start]
        )
        if not meanings & {Meaning.NO, Meaning.DENIAL} or meanings & _WEAKENS_A_DENIAL or rules.ominous.search(others):
            return False
        return not others or bool(meanings & {Meaning.DENIAL, Meaning.HARMLESS} or rules.reassuring.search(others))

    def _outside(self, phrases: Sequence[Phrase]) -> str:
        gaps = zip([0, *(each.end for each in phrases)], [*(each.start for each in phrases), None], strict=True)
        return " ".join(" ".join(self.words[start:end] for start, end in gaps).split())

    def _stands_alone(self, phrase: Phrase) -> bool:
        after = self.words[phrase.end :].strip()
        is_followed = any(each.start == phrase.end + 1 for each in self.phrases)
        if not after or (phrase.meaning in _BARE and (is_followed or self.pack.replies.goes_on.match(after))):
            return True
        parts = [without(clause, self.pack.words.hesitations) for clause in clauses(self.text, self.pack)]
        beginnings = (fluent(" ".join(filter(None, parts[:count]))) for count in range(1, _SHORT_WORDS + 2))
        return self.words[: phrase.end] in beginnings


def _agreed(ask: QuestionKind, meanings: set[Meaning]) -> Verdict | None:
    verdicts = {_VERDICTS[ask][each] for each in meanings if each in _VERDICTS[ask]}
    return verdicts.pop() if len(verdicts) == 1 else None
