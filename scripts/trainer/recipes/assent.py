"""Whether some words say "that is so" or "that is not so", whatever the question."""

import numpy as np

from appliance.language.understanding.classifier import Head
from trainer.examples import written_examples
from trainer.fitting import HeadSettings, Trainer
from trainer.replies import print_recall, public_examples, relabelled, statements

_SETTINGS = HeadSettings(landmarks=400, buckets=2**13)
_INTENTS = {"yes": "yes", "no": "no", "maybe": "neither"}
_WRONGLY_SURE = 0.01


def build(trainer: Trainer) -> Head:
    others = [each for each in written_examples("routes") if each.label != "answer"]
    examples = [*written_examples("assent"), *relabelled([*others, *statements()], "neither", 0.08)]
    for intent, label in _INTENTS.items():
        lines = [line for line in trainer.public("assistant-requests") if line["intent"] == intent]
        examples += public_examples(trainer, "assistant-requests", lines, label, len(lines), 1.0)
    fitted = trainer.fit(examples, _SETTINGS)
    print_recall(examples, fitted.held_out)
    wrong = [
        max(chances[label] for label in ("yes", "no") if label != each.label)
        for each, chances in zip(examples, fitted.held_out, strict=True)
    ]
    return fitted.with_thresholds(sure=float(np.quantile(wrong, 1 - _WRONGLY_SURE)))
