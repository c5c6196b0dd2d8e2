"""Resemblyzer's encoder: sound in, an embedding out."""

import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
import onnxruntime
from numpy.lib.stride_tricks import sliding_window_view

from appliance.domain.errors import BedsideError
from appliance.domain.sound import RATE, Samples
from appliance.models.catalogue.entries import Job
from appliance.models.catalogue.model_store import ModelStore
from appliance.sound.mel import mel_filters
from appliance.sound.speaker.embedding import Embedding, Vectors, unit

log = logging.getLogger(__name__)

_FRAMES_A_SECOND, _BANDS, _WIDTH = 100, 40, RATE // 40
_HANN = np.hanning(_WIDTH + 1)[:-1].astype(np.float32)
_WINDOW_FRAMES = 160  # What it was trained on.
_LONGEST_HOP_FRAMES = 130
_FEWEST_FRAMES = 15
_SMOOTHING = np.ones(5) / 5
_NOISE_SHARE = 0.12  # A segment's margins are silent, so this much of it is the room's noise alone.
_OVER_NOISE, _UNDER_PEAK = 2, 300
_NOISE_REMOVED, _LEAST_GAIN = 1.5, 0.02
# The bands are not logarithmic, so level matters. A frame's bands sum to this in speech at the makers' -30 dBFS.
_POWER = 0.5
_POWER_DBFS = -29


class Variant(NamedTuple):
    """A change to the sound before it is embedded: a higher voice, and a room that rings for so many seconds."""

    semitones: float = 0
    reverberation: float = 0


AS_HEARD = Variant()


class Encoder(Protocol):
    def embed(self, samples: Samples, variant: Variant = AS_HEARD) -> Embedding | None: ...


class SpeakerEncoder:
    def __init__(self, model_file: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.inter_op_num_threads = options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        self._session = onnxruntime.InferenceSession(model_file, options)

    def embed(self, samples: Samples, variant: Variant = AS_HEARD) -> Embedding | None:
        """None if nothing in it stands out from the noise."""
        mels = mel_powers(samples, variant.semitones)
        mels = _speech_in(mels, variant.reverberation)
        if len(mels) < _FEWEST_FRAMES:
            return None
        spare = max(0, len(mels) - _WINDOW_FRAMES)
        starts = np.linspace(0, spare, 1 - (-spare // _LONGEST_HOP_FRAMES), dtype=int)
        # A short sound is repeated. Padded with silence, as the makers do, one second has twice the errors.
        windows = np.stack([np.resize(mels[start:], (_WINDOW_FRAMES, mels.shape[1])) for start in starts])
        powers = windows.sum(axis=2).mean(axis=1)
        vectors = self.run(windows * (_POWER / powers)[:, None, None])
        levels = 10 * np.log10(powers / _POWER) + _POWER_DBFS
        seconds = min(len(mels), _WINDOW_FRAMES) / _FRAMES_A_SECOND
        parts = tuple(Embedding(vector, seconds, float(level)) for vector, level in zip(vectors, levels, strict=True))
        whole = Embedding.pooled(parts)
        return Embedding(whole.vector, len(mels) / _FRAMES_A_SECOND, whole.level, parts if spare else ())

    def run(self, windows: Samples) -> Vectors:
        """The network alone: a unit vector for each window of frames."""
        return unit(self._session.run(None, {"mels": windows.swapaxes(0, 1).astype(np.float32)})[0])


def mel_powers(samples: Samples, semitones: float = 0) -> Samples:
    """The input as its makers define it: a row for each frame."""
    frames = sliding_window_view(np.pad(samples, _WIDTH // 2), _WIDTH)[:: RATE // _FRAMES_A_SECOND]
    return np.square(np.abs(np.fft.rfft(frames * _HANN)), dtype=np.float32) @ mel_filters(_BANDS, _WIDTH, semitones)


def _speech_in(mels: Samples, reverberation: float) -> Samples:
    """Without steady noise and pauses. The makers cut pauses with webrtcvad, which takes a fan for speech."""
    power = _smoothed(mels.sum(axis=1), _SMOOTHING)
    floor = np.quantile(power, _NOISE_SHARE)
    mels = np.maximum(mels - _NOISE_REMOVED * mels[power <= floor].mean(axis=0), _LEAST_GAIN * mels)
    if reverberation:
        decay = 10 ** np.linspace(0, -6, round(reverberation * _FRAMES_A_SECOND))
        mels = np.stack([np.convolve(band, decay / decay.sum())[: len(band)] for band in mels.T], axis=1)
        power = floor + _smoothed(mels.sum(axis=1), _SMOOTHING)
    loud = power > max(_OVER_NOISE * floor, np.quantile(power, 0.95) / _UNDER_PEAK)
    return mels[_smoothed(loud, _SMOOTHING) > 0]


def _smoothed(values: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    return np.convolve(np.pad(values, len(kernel) // 2, "edge"), kernel, "valid")


def encoder_loader(model_store: ModelStore) -> Callable[[], Encoder | None]:
    """Loads at the first call, and gives None if the model is missing or damaged."""

    @cache
    def load() -> Encoder | None:
        try:
            return SpeakerEncoder(model_store.take(Job.SPEAKER_ENCODER).file(".onnx"))
        except BedsideError as error:
            log.warning("%s Until then, the device does not tell voices apart.", error)
            return None

    return load
