"""Every format becomes one form model, with its conditions, scores and alerts."""

import csv
import io
import json
import re
from pathlib import Path

import pytest

from appliance.app.daemon.checking import check_card
from appliance.card.forms.loading import built_in_ids, load_form, survey
from appliance.card.last_good import settings_in_force
from appliance.card.starting import write_starter
from appliance.language.packs.pack import all_packs
from appliance.records.reports.document import document
from appliance.records.reports.questionnaire_response import response
from tests.papers import DECLINE, card_with, form_from, record_of, workbook

DOCS = Path(__file__).parents[2] / "docs"
ROWS = [
    ["Id", "Question", "Type", "Choices", "Min", "Max", "Ask if", "Alert if"],
    ["falls", "Any falls, Zoë?", "Yes/No", "", "", "", "", "yes"],
    ["hurt", "Were you hurt?", "yes_no", "", "", "", "falls = yes", ""],
    ["pain", "How is your pain?", "number", "", 0, 10, "", ">= 8"],
    ["tired", "How often are you tired?", "choice", "Never = 0 | Sometimes = 1 | Always = 2", "", "", "", ""],
    ["total", "Burden", "score", "0-4 Low | 5+ High", "", "", "", ">= 9"],
]
OFTEN = [{"system": "urn:test", "code": code, "display": code.title()} for code in ("never", "often")]
FHIR = {
    "resourceType": "Questionnaire",
    "url": "urn:test:form",
    "status": "active",
    "contained": [
        {"resourceType": "ValueSet", "id": "v", "compose": {"include": [{"system": "urn:test", "concept": OFTEN}]}}
    ],
    "item": [
        {"linkId": "g", "type": "group", "item": [{"linkId": "g.1", "type": "boolean", "text": "Any falls?"}]},
        {
            "linkId": "2",
            "type": "choice",
            "text": "How often?",
            "answerValueSet": "#v",
            "enableWhen": [{"question": "g.1", "operator": "=", "answerBoolean": True}],
        },
        {"linkId": "3", "type": "attachment", "text": "A photo of the bruise"},
    ],
}


def sheet(rows, separator=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue().encode(encoding)


def summary(report):
    return [q["status"] for q in report["questions"]], [flag["id"] for flag in report["flags"]]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, separator, encoding):
    untidy = [["Weekly check"], [], [cell.upper() for cell in ROWS[0]], ROWS[1], [""] * 8, *ROWS[2:], []]
    clean = form_from(tmp_path / "clean", sheet(ROWS), "weekly.csv")
    saved = form_from(tmp_path, sheet(untidy, separator, encoding), "WEEKLY.CSV")
    assert (saved.questions, saved.scores) == (clean.questions, clean.scores)


def test_a_workbook_reads_as_its_csv(tmp_path):
    saved = form_from(tmp_path, workbook(Sheet=ROWS), "a.xlsx")
    assert saved.questions == form_from(tmp_path, sheet(ROWS), "b.csv").questions


def test_conditions_scores_and_alerts(tmp_path):
    form = form_from(tmp_path, sheet(ROWS), "weekly.csv")
    quiet, bad = document(record_of(form, False, 3, 1)), document(record_of(form, True, False, 8, DECLINE))
    assert summary(quiet) == (["answered", "skipped", "answered", "answered"], [])
    assert (quiet["scores"][0]["value"], quiet["scores"][0]["label"]) == (4, "Low")
    assert summary(bad)[1] == ["falls", "pain", "total"]
    assert bad["scores"][0].items() >= {"value": None, "label": None, "missing": ["tired"], "so_far": 9}.items()


def test_a_fhir_response_mirrors_its_questionnaire(tmp_path):
    form = form_from(tmp_path, FHIR)
    [problem] = survey(tmp_path / "forms", "en").problems
    assert '"3" cannot be asked aloud' in problem.message
    record = record_of(form, True, form.questions[1].choices[1].value)
    group, often = response(record.interview, document(record))["item"]
    assert (group["linkId"], group["item"][0]["answer"]) == ("g", [{"valueBoolean": True}])
    assert (often["linkId"], often["answer"]) == ("2", [{"valueCoding": OFTEN[1]}])
    assert summary(document(record_of(form, False)))[0] == ["answered", "skipped"]


def test_a_redcap_dictionary(tmp_path):
    header = ["Variable / Field Name", "Form Name", "Field Type", "Field Label"]
    rows = [
        [*header, "Choices, Calculations, OR Slider Labels", "Branching Logic (Show field only if...)"],
        ["fell", "week", "yesno", "Any <b>falls</b>?", "", ""],
        ["often", "week", "radio", "How often?", "1, Once | 2, Twice, or more", "[fell] = '1'"],
    ]
    form = form_from(tmp_path, sheet(rows), "redcap.csv")
    assert [question.text for question in form.questions] == ["Any falls?", "How often?"]
    assert document(record_of(form, True, 2))["questions"][1]["label"] == "Twice, or more"
    assert summary(document(record_of(form, False)))[0] == ["answered", "skipped"]


@pytest.mark.parametrize("language", all_packs())
def test_the_built_in_forms_speak_every_language(language):
    forms = [load_form(id_, None, language) for id_ in built_in_ids()]
    assert len({form.name for form in forms}) == 6


def blocks(page, kind):
    return re.findall(rf"^ *```{kind}\n(.*?)```\n", (DOCS / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)


def test_the_manuals_examples_and_the_starter_card_are_usable(tmp_path):
    list(write_starter(tmp_path))
    card_with(tmp_path, blocks("forms.md", "json")[0], "typed.json")
    card_with(tmp_path, blocks("forms.md", "")[0], "lines.txt")
    (tmp_path / "persona.json").write_text(blocks("card.md", "json")[0])
    for settings in (None, *blocks("card.md", "toml"), *blocks("schedule.md", "toml"), *blocks("models.md", "toml")):
        if settings:
            (tmp_path / "bedside.toml").write_text(settings, "utf-8")
        findings = check_card(tmp_path)
        assert findings.usable, findings.problems
        assert not [problem for problem in findings.problems if "does nothing" in problem.message]
    assert [len(form.questions) for form in findings.forms] == [5, 7, 4]


def test_a_broken_form_disables_only_itself_and_is_given_a_line_and_a_cure(tmp_path):
    card_with(tmp_path, json.dumps({"questions": ["A?"]}), "good.json")
    findings = check_card(card_with(tmp_path, '{"questions": [\n"A?",\n{"text": "B?", "type": "numbr"}]}'))
    [problem] = [problem for problem in findings.problems if not problem.warning]
    assert ([form.id for form in findings.forms], problem.line) == (["good"], 3)
    assert '"number"' in problem.message


@pytest.mark.parametrize(("patient", "known"), [('id = "p1"', True), ('id = "p2"', False), ("", False)])
def test_broken_settings_keep_the_caregivers_and_only_the_same_patients_reminders(tmp_path, patient, known):
    rest = '\n[[caregivers]]\nname = "Anna"\n[[schedule]]\nreminder = "Tea"\nat = "4pm"\n'
    (tmp_path / "bedside.toml").write_text(f'[patient]\nid = "p1"{rest}')
    settings_in_force(tmp_path, tmp_path / "data")
    (tmp_path / "bedside.toml").write_text(f"[patient]\n{patient}{rest}[[[oops")
    in_force = settings_in_force(tmp_path, tmp_path / "data")
    assert "line 8" in in_force.problem
    assert in_force.settings.caregivers[0].name == "Anna"
    assert in_force.patient_known is bool(in_force.settings.schedule) is known
