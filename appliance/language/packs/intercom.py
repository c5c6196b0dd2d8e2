"""The shape of a pack's words for the intercom. The English pack says what each is for."""

from appliance.language.packs.rules import Cue, Part, Table


class IntercomWords(Part, frozen=True):
    asking: Table
    ringing: Cue
    talking: Cue
    company: Table
    goes_on: Table
    something_else: Table
    answering: Cue
    farewells: Table
    partings: Table
    beside_a_farewell: Table
    quoting: Table
