"""`bedside simulate`, and that its checks can fail."""

import pytest

from appliance.app.simulation.checks import Run, checks_of, coherence
from appliance.app.simulation.transports import Cue
from tests.app.test_commands import assert_refused, bedside
from tests.fakes import PACK, FakeLlm, reports_in, run_virtual


def test_every_persona_the_frame_and_the_memory_pass_with_no_model(tmp_path):
    result = bedside("simulate", "--fake", "--data", tmp_path, BEDSIDE_MODELS=str(tmp_path / "none"))
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count("PASS") == 7 * 5 + 3 + 6
    assert {report["patient"]["id"] for report in reports_in(tmp_path)} == {"bedside-simulate"}


def test_an_unknown_persona_names_the_nearest():
    assert_refused(bedside("simulate", "forgetfull"), "forgetful")


def run_of(replies, turns=(), status="completed"):
    questions = [{"id": id_, "text": f"{id_}?", "status": "answered", "turns": turns} for id_ in ("A", "B")]
    cues = [Cue(reply, question, question is None, None) for reply, question in replies]
    return Run(cues, ["Fine."] * (len(cues) - 1), {"status": status, "questions": questions}, cut=False)


GOOD = [("Hello. A?", "A"), ("Thanks. B?", "B"), ("Goodbye.", None)]


@pytest.mark.parametrize(
    ("run", "failing"),
    [
        (run_of(GOOD), []),
        (run_of(GOOD, status="in_progress"), ["ends"]),
        (run_of([GOOD[0], ("Thanks. And the other?", "B"), GOOD[2]]), ["coverage"]),
        (run_of([*GOOD[:2], ("Right. A?", "A"), GOOD[2]]), ["duplicates"]),
        (run_of([("I see. A?", "A"), ("I see. B?", "B"), ("I see. Goodbye.", None)]), ["openers"]),
        (run_of(GOOD, [{"speaker": "device", "role": "follow_up", "text": "Is it a headache?"}]), ["neutrality"]),
        (run_of(GOOD, [{"speaker": "device", "role": "acknowledge", "text": "You should rest."}]), ["neutrality"]),
    ],
)
def test_each_check_finds_its_fault(run, failing):
    assert [check.name for check in checks_of(run, PACK) if check.faults] == failing


@pytest.mark.parametrize(("verdict", "faults"), [('{"coherent": true}', 0), ('{"coherent": false}', 2), ("Maybe", 2)])
def test_the_judges_verdicts_count(verdict, faults):
    assert len(run_virtual(coherence(run_of(GOOD), PACK, FakeLlm(verdict))).faults) == faults
