"""Alarms by their rhythm, the windows that reach the classifier, and the real classifier."""

import numpy as np
import pytest
from bench import beeps
from bench.bedroom import BEDROOMS
from bench.clips import music

from appliance.app.daemon.loading import find_sound_classifier
from appliance.domain.sound import RATE, silence
from appliance.domain.sound_events import AlarmHeard, SoundWindow
from appliance.sound.audio.echo import CleanFrame
from appliance.sound.events.detector import WINDOW, SoundDetector
from appliance.sound.speech.synthesiser import Pico

ROOM = BEDROOMS[0]


def found(kind, sound, played=None, **frame):
    detector, heard = SoundDetector(), np.concatenate([silence(1), sound, silence(1)])
    heard += ROOM.fan(len(heard) / RATE)
    own = None if played is None else np.concatenate([silence(0.9), played, silence(1.1)])
    for start in range(0, len(heard) - 512, 512):
        block, playing = heard[start : start + 512], None if own is None else own[start : start + 512]
        events = detector.push(CleanFrame(block, block, played=playing, **frame), (start + 512) / RATE - 1)
        yield from (event for event in events if isinstance(event, kind))


def test_every_kind_of_alarm_is_known_through_a_door_within_15_seconds():
    for name, (kind, sound) in beeps.alarms(np.random.default_rng(1), 14).items():
        first = next(found(AlarmHeard, beeps.through_a_door(sound, ROOM, -50)), None)
        assert first and (first.kind, first.ended < 15) == (kind, True), name


def test_nothing_else_that_beeps_is_an_alarm():
    sounds = beeps.lookalikes(np.random.default_rng(3), 15).items()
    assert [name for name, sound in sounds if any(found(AlarmHeard, ROOM.television(sound, -35)))] == []


@pytest.mark.parametrize("beep", [0.38, 0.42, 0.46, 0.5, 0.54, 0.58])
def test_beeps_that_never_pause_hold_no_group_of_three(beep):
    lorry = beeps.repeated(beeps.tone(3121), [beep, beep], 11)
    assert not any(found(AlarmHeard, BEDROOMS[1].television(lorry, -35)))


@pytest.mark.parametrize("hertz", [700, 2550])
def test_halting_words_in_threes_are_no_alarm(hertz):
    at = np.arange(round(0.45 * RATE)) / RATE
    harmonics = np.arange(100, 7000, 100)
    formant = 1 + 3 * np.exp(-np.square((harmonics - hertz) / 120))
    vowel = formant @ np.sin(2 * np.pi * np.outer(harmonics, at))
    syllable = 0.03 * vowel * 10 ** (-9 * np.abs(at - 0.22))
    phrase = np.concatenate([*[syllable, silence(0.55)] * 3, silence(1.5)])
    assert not any(found(AlarmHeard, np.tile(phrase, 5).astype(np.float32)))


def test_a_tune_is_no_alarm():
    assert not any(found(AlarmHeard, ROOM.television(music(60), -32)))


def test_an_alarm_that_the_device_plays_is_none():
    _, sound = beeps.alarms(np.random.default_rng(1), 12)["three beeps, piezo"]
    assert not any(found(AlarmHeard, ROOM.television(sound, -40), played=sound))


def test_only_what_stands_out_from_the_room_and_the_echo_is_classified():
    short = ROOM.voice(beeps.tone(700, 1100, square=True)(0.5), -44)
    windows = list(found(SoundWindow, short))
    assert len(windows) >= 3 and windows[0].loudness.ended < 0.5
    assert all(len(each.samples) == WINDOW and -60 < each.loudness.room_db < -56 for each in windows)
    assert max(each.loudness.level_db for each in windows) == pytest.approx(-43, abs=2)
    assert not any(found(SoundWindow, silence(5))) and not any(found(SoundWindow, short, only_echo=True))


@pytest.mark.slow
def test_the_real_classifier_tells_quiet_talk_from_a_cry(model_store):
    if not (classifier := find_sound_classifier(model_store)):
        pytest.skip("yamnet is not installed: run `bedside models --from DIR`")
    talk = ROOM.voice(Pico("en").synthesise("I slept quite well last night, thank you for asking.", 1).samples)
    scores = [classifier.score(window.samples) for window in found(SoundWindow, talk)]
    assert np.median([each.speech for each in scores]) > 0.5 and max(each.cry for each in scores) < 0.06
    assert classifier.score(silence(WINDOW / RATE)).cry < 0.06
