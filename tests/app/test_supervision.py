"""The real daemon under a stand-in for systemd, and the units under systemd's own checks."""

import contextlib
import re
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from bench.studio import studio
from bench.subject import write_card

UNITS = Path(__file__).parents[2] / "systemd"
# The daemon as it is, but for a hook that hangs its listening thread once a file exists.
HANGING = """
import os, time
from appliance.sound.audio.hearing import Hearing
from appliance.app.cli.main import main
push = Hearing.push
Hearing.push = lambda *given: time.sleep(30) if os.path.exists(os.environ["HANG"]) else push(*given)
main()
"""
TIME_OUT = 6


@pytest.mark.slow
def test_the_watchdog_is_fed_with_no_microphone_and_starves_when_the_listener_hangs(tmp_path):
    def told(seconds, until=None):
        deadline, messages = time.monotonic() + seconds, []
        while time.monotonic() < deadline and until not in messages:
            with contextlib.suppress(TimeoutError):
                messages.append(systemd.recv(100).decode())
        return messages

    card = write_card(tmp_path / "card", ["A?"], '[[caregivers]]\nname = "Anna"')
    with studio(echo=False) as room, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(tmp_path / "notify"))
        systemd.settimeout(0.1)
        hooks = {"NOTIFY_SOCKET": tmp_path / "notify", "WATCHDOG_USEC": f"{TIME_OUT}000000", "HANG": tmp_path / "hang"}
        command = [sys.executable, "-c", HANGING, "run", "--card", card, "--data", tmp_path / "data"]
        with subprocess.Popen(command, env=room.environment | hooks) as daemon:
            try:
                assert told(120, "STATUS=Listening")[0] == "READY=1"
                assert "Forms" in (card / "STATUS.txt").read_text()
                room.unplug()
                assert "STATUS=Not listening" in told(30, "STATUS=Not listening")
                assert "WATCHDOG=1" in told(TIME_OUT, "WATCHDOG=1")
                room.plug_in()
                assert "STATUS=Listening" in told(60, "STATUS=Listening")
                assert "WATCHDOG=1" in told(TIME_OUT, "WATCHDOG=1")
                (tmp_path / "hang").touch()
                told(2)
                assert "WATCHDOG=1" not in told(TIME_OUT)
                assert daemon.poll() is None
            finally:
                daemon.kill()


def test_the_units_verify_and_the_sandbox_scores():
    def analyse(*arguments):
        return subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True)

    verified = analyse("verify", *UNITS.glob("*.service"), *UNITS.glob("*.path"))
    assert (verified.returncode, verified.stdout + verified.stderr) == (0, "")
    exposure = re.search(
        r"level for \S+: ([\d.]+)", analyse("security", "--offline=yes", UNITS / "bedside.service").stdout
    )
    assert float(exposure[1]) <= 3.0
