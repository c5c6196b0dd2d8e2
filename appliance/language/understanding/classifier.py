"""Trained classifiers, run with numpy alone. `scripts/train` makes their heads, and the device fits nothing.

A head adds scores for each label: an RBF kernel on the sentence's embedding, for what it means; weights on its words,
for the tense, person and negation that the embedding blurs; and for some, weights on a tuned embedding. None sees case
or punctuation.
"""

import io
import logging
import re
import unicodedata
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Protocol, Self

import numpy as np
import numpy.typing as npt
from pydantic import BaseModel

from appliance.language.packs.rules import unaccented

log = logging.getLogger(__name__)

Floats = npt.NDArray[np.float32]

HEADS = Path(__file__).parent / "heads"
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_PIECE_LETTERS = 4
MARK_WEIGHT = 0.25


class SentenceEncoder(Protocol):
    @property
    def checksum(self) -> str: ...

    def embed_one(self, text: str, /) -> Floats: ...


def unpunctuated(text: str) -> str:
    """Lower-case words with their accents and apostrophes: what stays the same however a recogniser writes them."""
    return " ".join(_WORD.findall(unicodedata.normalize("NFKC", text).casefold().replace("’", "'")))


def word_features(text: str, buckets: int) -> list[int]:
    """The hashed words, pairs of words, and pieces of words. A misheard word keeps most of its pieces."""
    words = unaccented(unpunctuated(text)).split()
    pairs = (f"{first} {second}" for first, second in pairwise(["<", *words, ">"]))
    pieces = (
        f"#{padded[start : start + _PIECE_LETTERS]}"
        for padded in (f"<{word}>" for word in words)
        for start in range(len(padded) - _PIECE_LETTERS + 1)
    )
    return hashed((*words, *pairs, *pieces), buckets)


def hashed(features: Iterable[str], buckets: int) -> list[int]:
    return sorted({zlib.crc32(feature.encode()) % buckets for feature in features})


def unit_rows(vectors: npt.NDArray[np.int8]) -> Floats:
    rows = vectors.astype(np.float32)
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True), np.float32)


def rbf(vectors: Floats, landmarks: Floats, gamma: float) -> Floats:
    """Both are unit vectors, so their squared distance follows from their product."""
    return np.asarray(np.exp(2 * gamma * (vectors @ landmarks.T - 1)), np.float32)


class HeadInfo(BaseModel, frozen=True):
    """`embedder` is the checksum of the embedder that the head was trained on."""

    embedder: str
    labels: list[str]
    gamma: float
    thresholds: dict[str, float] = {}


@dataclass(frozen=True, eq=False)
class Head:
    """Each array of weights has a column for each label. The landmarks' rows are followed by a tuned embedding's."""

    info: HeadInfo
    landmarks: npt.NDArray[np.int8]
    landmark_weights: Floats
    word_weights: npt.NDArray[np.float16]
    bias: Floats

    @classmethod
    def read(cls, path: Path) -> Self:
        """The archive's own checksums show any damage."""
        with np.load(io.BytesIO(path.read_bytes())) as saved:
            arrays = dict(saved)
        return cls(HeadInfo.model_validate_json(arrays.pop("info").tobytes()), **arrays)

    def to_bytes(self) -> bytes:
        content = io.BytesIO()
        np.savez_compressed(
            content,
            info=np.frombuffer(self.info.model_dump_json().encode(), np.uint8),
            landmarks=self.landmarks,
            landmark_weights=self.landmark_weights,
            word_weights=self.word_weights,
            bias=self.bias,
        )
        return content.getvalue()

    def probabilities(self, text: str, embedding: Floats, marks: Iterable[str] = ()) -> dict[str, float]:
        buckets = len(self.word_weights)
        features = word_features(text, buckets)
        usual, tuned = np.split(embedding, self.landmarks.shape[1:])
        scores = (
            np.append(rbf(usual, self._unit_landmarks, self.info.gamma), tuned) @ self.landmark_weights
            + self.word_weights[features].sum(axis=0, dtype=np.float32) / np.sqrt(len(features))
            + self.word_weights[hashed(marks, buckets)].sum(axis=0, dtype=np.float32) * MARK_WEIGHT
            + self.bias
        )
        odds = np.exp(scores - scores.max())
        return dict(zip(self.info.labels, (odds / odds.sum()).tolist(), strict=True))

    @cached_property
    def _unit_landmarks(self) -> Floats:
        return unit_rows(self.landmarks)


class Classifier:
    """Classifiers on one embedder share one embedding of each text."""

    def __init__(self, head: Head, embedder: SentenceEncoder) -> None:
        self._head, self._embedder = head, embedder
        self.thresholds = head.info.thresholds

    def probabilities(self, text: str, marks: Iterable[str] = ()) -> dict[str, float]:
        """`marks` are what rules found in the text. Unlike its words, they weigh the same however long it is."""
        return self._head.probabilities(text, self._embedder.embed_one(unpunctuated(text)), marks)


def load_classifier(name: str, embedder: SentenceEncoder, folder: Path = HEADS) -> Classifier | None:
    """None if its head cannot be used. The caller then goes by rules alone."""
    path = folder / f"{name}.npz"
    try:
        head = Head.read(path)
    except Exception as error:  # zipfile, zlib, numpy and pydantic each have their own errors for a damaged file.
        log.warning("The classifier %s is damaged (%r), so rules do its work. Install Bedside again.", path, error)
        return None
    if head.info.embedder != embedder.checksum:
        log.warning(
            "The classifier %s was trained on another embedder, so rules alone do its work. Run scripts/train.", path
        )
        return None
    return Classifier(head, embedder)
