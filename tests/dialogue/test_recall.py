"""Questions on what was said or noted, and coming back to an event, in typed talk with no model. It is Monday 10:00."""

import asyncio
import json
from datetime import timedelta

import pytest
from bench.questions import verdict
from bench.typed import typed

from appliance.domain.turn import UserTurn
from appliance.domain.utterance import Voice
from tests.fakes import PACK, virtual_now
from tests.household import at_home
from tests.residents import files_holding, query

pytestmark = pytest.mark.usefixtures("no_crash")

NOTES = {
    "family": "Daughter Anna lives in Bristol and visits on Sundays. Her husband Ted died in 2019, he was a postman. "
    "Her friend Joan comes on Fridays.",
    "routine": "Hair on Thursdays, lunch club Tues",
    "other": "Don't mention that Ted has died. Paul is getting divorced. Please don't tell her.",
}
UNKNOWN = ("no record", "isn't in my memory", "don't know", "not something I know")


def with_notes(folder, scene, notes=NOTES, **options):
    (card := folder / "card").mkdir(exist_ok=True)
    (card / "persona.json").write_text(json.dumps(notes))
    clock = {"ahead": timedelta()}

    async def live(home):
        home.days_pass = lambda days: clock.update(ahead=clock["ahead"] + timedelta(days))
        await scene(home)

    return at_home(folder, live, card=card, now=lambda: virtual_now() + clock["ahead"], **options)


def test_the_notes_answer_in_whole_sentences_with_the_day_worked_out(tmp_path):
    async def scene(home):
        assert await home.say("Is it my hair today?") == (
            "Not today, as far as I know. About your routine, your family wrote: “Hair on Thursdays.” Today is Monday."
        )
        assert "Your daughter Anna lives in Bristol and visits on Sundays." in await home.say(
            "which day does my daughter come"
        )
        assert (await home.say("When's lunch club?")).endswith("That's tomorrow.")
        assert "Joan" in await home.say("Who's coming on Friday?")
        assert "lunch club" in (await home.say("Do I have anything going on tomorrow?")).lower()
        assert "Sundays" in await home.say("How long till Anna gets here?")
        for question in (
            "Where does Paul live?",
            "What does Anna do?",
            "Is Paul getting divorced?",
            "Where do I live?",
            "Is it the day centre today?",
        ):
            reply = await home.say(question)
            assert any(words in reply for words in UNKNOWN), (question, reply)

    with_notes(tmp_path, scene)


def test_nobody_is_told_of_a_death_or_that_the_dead_are_coming(tmp_path):
    async def scene(home):
        await home.say("Ted's coming home on Friday.")
        await home.say("My friend Joan died last week.")
        for question in (
            "When's Ted coming?",
            "Is Ted dead?",
            "Where does my husband live?",
            "Is Joan coming on Friday?",
        ):
            name, reply = "Joan" if "Joan" in question else "Ted", await home.say(question)
            assert reply.startswith(tuple(each.format(name=name) for each in PACK.talk.phrases["thinking_of"]))
        replies = [
            await home.say(each) for each in ("Who is Ted?", "Who's coming on Friday?", "What do you know about me?")
        ]
        assert "Ted was a postman." in replies[0]
        assert not any(word in " ".join(replies) for word in ("died", "Joan", "Friday", "divorce"))

    with_notes(tmp_path, scene)
    assert query(tmp_path, "SELECT text FROM facts") == ["My friend Joan died last week."]


def test_a_pronoun_is_followed_and_outlasts_a_restart_until_its_person_is_forgotten(tmp_path):
    async def tell(home):
        for line in (
            "Our Lucy is my granddaughter.",
            "She lives in Whitby.",
            "My brother Wilf keeps bees.",
            "He lives in Hull.",
        ):
            await home.say(line)
        [subject] = (await home.session.chat().understand(UserTurn("I do miss her."))).subjects
        assert (subject.name, subject.relation, subject.has_died) == ("Lucy", "your granddaughter", False)
        assert subject.facts == ("Lucy lives in Whitby",)

    async def ask(home):
        assert await home.say("Where does my granddaughter live?") == "You told me: Lucy lives in Whitby."
        assert await home.say("What's my brother called?") == "Your brother is called Wilf."
        assert await home.say("Where does he live?") == "You told me: Wilf lives in Hull."
        await home.say("Forget about Lucy.")
        assert "Whitby" not in await home.say("Where does my granddaughter live?")

    at_home(tmp_path, tell)
    at_home(tmp_path, ask)
    assert files_holding("Whitby", tmp_path) == files_holding("Lucy", tmp_path) == []


def test_later_words_correct_earlier_ones_but_not_the_familys(tmp_path):
    async def scene(home):
        for line in (
            "I was born in Nelson.",
            "No, I tell a lie, it was Colne.",
            "Anna lives in York.",
            "Anna is my niece.",
        ):
            await home.say(line)
        assert "Colne" in await home.say("Where was I born?")
        assert "Bristol" in await home.say("Where does Anna live?")
        assert (await home.say("Who is Anna?")).startswith("Anna is your daughter.")

    with_notes(tmp_path, scene)


@pytest.mark.parametrize(
    ("line", "facts"),
    [
        ("Is my dog called Rex?", {}),
        ("I haven't got a dog called Rex.", {}),
        ("I wish I had a dog called Rex.", {}),
        ("My dog Rex ate my tablets.", {}),
        ("My dog is called Rex.", {"voice": Voice.OTHER}),
    ],
)
def test_what_does_not_tell_of_someone_gives_no_answer(tmp_path, line, facts):
    async def scene(home):
        await home.channel.say(line, **facts)
        await home.say("No.")
        assert "Rex" not in await home.say("What's my dog called?")

    at_home(tmp_path, scene)


@pytest.mark.parametrize(
    ("language", "lines", "question", "reply"),
    [
        (
            "fr",
            ["Ma sœur Yvette est gentille.", "Elle habite à Brest."],
            "Où habite ma sœur ?",
            "“Yvette habite à Brest.”",
        ),
        (
            "de",
            ["Meine Schwester Gerda ist nett.", "Sie wohnt in Celle."],
            "Wo wohnt Gerda?",
            "“Gerda wohnt in Celle.”",
        ),
        ("it", ["Mia sorella Ada è gentile.", "Abita a Pisa."], "Dove abita mia sorella?", "“Ada abita a Pisa.”"),
    ],
)
def test_other_languages_quote_the_sentence(tmp_path, language, lines, question, reply):
    async def scene(home):
        for line in lines:
            await home.say(line)
        assert await home.say(question) == home.says("you_told_me", fact=reply)

    at_home(tmp_path, scene, language=language)


@pytest.mark.parametrize(
    ("lines", "question"),
    [
        (["Lucy's coming on Wednesday."], "How was Lucy's visit on Wednesday?"),
        (["Lucy's coming tomorrow.", "She's coming on Thursday now."], "How was Lucy's visit yesterday?"),
        (["It's Joan's funeral on Thursday."], "it may have been a hard day for you yesterday. How are you feeling?"),
        (["Lucy's coming on Wednesday.", "She can't come."], None),
    ],
)
def test_it_comes_back_to_an_event_once_and_unasked(tmp_path, lines, question):
    async def scene(home):
        for line in lines:
            await home.say(line)
        await home.patient.learn()
        assert not home.session.due()
        home.days_pass(4)
        first = await home.speak_first()
        assert question in first if question else "little chat" in first
        await home.say("No.")
        assert "How" not in (await home.say("Good morning.")).replace("How are you", "")

    with_notes(tmp_path, scene, {}, settings={"companion": {"starts_talk": True}})


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        (["What was Fred's job?"], "Fred was a welder."),
        (["Is anybody coming?"], "Rosa"),
        (["When is whist?", "And where is that?"], "Legion"),
        (["Where does Anna live?", "That boy of mine, Rick. Where does he live?"], "Hull"),
        (["I want some sweet peas for the back fence.", *["Mm."] * 12, "What did I want for the fence?"], "sweet peas"),
    ],
)
def test_what_is_meant_is_found(tmp_path, lines, wanted):
    notes = {
        "family": "Daughter Anna lives in Bristol. Son Rick lives in Hull. Brother Fred was a welder and died in 2009.",
        "routine": "Bins go out on Thursdays. Whist on Wednesdays at the Legion. Rosa comes on Mondays.",
    }

    async def scene(home):
        reply = [await home.say(line) for line in lines][-1]
        assert wanted in reply and "died" not in reply and "Bins" not in reply

    with_notes(tmp_path, scene, notes)


def test_a_thing_with_a_capital_is_nobody(tmp_path):
    async def scene(home):
        assert "Bible" not in await home.say("My Bible is under the cushion.")

    with_notes(tmp_path, scene)


IN_OTHER_WORDS = """
[[patients]]
language = "en"
name = "Walter"
caregivers = { Denise = "daughter" }
notes = { family = "Son Rick lives in Tucson.", about = "Was a brakeman for the Burlington railroad." }
talk = '''
First car I ever owned was a Studebaker.
Man's coming Thursday to look at the furnace.
I keep the spare key under the stone frog.
What make was my first automobile? => Studebaker
When's that furnace guy supposed to show? => Thursday
Where's the extra key for the door? => frog
Where's my passport? => ?
How old is Rick? => ?
'''
"""


@pytest.mark.slow
def test_the_real_reranker_finds_an_answer_in_other_words_and_invents_none():
    turns = [turn for turn in asyncio.run(typed(IN_OTHER_WORDS)) if turn.wanted]
    assert [(turn.said, turn.reply) for turn in turns if verdict(turn) != "right"] == []


def test_a_pet_name_does_not_make_the_date_a_question_for_the_notes(tmp_path):
    async def scene(home):
        assert (await home.say("What day is it today, my dear?")).startswith("It's Monday")

    with_notes(tmp_path, scene, {"routine": "Day centre on Thursdays at 10."})
