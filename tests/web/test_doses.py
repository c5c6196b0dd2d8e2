"""The dose record under /api, and `bedside doses` beside it."""

import asyncio
import json

import pytest

from appliance.app.cli import doses as command
from tests.dialogue.test_doses import MANY
from tests.fakes import channel_to, run_virtual, virtual_now
from tests.web.in_process import started

pytestmark = pytest.mark.usefixtures("no_crash")

ELEVEN = "2026-03-02T11:00:00"


def at_ten_past_twelve(data, scene):
    """The device has run since 10:00, and could speak no reminder."""

    async def run():
        async with started(data, virtual_now, **MANY) as device, device.client() as page:
            await asyncio.sleep(130 * 60)
            return await scene(device, page)

    return run_virtual(run())


def test_a_caregiver_adds_and_corrects_under_their_name_and_the_command_shows_the_same(tmp_path, capsys):
    async def scene(device, page):
        token = (await page.post("/tokens", json={"name": "Anna"})).json()["token"]
        chat = channel_to(device.services.session)
        await chat.say("I took my Sinemet at ten past eleven")
        told, due = (await page.get("/doses")).json()
        assert (told["words"], due["medicine"], due["state"]) == (
            "I took my Sinemet at ten past eleven",
            "Aspirin",
            "unspoken",
        )
        async with device.client(token) as anna:
            for edit in (
                {"key": told["key"], "taken_at": "2026-03-02T11:30", "by": "Paul"},
                {"key": due["key"], "taken": False},
                *[{"medicine": "paracetamol", "taken_at": "2026-03-02T12:45+01:00"}] * 2,
                {"medicine": "Sinemet", "taken_at": "2026-03-02T07:05"},
                {"medicine": "Sinemet", "taken_at": "2026-03-02T12:00", "mistake": "double"},
            ):
                assert (await anna.post("/doses", json=edit)).status_code == 200
        assert "taken at 11:30" in (await chat.say("Have I had my eleven o'clock Sinemet?")).reply
        return (await page.get("/doses")).json()

    listed = at_ten_past_twelve(tmp_path, scene)[::-1]
    assert [(each["medicine"], each["state"], each["mistake"], each["by"]) for each in listed] == [
        ("Sinemet", "taken", None, "Anna"),
        ("Aspirin", "not_taken", None, "Anna"),
        ("Sinemet", "taken", None, "Anna"),
        ("Paracetamol", "taken", None, "Anna"),
        ("Sinemet", "taken", "double", "Anna"),
    ]
    assert [(each["taken_at"], each["by"]) for each in listed[2]["earlier"]] == [("2026-03-02T11:10:00", None)]
    (card := tmp_path / "card").mkdir()
    (card / "bedside.toml").write_text('[patient]\nid = "p1"\n')
    command.doses(as_json=True, card=card, data=tmp_path)
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert lines[1:3] == [
        {"medicine": "Aspirin", "due_at": ELEVEN, "taken_at": None, "told_at": None},
        {"medicine": "Sinemet", "due_at": ELEVEN, "taken_at": "2026-03-02T11:30:00", "told_at": "2026-03-02T12:10:00"},
    ]
    command.doses(card=card, data=tmp_path)
    assert capsys.readouterr().out.endswith("outside the schedule, taken 12:00, told 12:10 by Anna, DOUBLE DOSE\n")


def test_what_is_in_doubt_is_refused_with_its_cause_and_a_patients_token_only_reads(tmp_path):
    good = {"medicine": "Sinemet", "taken_at": ELEVEN, "by": "Anna"}
    refused = {
        "under a name": {"by": None},
        "still to come": {"taken_at": "2026-03-02T15:00"},
        "400 days": {"taken_at": "0001-01-01T00:00+05:00"},
        "not on the card": {"medicine": "Sinemax"},
        "when it was taken": {"taken_at": None},
        "on record already": {"taken_at": "2026-03-02T11:45"},
        "Look again": {"key": "gone"},
    }

    async def scene(device, page):
        assert (await page.post("/doses", json=good)).json()["due_at"] == ELEVEN
        for cause, edit in refused.items():
            assert cause in (await page.post("/doses", json=good | edit)).json()["detail"]
        token = (await page.post("/tokens", json={"name": "Rita", "patient": "rita"})).json()["token"]
        async with device.client(token) as rita:
            assert ((await rita.get("/doses")).json(), (await rita.post("/doses", json=good)).status_code) == ([], 403)
        return (await page.get("/doses")).json()

    assert len(at_ten_past_twelve(tmp_path, scene)) == 2


def test_a_medicine_is_changed_on_the_page_and_the_change_is_dated_and_signed(tmp_path):
    async def scene(_, page):
        key = (await page.get("/schedule")).json()["entries"][0]["key"]
        wrong = await page.post("/schedule", json={"key": key, "reminder": {"text": "Tea", "times": ["15:00"]}})
        edit = {"key": key, "medicine": {"name": "Sinemet", "amount": "2 tablets", "times": ["16:00"]}, "by": "Anna"}
        due = (await page.post("/schedule", json=edit)).json()["due"][0]
        assert (wrong.status_code, due["at"], due["reminder"]) == (422, "2026-03-02T12:00:00", "Have a drink.")
        return (await page.get("/medicines")).json()["changes"]

    [change] = at_ten_past_twelve(tmp_path, scene)
    assert (change["at"][11:16], change["by"], change["after"][0]["times"]) == ("12:10", "Anna", ["16:00:00"])
