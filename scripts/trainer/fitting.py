"""Fits a head, and says what it makes of each example when it has not been trained on that one."""

import json
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold

from appliance.language.understanding.classifier import Floats, Head, HeadInfo, rbf, unit_rows, word_features
from appliance.models.embedder import Embedder
from trainer.embeddings import cached_embeddings
from trainer.examples import Example

_FOLDS = 5
_MOST_STEPS = 300
_LEAST_EIGENVALUE = 1e-3  # Near-twins among the landmarks would otherwise magnify rounding errors.


@dataclass(frozen=True)
class HeadSettings:
    """A file takes about 350 bytes a landmark, and 2 for each bucket and label. A larger C fits more closely."""

    landmarks: int = 600
    gamma: float = 1.0
    kernel_c: float = 30.0
    buckets: int = 2**13
    words_c: float = 30.0
    blend_c: float = 1.0  # With many labels and few examples of each, the blend would learn them by heart.


@dataclass(frozen=True)
class Fitted:
    """`held_out` has each example's cross-validated probabilities. Set thresholds on those."""

    head: Head
    held_out: list[dict[str, float]]

    def with_thresholds(self, **thresholds: float) -> Head:
        rounded = {name: round(float(value), 4) for name, value in thresholds.items()}
        print(f"thresholds: {rounded}")
        return replace(self.head, info=self.head.info.model_copy(update={"thresholds": rounded}))


@dataclass(frozen=True)
class _Linear:
    weights: Floats
    bias: Floats


class Trainer:
    """What a recipe is given. All its chance must come from `random`."""

    def __init__(self, embedder: Embedder, data: Path, seed: int, heads: Path) -> None:
        self.embedder, self._data, self.seed, self.heads = embedder, data, seed, heads
        self.random, self.checksum = random.Random(seed), embedder.checksum

    def public(self, name: str) -> list[dict[str, Any]]:
        """The lines of DATA/training/NAME.jsonl. The rest of DATA is for measuring, and out of a recipe's reach."""
        lines = (self._data / "training" / f"{name}.jsonl").read_text("utf-8").splitlines()
        return [json.loads(line) for line in lines]

    def embeddings(self, texts: Sequence[str]) -> Floats:
        return cached_embeddings(self.embedder, texts)

    def fit(self, examples: Sequence[Example], settings: HeadSettings) -> Fitted:
        """The kernel and the words each get a model. A third weighs their held-out scores, and so calibrates them."""
        labels, targets = np.unique([example.label for example in examples], return_inverse=True)
        weights = np.array([example.weight for example in examples], np.float32)
        splitter = StratifiedGroupKFold(_FOLDS, shuffle=True, random_state=self.seed)
        folds = list(splitter.split(targets, targets, [example.group for example in examples]))

        embeddings = self.embeddings([example.text for example in examples])
        landmarks = self.landmarks(embeddings, targets, weights, settings.landmarks)
        whitening = whitening_of(unit_rows(landmarks), settings.gamma)
        likeness = rbf(embeddings, unit_rows(landmarks), settings.gamma) @ whitening
        kernel, kernel_scores = _cross_fit(likeness, targets, weights, folds, settings.kernel_c)
        counts = word_matrix([example.text for example in examples], settings.buckets)
        words, word_scores = _cross_fit(counts, targets, weights, folds, settings.words_c)

        scores = np.hstack([kernel_scores, word_scores])
        blender = LogisticRegression(C=settings.blend_c, max_iter=_MOST_STEPS).fit(
            scores, targets, sample_weight=weights
        )
        blend = linear_of(blender)
        of_kernel, of_words = np.split(blend.weights, 2)
        head = Head(
            HeadInfo(embedder=self.checksum, labels=labels.tolist(), gamma=settings.gamma),
            landmarks,
            whitening @ kernel.weights @ of_kernel,
            (words.weights @ of_words).astype(np.float16),
            kernel.bias @ of_kernel + words.bias @ of_words + blend.bias,
        )
        held_out = blender.predict_proba(scores).tolist()
        return Fitted(head, [dict(zip(head.info.labels, row, strict=True)) for row in held_out])

    def landmarks(
        self, embeddings: Floats, targets: npt.NDArray[np.intp], weights: Floats, count: int
    ) -> npt.NDArray[np.int8]:
        """Examples drawn by weight, and so that a rare label has its share."""
        chances = weights / np.sqrt(np.bincount(targets, weights))[targets]
        generator = np.random.default_rng(self.seed)
        chosen = embeddings[generator.choice(len(targets), min(count, len(targets)), False, chances / chances.sum())]
        return np.asarray(np.round(127 * chosen / np.abs(chosen).max(axis=1, keepdims=True)), np.int8)


def whitening_of(landmarks: Floats, gamma: float) -> Floats:
    """Nyström's method: with this, a linear model on the likeness to the landmarks acts as a kernel machine."""
    values, vectors = np.linalg.eigh(rbf(landmarks, landmarks, gamma))
    return np.asarray(vectors / np.sqrt(np.maximum(values, _LEAST_EIGENVALUE)), np.float32)


def word_matrix(texts: Sequence[str], buckets: int) -> csr_matrix:
    rows = [word_features(text, buckets) for text in texts]
    sizes = np.array([len(row) for row in rows])
    values = np.repeat(1 / np.sqrt(sizes), sizes).astype(np.float32)
    return csr_matrix((values, np.concatenate(rows), np.cumsum([0, *sizes])), (len(rows), buckets))


def _cross_fit(
    features: Any, targets: npt.NDArray[np.intp], weights: Floats, folds: Sequence[tuple[Any, Any]], c: float
) -> tuple[_Linear, Floats]:
    """The mean of the folds' models, and each example's scores from the model that did not see it."""
    models, scores = [], np.zeros((len(targets), targets.max() + 1), np.float32)
    for seen, unseen in folds:
        regression = LogisticRegression(C=c, max_iter=_MOST_STEPS)
        model = linear_of(regression.fit(features[seen], targets[seen], sample_weight=weights[seen]))
        scores[unseen] = features[unseen] @ model.weights + model.bias
        models.append(model)
    mean = _Linear(np.mean([each.weights for each in models], axis=0), np.mean([each.bias for each in models], axis=0))
    return mean, scores


def linear_of(regression: LogisticRegression) -> _Linear:
    """With a column for each label. For two labels, scikit-learn keeps only the second's."""
    weights, bias = regression.coef_.T.astype(np.float32), regression.intercept_.astype(np.float32)
    if len(bias) == 1:
        return _Linear(np.pad(weights, ((0, 0), (1, 0))), np.pad(bias, (1, 0)))
    return _Linear(weights, bias)
