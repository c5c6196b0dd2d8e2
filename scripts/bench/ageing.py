"""Whether `bedside chat`, with the real text models, slows or swells with use."""

import contextlib
import itertools
import json
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import apsw

from bench.subject import BEDSIDE, Subject, write_card

_TURNS, _WARM_UP, _HUNDRED = 2000, 300, 100
_DAYS, _FACTS_A_DAY, _EXCHANGES_A_DAY = 365, 3, 30
_QUESTIONS = [{"text": f"How many on day {day}?", "type": "number"} for day in range(8)]
# Forty turns: three interviews, and talk that makes facts, recalls them and wakes the LLM.
_ROUND = (
    *(["Let's do my questions.", *map(str, range(8))] * 3),
    *("What time is it?", "My friend {n} lives in Hull.", "Where does my friend live?", "Thank you.", "Hello."),
    *("Did I take my tablets?", "What day is it?", "I feel lonely.", "Who are you?", "What's on today?"),
    *("Tell me a joke.", "What do you know about me?", "Goodbye."),
)


def long_run() -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as name, _chat(_with_card(Path(name))) as chat:
        times, lines = [], _lines()
        for turn in range(_TURNS):
            times.append(_turn(chat, next(lines)))
            if turn == _WARM_UP:
                warm = chat.megabytes("VmRSS")
        last = chat.megabytes("VmRSS")
    yield "Memory after 300 turns, and after 2,000", f"{warm:.0f} MB, {last:.0f} MB: {last / warm - 1:+.1%}"
    first, final = (statistics.median(part) * 1000 for part in (times[:_HUNDRED], times[-_HUNDRED:]))
    yield "Median turn of the first hundred, and the last", f"{first:.1f} ms, {final:.1f} ms"


def years() -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as name:
        seed = _with_card(Path(name, "seed"))
        with _chat(seed) as chat:
            for line in itertools.islice(_lines(), len(_ROUND)):
                _turn(chat, line)
        folders = {count: _aged(seed, count) for count in (0, 1, 10)}
        starts, turns = ({count: list[float]() for count in folders} for _ in range(2))
        for count in [*folders] * 3:  # In turn, so that a slow spell of the machine falls on all alike.
            with _chat(folders[count]) as chat:
                starts[count].append(_turn(chat, "Hello."))
                _turn(chat, "I used to keep hens.")  # Waits for the LLM to load.
                turns[count] += [_turn(chat, line) for line in itertools.islice(_lines(), 2 * len(_ROUND))]
        for count, folder in folders.items():
            size = (folder / "data" / "bedside.db").stat().st_size / 1e6
            median, mean = (average(turns[count]) * 1000 for average in (statistics.median, statistics.mean))
            times = f"median {median:.1f} ms, mean {mean:.0f}"
            yield (
                f"With {count} years of data, {size:.0f} MB",
                f"start {statistics.median(starts[count]):.2f} s; turn {times}",
            )


def _aged(seed: Path, count: int) -> Path:
    """Copies one day's interview, facts and talk into each earlier day, with nothing deleted by age."""
    folder = Path(shutil.copytree(seed, seed.with_name(f"{count}-years")))
    days = "WITH RECURSIVE d(n) AS (SELECT 1 WHERE :days UNION ALL SELECT n + 1 FROM d WHERE n < :days * {})"
    first, earlier = "(SELECT id FROM interviews WHERE rowid = 1)", "strftime('%FT%T+00:00', 'now', -n || ' days')"
    script = f"""
        {days.format(1)} INSERT INTO interviews SELECT 'old' || n, patient_id, patient_name, language, form_id, form,
            progress, {earlier}, {earlier} FROM d, interviews WHERE id = {first} ORDER BY n DESC;
        {days.format(1)} INSERT INTO utterances SELECT n || id, patient_id, {earlier}, words, voice, NULL, NULL
            FROM d, utterances;
        {days.format(1)} INSERT INTO turns SELECT 'old' || n, number, content, n || utterance_id FROM d, turns
            WHERE interview_id = {first};
        {days.format(1)} INSERT INTO traces SELECT 'old' || n, number, content, n || utterance_id FROM d, traces
            WHERE interview_id = {first};
        {days.format(_EXCHANGES_A_DAY)} INSERT INTO exchanges (patient_id, at, utterance_id, reply, trace)
            SELECT patient_id, at, utterance_id, reply, trace FROM d, exchanges WHERE id = 5;
        {days.format(_FACTS_A_DAY)} INSERT INTO facts (patient_id, text, quote, learned_at, key)
            SELECT patient_id, 'My raffle ticket was ' || hex(n), '', learned_at, n FROM d, facts WHERE id = 1;
        INSERT OR IGNORE INTO vectors SELECT id, facts.patient_id, embedder, vector FROM facts, vectors
            WHERE fact_id = 1"""
    with contextlib.closing(apsw.Connection(str(folder / "data" / "bedside.db"))) as db, db:
        db.execute(script, {"days": count * _DAYS})
    return folder


def _with_card(folder: Path) -> Path:
    write_card(folder / "card", _QUESTIONS)
    return folder


def _lines() -> Iterator[str]:
    names = ("".join(letters).title() for letters in itertools.product("bdfgklmnpr", "aeiou", "lmnrs", "ao"))
    return (line.format(n=name) for name in names for line in _ROUND)


@contextlib.contextmanager
def _chat(folder: Path) -> Iterator[Subject]:
    command = [*BEDSIDE, "chat", "--json", "--card", str(folder / "card"), "--data", str(folder / "data")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        yield Subject(process, folder)


def _turn(chat: Subject, line: str) -> float:
    assert chat.process.stdin and chat.process.stdout
    began = time.perf_counter()
    chat.process.stdin.write(f"{line}\n".encode())
    chat.process.stdin.flush()
    assert json.loads(chat.process.stdout.readline())["reply"]
    return time.perf_counter() - began
