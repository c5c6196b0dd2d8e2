"""`[[medicines]]`, as people type it."""

import pytest

from appliance.app.daemon.checking import check_card
from appliance.app.daemon.status import status_text
from appliance.card.schedule.medicines import as_medicine
from tests.card.test_timetable import read

CLEAN = '[[medicines]]\nname = "Sinemet"\nstrength = "25/100 mg"\namount = "1 tablet"\nat = ["7am", "7pm"]\n'
AS_NEEDED = '[[medicines]]\nname = "Paracetamol"\nas_needed = true\n'


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ('[Medicine]\nName = " Sinemet "\nStrength = "25/100  mg"\nDose = "1 tablet"\nTimes = "7am and 7 pm"\n', CLEAN),
        ('[[medications]]\nnom = "Sinemet"\ndosage = "25/100 mg"\nmenge = "1 tablet"\nheures = "7h, 19h"\n', CLEAN),
        ('[[medicines]]\nname = "Paracetamol"\nat = "When needed"\n', AS_NEEDED),
        ('[[medicines]]\nname = "Paracetamol"\nPRN = "yes"\nmax = "every 4 hours"\n', AS_NEEDED),
    ],
)
def test_a_medicine_as_it_is_typed_is_the_clean_one(typed, clean):
    assert [*map(as_medicine, read(typed)[0].medicines)] == [*map(as_medicine, read(clean)[0].medicines)] != []


@pytest.mark.parametrize(
    "lines",
    ['at = "2:00"', "", 'amount = "1 tablet twice a day"', 'at = "8am"\nas_needed = true', 'at = "8am"\ndyas = "Mon"'],
)
def test_a_medicine_in_doubt_is_held_and_reported_and_the_others_are_given(tmp_path, lines):
    (tmp_path / "bedside.toml").write_text(f'{CLEAN}[[medicines]]\nname = "Aspirin"\n{lines}\n{AS_NEEDED}')
    findings = check_card(tmp_path)
    [problem] = [each for each in findings.problems if not each.warning]
    assert (problem.line in (6, 8), "held" in problem.message) == (True, True)
    status = status_text(findings)
    assert 'HELD until its problem is put right: medicine "Aspirin"' in status.replace("'", '"')
    assert "  19:00 medicine Sinemet 25/100 mg, 1 tablet" in status
    assert "As needed: medicine Paracetamol" in status


def test_an_old_reminder_left_beside_its_medicine_draws_a_warning(tmp_path):
    (tmp_path / "bedside.toml").write_text(f'{CLEAN}[[schedule]]\nreminder = "Take your tablets."\nat = "7am"\n')
    assert [each.line for each in check_card(tmp_path).problems if "another dose" in each.message] == [7]
