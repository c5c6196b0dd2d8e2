"""What kind of reply some words are. A `remark` is an answer or a digression, as the question decides."""

from appliance.language.understanding.classifier import Head
from trainer.examples import Example, written_examples
from trainer.fitting import HeadSettings, Trainer
from trainer.replies import EVERYDAY_TOPICS, halting, print_recall, public_examples, relabelled, sifted, statements

_SETTINGS = HeadSettings(landmarks=1100, buckets=2**14)
# CLINC150's intents that are no digression, or not always.
_TO_THE_DEVICE = {"yes", "no", "maybe", "repeat", "cancel", "goodbye", "definition", "change_speed", "change_volume"}


def build(trainer: Trainer) -> Head:
    written = [
        *written_examples("routes"),
        *relabelled([each for each in statements() if each.label not in EVERYDAY_TOPICS], "answer"),
        *relabelled([each for each in statements() if each.label in EVERYDAY_TOPICS], "remark"),
    ]
    variants = [halting(trainer, each) for each in trainer.random.sample(written, len(written) // 3)]
    examples = [*written, *variants, *sifted(trainer, _public(trainer), written)]
    fitted = trainer.fit(examples, _SETTINGS)
    print_recall(examples, fitted.held_out)
    return fitted.head


def _public(trainer: Trainer) -> list[Example]:
    replies = [
        line
        for line in trainer.public("consultations")
        if line["question"].endswith("?") and "?" not in line["text"] and len(line["text"].split()) <= 30
    ]
    told = [line for line in trainer.public("sentences") if "?" not in line["text"]]
    requests = trainer.public("assistant-requests")
    repeats = [line for line in requests if line["intent"] == "repeat"]
    others = [line for line in requests if line["intent"] not in _TO_THE_DEVICE]
    return [
        *public_examples(trainer, "consultations", replies, "answer", 1500, 0.3),
        *public_examples(trainer, "sentences", told, "remark", 2000, 0.15),
        *public_examples(trainer, "assistant-requests", repeats, "repeat", 100, 0.3),
        *public_examples(trainer, "assistant-requests", others, "digression", 500, 0.15),
    ]
