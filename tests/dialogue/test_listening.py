"""Asking for titles, and commands while something plays."""

import asyncio
import json

import numpy as np
import pytest

from appliance.card.settings import Settings
from appliance.dialogue.conversation.playing import Remembered
from appliance.domain.sound import Clip
from tests.fakes import FALLS, SLEEP
from tests.household import at_home
from tests.sounds import card_with, tone

pytestmark = pytest.mark.usefixtures("no_crash")

LIBRARIES = {
    "en": "1984/Part 1|AC-DC/01 Track|Bee Gees/Stayin' Alive|Beethoven/Symphony No. 5|Beethoven/Symphony No. 9"
    "|Blink-182/01 Track|Boney M/01 Track|Céline Dion/01 Track|Dean Martin/01 Track|Elvis Presley/01 Track"
    "|Emma/Chapter 1|Emma/Chapter 10|Emma/Chapter 2|Fleetwood Mac/Don't Stop|Frank Sinatra/My Way|Henry VIII"
    "|Persuasion/Chapter 1|Persuasion/Chapter 2|Persuasion/Chapter 3|Take That/01 Track|The Beatles/Help!"
    "|The Beatles/Yesterday|The Sound of Music/01 Track|The Who/01 Track|U2/01 Track|Tschaikowsky/01 Track"
    "|Electric Light Orchestra/01 Track|Up Where We Belong|When I'm Sixty-Four|Forget Me Not|Stop|Book/Prologue"
    "|Book/Chapter One|Book/Chapter Two|Book/Epilogue",
    "fr": "Brassens/01 Piste|Charles Trenet/La Mer|Édith Piaf/01 Piste|Noel en famille|Louis XIV|Candide/Chapitre I"
    "|Candide/Chapitre II|Les 4 saisons",
    "de": "Die Schlümpfe/01 Titel|Die weißen Rosen|Gruesse von Jonas|Haendel/01 Titel|Heino/01 Titel"
    "|Udo Jürgens/01 Titel"
    "|Beethoven/9. Sinfonie|Momo/Erstes Kapitel|Momo/Zweites Kapitel|99 Luftballons",
    "it": "883/01 Traccia|De Andre/01 Traccia|Mina/01 Traccia|Modugno/Volare|Pinocchio/Capitolo 1|Pinocchio/Capitolo 2",
}
# By what then plays: the title, and the file where that is not its first.
REQUESTS = {
    "en": {
        "The Who": "Play The Who|Put on the Who please",
        "Symphony No. 9": "Play Beethoven's ninth|Play symphony number nine|Play the 9th symphony by Beethoven",
        "Symphony No. 5": "Could you play Beethoven's Fifth Symphony?",
        "Beethoven": "Play some Beethoven|Put some Beethoven on|I'd like to listen to Beethoven|Play Beethoven quietly",
        "AC-DC": "Play ACDC|Play AC/DC|play a c d c",
        "1984": "Play nineteen eighty-four|Read me 1984",
        "Henry VIII": "Play Henry the Eighth|Play Henry the 8th|play henry viii",
        "Don't Stop": "Play Don't Stop|Play dont stop by Fleetwood Mac|Put on Don't Stop",
        "Blink-182": "Play Blink one eighty two|Play Blink 182",
        "U2": "Play U2|Play U two|Play you two",
        "Boney M": "Play Boney M",
        "Céline Dion": "Play Celine Dion",
        "Stayin' Alive": "Play Staying Alive",
        "Bee Gees": "Play the Beegees",
        "My Way": "Play My Way|Play Sinatra's My Way|Play the ballad My Way|Find My Way and play it",
        "Up Where We Belong": "Play Up Where We Belong",
        "When I'm Sixty-Four": "Play When I'm 64",
        "Forget Me Not": "Play Forget Me Not",
        "Stop": "Play Stop",
        "Take That": "Play Take That",
        "Yesterday": "Play Yesterday by the Beatles",
        "The Sound of Music": "Play The Sound of Music|Put the Sound of Music on",
        "Elvis Presley": "Play Elvis|Put Elvis on",
        "Tschaikowsky": "Play something by Tchaikovsky",
        "Radio 4": "Put Radio four on|Put the radio on",
        "Emma/Chapter 10": "Play chapter ten of Emma|Read me the tenth chapter of Emma|Play the last chapter of Emma",
        "Book/Chapter Two": "Play Book, chapter 2",
        "Book/Epilogue": "Play the epilogue",
        "": "Play chapter ten of Persuasion|Play Dean Jones|Play Beethoven's seventh|Play Symphony number one"
        "|Play Radio 5"
        "|Play Henry the Fifth|Play Don't Stop Me Now|Play 1985|Play Yesterday by Elvis|Play Gemma|Put the light on"
        "|Play The Way|Play chapter two of Middlemarch|Tell me about Emma|I like The Who|Play Frank Martin",
    },
    "fr": {
        "Noel en famille": "Joue Noël en famille",
        "Édith Piaf": "Mets du Piaf|Mets Edith Piaf|Je voudrais écouter Piaf",
        "La Mer": "Passe-moi La Mer de Charles Trenet",
        "Louis XIV": "Mets Louis quatorze",
        "Les 4 saisons": "Mets Les Quatre Saisons",
        "Candide/Chapitre II": "Lis le deuxième chapitre de Candide|Mets le chapitre deux de Candide",
        "": "Mets Louis quinze|Joue Charles Aznavour|Mets la table|Mets la bouilloire",
    },
    "de": {
        "Die Schlümpfe": "Spiel die Schlümpfe|Spiel was von den Schlümpfen",
        "Die weißen Rosen": "Spiel weisse Rosen",
        "Gruesse von Jonas": "Spiel die Grüße von Jonas ab",
        "Haendel": "Spiel Händel|Ich möchte Handel hören",
        "Heino": "Mach Heino an|Leg Heino auf|Heino abspielen",
        "Udo Jürgens": "Kannst du Udo Juergens spielen?",
        "Sinfonie": "Spiel Beethovens Neunte|Spiel die neunte Symphonie",
        "99 Luftballons": "Spiel neunundneunzig Luftballons",
        "Momo/Zweites Kapitel": "Lies mir Kapitel zwei von Momo vor",
        "": "Spiel Heine|Spiel Udo Lindenberg|Spiel Beethovens Fünfte",
    },
    "it": {
        "Mina": "Metti Mina|Mettimi qualcosa di Mina",
        "Volare": "Metti Volare|Fammi sentire Volare di Modugno",
        "883": "Metti gli 883|Metti gli otto otto tre|Suona gli ottocentottantatré",
        "De Andre": "Metti De André",
        "Pinocchio/Capitolo 2": "Leggimi il secondo capitolo di Pinocchio",
        "": "Metti Nina|Suona Mino|Metti la giacca",
    },
}
RADIO = {"radio": [{"name": f"Radio {n}", "url": f"http://127.0.0.1/{n}"} for n in (4, 2)]}


def listening(folder, scene, language="en", files=None, **options):
    """With a loudspeaker that never gets anywhere."""
    card = card_with(folder, files or [f"{name}.wav" for name in LIBRARIES[language].split("|")])

    async def with_loudspeaker(home):
        home.playing = home.patient.playing
        home.playing.has_loudspeaker = True
        await scene(home)

    at_home(folder, with_loudspeaker, RADIO, language=language, card=card, **options)


def heard(playing):
    if not (programme := playing.programme):
        return ""
    place = playing.place_in(programme)
    return f"{programme.title}/{place[0].stem}" if place and place[0] != programme.files[0] else programme.title


@pytest.mark.parametrize("language", REQUESTS)
def test_a_title_is_found_and_a_near_miss_is_never_swapped(tmp_path, language):
    async def scene(home):
        wrong = {}
        for title, lines in REQUESTS[language].items():
            for line in lines.split("|"):
                home.playing.programme, home.playing.remembered = None, Remembered()
                reply = await home.say(line)
                if heard(home.playing) != title:
                    wrong[line] = heard(home.playing), reply
                await asyncio.sleep(200)
        assert wrong == {}

    listening(tmp_path, scene, language)


@pytest.mark.parametrize(
    "turns",
    [
        "Play Emma > Emma|Next chapter > Emma/Chapter 2|Another one > Emma/Chapter 10|Next > Emma/Chapter 10"
        "|Go back > Emma/Chapter 2|Pause > |Go on > Emma/Chapter 2|Don't stop > Emma/Chapter 2"
        "|Chapter ten > Emma/Chapter 10"
        "|Play it from the beginning > Emma|Previous > Emma|Stop > ",
        "Play Symphony No. 5 > Symphony No. 5|Skip > Beethoven/Symphony No. 9|Pause Beethoven > "
        "|Play > Beethoven/Symphony No. 9",
        "Put Radio 4 on > Radio 4|Next station > Radio 2|Mute > |Turn it up > Radio 2|Sound off > |Unmute > Radio 2",
        "Next > |Go on > |Play the next chapter > |Unmute > |Turn the music up > |Previous song > ",
        "Play chapter three > |Persuasion > Persuasion/Chapter 3|Play Elvis > Elvis Presley"
        "|Carry on with the book > Persuasion/Chapter 3",
        "Play Persuasian > |Yes > Persuasion|Play Beethaven > Persuasion|No > Persuasion",
        "What music do you have? > |The Bee Gees, please > Bee Gees",
        "Play Emma > Emma|Pause > |My sister came on Sunday > |Go on > ",
        "Play Emma > Emma|Let's do a quiz > Emma|Next > Emma|Skip > Emma",
        "Play Emma > Emma|Turn the television off > Emma|Tell Anna to stop the music > Emma",
    ],
)
def test_one_command_after_another(tmp_path, turns):
    async def scene(home):
        for line, title in (turn.split(" > ") for turn in turns.split("|")):
            reply = await home.say(line)
            assert heard(home.playing) == title, (line, reply)

    listening(tmp_path, scene)


def test_a_poem_is_found_by_its_title(tmp_path):
    async def scene(home):
        for title in ("The kettle", "Evening"):
            assert (await home.say(f"Read me {title.lower()}")).startswith(f"{title}.")

    listening(tmp_path, scene)


def test_a_guess_breaks_into_nothing_unasked(tmp_path):
    async def scene(home):
        home.patient.agents.reader.intent = lambda text: "stop_playing" if "ears" in text else None
        await home.say("Play Emma")
        for answer, title in (("No", "Emma"), ("Yes", "")):
            assert await home.say("That's hard on my old ears") == home.says("shall_i_stop_playing")
            await home.say(answer)
            assert heard(home.playing) == title

    listening(tmp_path, scene)


def test_talk_of_music_turns_nothing_up_while_nothing_plays(tmp_path):
    async def scene(home):
        home.patient.agents.reader.intent = lambda text: "louder"
        await home.say("I can't get the music out of my head")
        assert (home.playing.remembered.volume, home.patient.manner.loudness) == (6, 0)

    listening(tmp_path, scene)


def test_volume_is_of_what_plays_or_else_of_the_voice_and_is_remembered(tmp_path):
    async def scene(home):
        for line, level, loudness, title in [
            ("Turn it up", 6, 1, ""),
            ("That's too much", 6, 0, ""),
            ("Turn the music down", 4, 0, ""),
            ("A bit more", 3, 0, ""),
            ("Play Emma", 3, 0, "Emma"),
            ("Louder", 5, 0, "Emma"),
            ("More", 7, 0, "Emma"),
            ("Turn Emma down a bit", 6, 0, "Emma"),
            ("Volume to 12", 6, 0, "Emma"),
            ("Volume to 90%", 9, 0, "Emma"),
            ("I can't hear you", 9, 1, "Emma"),
        ]:
            reply = await home.say(line)
            now = home.playing.remembered.volume, home.patient.manner.loudness, heard(home.playing)
            assert now == (level, loudness, title), (line, reply)

    async def after_a_restart(home):
        assert (home.playing.remembered.volume, home.patient.manner.loudness) == (9, 1)

    listening(tmp_path, scene)
    listening(tmp_path, after_a_restart)


def test_turn_it_up_is_no_answer_to_a_form(tmp_path):
    async def scene(home):
        assert SLEEP in await home.say("Could you turn it up a bit?")
        assert home.patient.manner.loudness == 1

    listening(tmp_path, scene, questions=[SLEEP, FALLS])


def test_a_place_that_was_stored_by_its_number_is_still_the_same_chapter(tmp_path):
    async def store(home):
        await home.patient.save_state("media_places", json.dumps({"by_title": {"Book": {"file": 1, "position": 40}}}))

    async def scene(home):
        await home.say("Carry on with the book")
        assert (heard(home.playing), home.playing.place_in(home.playing.programme)[1]) == ("Book/Chapter Two", 40)

    listening(tmp_path, store)
    listening(tmp_path, scene)


def test_the_chapters_marked_in_one_file_are_chapters(tmp_path):
    async def scene(home):
        for line, seconds in (("Play chapter two of Emma", 4), ("Next", 6), ("Go back two chapters", 2)):
            await home.say(line)
            assert home.playing.place_in(home.playing.programme)[1] == seconds

    marks = ["Prologue", "Chapter 1", "Chapter 2", "Chapter 3"]
    listening(tmp_path, scene, files={"Emma.m4b": tone(8, "ipod", chapters=marks)})


def test_over_music_commands_need_no_name_and_a_disk_fault_keeps_the_place(spoken, tmp_path):
    card = card_with(tmp_path, {f"Waltzes/{n}.mp3": tone(60, rate=8000) for n in (1, 2)})

    async def scene(room):
        peaks, play, playing = [], room.play, room.session.patient.playing

        def note(clip, follows=False):
            is_music = clip.samples.min() < 0
            peaks.extend([clip.samples.max()] * int(is_music))
            return play(Clip(np.zeros_like(clip.samples), clip.rate) if is_music else clip, follows)

        async def after(line):
            await room.say(line)
            await asyncio.sleep(9)
            return heard(playing), round(float(peaks[-1]), 1)

        room.play = note
        assert await after("Elara, play the waltzes.") == ("Waltzes", 0.2)
        assert await after("Turn it down.") == ("Waltzes", 0.1)
        assert await after("Full volume.") == ("Waltzes", 0.4)
        assert await after("Next.") == ("Waltzes/2", 0.4)
        assert await after("I turned it down yesterday.") == ("Waltzes/2", 0.4)
        assert (await after("Pause."))[0] == ""
        assert (await after("Go on."))[0] == "Waltzes/2"
        (card / "media" / "Waltzes" / "2.mp3").unlink()
        await room.say("Softer.")
        await room.until_said("can't play Waltzes")
        assert playing.remembered.by_title["Waltzes"].position > 5

    spoken([], scene, card=card)


def test_a_muted_voice_still_gives_reminders_and_news_of_a_call_at_the_cards_volume(spoken):
    settings = Settings(speech={"volume": "loud"}, schedule=[{"reminder": "Have a stretch.", "at": "10:02"}])

    async def scene(room):
        gains, render = {}, room.render

        async def note(sentence, delivery):
            gains[sentence] = delivery.gain
            return await render(sentence, delivery)

        room.render = note
        await room.say("Elara, mute.")
        await room.until_said("Have a stretch")
        await room.say("Help me!")
        await room.until_said("calling Anna")
        said = [
            next(gain for text, gain in gains.items() if words in text) for words in ("silent", "stretch", "calling")
        ]
        assert said == [0.5, 1.6, 1.6]

    spoken([], scene, settings=settings)
