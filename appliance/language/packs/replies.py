"""The shape of a pack's rules for replies to the device's own questions. `en/replies.toml` explains each."""

import re
from enum import StrEnum
from typing import Literal

from appliance.language.packs.rules import Cue, Part


class Meaning(StrEnum):
    """What a phrase says, whichever question it follows."""

    COURTESY = "courtesy"
    YES = "yes"
    NO = "no"
    UNSURE = "unsure"
    THINK_SO = "think_so"
    THINK_NOT = "think_not"
    OKAY = "okay"
    ACCEPT = "accept"
    DECLINE = "decline"
    NO_OBJECTION = "no_objection"
    PASS_ON = "pass_on"
    PRIVACY = "privacy"
    FINE = "fine"
    LATER = "later"
    CARRY_ON = "carry_on"
    ENOUGH = "enough"
    REMOVE = "remove"
    KEEP = "keep"
    RIGHT = "right"
    WRONG = "wrong"
    DONE = "done"
    NOT_DONE = "not_done"
    HURT = "hurt"
    UNHURT = "unhurt"
    ALONE = "alone"
    COMPANY = "company"
    DENIAL = "denial"
    HARMLESS = "harmless"


class Replies(Part, frozen=True):
    offers: dict[Literal["removal", "stop", "reply"], Cue]
    lookalikes: re.Pattern[str] | None = None
    goes_on: Cue
    reservation: Cue
    ominous: Cue
    reassuring: Cue
    correction: Cue
    phrases: dict[Meaning, list[Cue]]
