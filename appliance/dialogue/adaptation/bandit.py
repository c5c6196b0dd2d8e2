"""Discounted LinUCB. This shape is stored."""

import numpy as np
from pydantic import BaseModel, Field

from appliance.dialogue.adaptation.actions import Action
from appliance.domain.reading import Affect
from appliance.domain.style import PACES, Style

AFFECTS = (Affect.FRUSTRATED, Affect.CONFUSED, Affect.SAD, Affect.CALM, Affect.DISENGAGED)

_ALPHA = 0.8
_GAMMA = 0.95
_FEATURES = len(AFFECTS) + 2
# Centred and small. As raw levels, the style would outweigh the mood, and each mood's lessons would blur the others'.
_STYLE_WEIGHT = 0.25


def context_id(affect: Affect, style: Style) -> int:
    return 9 * AFFECTS.index(affect) + 3 * (style.clarity_level - 1) + PACES.index(style.pace)


class Bandit(BaseModel):
    a: list[list[list[float]]] = Field(default_factory=lambda: [np.eye(_FEATURES).tolist() for _ in Action])
    b: list[list[float]] = Field(default_factory=lambda: [[0.0] * _FEATURES for _ in Action])

    def scores(self, affect: Affect, style: Style, *, exploring: bool = True) -> list[float]:
        x = _features(affect, style)
        solved = np.linalg.inv(np.array(self.a)) @ x
        bonus = _ALPHA * np.sqrt(solved @ x) if exploring else 0.0
        return [float(score) for score in (solved * np.array(self.b)).sum(axis=1) + bonus]

    def learn(self, affect: Affect, style: Style, action: Action, reward: float) -> None:
        """The discount keeps `b` bounded, so it needs no clipping, which would make all good rewards look alike."""
        x = _features(affect, style)
        a = _GAMMA * np.array(self.a[action]) + (1 - _GAMMA) * np.eye(_FEATURES) + np.outer(x, x)
        self.a[action], self.b[action] = a.tolist(), (_GAMMA * np.array(self.b[action]) + reward * x).tolist()


def _features(affect: Affect, style: Style) -> np.ndarray:
    levels = [_STYLE_WEIGHT * (style.clarity_level - 2), _STYLE_WEIGHT * (PACES.index(style.pace) - 1)]
    return np.array([*(float(affect is each) for each in AFFECTS), *levels])
