"""Embeddings, kept in the user's cache. Making them is most of the time that a first training takes."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing

import numpy as np
from platformdirs import user_cache_path

from appliance.language.understanding.classifier import Floats, unpunctuated
from appliance.models.embedder import Embedder

_SAVE_EVERY = 512


def cached_embeddings(embedder: Embedder, texts: Sequence[str]) -> Floats:
    """As a classifier sees them. An interrupted run keeps what it has made."""
    keys = [unpunctuated(text) for text in texts]
    path = user_cache_path("bedside", ensure_exists=True) / f"embeddings-{embedder.checksum[:16]}.db"
    with closing(sqlite3.connect(path, timeout=60)) as cache:
        cache.execute("CREATE TABLE IF NOT EXISTS embeddings (text TEXT PRIMARY KEY, vector BLOB)")
        known = dict(cache.execute("SELECT text, vector FROM embeddings"))
        missing = sorted(set(keys) - known.keys(), key=lambda key: (len(key), key))  # Less padding in each batch.
        for start in range(0, len(missing), _SAVE_EVERY):
            batch = missing[start : start + _SAVE_EVERY]
            made = {key: vector.tobytes() for key, vector in zip(batch, embedder.embed(batch), strict=True)}
            with cache:
                cache.executemany("INSERT OR IGNORE INTO embeddings VALUES (?, ?)", made.items())
            known |= made
    return np.stack([np.frombuffer(known[key], np.float32) for key in keys])
