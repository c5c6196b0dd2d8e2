"""The real `bedside run`, killed and started again after damage to its card or its data."""

import json
import os
import subprocess
from contextlib import contextmanager, suppress

import httpx
import pytest
from bench.broker import free_port
from bench.studio import Studio
from bench.subject import BEDSIDE, write_card

from tests.alerts.test_push import TAKEN, server_answering

pytestmark = pytest.mark.slow

DEAF = '[patient]\nname = "Zoë"\n[audio]\nmicrophone = "no such card"\n'


@contextmanager
def until_killed(command, folder, *, models=True):
    environment = os.environ | {"BEDSIDE_FETCH_MODELS": ""} | ({} if models else {"BEDSIDE_MODELS": str(folder / "no")})
    places = ["--card", folder / "card", "--data", folder / "data"]
    with subprocess.Popen([*BEDSIDE, command, *places], stdin=subprocess.PIPE, env=environment) as process:
        try:
            yield process
        finally:
            process.kill()


def test_an_emergency_outlasts_the_loss_of_both_the_settings_and_the_alerts_and_the_caregiver_is_told(tmp_path):
    def wait_for_pushes(*titles):
        def all_came():
            pushed = " ".join(json.loads(body)["title"] for _, _, body in requests if body)
            return all(title in pushed for title in titles)

        Studio.wait_until(all_came, 30)
        requests.clear()

    with server_answering(TAKEN) as (address, requests):
        card = write_card(
            tmp_path / "card", ["Well?"], f'{DEAF}[[caregivers]]\nname = "Anna"\npush = "ntfy://{address}/a"'
        )
        with until_killed("run", tmp_path, models=False):
            wait_for_pushes("cannot hear")
        with until_killed("chat", tmp_path, models=False) as chat:
            os.write(chat.stdin.fileno(), b"Help, I can't breathe\n")
            wait_for_pushes("Zoë needs help now")

        (card / "bedside.toml").write_bytes(b"")
        with until_killed("run", tmp_path, models=False):
            wait_for_pushes("Zoë needs help now", "settings cannot be read")

        (card / "bedside.toml").unlink()
        for path in (tmp_path / "data").glob("alerts.db*"):
            path.write_bytes(bytes(path.stat().st_size))
        with until_killed("run", tmp_path, models=False):
            wait_for_pushes("Zoë needs help now", "settings cannot be read", "a call may have been lost")


def test_with_only_a_care_page_it_shows_the_emergency_again(tmp_path):
    def calls():
        with suppress(httpx.TransportError):
            return [each["id"] for each in page.get("alerts").json()["alerts"] if each["severity"] == "emergency"]
        return None

    port = free_port()
    write_card(tmp_path / "card", ["How are you?"], f"{DEAF}[web]\nport = {port}")
    with httpx.Client(base_url=f"http://127.0.0.1:{port}/api/", timeout=60) as page:
        with until_killed("run", tmp_path):
            Studio.wait_until(lambda: calls() is not None, 60)
            interview = page.post("interviews", json={"form": "bench"}).json()["id"]
            page.post(f"interviews/{interview}/turns", json={"text": "Help, I can't breathe"}).raise_for_status()
            [raised] = calls()
        with until_killed("run", tmp_path):
            Studio.wait_until(lambda: calls() is not None, 60)
            assert calls() == [raised]
