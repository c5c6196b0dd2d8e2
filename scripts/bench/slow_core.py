"""Reply times on a third of one core, as the nearest thing to a Raspberry Pi."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from bench.studio import studio
from bench.subject import bedside
from bench.turns import OPEN_QUESTIONS, converse, one_readers_sentences, spread, yes_and_no

_TURNS = 6
_RECOGNISERS = {"Parakeet": "", "Whisper small": 'recogniser = "whisper-small"\n'}


def slow_core(speech: Path) -> Iterator[tuple[str, str]]:
    """The device shares its core with two busy loops. The sound server and the benchmark may use the others."""
    closed, words = (each[:_TURNS] for each in yes_and_no(speech))
    answers = [clip.trimmed() for clip in (*words, *one_readers_sentences(speech)[:_TURNS])]
    pinned = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
    for name, setting in _RECOGNISERS.items():
        with ExitStack() as stack:
            room = stack.enter_context(studio(echo=True))
            stack.enter_context(bedside(room, [*closed, *OPEN_QUESTIONS], setting, under=pinned))
            for _ in range(2):
                stack.callback(stack.enter_context(subprocess.Popen([*pinned, "sha256sum", "/dev/zero"])).kill)
            gaps = converse(room, answers)
        yield f"On a third of a core, {name}: after one word", spread(gaps[:_TURNS])
        yield "  after a sentence", spread(gaps[_TURNS:])
        yield "  turn by turn", " ".join(f"{gap:.1f}" for gap in gaps)
