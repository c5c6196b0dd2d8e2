"""An XLSForm is read as one, and no other kind of table is taken for a sheet of questions."""

import pytest

from appliance.records.reports.document import document
from tests.papers import DECLINE, read, record_of, workbook, xlsform

LISTS = {
    "yn": {"yes": "Yes", "no": "No"},
    "level": {0: "None", 1: "Mild", 2: "Bad", 99: "Don't know"},
    "signs": {"tremor": "Tremor", "cramp": "Cramp", "none": "None of these"},
}
FIRST = [
    ("select_one yn", "fell", "Have you fallen?"),
    ("select_one level", "pain", "How bad is your pain?"),
    ("select_multiple signs", "signs", "Which do you have?"),
    ("integer", "times", "How many times?"),
]


def form_of(folder, *rows, language="en", **more):
    return read(folder, xlsform(*rows, **LISTS, **more), "visit.xlsx", language)


def test_each_type_that_can_be_spoken(tmp_path):
    form, problems = form_of(
        tmp_path,
        ("start", "start", None),
        ("text", "where", "**Where** are you?", {"hint": "Name the <b>room</b>."}),
        ("begin group", "week", "About this week"),
        ("note", "n", "Take your time."),
        *FIRST,
        ("end group", None, None),
        ("decimal", "sugar", "Your sugar?", {"constraint": ". >= 1.5 and . <= 30"}),
        ("integer", "cups", "How many cups?", {"constraint": "0 < . and .<10"}),
        ("range", "mood", "Your mood?", {"parameters": "start=0 end=5"}),
        ("time", "woke", "When did you wake?"),
        settings=[["form_title", "version"], ["Home visit", 3]],
    )
    assert (problems, form.name, form.version) == ([], "Home visit", "3")
    assert [(q.id, q.type, q.min, q.max, q.whole) for q in form.questions] == [
        ("where", "open", None, None, False),
        ("fell", "yes_no", None, None, False),
        ("pain", "choice", None, None, False),
        ("signs", "multi", None, None, False),
        ("times", "number", None, None, True),
        ("sugar", "number", 1.5, 30, False),
        ("cups", "number", 1, 9, True),
        ("mood", "number", 0, 5, True),
        ("woke", "time", None, None, False),
    ]
    where, fell, *_ = form.questions
    assert (where.text, where.explain, fell.intro) == (
        "Where are you?",
        "Name the room.",
        "About this week. Take your time.",
    )


@pytest.mark.parametrize(
    ("relevant", "asked"),
    [
        ("${fell} = 'yes'", [False, True, False]),
        ("${fell}!=“yes”", [True, False, True]),
        ("selected(${fell}, 'no')", [True, False, False]),
        ("${pain} > 0", [False, True, False]),
        ("${pain} = '2' or ${times} < 1", [True, True, False]),
        ("not(${times} >= 3)", [True, False, True]),
        ("${times} != 3", [True, False, True]),
        ("coalesce(${times}, 0) < 3", [True, False, True]),
        ("${times} = ''", [False, False, True]),
        ("string-length(${pain}) > 0", [True, True, False]),
        ("selected(${signs}, 'cramp') and not(selected(${signs}, 'none'))", [False, True, False]),
        ("selected(${signs}, 'none')", [True, False, False]),
        ("count-selected(${signs}) = 2", [False, True, False]),
        ("${sum} >= 5", [False, True, False]),
        ("${risk} = 'high'", [False, True, False]),
    ],
)
@pytest.mark.parametrize("on_group", [False, True])
def test_relevant_is_followed(tmp_path, relevant, asked, on_group):
    own, group = ({}, {"relevant": relevant}) if on_group else ({"relevant": relevant}, {})
    form, problems = form_of(
        tmp_path,
        *FIRST,
        ("calculate", "sum", None, {"calculation": "${pain} + ${times}"}),
        ("calculate", "risk", None, {"calculation": "if(${sum} > 4, 'high', 'low')"}),
        ("begin_group", "g", None, group),
        ("text", "more", "Tell me more.", own),
        ("end_group", "g", None),
    )
    assert not [problem for problem in problems if '"risk" is left out' not in problem]
    answers = [(False, 0, (), 0), (True, 2, ("tremor", "cramp"), 3), (DECLINE,) * 4]
    assert [document(record_of(form, *each))["questions"][-1]["status"] != "skipped" for each in answers] == asked


@pytest.mark.parametrize(
    ("calculation", "value"),
    [
        ("${pain} + ${times}", 5),
        ("number(${pain}) + coalesce(${times}, 0) + if(${fell} = 'yes', 2, 0)", 7),
        ("if(${pain} < 90, ${pain}, 0) + if(selected(${signs}, 'cramp'), 4, 0)", 6),
        ("${reversed} + count-selected(${signs})", 2),
        ("round((${pain} + ${times}) div 3, 1)", 1.7),
    ],
)
def test_a_calculation_is_a_score(tmp_path, calculation, value):
    steps = [("calculate", "reversed", None, {"calculation": "2 - ${pain}"})] * ("reversed" in calculation)
    form, problems = form_of(tmp_path, *FIRST, *steps, ("calculate", "total", None, {"calculation": calculation}))
    assert problems == []
    reports = [document(record_of(form, True, pain, ("tremor", "cramp"), 3)) for pain in (2, 99, DECLINE)]
    assert [[score["value"] for score in report["scores"]] for report in reports] == [[value], [None], [None]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("image", "x", "A photo"), '"x" cannot be asked aloud and is left out: its type is "image"'),
        (("select_one_from_file a.csv", "x", "Ward?"), '"select_one_from_file"'),
        (("select_one lost", "x", "Ward?"), 'its list "lost"'),
        (("text", "x", "Why ${pain}?"), "it takes words from ${pain}"),
        (("text", "x", "Ward?", {"relevant": "false()"}), "it is hidden"),
        (("text", "x", "Ward?", {"read_only": "yes"}), "it is read-only"),
        (("calculate", "x", None, {"calculation": "today() - ${times}"}), 'uses "today()"'),
        (("calculate", "x", None, {"calculation": "${x} + 1"}), "depends on itself"),
        (("calculate", "x", None, {"calculation": "${pain} + ${typo}"}), '"typo", which is not asked'),
        (("calculate", "x", None, {"calculation": "(" * 5000 + "1" + ")" * 5000}), "cannot be read"),
        (("calculate", "x", None, {"calculation": "1" + "+1" * 9000}), "nested too deeply"),
        (("calculate", "x", None, {"calculation": "__import__('os')"}), "cannot be read"),
    ],
    ids=lambda part: str(part)[:40],
)
def test_the_rest_is_left_out_by_name(tmp_path, row, message):
    form, [problem] = form_of(tmp_path, *FIRST, row)
    assert (len(form.questions), form.scores) == (4, ())
    assert message in problem


def test_a_constraint_that_is_no_range_limits_nothing(tmp_path):
    form, [problem] = form_of(tmp_path, ("integer", "n", "How many?", {"constraint": "(. >= 0 and . <= 9) or . = 99"}))
    assert (form.questions[0].min, form.questions[0].max) == (None, None)
    assert "is not checked" in problem


@pytest.mark.parametrize(
    ("language", "words", "warns"),
    [("en", ["Pain?", "Mild"], False), ("fr", ["Douleur ?", "Légère"], False), ("de", ["Schmerz?", "Leicht"], False),
     ("it", ["Douleur ?", "Légère"], True)],
)  # fmt: skip
def test_the_patients_language_is_picked(tmp_path, language, words, warns):
    labels = ["label::English (en)", "label::Français", "label:German"]
    source = workbook(
        Survey=[["Type", "Name", *labels], ["select_one p", "p", "Pain?", "Douleur ?", "Schmerz?"]],
        Choices=[
            ["list name", "name", *labels],
            ["p", 1, "Mild", "Légère", "Leicht"],
            ["p", 2, "Bad", "Forte", "Stark"],
        ],
        settings=[["default_language"], ["Français"]],
    )
    form, problems = read(tmp_path, source, "visit.xlsx", language)
    assert ([form.questions[0].text, form.questions[0].choices[0].label], bool(problems)) == (words, warns)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([["kind", "field", "prompt"], ["text", "where", "Where?"], ["integer", "n", "How many?"]], "no column headed"),
        ([["Widget", "Title"], ["question", "Falls?"], ["heading", "Sleep"]], "no column headed"),
        ([["class", "type/scale", "name", "relevance", "text"], ["S", "", "sid", "", "Ward 3"]], "no column headed"),
        ([["Question", "Wording"], [1, "Any falls?"], [2, "Any pain?"]], "holds names or numbers"),
        ([["Question", "Mean"], ["phq_1", 1.5], ["Q2", 2]], "holds names or numbers"),
        ([["Medicine", "Dose"], ["Sinemet", "25/100"]], "no column headed"),
    ],
)
def test_another_kind_of_table_is_refused(tmp_path, rows, cause):
    text = "\n".join(",".join(map(str, row)) for row in rows)
    for name, source in (("a.xlsx", workbook(Sheet=rows)), ("a.csv", text)):
        form, [problem] = read(tmp_path / name, source, name)
        assert form is None
        assert cause in problem


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_an_xlsform_saved_as_text_is_refused_by_name(tmp_path, name):
    form, [problem] = read(tmp_path, "type\tname\tlabel\ntext\twhere\tWhere?\ninteger\tn\tHow many?", name)
    assert form is None
    assert "XLSForm" in problem


def test_a_sheet_under_a_block_of_titles_is_still_a_sheet(tmp_path):
    rows = [["Ward", "3"], ["Author", "The nurses"], [], ["Question", "Remarks by staff"], ["Any falls?", "Ask gently"]]
    form, _ = read(tmp_path, workbook(Sheet=rows), "a.xlsx")
    assert [question.text for question in form.questions] == ["Any falls?"]
