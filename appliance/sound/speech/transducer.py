"""Parakeet's four graphs, and the two searches over them: for the likeliest text, and for the odds of given texts."""

import copy
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
import numpy.typing as npt
import onnxruntime
from numpy.lib.stride_tricks import sliding_window_view
from tokenizers import Tokenizer

from appliance.domain.machine import MODEL_THREADS
from appliance.domain.sound import RATE, Samples
from appliance.sound.mel import mel_filters

Spelling: TypeAlias = tuple[int, ...]
_Odds: TypeAlias = npt.NDArray[np.float64]

_HOP, _WIDTH, _FFT, _BANDS, _PREEMPHASIS = RATE // 100, 400, 512, 128, 0.97
_WINDOW = np.pad(np.hanning(_WIDTH), (_FFT - _WIDTH) // 2).astype(np.float32)
_SUBSAMPLING, _SUBSAMPLED_AT_ONCE = 8, 200
FRAME_SAMPLES = _SUBSAMPLING * _HOP
_MOST_TOKENS_A_FRAME = 4
MARKS, _CLOSING_MARKS = ".,?!:;", ".?!"


@dataclass(frozen=True)
class Prediction:
    """What the predictor expects after some tokens, a row for each such beginning."""

    expected: Samples
    state: Samples


@dataclass(frozen=True)
class Token:
    """It was written at `frame`, with the predictor as `before`. `closure` is the odds of a closing mark there."""

    id: int
    piece: str
    frame: int
    probability: float
    closure: float
    before: Prediction


class Transducer:
    """Any number of threads may use it at once."""

    def __init__(self, folder: Path) -> None:
        config = json.loads((folder / "config.json").read_text())
        self._subsampler = _session(folder / "subsampler.onnx", MODEL_THREADS)
        self._encoder = _session(folder / "encoder.onnx", MODEL_THREADS)
        self._predictor, self._joint = (_session(folder / f"{name}.onnx", 1) for name in ("predictor", "joint"))
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        vocabulary = self._tokenizer.get_vocab()
        self._pieces = [piece.replace("▁", " ") for piece in sorted(vocabulary, key=vocabulary.__getitem__)]
        self._blank, self._durations = config["blank_token_id"], config["durations"]
        self._marks, self._closing = (self._ids_of(marks) for marks in (MARKS, _CLOSING_MARKS))
        state = np.zeros((1, 2 * config["num_decoder_layers"] * config["decoder_hidden_size"]), np.float32)
        self._start, self._mask = self._predict([self._blank], state), np.zeros(len(self._pieces), np.float32)

    def writing(self, letters: str) -> "Transducer":
        """The same model, held to some letters. It has no language setting, and would write "three" in Cyrillic."""
        allowed, other = re.compile(rf"[{letters}\d {MARKS}'%/€£$-]+|<blank>", re.IGNORECASE), copy.copy(self)
        other._mask = np.array([0 if allowed.fullmatch(piece) else -1e4 for piece in self._pieces], np.float32)
        return other

    def after(self, text: str) -> "Transducer":
        """The same model, as if it had just written that."""
        other = copy.copy(self)
        for token in self._tokenizer.encode(text).ids:
            other._start = self._predict([token], other._start.state)
        return other

    def spelling(self, text: str) -> Spelling:
        """Without its punctuation."""
        return tuple(self._tokenizer.encode(" ".join(re.sub(rf"[{MARKS}](?!\d)", " ", text).split())).ids)

    def encode(self, samples: Samples, lead_in: Samples | None = None) -> Samples:
        """A row for each 80 ms. A `lead_in` is heard first, as if in the same room, and gets no rows."""
        features, skipped = [_features(samples)], 0
        if lead_in is not None:
            lead_in = np.pad(
                lead_in, (FRAME_SAMPLES // 2, FRAME_SAMPLES - (len(lead_in) + FRAME_SAMPLES // 2) % FRAME_SAMPLES)
            )
            lead_in = lead_in * (samples.std() / lead_in.std()) + np.resize(_quietest(samples), len(lead_in))
            features, skipped = [_features(lead_in), *features], len(lead_in) // FRAME_SAMPLES
        return np.asarray(self._encoder.run(None, {"subsampled": self._subsampled(np.vstack(features))})[0][skipped:])

    def decode(self, frames: Samples, blank_weight: float = 1.0) -> list[Token]:
        """Greedily. With a lower `blank_weight`, it is less ready to write nothing."""
        tokens: list[Token] = []
        frame, prediction = 0, self._start
        while frame < len(frames):
            [odds], [lasting] = self._odds(frames[frame] + prediction.expected)
            odds[self._blank] *= blank_weight
            best, duration = int(odds.argmax()), self._durations[int(lasting.argmax())]
            if best != self._blank:
                closure = float(odds[self._closing].sum())
                tokens.append(Token(best, self._pieces[best], frame, float(odds[best]), closure, prediction))
                prediction = self._predict([best], prediction.state)
            is_stuck = len(tokens) >= _MOST_TOKENS_A_FRAME and tokens[-_MOST_TOKENS_A_FRAME].frame == frame
            frame += max(duration, best == self._blank or is_stuck)
        return tokens

    def scores(
        self, frames: Samples, spellings: Iterable[Spelling], least: float, after: Prediction | None = None
    ) -> dict[Spelling, float]:
        """The log probability that the frames say just that, over all its timings and punctuations.

        Spellings share the work on their beginnings, and one is left out as soon as its beginning falls under `least`.
        """
        wanted, count, found = set(spellings), len(frames), dict[Spelling, float]()
        beginnings: list[Spelling] = [()]
        prediction, arrivals = after or self._start, np.eye(1, count + 1)
        while beginnings:
            odds, lasting = self._odds((prediction.expected[:, None] + frames).reshape(-1, frames.shape[1]))
            odds, lasting = (each.reshape(len(beginnings), count, -1) for each in (odds, lasting))
            silent = odds[..., self._blank] + odds[..., self._marks].sum(axis=-1)
            waits = silent[..., None] * self._moves(lasting, least_frames=1)
            # Being at a frame is arriving there, or waiting until it from an earlier one.
            system = np.eye(count + 1) - np.pad(waits, ((0, 0), (0, 1), (0, 0))).transpose(0, 2, 1)
            at_frame = np.linalg.solve(system, arrivals[..., None])[..., 0].clip(1e-300)
            found |= {each: float(np.log(at_frame[row, -1])) for row, each in enumerate(beginnings) if each in wanted}
            depth, moves = len(beginnings[0]), self._moves(lasting, least_frames=0)
            rows = {each: row for row, each in enumerate(beginnings)}
            longer = sorted({each[: depth + 1] for each in wanted if len(each) > depth and each[:depth] in rows})
            parents, tokens = [rows[each[:-1]] for each in longer], [each[-1] for each in longer]
            arrivals = np.einsum("bt,btu->bu", at_frame[parents, :-1] * odds[parents, :, tokens], moves[parents])
            kept = np.flatnonzero(arrivals.sum(axis=1) >= np.exp(least))
            if beginnings := [longer[each] for each in kept]:
                states = prediction.state[[parents[each] for each in kept]]
                prediction, arrivals = self._predict([tokens[each] for each in kept], states), arrivals[kept]
        return found

    def _subsampled(self, features: Samples) -> Samples:
        """In parts, as 12 s at once would take 150 MB. Each needs a little of the one before."""
        rows = []
        for start in range(0, len(features), _SUBSAMPLED_AT_ONCE):
            part = features[max(0, start - _SUBSAMPLING) : start + _SUBSAMPLED_AT_ONCE]
            rows.append(self._subsampler.run(None, {"features": part})[0][bool(start) :])
        return np.vstack(rows)

    def _moves(self, lasting: Samples, least_frames: int) -> _Odds:
        """From each frame to each other, and in a last column to the end."""
        starts = np.arange(lasting.shape[1])
        moves = np.zeros((*lasting.shape[:2], len(starts) + 1))
        for column, duration in enumerate(self._durations):
            moves[:, starts, np.minimum(starts + max(duration, least_frames), len(starts))] += lasting[..., column]
        return moves

    def _predict(self, tokens: Sequence[int], state: Samples) -> Prediction:
        return Prediction(*self._predictor.run(None, {"tokens": np.array(tokens), "state": state}))

    def _odds(self, sums: Samples) -> tuple[Samples, Samples]:
        of_tokens, of_durations = self._joint.run(None, {"sums": sums, "mask": self._mask})
        return of_tokens, of_durations

    def _ids_of(self, marks: str) -> list[int]:
        return [id_ for id_, piece in enumerate(self._pieces) if piece.strip() and not piece.strip(f" {marks}")]


def _session(path: Path, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
    options.enable_cpu_mem_arena = options.enable_mem_pattern = (
        False  # They would keep what the longest passage needed.
    )
    # Between passages, the cores are for the voice and the sound card.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(path, options)


def _quietest(samples: Samples) -> Samples:
    stretches = sliding_window_view(samples, min(2 * FRAME_SAMPLES, len(samples)))[::FRAME_SAMPLES]
    return np.asarray(stretches[stretches.var(axis=1).argmin()])


def _features(samples: Samples) -> Samples:
    """Log mel bands, each brought to a mean of 0 and a deviation of 1. The level is set first, for the log's floor."""
    samples = samples * (0.5 / max(float(np.abs(samples).max()), 1e-4))
    emphasised = np.append(samples[:1], samples[1:] - _PREEMPHASIS * samples[:-1])
    frames = sliding_window_view(np.pad(emphasised, _FFT // 2), _FFT)[::_HOP][: len(samples) // _HOP]
    power = np.square(np.abs(np.fft.rfft(frames * _WINDOW)))
    bands = np.log(np.einsum("tf,fb->tb", power, mel_filters(_BANDS, _FFT)) + 2**-24)
    return np.asarray((bands - bands.mean(axis=0)) / (bands.std(axis=0, ddof=1) + 1e-5), np.float32)
