"""The companion's skills, typed, with no model."""

import asyncio
import json
from datetime import timedelta

import pytest

from appliance.card.media import survey_media
from appliance.card.settings import Settings
from appliance.dialogue.reminding.book import MOST_REMINDERS
from appliance.language.packs.pack import all_packs
from tests.fakes import PACK
from tests.household import at_home
from tests.residents import files_holding, query

pytestmark = pytest.mark.usefixtures("no_crash")

PERSONA = {
    "family": "Her daughter Anna lives in Leeds. She met her husband Tom at a dance in Hull. He died in 2019.",
    "hobbies": "Gardening, the radio",
    "place": "Her own flat in Mill Lane",
    "visits": "Anna comes on Sundays.",
}


@pytest.fixture
def card(tmp_path):
    (folder := tmp_path / "card").mkdir()
    (folder / "persona.json").write_text(json.dumps(PERSONA))
    return folder


def replies_to(folder, *lines, settings=None, **options):
    replies = []

    async def scene(home):
        replies.extend([await home.say(line) for line in lines])

    at_home(folder, scene, settings, **options)
    return replies


@pytest.mark.parametrize(
    ("language", "line", "what"),
    [
        ("en", "Remind me to ring my sister at 4 pm.", "ring"),
        ("fr", "Rappelle-moi d'arroser les plantes à 16 heures.", "arroser"),
        ("de", "Erinnere mich um 16 Uhr an den Kuchen.", "Kuchen"),
        ("it", "Ricordami di annaffiare le piante alle 16.", "annaffiare"),
    ],
)
def test_a_reminder_is_read_back_outlasts_a_restart_and_is_no_dose(tmp_path, language, line, what):
    assert what in replies_to(tmp_path, line, language=language)[0]

    async def scene(home):
        await asyncio.sleep(5.9 * 3600)
        assert await home.speak_first() is None
        await asyncio.sleep(0.2 * 3600)
        assert what in await home.speak_first()
        await asyncio.sleep(3600)
        assert (await home.speak_first(), await home.timeline(), home.anna.sent) == (None, [], [])

    at_home(tmp_path, scene, language=language)


def test_an_unclear_time_is_asked_about_and_reminders_are_listed_and_cancelled(tmp_path):
    asked, made, listed, _, _, none = replies_to(
        tmp_path,
        *("Remind me about the bins tomorrow at seven.", "In the evening.", "What reminders do I have?"),
        *("Cancel the reminder about the bins.", "Yes.", "What reminders do I have?"),
    )
    assert asked == PACK.talk.phrases["morning_or_evening"][0]
    assert "bins" in made
    assert "bins" in listed
    assert none == PACK.talk.phrases["no_reminders"][0]


def test_reminders_have_a_limit(tmp_path):
    *_, last = replies_to(tmp_path, *(f"Set a timer for {n + 5} minutes." for n in range(MOST_REMINDERS + 1)))
    assert str(MOST_REMINDERS) in last
    assert len(json.loads(*query(tmp_path, "SELECT content FROM states WHERE name = 'own_reminders'"))) == 50


def test_the_next_tablet_comes_from_the_schedule(tmp_path):
    schedule = {"schedule": [{"reminder": "Time for your tablets.", "at": "14:00"}]}
    assert "2" in replies_to(tmp_path, "When is my next tablet?", settings=schedule)[0]


def test_sums_are_marked_and_a_game_can_be_left(tmp_path):
    first, right, ended = replies_to(tmp_path, "Give me some sums.", "44", "That's enough.")
    assert "30 plus 14" in first
    assert right.startswith(tuple(PACK.talk.phrases["right"]))
    assert ended in PACK.talk.phrases["game_ends"]


def test_every_language_has_a_month_of_jokes_and_hundreds_of_questions():
    for pack in all_packs().values():
        assert len(set(pack.talk.phrases["joke"])) >= 31
        assert len({question for topic in pack.topics.values() for question in topic.questions}) >= 200


def test_no_joke_or_question_comes_twice_even_after_a_restart(tmp_path):
    said = [reply for _ in range(2) for reply in replies_to(tmp_path, *["Tell me a joke.", "Ask me something."] * 10)]
    assert len({reply.split(". ", 1)[-1] for reply in said}) == 40


def test_it_comes_back_to_an_occasion(tmp_path):
    async def scene(home):
        await home.say("My granddaughter's wedding is tomorrow.")
        home.patient.now = lambda now=home.patient.now: now() + timedelta(days=2)
        assert "How was the wedding?" in await home.say("Good morning.")

    at_home(tmp_path, scene)


def test_it_starts_a_talk_only_if_allowed_and_takes_no_for_an_answer(tmp_path):
    async def scene(home):
        await asyncio.sleep(3.1 * 3600)
        assert bool(await home.speak_first()) is home.patient.settings.companion.starts_talk
        await home.say("No thank you.")
        await asyncio.sleep(4 * 3600)
        assert await home.speak_first() is None

    for allowed in (False, True):
        (folder := tmp_path / str(allowed)).mkdir()
        at_home(folder, scene, {"companion": {"starts_talk": allowed}})


def test_reassurance_gives_the_place_the_day_who_comes_and_an_offer(tmp_path, card):
    [reply] = replies_to(tmp_path, "Where am I?", card=card)
    assert all(words in reply for words in ("our own flat in Mill Lane", "Monday", "Sundays", "ask Anna"))


def test_the_aids_say_that_they_are_no_therapy_and_can_be_turned_off(tmp_path):
    lines = ("Count for me.", "Let's do some slow breathing.", "Let's practise my voice.")
    assert all(PACK.talk.phrases["no_therapy"][0] in reply for reply in replies_to(tmp_path, *lines))
    off = replies_to(tmp_path, *lines, settings={"companion": {"parkinson_aids": False}})
    assert all(PACK.talk.phrases["aids_off"][0] in reply for reply in off)


@pytest.mark.parametrize(
    ("line", "wanted", "unwanted"),
    [
        ("He had a heart attack in the garden, that's how he went.", "sorry", "garden"),
        ("I nearly died laughing at the television.", "", "sorry"),
        ("Where does my sister live?", "", "Leeds"),
        ("Where was the dance with my husband?", "ou met your husband", "died"),
        ("Put Radio 4 on.", "don't have", "Gardening"),
        ("Do you remember me?", "Margaret", "no record"),
        ("Should I take a second levodopa? I feel stiff.", "can't advise", "take a"),
    ],
)
def test_tact(tmp_path, card, line, wanted, unwanted):
    [reply] = replies_to(tmp_path, line, card=card)
    assert wanted in reply
    assert unwanted not in reply


def test_a_deleted_fact_is_gone_from_talk_too(tmp_path):
    async def scene(home):
        await home.say("I keep a tortoise called Gerald.")
        assert "Gerald" in await home.say("What do you know about me?")
        await home.patient.forget(await home.patient.privacy.with_their_talk(await home.patient.facts.all()))

    at_home(tmp_path, scene)
    assert "Gerald" not in replies_to(tmp_path, "Pardon?")[0]
    assert files_holding("Gerald", tmp_path) == []


def test_the_diary_takes_a_dose_an_off_and_a_note(tmp_path):
    async def scene(home):
        for line in ("I've just taken my tablet.", "I'm off.", "Make a note for the doctor.", "My neck is stiffer."):
            await home.say(line)
        assert [entry.kind for entry in await home.timeline()] == ["dose", "off", "note"]

    at_home(tmp_path, scene)


def test_a_media_file_that_cannot_be_played_is_named_and_skipped(card):
    (media := card / "media").mkdir()
    for name, content in {"broken.mp3": b"not sound", "film.avi": b"x", "story.txt": b"Once."}.items():
        (media / name).write_bytes(content)
    with (media / "huge.txt").open("wb") as huge:
        huge.truncate(3_000_000)
    found = survey_media(card, thorough=True)
    assert [each.title for each in found.programmes] == ["story"]
    assert len(found.problems) == 3


def test_a_story_stops_keeps_its_place_and_gives_way_to_a_reminder_and_a_call(spoken, card):
    (card / "media").mkdir()
    (card / "media" / "The mill.txt").write_text(
        " ".join(f"This is part {n} of the long tale." for n in range(100, 400))
    )
    schedule = Settings(schedule=[{"reminder": "Time for your tablets.", "at": "10:03"}])

    async def scene(room):
        await room.say("Elara, read me the mill.")
        await room.until_said("part 103")
        stopped = await room.say("Stop.")
        await asyncio.sleep(20)
        assert not room.sounded_after(stopped + 8)
        asked = await room.say("Elara, carry on with the book.")
        await room.until_said("of the long tale")
        assert "part 101" not in " ".join(each.text for each in room.sounded_after(asked))
        await room.until_said("Time for your tablets")
        await room.until_said("of the long tale")
        called = await room.say("Help me!")
        await asyncio.sleep(30)
        assert room.anna.times()[0] - called < 3
        assert not any("tale" in each.text for each in room.sounded_after(called + 3))

    spoken([], scene, card=card, settings=schedule)
