"""A GPIO chip in place of the kernel's. The rest of gpiod is the real library."""

import contextlib
import errno
import os
from types import SimpleNamespace

import gpiod
from gpiod.line import Bias, Direction, Edge, Value


class Pin:
    """It stands for its line's request too. `levels` holds what an output was set to."""

    def __init__(self, offset):
        self.offsets, self.levels = [offset], []
        self.grounded, self.broken, self.consumer = False, False, None
        self._edges = []

    def request(self, settings, consumer):
        if self.consumer:
            raise OSError(errno.EBUSY, os.strerror(errno.EBUSY))
        if settings.direction is Direction.INPUT:
            assert (settings.bias, settings.edge_detection) == (Bias.PULL_UP, Edge.BOTH)
            assert settings.debounce_period
        self.consumer, self._settings, self.fd = consumer, settings, os.eventfd(0)
        return self

    def ground(self, grounded):
        self.grounded = grounded
        if self.consumer == "bedside":
            kinds = gpiod.EdgeEvent.Type
            kind = kinds.RISING_EDGE if self.get_value(self.offsets[0]) is Value.ACTIVE else kinds.FALLING_EDGE
            self._edges.append(gpiod.EdgeEvent(kind.value, 0, self.offsets[0], 0, 0))
            os.eventfd_write(self.fd, 1)

    def get_value(self, offset):
        return Value.ACTIVE if self.grounded == self._settings.active_low else Value.INACTIVE

    def set_value(self, offset, value):
        assert self._settings.direction is Direction.OUTPUT
        self.levels.append(value is Value.ACTIVE)

    def read_edge_events(self):
        os.eventfd_read(self.fd)
        edges, self._edges = self._edges, []
        if self.broken:
            raise OSError(errno.ENODEV, os.strerror(errno.ENODEV))
        return edges

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.consumer = None
        os.close(self.fd)


def fit_chip(monkeypatch, folder):
    """Gives a Pi's pins, by number."""
    pins = [Pin(offset) for offset in range(28)]

    def line_info(offset):
        consumer = pins[offset].consumer
        return SimpleNamespace(name=f"GPIO{offset}", used=bool(consumer), consumer=consumer)

    def request_lines(path, config, consumer):
        [(offset, settings)] = config.items()
        return pins[offset].request(settings, consumer)

    chip = SimpleNamespace(get_info=lambda: SimpleNamespace(num_lines=len(pins)), get_line_info=line_info)
    (folder / "gpiochip0").touch()
    monkeypatch.setattr("appliance.app.gpio.lines._DEVICES", folder)
    monkeypatch.setattr(gpiod, "Chip", lambda path: contextlib.nullcontext(chip))
    monkeypatch.setattr(gpiod, "request_lines", request_lines)
    return pins
