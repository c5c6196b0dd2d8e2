"""The speaker encoder against its makers' definition, and the tracker on real voices."""

import shutil

import numpy as np
import pytest
import soxr
from bench.clips import at_level, read, synthesised
from onnx import save

from appliance.domain.sound import RATE, SpeechSegment, silence
from appliance.domain.utterance import Voice
from appliance.models.catalogue.entries import Job
from appliance.models.catalogue.model_store import ModelStore
from appliance.models.catalogue.to_onnx import lstm_encoder
from appliance.sound.speaker.embedding import unit
from appliance.sound.speaker.encoder import SpeakerEncoder, encoder_loader, mel_powers
from appliance.sound.speaker.tracker import SpeakerTracker
from appliance.sound.speaker.voice_print import VoicePrint
from tests.made_up_voices import Bedroom
from tests.sound.test_hearing import HUMANS


def test_the_mel_bands_are_librosas():
    # From librosa 0.11, with n_fft=400, hop_length=160 and n_mels=40: a frame, its loudest band, and its power.
    expected = [(0, 1, 0.42993), (3, 6, 0.82063), (10, 19, 0.71591), (25, 30, 0.3384), (50, 39, 0.097426)]
    time = np.arange(RATE // 2) / RATE
    mels = mel_powers(np.float32(0.1 * np.sin(2 * np.pi * (100 + 7500 * time) * time)))
    assert mels.shape == (51, 40)
    for frame, band, power in expected:
        assert (mels[frame].argmax(), mels[frame].max()) == (band, pytest.approx(power, rel=1e-4))


def test_the_converted_network_follows_pytorchs_equations(tmp_path):
    random, size = np.random.default_rng(0), 8
    shapes = {"linear.weight": (size, size), "linear.bias": (size,)}
    for n in range(3):
        shapes |= {f"lstm.weight_ih_l{n}": (4 * size, size if n else 40), f"lstm.weight_hh_l{n}": (4 * size, size)}
        shapes |= {f"lstm.bias_{side}_l{n}": (4 * size,) for side in ("ih", "hh")}
    weights = {name: np.float32(random.normal(0, 0.5, shape)) for name, shape in shapes.items()}
    frames = mels = np.float32(random.random((20, 40)))

    def affine(side, n, vector):
        return weights[f"lstm.weight_{side}_l{n}"] @ vector + weights[f"lstm.bias_{side}_l{n}"]

    for n in range(3):
        hidden, cell, outputs = np.zeros(size), np.zeros(size), []
        for frame in frames:
            gates = (affine("ih", n, frame) + affine("hh", n, hidden)).reshape(4, size)
            input_, forget, _, output = 1 / (1 + np.exp(-gates))
            cell = forget * cell + input_ * np.tanh(gates[2])
            outputs.append(hidden := output * np.tanh(cell))
        frames = outputs
    expected = unit(np.maximum(0, weights["linear.weight"] @ hidden + weights["linear.bias"]))
    save(lstm_encoder(weights), tmp_path / "model.onnx")
    assert expected.any()
    assert SpeakerEncoder(tmp_path / "model.onnx").run(mels[None])[0] == pytest.approx(expected, abs=1e-5)


@pytest.mark.slow
def test_a_real_voice_is_learned_and_kept_when_quiet_or_frightened(model_store):
    tracker, random, now = SpeakerTracker(encoder_loader(model_store), VoicePrint()), np.random.default_rng(0), 0

    def answer(samples, dbfs=-30):
        nonlocal now
        now += 30
        tracker.device_spoke(now - 4, now - 1)
        sound = np.concatenate([silence(0.4), at_level(samples, dbfs), silence(0.2)])
        segment = SpeechSegment(np.float32(sound + random.normal(0, 1e-3, len(sound))), now, now + len(samples) / RATE)
        return tracker.hear(segment).voice, segment

    *lessons, unheard = (read(path) for path in sorted(HUMANS.glob("librivox/*.wav")))
    for samples in lessons:
        tracker.learn([answer(samples)[1]])
    assert [answer(unheard, dbfs)[0] for dbfs in (-20, -44)] == [Voice.PATIENT] * 2
    for semitones in (2, 3, 4, 5):
        assert answer(soxr.resample(unheard, 2 ** (semitones / 12), 1), -22)[0] is not Voice.OTHER
    others = [read(HUMANS / "cards/005.wav"), *synthesised("She slept rather badly last night, if you ask me.")]
    assert [answer(samples)[0] for samples in others] == [Voice.OTHER] * 2


@pytest.mark.slow
def test_sound_with_no_speech_in_it_has_no_embedding(model_store):
    hiss = np.float32(np.random.default_rng(0).normal(0, 0.01, RATE))
    encoder = encoder_loader(model_store)()
    assert [encoder.embed(samples) for samples in (silence(0), silence(2), hiss[:100], hiss)] == [None] * 4


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["missing", "damaged"])
def test_without_a_sound_model_no_voice_is_known_and_the_log_says_why_once(model_store, tmp_path, caplog, fault):
    if fault == "damaged":
        folder = model_store.take(Job.SPEAKER_ENCODER).folder
        (shutil.copytree(folder, tmp_path / folder.name) / "model.onnx").write_bytes(b"nonsense")
    room = Bedroom().know_the_patient()
    room.tracker = SpeakerTracker(encoder_loader(ModelStore(model_store.choices, tmp_path)), room.tracker.voice_print)
    assert set(room.drama(60)) == {(Voice.UNKNOWN, False)}
    assert caplog.text.count(f"resemblyzer is {fault}") == 1
