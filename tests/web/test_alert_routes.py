"""An alert on the API: the patient's words, "I can't come", and one that a push links to."""

import asyncio

import pytest

from appliance.domain.alert import AlertKind, Audience, Fault, Severity
from tests.fakes import channel_to, run_virtual, virtual_now
from tests.web.in_process import started

pytestmark = pytest.mark.usefixtures("no_crash")

CRY = "Help, I've fallen by the wardrobe."
CAREGIVERS = [{"name": "Anna"}, {"name": "Ben", "near": True}]


def on_the_api(data, scene, **card):
    async def run():
        async with started(data, virtual_now, caregivers=CAREGIVERS, **card) as device, device.client() as client:
            await scene(client, device.services.session)

    run_virtual(run())


def test_it_shows_the_words_and_takes_each_kind_of_answer(tmp_path):
    async def scene(client, session):
        await channel_to(session).say(CRY)
        [alert] = (await client.get("/alerts")).json()["alerts"]
        assert (alert["about"], alert["words"], alert["can_decline"], alert["can_talk"]) == ("fall", CRY, True, False)
        for by, verb, state, not_coming in (
            ("Anna", "acknowledge", "raised", ["far"]),
            ("Ben", "acknowledge", "acknowledged", ["far"]),
            ("Ben", "decline", "raised", ["far", "declined"]),
        ):
            now = (await client.post(f"/alerts/{alert['id']}/{verb}", json={"by": by})).json()
            assert (now["state"], [each["reason"] for each in now["not_coming"]]) == (state, not_coming)

    on_the_api(tmp_path, scene, web={"calls": False})


def test_a_fault_cannot_be_passed_on_and_a_link_opens_no_confidence(tmp_path):
    async def scene(client, session):
        call, annas = session.screening.manager.call, Audience(only="Anna", confidential=True)
        fault = await call(AlertKind.DEVICE, Severity.ROUTINE, fault=Fault.PART)
        confided = await call(AlertKind.CONCERN, Severity.ROUTINE, audience=annas)
        assert (await client.post(f"/alerts/{fault.alert.id}/decline")).status_code == 409
        assert (await client.post(f"/alerts/{confided.alert.id}/decline")).status_code == 404
        assert [(await client.get(f"/alerts/{id_}")).status_code for id_ in (confided.alert.id, "none")] == [404, 404]

    on_the_api(tmp_path, scene)


def test_a_link_still_finds_one_that_is_over(tmp_path):
    async def scene(client, session):
        channel = channel_to(session)
        await channel.say(CRY)
        [id_] = session.screening.calls.emergencies
        for words in ("False alarm.", "Yes."):
            await channel.say(words)
        await asyncio.sleep(60)
        past = (await client.get(f"/alerts/{id_}")).json()
        [entry] = [each for each in (await client.get("/timeline")).json() if each["kind"] == "call"]
        assert (past["state"], past["entry"], past["title"]) == ("cancelled", entry["key"], entry["title"])

    on_the_api(tmp_path, scene)
