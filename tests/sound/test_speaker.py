"""The voice print and the programme detector, on made-up embeddings."""

import base64
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.domain.utterance import Voice
from appliance.sound.speaker.embedding import unit
from appliance.sound.speaker.tracker import SpeakerTracker
from appliance.sound.speaker.voice_print import VoicePrint
from tests.made_up_voices import ACTORS, PATIENT, VISITOR, Bedroom, voice

NOTHING_KNOWN = (Voice.UNKNOWN, False)
seeds = st.integers(0, 10**6)
a_few = settings(max_examples=8)


@pytest.fixture
def room():
    return Bedroom().know_the_patient()


def test_the_print_is_usable_after_fifteen_seconds_of_answers():
    room = Bedroom()
    assert [room.answer(PATIENT) for _ in range(3)] == [NOTHING_KNOWN] * 3
    assert room.say(VISITOR) == NOTHING_KNOWN
    room.answer(PATIENT, 6)
    assert (room.say(PATIENT).voice, room.say(VISITOR).voice) == (Voice.PATIENT, Voice.OTHER)


@pytest.mark.parametrize("lengths", [[0.5] * 40, [30]])
def test_single_words_or_a_single_answer_make_no_print(lengths):
    room = Bedroom()
    for seconds in lengths:
        room.answer(PATIENT, seconds)
    assert not room.tracker.voice_print.usable


def test_one_word_in_a_quiet_room_is_nobodys(room):
    assert {room.say(speaker, 0.5, gap=60) for speaker in (PATIENT, VISITOR, *ACTORS)} == {NOTHING_KNOWN}


def test_a_halting_answer_is_judged_whole_and_embedded_once(room):
    words = [room.segment(VISITOR, 0.6) for _ in range(5)]
    calls = room.encoder.calls
    assert {room.tracker.hear(word).voice for word in words} == {Voice.UNKNOWN}
    assert (room.tracker.judge(words).voice, room.encoder.calls - calls) == (Voice.OTHER, 5)


def test_talk_with_the_patient_in_it_is_not_anothers(room):
    assert room.tracker.judge([room.segment(VISITOR, 10), room.segment(PATIENT, 2.5)]).voice is Voice.UNKNOWN


@a_few
@given(st.permutations([PATIENT] * 6 + [VISITOR, VISITOR, ACTORS[0]]), seeds)
def test_others_among_the_first_answers_are_left_out(speakers, seed):
    room = Bedroom(seed)
    for speaker in speakers:
        room.answer(speaker)
    assert [room.answer(speaker).voice for speaker in (PATIENT, VISITOR)] == [Voice.PATIENT, Voice.OTHER]


def test_with_two_people_answering_equally_it_waits():
    room = Bedroom()
    for speaker in [PATIENT, VISITOR] * 20:
        room.answer(speaker)
    assert not room.tracker.voice_print.usable
    assert len(room.tracker.voice_print.model_dump_json()) < 80_000


def test_another_voice_never_takes_the_print_over(room):
    before = room.tracker.voice_print
    assert {room.answer(VISITOR, 8) for _ in range(60)} == {(Voice.OTHER, False)}
    assert room.tracker.voice_print is before


def test_the_print_follows_a_voice_that_changes(room):
    changed, first = voice(99), room.tracker.voice_print
    for share in np.linspace(0, 1, 150):
        assert room.answer(unit((1 - share) * PATIENT + share * changed), 5).voice is not Voice.OTHER
    segment = room.segment(changed, 5)
    assert room.tracker.judge([segment]).voice is Voice.PATIENT
    assert SpeakerTracker(lambda: room.encoder, first).judge([segment]).voice is Voice.OTHER


@a_few
@given(seeds)
def test_a_drama_cannot_teach_it(seed):
    room = Bedroom(seed)
    for _ in range(10):
        room.drama(20)
        assert room.answer(ACTORS[0], 8) == NOTHING_KNOWN
    assert not room.tracker.voice_print.usable
    assert not room.tracker.in_programme(room.now)


def test_one_voice_that_talks_over_the_device_cannot_teach_it():
    room = Bedroom()
    for _ in range(10):
        room.tracker.device_spoke(room.now + 1, room.now + 4)
        room.tracker.hear(segment := room.segment(ACTORS[0], 8, gap=2))
        assert not room.tracker.learn([segment])


@a_few
@given(seeds)
def test_a_drama_with_gaps_is_one_programme(seed):
    room = Bedroom(seed).know_the_patient()
    room.drama(60)
    heard = room.drama(200)
    assert all(each.in_programme for each in heard)
    assert {each.voice for each in heard} == {Voice.OTHER}


def test_in_a_programme_even_a_word_is_placed(room):
    room.drama(120)
    assert room.say(ACTORS[1], 0.6) == (Voice.OTHER, True)
    assert room.say(PATIENT, 0.6) == (Voice.PATIENT, True)
    assert room.say(ACTORS[1]) == (Voice.OTHER, True)


def test_a_sound_that_is_half_the_patients_and_louder_is_not_anothers(room):
    room.drama(120)
    mixed = unit(0.4 * PATIENT + 0.6 * ACTORS[0])
    loud, level = (room.tracker.judge([room.segment(mixed, 3, level=level)]) for level in (-24, -30))
    assert (loud, level) == ((Voice.UNKNOWN, True), (Voice.OTHER, True))


def test_a_programme_ends_in_silence_and_only_its_own_voices_resume_it(room):
    room.drama(120)
    assert (room.tracker.in_programme(room.now + 20), room.tracker.in_programme(room.now + 40)) == (True, False)
    assert room.say(VISITOR, gap=60) == (Voice.OTHER, False)
    assert room.say(ACTORS[0], gap=60) == (Voice.OTHER, True)
    assert room.say(ACTORS[0], gap=600) == (Voice.OTHER, False)


def test_the_patient_alone_does_not_keep_a_programme_running(room):
    room.drama(120)
    assert [room.say(PATIENT, gap=9).in_programme for _ in range(4)][::3] == [True, False]


def test_an_interview_held_over_a_programme_does_not_end_it_or_teach(room):
    room.drama(120)
    before = room.tracker.voice_print
    for _ in range(12):
        assert room.answer(PATIENT) == (Voice.PATIENT, True)
        room.drama(5)
    assert room.tracker.voice_print is before


def test_a_talk_on_the_radio_is_a_programme_but_a_few_sentences_are_not(room):
    heard = [room.say(VISITOR, 5, gap=0.4).in_programme for _ in range(8)]
    assert (any(heard[:4]), heard[-1]) == (False, True)


@pytest.mark.parametrize("visitors", [[VISITOR], [VISITOR, ACTORS[0]]])
def test_visitors_who_talk_with_the_patient_are_no_programme(room, visitors):
    for _ in range(30):
        assert not any(room.say(speaker, 4).in_programme for speaker in visitors)
        assert not room.say(PATIENT, room.random.choice([0.5, 2])).in_programme


def test_a_conversation_ends_a_programme_that_was_switched_off(room):
    room.drama(120)
    for speaker in [VISITOR, PATIENT] * 10:
        room.say(speaker)
    assert room.say(VISITOR) == (Voice.OTHER, False)


def test_noise_is_no_programme(room):
    assert not any(room.tracker.hear(replace(room.segment(VISITOR, 10), peak=0.5)).in_programme for _ in range(10))


def test_a_reset_forgets_the_voice_and_learns_a_new_one(room):
    room.drama(120)
    room.tracker.reset()
    assert (room.say(VISITOR), room.tracker.voice_print) == (NOTHING_KNOWN, VoicePrint())
    for _ in range(5):
        room.answer(VISITOR)
    assert room.answer(VISITOR).voice is Voice.PATIENT


@pytest.mark.parametrize("load_encoder", [None, lambda: None])
def test_turned_off_or_with_no_model_it_knows_nothing(room, load_encoder):
    room.tracker = SpeakerTracker(load_encoder, room.tracker.voice_print)
    assert {*room.drama(120), room.tracker.judge([room.segment(VISITOR, 5)])} == {NOTHING_KNOWN}
    assert not room.tracker.learn([room.segment(PATIENT, 5)])


def test_a_print_is_stored_whole_even_while_it_is_being_learned():
    room = Bedroom()
    for _ in range(5):
        room.answer(PATIENT)
        stored = room.tracker.voice_print.model_dump_json()
        assert VoicePrint.from_json(stored) == room.tracker.voice_print
        room.tracker.voice_print = VoicePrint.from_json(stored)
    assert room.say(VISITOR).voice is Voice.OTHER


@pytest.mark.parametrize("vectors", [b"", b"\0" * 512, b"\xff" * 512, b"abc"])
def test_a_damaged_print_is_as_none(vectors, caplog):
    stored = json.dumps({"known": {"vectors": base64.urlsafe_b64encode(vectors).decode(), "seconds": 20}})
    assert VoicePrint.from_json(stored) == VoicePrint.from_json(stored[:-3]) == VoicePrint()
    assert "learned again" in caplog.text
