"""Simulated users for the bandit. The best action calms one 80% of the time, and any other 30%."""

import random
from collections.abc import Iterator

from appliance.dialogue.adaptation.actions import Action
from appliance.dialogue.adaptation.bandit import Bandit
from appliance.dialogue.adaptation.smoother import Smoothed
from appliance.dialogue.adaptation.tuning import Choice, tune
from appliance.domain.reading import Affect
from appliance.domain.style import Style

_TURNS, _COUNTED_FROM = 200, 175
_UPSET = (Affect.CONFUSED, Affect.FRUSTRATED, Affect.SAD)


def adapting() -> Iterator[tuple[str, str]]:
    for moods in (1, len(_UPSET)):
        yield f"Best action in turns 176-200, {moods} upset mood(s)", f"{best_action_share(200, moods):.1%}"
    yield "Style changes for an always-calm user", str(calm_changes())


def best_action_share(users: int, moods: int) -> float:
    """Each of a user's `moods` has its own best action. Once calmed, they are upset again a turn later."""
    hits = []
    for seed in range(users):
        dice, bandit, style = random.Random(seed), Bandit(), Style()
        best = {mood: dice.choice(list(Action)) for mood in dice.sample(_UPSET, moods)}
        affect, last = dice.choice(list(best)), None
        for turn in range(_TURNS):
            tuned = tune(bandit, last, Smoothed(affect, 1.0), style)
            last, style = tuned.choice, tuned.style
            if affect is Affect.CALM:
                affect = dice.choice(list(best))
                continue
            is_best = last.action is best[affect]
            hits += [is_best] if turn >= _COUNTED_FROM else []
            affect = Affect.CALM if dice.random() < (0.8 if is_best else 0.3) else affect
    return sum(hits) / len(hits)


def calm_changes() -> int:
    bandit, style, changes = Bandit(), Style(), 0
    last: Choice | None = None
    for _ in range(_TURNS):
        tuned = tune(bandit, last, Smoothed(Affect.CALM, 1.0), style)
        last, style, changes = tuned.choice, tuned.style, changes + (tuned.style != style)
    return changes
