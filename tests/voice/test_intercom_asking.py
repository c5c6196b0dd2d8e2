"""The patient asks for someone to ring."""

import asyncio

import pytest

from appliance.card.settings import Settings
from tests.fakes import open_alerts

WITH_PAGE = Settings(web={})


async def ask_for_anna(room):
    await room.say("Elara, can you ring Anna? I just fancy a natter.")
    await room.until_said("either way")


def test_she_asks_for_anna_and_anna_comes(with_phone):
    async def scene(room, house, anna):
        await ask_for_anna(room)
        assert [(alert.kind, alert.words) for _, alert in room.anna.sent] == [("talk", None)]
        await anna.talk()
        assert "Anna is calling, as you asked" in house.said()
        await room.say("Goodbye.")
        await asyncio.sleep(600)
        assert "hasn't called" not in house.said()

    with_phone(scene, settings=WITH_PAGE)


@pytest.mark.parametrize("pause", [0.1, 0.6, 1.8])
def test_a_pause_before_the_natter_raises_no_alarm(with_phone, pause):
    async def scene(room, house, anna):
        await room.say("Elara, can you ring Anna?")
        await asyncio.sleep(pause)
        await room.say("I just fancy a natter.")
        await asyncio.sleep(30)
        assert [alert.kind for _, alert in room.anna.sent] == ["talk"]

    with_phone(scene, settings=WITH_PAGE)


@pytest.mark.parametrize(
    ("words", "within"), [("Ring Anna.", 1), ("Elara, ring Anna now!", 1), ("Elara, can you ring Anna?", 4)]
)
def test_ringing_with_no_reason_is_still_a_call_for_help(with_phone, words, within):
    async def scene(room, house, anna):
        await room.say(words)
        await asyncio.sleep(within)
        assert open_alerts(room.manager) == ["help"]
        await asyncio.sleep(30)
        assert house.said().count("calling Anna") == 1

    with_phone(scene)


def test_and_is_raised_even_if_nothing_takes_it_for_a_turn(with_phone):
    async def scene(room, house, anna):
        await anna.talk()
        await room.say("Elara, can you ring Anna?")
        await asyncio.sleep(7)
        assert open_alerts(room.manager) == ["help"]

    with_phone(scene)


def test_she_is_told_that_anna_did_not_come_even_after_a_restart(with_phone):
    with_phone(lambda room, *_: ask_for_anna(room), settings=WITH_PAGE)

    async def scene(room, house, anna):
        await asyncio.sleep(900)
        assert house.said().count("Anna hasn't called yet") == 1

    with_phone(scene, settings=WITH_PAGE)


def test_a_push_that_cannot_go_is_owned_up_to_and_withdrawn(with_phone):
    async def scene(room, house, anna):
        room.anna.works = False
        await ask_for_anna(room)
        assert "haven't reached Anna's phone" in house.said()
        await room.until_said("Anna doesn't know")
        room.anna.works = True
        await asyncio.sleep(600)
        assert not room.anna.sent

    with_phone(scene, settings=WITH_PAGE)


def test_she_is_told_that_anna_tried(with_phone):
    async def scene(room, house, anna):
        await ask_for_anna(room)
        await anna.dial()
        anna.link.packet = None
        await room.until_said("Anna tried to call you")
        assert await house.timeline() == [("Voice call from Anna", "did not connect")]

    with_phone(scene, settings=WITH_PAGE)


def test_asking_for_anna_because_she_is_unwell_is_a_request_that_must_be_answered(typed):
    assert typed(["Phone Anna, I'm poorly"])[1] == [("request", "raised")]


def test_with_no_intercom_she_is_offered_a_message(typed):
    said, _ = typed(["Can you ring Anna? I just fancy a natter", "Yes"])
    assert said[0].startswith("I can't put a call through") and "I would like to talk with you" in said[0]
    assert said[1] == "I've sent it to Anna."
