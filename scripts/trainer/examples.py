"""Labelled sentences to train on."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from appliance.language.understanding.classifier import unpunctuated

WRITTEN = Path(__file__).parents[2] / "training"
PUBLIC_SETS = (
    "sentences",
    "consultations",
    "surgery-talk",
    "spoken-requests",
    "indirect-answers",
    "assistant-requests",
    "comments",
)


@dataclass(frozen=True)
class Example:
    """`source` says where it came from, for a recipe's own figures. A variant names its `original`."""

    text: str
    label: str
    language: str = "en"
    source: str = "written"
    weight: float = 1.0
    original: str = ""

    @property
    def group(self) -> str:
        """Examples of one group are held out together, or a variant would give its original away."""
        return unpunctuated(self.original or self.text)

    @property
    def is_reserved(self) -> bool:
        """The encoder is tuned only once, so it never sees these. Thresholds are set on them."""
        return not zlib.crc32(self.group.encode()) % (4 if self.source in PUBLIC_SETS else 8)


@dataclass(frozen=True)
class Lesson:
    """A text, with a label and a weight for each head that it teaches."""

    text: str
    labels: Mapping[str, tuple[str, float]]


def lines_of(path: Path) -> list[str]:
    """Without blank lines and # comments."""
    lines = (line.strip() for line in path.read_text("utf-8").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def written_examples(head: str) -> list[Example]:
    """The project's own, from training/HEAD/LABEL.LANGUAGE.txt."""
    examples = []
    for path in sorted((WRITTEN / head).glob("*.*.txt")):
        label, language = path.stem.split(".")
        examples += [Example(line, label, language) for line in lines_of(path)]
    return examples
