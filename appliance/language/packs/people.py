"""The shape of a pack's rules for whom some words mean. The English pack says what each is for."""

from enum import StrEnum
from typing import Annotated, TypeAlias

from pydantic import BeforeValidator

from appliance.language.packs.rules import Cue, Part


class Role(StrEnum):
    """What a caregiver can be to the patient."""

    DAUGHTER = "daughter"
    SON = "son"
    WIFE = "wife"
    HUSBAND = "husband"
    SISTER = "sister"
    BROTHER = "brother"
    MOTHER = "mother"
    FATHER = "father"
    GRANDDAUGHTER = "granddaughter"
    GRANDSON = "grandson"
    NIECE = "niece"
    NEPHEW = "nephew"
    DAUGHTER_IN_LAW = "daughter_in_law"
    SON_IN_LAW = "son_in_law"
    SISTER_IN_LAW = "sister_in_law"
    BROTHER_IN_LAW = "brother_in_law"
    STEPDAUGHTER = "stepdaughter"
    STEPSON = "stepson"
    GODDAUGHTER = "goddaughter"
    GODSON = "godson"
    COUSIN = "cousin"
    FRIEND = "friend"
    NEIGHBOUR = "neighbour"
    NURSE = "nurse"
    CARER = "carer"
    DOCTOR = "doctor"
    HOUSEKEEPER = "housekeeper"


Roles: TypeAlias = Annotated[frozenset[Role], BeforeValidator(str.split)]


class Notes(Part, frozen=True):
    relation_then_name: Cue
    name_then_relation: Cue


class Choosing(Part, frozen=True):
    positions: list[Cue]
    last: Cue
    ruling_out: Cue
    two_ways: Cue
    words: Cue
    reasons: Cue
    against: Cue
    either: Cue
    nobody: Cue
    everyone: Cue


class Telling(Part, frozen=True):
    fetching: Cue
    after_fetching: Cue
    addressing: Cue
    sent_whole: Cue
    that: Cue


class PeopleRules(Part, frozen=True):
    relations: dict[Roles, Cue]
    qualifiers: dict[str, Cue]
    mine: Cue
    theirs: Cue
    determiners: Cue
    endearments: Cue
    only_when_mine: Cue
    owner_follows: Cue
    genitive: str = ""
    titles: Cue
    no_name: Cue
    he: Cue
    she: Cue
    no: Cue
    notes: Notes
    choosing: Choosing
    telling: Telling
