"""A fall is counted once, however it was told."""

from datetime import timedelta

import pytest

from appliance.domain.fall import FallDenial, FallMention, counted
from appliance.language.packs.pack import load_pack
from appliance.language.understanding.falls import asked_since, fall_told, falls_answered
from tests.fakes import FALLS, MORNING, PACK, form_of

YES, NO = "Yes", "No"
WEEKLY = form_of(FALLS).questions[0]


def falls_after(*told, language="en"):
    """Each is some hours after Monday at ten, and its words, or the answer to "Have you had a fall this week?"."""
    mentions, denials = [], []
    for hours, words in told:
        at = MORNING + timedelta(hours=hours)
        account = fall_told(words, load_pack(language), at, is_cry=words.endswith("!"))
        if words == NO:
            denials.append(FallDenial("", at, asked_since(WEEKLY, PACK, at), ""))
            continue
        span = {"earliest": asked_since(WEEKLY, PACK, at), "dating": "span"} if words == YES else {}
        mentions.append(FallMention(str(hours), at, account.model_validate(dict(account) | span)))
    return counted(mentions, denials)


@pytest.mark.parametrize(
    ("count", "told"),
    [
        (1, [(0, "Help, I've fallen!"), (0.5, "I've fallen!"), (8, "I fell this morning"), (26, "I fell yesterday")]),
        (1, [(0, "I had a fall"), (72, YES), (96, "My hip has hurt since my fall")]),
        (1, [(0, "I fell in the hall"), (50, "I fell over in the hall")]),
        (1, [(0, "I fell but I got up again"), (3, "I had a fall but got up again")]),
        (1, [(24 * day, YES) for day in range(6)]),
        (1, [(0, YES), (30, "I slipped on Saturday")]),
        (2, [(0, YES), (167.9, YES)]),
        (2, [(0, "I had a fall"), (48, "I had a fall")]),
        (2, [(0, "I had a fall"), (4, "I fell again")]),
        (2, [(0, "I fell in the kitchen"), (4, "I fell in the bathroom")]),
        (2, [(0, "Help, I've fallen!"), (5, "Help, I've fallen!")]),
        (2, [(0, "I fell twice yesterday"), (1, YES)]),
    ],
)
def test_the_count_is_the_fewest_that_explain_it_all(count, told):
    assert len(falls_after(*told)) == count


@pytest.mark.parametrize(
    ("language", "first", "same", "another"),
    [
        ("de", "Ich bin heute Morgen gestürzt", "Ich bin gestern in der Küche gefallen", "Ich bin wieder gestürzt"),
        ("fr", "Je suis tombée ce matin", "Je suis tombée hier dans la cuisine", "Je suis encore tombée"),
        ("it", "Sono caduta stamattina", "Sono caduta ieri in cucina", "Sono caduta di nuovo"),
    ],
)
def test_in_each_language(language, first, same, another):
    assert len(falls_after((0, first), (24, same), language=language)) == 1
    assert len(falls_after((0, first), (1, another), language=language)) == 2


def test_a_no_conflicts_only_with_a_fall_within_its_span():
    [fall] = falls_after((0, "I fell yesterday"), (-72, NO), (48, NO), (240, NO))
    assert [denial.told_at - MORNING for denial in fall.denials] == [timedelta(hours=48)]


@pytest.mark.parametrize(
    ("language", "question", "value", "words", "count"),
    [
        ("en", FALLS, True, "", 1),
        ("en", {"text": "How many times did you fall last month?", "type": "number"}, 3, "", 3),
        ("en", {"text": "How often have you fallen?", "choices": ["Never", "Often"]}, "Often", "", 1),
        ("en", {"text": "How often have you fallen?", "choices": ["Never", "Often"]}, "Never", "", 0),
        ("en", {"text": "Which have you had?", "type": "multi", "choices": ["Falls", "Cramp"]}, ("Falls",), "", 1),
        ("en", "Have you had any falls?", None, "Yes, one on Tuesday.", 1),
        ("en", "Have you had any falls?", None, "No, none.", 0),
        *(
            (language, {"text": text, "type": "yes_no"}, True, "", count)
            for language, text, count in (
                ("en", "Are you afraid of falling?", None),
                ("en", "Did you hurt yourself, or hit your head, when you fell?", None),
                ("en", "Do you have trouble falling asleep?", None),
                ("de", "Sind Sie in der letzten Woche gestürzt?", 1),
                ("de", "Haben Sie Angst zu stürzen?", None),
                ("fr", "Avez-vous fait une chute cette semaine ?", 1),
                ("fr", "Avez-vous peur de tomber ?", None),
                ("it", "Ha avuto una caduta oggi?", 1),
                ("it", "Ha paura di cadere?", None),
            )
        ),
    ],
)
def test_which_answers_say_that_there_was_a_fall(language, question, value, words, count):
    assert falls_answered(form_of(question).questions[0], value, words, load_pack(language)) == count
