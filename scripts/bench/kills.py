"""`bedside chat`, answered as fast as it asks and killed at random moments. With no models, it is mostly storing."""

import contextlib
import json
import os
import random
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import apsw

from appliance.records.store.backups import is_sound
from bench.subject import BEDSIDE, write_card

_QUESTIONS = 60


def kills() -> Iterator[tuple[str, str]]:
    tally = kill_often(100)
    moments = ", ".join(f"{tally[moment]} {moment}" for moment in ("starting", "in a turn", "at the report"))
    yield "100 kill -9", moments
    yield "Damaged databases", str(tally["damaged"])
    yield "Answers missing that had been replied to", f"{tally['missing']} of {tally['replied to']}"
    yield "Starts that did not resume where it stood", str(tally["not resumed"])
    yield "Interviews with no complete report", f"{tally['unreported']} of {tally['interviews']}"


def kill_often(times: int) -> Counter[str]:
    tally, dice = Counter[str](), random.Random(0)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        questions = [
            {"text": f"How many on day {n}?", "type": "number", "min": 0, "max": 99} for n in range(_QUESTIONS)
        ]
        write_card(folder / "card", questions)
        _, (start, *_, last_turn, end), _ = _chat(folder, None, from_question=None)
        replied: set[tuple[int, int]] = set()
        killed = True
        while killed or tally["kills"] < times:
            stored = _answers(folder)
            interview, question = divmod(len(stored), _QUESTIONS)
            # One kill in five comes during the start, and one in five near the end, where the reports are written.
            from_question, seconds = dice.choice(
                [(None, start), (_QUESTIONS - 1, end - last_turn), *[(question, (last_turn - start) / 3)] * 3]
            )
            asked, _, killed = _chat(
                folder, dice.uniform(0, seconds) if tally["kills"] < times else None, from_question
            )
            replied |= {(interview, number) for number in asked[:-1]}
            if killed:
                tally["kills"] += 1
                tally["starting" if not asked else "at the report" if asked[-1] >= _QUESTIONS - 1 else "in a turn"] += 1
            tally["not resumed"] += asked[:1] not in ([], [question])
            tally["damaged"] += not all(is_sound(path) for path in _copy(folder).glob("*.db") if path.stat().st_size)
            tally["missing"] = max(tally["missing"], len(replied - _answers(folder)))
        reports = [json.loads(path.read_bytes()) for path in folder.glob("data/exports/*/conversation.json")]
        whole = [report for report in reports if [q["value"] for q in report["questions"]] == list(range(_QUESTIONS))]
        interviews = len(_answers(folder)) // _QUESTIONS
    return tally + Counter(
        {"replied to": len(replied), "interviews": interviews, "unreported": interviews - len(whole)}
    )


def _chat(folder: Path, seconds: float | None, from_question: int | None) -> tuple[list[int], list[float], bool]:
    """Kills it so many seconds after a question, or after its launch. Returns what it asked, when, and if it died."""
    places = ["--card", str(folder / "card"), "--data", str(folder / "data")]
    launched, asked, moments = time.monotonic(), [], []
    with (
        contextlib.suppress(BrokenPipeError),
        subprocess.Popen(
            [*BEDSIDE, "chat", "--form", "bench", "--json", *places],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
            env=os.environ | {"BEDSIDE_MODELS": str(folder / "none")},
        ) as chat,
    ):
        killer = threading.Timer(seconds, chat.kill) if seconds is not None else None
        if killer and from_question is None:
            killer.start()
        for line in chat.stdout or ():
            said = json.loads(line)
            asked.append(_QUESTIONS if said["done"] else int(said["question"][1:]) - 1)
            moments.append(time.monotonic() - launched)
            if killer and asked[-1] == from_question:
                killer.start()
            if not said["done"]:
                print(asked[-1], file=chat.stdin, flush=True)
    assert chat.returncode in (0, -signal.SIGKILL)
    return asked, moments, bool(chat.returncode)


def _copy(folder: Path) -> Path:
    """Opening the database mends its log, and that must be left to the next start."""
    shutil.rmtree(folder / "copy", ignore_errors=True)
    return Path(shutil.copytree(folder / "data", folder / "copy", ignore=shutil.ignore_patterns("exports")))


def _answers(folder: Path) -> set[tuple[int, int]]:
    """The interview and question of each right answer. The answer to each question is its number."""
    query = """
        SELECT interviews.rowid - 1, key FROM interviews, json_each(progress, '$.outcomes')
        WHERE value ->> 'status' = 'answered' AND value ->> 'value' = key"""
    with contextlib.closing(apsw.Connection(str(_copy(folder) / "bedside.db"))) as db:
        return {(int(str(interview)), int(str(question))) for interview, question in db.execute(query)}
