"""Fits one head to several questions. A reply has a verdict for each, and kindred questions share what they learn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
from scipy.optimize import minimize
from scipy.sparse import csr_matrix
from scipy.special import log_softmax, softmax
from sklearn.model_selection import GroupKFold

from appliance.domain.answer import Verdict
from appliance.language.understanding.classifier import MARK_WEIGHT, Floats, Head, HeadInfo, hashed, rbf, unit_rows
from appliance.language.understanding.replies import READ_VERDICTS
from trainer.fitting import HeadSettings, Trainer, whitening_of, word_matrix

_FOLDS = 5
_MOST_STEPS = 60
_WEIGHT_STEP = 1 / 4  # Coarse word weights compress well.


@dataclass(frozen=True)
class Judged:
    """A reply, with its verdict for each question that it may follow. Those of one `group` are held out together."""

    text: str
    language: str
    verdicts: Mapping[str, Verdict]
    group: str
    weight: float = 1.0
    source: str = "written"


@dataclass(frozen=True)
class _Features:
    likeness: Floats
    words: csr_matrix

    def of(self, rows: npt.NDArray[np.intp]) -> "_Features":
        return _Features(self.likeness[rows], self.words[rows])

    def scores(self, weights: Floats) -> Floats:
        count = self.likeness.shape[1]
        return np.asarray(self.likeness @ weights[:count] + self.words @ weights[count:])

    def gradient(self, errors: Floats) -> Floats:
        return np.vstack([self.likeness.T @ errors, self.words.T @ errors])


def fit_jointly(
    trainer: Trainer,
    examples: Sequence[Judged],
    marks: Sequence[Sequence[str]],
    kin: Sequence[Sequence[str]],
    settings: HeadSettings,
) -> tuple[Head, list[dict[str, dict[Verdict, float]]]]:
    """The head, and each example's cross-validated chances. Each list in `kin` names questions that share weights."""
    questions = sorted({question for each in examples for question in each.verdicts})
    targets = np.zeros((len(examples), len(questions), len(READ_VERDICTS)), np.float32)
    for row, each in zip(targets, examples, strict=True):
        for question, verdict in each.verdicts.items():
            # One that answers every question would otherwise count a dozen times.
            row[questions.index(question), READ_VERDICTS.index(verdict)] = each.weight / np.sqrt(len(each.verdicts))

    embeddings = trainer.embeddings([each.text for each in examples])
    shares = np.array([each.weight if each.source == "written" else 1e-6 for each in examples], np.float32)
    landmarks = trainer.landmarks(embeddings, np.zeros(len(examples), np.intp), shares, settings.landmarks)
    whitening = whitening_of(unit_rows(landmarks), settings.gamma) * np.float32(np.sqrt(settings.kernel_c))
    words = word_matrix([each.text for each in examples], settings.buckets) + _mark_matrix(marks, settings.buckets)
    scale = np.float32(np.sqrt(settings.words_c))
    features = _Features(rbf(embeddings, unit_rows(landmarks), settings.gamma) @ whitening, words * scale)

    sharing, models, held_out = _sharing(questions, kin), [], np.zeros_like(targets)
    splitter = GroupKFold(_FOLDS, shuffle=True, random_state=trainer.seed)
    for seen, unseen in splitter.split(targets, groups=[each.group for each in examples]):
        models.append(_fit(features.of(seen), targets[seen], sharing))
        held_out[unseen] = softmax(features.of(unseen).scores(models[-1]).reshape(targets[unseen].shape), axis=2)
    of_kernel, of_words = np.split(np.mean(models, axis=0), [len(landmarks)])
    labels = [f"{question} {verdict}" for question in questions for verdict in READ_VERDICTS]
    head = Head(
        HeadInfo(embedder=trainer.checksum, labels=labels, gamma=settings.gamma),
        landmarks,
        whitening @ of_kernel,
        (np.round(of_words * scale / _WEIGHT_STEP) * _WEIGHT_STEP + 0.0).astype(np.float16),
        np.zeros(len(labels), np.float32),
    )
    return head, [
        {question: dict(zip(READ_VERDICTS, own, strict=True)) for question, own in zip(questions, row, strict=True)}
        for row in held_out.tolist()
    ]


def _mark_matrix(marks: Sequence[Sequence[str]], buckets: int) -> csr_matrix:
    rows = [hashed(each, buckets) for each in marks]
    starts = np.cumsum([0, *map(len, rows)])
    return csr_matrix(
        (np.full(starts[-1], MARK_WEIGHT, np.float32), np.concatenate(rows), starts), (len(rows), buckets)
    )


def _sharing(questions: Sequence[str], kin: Sequence[Sequence[str]]) -> Floats:
    """Weights times this are those of a model with a part for each question, and one for each list of kin."""
    members = np.array([[question in family for question in questions] for family in kin], np.float32)
    values, vectors = np.linalg.eigh(np.eye(len(questions)) + members.T @ members)
    root = vectors * np.sqrt(values / values.mean()) @ vectors.T
    return np.asarray(np.kron(root, np.eye(len(READ_VERDICTS))), np.float32)


def _fit(features: _Features, targets: Floats, sharing: Floats) -> Floats:
    """Logistic regression, in which a reply counts only for the questions that it has a verdict for."""
    shape = (features.likeness.shape[1] + features.words.shape[1], len(sharing))

    def loss(flat: npt.NDArray[np.float64]) -> tuple[float, npt.NDArray[np.float64]]:
        weights = flat.astype(np.float32).reshape(shape)
        logs = log_softmax((features.scores(weights) @ sharing).reshape(targets.shape), axis=2)
        errors = (np.exp(logs) * targets.sum(axis=2, keepdims=True) - targets).reshape(len(targets), -1)
        gradient = features.gradient(errors @ sharing).ravel() + flat
        return float(flat @ flat / 2 - np.sum(targets * logs, dtype=np.float64)), gradient

    options = {"maxiter": _MOST_STEPS, "maxcor": 5}
    best = minimize(loss, np.zeros(np.prod(shape)), method="L-BFGS-B", jac=True, options=options)
    return np.asarray(best.x.reshape(shape) @ sharing, np.float32)
