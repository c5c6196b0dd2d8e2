"""A voice as a vector, and how alike two are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
import numpy.typing as npt

Vectors: TypeAlias = npt.NDArray[np.float32]

DIMENSIONS = 256
TELLING_SECONDS = 0.9  # Anything shorter says as much about the word as about the voice.

# By seconds of speech, the usual cosine between an embedding and the mean of very many by the same voice.
_RELIABILITY = {0.3: 0.66, 0.5: 0.72, 1: 0.78, 2: 0.855, 4: 0.905, 8: 0.94, 20: 0.975}


def unit(vectors: npt.ArrayLike) -> Vectors:
    array = np.asarray(vectors, np.float32)
    return np.asarray(array / (np.linalg.norm(array, axis=-1, keepdims=True) + 1e-9), np.float32)


def interpolate(table: dict[float, float], at: float) -> float:
    return float(np.interp(at, list(table), list(table.values())))


@dataclass(frozen=True, eq=False)
class Embedding:
    """`seconds` of speech, without its pauses, at `level` dBFS. `windows` are its parts, if it has several."""

    vector: Vectors
    seconds: float
    level: float = 0.0
    windows: tuple["Embedding", ...] = ()

    @staticmethod
    def pooled(parts: Sequence["Embedding"]) -> "Embedding":
        weights = [part.seconds for part in parts]
        return Embedding(
            unit(np.average([part.vector for part in parts], axis=0, weights=weights)),
            sum(weights),
            float(np.average([part.level for part in parts], weights=weights)),
        )

    @staticmethod
    def joined(parts: Sequence["Embedding"]) -> "Embedding":
        """Pooled, with each part's windows kept."""
        if len(parts) == 1:
            return parts[0]
        return replace(
            Embedding.pooled(parts), windows=tuple(each for part in parts for each in part.windows or [part])
        )

    def likeness(self, other: "Embedding") -> float:
        """About 1 for one voice and 0.75 for two, at any length. A plain cosine is lower for short speech."""
        return float(self.vector @ other.vector) / (self._reliability * other._reliability)

    @cached_property
    def _reliability(self) -> float:
        return interpolate(_RELIABILITY, self.seconds)
