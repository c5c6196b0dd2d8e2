"""What refuses an intercom call, and what ends one."""

import asyncio

import pytest

from appliance.card.settings import Settings
from appliance.domain.errors import BedsideError
from tests.intercom_scenes import SECRET, Phone, fall, house_of, now


async def cut(house, anna):
    anna.link.is_cut = True


async def mute(house, anna):
    house.health.mute(3600)


async def revoke(house, anna):
    await house.backend.tokens.revoke(anna.token_id)


@pytest.mark.parametrize(
    ("event", "ending", "words"),
    [(cut, "dropped", "cut off"), (mute, "muted", "switched off"), (revoke, "revoked", "I've hung up")],
)
def test_it_ends_within_ten_seconds_and_says_so(with_phone, event, ending, words):
    async def scene(room, house, anna):
        await anna.talk()
        began = now()
        await event(house, anna)
        await room.until_said(words)
        assert now() - began < 10
        assert (house.skill.call.ending, room.duplex) == (ending, None)

    with_phone(scene)


@pytest.mark.parametrize("error", [BedsideError("WebRTC stopped", "Call again"), RuntimeError()])
def test_after_a_crash_a_cry_is_heard_and_the_next_call_works(spoken_with_faults, error):
    async def scene(room):
        anna = await (await house_of(room)).phone("Anna")
        await anna.talk()
        anna.link.packet = error
        await room.until_said("cut off")
        assert await anna.state() == "fault"
        await fall(room)
        await anna.dial()
        await anna.until_talking()

    spoken_with_faults((), scene)


def test_the_daemon_can_stop_while_it_rings(with_phone):
    async def scene(room, house, anna):
        await asyncio.sleep(1)
        await anna.dial()
        rung.append(house.skill.call)

    rung = []
    with_phone(scene)
    assert rung[0].ending == "fault"


def test_a_silent_listener_is_hung_up_on_and_medicine_is_not_kept_waiting(with_phone):
    async def scene(room, house, anna):
        house.services.tasks.start("The schedule", room.session.patient.agenda.run(house.services.alerts))
        await anna.talk()
        await room.until_said("time for your medicine")
        await room.until_said("I've hung up")
        assert await anna.state() == "left_open"
        await room.until_said("Sinemet")

    with_phone(scene, settings=Settings(schedule=[{"reminder": "Take your Sinemet", "at": "10:03", "medicine": True}]))


def test_each_refusal_names_its_cause(with_phone):
    async def scene(room, house, anna):
        assert await Phone(house, house.client(SECRET), "").dial() == "needs_own_token"
        assert await (await house.phone("Margaret", patient="p1")).dial() == 403
        secret = anna.client.headers["authorization"].split()[1]
        assert await Phone(house, house.client(secret, "192.0.2.7"), "").dial() == "needs_https"
        house.health.mute(3600)
        assert await anna.dial() == "muted"
        await house.health.unmute()
        assert not house.links
        await anna.talk()
        paul = await house.phone("Paul")
        assert await paul.dial() == "busy"
        assert (await paul.client.delete(anna.path)).status_code == 404
        assert (await anna.state(), anna.link.servers) == ("talking", [])
        await revoke(house, anna)
        assert await anna.dial() == 401

    with_phone(scene)


def test_the_card_can_turn_it_off(with_phone):
    async def scene(room, house, anna):
        await fall(room)
        assert await anna.dial() == "turned_off"

    with_phone(scene, web={"calls": "no"})


def test_in_quiet_hours_it_rings_only_if_she_is_up(with_phone):
    async def scene(room, house, anna):
        assert await anna.dial() == "quiet_hours"
        await room.say("Elara, what time is it?")
        await asyncio.sleep(60)
        await anna.talk()

    with_phone(scene, settings=Settings(quiet_hours={"from": "09:00", "to": "12:00"}))
