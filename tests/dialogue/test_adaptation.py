from bench.adapting import best_action_share, calm_changes
from hypothesis import given
from hypothesis import strategies as st

from appliance.card.settings import Speech
from appliance.dialogue.adaptation.manner import Manner, Wish
from appliance.domain.reading import Affect, Mood
from appliance.domain.style import Style

MOODS = st.lists(st.sampled_from(Affect).map(Mood), max_size=30)


def test_it_learns_what_calms_and_leaves_the_calm_alone():
    assert best_action_share(20, moods=1) > 0.7
    assert calm_changes() == 0


@given(MOODS)
def test_learning_never_undoes_a_wish_or_the_card(moods):
    manner = Manner(Speech(volume="loud"))
    manner.grant(Wish.SLOWER)
    wished = manner.delivery
    for mood in moods:
        manner.observe(mood, 8, exploring=True)
        assert manner.delivery.stretch >= wished.stretch > 1
        assert manner.delivery.gain == wished.gain > 1


@given(MOODS)
def test_calm_brings_the_defaults_back(moods):
    manner = Manner(Speech())
    for mood in [*moods, *[Mood()] * 8]:
        manner.observe(mood, 8, exploring=True)
    assert manner.style == Style()


@given(MOODS)
def test_a_new_patient_is_not_experimented_on_in_an_interview(moods):
    manner = Manner(Speech())
    for mood in moods:
        manner.observe(mood, 8, exploring=False)
        assert manner.style == Style()
