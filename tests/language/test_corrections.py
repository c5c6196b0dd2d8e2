"""Which earlier answer some words change, and words that close an open question."""

from pathlib import Path

import pytest

from appliance.card.forms.loading import load_form
from appliance.domain.reading import Answered, Awaiting, Context
from appliance.language.packs.pack import load_pack
from appliance.language.understanding.reader import Reader
from appliance.language.understanding.urgency import NeedFinder
from tests.fakes import FALLS, PACK, PAIN, form_of

ANY_PAIN = {"text": "Are you in any pain?", "type": "yes_no"}
GIVEN = {"overall": None, "walking": 0, "falls": False, "sleep": None, "pain": 6, "swallowing": False, "medicine": True}


def read(language, form, asked, text, awaiting=Awaiting.ANSWER):
    pack, questions = load_pack(language), load_form(form, None, language).questions
    place = [question.id for question in questions].index(asked)
    before = tuple(Answered(question, GIVEN.get(question.id)) for question in questions[:place])
    return Reader(pack, NeedFinder(pack)).read(text, Context(questions[place], awaiting, questions[place - 1], before))


def rows(name):
    table = (Path(__file__).parents[1] / "fixtures" / name).read_text().splitlines()
    lines = (line.split(": ", 1) for line in table if not line.startswith("#"))
    return [(*head.split(), text) for head, texts in lines for text in texts.split("; ")]


@pytest.mark.parametrize(("language", "asked", "change", "text"), rows("corrections.txt"))
def test_a_correction_is_found_by_what_it_names(language, asked, change, text):
    reading = read(language, "parkinson-short", asked, text)
    found = f"{reading.about or 'last'}={reading.value}{'' if reading.sure else '?'}"
    assert (found if reading.route == "correction" else "-") == change


@pytest.mark.parametrize(
    ("questions", "asked", "about", "sure"),
    [
        ([ANY_PAIN, PAIN], FALLS, "q2", True),
        ([ANY_PAIN, PAIN | {"text": "How bad is it?"}], FALLS, "q2", False),
        (
            [PAIN | {"text": "How is the pain at rest?"}, PAIN | {"text": "And the pain on walking?"}],
            FALLS,
            "q2",
            False,
        ),
        ([ANY_PAIN, PAIN], PAIN | {"text": "How many hours did you sleep?"}, "q2", False),
        ([PAIN, FALLS], PAIN | {"text": "And the pain on walking?"}, "q1", False),
    ],
)
def test_it_is_read_back_where_another_question_could_be_meant(questions, asked, about, sure):
    *earlier, question = form_of(*questions, asked).questions
    before = tuple(Answered(each, True if each.type == "yes_no" else 6) for each in earlier)
    context = Context(question, earlier=earlier[-1], before=before)
    reading = Reader(PACK, NeedFinder(PACK)).read("Sorry, the pain was actually eight.", context)
    assert (reading.about, reading.value, reading.sure) == (about, 8, sure)


@pytest.mark.parametrize(("language", "route", "text"), rows("closings.txt"))
def test_nothing_else_answers_anything_else(language, route, text):
    reading = read(language, "parkinson-general", "anything_else", text)
    assert (reading.route, reading.gap, reading.decided_by) == (route, None, "rules")


@pytest.mark.parametrize(
    ("text", "route"), [("That's all.", "answer"), ("That's enough.", "stop"), ("No more questions.", "stop")]
)
def test_in_the_middle_of_a_form_only_nothing_more_closes_a_follow_up(text, route):
    assert read("en", "parkinson-general", "sleep", text, Awaiting.FOLLOW_UP).route == route
