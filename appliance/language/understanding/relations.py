"""What someone is to the patient, as the card or the patient puts it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeAlias

from appliance.language.packs.pack import Pack, all_packs
from appliance.language.packs.people import Role

Sex: TypeAlias = Literal["he", "she"]

SPOUSES = frozenset({Role.HUSBAND, Role.WIFE})
_PAIRS = {
    Role.DAUGHTER: Role.SON,
    Role.WIFE: Role.HUSBAND,
    Role.SISTER: Role.BROTHER,
    Role.MOTHER: Role.FATHER,
    Role.GRANDDAUGHTER: Role.GRANDSON,
    Role.NIECE: Role.NEPHEW,
    Role.DAUGHTER_IN_LAW: Role.SON_IN_LAW,
    Role.SISTER_IN_LAW: Role.BROTHER_IN_LAW,
    Role.STEPDAUGHTER: Role.STEPSON,
    Role.GODDAUGHTER: Role.GODSON,
}
# Patients call each of these by the others' names.
_STAFF = frozenset({Role.NURSE, Role.CARER, Role.HOUSEKEEPER})
# What a relative's relative may be to the patient: "Ben's wife" may be the daughter-in-law.
_ONCE_REMOVED = {
    Role.WIFE: {Role.DAUGHTER_IN_LAW, Role.SISTER_IN_LAW},
    Role.HUSBAND: {Role.SON_IN_LAW, Role.BROTHER_IN_LAW},
    Role.DAUGHTER: {Role.GRANDDAUGHTER, Role.NIECE},
    Role.SON: {Role.GRANDSON, Role.NEPHEW},
    Role.SISTER: {Role.DAUGHTER},
    Role.BROTHER: {Role.SON},
}


@dataclass(frozen=True)
class Relation:
    """One word may stand for several roles. `qualifier` tells the eldest son from the youngest."""

    roles: frozenset[Role] = frozenset()
    qualifier: str | None = None

    @property
    def sex(self) -> Sex | None:
        if self.roles and self.roles <= _PAIRS.keys():
            return "she"
        return "he" if self.roles and self.roles <= set(_PAIRS.values()) else None

    def fitting(self, caregivers: Mapping[str, "Relation"]) -> frozenset[str]:
        same_role = {name: own for name, own in caregivers.items() if own.roles & self.roles}
        if not self.qualifier:
            return frozenset(same_role)
        qualified = frozenset(name for name, own in same_role.items() if own.qualifier == self.qualifier)
        return qualified or frozenset(name for name, own in same_role.items() if not own.qualifier)

    def loosely(self) -> "Relation":
        return Relation(self.roles | _STAFF) if self.roles & _STAFF else self

    def once_removed(self) -> "Relation":
        return Relation(frozenset(role for own in self.roles for role in _ONCE_REMOVED.get(own, {own})))


def relation_words(words: str, pack: Pack) -> list[tuple[int, int, frozenset[Role]]]:
    """Where each stands in the plain words. Of two that overlap, "son in law" wins over "son"."""
    found = [
        (match.start(), match.end(), roles)
        for roles, cue in pack.people.relations.items()
        for match in cue.finditer(words)
    ]
    kept: list[tuple[int, int, frozenset[Role]]] = []
    for start, end, roles in sorted(found, key=lambda each: (each[0], -each[1], len(each[2]))):
        if not kept or start >= kept[-1][1]:
            kept.append((start, end, roles))
    return kept


def qualifier_in(words: str, pack: Pack) -> str | None:
    return next((name for name, cue in pack.people.qualifiers.items() if cue.search(words)), None)


def packs_from(pack: Pack) -> list[Pack]:
    """A family may write in another language than the patient speaks."""
    return [pack, *(other for other in all_packs().values() if other is not pack)]
