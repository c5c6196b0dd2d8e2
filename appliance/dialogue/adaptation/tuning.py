"""One turn of adapting: reward the last choice, then make the next."""

from dataclasses import dataclass

from pydantic import BaseModel

from appliance.dialogue.adaptation.actions import THANKS_REWARD, Action, applied, drifted, reward
from appliance.dialogue.adaptation.bandit import Bandit
from appliance.dialogue.adaptation.smoother import Smoothed
from appliance.domain.reading import Affect
from appliance.domain.style import Style

_WORTH_DOING = 0.1


class Choice(BaseModel, frozen=True):
    """An action, and the mood and style in which it was chosen."""

    affect: Affect
    style: Style
    action: Action


@dataclass(frozen=True)
class Tuned:
    choice: Choice
    style: Style
    scores: list[float]
    reward: float | None


def tune(
    bandit: Bandit,
    last: Choice | None,
    mood: Smoothed,
    style: Style,
    *,
    thanked: bool = False,
    exploring: bool = True,
    may_drift: bool = True,
) -> Tuned:
    earned = None
    if last:
        earned = THANKS_REWARD if thanked else reward(last.affect, mood.affect)
        bandit.learn(last.affect, last.style, last.action, earned)
    scores = bandit.scores(mood.affect, style, exploring=exploring)
    # On a tie, doing something comes before doing nothing.
    action = max((*list(Action)[1:], Action.DO_NOTHING), key=lambda each: round(scores[each], 9))
    if mood.affect is Affect.CALM or mood.passing or (not exploring and scores[action] < _WORTH_DOING):
        action = Action.DO_NOTHING
    changed = drifted(style) if mood.affect is Affect.CALM and may_drift else applied(action, style)
    return Tuned(Choice(affect=mood.affect, style=style, action=action), changed, scores, earned)
