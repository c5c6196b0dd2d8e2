"""What a form says is what is asked. Where that cannot be, the cause is named."""

import pytest

from appliance.card.forms.loading import load_form
from appliance.records.reports.document import document
from tests.papers import dictionary, extension, item, questionnaire, read, record_of

MINUTES = extension("questionnaire-unit", valueCoding={"system": "http://unitsofmeasure.org", "code": "min"})
NEW_TYPES = {
    "a.txt": "Which? [multi: Tremor | Cramp]\nWhen? [time]\nHow long? [duration]",
    "b.csv": "Frage;Typ;Antworten\nWhich?;Mehrfachauswahl;Tremor | Cramp\nWhen?;Uhrzeit;\nHow long?;Dauer;",
    "c.json": {
        "questions": [
            {"text": "Which?", "type": "multi", "choices": ["Tremor", "Cramp"]},
            {"text": "When?", "type": "time"},
            {"text": "How long?", "type": "duration", "max": "2 hours"},
        ]
    },
    "d.json": questionnaire(
        item("1", "choice", "Which?", options=["Tremor", "Cramp"], repeats=True),
        item("2", "time", "When?"),
        item("3", "integer", "How long?", extension=MINUTES),
    ),
    "e.csv": dictionary(
        ["a", "f", "checkbox", "Which?", "1, Tremor | 2, Cramp | 0, None of these"],
        ["b", "f", "text", "When?", "", "", "time"],
        ["c", "f", "text", "How long?", "", "", "integer", "minutes"],
    ),
}


def is_last_asked(form, *replies):
    return document(record_of(form, *replies))["questions"][-1]["status"] != "skipped"


@pytest.mark.parametrize("name", NEW_TYPES)
def test_every_format_has_multi_time_and_duration(tmp_path, name):
    form, problems = read(tmp_path, NEW_TYPES[name], name)
    assert problems == []
    assert [(q.text, q.type) for q in form.questions] == [
        ("Which?", "multi"),
        ("When?", "time"),
        ("How long?", "duration"),
    ]
    assert [choice.label for choice in form.questions[0].choices] == ["Tremor", "Cramp"]


def test_the_built_in_diary_has_them_too():
    assert {question.type for question in load_form("parkinson-diary", None, "en").questions} >= {
        *("multi", "time", "duration")
    }


@pytest.mark.parametrize(
    ("question", "rule", "alerts", "quiet"),
    [
        ({"type": "multi", "choices": ["A", "B", "C"]}, "B", ("A", "B"), ("A", "C")),
        ({"type": "multi", "choices": ["A", "B", "C"]}, ">= 2", ("A", "C"), ("B",)),
        ({"type": "multi", "choices": ["A", "B", "C"]}, "!= none", ("C",), ()),
        ({"type": "time"}, "> 10pm", "22:30", "09:00"),
        ({"type": "duration"}, ">= 1h30", 90, 89),
    ],
)
def test_alerts_on_the_new_types(tmp_path, question, rule, alerts, quiet):
    form, problems = read(tmp_path, {"questions": [{"text": "Well?", "alert_if": rule} | question]})
    assert problems == []
    assert [bool(document(record_of(form, value))["flags"]) for value in (alerts, quiet)] == [True, False]


@pytest.mark.parametrize(
    ("line", "kind", "detail"),
    [
        ("Ça va? [Yes/No].", "yes_no", []),
        ("Ça va? (oui/non)", "yes_no", []),
        ("Ça va [ja / nein]?", "yes_no", []),
        ("[sì/no] Ça va?", "yes_no", []),
        ("3. Ça va? [y/n", "yes_no", []),
        ("Ça va? [0 bis 10]", "number", [0, 10]),
        ("Ça va? [de 0 à 10]", "number", [0, 10]),
        ("Ça va? [da 0 a 10]", "number", [0, 10]),
        ("Ça va? [-3–3]", "number", [-3, 3]),
        ("Ça va? [durée: 0-90]", "duration", [0, 90]),
        ("Ça va? [Better/Same/Worse]", "choice", ["Better", "Same", "Worse"]),
        ("Ça va? [Mieux, Pareil, Pire].", "choice", ["Mieux", "Pareil", "Pire"]),
        ("Ça va? [Besser oder Schlechter]", "choice", ["Besser", "Schlechter"]),
        ("Ça va? [Better, Same or Worse]", "choice", ["Better", "Same", "Worse"]),
        ("Ça va? [1, 2, 3 or more]", "choice", ["1", "2", "3 or more"]),
        ("Ça va? [Yes/No/Don't know]", "choice", ["Yes", "No", "Don't know"]),
        ("Ça va? [Yes/No/N/A]", "choice", ["Yes", "No", "N/A"]),
        ("Ça va? [1/2 tablet, 1 tablet]", "choice", ["1/2 tablet", "1 tablet"]),
    ],
)
def test_brackets_as_people_type_them(tmp_path, line, kind, detail):
    form, problems = read(tmp_path, line, "mine.txt")
    [question] = form.questions
    found = [choice.label for choice in question.choices] + [n for n in (question.min, question.max) if n is not None]
    assert (question.text, question.type, found, problems) == ("Ça va?", kind, detail, [])


@pytest.mark.parametrize("line", ["Any falls? [yse]", "Your sugar? [mmol/L]", "Any [recent] falls?"])
def test_brackets_that_say_nothing_known_draw_a_warning(tmp_path, line):
    form, [problem] = read(tmp_path, line, "mine.txt")
    assert form.questions[0].type == "open"
    assert "is read aloud, and any answer is taken" in problem


@pytest.mark.parametrize(
    "question",
    [
        {"min": 0, "max": 10, "alert_if": "> 10"},
        {"min": 0, "max": 10, "alert_if": "> 7 and < 3"},
        {"min": 0, "max": 10, "alert_if": "> 7 or < 0"},
        {"min": 0, "max": 10, "whole": True, "alert_if": "> 7 and < 8"},
        {"choices": "Never = 0 | Often = 1", "alert_if": ">= 2"},
        {"type": "multi", "choices": ["A", "B"], "alert_if": "> 2"},
        {"type": "duration", "max": 60, "alert_if": "> 2 hours"},
        {"type": "yes_no", "ask_if": "q1 = yes and q1 = no", "alert_if": "yes"},
    ],
)
def test_an_alert_that_can_never_fire_is_named(tmp_path, question):
    _, [problem] = read(tmp_path, {"questions": ["Well? [yes/no]", {"text": "And?"} | question]})
    assert "can never fire" in problem


def test_so_is_one_on_a_score(tmp_path):
    _, [problem] = read(tmp_path, {"questions": ["A? [0-3]", "B? [0-3]"], "scores": [{"name": "S", "alert_if": "> 6"}]})
    assert "can never fire" in problem


@pytest.mark.parametrize("label", ["Total score", "Score total", "Gesamtpunktzahl", "Punteggio totale"])
def test_a_score_field_is_not_asked(tmp_path, label):
    pain = "What score would you give your pain?"
    sources = {
        "a.json": questionnaire(item("p", "integer", pain), item("t", "decimal", label)),
        "b.csv": dictionary(["p", "f", "text", pain], ["t", "f", "text", label, "", "", "number"]),
    }
    for name, source in sources.items():
        form, [problem] = read(tmp_path / name, source, name)
        assert [question.id for question in form.questions] == ["p"]
        assert "it holds a score" in problem


@pytest.mark.parametrize(
    "markup",
    [
        extension("rendering-xhtml", valueString="<div><p>Think of <b>last week</b>.</p></div>"),
        extension("rendering-markdown", valueMarkdown="Think of **last week**."),
    ],
)
def test_an_introduction_held_only_as_markup_is_read(tmp_path, markup):
    intro = {"linkId": "i", "type": "display", "_text": {"extension": markup}}
    form, _ = read(tmp_path, questionnaire(intro, item("p", "boolean")))
    assert form.questions[0].intro == "Think of last week."


@pytest.mark.parametrize(
    ("label", "spoken"),
    [
        ("[first_name], how did you sleep?", "How did you sleep?"),
        ("Wie geht es Ihnen, [vorname] [nachname]?", "Wie geht es Ihnen?"),
        ("Your weight [kg]?", "Your weight [kg]?"),
        ("Anything else? {other_text}", "Anything else?"),
        ("Did [drug] help?", None),
        ("Did you take [visit_1_arm_1][drug:label]?", None),
        ("Did {{%drug}} help?", None),
    ],
)
def test_piping_is_never_read_aloud(tmp_path, label, spoken):
    fields = [["drug", "f", "text", "Which medicine?"], ["x", "f", "yesno", label]]
    form, problems = read(tmp_path, dictionary(*fields), "study.csv")
    assert [question.text for question in form.questions[1:]] == [spoken] * bool(spoken)
    assert ["it takes words from" in problem for problem in problems] == [True] * (not spoken)


N, B, P = (f"%resource.item.where(linkId='{link_id}').answer" for link_id in "nbp")


@pytest.mark.parametrize(
    ("expression", "asked"),
    [
        (f"{N}.valueCoding.code != 'none'", [False, True]),
        ("%resource.repeat(item).where(linkId = 'n').answer.value.code = 'none'", [True, False]),
        (f"{N}.value.code in ('one' | 'two')", [False, True]),
        (f"{N}.where(value.code = 'two').exists()", [False, True]),
        (f"{B}.value", [False, True]),
        (f"({B}.valueBoolean = true).not()", [True, False]),
        (f"{P}.value >= 5 and ({B}.value = true or {N}.empty())", [False, True]),
        ("%pain < 5", [True, False]),
    ],
)
def test_a_simple_enable_when_expression_is_followed(tmp_path, expression, asked):
    when = extension("sdc-questionnaire-enableWhenExpression", valueExpression={"expression": expression})
    items = [item("n", "choice", options=["None", "One", "Two"]), item("b", "boolean"), item("p", "integer")]
    pain = extension("variable", valueExpression={"name": "pain", "expression": f"{P}.value"})
    form, problems = read(tmp_path, questionnaire(*items, item("x", "boolean", extension=when)) | {"extension": pain})
    assert problems == []
    assert [is_last_asked(form, *replies) for replies in (("none", False, 1), ("two", True, 8))] == asked


def test_any_other_expression_is_named_and_its_question_is_asked(tmp_path):
    when = extension("sdc-questionnaire-enableWhenExpression", valueExpression={"expression": f"{P}.value * 2 > 5"})
    form, [problem] = read(tmp_path, questionnaire(item("p", "integer"), item("x", "boolean", extension=when)))
    assert is_last_asked(form, 0)
    assert '"x" is always asked' in problem


def test_enable_when_on_a_time(tmp_path):
    late = [{"question": "t", "operator": ">", "answerTime": "22:00:00"}]
    form, _ = read(tmp_path, questionnaire(item("t", "time"), item("x", "boolean", enableWhen=late)))
    assert [is_last_asked(form, time) for time in ("21:30", "22:30")] == [False, True]


def test_branching_on_a_checkbox(tmp_path):
    fields = [["s", "f", "checkbox", "Which?", "1, Tremor | 2, Cramp"], ["x", "f", "yesno", "Bad?", "", "[s(2)] = '1'"]]
    form, _ = read(tmp_path, dictionary(*fields), "study.csv")
    assert [is_last_asked(form, chosen) for chosen in ((), (1,), (1, 2))] == [False, False, True]


def test_the_card_picks_a_large_dictionarys_instruments(tmp_path):
    large = dictionary(*([f"f{n}", f"part_{n // 100}", "yesno", f"Question {n}?"] for n in range(600)))
    form, [problem] = read(tmp_path, large, "study.csv")
    assert form is None
    assert "[instruments]" in problem
    assert "part_5 (100)" in problem
    form, _ = read(tmp_path, large, "study.csv", picks={"Study": ["Part 5"]})
    assert [question.id for question in form.questions] == [f"f{n}" for n in range(500, 600)]
    form, [problem] = read(tmp_path, large, "study.csv", picks={"study": ["prat_1"]})
    assert form is None
    assert '"part_1"' in problem
