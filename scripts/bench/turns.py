"""The lines of the benchmark that need a running device. Every time is read off the recording."""

import contextlib
import re
import time
from bisect import bisect
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from datetime import datetime
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

from appliance.domain.sound import RATE, Samples
from bench.broker import broker
from bench.clips import Recording, halted, recordings, synthesised, voice_onset
from bench.studio import DEVICE, Studio, studio
from bench.subject import bedside, stock

Row = tuple[str, str]

STAGES = ("silence", "recognise", "understand", "wait", "store", "voice")
stage_medians: dict[str, dict[str, float]] = {}

_TURNS = 10
_TOPICS = ("breakfast", "lunch", "supper", "the morning", "the evening", "the weekend", "the night", "the afternoon")
OPEN_QUESTIONS = [f"How was {topic}?" for topic in _TOPICS] * 3
_LONG = [f"Now please think back over the last seven days, and tell me all about {topic}." for topic in _TOPICS] * 2


def yes_and_no(speech: Path) -> tuple[list[Any], list[Recording]]:
    words = [word for word in recordings(speech / "words") if word.text in ("yes", "no")]
    answers = [words[turn * 7 % len(words)] for turn in range(max(_TURNS, len(words)))]
    return [{"text": f"Did you enjoy {_TOPICS[turn % 8]}?", "type": "yes_no"} for turn in range(len(answers))], answers


def one_word(speech: Path) -> Iterator[Row]:
    questions, answers = yes_and_no(speech)
    ends: list[float] = []
    report = yield from _compared("after one word", questions, [answer.trimmed() for answer in answers], ends)
    # By the time of each, or one answer that goes unheard would put all the later ones under the wrong question.
    stored = {
        bisect(ends, datetime.fromisoformat(turn["at"]).timestamp() + 1) - 1: question["value"]
        for question in report["questions"]
        for turn in [turn for turn in question["turns"] if turn["speaker"] == "patient"][:1]
    }
    values = [(stored.get(number), answer.text == "yes") for number, answer in enumerate(answers)]
    right, opposite = sum(got is said for got, said in values), sum(got is (not said) for got, said in values)
    yield "Yes and no in the report", f"{right} of {len(values)} right, {opposite} opposite"


def sentence(speech: Path) -> Iterator[Row]:
    yield from _compared(
        "after a sentence", OPEN_QUESTIONS, [clip.trimmed() for clip in one_readers_sentences(speech)], []
    )


def companion(speech: Path) -> Iterator[Row]:
    """Piper says the device's name until it replies. The remarks are those of `sentence`, which has the stock loop."""
    remarks = [clip.trimmed() for clip in one_readers_sentences(speech)]
    names = synthesised(*["Elara, are you there?"] * 3)
    with broker() as mosquitto, studio(echo=True) as room, bedside(room, [], mosquitto.settings) as subject:
        mosquitto.wait_for_status("online")
        time.sleep(20)  # For the LLM to load.
        for name in names:
            with contextlib.suppress(TimeoutError):
                room.device_starts(room.say(name)[1], 6)
                break
        gaps = converse(room, remarks)
        peak = subject.megabytes("VmHWM")
    yield "Last sound to first sound, in companion talk", spread(gaps)
    yield "  turn by turn", " ".join(f"{gap:.1f}" for gap in gaps)
    yield "  peak memory, all processes", f"{peak:.0f} MB"


def pause(speech: Path) -> Iterator[Row]:
    clips, talked_over = one_readers_sentences(speech), 0
    with studio(echo=True) as room, bedside(room, OPEN_QUESTIONS) as subject:
        ended = 0.0
        for clip in clips:
            room.device_finishes(ended)
            began, ended = room.say(halted(clip.trimmed(), 2.0)[0])
            talked_over += bool(room.sounding(DEVICE, began, ended))
        room.device_finishes(ended)
        turns = _patient_turns(subject.report())
    whole = sum(any(_holds_both_halves(turn, clip.text) for turn in turns) for clip in clips)
    yield "Talked over in a 2 s pause", f"{talked_over} of {len(clips)}; {whole} kept as one answer"


def long_pause(speech: Path) -> Iterator[Row]:
    """The first answer shows the pause, and is not counted."""
    clips, talked_over = one_readers_sentences(speech)[:1] + one_readers_sentences(speech), []
    with studio(echo=True) as room, bedside(room, OPEN_QUESTIONS):
        ended = 0.0
        for clip in clips:
            room.device_finishes(ended)
            began, ended = room.say(halted(clip.trimmed(), 4.0)[0])
            talked_over.append(bool(room.sounding(DEVICE, began, ended)))
    yield "Talked over in a 4 s pause, after the first", f"{sum(talked_over[1:])} of {len(clips) - 1}"


def barge_in(speech: Path) -> Iterator[Row]:
    clips, overruns = one_readers_sentences(speech), []
    with studio(echo=True) as room, bedside(room, _LONG) as subject:
        ended = 0.0
        for clip in clips:
            room.device_starts(ended)
            # Past the time for late words, and into a long question.
            room.wait_until(lambda after=ended: room.now > max(after + 6.3, room.device_starts(after) + 3), 30)  # type: ignore[misc]
            room.wait_until(lambda: bool(room.sounding(DEVICE, room.now - 0.05)), 30)
            began, ended = room.say(clip.trimmed())
            began += voice_onset(clip.trimmed())
            overruns.append(max(room.sounding(DEVICE, began, min(ended, began + 2)), default=began) - began)
        room.device_starts(ended)
        firsts = {word for turn in _patient_turns(subject.report()) for word in turn[:1]}
    yield "Device talks on after the patient starts", f"{spread(overruns)}, longest {max(overruns):.2f} s"
    yield (
        "First word of the interruption kept",
        f"{sum(clip.text.split()[0] in firsts for clip in clips)} of {len(clips)}",
    )


def long_answer(speech: Path) -> Iterator[Row]:
    from bench.hearing import word_errors

    clips: list[Recording] = []
    parts: list[Samples] = []
    for clip in recordings(speech / "sentences"):
        if sum(map(len, parts)) < 120 * RATE:
            clips.append(clip)
            parts += [clip.trimmed(), np.zeros(RATE // 2, np.float32)]
    with studio(echo=True) as room, bedside(room, OPEN_QUESTIONS) as subject:
        [gap] = converse(room, [np.concatenate(parts)])
        peak = subject.megabytes("VmHWM")
        turns = _patient_turns(subject.report())
    errors = word_errors(
        [" ".join(clip.text for clip in clips)], [" ".join(word for turn in turns for word in turn)], "en"
    )
    yield "A two-minute answer", f"{len(turns)} turn, {errors:.1%} word errors, reply after {gap:.2f} s"
    yield "Peak memory, all processes", f"{peak:.0f} MB"


def idle(speech: Path) -> Iterator[Row]:
    hiss = np.random.default_rng(0).standard_normal(60 * RATE).astype(np.float32) * 0.003
    with studio(echo=True) as room, bedside(room, []) as subject:
        time.sleep(40)  # For the models to load.
        before, began = subject.cpu_seconds(), time.monotonic()
        room.say(hiss)
        share = (subject.cpu_seconds() - before) / (time.monotonic() - began)
    yield "Idle and listening, in hiss at -50 dBFS", f"{share:.1%} of a core"


def _compared(name: str, questions: list[Any], answers: list[Samples], ends: list[float]) -> Generator[Row, None, Any]:
    with studio(echo=True) as room, bedside(room, questions) as subject:
        ours = converse(room, answers, ends=ends)
        report = subject.report()
    timings = [trace["timings_ms"] for trace in report["traces"] if "total" in trace["timings_ms"]]
    stages = stage_medians[name] = {
        stage: float(np.median([turn.get(stage, 0) for turn in timings])) for stage in STAGES
    }
    with studio(echo=False) as room, stock(room):
        theirs = converse(room, answers, may_miss=True)
    yield f"Last sound to first sound, {name}", spread(ours)
    yield "  turn by turn", " ".join(f"{gap:.1f}" for gap in ours)
    yield "  the stock loop", f"{spread(theirs)}, {len(answers) - len(theirs)} turns missed"
    yield "  ratio of medians", f"{np.median(ours) / np.median(theirs):.2f}"
    yield "  stages, median ms", ", ".join(f"{stage} {ms:.0f}" for stage, ms in stages.items())
    return report


def converse(
    room: Studio, answers: Sequence[Samples], *, may_miss: bool = False, ends: list[float] | None = None
) -> list[float]:
    """The stock loop `may_miss` a turn: it takes a pause for the end, and does not hear the rest.

    `ends` gets the time of day at which each answer ended.
    """
    gaps = []
    room.device_finishes(0)
    for answer in answers:
        ended = room.say(answer)[1]
        if ends is not None:
            ends.append(time.time() - (room.now - ended))
        with contextlib.suppress(*([TimeoutError] if may_miss else [])):
            gaps.append(room.device_starts(ended) - ended)
            room.device_finishes(ended)
    return gaps


def one_readers_sentences(speech: Path) -> list[Recording]:
    """Over again, as the device would take another's voice for a visitor's."""
    clips = [clip for clip in recordings(speech / "voices") if clip.text and 2 * RATE < len(clip.trimmed()) < 9 * RATE]
    [(reader, _)] = Counter(clip.path.name.partition("-")[0] for clip in clips).most_common(1)
    return list(islice(cycle(clip for clip in clips if clip.path.name.startswith(f"{reader}-")), _TURNS))


def _patient_turns(report: Any) -> list[list[str]]:
    turns = (turn for question in report["questions"] for turn in question["turns"] if turn["speaker"] == "patient")
    return [re.findall(r"[\w']+", turn["text"].lower()) for turn in turns]


def _holds_both_halves(turn: list[str], said: str) -> bool:
    words = said.split()
    ends = (words[: len(words) // 3], words[-len(words) // 3 :])
    return all(sum(word in turn for word in end) >= len(end) / 2 for end in ends)


def spread(seconds: Sequence[float]) -> str:
    return f"median {np.median(seconds):.2f} s, 90th percentile {np.quantile(seconds, 0.9):.2f} s"
