"""The shape of a pack's rules for noticing a concern. The English pack says what each is for."""

from appliance.domain.concern import Concern
from appliance.language.packs.rules import Cue, Part


class Concerns(Part, frozen=True):
    cues: dict[Concern, Cue]
    topics: dict[Concern, Cue]
    starts: Cue
    binds: Cue
    story: Cue
    lately: Cue
    unreal: Cue
    of_others: Cue
    undone_by: Cue
    tremor: Cue
    hints: Cue
    mood_forms: Cue
