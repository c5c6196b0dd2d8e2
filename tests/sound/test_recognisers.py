"""Parakeet and Whisper for real, on Debian's human recordings and synthetic voices."""

import numpy as np
import pytest
from bench.clips import read

from appliance.app.daemon.loading import load_recogniser
from appliance.domain.form import Kind, Question
from appliance.domain.reading import Context
from appliance.domain.sound import RATE, SpeechSegment, silence
from appliance.language.packs.pack import all_packs, load_pack
from appliance.language.understanding.urgency import NeedFinder
from appliance.models.catalogue.entries import Job, load_catalogue
from appliance.models.catalogue.model_store import ModelStore
from appliance.sound.speech.expecting import any_question, expected_in
from appliance.sound.speech.parakeet import Parakeet
from appliance.sound.speech.recogniser import Expected, Transcript
from appliance.sound.speech.scoring import Scoring
from appliance.sound.speech.synthesiser import Pico, Synthesiser
from appliance.sound.speech.transducer import Transducer
from appliance.sound.speech.whisper import Whisper
from tests.sound.test_hearing import YOUNG_MAN

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def transducer(model_store):
    return Transducer(model_store.take(Job.RECOGNISER).folder)


@pytest.fixture(scope="module")
def parakeet(transducer):
    return Parakeet(transducer, "en")


@pytest.fixture(scope="module")
def whisper(model_store):
    named = load_catalogue().choices("compact", "en", {Job.RECOGNISER: "whisper-small"})
    return load_recogniser(ModelStore(named), "en")


def segment(samples, peak=1.0):
    padded = np.concatenate([silence(0.4), samples, silence(0.25)])
    hiss = np.random.default_rng(0).normal(0, 1e-3, len(padded)).astype(np.float32)
    return SpeechSegment(padded + hiss, 0, len(samples) / RATE, peak)


def said(text, language="en"):
    return segment(Synthesiser(Pico(language)).synthesise(text).at(RATE))


@pytest.fixture(params=["parakeet", "whisper"])
def either(request):
    return request.getfixturevalue(request.param)


def test_a_sentence_is_heard_whole_and_sure(either):
    heard = either.recognise(segment(read(YOUNG_MAN)), Expected())
    assert "disposed young man" in heard.text
    assert heard.sure


def test_another_language_is_heard_on_the_same_weights(either):
    assert "geschlafen" in either.speaking("de").recognise(said("Ich habe gut geschlafen.", "de"), Expected()).text


def test_a_knock_that_the_detector_doubts_is_no_answer(either):
    knock = np.random.default_rng(1).normal(0, 0.2, RATE // 3) * np.exp(-np.arange(RATE // 3) / 600)
    expected = expected_in(Context(any_question(Kind.YES_NO)), load_pack("en"))
    assert either.recognise(segment(knock.astype(np.float32), peak=0.5), expected).text == ""


@pytest.mark.parametrize(
    ("language", "text", "value"),
    [("en", "Nine.", 9), ("en", "Three.", 3), ("fr", "Six.", 6), ("de", "Neun.", 9), ("it", "Otto.", 8)],
)
def test_a_lone_number_is_heard_in_the_patients_language(parakeet, language, text, value):
    question = Question(id="pain", text="How bad?", type=Kind.NUMBER, min=0, max=10)
    expected = expected_in(Context(question), load_pack(language))
    assert expected.meaning(parakeet.speaking(language).recognise(said(text, language), expected).text) == value


@pytest.mark.parametrize("text", ["Never.", "Stop.", "Twice.", "Only at night."])
def test_other_words_are_not_forced_into_a_yes_or_no(parakeet, text):
    expected = expected_in(Context(any_question(Kind.YES_NO)), load_pack("en"))
    assert parakeet.recognise(said(text), expected).text.lower().rstrip(".") == text.lower().rstrip(".")


@pytest.mark.parametrize("language", all_packs())
def test_each_cry_that_is_scored_is_one_and_the_first_is_heard(parakeet, language):
    pack = load_pack(language)
    heard = parakeet.speaking(language).recognise(said(pack.hearing.cries[0], language), Expected())
    assert {NeedFinder(pack).find(text).urgency for text in pack.hearing.cries} == {"urgent"}
    assert heard.like_a_cry or NeedFinder(pack).find(heard.text).urgency == "urgent"


def test_a_misheard_call_is_marked_and_its_harmless_twin_is_not(parakeet):
    german = parakeet.speaking("de")
    heard = german.recognise(said("Ich brauche einen Arz.", "de"), Expected())
    assert heard.like_a_cry or heard.text == "Ich brauche einen Arzt!"
    harmless = german.recognise(said("Ich brauche einen Schal.", "de"), Expected())
    assert ("Schal" in harmless.text, harmless.like_a_cry) == (True, False)


def test_no_call_is_heard_merely_because_the_free_text_is_impossible(transducer):
    frames, heard = transducer.encode(read(YOUNG_MAN)), Transcript("He was not", sure=False)
    scoring = Scoring(transducer, frames, transducer.spelling("Lobsters and crayfish are much the same"), 1.0)
    assert scoring.weighed(heard, load_pack("en").hearing, Expected()) == heard


def test_a_cry_is_not_taken_for_the_answer_that_was_expected(parakeet):
    heard = parakeet.recognise(said("Help!"), expected_in(Context(any_question(Kind.YES_NO)), load_pack("en")))
    assert heard.like_a_cry or heard.text == "Help!"


def test_a_name_on_the_card_is_spelt_as_it_is_there_but_takes_no_plain_word(parakeet):
    expected = Expected(names=("Sinemet", "Ben", "tablets"))
    assert "tablets" not in parakeet.recognise(said("I took one tablet."), expected).text
    assert "Sinemet" in parakeet.recognise(said("I took my sinnamet at noon."), expected).text
    assert "Ben" not in parakeet.recognise(said("I have been to the den with ten men."), expected).text


def test_the_odds_of_texts_are_probabilities_and_the_true_one_is_likeliest(transducer):
    frames = transducer.encode(said("Good morning.").samples)
    spellings = [transducer.spelling(text) for text in ("Good morning.", "Good", "Good evening.", "")]
    scores = transducer.scores(frames, spellings, -60)
    assert max(scores, key=scores.get) == spellings[0]
    assert 0.5 < sum(np.exp(list(scores.values()))) <= 1.001


@pytest.mark.parametrize("is_there", [False, True])
def test_whisper_hears_while_parakeet_is_missing_or_damaged(model_store, tmp_path, caplog, is_there):
    store, spare = ModelStore(model_store.choices, tmp_path), model_store.take(Job.SPARE_RECOGNISER)
    store.folder(spare.entry).symlink_to(spare.folder)
    if is_there:
        store.folder(store.choices[Job.RECOGNISER][0]).mkdir()
    assert isinstance(load_recogniser(store, "en"), Whisper)
    assert f"is {'damaged' if is_there else 'missing'}" in caplog.text
