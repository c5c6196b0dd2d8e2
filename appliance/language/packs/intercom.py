"""The shape of a pack's words for the intercom. The English pack says what each is for."""

from appliance.language.packs.rules import Cue, Part, Table, WordSet


class IntercomWords(Part, frozen=True):
    asking: Table
    pressing: Table
    company: Table
    wishing: Cue
    harmless: WordSet
    ringing: Cue
    goes_on: Table
    something_else: Table
    answering: Cue
    farewells: Table
    partings: Table
    beside_a_farewell: Table
    quoting: Table
