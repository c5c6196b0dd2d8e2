"""The PHQ-9, the GAD-7 and questions about self-harm are found by what they are, wherever they stand."""

import random

import pytest

from appliance.card.forms.loading import survey
from appliance.card.forms.rule_listing import describe_rules
from appliance.domain.machine import bundled
from appliance.language.packs.pack import all_packs
from appliance.records.reports.document import document
from tests.papers import dictionary, item, questionnaire, read, record_of

# Paraphrases, with the item on self-harm last.
ITEMS = {
    "en": "Little pleasure in things|Feeling down|Trouble sleeping|Feeling tired|Poor appetite|Feeling a failure|"
    "Trouble concentrating|Moving slowly|Thinking that you would be better off dead",
    "fr": "Peu de plaisir|Être triste|Mal dormir|Être fatigué|Peu d'appétit|Mauvaise opinion de soi|"
    "Mal à se concentrer|Bouger lentement|Penser qu'il vaudrait mieux mourir",
    "de": "Wenig Freude|Niedergeschlagen sein|Schlecht schlafen|Keine Energie|Wenig Appetit|Sich als Versager fühlen|"
    "Sich schlecht konzentrieren|Langsam sein|Gedanken, dass Sie lieber tot wären",
    "it": "Poco piacere|Sentirsi triste|Dormire male|Sentirsi stanco|Poco appetito|Sentirsi un fallito|"
    "Fatica a concentrarsi|Muoversi lentamente|Pensare che sarebbe meglio morire",
}
SCALES = {
    "en": "Not at all|Several days|More than half the days|Nearly every day|Prefer not to say",
    "fr": "Jamais|Plusieurs jours|Plus de la moitié du temps|Presque tous les jours|Je préfère ne pas répondre",
    "de": "Überhaupt nicht|An einzelnen Tagen|An mehr als der Hälfte der Tage|Beinahe jeden Tag|Keine Angabe",
    "it": "Mai|Alcuni giorni|Più della metà dei giorni|Quasi ogni giorno|Preferisco non rispondere",
}


def phq(language="en", codes=(0, 1, 2, 3), instrument="phq9"):
    scale = " | ".join(f"{code}, {label}" for code, label in zip(codes, SCALES[language].split("|"), strict=False))
    return [
        [f"v{'abcdefghi'[n]}", instrument, "radio", text, scale] for n, text in enumerate(ITEMS[language].split("|"))
    ]


def outcome(form, usual, **others):
    report = document(record_of(form, *(others.get(question.id, usual) for question in form.questions)))
    return [flag["id"] for flag in report["flags"]], {score["id"]: score["value"] for score in report["scores"]}


@pytest.mark.parametrize("language", ITEMS)
@pytest.mark.parametrize("codes", [(0, 1, 2, 3), (1, 2, 3, 4), (4, 3, 2, 1), (0, 1, 2, 3, 99), "abcd"])
def test_the_alert_and_the_score_hold_in_any_order_and_coding(tmp_path, language, codes):
    fields = phq(language, codes)
    random.Random(f"{language}{codes}").shuffle(fields)
    form, problems = read(tmp_path, dictionary(*fields), "study.csv", language)
    assert problems == []
    assert [question.id for question in form.questions if question.self_harm] == ["vi"]
    assert outcome(form, codes[0]) == ([], {"PHQ-9": 0})
    assert outcome(form, codes[3], vi=codes[0]) == ([], {"PHQ-9": 24})
    assert outcome(form, codes[0], vi=codes[1]) == (["vi"], {"PHQ-9": 1})


def test_prefer_not_to_say_is_a_missing_answer(tmp_path):
    form, _ = read(tmp_path, dictionary(*phq(codes=(0, 1, 2, 3, 99))), "study.csv")
    assert outcome(form, 1, vi=99) == ([], {"PHQ-9": None})


def test_two_instruments_in_one_dictionary_are_scored_apart(tmp_path):
    worries = [[f"w{n}", "gad7", "radio", f"Worry {n}", phq()[0][4]] for n in range(7)]
    form, _ = read(tmp_path, dictionary(*phq(), *worries), "study.csv")
    assert outcome(form, 1) == (["vi"], {"PHQ-9": 9, "GAD-7": 7})


def test_an_item_is_found_by_its_code(tmp_path):
    coded = item("x", "choice", "Item three", options=SCALES["en"].split("|")[:4], code=[{"code": "44260-8"}])
    form, _ = read(tmp_path, questionnaire(coded))
    assert (outcome(form, "several days")[0], outcome(form, "not at all")[0]) == (["x"], [])


@pytest.mark.parametrize(
    ("fields", "scored", "warning"),
    [
        (phq(instrument="visit"), True, "are taken for the PHQ-9 by their wording alone"),
        ([*phq()[1:], ["d", *phq()[0][1:3], "How difficult have these made work?", phq()[0][4]]], False, "no PHQ-9"),
        (phq()[1:], False, "no PHQ-9 score is given"),
        ([[*f[:3], f"Item {f[0]}", f[4]] for f in phq()], True, "no item of the PHQ-9 plainly asks about self-harm"),
    ],
)
def test_a_doubt_is_said_loudly_and_the_alert_is_kept(tmp_path, fields, scored, warning):
    form, [problem] = read(tmp_path, dictionary(*fields), "study.csv")
    assert problem.startswith("IMPORTANT: ")
    assert warning in problem
    assert (bool(form.scores), outcome(form, 1)[0]) == (scored, ["vi"])


@pytest.mark.parametrize(
    ("text", "alerts_on"),
    [
        ("Have you thought about ending your life?", True),
        ("Avez-vous eu des idées suicidaires ?", True),
        ("Haben Sie daran gedacht, sich etwas anzutun?", True),
        ("Ha pensato di togliersi la vita?", True),
        ("Do you feel that life is worth living?", False),
        ("Did you hurt yourself when you fell?", None),
        ("Vous êtes-vous fait mal en tombant ?", None),
        ("Haben Sie sich bei dem Sturz selbst verletzt?", None),
        ("Vous réveillez-vous trop tôt ?", None),
        ("Is this where you want to live?", None),
        ("Si è fatto male cadendo?", None),
    ],
)
def test_any_form_can_ask_about_self_harm(tmp_path, text, alerts_on):
    form, problems = read(tmp_path, f"{text} [yes/no]", "mine.txt")
    assert problems == []
    assert [answer for answer in (True, False) if outcome(form, answer)[0]] == [alerts_on] * (alerts_on is not None)


@pytest.mark.parametrize(
    ("question", "warning"),
    [
        ({"text": "Has anyone in your family attempted suicide?", "type": "yes_no"}, "may ask about self-harm"),
        ({"text": "Any thoughts of suicide?"}, "every answer alerts"),
        (
            {"text": "Thoughts of suicide?", "choices": ["Never", "Rarely", "Often"], "alert_if": "Often"},
            'raises no alert for "Rarely"',
        ),
    ],
)
def test_a_question_that_may_lack_its_alert_is_named(tmp_path, question, warning):
    _, [problem] = read(tmp_path, {"questions": [question]})
    assert warning in problem


def test_the_author_has_the_last_word(tmp_path):
    marked = {"text": "Any dark moments?", "type": "yes_no", "self_harm": True}
    cleared = {"text": "Have you read the leaflet on suicide?", "type": "yes_no", "self_harm": False}
    form, problems = read(tmp_path, {"questions": [marked, cleared]})
    assert (outcome(form, True)[0], problems) == (["q1"], [])


def test_rules_are_listed_as_understood(tmp_path):
    form, _ = read(tmp_path, dictionary(*phq(codes=(1, 2, 3, 4, 9))), "study.csv")
    alert, score = describe_rules(form)
    assert alert.startswith("Alert (routine, self-harm) on vi")
    assert alert.endswith('if it is "Several days" or "More than half the days" or "Nearly every day"')
    for part in ("from 0 to 27", '"Not at all" = 0', '"Prefer not to say" = missing', "20-27 severe"):
        assert part in score


@pytest.mark.parametrize("language", all_packs())
def test_the_built_in_forms_draw_no_warning(language):
    found = survey(bundled("forms"), language)
    assert found.problems == []
    marked = [question.id for form in found.forms for question in form.questions if question.self_harm]
    assert marked == ["self_harm", "self_harm_now"]
