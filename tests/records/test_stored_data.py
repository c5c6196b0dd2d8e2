"""Data as each release wrote it must open, whole. Add a fixture for every new schema, and never edit an old one."""

import asyncio
import json
from contextlib import closing
from datetime import date
from operator import itemgetter
from pathlib import Path

import apsw
import pytest

from appliance.alerts.device_store import DeviceAlertStore
from appliance.dialogue.adaptation.endpointer import Endpointer
from appliance.dialogue.adaptation.manner import Learned
from appliance.records.memory.facts import Facts
from appliance.records.reports.document import document
from appliance.records.reports.export import write_reports
from appliance.records.store.backups import back_up
from appliance.records.store.messages import MessageLog
from appliance.records.store.records import Records
from appliance.records.store.scheduled_events import ScheduledEventLog
from appliance.records.store.talk import TalkLog
from appliance.records.store.tokens import Tokens
from appliance.records.timeline import timeline
from tests.fakes import PACK, outcomes, reports_in, said_by
from tests.household import alerts_in, at_home
from tests.residents import files_holding, query

FIXTURES = Path(__file__).parents[1] / "fixtures"


def restored(schema, folder):
    for dump in (FIXTURES / f"schema-{schema}").glob("*.sql"):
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
        assert [each.reply.words for each in await ScheduledEventLog(database, "p1").between(day, day)] == ["Yes."]
        assert (await MessageLog(database, "p1").latest(1))[0].spoken_at
        assert "at four" in (await TalkLog(database, "p1").traces(1))[0]["reply"]
        assert {token.patient_id for token in await Tokens(database).all()} == {"p1", "ida", "jean"}
        assert [alert.state for alert in await DeviceAlertStore(tmp_path).pending()] == ["acknowledged"]

    with closing(Records(restored(2, tmp_path))) as records:
        asyncio.run(check(records))
    [first, *others] = reports_in(tmp_path)
    assert (outcomes(first), len(others)) == ([("answered", False), ("answered", 3), ("answered", None)], 3)


def test_schema_3_shows_all_that_it_showed_and_to_the_same_people(tmp_path):
    """`as-shown.json` is what that release made of the same records."""
    before = json.loads((FIXTURES / "schema-3" / "as-shown.json").read_text("utf-8"))

    async def check(records):
        for viewer, entries in before["timeline"].items():
            now = [entry.model_dump(mode="json") for entry in await timeline(records, "p1", None, None, viewer)]
            for entry in (*now, *entries):  # A reminder's time is in this machine's zone.
                entry["at"] = None if entry["kind"] == "medicine" else entry["at"]
                if entry["kind"] == "interview":  # Its "no fall" is now flagged, as one had been told that morning.
                    entry["details"] = {key: entry["details"][key] for key in ("answered", "total")}
            assert sorted(now, key=itemgetter("key")) == sorted(entries, key=itemgetter("key"))
        report = document(await records.latest("p1"))
        for question in report["questions"]:
            del question["words"], question["findings"], question["self_harm"]
        assert report == before["interview"]
        assert await TalkLog(records.database, "p1").traces(99) == before["talk"]
        assert [[fact.text, fact.quote] for fact in await Facts(records.database, "p1", PACK).all()] == before["facts"]

    with closing(Records(restored(3, tmp_path))) as records:
        asyncio.run(check(records))
    assert query(tmp_path, "SELECT audience FROM utterances WHERE words LIKE '%hit me%'") == ["Paul"]
    assert query(tmp_path, "SELECT count(*) FROM utterances WHERE words LIKE '%toe is numb%'") == [1]


def test_what_schema_3_left_undecided_is_passed_on_and_its_words_can_be_forgotten(tmp_path, no_crash):
    left = {"key": "left", "at": "2026-03-02T10:06:00Z", "kind": "concern", "words": "My tablets are running out."}
    left |= {"details": {"concern": "medicine"}, "only": None, "confidential": False, "undecided": True}
    with closing(apsw.Connection(str(restored(3, tmp_path) / "bedside.db"))) as database:
        database.execute("INSERT INTO events VALUES ('p1', 'left', ?, 'concern', ?)", (left["at"], json.dumps(left)))
    back_up(tmp_path, date(2026, 3, 2), 7)

    async def scene(home):
        await asyncio.sleep(1)
        assert "medicine" in [alert.about for alert in alerts_in(home.anna)]
        assert "ferns" in await home.say("What are my reminders?")
        assert await home.say("Forget about my bees.") == PACK.talk.phrases["forgotten"][0]
        assert await home.say("Forget about the seamstress.") == PACK.talk.phrases["forgotten"][0]

    at_home(tmp_path, scene)
    assert files_holding("bees", tmp_path) == files_holding("seamstress", tmp_path) == []
    assert b"more milk" not in (tmp_path / "alerts.db").read_bytes()
    assert query(tmp_path, "SELECT text FROM facts") == ["My daughter Anna visits on Sundays."]
