"""Sentences to unit vectors: by the model as its makers left it, and by a copy with a low-rank delta of our own."""

import hashlib
import json
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from io import BytesIO
from pathlib import Path
from typing import Any, TypeAlias

import ctranslate2
import numpy as np
import numpy.typing as npt
from tokenizers import Tokenizer

from appliance.domain.machine import MODEL_THREADS
from appliance.models.catalogue.entries import load_catalogue
from appliance.models.ctranslate2_file import ModelFile

Floats: TypeAlias = npt.NDArray[np.float32]

TOKEN_TABLE = "encoder/embeddings_0/weight"
_BATCH = 16
_MAX_TOKENS = 128  # What the model was trained on.
# The tuned copy reads only lower-case words in our languages' letters. That saves it two thirds of the largest table.
_TUNED_TOKEN = re.compile(r"<.+>|▁?[a-z0-9'àâäæçéèêëìîïòôöœùûü]*")


class Embedder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._encoder = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=MODEL_THREADS)
        # One utterance is read for its route, its mood, a call, and what it brings to mind.
        self.embed_one = lru_cache(maxsize=32)(lambda text: self.embed([text])[0])

    @cached_property
    def checksum(self) -> str:
        """Of its makers' files, as the catalogue pins them. The converted ones differ between machines."""
        entry = load_catalogue().models[self._folder.name.rpartition("-")[0]]
        return hashlib.sha256("".join(file.sha256 for file in entry.files).encode()).hexdigest()

    def ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text).ids)

    def model_file(self) -> ModelFile:
        return ModelFile.read(self._folder / "model.bin")

    def embed(self, texts: Sequence[str]) -> Floats:
        """In small batches, as a large one is padded to its longest text and its memory is never given back."""
        batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
        return np.concatenate([_pooled(self._encoder, list(map(self.ids, batch))) for batch in batches])

    def tuned(self, deltas: Mapping[str, tuple[Floats, Floats]]) -> Callable[[str], Floats]:
        """`embed_one` of a copy, in which each named weight has gained the product of its two factors."""
        model, tokens = self.model_file(), json.loads((self._folder / "vocabulary.json").read_bytes())
        for name, (up, down) in deltas.items():
            model.set_floats(name, model.floats(name) + up @ down)
        kept = [id_ for id_, token in enumerate(tokens) if _TUNED_TOKEN.fullmatch(token)]
        places = np.full(len(tokens), kept.index(tokens.index("<unk>")), np.int32)
        places[kept] = range(len(kept))
        for name in (TOKEN_TABLE, f"{TOKEN_TABLE}_scale"):
            model.variables[name] = model.variables[name][kept]
        files = {
            "model.bin": BytesIO(model.to_bytes()),
            "config.json": BytesIO((self._folder / "config.json").read_bytes()),
            "vocabulary.json": BytesIO(json.dumps([tokens[id_] for id_ in kept]).encode()),
        }
        encoder = ctranslate2.Encoder("tuned", files=files, compute_type="int8", intra_threads=MODEL_THREADS)
        return lru_cache(maxsize=32)(lambda text: _pooled(encoder, [places[self.ids(text)].tolist()])[0])


def _pooled(encoder: Any, ids: list[list[int]]) -> Floats:
    states = np.asarray(encoder.forward_batch(ids).last_hidden_state)
    means = np.stack([state[: len(tokens)].mean(axis=0) for state, tokens in zip(states, ids, strict=True)])
    return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True), np.float32)
