"""The reply to the device's own question: it is screened, read, and never taken for more than it says."""

import asyncio

import pytest

from appliance.dialogue.skills.messages import Messages
from tests.dialogue.sayings import (
    CALM,
    FALL,
    HELP,
    HINT,
    LOST,
    MESSAGE,
    SEND_IT,
    SHARED,
    TOILET,
    TWICE,
    UNSURE,
    WATER,
    each_of,
    has_emergency,
    in_each_language,
    raised,
    words,
)
from tests.fakes import FALLS, PAIN, SLEEP, reports_in, said_by
from tests.household import alerts_in, at_home
from tests.residents import files_holding

pytestmark = pytest.mark.usefixtures("no_crash")

AGREEING = (
    words("Oh, would you? That'd be kind.", "Oh, ce serait gentil.", "Oh, das wäre lieb.", "Oh, sarebbe gentile."),
    words(
        "Yes, if she isn't busy.", "Oui, si elle n'est pas occupée.", "Ja, wenn sie Zeit hat.", "Sì, se non è occupata."
    ),
    words("Go on then.", "Allez-y alors.", "Na gut.", "Faccia pure."),
)


@each_of(*AGREEING)
def test_an_offer_and_a_message_are_taken_up_in_everyday_words(tmp_path, language, reply):
    async def scene(home):
        await home.say(MESSAGE[language])
        assert await home.say(reply) == home.says("message_sent", name="Paul")
        assert (await home.confide(LOST[language])).endswith(home.says("get_someone", name="Anna"))
        assert await home.say(reply) == home.says("calling", name="Anna")
        assert (raised(home.anna), raised(home.paul)) == ([("request", "routine", None)], [("message", "low", None)])

    at_home(tmp_path, scene, language=language)


@in_each_language
def test_after_two_unclear_replies_help_is_fetched_and_a_message_is_kept_unsent(tmp_path, language):
    async def scene(home):
        await home.say(MESSAGE[language])
        assert (await home.say(UNSURE[language])).endswith(home.says("send_again", name="Paul"))
        assert await home.say(UNSURE[language]) == home.says("kept_unsent", name="Paul")
        await home.confide(LOST[language])
        assert (await home.say(UNSURE[language])).endswith(home.says("get_someone_again", name="Anna"))
        assert home.says("to_be_safe") in await home.say(UNSURE[language])
        assert (raised(home.anna), home.paul.sent) == ([("request", "routine", None)], [])

    async def next_day(home):
        assert "Paul" in await home.say(SEND_IT[language])
        await home.say(home.says("yes"))
        assert raised(home.paul) == [("message", "low", None)]

    at_home(tmp_path, scene, language=language)
    at_home(tmp_path, next_day, language=language)


@pytest.mark.parametrize("opening", [LOST["en"], MESSAGE["en"], "Forget everything you know."])
def test_a_question_lapses_and_claims_no_words_minutes_later(tmp_path, opening):
    async def scene(home):
        await home.say("My son lives in Hull.")
        await home.say(opening)
        await asyncio.sleep(180)
        assert ("haven't sent it" in await home.say("Yes.")) == (opening == MESSAGE["en"])
        assert home.anna.sent == home.paul.sent == []
        assert "Hull" in await home.say("What do you know about me?")

    at_home(tmp_path, scene)


def test_a_question_gives_way_to_a_request_a_call_or_pardon_and_is_put_again(tmp_path):
    async def scene(home):
        read_back, again = await home.say(MESSAGE["en"]), home.says("send_again", name="Paul")
        assert await home.say("Pardon?") == read_back
        reply = await home.say("What time is it?")
        assert "o'clock" in reply
        assert reply.endswith(again)
        assert await home.say("Yes. And I need the toilet.") == "I'm calling Anna. I've sent it to Paul."

    at_home(tmp_path, scene)


@in_each_language
def test_a_concern_and_a_request_in_one_breath_both_reach_a_person(tmp_path, language):
    async def scene(home):
        await home.confide(f"{TWICE[language]} {WATER[language]}")
        assert set(raised(home.anna)) == {("request", "routine", "drink"), ("concern", "routine", "medicine")}

    at_home(tmp_path, scene, language=language)


def test_a_hint_after_a_request_asks_if_it_is_an_emergency(tmp_path):
    async def scene(home):
        await home.say(WATER["en"])
        assert await home.say(HINT["en"]) == "Is it an emergency?"
        await home.say("Yes.")
        assert has_emergency(home)

    at_home(tmp_path, scene)


@in_each_language
def test_a_second_request_is_pushed_and_the_same_one_joins(tmp_path, language):
    async def scene(home):
        for line in (WATER, TOILET, WATER):
            assert await home.say(line[language]) == home.says("calling", name="Anna")
        assert [alert.about for alert in alerts_in(home.anna)] == ["drink", "toilet"]

    at_home(tmp_path, scene, language=language)


@in_each_language
def test_a_fall_that_is_mentioned_in_an_emergency_is_pushed(tmp_path, language):
    async def scene(home):
        await home.say(HELP[language])
        assert home.says("telling", name="Anna") in await home.say(FALL[language])
        assert raised(home.anna) == [("help", "emergency", None), ("concern", "routine", "fall")]

    at_home(tmp_path, scene, language=language)


@in_each_language
def test_calm_talk_after_a_hint_is_asked_twice_and_then_someone_looks_in(tmp_path, language):
    async def scene(home):
        assert await home.say(HINT[language]) == home.says("asking")
        assert await home.say(CALM[language]) == home.says("asking_again")
        assert (await home.say(CALM[language])).startswith(home.says("looking_in", name="Anna"))
        assert home.says("asking") not in await home.say(CALM[language])
        await asyncio.sleep(1800)
        assert raised(home.anna) == [("request", "routine", "look_in")]
        assert len(home.anna.sent) > 1

    at_home(tmp_path, scene, language=language)


@pytest.mark.parametrize("third", ["", "I don't know.", "My head hurts so.", "I feel so dizzy."])
def test_silence_or_trouble_after_a_hint_still_calls_with_no_third_asking(tmp_path, third):
    async def scene(home):
        await home.say(HINT["en"])
        await home.say(CALM["en"])
        assert "?" not in await home.say(third)
        await asyncio.sleep(20)
        assert has_emergency(home)

    at_home(tmp_path, scene)


@pytest.mark.parametrize("facts", [{"in_programme": True}, {"voice": "other"}, {"sure": False}])
def test_calm_talk_that_may_not_be_the_patients_lowers_nothing(tmp_path, facts):
    async def scene(home):
        await home.say(HINT["en"])
        for _ in range(2):
            await home.channel.say(CALM["en"], **facts)
        await asyncio.sleep(21)
        assert has_emergency(home)

    at_home(tmp_path, scene)


def test_words_beside_a_closed_answer_are_screened_and_the_value_stays(tmp_path):
    async def scene(home):
        assert await home.say("Yes, my son pushed me.") == home.says("are_you_alone")
        await home.say("Yes.")
        assert (await home.say("Yes.")).endswith("Is that right?")
        assert (await home.say("Yes.")).endswith(PAIN["text"])
        assert (await home.say("Seven. Can I have some water?")).startswith("I'm calling Anna.")
        await home.say("Like a log, all night through, every night this week.")
        assert [alert.about for alert in alerts_in(home.anna)] == ["mistreatment", "drink"]

    at_home(tmp_path, scene, SHARED, [FALLS, PAIN, SLEEP])
    [report] = reports_in(tmp_path)
    assert [question["value"] for question in report["questions"][:2]] == [True, 7]
    assert said_by("patient", report["questions"][0]) == ["[Kept private at the patient's wish]", "Yes."]
    assert said_by("device", report["questions"][1]) == [PAIN["text"]]
    assert files_holding("pushed", tmp_path / "exports") == files_holding("nobody else", tmp_path / "exports") == []


@pytest.mark.parametrize("sends", ["Yes.", "No."])
def test_a_concern_in_a_message_reaches_a_person_whether_or_not_it_is_sent(tmp_path, sends):
    async def scene(home):
        await home.session.skill(Messages).send("Paul", "How are you?", signed=True)
        await home.speak_first()
        assert (await home.confide("I had a fall yesterday.")).endswith("Shall I send it?")
        assert (await home.say(sends)).endswith("?") == (sends == "No.")
        await asyncio.sleep(200)
        assert [kind for kind, *_ in raised(home.paul) + raised(home.anna)][:1] == [
            "message" if sends == "Yes." else "concern"
        ]

    at_home(tmp_path, scene)
