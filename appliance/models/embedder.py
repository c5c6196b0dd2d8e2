"""Sentences to unit vectors."""

import hashlib
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import ctranslate2
import numpy as np
import numpy.typing as npt
from tokenizers import Tokenizer

from appliance.domain.machine import MODEL_THREADS
from appliance.models.catalogue.entries import load_catalogue

_BATCH = 16
_MAX_TOKENS = 128  # What the model was trained on.


class Embedder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._encoder = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=MODEL_THREADS)
        # One utterance is read for its route, its mood, a call, and what it brings to mind.
        self.embed_one = lru_cache(maxsize=32)(lambda text: self._embed([text])[0])

    @cached_property
    def checksum(self) -> str:
        """Of its makers' files, as the catalogue pins them. The converted ones differ between machines."""
        entry = load_catalogue().models[self._folder.name.rpartition("-")[0]]
        return hashlib.sha256("".join(file.sha256 for file in entry.files).encode()).hexdigest()

    def embed(self, texts: Sequence[str]) -> npt.NDArray[np.float32]:
        """In small batches, as a large one is padded to its longest text and its memory is never given back."""
        return np.concatenate([self._embed(texts[start : start + _BATCH]) for start in range(0, len(texts), _BATCH)])

    def _embed(self, texts: Sequence[str]) -> npt.NDArray[np.float32]:
        ids = [self._tokenizer.encode(text).ids for text in texts]
        states = np.asarray(self._encoder.forward_batch(ids).last_hidden_state)
        means = np.stack([state[: len(tokens)].mean(axis=0) for state, tokens in zip(states, ids, strict=True)])
        return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True), np.float32)
