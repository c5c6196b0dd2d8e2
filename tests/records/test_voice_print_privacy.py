"""The voice print is personal data."""

import asyncio
import io
from contextlib import closing
from datetime import date

import pytest

from appliance.records.store import backups
from appliance.records.store.erasure import erase
from appliance.records.store.records import Records
from appliance.records.store.transfer import take_in, write_backup
from appliance.sound.speaker.voice_print import VOICE_PRINT_STATE_KEY, VoicePrint
from tests.fakes import PACK
from tests.made_up_voices import Bedroom
from tests.residents import files_holding, move_in

HERS, HIS = (Bedroom(seed).know_the_patient().tracker.voice_print for seed in (1, 2))


def keep(data, patient, voice_print):
    with closing(Records(data)) as records:
        asyncio.run(records.save_state(patient, VOICE_PRINT_STATE_KEY, voice_print.model_dump_json()))


def stored(data, patient):
    with closing(Records(data)) as records:
        return VoicePrint.from_json(asyncio.run(records.load_state(patient, VOICE_PRINT_STATE_KEY)))


def a_piece_of(voice_print):
    return voice_print.model_dump_json()[40:100]


@pytest.fixture
def data(tmp_path):
    for patient, voice_print in (("her", HERS), ("him", HIS)):
        move_in(tmp_path / "data", patient, "words")
        keep(tmp_path / "data", patient, voice_print)
    return tmp_path / "data"


def test_a_backup_carries_the_patients_print_and_nobody_elses(data, tmp_path):
    write_backup(data, "her", file := io.BytesIO())
    assert a_piece_of(HIS).encode() not in file.getvalue()
    (tmp_path / "new").mkdir()
    take_in(tmp_path / "new", io.BytesIO(file.getvalue()), "her.backup", PACK)
    assert HERS.usable
    assert stored(tmp_path / "new", "her") == HERS


def test_erasing_leaves_no_byte_of_the_print(data):
    backups.back_up(data, date(2026, 3, 2), keep=7)
    assert len(files_holding(a_piece_of(HERS), data)) == 2
    erase(data, "her", at_bedside=True)
    assert (files_holding(a_piece_of(HERS), data), stored(data, "him")) == ([], HIS)
