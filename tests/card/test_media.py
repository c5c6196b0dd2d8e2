"""The card's media folder: its order, and files that are damaged."""

import os
import random

import pytest

from appliance.app.daemon.checking import check_card
from appliance.app.daemon.status import status_text
from appliance.card.media import survey_media
from appliance.card.media_order import parts_of
from tests.sounds import card_with, tone


def played(card, language="en"):
    book = next(each for each in survey_media(card).programmes if each.title == "Book")
    return [
        part.path.relative_to(card / "media" / "Book").with_suffix("").as_posix()
        for part in parts_of(book.files, language)
    ]


@pytest.mark.parametrize(
    "order",
    [
        "Prologue|Chapter 1|Chapter 2|Chapter 10|Epilogue",
        "Chapter One|Chapter Two|Chapter Three|Chapter Four|Chapter Twenty|Chapter Twenty-One",
        "Preface|The Prologue|Chapter I|Chapter II|Chapter IV|Chapter V|Chapter IX|Chapter X|Epilogue|Afterword",
        "I. Loomings|II. The bag|V. Breakfast|IX. The sermon|X. A friend",
        "Emma - Introduction|Emma - chapter iv|Emma - chapter v|Emma - chapter ix|Emma - Conclusion",
        "00 Credits|01 Prologue|02 An introduction to Tom|10 Home",
        "Part One/Chapter 9|Part Two/Chapter 1|Part Three/Chapter 1|Epilogue",
        "Prologue|CD1/Track 2|CD1/Track 10|CD 2/Track 1|CD10/Track 1",
        "Avant-propos|Chapitre premier|Chapitre deux|Chapitre trois|Chapitre dix-sept|Chapitre vingt et un|Épilogue",
        "Chapitre un|Chapitre deux|Chapitre cinq|Chapitre neuf",
        "Premiere partie|Deuxieme partie|Troisième partie|Cinquieme partie",
        "Vorwort|Erstes Kapitel|Zweites Kapitel|Drittes Kapitel|Fuenftes Kapitel|Zwölftes Kapitel|Nachwort",
        "Prolog|Kapitel eins|Kapitel zwei|Kapitel drei|Kapitel elf|Epilog",
        "Prologo|Capitolo uno|Capitolo due|Capitolo tre|Capitolo sei|Capitolo ventitré|Epilogo",
        "Capitolo primo|Capitolo secondo|Capitolo quarto|Capitolo nono",
    ],
)
def test_chapters_play_in_their_real_order_whatever_the_patients_language(tmp_path, order):
    card = card_with(tmp_path, [f"Book/{name}.mp3" for name in order.split("|")])
    assert played(card) == played(card, "it") == order.split("|")


@pytest.mark.parametrize(
    "tags",
    [
        {"Storm": {"track": "1/3"}, "Calm": {"track": "2/3"}, "After": {"track": "10"}},
        {"Storm": {"track": "2", "disc": "1/2"}, "Calm": {"track": "1", "disc": "2/2"}},
        {"1": {"track": "2"}, "2": {"track": "1"}, "3": {"track": "1"}},
        {"Prologue": {}, "1": {"track": "7"}, "2": {"track": "none"}, "3": {"track": "2"}},
    ],
)
def test_tags_give_the_order_unless_they_repeat_or_are_partial(tmp_path, tags):
    assert played(card_with(tmp_path, {f"Book/{name}.mp3": tone(**tags[name]) for name in tags})) == list(tags)


def test_no_one_file_stops_the_check(tmp_path):
    good, chance = tone(title="CafX").replace(b"CafX", b"Caf\xe9"), random.Random(1)
    files = {"latin.mp3": good, os.fsdecode(b"Caf\xe9.mp3"): good, "broken.mp3": b"not sound", "binary.txt": b"\0\1\2"}
    for kind, ending in (("mp3", "mp3"), ("flac", "flac"), ("ipod", "m4b"), ("ogg", "ogg")):
        whole = tone(kind=kind, rate=48000, title="Title", track="1")
        for number in range(10):
            damaged = bytearray(whole)
            for _ in range(12):
                damaged[chance.randrange(-400, 400)] = chance.randrange(256)
            files[f"Book/{number}.{ending}"] = bytes(damaged)
    card = card_with(tmp_path, files)
    (card / "media" / "loop.mp3").symlink_to("loop.mp3")
    findings = check_card(card)
    skipped = {problem.file.name for problem in findings.problems if problem.file.parent.name == "media"}
    assert (findings.usable, skipped) == (True, {"broken.mp3", "binary.txt", "loop.mp3"})
    assert "broken.mp3" in status_text(findings)
    assert {"latin", "Café"} <= {each.title for each in survey_media(card).programmes}
    assert len(played(card)) == 40
