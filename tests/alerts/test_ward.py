"""The ward's sample configuration, on a real Mosquitto."""

import asyncio
from contextlib import AsyncExitStack

from bench.ward import alert_delays, running_ward

from appliance.alerts.connection import Connection
from appliance.card.settings_file import load_settings


def test_watch_shows_every_alert_across_a_broker_restart():
    delays, _ = alert_delays(3, seconds_a_spell=0.1)
    assert [len(spell) for spell in delays.values()] == [3, 3, 3]


def test_a_device_has_only_its_own_topics():
    allowed = {
        "room-1": {"bedside/room-1/alert", "bedside/room-1/status", "homeassistant/device/room-1/config"},
        "room-2": {"bedside/room-2/alert", "bedside/room-2/status"},
        "station": {"bedside/room-1/ack", "bedside/room-2/ack"},
    }
    topics, heard = sorted(set().union(*allowed.values())), {user: set() for user in allowed}

    async def try_all(folder):
        async with AsyncExitStack() as stack, asyncio.timeout(30):
            users = {user: Connection(load_settings(folder / user).mqtt) for user in allowed}
            nameless = load_settings(folder / "room-1").mqtt.model_copy(update={"username": None, "password": None})
            for user, connection in (users | {"nobody": (stranger := Connection(nameless))}).items():
                connection.subscribe("#", lambda message, user=user: heard[user].add(message.topic))
                connection.start()
                stack.push_async_callback(connection.stop)
            for connection in users.values():
                await connection.connected.wait()
                await connection.send("bedside", "")  # Its answer comes after that to the subscription.
            taken = {user: {topic for topic in topics if await each.send(topic, "x")} for user, each in users.items()}
            while not stranger.problem or sum(map(len, heard.values())) < 6:  # noqa: ASYNC110
                await asyncio.sleep(0.05)
            assert "refused the user name" in stranger.problem
            return taken

    with running_ward(["room-1", "room-2"]) as ward:
        assert asyncio.run(try_all(ward.folder)) == allowed
    assert (heard["room-1"], heard["room-2"]) == ({"bedside/room-1/ack"}, {"bedside/room-2/ack"})
    assert heard["station"] == {f"bedside/room-{room}/{leaf}" for room in (1, 2) for leaf in ("alert", "status")}
