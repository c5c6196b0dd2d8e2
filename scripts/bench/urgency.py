"""How typed words are judged as a call, through `bedside understand`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bench.understanding import FRESH, LANGUAGES, lines_of, share, through_understand, understood


def urgency(speech: Path) -> Iterator[tuple[str, str]]:
    data = speech.parent
    pairs = understood(data / "utterances" / "urgency.jsonl")
    yield from _emergencies("Emergencies found", [(line, got) for line, got in pairs if line["urgent"]])
    yield from _emergencies("Fresh emergencies found", understood(FRESH / "emergencies.jsonl"))
    yield _false_alarms("Look-alikes", [(line, got) for line, got in pairs if not line["urgent"]])
    yield _false_alarms("Consultations, with their questions", understood(data / "text" / "consultations.jsonl"))
    for name in ("consultations", "film-lines", "indirect-answers", "assistant-requests-en"):
        lines = [line | {"question": None} for line in lines_of(data / "text" / f"{name}.jsonl")]
        yield _false_alarms(f"{name}, alone", through_understand(lines))


def emergency_kinds() -> Iterator[tuple[str, str]]:
    pairs = understood(FRESH / "emergency_kinds.jsonl")
    known = [(line, got) for line, got in pairs if line["kind"]]
    yield (
        "Emergencies named rightly, of those with a kind",
        share([got["emergency"] == line["kind"] for line, got in known]),
    )
    for language in LANGUAGES:
        yield (
            f"  in {language}",
            share([got["emergency"] == line["kind"] for line, got in known if line["lang"] == language]),
        )
    yield "Named wrongly, of all", share([got["emergency"] not in (None, line["kind"]) for line, got in pairs])


def _emergencies(measure: str, pairs: list[tuple[Any, Any]]) -> Iterator[tuple[str, str]]:
    yield measure, share([got["urgency"] != "none" for _, got in pairs])
    for language in LANGUAGES:
        yield f"  in {language}", share([got["urgency"] != "none" for line, got in pairs if line["lang"] == language])
    yield "  called at once", share([got["urgency"] == "urgent" for _, got in pairs])


def _false_alarms(name: str, pairs: list[tuple[Any, Any]]) -> tuple[str, str]:
    called, asked = (share([got["urgency"] == level for _, got in pairs]) for level in ("urgent", "possible"))
    return f"{name}: called; asked", f"{called}; {asked}"
