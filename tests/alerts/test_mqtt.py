"""The device on a real Mosquitto, as a watcher and Home Assistant see it."""

import asyncio
import json
import re
from contextlib import asynccontextmanager

import jinja2
import pytest
from bench.broker import broker

from appliance.alerts import home_assistant
from appliance.alerts.mqtt import client_id
from appliance.alerts.service import running_alerts
from appliance.app.doctor import channels
from appliance.card.settings import Settings
from appliance.domain.alert import AlertKind, Severity
from appliance.domain.clock import local_now
from tests.alert_scenes import HELP, REQUEST

pytestmark = pytest.mark.slow

ENTITIES = home_assistant.discovery("room-12")["components"]


@pytest.fixture
def mosquitto():
    with broker() as running:
        yield running


def settings_for(mosquitto):
    return Settings(device={"id": "room-12"}, mqtt={"port": mosquitto.port}, caregivers=[{"name": "Anna"}])


@asynccontextmanager
async def device(mosquitto, folder):
    async with asyncio.timeout(30), running_alerts(settings_for(mosquitto), folder, local_now, daemon=True) as alerts:
        yield alerts.manager


async def all_has_arrived(manager, mosquitto):
    """One client's messages keep their order, so a marker shows that those before it are in."""
    await asyncio.sleep(0.1)
    marker = await manager.call(AlertKind.TEST, Severity.LOW, subject=str(len(mosquitto.messages)))
    await asyncio.to_thread(mosquitto.wait_for_alert, id=marker.alert.id)
    await manager.until(lambda: marker.paging.tried)


def events(mosquitto):
    """Those that Home Assistant would fire about calls for help."""
    environment = jinja2.Environment()
    environment.filters["to_json"] = json.dumps
    template = environment.from_string(ENTITIES["call"]["value_template"])
    rendered = [template.render(value_json=alert) for alert in mosquitto.alerts(kind="help")]
    return [json.loads(event)["event_type"] for event in rendered if event]


def test_a_broker_with_no_subscriber_has_reached_nobody(mosquitto, tmp_path):
    async def main():
        mosquitto.client.unsubscribe("#")
        mosquitto.acknowledge("a barrier")
        async with device(mosquitto, tmp_path) as manager:
            paging = (await manager.call(*HELP)).paging
            await manager.until(lambda: paging.tried)
            assert paging.calling is None
            findings = [finding async for finding in channels.check(settings_for(mosquitto))]
            assert "nobody is subscribed" in str(findings)
            mosquitto.client.subscribe("#", qos=1)
            mosquitto.acknowledge("a barrier")
            manager.resend()
            await manager.until(lambda: not paging.broker_failed)
            await all_has_arrived(manager, mosquitto)

    asyncio.run(main())
    assert events(mosquitto) == ["raised"]


def test_home_assistant_gets_one_event_for_each_change_and_its_button_answers_the_gravest(mosquitto, tmp_path):
    async def main():
        async with device(mosquitto, tmp_path) as manager:
            older, emergency, newer = [await manager.call(*what) for what in (REQUEST, HELP, ("missed", "routine"))]
            for _ in range(2):
                await all_has_arrived(manager, mosquitto)
                manager.resend()
            await all_has_arrived(manager, mosquitto)
            assert len(mosquitto.alerts(kind="help")) >= 3
            assert events(mosquitto) == ["raised"]

            mosquitto.client.publish(home_assistant.BIRTH_TOPIC, "online", qos=1).wait_for_publish(5)
            await all_has_arrived(manager, mosquitto)
            manager.resend()
            await all_has_arrived(manager, mosquitto)
            assert events(mosquitto) == ["raised", "raised"]

            for active in (emergency, older):
                mosquitto.acknowledge(ENTITIES["acknowledge"]["payload_press"])
                await manager.until(lambda active=active: active.alert.state == "acknowledged")
                await all_has_arrived(manager, mosquitto)
            assert newer.alert.state == "raised"
            assert events(mosquitto) == ["raised", "raised", "acknowledged"]

    asyncio.run(main())


def test_a_press_while_the_device_was_away_does_not_answer_a_later_call(mosquitto, tmp_path, caplog):
    async def main():
        async with device(mosquitto, tmp_path) as manager:
            await all_has_arrived(manager, mosquitto)
        mosquitto.acknowledge(ENTITIES["acknowledge"]["payload_press"])
        async with device(mosquitto, tmp_path) as manager:
            active = await manager.call(*HELP)
            await all_has_arrived(manager, mosquitto)
            assert active.alert.state == "raised"

    asyncio.run(main())
    assert "no alert awaits one" in caplog.text


def test_any_broker_must_take_the_client_id():
    ids = {client_id(device_id) for device_id in ("room-12", "room/12", "Zimmer Ü+#" * 9)}
    assert [bool(re.fullmatch(r"[0-9a-zA-Z]{1,23}", each)) for each in ids] == [True] * 3
