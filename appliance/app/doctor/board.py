"""Storage, power, pins and the clock."""

import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from appliance.app.daemon.config import Config
from appliance.app.doctor.finding import Finding, fail, ok, warn
from appliance.app.gpio.lines import CONSUMER, user_of
from appliance.domain import clock
from appliance.domain.errors import BedsideError
from appliance.records.store import backups
from appliance.records.store.folder import RECORDS, prepare

_FULL_MB, _LOW_MB = 100, 1000
_HOT_DEGREES = 80
_SENSORS = Path("/sys/class/hwmon")


def check_storage(config: Config) -> Iterator[Finding]:
    data = config.data
    prepare(data)
    free = shutil.disk_usage(data).free // 1_000_000
    text, cure = f"{free} MB free in {data}", "Lower the limits in [storage], or move to a larger card"
    yield ok("Storage", text) if free >= _LOW_MB else (warn if free >= _FULL_MB else fail)("Storage", text, cure)
    if backups.need_recovery(data):
        yield fail("Records", "They are damaged", "Restart the device, or run `bedside restore`")
    else:
        yield ok("Records", "They are sound" if (data / RECORDS).exists() else "There are none yet")
    if newest := backups.backups(data)[-1:]:
        if backups.is_sound(newest[0]):
            yield ok("Backups", f"The last is {newest[0].name}")
        else:
            yield fail("Backups", f"{newest[0]} is damaged", "Move the patient to a new card, with `bedside backup`")
    if any((data / backups.DAMAGED).glob("*")):
        cure = "If it happens again, replace the card and the power supply"
        yield warn("Storage", f"Files that were once damaged are kept in {data / backups.DAMAGED}", cure)


def check_board(config: Config) -> Iterator[Finding]:
    for sensor in sorted(_SENSORS.glob("*")):
        name = _read(sensor / "name")
        if name == "rpi_volt" and _read(sensor / "in0_lcrit_alarm") == "1":
            yield fail("Power", "The voltage is too low, which damages cards", "Use the board's own power supply")
        if name == "cpu_thermal" and (degrees := int(_read(sensor / "temp1_input") or 0) // 1000) >= _HOT_DEGREES:
            yield warn(
                "Heat", f"The processor is at {degrees} C, and slows itself", "Fit a cooler, and uncover the case"
            )
    for part, line in config.settings.gpio.lines.items() if config.settings.gpio else ():
        yield _pin(part, line)


def _pin(part: str, line: str) -> Finding:
    """When the card asks for the doctor, the daemon holds the lines, and has its own report of them."""
    try:
        chip, user = user_of(line)
    except BedsideError as error:
        return fail("Pins", f"The {part} does not work. {error.cause}", error.cure)
    if user not in (None, CONSUMER):
        return fail(
            "Pins", f"The {part} does not work, as {user} has {line}", "Move it to another pin, and correct [gpio]"
        )
    return ok("Pins", f"The {part} is on {line} of {chip}")


def check_clock(config: Config) -> Iterator[Finding]:
    now = time.strftime("%Y-%m-%d %H:%M %Z")
    if clock.has_network_time():
        yield ok("Clock", f"It is {now}, by network time")
    elif clock.has_battery_clock():
        yield ok("Clock", f"It is {now}, by the battery clock")
    else:
        held = bool(config.settings.medicines) or any(appointment.medicine for appointment in config.settings.schedule)
        cause = f"Nothing confirms that it is {now}{', so medicine reminders are held' if held else ''}"
        yield (fail if held else warn)("Clock", cause, "Connect the device to the internet, or fit a battery clock")


def _read(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""
