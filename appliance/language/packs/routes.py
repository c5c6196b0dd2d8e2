"""The shape of a pack's rules for what kind of reply some words are, and their mood."""

from appliance.domain.reading import Affect, Gap, Route
from appliance.language.packs.rules import Cue, Part, Table


class Routes(Part, frozen=True):
    anywhere: dict[Route, Cue]
    alone: dict[Route, Cue]
    plain_stop: Cue
    correction: Cue
    second_thoughts: Table
    answer_words: Table
    speaker: Table
    invites_more: Cue
    nothing_more: Cue
    enough: Table
    pleasantries: Table
    resume: Cue
    proxy: Cue
    own_answers: Cue
    relations: Table
    patient_named: Cue
    asks: Cue


class Details(Part, frozen=True):
    trouble: Cue
    given: dict[Gap, Cue]


class Moods(Part, frozen=True):
    keywords: dict[Affect, Cue]
    thanks: Cue
    thankless: Cue
    glosses: dict[str, Cue] = {}
