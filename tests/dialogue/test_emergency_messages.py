"""A caregiver's message in an emergency, and the patient's reply."""

import asyncio

import pytest

from appliance.domain.alert import AlertKind, Severity
from appliance.domain.reading import Need, Urgency
from tests.fakes import FALLS, PAIN, acknowledge, open_alerts
from tests.household import alerts_in, at_home

pytestmark = pytest.mark.usefixtures("no_crash")

WHERE = "Mum, where does it hurt?"


def replies_to(push):
    return [alert.words for alert in alerts_in(push) if alert.kind == "message"]


async def asked(home, sender="Anna", cry="Help!", **options):
    await home.say(cry)
    await acknowledge(home.session.screening.manager, "Paul")
    await home.channel.news()
    await home.session.messages.send(sender, WHERE, **{"signed": True} | options)
    assert (await home.speak_first()).endswith(WHERE)


@pytest.mark.parametrize(
    ("language", "cry", "reply"),
    [
        ("en", "Help!", "My left hip."),
        ("en", "Help!", "No."),
        ("en", "Help!", "I feel so dizzy."),
        ("en", "Help!", "I can't breathe."),
        ("en", "Help!", "I need the toilet."),
        ("en", "Help!", "I'm frightened."),
        ("en", "Help!", "I took a double dose."),
        ("en", "Help!", "Don't tell Paul, but it's my back."),
        ("en", "Help!", "I have trouble swallowing."),
        ("fr", "Au secours !", "À la hanche."),
        ("de", "Hilfe!", "An der Hüfte."),
        ("it", "Aiuto!", "Al fianco."),
    ],
)
def test_the_reply_goes_back_at_once_whatever_else_it_is(tmp_path, language, cry, reply):
    async def scene(home):
        await asked(home, cry=cry)
        said = await home.say(reply)
        assert home.says("message_sent", name="Anna") in said
        assert "?" not in said
        assert ("concern" in [alert.kind for alert in alerts_in(home.anna)]) == ("dose" in reply)
        assert (replies_to(home.anna), replies_to(home.paul)) == ([reply], [])
        [message] = await home.session.messages.log.latest(1)
        assert (message.reply_for("Anna"), message.reply_for("Paul")) == (reply, None)

    at_home(tmp_path, scene, language=language)


@pytest.mark.parametrize(
    "words",
    ["Anna hit me.", "Don't tell her.", "Pardon?", "Louder.", "Tell Paul the key is under the mat.", "False alarm."],
)
def test_what_is_not_for_the_sender_does_not_reach_her(tmp_path, words):
    async def scene(home):
        await asked(home)
        await home.say(words)
        assert replies_to(home.anna) == []

    at_home(tmp_path, scene)


@pytest.mark.parametrize(("reply", "calls"), [("It's my hip, and I'm so cold.", 1), ("Help, I can't breathe.", 2)])
def test_a_grave_reply_reaches_whoever_is_coming_and_only_a_plain_cry_calls_again(tmp_path, reply, calls):
    async def scene(home):
        await asked(home)
        home.patient.agents.reader.needs.find = lambda *_, **__: Need(Urgency.URGENT)  # As the classifier does.
        await home.say(reply)
        assert (replies_to(home.anna), len(emergencies := home.patient.calls.all_emergencies)) == ([reply], calls)
        assert emergencies[-1].heard[-1].words == reply
        assert [alert.refined for alert in alerts_in(home.paul)] == [True] * (calls == 1)

    at_home(tmp_path, scene)


def test_more_may_follow_for_a_while_and_is_for_the_sender_alone(tmp_path):
    async def scene(home):
        await asked(home)
        for words, wait in (("My hip.", 10), ("And my wrist.", 30), ("Oh, hello Paul.", 0)):
            await home.say(words)
            await asyncio.sleep(wait)
        assert replies_to(home.anna) == ["My hip.", "And my wrist."]
        assert ["wrist" in str(await home.timeline(who)) for who in ("Anna", "Paul")] == [True, False]

    at_home(tmp_path, scene)


def test_one_who_wrote_under_the_shared_secret_can_read_all_of_it(tmp_path):
    async def scene(home):
        await asked(home, "someone", signed=False)
        assert "care page" in await home.say("My hip.")
        await home.say("And my wrist.")
        assert "wrist" in str(await home.timeline())

    at_home(tmp_path, scene)


def test_a_yes_to_the_message_does_not_say_that_help_came(tmp_path):
    async def scene(home):
        await home.say("Help!")
        await acknowledge(manager := home.session.screening.manager)
        await asyncio.sleep(605)
        assert (await home.channel.news()).reply == home.says("checking")
        await home.session.messages.send("Anna", "Are you warm enough?", signed=True)
        await home.speak_first()
        await home.say("Yes.")
        assert (replies_to(home.anna), open_alerts(manager)) == (["Yes."], ["help"])
        await asyncio.sleep(95)
        assert (await home.channel.news()).reply == home.says("checking")

    at_home(tmp_path, scene)


def test_it_is_still_urgent_after_a_restart(tmp_path):
    async def before(home):
        await home.session.messages.send("Anna", "Happy birthday.")
        await asyncio.sleep(5)
        await home.say("Help!")
        await home.session.messages.send("Anna", WHERE)

    async def after(home):
        assert (await home.speak_first()).endswith(WHERE)
        await asyncio.sleep(100)
        assert await home.speak_first() is None

    at_home(tmp_path, before)
    at_home(tmp_path, after)


async def soon(room, words):
    await asyncio.wait_for(room.until_said(words), 15)


async def on_the_floor(room):
    await room.say("Help, I've fallen!")
    await room.until_said("calling Anna")
    await acknowledge(room.manager)
    await room.until_said("has seen it")


@pytest.mark.parametrize("pause", [1, 40])
def test_by_voice_the_reply_needs_no_name_however_late(spoken, pause):
    async def scene(room):
        await on_the_floor(room)
        await room.session.messages.send("Anna", WHERE, signed=True)
        await soon(room, "where does it hurt")
        await asyncio.sleep(pause)
        await room.say("It's my left hip.")
        await soon(room, "sent it to Anna")
        assert replies_to(room.anna) == ["It's my left hip."]

    spoken([], scene)


@pytest.mark.parametrize(
    ("words", "question"),
    [
        ("Elara, send a message to Anna.", "What shall I say"),
        ("I feel so dizzy.", "call someone"),
        ("False alarm.", "cancel"),
    ],
)
def test_by_voice_no_question_holds_it_up(spoken, words, question):
    async def scene(room):
        await on_the_floor(room)
        await room.say(words)
        await room.until_said(question)
        await room.session.messages.send("Anna", WHERE, signed=True)
        await soon(room, "where does it hurt")
        await room.say("No.")
        await soon(room, "sent it to Anna")
        assert (replies_to(room.anna), "help" in open_alerts(room.manager)) == (["No."], True)

    spoken([], scene)


def test_by_voice_a_form_waits_for_it_and_then_goes_on(spoken):
    async def scene(room):
        await room.until_said("had a fall")
        await room.manager.call(AlertKind.ANSWER, Severity.EMERGENCY)
        await room.session.messages.send("Anna", "Shall I come?", signed=True)
        await soon(room, "Shall I come")
        await room.say("Yes.")
        await room.until_said("had a fall")
        await room.say("No.")
        await room.until_said("your pain")
        assert replies_to(room.anna) == ["Yes."]

    assert spoken([FALLS, PAIN], scene)["questions"][0]["value"] is False


def test_by_voice_one_that_a_cry_broke_off_is_spoken_again_and_a_cry_can_be_its_reply(spoken):
    async def scene(room):
        await room.say("Help me!")
        await room.until_said("calling Anna")
        await room.session.messages.send("Anna", WHERE, signed=True)
        await room.until_said("a message from", 0.3)
        await room.say("Help me!")
        await soon(room, "where does it hurt")
        await room.say("I can't breathe.")
        await soon(room, "sent it to Anna")
        assert replies_to(room.anna) == ["I can't breathe."]

    spoken([], scene)


def test_last_heard_moves_while_she_talks_though_her_words_are_not_kept(spoken):
    async def scene(room):
        await on_the_floor(room)
        await asyncio.sleep(200)
        await room.say("Oh dear, what a silly old thing.")
        await asyncio.sleep(2)
        assert (room.session.patient.now() - room.session.patient.last_heard).total_seconds() < 3
        assert [each.words for active in room.manager.active_alerts.values() for each in active.alert.heard] == [
            "Help, I've fallen!"
        ]

    spoken([], scene)
