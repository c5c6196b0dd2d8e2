"""A program under measurement, running in a studio with a new patient."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.studio import Studio

BEDSIDE = [sys.executable, "-P", "-m", "appliance"]


@dataclass
class Subject:
    process: subprocess.Popen[bytes]
    folder: Path

    def pids(self) -> list[int]:
        children = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        return [self.process.pid, *(int(pid) for path in children for pid in path.read_text().split())]

    def megabytes(self, measure: str) -> float:
        """`measure` is VmRSS for now, or VmHWM for the peak."""
        statuses = (Path(f"/proc/{pid}/status").read_text() for pid in self.pids())
        return sum(int(status.partition(f"{measure}:")[2].split()[0]) for status in statuses) / 1024

    def cpu_seconds(self) -> float:
        stats = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in self.pids())
        return sum(int(fields[11]) + int(fields[12]) for fields in stats) / os.sysconf("SC_CLK_TCK")

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait(30)

    def report(self) -> Any:
        """Stops Bedside, which then writes it."""
        self.stop()
        [path] = self.folder.glob("data/exports/*/conversation.json")
        return json.loads(path.read_text("utf-8"))


def write_card(folder: Path, questions: list[Any], settings: str = "") -> Path:
    """A card with the compact models and one form, `bench`."""
    (folder / "forms").mkdir(parents=True)
    (folder / "bedside.toml").write_text(f'[models]\nprofile = "compact"\n{settings}')
    (folder / "forms" / "bench.json").write_text(json.dumps({"questions": questions}))
    return folder


@contextmanager
def bedside(
    room: Studio, questions: list[Any], settings: str = "", *, asks: bool = True, under: Sequence[str] = ()
) -> Iterator[Subject]:
    """It starts on the questions, if there are any and it `asks`. `under` is a command that runs it."""
    asks = asks and bool(questions)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        card = write_card(folder / "card", questions, settings)
        command = [
            *under,
            *BEDSIDE,
            "run",
            *(["--form", "bench"] if asks else []),
            "--card",
            str(card),
            "--data",
            str(folder / "data"),
        ]
        with _running(command, room, folder, speaks=asks) as subject:
            yield subject


@contextmanager
def stock(room: Studio) -> Iterator[Subject]:
    with _running([sys.executable, "-P", "-m", "bench.stock"], room, Path()) as subject:
        yield subject


@contextmanager
def _running(command: list[str], room: Studio, folder: Path, *, speaks: bool = True) -> Iterator[Subject]:
    subject = Subject(subprocess.Popen(command, env=room.environment, stdout=subprocess.DEVNULL), folder)
    try:
        if speaks:
            room.device_starts(room.now, 300)
        yield subject
    finally:
        subject.stop()
