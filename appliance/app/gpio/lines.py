"""The kernel's GPIO lines, found by name, so that one code serves every Pi and Jetson."""

import asyncio
import contextlib
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

import gpiod
from gpiod.line import Bias, Direction, Edge, Value

from appliance.domain.errors import BedsideError

CONSUMER = "bedside"

_DEVICES = Path("/dev")
_BOUNCE = timedelta(milliseconds=20)
_CORRECT_IT = "Correct [gpio], as hardware/README.md shows"


def _find_line(name: str) -> tuple[str, int]:
    """The chip's path and the line's offset on it."""
    for path in sorted(map(str, _DEVICES.glob("gpiochip*"))):
        try:
            with gpiod.Chip(path) as chip:
                for offset in range(chip.get_info().num_lines):
                    if chip.get_line_info(offset).name == name:
                        return path, offset
        except OSError as error:
            raise BedsideError(f"Cannot open {path}: {error.strerror}", "Add this user to the gpio group") from error
    raise BedsideError(f"This board has no pin {name}", _CORRECT_IT)


def user_of(name: str) -> tuple[str, str | None]:
    """The chip's path, and who has the line, if anyone does."""
    path, offset = _find_line(name)
    with gpiod.Chip(path) as chip:
        info = chip.get_line_info(offset)
    return path, (info.consumer or "the kernel") if info.used else None


class Switch:
    """It closes to ground."""

    def __init__(self, request: gpiod.LineRequest) -> None:
        self._request = request

    @property
    def is_closed(self) -> bool:
        return self._request.get_value(self._request.offsets[0]) is Value.ACTIVE

    async def changes(self) -> list[bool]:
        """Waits for some, and says of each whether it closed. The kernel keeps them, so no short press is missed."""
        loop, readable = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(self._request.fd, readable.set)
        try:
            await readable.wait()
        finally:
            loop.remove_reader(self._request.fd)
        return [event.event_type is gpiod.EdgeEvent.Type.RISING_EDGE for event in self._request.read_edge_events()]


class Led:
    def __init__(self, request: gpiod.LineRequest) -> None:
        self._request = request

    def show(self, lit: bool) -> None:
        self._request.set_value(self._request.offsets[0], Value.ACTIVE if lit else Value.INACTIVE)


@contextlib.contextmanager
def open_switch(name: str) -> Iterator[Switch]:
    settings = gpiod.LineSettings(
        direction=Direction.INPUT, bias=Bias.PULL_UP, active_low=True, edge_detection=Edge.BOTH, debounce_period=_BOUNCE
    )
    with _request(name, settings) as request:
        yield Switch(request)


@contextlib.contextmanager
def open_led(name: str) -> Iterator[Led]:
    with _request(name, gpiod.LineSettings(direction=Direction.OUTPUT)) as request:
        led = Led(request)
        try:
            yield led
        finally:
            led.show(False)  # A released line may keep its level, and would go on saying "listening".


def _request(name: str, settings: gpiod.LineSettings) -> gpiod.LineRequest:
    path, offset = _find_line(name)
    try:
        return gpiod.request_lines(path, {offset: settings}, consumer=CONSUMER)
    except OSError as error:
        cure = f"If a driver or another program has it, choose another. {_CORRECT_IT}"
        raise BedsideError(f"Cannot use the pin {name}: {error.strerror}", cure) from error
