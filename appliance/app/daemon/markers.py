"""Files that a technician with no shell puts on the card, to have the next start run the doctor or a test alert."""

import asyncio
import contextlib
import sys
from datetime import datetime
from pathlib import Path

from appliance.alerts.paging import ESCALATE_SECONDS
from appliance.alerts.service import Alerts
from appliance.app.daemon.config import Config
from appliance.card.files import entries
from appliance.domain.alert import AlertKind, AlertState, Severity
from appliance.domain.writing import replace_file
from appliance.records.store.folder import RESULTS, TO_CARD

DOCTOR, TEST_ALERT = "doctor", "test-alert"

_DOCTOR_SECONDS = 300.0
_ACKNOWLEDGE_SECONDS = ESCALATE_SECONDS - 5  # So that each caregiver is called once.


def take(config: Config, marker: str) -> bool:
    """Whether the marker is there and has not been run. From now on it has been, even if running it kills us.

    Only root can delete it from a boot partition, so a note tells systemd/card-mirror which file is done with.
    """
    files = [path for path in entries(config.card) if _is_named(path, marker)] if config.card else []
    note = config.data / TO_CARD / f".done-{marker}"
    done = "".join(f"{path.stat().st_mtime_ns} {path.name}\n" for path in files)
    if not files:
        note.unlink(missing_ok=True)
    if not files or (note.exists() and note.read_text("utf-8") == done):
        return False
    _write(note, done)
    with contextlib.suppress(OSError):
        for path in files:
            path.unlink()
        note.unlink()
    return True


def keep_result(config: Config, name: str, now: datetime, lines: list[str]) -> None:
    """So that a later start, which writes STATUS.txt again, does not lose it before it has been read."""
    _write(config.data / RESULTS / f"{name}.txt", "\n".join([f"{name}, {now:%Y-%m-%d %H:%M}:", *lines, ""]))


def results(config: Config) -> list[str]:
    paths = sorted((config.data / RESULTS).glob("*.txt"))
    return [line for path in paths for line in ["", *path.read_text("utf-8", "replace").splitlines()]]


async def run_doctor(config: Config, now: datetime) -> list[str]:
    """In a process of its own: the parts that it tries may be just those that crash or hang."""
    quiet = config.settings.quiet_hours and config.settings.quiet_hours.hold_at(now.time())
    options = ["--card", str(config.card), "--data", str(config.data), *(["--silent"] if quiet else [])]
    command = [sys.executable, "-P", "-m", "appliance", "doctor", *options]
    doctor = await asyncio.create_subprocess_exec(
        *command, stdin=asyncio.subprocess.DEVNULL, stdout=asyncio.subprocess.PIPE
    )
    assert doctor.stdout
    lines = ["These are quiet hours, so no sound was played."] if quiet else []
    try:
        async with asyncio.timeout(_DOCTOR_SECONDS):
            async for line in doctor.stdout:
                lines.append(line.decode(errors="replace").rstrip())
            if await doctor.wait() not in (0, 1):
                lines.append("FAIL  The next check crashed. Install Bedside again.")
    except TimeoutError:
        lines.append("FAIL  The next check hung. Check the sound card's cable, and the power supply.")
    finally:
        with contextlib.suppress(ProcessLookupError):
            doctor.kill()
        await doctor.wait()
    return lines


async def run_test_alert(config: Config, alerts: Alerts) -> list[str]:
    """Through the daemon's own manager, which keeps trying while the network comes up."""
    if not config.settings.can_call_out:
        return ["FAIL  No caregiver or broker is set up. Add [[caregivers]] to bedside.toml."]
    manager = alerts.manager
    active = await manager.call(AlertKind.TEST, Severity.EMERGENCY)
    paging = active.paging
    assert paging
    try:
        with contextlib.suppress(TimeoutError):
            seconds = _ACKNOWLEDGE_SECONDS * max(1, len(manager.caregivers))
            await asyncio.wait_for(manager.until(lambda: not active.alert.open), seconds)
        acknowledged = active.alert.state is AlertState.ACKNOWLEDGED
    finally:
        await manager.close(active, AlertState.RESOLVED)
    lines = [
        f"ok    Sent to {caregiver.name}"
        for caregiver in manager.caregivers
        if any(push in paging.reached for push in caregiver.pushes)
    ]
    if manager.broker and not paging.broker_failed:
        lines.append("ok    Sent to the broker")
    if acknowledged:
        return [*lines, f"ok    Acknowledged by {active.alert.by or 'someone'}"]
    if lines:
        return [*lines, "FAIL  Nobody acknowledged it. Check that the phone shows it, and tap its button."]
    return ["FAIL  It could not be sent. Put a file named doctor.txt on the card to learn why."]


def _is_named(path: Path, marker: str) -> bool:
    """Notepad and TextEdit add endings of their own, which they may hide."""
    name = path.name.lower().partition(".")[0]
    return "".join(filter(str.isalpha, name)) == marker.replace("-", "") and path.is_file()


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    replace_file(path, text.encode(errors="replace"))
