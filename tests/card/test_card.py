import pytest

from appliance.card.forms.loading import load_form
from appliance.card.settings_file import load_settings
from appliance.domain.errors import BedsideError
from tests.papers import card_with

FORM = (
    '{\r\n"_meta": {"name": "Zoë’s check"},\r\n"questions": ["1. How is the café?",'
    '{"Text": {"en": "Any falls?", "fr": "?"}, "type": "Yes/No"}]}'
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["weekly.json", "WEEKLY.JSON", "weekly.json.txt"])
def test_a_form_reads_the_same_however_it_was_saved(tmp_path, encoding, name):
    form = load_form("weekly", card_with(tmp_path, FORM.encode(encoding), name), "en")
    assert (form.id, form.name) == ("weekly", "Zoë’s check")
    assert [(q.id, q.text, q.type) for q in form.questions] == [
        ("q1", "How is the café?", "open"),
        ("q2", "Any falls?", "yes_no"),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{\n"questions": ["A?"\n "B?"]}', "line 3"),
        (b"[" * 100_000, "20 deep"),
        (b" " * 5_000_001, "5 MB"),
        ({"questions": []}, "no questions"),
        ({"questions": ["A?"] * 501}, "limit is 500"),
        ({"questions": ["A?", ""]}, "question 2"),
        ({"questions": [{"text": "A?", "type": "slider"}]}, "question 1: type"),
        ({"questions": [{"text": "A?", "type": "choice"}]}, "two choices"),
        ({"questions": [{"text": "A?", "type": "number", "min": 5, "max": 1}]}, "min is greater"),
        ({"questions": ["A?", {"id": "q1", "text": "B?"}]}, "the id 'q1'"),
        ({"questions": [{"text": {"fr": "A?"}}]}, "patient's language"),
        (["A?"], '"questions"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_form_names_its_file_and_the_cause(tmp_path, content, cause):
    with pytest.raises(BedsideError, match=rf"weekly\.json.*{cause}"):
        load_form("weekly", card_with(tmp_path, content), "en")


def test_an_unknown_id_lists_the_forms_and_is_never_a_path(tmp_path):
    with pytest.raises(BedsideError, match="post-operative, weekly"):
        load_form("../forms/weekly", card_with(tmp_path, b"broken"), "en")
    assert len(load_form("parkinson-short", tmp_path, "en").questions) == 8


def test_settings_in_any_case_with_unused_keys_named(tmp_path, caplog):
    (tmp_path / "Bedside.toml").write_text('[Patient]\nID = 42\nlanguage = "English"\nnmae = "M"', "utf-16")
    patient = load_settings(tmp_path).patient
    assert (patient.id, patient.language) == ("42", "en")
    assert "patient.nmae" in caplog.text


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[patient]\nname = Margaret", "line 2"),
        ('[models]\nprofile = "tiny"', "profile"),
        ('[patient]\nlanguage = "xx"', "language pack"),
    ],
)
def test_broken_settings_name_the_cause(tmp_path, text, cause):
    (tmp_path / "bedside.toml").write_text(text)
    with pytest.raises(BedsideError, match=cause):
        load_settings(tmp_path)
