"""The shape of a pack's words for doses. `en/doses.toml` explains each kind."""

from appliance.language.packs.rules import Part
from appliance.language.packs.timing import Vocabulary


class DoseWords(Part, frozen=True):
    """`drug_endings` make an unknown word look like the name of a drug."""

    words: Vocabulary
    drug_endings: list[str]
    participles_agree: bool = False
    compound_ends: list[str] = []
