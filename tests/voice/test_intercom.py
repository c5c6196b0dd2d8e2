"""Intercom calls on a virtual clock, from the routes to the room."""

import asyncio
import random
import re

import numpy as np
import pytest

from appliance.app.gpio.panel import Light, Panel
from appliance.card.settings import Settings
from appliance.domain.alert import AlertKind, Severity
from appliance.domain.errors import BedsideError
from appliance.sound.intercom.link import PACKET
from tests.fakes import FALLS, PAIN, acknowledge, open_alerts, outcomes, states
from tests.intercom_scenes import SECRET, Phone, house_of
from tests.residents import files_holding

WITH_PAGE = Settings(web={})


def now():
    return asyncio.get_running_loop().time()


@pytest.fixture
def at_home(spoken):
    """Runs a scene with the house and Anna's phone."""

    def run(scene, questions=(), web=(), **options):
        async def with_phone(room):
            house = await house_of(room, **dict(web))
            await scene(room, house, await house.phone("Anna"))

        return spoken(questions, with_phone, **options)

    return run


async def fall(room):
    await room.say("Help, I've fallen!")
    await room.until_said("calling Anna")


def assert_announced(room, link):
    """No sound went to that phone before the device had said, to its last word, that it would."""
    if link.heard:
        [*_, last] = (each for each in room.playbacks if "can hear you now" in each.text and each.began < link.heard[0])
        assert last.share_played == 1
        assert 0 < link.heard[0] - last.stopped < 2


def test_she_is_asked_and_told_and_her_goodbye_ends_it(at_home):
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

    at_home(scene)


@pytest.mark.parametrize(
    ("replies", "state"),
    [
        (["No, not now."], "declined"),
        ([], "unanswered"),
        (["Who?", "I don't know."], "unanswered"),
        (["Elara, what time is it?"], "unanswered"),
        (["Who is it?", "Yes."], "talking"),
        (["Hello Anna!"], "talking"),
        ([None, "Yes."], "talking"),
    ],
)
def test_only_her_consent_opens_the_line(at_home, replies, state):
    async def scene(room, house, anna):
        await anna.dial()
        for question, reply in zip(("like to talk", "yes or no"), replies, strict=False):
            await room.until_said(question)
            if reply:
                await room.say(reply)
        await asyncio.sleep(70)
        assert (await anna.state(), bool(anna.link.heard)) == (state, state == "talking")

    at_home(scene)


def test_in_an_emergency_it_connects_by_itself_says_so_and_does_not_keep_butting_in(at_home):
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

    at_home(scene)


def test_anothers_message_is_spoken_during_the_call_and_her_words_to_the_caller_go_to_nobody_else(at_home):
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

    at_home(scene)


def test_a_cry_while_it_rings_puts_the_caller_through(at_home):
    async def scene(room, house, anna):
        await anna.dial()
        await room.until_said("like to talk")
        await fall(room)
        await anna.until_talking()

    at_home(scene)


@pytest.mark.parametrize("accusation", ["Elara, Anna hits me.", "Elara, my daughter hits me.", "Elara, she hits me."])
def test_someone_she_has_accused_is_asked_about_even_after_she_had_it_deleted_and_a_restart(
    at_home, accusation, tmp_path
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

    at_home(confide)
    assert not files_holding("hits me", tmp_path)
    at_home(call)


def test_an_accusation_in_the_cry_itself_counts(at_home):
    async def scene(room, house, anna):
        await room.say("Help me, I've fallen. Anna hits me.")
        await room.until_said("calling")
        await anna.dial()
        await room.until_said("like to talk")
        assert not anna.link.heard

    at_home(scene)


def test_a_name_that_proves_nothing_is_not_put_through_unasked(at_home):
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

    at_home(scene)


@pytest.mark.parametrize("seed", range(8))
def test_in_any_order_of_events_no_sound_leaves_before_the_announcement(at_home, seed):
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

    at_home(scene, [FALLS, PAIN] * (seed % 2))


@pytest.mark.parametrize("in_emergency", [False, True])
def test_no_route_gives_the_rooms_sound_without_the_announcement(at_home, in_emergency):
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

    at_home(scene)


def test_a_cry_is_heard_during_a_call_and_the_callers_own_is_not(at_home):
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

    at_home(scene)


def test_an_interview_waits_for_the_call_and_loses_nothing(at_home):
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

    assert outcomes(at_home(scene, [FALLS, PAIN])) == [("answered", False), ("answered", 2)]


def test_it_does_not_ring_over_the_question_about_harm(at_home):
    async def scene(room, house, anna):
        await room.say("Elara, I'd be better off dead.")
        await room.until_said("harming yourself")
        await anna.dial()
        await asyncio.sleep(15)
        assert "Anna is calling" not in house.said()
        await room.say("No.")
        await room.until_said("like to talk")
        assert "help" not in open_alerts(room.manager)

    at_home(scene)


def test_a_question_whose_caller_has_gone_is_withdrawn(at_home):
    async def scene(room, house, anna):
        await anna.dial()
        await room.until_said("like to talk")
        await anna.hang_up()
        await room.until_said("Anna has hung up")
        gone = await room.say("Yes.")
        await asyncio.sleep(120)
        assert (house.said(gone), anna.link.heard) == ("", [])
        assert await house.timeline() == [("Voice call from Anna", "not answered")]

    at_home(scene)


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
def test_it_ends_within_ten_seconds_and_says_so(at_home, event, ending, words):
    async def scene(room, house, anna):
        await anna.talk()
        began = now()
        await event(house, anna)
        await room.until_said(words)
        assert now() - began < 10
        assert (house.skill.call.ending, room.duplex) == (ending, None)

    at_home(scene)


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


def test_the_daemon_can_stop_while_it_rings(at_home):
    async def scene(room, house, anna):
        await asyncio.sleep(1)
        await anna.dial()
        rung.append(house.skill.call)

    rung = []
    at_home(scene)
    assert rung[0].ending == "fault"


def test_a_silent_listener_is_hung_up_on_and_medicine_is_not_kept_waiting(at_home):
    async def scene(room, house, anna):
        house.services.tasks.start("The schedule", room.session.patient.agenda.run(house.services.alerts))
        await anna.talk()
        await room.until_said("time for your medicine")
        await room.until_said("I've hung up")
        assert await anna.state() == "left_open"
        await room.until_said("Sinemet")

    at_home(scene, settings=Settings(schedule=[{"reminder": "Take your Sinemet", "at": "10:03", "medicine": True}]))


def test_each_refusal_names_its_cause(at_home):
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

    at_home(scene)


def test_the_card_can_turn_it_off(at_home):
    async def scene(room, house, anna):
        await fall(room)
        assert await anna.dial() == "turned_off"

    at_home(scene, web={"calls": "no"})


def test_in_quiet_hours_it_rings_only_if_she_is_up(at_home):
    async def scene(room, house, anna):
        assert await anna.dial() == "quiet_hours"
        await room.say("Elara, what time is it?")
        await asyncio.sleep(60)
        await anna.talk()

    at_home(scene, settings=Settings(quiet_hours={"from": "09:00", "to": "12:00"}))


async def ask_for_anna(room):
    await room.say("Elara, can you ring Anna? I just fancy a natter.")
    await room.until_said("either way")


def test_she_asks_for_anna_and_anna_comes(at_home):
    async def scene(room, house, anna):
        await ask_for_anna(room)
        assert [(alert.kind, alert.words) for _, alert in room.anna.sent] == [("talk", None)]
        await anna.talk()
        assert "Anna is calling, as you asked" in house.said()
        await room.say("Goodbye.")
        await asyncio.sleep(600)
        assert "hasn't called" not in house.said()

    at_home(scene, settings=WITH_PAGE)


@pytest.mark.parametrize("pause", [0.1, 0.6, 1.8])
def test_a_pause_before_the_natter_raises_no_alarm(at_home, pause):
    async def scene(room, house, anna):
        await room.say("Elara, can you ring Anna?")
        await asyncio.sleep(pause)
        await room.say("I just fancy a natter.")
        await asyncio.sleep(30)
        assert [alert.kind for _, alert in room.anna.sent] == ["talk"]

    at_home(scene, settings=WITH_PAGE)


@pytest.mark.parametrize(
    ("words", "within"), [("Ring Anna.", 1), ("Elara, ring Anna now!", 1), ("Elara, can you ring Anna?", 4)]
)
def test_ringing_with_no_reason_is_still_a_call_for_help(at_home, words, within):
    async def scene(room, house, anna):
        await room.say(words)
        await asyncio.sleep(within)
        assert open_alerts(room.manager) == ["help"]
        await asyncio.sleep(30)
        assert house.said().count("calling Anna") == 1

    at_home(scene)


def test_and_is_raised_even_if_nothing_takes_it_for_a_turn(at_home):
    async def scene(room, house, anna):
        await anna.talk()
        await room.say("Elara, can you ring Anna?")
        await asyncio.sleep(7)
        assert open_alerts(room.manager) == ["help"]

    at_home(scene)


def test_she_is_told_that_anna_did_not_come_even_after_a_restart(at_home):
    at_home(lambda room, *_: ask_for_anna(room), settings=WITH_PAGE)

    async def scene(room, house, anna):
        await asyncio.sleep(900)
        assert house.said().count("Anna hasn't called yet") == 1

    at_home(scene, settings=WITH_PAGE)


def test_a_push_that_cannot_go_is_owned_up_to_and_withdrawn(at_home):
    async def scene(room, house, anna):
        room.anna.works = False
        await ask_for_anna(room)
        assert "haven't reached Anna's phone" in house.said()
        await room.until_said("Anna doesn't know")
        room.anna.works = True
        await asyncio.sleep(600)
        assert not room.anna.sent

    at_home(scene, settings=WITH_PAGE)


def test_she_is_told_that_anna_tried(at_home):
    async def scene(room, house, anna):
        await ask_for_anna(room)
        await anna.dial()
        anna.link.packet = None
        await room.until_said("Anna tried to call you")
        assert await house.timeline() == [("Voice call from Anna", "did not connect")]

    at_home(scene, settings=WITH_PAGE)


def test_asking_for_anna_because_she_is_unwell_is_a_request_that_must_be_answered(typed):
    assert typed(["Phone Anna, I'm poorly"])[1] == [("request", "raised")]


def test_with_no_intercom_she_is_offered_a_message(typed):
    said, _ = typed(["Can you ring Anna? I just fancy a natter", "Yes"])
    assert said[0].startswith("I can't put a call through") and "I would like to talk with you" in said[0]
    assert said[1] == "I've sent it to Anna."
