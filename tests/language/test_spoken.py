"""Numbers, units and signs become words before a voice gets them."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from text_to_num import text2num

from appliance.domain.sound import Clip
from appliance.language.normalisation.normaliser import normaliser_of
from appliance.language.packs.pack import load_pack
from appliance.language.sentences import sentences, spoken
from appliance.sound.speech.synthesiser import Synthesiser

LANGUAGES = ["en", "fr", "de", "it"]
seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)

SAID = """
en|Take 1/2 tablet now.|Take half a tablet now.
en|Take ½ tablet, or a 1/2 tablet.|Take half a tablet, or a half tablet.
en|1 1/2 tabs, 1½ tablets, 1-1/2 tablets|one and a half tablets, one and a half tablets, one and a half tablets
en|3/4 tablet, 1/4 of it, 1/2 hour|three quarters of a tablet, a quarter of it, half an hour
en|1-2 tablets, ½-1 tablet|one to two tablets, half a tablet to one tablet
en|Rate it 0–10, or -3 to +3.|Rate it zero to ten, or minus three to plus three.
en|2.5 mg, .5mg, 0,5 g|two point five milligrams, zero point five milligrams, zero point five grams
en|2·5 ml, 50 µg|two point five millilitres, fifty micrograms
en|1,000 mg or 10 000 IU|one thousand milligrams or ten thousand international units
en|Is it <4 or >15, or ≥38°C?|Is it below four or above fifteen, or at least thirty-eight degrees Celsius?
en|Take 2*500 mg 1x daily.|Take two times five hundred milligrams once daily.
en|Take 2 500 mg tablets.|Take two, five hundred milligram tablets.
en|Take 20 5 mg.|Take twenty, five milligrams.
en|Sinemet 25-100 mg tablet|Sinemet twenty-five, one hundred milligram tablet
en|Madopar 50/12.5 1/2 tablet|Madopar fifty over twelve point five, half a tablet
en|Madopar 62 1/2 tablet|Madopar sixty-two, half a tablet
en|Vitamin D3 1/2 tablet|Vitamin D three, half a tablet
en|Madopar -1 tablet|Madopar one tablet
en|Day 1 - 2 tablets|Day one, two tablets
en|8:00 - 2 tablets|eight o'clock, two tablets
en|2/3 tablets|two slash three tablets
en|25 mg/5 ml, 5mg/day|twenty-five milligrams per five millilitres, five milligrams per day
en|Pain 7/10, pressure 90/60|Pain seven out of ten, pressure ninety over sixty
en|Dr. Weber comes at 8:00.|Doctor Weber comes at eight o'clock.
en|8am, 14:05, 2-4 p.m.|eight in the morning, two oh five in the afternoon, two to four in the afternoon.
en|On May 3, 2027, or the 21st June.|On May third twenty twenty-seven, or the twenty-first of June.
en|On 3/4/2027|On three, four, twenty twenty-seven
en|Question No. 3 is next.|Question number three is next.
fr|1 c. à café, 2 c. à s. de sirop|une cuillère à café, deux cuillères à soupe de sirop
it|Prenda 1 cp e 1/2.|Prenda una compressa e mezza.
en|Call 999.|Call nine nine nine.
fr|Prenez 1/2 comprimé et 1 gélule.|Prenez un demi comprimé et une gélule.
fr|Prenez 1-2 comprimés à 8h30.|Prenez un à deux comprimés à huit heures trente.
fr|1 cp 1/2, 2½ gélules, 1/4 h|un comprimé et demi, deux gélules et demie, un quart d'heure
fr|2 500 mg, 0,05 g|deux mille cinq cents milligrammes, zéro virgule zéro cinq gramme
fr|à 8 100 mg, à 8h 20 gouttes|à huit, cent milligrammes, à huit heures, vingt gouttes
fr|Le 1 mai, la 1re dose, 3x/jour|Le premier mai, la première dose, trois fois par jour
fr|Il fait 38°5 à 21 h.|Il fait trente-huit degrés cinq à vingt et une heures.
de|Nehmen Sie 1/2 Tablette oder eine 1/2 Kapsel.|Nehmen Sie eine halbe Tablette oder eine halbe Kapsel.
de|Nehmen Sie 1-2 Tabletten, dann 1½.|Nehmen Sie ein bis zwei Tabletten, dann eineinhalb.
de|Ihr Termin ist am 3. Mai.|Ihr Termin ist am dritten Mai.
de|Nehmen Sie jetzt die 2. Tablette.|Nehmen Sie jetzt die zweite Tablette.
de|In der 2. Woche jeden 2. Tag.|In der zweiten Woche jeden zweiten Tag.
de|Vom 1. bis 3. Okt. und am 3.5. Besuch.|Vom ersten bis dritten Oktober und am dritten Mai Besuch.
de|Nehmen Sie 3x1 Tbl. Madopar.|Nehmen Sie dreimal eine Tablette Madopar.
de|In 1 Stunde 1 EL mit 1/2 Glas.|In einer Stunde einen Esslöffel mit einem halben Glas.
de|Haben Sie z. B. Schmerzen?|Haben Sie zum Beispiel Schmerzen?
de|Frau Dr. med. Keller kommt.|Frau Doktor Keller kommt.
de|Um 09:04 Uhr, 1 Uhr und 8.30 Uhr.|Um neun Uhr vier, ein Uhr und acht Uhr dreißig.
de|Um 8 Uhr 20 Tropfen.|Um acht Uhr, zwanzig Tropfen.
de|2,5 mg, 1.000 I.E. und 1-0-1|zwei Komma fünf Milligramm, eintausend internationale Einheiten und eins, null, eins
it|Prenda 1/2 compressa tra 1 ora.|Prenda mezza compressa tra un'ora.
it|1 1/2 compresse o 1-2 bustine|una compressa e mezza o da una a due bustine
it|La dott.ssa Neri arriva alle 8.30.|La dottoressa Neri arriva alle otto e trenta.
it|Il 1° maggio, il 2° giorno, 38° di febbre|Il primo maggio, il secondo giorno, trentotto gradi di febbre
it|alle 20:00 1 compressa|alle venti, una compressa
"""


@pytest.mark.parametrize("line", SAID.strip().split("\n"), ids=lambda line: line.rpartition("|")[0])
def test_one_sentence_is_said(line):
    language, written, said = line.split("|")
    assert sentences(written, load_pack(language)) == [written]
    assert spoken(written, language) == said


@pytest.mark.parametrize(
    "expected",
    [
        ["Wählen Sie von 0 bis 10.", "Schmerzen zählen auch."],
        ["Ihr Termin ist am 3.", "Bitte kommen Sie."],
        ["Nehmen Sie 2 Tbl.", "Danach ruhen Sie."],
    ],
)
def test_a_dot_after_a_number_or_an_abbreviation_can_still_end_a_sentence(expected):
    assert sentences(" ".join(expected), load_pack("de")) == expected


def test_a_long_sentence_is_never_cut_within_a_dose():
    for length in range(190, 222):
        pieces = sentences("a" * length + " then take 1 1/2 tablets and rest", load_pack("en"))
        assert any("take 1 1/2 tablets" in piece for piece in pieces)


@pytest.mark.parametrize(
    ("language", "text", "doubts"),
    [
        ("en", "Take 1.000 mg, 2/3 tablets or 11/2 tabs", ["1.000 mg", "2/3 tablets", "11/2 tabs"]),
        ("en", "Take.5 mg", ["Take.5 mg"]),
        ("de", "1.250 mg und 1,000 IE", ["1.250 mg", "1,000 IE"]),
        ("en", "Take 1,000 mg, 0.125 mg, 1/2 tablet or max.5 ml, and walk 2,500 steps", []),
    ],
)
def test_an_amount_that_could_be_meant_two_ways_is_found(language, text, doubts):
    assert list(normaliser_of(language).doubts(text)) == doubts


def read_back(words, language):
    return text2num(words.strip().replace("centott", "centoott"), language)  # It knows one spelling of two.


@pytest.mark.parametrize("language", LANGUAGES)
@seeded
@given(whole=st.integers(2, 999_999), decimals=st.text("0123456789", max_size=2), grouped=st.booleans())
def test_a_dose_reads_back_as_it_was_written(language, whole, decimals, grouped):
    words = load_pack(language).spoken
    written = f"{whole:,}".replace(",", {"en": ",", "fr": " "}.get(language, ".")) if grouped else str(whole)
    said = spoken(f"{written}{words.decimal_mark * bool(decimals)}{decimals} mg", language)
    number, _, unit = said.rpartition(" ")
    before, _, after = number.partition(words.point)
    groups = after.split() if words.decimals_by_digit else re.findall(r"z[eé]ro|\S.*", after)
    assert unit == words.units[0].many
    assert read_back(re.sub(r"ein$", "eins", before.strip()), language) == whole
    assert "".join(str(read_back(group, language)) for group in groups) == decimals


@pytest.mark.parametrize("language", LANGUAGES)
@seeded
@given(moment=st.times())
def test_a_time_reads_back_as_it_was_written_and_as_the_device_words_it(language, moment):
    for written in (f"{moment:%H:%M}", load_pack(language).calendar.spoken_time(moment)):
        lead = {"it": "alle "}.get(language, "")
        said = spoken(lead + written, language).removeprefix(lead)
        if language == "en":
            hour, minute = re.match(r"(\w+) (?:oh )?(\S+)", said).groups()
            is_late = said.endswith(("afternoon", "evening")) or said.startswith("twelve") > said.endswith("night")
            heard = read_back(hour, "en") % 12 + 12 * is_late, 0 if minute == "o'clock" else read_back(minute, "en")
        else:
            hour, minute, *_ = *re.split(r" (?:heures?|Uhr|e)\b", said), ""
            heard = tuple(
                read_back({"ein": "eins"}.get(part, part), language) if part else 0 for part in (hour, minute)
            )
        assert heard == (moment.hour, moment.minute)


@pytest.mark.parametrize("language", LANGUAGES)
@settings(seeded, max_examples=150)
@given(st.lists(st.sampled_from([*"0123456789 ./,-:x½°%<٣²⁄'", " ", "h", "mg", " Mai", "am ", "pm", "1/2", "00"])))
def test_no_digit_is_left_and_the_transcript_keeps_what_was_written(language, parts):
    text = "".join(parts)
    found = sentences(text, load_pack(language))
    assert " ".join(found) == " ".join(text.split())
    assert not any(re.search(r"[\d½]", spoken(sentence, language)) for sentence in found)


def test_every_voice_gets_words():
    texts = []

    class Engine:
        language = "fr"

        def synthesise(self, text, stretch):
            texts.append(text)
            return Clip(np.ones(100, np.float32), 16_000)

    Synthesiser(Engine()).synthesise("Prenez **1/2** comprimé.")
    assert texts == ["Prenez un demi comprimé."]


@pytest.mark.slow
def test_say_prints_the_sentences_of_each_line(tmp_path):
    command = [sys.executable, "-m", "appliance", "say", "--language", "German", "--print", "--card", tmp_path]
    done = subprocess.run(command, input="Am 3. Mai 1 Tbl. Danke.\n\n", capture_output=True, text=True, check=True)
    said = [json.loads(line)["spoken"] for line in done.stdout.splitlines()]
    assert said == [["Am dritten Mai eine Tablette.", "Danke."], []]
