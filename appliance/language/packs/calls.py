"""The shape of a pack's rules for hearing a call for help. The English pack says what each is for."""

from appliance.language.packs.rules import Cue, Part, WordSet


class Calls(Part, frozen=True):
    helper: str
    key_words: WordSet
    links: Cue
    openers: Cue
    alone: Cue
    possible_alone: Cue
    summons: Cue
    pleas: Cue
    states: Cue
    events: Cue
    possible: Cue
    past: Cue
    general: Cue
    asides: Cue
    over: Cue
    now: Cue
    denial_before: Cue
    denial_after: Cue
    subjects: list[Cue]
    wondering: Cue
    request: Cue
    request_kinds: dict[str, Cue]
