"""ELARA's seven ways to change the style, and what each change of mood is worth."""

from enum import IntEnum

from appliance.domain.reading import Affect
from appliance.domain.style import CONFIRMATIONS, PACES, Style

THANKS_REWARD = 1.0


class Action(IntEnum):
    DO_NOTHING = 0
    DECREASE_CLARITY = 1
    DECREASE_PACE = 2
    INCREASE_CONFIRMATION = 3
    ENABLE_PATIENCE = 4
    DECREASE_CLARITY_AND_PACE = 5
    CLARITY_AND_CONFIRMATION = 6


def applied(action: Action, style: Style) -> Style:
    simpler = {"clarity_level": max(1, style.clarity_level - 1)}
    slower = {"pace": PACES[max(0, PACES.index(style.pace) - 1)]}
    surer = {"confirmation_frequency": CONFIRMATIONS[min(2, CONFIRMATIONS.index(style.confirmation_frequency) + 1)]}
    changes: dict[Action, dict[str, object]] = {
        Action.DO_NOTHING: {},
        Action.DECREASE_CLARITY: {**simpler},
        Action.DECREASE_PACE: {**slower},
        Action.INCREASE_CONFIRMATION: {**surer},
        Action.ENABLE_PATIENCE: {"patience_mode": True},
        Action.DECREASE_CLARITY_AND_PACE: {**simpler, **slower},
        Action.CLARITY_AND_CONFIRMATION: {**simpler, **surer},
    }
    return style.model_copy(update=changes[action])


def drifted(style: Style) -> Style:
    """One step back to the defaults. The pace goes last, as it is what a patient misses most."""
    usual = Style()
    steps = {
        "patience_mode": False,
        "confirmation_frequency": CONFIRMATIONS[max(0, CONFIRMATIONS.index(style.confirmation_frequency) - 1)],
        "clarity_level": usual.clarity_level,
        "pace": usual.pace,
    }
    key = next((key for key in steps if getattr(style, key) != getattr(usual, key)), None)
    return style.model_copy(update={key: steps[key]}) if key else style


_REWARDS = {
    (Affect.CALM, Affect.CONFUSED): -0.5,
    (Affect.CALM, Affect.SAD): -0.5,
    (Affect.CONFUSED, Affect.CONFUSED): -0.3,
    (Affect.FRUSTRATED, Affect.CONFUSED): 0.3,
    (Affect.FRUSTRATED, Affect.FRUSTRATED): -0.5,
    (Affect.SAD, Affect.SAD): -0.2,
    (Affect.DISENGAGED, Affect.DISENGAGED): -0.5,
}


def reward(before: Affect, after: Affect) -> float:
    if (before, after) in _REWARDS:
        return _REWARDS[before, after]
    if after is Affect.CALM:
        return 0.0 if before is Affect.CALM else 1.0
    return -1.0 if after in (Affect.DISENGAGED, Affect.FRUSTRATED) else 0.0
