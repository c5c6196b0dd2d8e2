"""The shape of a pack's words for falls and for motor states. The English pack says what each is for."""

from appliance.domain.timeline import EntryKind
from appliance.language.packs.rules import Cue, Part, Table


class FallWords(Part, frozen=True):
    not_whether: Cue
    another: Cue
    refers_back: Cue
    counts: dict[int, Cue]
    places: dict[str, Table]


class MotorWords(Part, frozen=True):
    states: dict[EntryKind, Cue]
    bare_states: dict[EntryKind, Cue]
    after_bare: Table
    subject: Cue
    denied_after: Cue
    past: Table
    just: Table
    since: Table
    no_report: Cue
    for_another: Cue
    topic: Cue
    habit: Cue
