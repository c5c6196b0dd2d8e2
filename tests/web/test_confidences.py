"""Which tokens read what the patient meant for one caregiver alone."""

import asyncio
from contextlib import closing

import pytest
from typer.testing import CliRunner

from appliance.app.cli.token import token as token_commands
from appliance.dialogue.skills.messages import Messages
from appliance.domain.alert import AlertKind, Audience, Severity
from appliance.domain.turn import UserTurn
from appliance.domain.utterance import Utterance
from appliance.records.store.events import EventKind
from appliance.records.store.queries import rows
from appliance.records.store.records import Records
from appliance.records.store.tokens import digest
from tests.fakes import channel_to, run_virtual, virtual_now
from tests.web.in_process import started

pytestmark = pytest.mark.usefixtures("no_crash")

SECRET = "a long enough secret"
CAREGIVERS = [{"name": "Anna"}, {"name": "Ben"}]
CONFIDED = {"alert": "Quillfeather", "event": "Marmaduke", "message": "Thistledown", "reply": "Periwinkle"}
ROUTES = ("alerts", "timeline", "messages", "talk", "memory", "interviews", "status", "schedule")


@pytest.fixture
def on_device(tmp_path):
    def run(*arguments):
        (tmp_path / "card").mkdir(exist_ok=True)
        places = ["--card", str(tmp_path / "card"), "--data", str(tmp_path)]
        return CliRunner().invoke(token_commands, [*arguments, *places], catch_exceptions=False).stdout.strip()

    return run


def reply(words, to):
    return Utterance(words, virtual_now(), words, audience=to)


def after_confiding(data, scene, secret=SECRET):
    async def run():
        card = {"web": {"secret": secret}, "caregivers": CAREGIVERS, "alerts": {"share_words": True}}
        async with started(data, virtual_now, **card) as device:
            session, annas = device.services.session, {"only": "Anna", "confidential": True}
            patient, messages, channel = session.patient, session.skill(Messages), channel_to(session)
            for line in (f"Tell Anna I need my {CONFIDED['message']}.", "Yes."):
                await channel.say(line)
            await patient.note(patient.event(EventKind.NOTE, UserTurn(CONFIDED["event"])).model_copy(update=annas))
            await session.screening.manager.call(
                AlertKind.CONCERN, Severity.ROUTINE, words=CONFIDED["alert"], audience=Audience(**annas)
            )
            await messages.log.note_reply(
                await messages.send("Anna", "Well?", signed=True), reply(CONFIDED["reply"], "Anna")
            )
            await patient.learn()
            await scene(device)

    run_virtual(run())


async def read_by(device, token):
    async with device.client(token) as client:
        assert (await client.get("/me")).is_success
        seen = "".join([(await client.get(f"/{route}")).text for route in ROUTES])
    return {kind for kind, words in CONFIDED.items() if words in seen}


async def issued(device, issuer, **wanted):
    async with device.client(issuer) as client:
        response = await client.post("/tokens", json=wanted)
    assert response.status_code == 201
    return response.json()


@pytest.mark.parametrize("issuer", ["secret", "nobody", "Ben"])
def test_a_token_reads_no_more_than_its_issuer(tmp_path, on_device, issuer):
    credential = {"secret": SECRET, "nobody": None, "Ben": on_device("issue", "Ben")}[issuer]

    async def scene(device):
        first = await issued(device, credential, name="Anna")
        second = await issued(device, first["token"], name=" anna")
        patients = await issued(device, credential, name="Anna", patient="p1")
        for token in (first, second, patients):
            assert (await read_by(device, token["token"]), token["reads_confidences"]) == (set(), False)
        async with device.client(first["token"]) as client:
            me = (await client.get("/me")).json()
            assert (me["name"], me["reads_confidences"]) == ("Anna", False)
            assert (await client.post("/messages", json={"text": "Hello."})).json()["sender"] == "Anna"
            [confidential] = [
                id_ for id_, each in device.services.alerts.manager.active_alerts.items() if not each.alert.is_for("")
            ]
            assert (await client.post(f"/alerts/{confidential}/acknowledge")).status_code == 404

    after_confiding(tmp_path, scene, "" if issuer == "nobody" else SECRET)


def test_her_own_token_passes_it_on_but_revoking_hers_gains_nothing(tmp_path, on_device):
    annas = on_device("issue", "Anna")

    async def scene(device):
        tablet = await issued(device, annas, name="ANNA")
        assert tablet["reads_confidences"]
        assert await read_by(device, annas) == await read_by(device, tablet["token"]) == set(CONFIDED)
        assert not (await issued(device, annas, name="Ben"))["reads_confidences"]
        assert await read_by(device, (await issued(device, annas, name="Anna", patient="p1"))["token"]) == set()
        async with device.client(SECRET) as client:
            assert (await client.delete(f"/tokens/{tablet['id']}")).status_code == 204
        assert await read_by(device, (await issued(device, SECRET, name="ANNA"))["token"]) == set()

    after_confiding(tmp_path, scene)
    listed = [line.split("\t") for line in on_device("list").splitlines()]
    assert [line[5] for line in listed] == ["reads confidences", *["no confidences"] * 3]
    on_device("revoke", listed[-1][0])
    assert len(on_device("list").splitlines()) == 3


def test_a_token_of_an_earlier_release_reads_what_it_did(tmp_path):
    query = "INSERT INTO tokens (id, digest, name, language, issued_at) VALUES ('0a1b2c3d', ?, 'Anna', 'en', '2026')"
    with closing(Records(tmp_path)) as records:
        asyncio.run(rows(records.database, query, digest("old")))

    async def scene(device):
        assert await read_by(device, "old") == set(CONFIDED)

    after_confiding(tmp_path, scene)


@pytest.mark.parametrize("has_token", [True, False])
@pytest.mark.parametrize(("name", "is_anothers"), [("anna", True), ("Zoe", True), ("The nurse", False)])
def test_writing_in_anothers_name_does_not_show_the_reply(tmp_path, on_device, name, is_anothers, has_token):
    on_device("issue", "Zoe")

    async def scene(device):
        log = device.services.session.skill(Messages).log
        async with device.client((await issued(device, SECRET, name=name))["token"] if has_token else SECRET) as client:
            await client.post("/messages", json={"text": "Is all well?", "by": name, "key": "1"})
            await log.note_reply(await log.of_post("page 1"), reply("Not really.", name))
            assert (await client.get("/messages")).json()[0]["reply"] == (None if is_anothers else "Not really.")
        assert (await log.of_post("page 1")).reply_for(name) == "Not really."

    after_confiding(tmp_path, scene)
