"""A bad line on loopback: it passes UDP packets on late, or not at all."""

import asyncio
import random
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeAlias

Address: TypeAlias = tuple[str, int]


class _Port(asyncio.DatagramProtocol):
    def __init__(self, on_packet: Callable[[bytes, Address], None]) -> None:
        self._on_packet = on_packet

    def datagram_received(self, data: bytes, addr: Any) -> None:
        self._on_packet(data, addr)


class Relay:
    """What comes to its `port` goes on to `target`. `loss` and `delay` hold each way, and may change at any time."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loss = self.delay = 0.0
        self.port = self.target = 0
        self._loop, self._random = loop, random.Random(0)
        self._backs: dict[Address, asyncio.Task[asyncio.DatagramTransport]] = {}

    async def open(self) -> None:
        self._front = await self._bind(self._forth)
        self.port = self._front.get_extra_info("sockname")[1]

    async def close(self) -> None:
        for transport in (self._front, *await asyncio.gather(*self._backs.values())):
            transport.close()

    async def _bind(self, on_packet: Callable[[bytes, Address], None]) -> asyncio.DatagramTransport:
        return (await self._loop.create_datagram_endpoint(partial(_Port, on_packet), ("127.0.0.1", 0)))[0]

    def _forth(self, packet: bytes, sender: Address) -> None:
        """Each sender gets a port of its own, as behind a router."""
        if sender not in self._backs:
            self._backs[sender] = self._loop.create_task(
                self._bind(lambda reply, _: self._pass(self._front, reply, sender))
            )
        self._backs[sender].add_done_callback(
            lambda back: self._pass(back.result(), packet, ("127.0.0.1", self.target))
        )

    def _pass(self, transport: asyncio.DatagramTransport, packet: bytes, to: Address) -> None:
        if self._random.random() >= self.loss:
            self._loop.call_later(self.delay, transport.sendto, packet, to)


@contextmanager
def relay() -> Iterator[Relay]:
    loop = asyncio.new_event_loop()
    thread, line = threading.Thread(target=loop.run_forever), Relay(loop)
    loop.run_until_complete(line.open())
    thread.start()
    try:
        yield line
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.run_until_complete(line.close())
        loop.close()
