"""Which caregivers some words mean, by name or by relation."""

from collections.abc import Mapping, Sequence

from appliance.domain.answer import PersonChoice
from appliance.language.packs.pack import Pack
from appliance.language.packs.people import Role
from appliance.language.sentences import sentences
from appliance.language.understanding.known_relations import known_relations
from appliance.language.understanding.person_choice import ChoiceReader, may_be_meant
from appliance.language.understanding.person_mentions import PAUSE, Masked, MentionFinder
from appliance.language.words import plain, without, words_after

_FEWEST_OWN_WORDS = 2


class People:
    """`caregivers` gives each name's relation on the card. Where it gives none, the family's notes may."""

    def __init__(self, caregivers: Mapping[str, str | None], notes: Sequence[str], pack: Pack) -> None:
        self.names, self._pack, self._telling = list(caregivers), pack, pack.people.telling
        self._relations = known_relations(caregivers, notes, pack)
        self._masked = MentionFinder(self._relations, pack).masked
        self._choices = ChoiceReader(self._relations, pack)

    def named_in(self, text: str) -> str | None:
        """The first to be meant, by name or by a relation that fits only them."""
        return next((mention.name for mention in self._masked(text).mentions if mention.name), None)

    def choice_in(self, reply: str, among: Sequence[str]) -> PersonChoice:
        """`among` are those on offer, in the order in which they were named. A bare yes or no is no choice."""
        return self._choices.choice(self._masked(reply), among, is_asked=reply.rstrip().endswith("?"))

    def is_only_a_choice(self, text: str) -> bool:
        """Nothing but picking people or ruling them out, as in "Tell Ben, not Anna"."""
        return self._choices.is_only_a_choice(self._masked(text), self.names)

    def accused_in(self, text: str) -> frozenset[str]:
        """Of words that tell of mistreatment: all who may be meant, but one who is only to be told or fetched."""
        masked = self._masked(text)
        fetched = {
            each
            for match in self._telling.fetching.finditer(masked.words)
            for each in masked.within(*match.span())
            if self._is_only_fetched(masked, each, *match.span())
        }
        return frozenset().union(*(one.names for each, one in enumerate(masked.mentions) if each not in fetched))

    def suspected_in(self, text: str) -> frozenset[str]:
        """Those who are accused, or with nobody named, all whom its "he" or "she" may mean."""
        words, rules = plain(text, self._pack), self._pack.people
        if (accused := self.accused_in(text)) or not (rules.he.search(words) or rules.she.search(words)):
            return accused
        named = {name for mention in self._masked(text).mentions for name in mention.names}
        return frozenset(name for name, own in self._relations.items() if may_be_meant(words, own, self._pack)) - named

    def masked(self, text: str) -> Masked:
        return self._masked(text)

    def is_staff(self, name: str) -> bool:
        return bool(self._relations[name].roles & {Role.NURSE, Role.CARER, Role.DOCTOR})

    def addressee_in(self, text: str) -> tuple[str | None, str]:
        """Whom a message is for, and the message, which may be empty. "Ask Anna to ring" makes sense only whole.

        The request may be the last sentence. It takes the one before along, unless it has a message of its own.
        """
        name, message = self._opening_addressee(text)
        if name or len(said := sentences(text, self._pack)) < 2:
            return name, message
        name, message = self._opening_addressee(said[-1])
        if not name:
            return None, text
        is_its_own = message != said[-1] and len(message.split()) > _FEWEST_OWN_WORDS
        return name, message if is_its_own else " ".join(said[-2:])

    def _opening_addressee(self, text: str) -> tuple[str | None, str]:
        masked, words = self._masked(text), self._pack.words
        opening = masked.words.partition("X")[0]
        said = f"{without(opening.replace(PAUSE, ''), words.hesitations)} {masked.words[len(opening) :]}".strip()
        if not self._telling.addressing.match(said) or not (name := masked.mentions[0].name):
            return None, text
        if self._telling.sent_whole.search(words_after(said, 0, len(opening.split()) + 3)):
            return name, text
        return name, self._message(text[masked.mentions[0].end :].split())

    def _is_only_fetched(self, masked: Masked, which: int, start: int, end: int) -> bool:
        """Not in "Don't tell Ben", "Get Ben off me" or "Tell Ben he hurt me"."""
        mention, people = masked.mentions[which], self._pack.people
        before = masked.words[max(start - 60, 0) : start].rpartition(PAUSE)[2].split()[-3:]
        after = words_after(masked.words, end, 4)
        if mention.is_owner or mention.is_owned or self._pack.words.negation.search(" ".join(before[-2:])):
            return False
        subject = " ".join(without(after.replace(PAUSE, ""), self._telling.that).split()[:1])
        if people.he.search(subject) or people.she.search(subject):
            return not any(may_be_meant(subject, self._relations[name], self._pack) for name in mention.names)
        return not after or after.startswith(PAUSE) or bool(self._telling.after_fetching.match(after))

    def _message(self, written: list[str]) -> str:
        start = 0
        while start < len(written):
            words = [plain(" ".join(written[start : start + length]), self._pack) for length in (1, 2, 3)]
            lengths = [n for n, said in enumerate(words, 1) if not said or self._telling.that.fullmatch(said)]
            if not lengths:
                break
            start += lengths[-1]
        message = " ".join(written[start:])
        return message[:1].upper() + message[1:] + "." * message[-1:].isalnum()
