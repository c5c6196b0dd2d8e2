from collections import Counter

import pytest

from appliance.dialogue.agents.phrasing import Phrasing
from appliance.domain.form import Choice, Kind, Question
from appliance.domain.moves import Directive, Move
from appliance.domain.style import Style
from appliance.language.packs.pack import all_packs, load_pack

CHOICES = [Choice(label=label, value=n) for n, label in enumerate(["Tremor", "Stiffness", "Freezing"])]


def question_of(kind, **fields):
    return Question(
        id="q", text="And today?", type=kind, choices=CHOICES if kind in ("choice", "multi") else (), **fields
    )


def said(language, question, move, value=None, **fields):
    words = Phrasing(load_pack(language), "", Counter(), Style()).words_for(
        Directive(move, 0, value, **fields), question
    )
    return " ".join(words.split())


@pytest.mark.parametrize(
    ("language", "kind", "value", "words"),
    [
        ("en", "multi", (0, 2), "Tremor and Freezing"),
        ("en", "multi", (), "none of them"),
        ("de", "multi", (0, 1, 2), "Tremor, Stiffness und Freezing"),
        ("en", "time", "19:30", "7:30 in the evening"),
        ("en", "time", "07:05", "7:05 in the morning"),
        ("de", "time", "19:30", "19:30 Uhr"),
        ("fr", "time", "07:05", "7:05"),
        ("en", "duration", 90, "1 hour and 30 minutes"),
        ("en", "duration", 0, "0 minutes"),
        ("en", "duration", 0.5, "30 seconds"),
        ("fr", "duration", 45, "45 minutes"),
        ("de", "duration", 120, "2 Stunden"),
        ("it", "duration", 4380, "3 giorni e 1 ora"),
        ("de", "number", 2.125, "2,125"),
        ("en", "number", 2500.0, "2500"),
    ],
)
def test_a_value_is_read_back_as_people_say_it(language, kind, value, words):
    template = load_pack(language).phrases["read_back"][0]
    assert said(language, question_of(kind), Move.READ_BACK, value) == template.format(value=words)


def test_a_read_back_says_that_the_added_words_are_kept():
    assert "what you added" in said("en", question_of("yes_no"), Move.READ_BACK, False, qualified=True)


def test_a_multi_offers_several_and_none_in_the_forms_own_words():
    question = question_of("multi", none_choice=Choice(label="No symptoms", value=9))
    options = "Tremor, Stiffness, Freezing, or No symptoms"
    assert said("en", question, Move.ASK) == f"And today? You can name more than one: {options}."
    assert options in said("en", question, Move.HINT)
    assert "No symptoms" in said("en", question, Move.CORRECTED, ())


@pytest.mark.parametrize("language", all_packs())
@pytest.mark.parametrize("move", [Move.EXPLAIN, Move.HINT])
def test_each_type_has_its_own_help(language, move):
    kinds = [kind for kind in Kind if kind is not Kind.OPEN]
    assert len({said(language, question_of(kind), move) for kind in kinds}) == len(kinds)
