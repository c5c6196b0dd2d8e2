import csv

from pypdf import PdfReader

from appliance.records.reports.document import document
from appliance.records.reports.pdf import draw_pdf
from appliance.records.reports.summary import draw_summary
from appliance.records.reports.table import answers_csv
from appliance.records.reports.trends import trends
from tests.card.test_forms import ROWS, sheet
from tests.dialogue.test_conversation import converse
from tests.fakes import FALLS, PAIN, SLEEP, WALKING, form_of
from tests.papers import form_from, pages_of, period_with, record_of


def pdf_text(folder):
    [path] = folder.glob("exports/*/conversation.pdf")
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def test_no_is_told_apart_from_not_heard_declined_and_not_reached(tmp_path):
    converse(tmp_path, form_of(FALLS, PAIN, WALKING, SLEEP, "And your mood?"), ["No.", "", "", "Pass.", "Stop."])
    text = pdf_text(tmp_path)
    for expected in (
        "Stopped by the patient · 1 of 5",
        "this week? No",
        "pain? Asked, but nothing was heard",
        "worse? Declined",
        "lately? No answer: the interview broke off here",
        "mood? Not reached",
    ):
        assert expected in text


def test_peoples_text_is_printed_as_it_is(tmp_path):
    words = "Łucja, Zoë and Ελένη say **fine** <b>{nb}</b>"
    converse(tmp_path, form_of(SLEEP), [words], patient="../Đorđe")
    assert words in pdf_text(tmp_path)
    assert "Margaret (../Đorđe)" in pdf_text(tmp_path)


def test_the_longest_question_and_answer_fit(tmp_path):
    converse(tmp_path, form_of("How? " * 399), ["very fine " * 990 + "indeed 😀 好"])
    assert "indeed" in pdf_text(tmp_path)


def test_a_forms_id_cannot_lead_out_of_the_exports_folder(tmp_path):
    converse(tmp_path, form_of(FALLS).model_copy(update={"id": "../../x"}), ["No."])
    assert "1 of 1" in pdf_text(tmp_path)


def test_the_first_page_has_flags_scores_and_changes(tmp_path):
    form = form_from(tmp_path, sheet(ROWS), "weekly.csv")
    record = record_of(form, True, False, 8, 2, day=7, previous=record_of(form, False, 3, 1), name="Nguyễn 王")
    first = pages_of(draw_pdf(document(record)))[0]
    for expected in ("Nguyễn", "王", "Burden", "High", "Low", "Always", "Sometimes"):
        assert expected in first


def test_a_formula_stays_text_in_the_table():
    table = answers_csv([document(record_of(form_of(SLEEP), "=1+1", patient="@p"))]).decode("utf-8-sig")
    [row] = csv.DictReader(table.splitlines())
    assert (row["patient"], row["words"]) == ("'@p", "'=1+1")


def test_a_trend_joins_only_the_same_wording_and_scale():
    questions = [PAIN, PAIN, PAIN | {"max": 100}, PAIN | {"text": "Pain?"}, PAIN]
    records = [record_of(form_of(question), day, day=day) for day, question in enumerate(questions)]
    assert sorted(len(line.points) for line in trends([record.interview for record in records])) == [1, 1, 3]
    assert "how is your pain?" in " ".join(pages_of(draw_summary(period_with(*records))))
