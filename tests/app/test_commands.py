"""The commands as a user runs them, with the real models."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import soundfile
from bench.subject import BEDSIDE, write_card

from tests.fakes import FALLS, PAIN, outcomes, reports_in
from tests.sound.test_hearing import YOUNG_MAN

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


@pytest.fixture
def places(tmp_path):
    return ["--card", str(write_card(tmp_path / "card", [FALLS, PAIN])), "--data", str(tmp_path)]


def bedside(*arguments, typed="", **environment):
    command = [*BEDSIDE, *map(str, arguments)]
    return subprocess.run(
        command, input=typed, capture_output=True, text=True, env=os.environ | environment, timeout=400
    )


def lines_of(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def assert_refused(result, cause):
    [line] = result.stderr.splitlines()
    assert result.returncode == 1
    assert cause in line


def test_chat_holds_its_folder_and_resumes_after_a_kill(tmp_path, places, monkeypatch):
    monkeypatch.setenv("BEDSIDE_MODELS", str(tmp_path / "none"))
    chat = ["chat", "--form", "bench", "--json", *places]
    with subprocess.Popen([*BEDSIDE, *chat], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as first:
        assert json.loads(first.stdout.readline())["question"] == "q1"
        print("No.", file=first.stdin, flush=True)
        assert json.loads(first.stdout.readline())["question"] == "q2"
        assert_refused(bedside(*chat), "already running")
        assert bedside("export", *places).returncode == 0
        assert reports_in(tmp_path)[0]["status"] == "in_progress"
        first.kill()
    replies = lines_of(bedside(*chat, typed="Seven.\n"))
    assert [(reply["question"], reply["done"]) for reply in replies] == [("q2", False), (None, True)]
    assert [outcomes(report) for report in reports_in(tmp_path)] == [[("answered", False), ("answered", 7)]]


def test_chat_completes_with_no_models_at_all(tmp_path, places):
    result = bedside("chat", "--form", "bench", *places, typed="yes\n3\n", BEDSIDE_MODELS=str(tmp_path / "none"))
    assert "bedside models" in result.stderr
    assert outcomes(reports_in(tmp_path)[0]) == [("answered", True), ("answered", 3)]


def test_bad_input_gets_one_line(tmp_path, places):
    (tmp_path / "file").touch()
    assert_refused(bedside("run", "--form", "nope", *places), "no form 'nope'")
    assert_refused(bedside("chat", "--data", tmp_path / "file" / "data"), "Cannot write to the data folder")
    assert_refused(bedside("chat", "--card", tmp_path / "nowhere"), "nowhere")
    assert_refused(bedside("transcribe", YOUNG_MAN, BEDSIDE_MODELS=str(tmp_path / "none")), "whisper-small is missing")
    card = write_card(tmp_path / "deaf", [FALLS], '[audio]\nmicrophone = "no such card"')
    assert_refused(bedside("run", "--card", card, "--data", tmp_path), "No sound card")


def test_understand_gives_a_line_for_each(places):
    typed = "\n".join([json.dumps({"lang": "en", "text": "Not once.", "question": FALLS}), "{", '{"text": "Not now."}'])
    first, broken, last = lines_of(bedside("understand", *places, typed=typed))
    assert first.items() >= {"route": "answer", "urgency": "none", "affect": "calm", "value": False}.items()
    assert ("error" in broken, last["route"]) == (True, "stop")


def test_transcribe_gives_a_line_for_each(tmp_path):
    soundfile.write(tmp_path / "silent.wav", [0.0] * 8000, 8000)
    (tmp_path / "text.wav").write_text("hello")
    speech, broken, silent = lines_of(bedside("transcribe", YOUNG_MAN, tmp_path / "text.wav", tmp_path / "silent.wav"))
    assert "young man" in speech["text"]
    assert ("not a sound file" in broken["error"], silent["text"]) == (True, "")


@pytest.mark.alone
def test_the_demo_holds_a_whole_interview_from_a_built_wheel(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    result = bedside("demo", "--data", tmp_path, PYTHONPATH=str(tmp_path / "site"), HF_HUB_OFFLINE="1")
    assert result.returncode == 0 and "Traceback" not in result.stderr, result.stderr
    [report] = reports_in(tmp_path)
    assert report["status"] == "completed"
    assert [status for status, _ in outcomes(report)].count("answered") >= 0.8 * len(report["questions"])
    assert any(call["output"] for trace in report["traces"] for call in trace["calls"])
    assert soundfile.info(next(tmp_path.glob("exports/*/conversation.wav"))).duration > 60
    assert next(tmp_path.glob("exports/*/conversation.pdf")).read_bytes().startswith(b"%PDF")
