"""The daemon's end of the connection to a caller's phone.

WebRTC runs in a process of its own, for the length of one call. So it costs nothing between calls, and no crash in its
codecs can reach the listener.
"""

import asyncio
import contextlib
import json
import sys
from collections.abc import AsyncIterator, Mapping, Sequence

import numpy as np

from appliance.domain.errors import BedsideError
from appliance.domain.sound import RATE, Samples

PACKET = RATE // 50
PACKET_BYTES = 4 * PACKET
LONGEST_LINE = 1 << 20

_MOST_UNSENT_BYTES = 25 * PACKET_BYTES


class BadOfferError(BedsideError):
    pass


class Link:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self._process, self._to_peer, self._from_peer = process, process.stdin, process.stdout

    async def answer(self, offer: str, servers: Sequence[Mapping[str, str]], *, on_loopback: bool) -> str:
        """Both are SDP. `servers` are the only STUN and TURN servers that may be asked."""
        self._to_peer.write(
            f"{json.dumps({'offer': offer, 'servers': servers, 'on_loopback': on_loopback})}\n".encode()
        )
        reply = json.loads(await self._from_peer.readline())
        if "refusal" in reply:
            raise BadOfferError(f"That offer cannot be used ({reply['refusal']})", "Offer Opus sound, both ways")
        return str(reply["answer"])

    async def receive(self) -> Samples | None:
        """The next `PACKET` of the caller's sound, or None once they have hung up."""
        try:
            return np.frombuffer(await self._from_peer.readexactly(PACKET_BYTES), np.float32)
        except asyncio.IncompleteReadError:
            if status := await self._process.wait():
                raise BedsideError(f"WebRTC stopped with status {status}", "Call again") from None
            return None

    def send(self, samples: Samples) -> None:
        """It never waits: sound that would be late is dropped."""
        pipe = self._to_peer.transport
        if not pipe.is_closing() and pipe.get_write_buffer_size() < _MOST_UNSENT_BYTES:
            pipe.write(samples.tobytes())


@contextlib.asynccontextmanager
async def open_link() -> AsyncIterator[Link]:
    pipe, command = asyncio.subprocess.PIPE, (sys.executable, "-P", "-m", "appliance.sound.intercom.peer")
    process = await asyncio.create_subprocess_exec(
        *command, stdin=pipe, stdout=pipe, limit=LONGEST_LINE, start_new_session=True
    )
    try:
        yield Link(process)
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
        await process.communicate()
