"""Data as each release wrote it must open, whole. Add a fixture for every new schema, and never edit an old one."""

import asyncio
from contextlib import closing
from datetime import date
from pathlib import Path

import apsw
import pytest

from appliance.alerts.device_store import DeviceAlertStore
from appliance.dialogue.adaptation.endpointer import Endpointer
from appliance.dialogue.adaptation.manner import Learned
from appliance.records.memory.facts import Facts
from appliance.records.reports.export import write_reports
from appliance.records.store.messages import MessageLog
from appliance.records.store.records import Records
from appliance.records.store.scheduled_events import ScheduledEventLog
from appliance.records.store.talk import TalkLog
from appliance.records.store.tokens import Tokens
from tests.fakes import PACK, outcomes, reports_in, said_by


def restored(schema, folder):
    for dump in (Path(__file__).parents[1] / "fixtures" / f"schema-{schema}").glob("*.sql"):
        with closing(apsw.Connection(str(folder / f"{dump.stem}.db"))) as database:
            database.execute(dump.read_text("utf-8"))
    return folder


@pytest.fixture
def schema_1(tmp_path):
    return restored(1, tmp_path)


def test_records_of_schema_1(schema_1):
    with closing(Records(schema_1)) as records:
        write_reports(asyncio.run(records.latest("p1")), schema_1 / "exports")
        assert Endpointer.model_validate_json(asyncio.run(records.load_state("p1", "patience"))).pauses == [2.0]
    [report] = reports_in(schema_1)
    assert outcomes(report) == [("answered", False), ("answered", 7), ("answered", -1), ("not_asked", None)]
    assert said_by("patient", report["questions"][3]) == ["Help!"]
    assert (report["status"], len(report["traces"])) == ("in_progress", 4)


def test_alerts_of_schema_1(schema_1):
    [alert] = asyncio.run(DeviceAlertStore(schema_1).pending())
    assert (alert.kind, alert.severity, alert.state) == ("help", "emergency", "raised")


def test_everything_of_schema_2(tmp_path):
    async def check(records):
        database, day = records.database, date(2026, 12, 26)
        for interview_id in await records.interview_ids():
            write_reports(await records.load(interview_id), tmp_path / "exports")
        assert "Anna visits" in (await Facts(database, "p1", PACK).recall("Who visits?"))[0].text
        assert Learned.model_validate_json(await records.load_state("p1", "manner")).style.pace == "normal"
        assert [each.reply for each in await ScheduledEventLog(database, "p1").between(day, day)] == ["Yes."]
        assert (await MessageLog(database, "p1").latest(1))[0].spoken_at
        assert "at four" in (await TalkLog(database, "p1").traces(1))[0]["reply"]
        assert {token.patient_id for token in await Tokens(database).all()} == {"p1", "ida", "jean"}
        assert [alert.state for alert in await DeviceAlertStore(tmp_path).pending()] == ["acknowledged"]

    with closing(Records(restored(2, tmp_path))) as records:
        asyncio.run(check(records))
    [first, *others] = reports_in(tmp_path)
    assert (outcomes(first), len(others)) == ([("answered", False), ("answered", 3), ("answered", None)], 3)
