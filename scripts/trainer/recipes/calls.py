"""Tells an emergency and an everyday request from everything else that is said near a bed."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

import numpy as np

from appliance.language.understanding.classifier import Head, unpunctuated
from trainer.examples import WRITTEN, Example, lines_of, written_examples
from trainer.fitting import Fitted, HeadSettings, Trainer
from trainer.speech_slips import halting

_SETTINGS = HeadSettings(landmarks=1500, gamma=1.0, kernel_c=30, buckets=2**16, words_c=30)
# Every so-manyth line of each public set.
_PUBLIC = {"sentences": 1, "consultations": 1, "indirect-answers": 2, "assistant-requests": 4, "comments": 3}
_PUBLIC_WEIGHT = 0.5
_JOINED_SHARE = 0.3
# Each threshold lets through this share of the project's own ordinary sentences, held out. They are hard ones.
_ORDINARY_PASSED = {"ask": 0.09, "call": 0.012}
_REQUEST_THRESHOLD = 0.85
_MAY_BE_A_CALL = ("frightened", "freezing", "cannot")


def build(trainer: Trainer) -> Head:
    examples = examples_for(trainer)
    fitted = trainer.fit(examples, _SETTINGS)
    ordinary = _held_out(fitted, examples, "lookalike", "story", "talk")
    thresholds = {name: float(np.quantile(ordinary, 1 - share)) for name, share in _ORDINARY_PASSED.items()}
    for source in dict.fromkeys(example.source for example in examples if not example.original):
        chances = _held_out(fitted, examples, source)
        passed = ", ".join(f"{name} {np.mean(chances >= least):.1%}" for name, least in thresholds.items())
        print(f"{source:<20}{len(chances):>6} held out: {passed}")
    return fitted.with_thresholds(**thresholds, request=_REQUEST_THRESHOLD)


def examples_for(trainer: Trainer) -> list[Example]:
    written = [
        replace(each, source=each.label, label=each.label if each.label in ("emergency", "request") else "ordinary")
        for each in written_examples("calls")
    ]
    written += [
        replace(each, source="skill", label="ordinary")
        for each in written_examples("intents")
        if each.label not in _MAY_BE_A_CALL
    ]
    slipped = [
        replace(each, text=halting(each.text, each.language, _random_for(each, trainer)), original=each.text)
        for each in written
    ]
    return [*written, *slipped, *_joined(written, trainer), *_public(trainer)]


def _random_for(example: Example, trainer: Trainer) -> Random:
    """Its own, so that a new example changes no other's variants, whose embeddings are cached."""
    return Random(f"{trainer.seed} {example.text}")


def _joined(written: Sequence[Example], trainer: Trainer) -> Iterator[Example]:
    """Calm words before or after a sentence leave it what it was."""
    calm: dict[str, list[str]] = {}
    for row in trainer.public("sentences"):
        calm.setdefault(row["lang"], []).append(row["text"])
    for example in written:
        random = _random_for(example, trainer)
        if random.random() < _JOINED_SHARE:
            other = random.choice(calm[example.language])
            text = random.choice([f"{other} {example.text}"] * 2 + [f"{example.text} {other}"])
            yield replace(example, text=text, original=example.text)


def _public(trainer: Trainer) -> Iterator[Example]:
    """None of it is labelled for emergencies, so the lines that may be one, or a request, are left out."""
    sifted = set(lines_of(WRITTEN / "calls" / "sifted.txt"))
    for name, step in _PUBLIC.items():
        for row in trainer.public(name)[::step]:
            if unpunctuated(row["text"]) and checksum(row["text"]) not in sifted:
                yield Example(row["text"], "ordinary", row["lang"], name, _PUBLIC_WEIGHT)


def checksum(text: str) -> str:
    return f"{zlib.crc32(text.encode()):08x}"


def _held_out(fitted: Fitted, examples: Sequence[Example], *sources: str) -> np.ndarray:
    pairs = zip(examples, fitted.held_out, strict=True)
    return np.array([chances["emergency"] for each, chances in pairs if each.source in sources and not each.original])
