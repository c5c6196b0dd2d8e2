"""What is refused or forgotten is gone from every file, and nothing is said to be done that is not."""

import asyncio
import io
from contextlib import closing
from datetime import date

import apsw
import pytest
from pypdf import PdfReader

from appliance.card.settings import Settings
from appliance.card.upkeep import Storage
from appliance.records.store.backups import back_up, recover
from appliance.records.store.retention import prune
from appliance.records.store.transfer import take_in, write_backup
from tests.fakes import FALLS, PACK, SLEEP, channel_to, form_of, outcomes, reports_in
from tests.household import alerts_in, at_home, disk_full
from tests.residents import files_holding, query

pytestmark = pytest.mark.usefixtures("no_crash")

SHARED = {"alerts": {"share_words": True}}
FALL, TODAY = "I had a fall by the greenhouse yesterday.", date(2026, 3, 2)


def held(words, *folders):
    """Also by a PDF, whose text is compressed."""
    pdfs = [path for folder in folders for path in folder.rglob("*.pdf")]
    in_text = [path for path in pdfs if words in " ".join(page.extract_text() for page in PdfReader(path).pages)]
    return files_holding(words, *folders) + in_text


def test_each_utterance_is_stored_once(tmp_path):
    lines = ("I need the toilet.", "Make a note for the doctor that my toe is numb.", "Tell Paul the parcel came.")

    async def scene(home):
        for line in (*lines, "Yes."):
            await home.say(line)

    at_home(tmp_path, scene, SHARED)
    tables = query(tmp_path, "SELECT name FROM sqlite_schema WHERE type = 'table'")
    everything = str([query(tmp_path, f"SELECT * FROM {table}") for table in tables])
    assert [everything.count(words) for words in ("need the toilet", "toe is numb", "parcel came")] == [1, 1, 1]


def test_a_delivered_message_leaves_the_alerts_at_once_and_the_records_with_the_talk(tmp_path):
    async def scene(home):
        await home.say("Tell Paul the parcel came.")
        await home.say("Yes.")
        await asyncio.sleep(60)
        assert not any(path.name.startswith("alerts") for path in files_holding("parcel came", tmp_path))

    at_home(tmp_path, scene)
    prune(tmp_path, Storage(), date(2026, 4, 3))
    assert files_holding("parcel came", tmp_path) == []


def test_retention_keeps_the_words_of_an_answer_a_concern_and_its_reply(tmp_path):
    async def scene(home):
        for line in ("Like a log, all night through.", FALL, "No, only my pride.", "Yes."):
            await home.confide(line)

    at_home(tmp_path, scene, None, [SLEEP, FALLS])
    before = query(tmp_path, "SELECT words FROM utterances")
    prune(tmp_path, Storage(), date(2026, 12, 1))
    assert "No, only my pride." in before
    assert query(tmp_path, "SELECT words FROM utterances") == before


@pytest.mark.parametrize("replies", [[], ["No."], ["No.", "Yes."]])
def test_forget_that_takes_the_concern_and_no_unrelated_fact(tmp_path, replies):
    async def scene(home):
        for line in ("My son lives in Hull.", FALL, *replies):
            await home.confide(line)
        reply = await home.say("Forget that.")
        assert reply == home.says("forgotten_but_told" if "Yes." in replies else "kept_private")
        await asyncio.sleep(600)
        assert bool(home.anna.sent) == ("Yes." in replies)
        assert files_holding("greenhouse", tmp_path) == []
        assert "Hull" in await home.say("What do you know about me?")

    at_home(tmp_path, scene, SHARED)


def test_forget_that_after_a_restart_still_means_the_last_thing(tmp_path):
    async def scene(home):
        for line in ("My son lives in Hull.", FALL, "No.", "Yes."):
            await home.confide(line)

    at_home(tmp_path, scene, SHARED)
    at_home(tmp_path, lambda home: home.say("Forget that."), SHARED)
    assert (files_holding("greenhouse", tmp_path), query(tmp_path, "SELECT count(*) FROM facts")) == ([], [1])


def test_a_wrong_dose_stays_passed_on_and_on_record_when_its_words_are_forgotten(tmp_path):
    async def scene(home):
        for line in ("I took my tablets twice by the greenhouse.", "Much as usual."):
            await home.confide(line)
        assert await home.say("Forget that.") == home.says("forgotten_but_told")
        assert [(entry.about, entry.words, entry.state) for entry in await home.timeline()] == [
            ("medicine", "", "raised"),
            ("", "", ""),  # The dose itself.
        ]

    at_home(tmp_path, scene, SHARED)
    assert files_holding("greenhouse", tmp_path) == []


def test_one_fact_goes_and_another_from_the_same_breath_stays(tmp_path):
    async def scene(home):
        await home.say("My son lives in Hull. My dog is called Biscuit.")
        await home.say("Remind me at 6 pm to water the ferns.")
        await home.say("Yes.")
        await home.say("Forget that.")
        await home.say("Forget about my dog.")
        assert await home.say("What are my reminders?") == home.says("no_reminders")

    at_home(tmp_path, scene)
    assert query(tmp_path, "SELECT text FROM facts") == ["My son lives in Hull."]
    assert files_holding("Biscuit", tmp_path) == files_holding("ferns", tmp_path) == []


def test_it_goes_from_the_reports_the_card_and_the_backups_and_no_backup_brings_it_back(tmp_path):
    data, card, carried = tmp_path / "data", tmp_path / "card", io.BytesIO()
    for folder in (data, card):
        folder.mkdir()

    async def scene(home):
        for line in ("I keep bees at the bottom of the garden, and I love them.", "No."):
            await home.say(line)
        back_up(data, TODAY, 7)
        write_backup(data, "p1", carried)
        assert {path.suffix for path in held("bees", card)} == {".json", ".pdf", ".csv"}
        home.channel = channel_to(home.session)
        assert await home.say("Forget about my bees.") == home.says("forgotten")
        assert held("bees", data, card) == []

    at_home(data, scene, {"reports": {"copy_to_card": True}}, ["What do you enjoy?", FALLS], card=card)
    assert outcomes(reports_in(data)[0]) == [("answered", None), ("answered", False)]
    (data / "bedside.db").unlink()
    recover(data)
    take_in(data, io.BytesIO(carried.getvalue()), "a backup", PACK)
    assert held("bees", data, card) == []


@pytest.mark.parametrize(
    "lines",
    [
        ["Make a note for the doctor that my toe is numb."],
        ["I've just taken my tablet."],
        ["I'm off."],
        ["Remind me at 6 pm to water the ferns."],
        ["Forget that."],
        ["Forget everything you know.", "Yes."],
        ["Learn my voice again.", "Yes."],
    ],
)
def test_on_a_full_disk_nothing_is_said_to_be_done(tmp_path, lines):
    async def scene(home):
        await home.say("My son lives in Hull.")
        with disk_full(home):
            assert [await home.say(line) for line in lines][-1] == home.says("not_saved")
        assert await home.say("What are my reminders?") == home.says("no_reminders")

    at_home(tmp_path, scene)


def test_on_a_full_disk_a_reminder_is_not_confirmed_and_an_answer_is_not_said_to_be_noted(tmp_path):
    async def scene(home):
        await asyncio.sleep(61)
        await home.speak_first()
        with disk_full(home):
            assert await home.say("Yes.") == home.says("not_saved")
            assert home.patient.agenda.unconfirmed()
            home.channel = channel_to(home.session, home.session.interviews.start(form_of(*[FALLS] * 5)))
            said = [(await home.channel.begin()).reply, *[await home.say("No.") for _ in range(4)]]
        assert " ".join(said).count(home.says("not_saved_yet")) == 1
        assert "noted" not in " ".join(said)

    at_home(tmp_path, scene, {"schedule": [{"reminder": "Time for your tablets.", "at": "10:01"}]})
    assert outcomes(reports_in(tmp_path)[0])[:4] == [("answered", False)] * 4


def test_a_refusal_on_a_full_disk_holds_after_the_restart(tmp_path):
    async def scene(home):
        await home.confide(FALL)
        home.patient.records.database._connection.pragma("query_only", True)
        assert await home.say("Please don't tell anyone.") == home.says("not_told_nor_deleted")

    at_home(tmp_path, scene)
    assert files_holding("greenhouse", tmp_path)
    assert at_home(tmp_path, lambda _: asyncio.sleep(600)).anna.sent == []
    assert files_holding("greenhouse", tmp_path) == list(tmp_path.glob("refused*")) == []


@pytest.mark.parametrize("rubbish", ["{", "[]", '{"at": 7}', '"2026-03-02T08:00+05:00"'])
def test_no_unreadable_row_stops_a_call_or_the_talk_and_a_caregiver_is_told(tmp_path, rubbish):
    settings = {"schedule": [{"reminder": "Time for your tablets.", "at": "10:01"}], "companion": {"starts_talk": True}}

    async def fill(home):
        await home.say("No.")
        home.channel = channel_to(home.session)
        await asyncio.sleep(61)
        await home.speak_first()
        for line in ("Yes.", "My son lives in Hull.", "Remind me at 6 pm to water the ferns.", "Be quiet.", FALL):
            await home.confide(line)

    async def scene(home):
        assert "o'clock" in await home.say("What time is it?")
        assert await home.say("Forget that.") != home.says("cannot_now")
        await home.timeline()
        assert await home.session.interviews.unfinished() is None
        assert await home.say("Help me!") == "I'm calling Anna."
        assert "records" in [alert.fault for alert in alerts_in(home.anna)]

    at_home(tmp_path, fill, settings, [FALLS, SLEEP])
    columns = {"interviews": "progress", "exchanges": "trace"}
    with closing(apsw.Connection(str(tmp_path / "bedside.db"))) as db:
        for table in ("interviews", "exchanges", "turns", "traces", "states", "events", "occasions"):
            db.execute(f"UPDATE {table} SET {columns.get(table, 'content')} = ?", (rubbish,))
    at_home(tmp_path, scene, Settings.model_validate(settings))
