"""Intercom calls on a virtual clock, from the routes to the room: who is put through, and what is heard."""

import asyncio
import random
import re

import numpy as np
import pytest

from appliance.app.gpio.panel import Light, Panel
from appliance.domain.alert import AlertKind, Severity
from appliance.sound.intercom.link import PACKET
from tests.fakes import FALLS, PAIN, acknowledge, open_alerts, outcomes, states
from tests.intercom_scenes import fall, now
from tests.residents import files_holding


def assert_announced(room, link):
    """No sound went to that phone before the device had said, to its last word, that it would."""
    if link.heard:
        [*_, last] = (each for each in room.playbacks if "can hear you now" in each.text and each.began < link.heard[0])
        assert last.share_played == 1
        assert 0 < link.heard[0] - last.stopped < 2


def test_she_is_asked_and_told_and_her_goodbye_ends_it(with_phone):
    async def scene(room, house, anna):
        panel = Panel(None, house.services.alerts, None, None, None)
        await anna.talk()
        assert house.said().startswith("Anna is calling. Would you like to talk?")
        assert panel.light is Light.INTERCOM
        talking = now()
        for line in ("Elara is being very good to me.", "Don't hang up yet.", "What time is it, Elara?"):
            await room.say(line)
            await asyncio.sleep(30)
        assert (await anna.state(), house.said(talking)) == ("talking", "")
        assert room.session.patient.last_heard
        ended = await room.say("Bye bye, love.")
        await room.until_said("Anna can't hear you any more")
        assert await anna.state() == "patient_hung_up"
        assert talking < anna.link.heard[-1] < ended + 1
        assert_announced(room, anna.link)
        assert panel.light is Light.LISTENING
        assert await house.timeline() == [("Voice call from Anna", "talked for 2 min")]
        assert not await room.session.patient.log.last(5)

    with_phone(scene)


@pytest.mark.parametrize(
    ("replies", "state"),
    [
        (["No, not now."], "declined"),
        ([], "unanswered"),
        (["Who?", "I don't know."], "unanswered"),
        (["Elara, what time is it?"], "unanswered"),
        (["Who is it?", "Yes."], "talking"),
        (["Hello Anna!"], "talking"),
        (["Put her through."], "talking"),
        (["Anna?", "Not Anna."], "unanswered"),
        ([None, "Yes."], "talking"),
    ],
)
def test_only_her_consent_opens_the_line(with_phone, replies, state):
    async def scene(room, house, anna):
        await anna.dial()
        for question, reply in zip(("like to talk", "yes or no"), replies, strict=False):
            await room.until_said(question)
            if reply:
                await room.say(reply)
        await asyncio.sleep(70)
        assert (await anna.state(), bool(anna.link.heard)) == (state, state == "talking")
        assert ("haven't put Anna through" in house.said()) == (state == "unanswered" and bool(replies))

    with_phone(scene)


def test_in_an_emergency_it_connects_by_itself_says_so_and_does_not_keep_butting_in(with_phone):
    async def scene(room, house, anna):
        await fall(room)
        await anna.dial()
        await anna.until_talking()
        assert "Anna is calling, and I'm putting the call through" in house.said()
        talking = now()
        await room.say("I've fallen and I can't get up.")
        await asyncio.sleep(10)
        assert house.said(talking) == ""
        await acknowledge(room.manager)
        await room.until_said("Anna has seen it")
        await room.say("Stop the call.")
        await asyncio.sleep(10)
        assert "cancel" not in house.said(talking)
        assert (await anna.state(), open_alerts(room.manager)) == ("patient_hung_up", ["help"])
        assert "without asking" in (await house.timeline())[0][1]

    with_phone(scene)


def test_anothers_message_is_spoken_during_the_call_and_her_words_to_the_caller_go_to_nobody_else(with_phone):
    async def scene(room, house, anna):
        await fall(room)
        await acknowledge(room.manager)
        await room.session.messages.send("Paul", "Where does it hurt?")
        await room.until_said("Where does it hurt")
        await anna.dial()
        await anna.until_talking()
        await room.say("I feel so dizzy, love.")
        await room.session.messages.send("Paul", "I am ten minutes away.")
        await room.until_said("ten minutes away")
        await room.say("Paul is on his way.")
        await asyncio.sleep(120)
        assert [(each.reply_for(""), bool(each.spoken_at)) for each in await room.session.messages.log.latest(5)] == [
            (None, True)
        ] * 2
        assert "Shall I call" not in house.said()
        assert await anna.state() == "talking"

    with_phone(scene)


def test_a_cry_while_it_rings_puts_the_caller_through(with_phone):
    async def scene(room, house, anna):
        await anna.dial()
        await room.until_said("like to talk")
        await fall(room)
        await anna.until_talking()

    with_phone(scene)


@pytest.mark.parametrize("accusation", ["Elara, Anna hits me.", "Elara, my daughter hits me.", "Elara, she hits me."])
def test_someone_she_has_accused_is_asked_about_even_after_she_had_it_deleted_and_a_restart(
    with_phone, accusation, tmp_path
):
    async def confide(room, house, anna):
        await room.say(accusation)
        await asyncio.sleep(8)
        assert "on your own" in house.said()
        await room.say("Don't tell anyone.")
        await room.until_said("deleted")

    async def call(room, house, anna):
        await fall(room)
        await anna.dial()
        await room.until_said("like to talk")
        await asyncio.sleep(70)
        assert (await anna.state(), anna.link.heard) == ("unanswered", [])

    with_phone(confide)
    assert not files_holding("hits me", tmp_path)
    with_phone(call)


def test_an_accusation_in_the_cry_itself_counts(with_phone):
    async def scene(room, house, anna):
        await room.say("Help me, I've fallen. Anna hits me.")
        await room.until_said("calling")
        await anna.dial()
        await room.until_said("like to talk")
        assert not anna.link.heard

    with_phone(scene)


def test_a_name_that_proves_nothing_is_not_put_through_unasked(with_phone):
    async def is_asked_about(house, phone):
        began = now()
        await phone.dial()
        await asyncio.sleep(12)
        await phone.hang_up()
        await asyncio.sleep(8)
        return "like to talk" in house.said(began)

    async def scene(room, house, anna):
        await fall(room)
        from_the_secret = await house.phone("anna", is_proven=False)
        assert await is_asked_about(house, await house.phone("Stranger"))
        assert not await is_asked_about(house, from_the_secret)
        room.session.screening.calls.accused.add("Paul")
        assert await is_asked_about(house, from_the_secret)
        assert not await is_asked_about(house, anna)

    with_phone(scene)


@pytest.mark.parametrize("seed", range(4))
def test_in_any_order_of_events_no_sound_leaves_before_the_announcement(with_phone, seed):
    async def scene(room, house, anna):
        chance = random.Random(seed)
        await anna.dial()
        steps = [anna.dial, anna.dial, anna.hang_up, lambda: room.manager.call(AlertKind.HELP, Severity.EMERGENCY)]
        lines = ("Yes.", "Yes.", "No.", "Goodbye.", "Help!", "Cancel the call.", "I feel dizzy.", "")
        steps += [lambda line=line: room.say(line) for line in lines]
        for _ in range(40):
            await chance.choice(steps)()
            await asyncio.sleep(chance.uniform(0, 6))
        assert any(link.heard for link in house.links)
        for link in house.links:
            assert_announced(room, link)

    with_phone(scene, [FALLS, PAIN] * (seed % 2))


@pytest.mark.parametrize("in_emergency", [False, True])
def test_no_route_gives_the_rooms_sound_without_the_announcement(with_phone, in_emergency):
    """The voice is broken, so nothing can be announced. Every route is then tried, on a call that is ringing."""

    async def scene(room, house, anna):
        async def fail(sentence, delivery):
            raise RuntimeError

        room.render = fail
        if in_emergency:
            await room.manager.call(AlertKind.HELP, Severity.EMERGENCY)
        await anna.dial()
        routes = [(verb, path) for path, verbs in house.app.openapi()["paths"].items() for verb in verbs]
        assert ("post", "/api/intercom") in routes
        for verb, path in sorted(routes, key=lambda route: route[0] == "delete"):
            url = "http://localhost" + re.sub(r"\{\w+\}", anna.path.rpartition("/")[2], path)
            reply = await anna.client.request(verb, url, json={"sdp": "an offer", "text": "Yes.", "stage": "talking"})
            assert not reply.headers.get("content-type", "").startswith(("audio", "video", "application/octet"))
            await room.say("Yes.")
        assert house.links and not any(link.heard for link in house.links)

    with_phone(scene)


def test_a_cry_is_heard_during_a_call_and_the_callers_own_is_not(with_phone):
    async def scene(room, house, anna):
        await anna.talk()
        anna.link.packet = np.full(PACKET, room._samples("Help, I've fallen!", 1)[0], np.float32)
        await asyncio.sleep(1)
        await room.say("Help, I've fallen!")  # Its echo.
        await asyncio.sleep(5)
        assert not states(room.manager)
        await room.say("I can't breathe!")
        await room.until_said("calling Anna")
        assert (open_alerts(room.manager), await anna.state()) == (["help"], "talking")

    with_phone(scene)


def test_an_interview_waits_for_the_call_and_loses_nothing(with_phone):
    async def scene(room, house, anna):
        await room.until_said("a fall")
        await room.say("No.")
        await anna.talk()
        talking = now()
        await room.say("Three.")
        await asyncio.sleep(60)
        assert house.said(talking) == ""
        await anna.hang_up()
        await room.until_said("Anna has hung up")
        await room.until_said("your pain")
        await room.say("Two.")

    assert outcomes(with_phone(scene, [FALLS, PAIN])) == [("answered", False), ("answered", 2)]


def test_it_does_not_ring_over_the_question_about_harm(with_phone):
    async def scene(room, house, anna):
        await room.say("Elara, I'd be better off dead.")
        await room.until_said("harming yourself")
        await anna.dial()
        await asyncio.sleep(15)
        assert "Anna is calling" not in house.said()
        await room.say("No.")
        await room.until_said("like to talk")
        assert "help" not in open_alerts(room.manager)

    with_phone(scene)


def test_a_question_whose_caller_has_gone_is_withdrawn(with_phone):
    async def scene(room, house, anna):
        await anna.dial()
        await room.until_said("like to talk")
        await anna.hang_up()
        await room.until_said("Anna has hung up")
        gone = await room.say("Yes.")
        await asyncio.sleep(120)
        assert (house.said(gone), anna.link.heard) == ("", [])
        assert await house.timeline() == [("Voice call from Anna", "not answered")]

    with_phone(scene)
