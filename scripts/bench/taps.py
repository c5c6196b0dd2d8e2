"""How soon "I can't come" reaches the next caregiver, through a real ntfy and across kills of the real daemon."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx

from bench.broker import free_port, wait_for_port
from bench.studio import Studio
from bench.subject import BEDSIDE, write_card

NAMES = ("anna", "ben", "cleo", "dora")
CASES = ("while it runs", "after a restart", "tapped while it was down, from the start of the process")
_RUNS = 3


def taps() -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        runs = [passing_on(Path(folder, str(run)))[0] for run in range(_RUNS)]
    for case, seconds in zip(CASES, zip(*runs, strict=True), strict=True):
        yield f'"I can\'t come" {case}, slowest', f"{max(seconds):.2f} s"


def passing_on(folder: Path) -> tuple[list[float], list[int]]:
    """The seconds in each of the `CASES`, and how often each caregiver was called. The daemon has no microphone."""
    with ntfy_server(folder) as address, httpx.Client() as phones:

        def calls_to(name: str) -> list[Any]:
            posts = map(json.loads, phones.get(f"http://{address}/{name}/json?poll=1").text.splitlines())
            return [post for post in posts if "needs help" in post["title"]]

        def until_called(name: str, times: int = 1) -> float:
            Studio.wait_until(lambda: len(calls_to(name)) >= times, 60)
            return time.monotonic()

        def decline(name: str) -> float:
            _, button = calls_to(name)[0]["actions"]
            tapped = time.monotonic()
            phones.post(button["url"], content=button["body"]).raise_for_status()
            return tapped

        caregivers = "".join(f'[[caregivers]]\nname = "{name}"\npush = "ntfy://{address}/{name}"\n' for name in NAMES)
        write_card(folder / "card", [], f'[audio]\nmicrophone = "no such card"\n{caregivers}')
        with _until_killed("chat", folder) as chat:
            print("Help, I've fallen!", file=chat.stdin, flush=True)
            until_called("anna")
            seconds = [-decline("anna") + until_called("ben")]
        with _until_killed("run", folder):
            until_called("ben", 2)
            seconds.append(-decline("ben") + until_called("cleo"))
        started = decline("cleo")
        with _until_killed("run", folder):
            seconds.append(until_called("dora") - started)
        return seconds, [len(calls_to(name)) for name in NAMES]


@contextmanager
def ntfy_server(folder: Path) -> Iterator[str]:
    """Its host and port, on loopback. It takes files, and any number of requests."""
    port, config = free_port(), folder / "ntfy.yml"
    folder.mkdir(exist_ok=True)
    config.write_text(
        f"listen-http: 127.0.0.1:{port}\nbase-url: http://127.0.0.1:{port}\nattachment-cache-dir: {folder}/files\n"
        "visitor-request-limit-exempt-hosts: 127.0.0.1\nlog-level: warn\n"
    )
    with subprocess.Popen(["ntfy", "serve", "-c", config]) as server:
        try:
            wait_for_port(port)
            yield f"127.0.0.1:{port}"
        finally:
            server.terminate()


@contextmanager
def _until_killed(command: str, folder: Path) -> Iterator[subprocess.Popen[str]]:
    environment = os.environ | {"BEDSIDE_FETCH_MODELS": "", "BEDSIDE_MODELS": str(folder / "none")}
    arguments = [*BEDSIDE, command, "--card", str(folder / "card"), "--data", str(folder / "data")]
    with subprocess.Popen(
        arguments, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env=environment, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()
