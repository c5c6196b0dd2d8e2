"""Which caregivers some words mean."""

from collections.abc import Mapping, Sequence

from appliance.domain.answer import PersonChoice
from appliance.language.packs.pack import Pack
from appliance.language.understanding.intents import is_only_a_name, named_in
from appliance.language.words import clauses, plain


class People:
    def __init__(self, caregivers: Mapping[str, str | None], notes: Sequence[str], pack: Pack) -> None:
        self.names, self._pack = list(caregivers), pack
        self._called = {name: [name, *filter(None, [relation])] for name, relation in caregivers.items()}

    def named_in(self, text: str) -> str | None:
        meant = self.accused_in(text)
        return named_in(text, self.names, self._pack) or (min(meant) if len(meant) == 1 else None)

    def choice_in(self, reply: str, among: Sequence[str]) -> PersonChoice:
        parts = clauses(reply, self._pack)
        out = frozenset(n for part in parts if self._pack.words.negation.search(part) for n in self.accused_in(part))
        chosen = {self.named_in(part) for part in parts if self.is_only_a_choice(part)} - out
        return PersonChoice(chosen.pop() if len(chosen) == 1 else None, out)

    def accused_in(self, text: str) -> frozenset[str]:
        return frozenset(name for name, called in self._called.items() if named_in(text, called, self._pack))

    def is_only_a_choice(self, text: str) -> bool:
        return any(is_only_a_name(text, called, self._pack) for called in self._called.values())

    def addressee_in(self, text: str) -> tuple[str | None, str]:
        tokens, cues = text.split(), self._pack.talk.cues
        if cues["telling"].match(plain(text, self._pack)):
            for end in range(2, 6):
                if name := self.named_in(" ".join(tokens[:end])):
                    return name, " ".join(tokens[end:])
        return None, text
