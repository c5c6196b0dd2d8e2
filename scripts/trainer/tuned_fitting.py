"""Fits a head on the tuned encoder: the tuning's own weights for it, blended with a model of the words."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression

from appliance.language.understanding.classifier import Head, HeadInfo, unpunctuated
from appliance.language.understanding.tuning import TUNING_FILE, TunedEncoder, Tuning
from trainer.examples import Example
from trainer.fitting import Fitted, Trainer, linear_of, word_matrix

_WORDS_C, _MOST_STEPS = 30.0, 200


def fit_tuned(trainer: Trainer, name: str, examples: Sequence[Example], buckets: int) -> tuple[list[Example], Fitted]:
    """Also gives the reserved examples, which are the ones held out."""
    tuning = Tuning.read(trainer.heads / TUNING_FILE)
    labels, targets = np.unique([each.label for each in examples], return_inverse=True)
    if len(labels) != tuning.heads[name].shape[1]:
        raise SystemExit(f"The labels of {name} have changed. Run `scripts/train encoder calls concerns`.")
    weights, counts = np.array([each.weight for each in examples]), word_matrix([e.text for e in examples], buckets)
    is_reserved, encoder = np.array([each.is_reserved for each in examples]), TunedEncoder(trainer.embedder, tuning)
    reserved = [each for each in examples if each.is_reserved]
    regression = LogisticRegression(C=_WORDS_C, max_iter=_MOST_STEPS)
    words = linear_of(regression.fit(counts[~is_reserved], targets[~is_reserved], weights[~is_reserved]))
    embeddings = np.stack([encoder.embed_one(unpunctuated(each.text)) for each in reserved])
    scores = np.stack([embeddings @ tuning.heads[name], counts[is_reserved] @ words.weights + words.bias], axis=-1)

    def loss(shares: np.ndarray) -> float:
        right = log_softmax(scores @ shares, axis=1)[np.arange(len(reserved)), targets[is_reserved]]
        return float(-np.average(right, weights=weights[is_reserved]))

    shares = minimize(loss, [0.5, 0.5]).x.astype(np.float32)
    print(f"loss of the encoder {loss(np.eye(2)[0]):.3f}, the words {loss(np.eye(2)[1]):.3f}, both {loss(shares):.3f}")
    head = Head(
        HeadInfo(embedder=encoder.checksum, labels=labels.tolist()),
        np.zeros((0, 0), np.int8),
        shares[0] * tuning.heads[name],
        (shares[1] * words.weights).astype(np.float16),
        shares[1] * words.bias,
    )
    held_out = np.exp(log_softmax(scores @ shares, axis=1)).tolist()
    return reserved, Fitted(head, [dict(zip(head.info.labels, row, strict=True)) for row in held_out])
