"""What a call for help is `about`. With none of these, it is not known."""

from enum import StrEnum


class EmergencyKind(StrEnum):
    """The gravest first. The values are published, so the one for self-harm names only what to do."""

    SELF_HARM = "not_to_be_alone"
    CHEST_PAIN = "chest_pain"
    BREATHING = "breathing"
    FALL = "fall"
    CANNOT_GET_UP = "cannot_get_up"


def gravest_kind(*kinds: str | None) -> EmergencyKind | None:
    return next((kind for kind in EmergencyKind if kind in kinds), None)
