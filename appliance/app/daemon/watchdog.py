"""systemd's notify protocol, and a watchdog that is fed only once the listener has shown that it is alive."""

import asyncio
import contextlib
import logging
import os
import socket
from collections.abc import Awaitable, Callable, Iterator

from appliance.alerts.health import DeviceHealth

log = logging.getLogger(__name__)

_FEEDS_IN_A_TIME_OUT = 6
_LONGEST_START_SECONDS = 900.0


def is_supervised() -> bool:
    return bool(os.environ.get("NOTIFY_SOCKET"))


def notify(message: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sender:
            sender.sendto(message.encode(), socket.MSG_DONTWAIT, "\0" + address[1:] if address[0] == "@" else address)


class Watchdog:
    """It is fed from the event loop, so a blocked loop starves it too."""

    def __init__(self, health: DeviceHealth) -> None:
        self._health = health
        self._probe: Callable[[], Awaitable[object]] | None = None
        self._answer: asyncio.Future[object] | None = None

    @contextlib.contextmanager
    def watching(self, probe: Callable[[], Awaitable[object]]) -> Iterator[None]:
        self._probe = probe
        try:
            yield
        finally:
            self._probe = None
            if self._answer:
                self._answer.cancel()

    async def run(self) -> None:
        if not (microseconds := int(os.environ.get("WATCHDOG_USEC") or 0)):
            return
        interval, clock = microseconds / 1e6 / _FEEDS_IN_A_TIME_OUT, asyncio.get_running_loop().time
        watched = clock()
        while True:
            if self._probe:
                self._answer = asyncio.ensure_future(self._probe())
                if (await asyncio.wait([self._answer], timeout=interval * _FEEDS_IN_A_TIME_OUT / 2))[1]:
                    log.error("The listener has hung. Unless it recovers, systemd will restart Bedside.")
                    await asyncio.wait([self._answer])
                watched = clock()
            # With no microphone, each failed try is reported. A start that reports nothing at all has hung.
            if clock() - max(watched, self._health.last_report) < _LONGEST_START_SECONDS:
                notify("WATCHDOG=1")
            await asyncio.sleep(interval)
