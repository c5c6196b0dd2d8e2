"""The shape of a pack's rules for telling what an emergency is. The English pack says what each is for."""

from appliance.domain.emergency import EmergencyKind
from appliance.language.packs.rules import Cue, Part


class Emergencies(Part, frozen=True):
    death: Cue
    words: dict[str, list[str]]
    said: dict[EmergencyKind, Cue]
    denied: dict[EmergencyKind, Cue]
