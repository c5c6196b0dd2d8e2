"""Echo removal, detection and recognition for real, on Debian's human recordings."""

from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import soundfile
from bench.bedroom import BEDROOMS
from bench.clips import at_level, read, voice_onset

from appliance.app.daemon.loading import load_recogniser, load_voice
from appliance.domain.sound import RATE, Clip, SpeechSegment, SpeechStarted, SpeechWindow, silence
from appliance.sound.audio.detector import FRAME, FRAME_SECONDS
from appliance.sound.audio.echo import EchoRemover
from appliance.sound.audio.echo_filter import EchoFilter
from appliance.sound.audio.hearing import Hearing
from appliance.sound.audio.recordings import speech_in
from appliance.sound.audio.segmenter import Segmenter
from appliance.sound.speech.recogniser import Expected
from appliance.sound.speech.synthesiser import Pico, Synthesiser

pytestmark = pytest.mark.slow

HUMANS = Path("/usr/share/pocketsphinx/test/data")
YOUNG_MAN = HUMANS / "librivox/sense_and_sensibility_01_austen_64kb-0880.wav"


@pytest.fixture(scope="module")
def recogniser(model_store):
    return load_recogniser(model_store, "en")


@pytest.fixture(scope="module")
def device_speech(model_store):
    return greeting_in(load_voice(model_store))


def greeting_in(voice):
    lines = ["Good morning, I have a few questions for you.", "How have you been sleeping?", "Have you had a fall?"]
    return np.concatenate([part for line in lines * 3 for part in (silence(0.25), voice.synthesise(line).at(RATE))])


def segments(patient, played, delay):
    microphone = patient + 0.5 * np.concatenate([silence(delay), played])[: len(played)]
    events = Hearing(RATE).push(microphone, played, len(played) / RATE)
    return [event for event in events if isinstance(event, SpeechSegment)]


def text_of(found, recogniser):
    speech = SpeechSegment(np.concatenate([segment.samples for segment in found]), found[0].start, found[-1].end)
    return recogniser.recognise(speech, Expected()).text.lower()


@pytest.mark.parametrize("delay", [0.03, 0.2])
def test_the_device_does_not_hear_itself(device_speech, delay):
    assert segments(0, np.concatenate([device_speech, silence(1)]), delay) == []


def test_taking_out_the_echo_makes_no_sound_in_a_quiet_room(device_speech):
    played, remover = device_speech[: 6 * RATE // FRAME * FRAME], EchoRemover()
    microphone = np.roll(played, 2000) / 2 + np.random.default_rng(0).normal(0, 2e-4, len(played)).astype(np.float32)
    assert not any(
        each.stands_out for each in map(remover.clean, microphone.reshape(-1, FRAME), played.reshape(-1, FRAME))
    )


def test_nor_does_it_hear_itself_with_the_noise_that_a_device_draws(model_store, monkeypatch):
    monkeypatch.delenv("BEDSIDE_STEADY_VOICE")
    onnxruntime.set_seed(20)  # It counts when a voice is loaded.
    speech = greeting_in(load_voice(model_store))
    assert segments(0, np.concatenate([speech, silence(1)]), 0.03) == []


def test_a_patient_quieter_than_the_echo_is_heard_from_the_first_word(device_speech, recogniser):
    words = at_level(read(HUMANS / "cards/001.wav"), -34)
    played = np.concatenate([device_speech, silence(1)])
    patient = np.zeros_like(played)
    patient[12 * RATE : 12 * RATE + len(words)] = words
    assert text_of(segments(patient, played, 0.05), recogniser).startswith(("ten of", "10 of"))


@pytest.mark.parametrize("room", BEDROOMS, ids=str)
def test_a_quiet_word_over_a_distorting_loudspeaker_pauses_it_and_is_kept_whole(device_speech, room):
    hearing, at, word = Hearing(RATE), 12 * RATE, room.voice(read(HUMANS / "cards/001.wav"))
    microphone = room.echo(device_speech) + room.fan(len(device_speech) / RATE)
    microphone[at : at + len(word)] += word
    paused, found = [], []
    for start in range(0, at + 3 * RATE, FRAME):
        block = slice(start, start + FRAME)
        found += hearing.push(microphone[block], device_speech[block], block.stop / RATE)
        paused += [block.stop / RATE] * hearing.wants_quiet
    onset, first = at / RATE + voice_onset(word), next(each for each in found if isinstance(each, SpeechSegment))
    assert at / RATE < next(time for time in paused if time > 5) < onset + 0.4
    assert at / RATE < first.start < onset + 0.4


@pytest.mark.parametrize("room", BEDROOMS[1:3], ids=str)
def test_a_deep_level_voice_is_learned_in_time_for_a_quiet_word_four_seconds_after_a_start(room):
    text = (
        "Sagen Sie mir, was Sie gestern Abend gegessen haben, und ob Besuch da war. Lassen Sie sich dabei ruhig Zeit."
    )
    played = Synthesiser(Pico("de")).synthesise(text).at(RATE)[: 6 * RATE]
    at, word = 4 * RATE, room.voice(read(HUMANS / "cards/001.wav"))
    microphone = room.echo(played) + room.fan(6)
    microphone[at : at + len(word)] += word
    started = next(each for each in Hearing(RATE).push(microphone, played, 6) if isinstance(each, SpeechStarted))
    assert 4 < started.at < 4 + voice_onset(word) + 0.3


def test_the_filter_finds_an_echo_that_has_jumped(device_speech):
    played, echo_filter = device_speech[: 14 * RATE // FRAME * FRAME], EchoFilter(14)
    echo = np.concatenate([np.roll(played, 800)[: 12 * RATE], np.roll(played, 1120)[12 * RATE :]]) / 2
    left = np.concatenate(list(map(echo_filter.subtract, echo.reshape(-1, FRAME), played.reshape(-1, FRAME))))
    assert left[-RATE:].std() < echo[-RATE:].std() / 5


def test_a_quiet_voice_in_a_44_khz_stereo_file(tmp_path, recogniser):
    samples = Clip(at_level(read(YOUNG_MAN), -46), RATE).at(44_100)
    soundfile.write(tmp_path / "quiet.flac", np.stack([samples, samples], axis=1), 44_100)
    assert "young man" in text_of(list(speech_in(tmp_path / "quiet.flac")), recogniser)


def test_hiss_hum_and_ticks_are_not_speech(tmp_path):
    time = np.arange(6 * RATE) / RATE
    noise = np.random.default_rng(1).normal(0, 0.02, len(time)) + 0.1 * np.sin(2 * np.pi * 100 * time)
    noise[:: RATE // 2] = 0.9
    soundfile.write(tmp_path / "noise.wav", noise, RATE)
    assert list(speech_in(tmp_path / "noise.wav")) == []


@pytest.mark.parametrize("stands_out", [False, True])
def test_a_doubtful_word_over_playback_counts_only_if_it_stands_out_from_the_echo(stands_out):
    segmenter, frame = Segmenter(), silence(FRAME_SECONDS)
    events = [segmenter.push(frame, 0.45, n * FRAME_SECONDS, over_playback=True, stands_out=stands_out) for n in (1, 2)]
    assert any(events) is stands_out


def test_unbroken_speech_is_cut_with_no_sample_lost():
    segmenter, frames = Segmenter(), np.random.default_rng(0).random((1500, FRAME), np.float32)
    events = [event for n, frame in enumerate(frames) for event in segmenter.push(frame, 1.0, n * FRAME_SECONDS)]
    found = [event.samples for event in events + segmenter.flush(48) if isinstance(event, SpeechSegment)]
    assert max(map(len, found)) <= 12 * RATE
    assert np.array_equal(np.concatenate(found), frames.ravel())


def test_a_voice_raised_over_other_talk_is_cut_out(device_speech):
    mix, call = at_level(device_speech, -32), at_level(read(HUMANS / "cards/001.wav"), -24)
    mix[12 * RATE : 12 * RATE + len(call)] += call
    events = Hearing(RATE).push(mix, np.zeros_like(mix), len(mix) / RATE)
    raised = [event.speech for event in events if isinstance(event, SpeechWindow) and event.raised]
    assert any(11.5 < speech.start < 12.4 and speech.end < 14.5 for speech in raised)
