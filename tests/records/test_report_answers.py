"""Every report gives the new types, and all that bears on an answer."""

import csv
import json
from xml.etree import ElementTree

import pytest

from appliance.domain.interview import EarlierAnswer
from appliance.records.reports.document import document
from appliance.records.reports.pdf import draw_pdf
from appliance.records.reports.questionnaire_response import response
from appliance.records.reports.summary import draw_summary
from appliance.records.reports.table import answers_csv
from appliance.records.reports.trends import trends
from tests.papers import DECLINE, amended, extension, form_from, item, pages_of, period_with, questionnaire, record_of

DIARY = "Which? [multi: Tremor | Cramp | Dizziness]\nWhen? [time]\nHow long? [duration]\nAny falls? [yes/no]"
HOURS = {"system": "http://unitsofmeasure.org", "code": "h"}


def fhir(record):
    return response(record.interview, document(record))


def rows(record):
    return list(csv.DictReader(answers_csv([document(record)]).decode("utf-8-sig").splitlines()))


@pytest.fixture
def diary(tmp_path):
    return form_from(tmp_path, DIARY, "diary.txt")


@pytest.fixture
def record(diary):
    record = record_of(diary, ("Tremor", "Cramp"), "07:30", 90, False)
    record = amended(record, 0, turn={"answered_by": "Anna <b>"})
    record = amended(record, 1, turn={"sure": False})
    record = amended(record, 2, earlier=(EarlierAnswer(value=15, qualifier="or so"),))
    return amended(record, 3, qualifier="only a stumble")


def test_the_json(record):
    which, when, length, falls = json.loads(json.dumps(document(record)))["questions"]
    assert (which["value"], which["answered_by"], which["sure"]) == (["Tremor", "Cramp"], "Anna <b>", True)
    assert (when["value"], when["answered_by"], when["sure"]) == ("07:30", "", False)
    assert (length["value"], length["earlier"][0]["value"], length["earlier"][0]["qualifier"]) == (90, 15, "or so")
    assert (falls["value"], falls["qualifier"]) == (False, "only a stumble")


def test_the_table(record, diary):
    which, when, length, falls = rows(record)
    assert (which["value"], which["answered_by"], which["doubtful_transcript"]) == ("Tremor|Cramp", "Anna <b>", "0")
    assert (when["value"], when["doubtful_transcript"]) == ("07:30", "1")
    assert (length["value"], length["corrected_from"]) == ("90", "15 min · “or so”")
    assert (falls["value"], falls["qualifier"]) == ("0", "only a stumble")
    assert rows(record_of(diary, ()))[0].items() >= {"status": "answered", "label": "None of these"}.items()


@pytest.mark.slow
def test_both_pdfs(record):
    for pdf in (draw_pdf(document(record)), draw_summary(period_with(record))):
        first = pages_of(pdf)[0]
        for expected in ("Tremor, Cramp", "Answered by Anna <b>", "07:30", "(?)", "1 hr 30 min", "15 min", "a stumble"):
            assert expected in first


def test_the_fhir_response(record):
    resource = fhir(record)
    which, when, length, falls = resource["item"]
    assert [answer["valueCoding"]["code"] for answer in which["answer"]] == ["Tremor", "Cramp"]
    assert which["extension"][0]["valueReference"] == {"type": "RelatedPerson", "display": "Anna <b>"}
    assert when["answer"] == [{"valueTime": "07:30:00"}]
    assert length["answer"][0]["valueQuantity"].items() >= {"value": 90, "code": "min"}.items()
    assert falls["answer"] == [
        {"valueBoolean": False, "extension": extension("originalText", valueString="only a stumble")}
    ]
    narrative = " ".join(ElementTree.fromstring(resource["text"]["div"]).itertext())
    for expected in ("Anna <b>", "misheard", "Corrected from: 15 min"):
        assert expected in narrative


def test_trends_keep_late_nights_together_and_follow_each_choice(diary):
    nights = [(("Cramp",), "23:30", 20, False), ((), "00:15", 75, False)]
    lines = {t.title: t for t in trends(record_of(diary, *said, day=n).interview for n, said in enumerate(nights))}
    numbers = {title: [point.number for point in line.points] for title, line in lines.items()}
    assert numbers == {
        "Which?": [1, 0],
        "Cramp: Which?": [1, 0],
        "When?": [1410, 1455],
        "How long?": [20, 75],
        "Any falls?": [0, 0],
    }
    assert [name for _, name in lines["When?"].steps] == ["23:00", "00:00", "01:00"]


@pytest.mark.slow
def test_a_self_harm_answer_that_was_taken_back_stays_on_the_first_page(tmp_path):
    form = form_from(tmp_path, "Any thoughts of suicide? [yes/no]", "mine.txt")
    report = document(amended(record_of(form, False), 0, earlier=(EarlierAnswer(value=True),)))
    assert report["flags"] == []
    assert "Yes → No Its alert was not withdrawn." in pages_of(draw_pdf(report))[0]


def test_a_response_repeats_its_questionnaires_text_or_none(tmp_path):
    french = extension("translation", extension=[{"url": "lang", "valueCode": "fr"}])
    french[0]["extension"].append({"url": "content", "valueString": "Une chute ?"})
    texts = {"a": "1. Any  <b>falls</b>?", "b": "Any falls?", "c": "Une chute\xa0?"}
    items = [item(link_id, "boolean", text) for link_id, text in texts.items()]
    items[1]["_text"] = {"extension": french}
    form = form_from(tmp_path, questionnaire(item("g", "group", "<i>Falls</i>", item=items)), language="fr")
    assert [question.text for question in form.questions] == ["Any falls?", "Une chute ?", "Une chute ?"]
    [group] = fhir(record_of(form, True, True, True, language="fr"))["item"]
    assert [each.get("text") for each in (group, *group["item"])] == ["<i>Falls</i>", texts["a"], texts["b"], None]


IF_YES = {"enableWhen": [{"question": "a", "operator": "=", "answerBoolean": True}]}


@pytest.mark.parametrize(
    ("second", "replies", "status"),
    [
        (item("b", "boolean", required=True), (True, False), "completed"),
        (item("b", "boolean", required=True), (True, DECLINE), "in-progress"),
        (item("b", "boolean"), (True, DECLINE), "completed"),
        (item("b", "boolean", required=True, **IF_YES), (False,), "completed"),
        (item("b", "attachment", required=True, **IF_YES), (False,), "completed"),
        (item("b", "attachment", required=True, **IF_YES), (True,), "in-progress"),
        (item("b", "date", required=True), (True, "Last spring"), "in-progress"),
        (item("b", "choice", options=["X", "Y"], repeats=True, required=True), (True, ()), "in-progress"),
        (item("b", "choice", options=["X", "Y", "None"], repeats=True, required=True), (True, ()), "completed"),
        (item("g", "group", required=True, item=[item("b", "boolean")]), (True, DECLINE), "in-progress"),
        (item("g", "group", required=True, item=[item("b", "boolean")]), (True, False), "completed"),
    ],
)
def test_a_response_is_completed_only_with_every_required_answer(tmp_path, second, replies, status):
    record = record_of(form_from(tmp_path, questionnaire(item("a", "boolean"), second)), *replies)
    assert (document(record)["status"], fhir(record)["status"]) == ("completed", status)


def test_answers_take_the_unit_and_the_length_that_the_questionnaire_gives(tmp_path):
    off = item("off", "quantity", extension=extension("questionnaire-unit", valueCoding=HOURS))
    form = form_from(tmp_path, questionnaire(off, item("why", "string", maxLength=8)))
    [hours], [why] = (each["answer"] for each in fhir(record_of(form, 90, "The tablets were late"))["item"])
    assert hours == {"valueQuantity": {"value": 1.5, "unit": "h"} | HOURS}
    assert (why["valueString"], why["extension"][0]["valueString"]) == ("The tab…", "The tablets were late")
