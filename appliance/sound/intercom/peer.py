"""The process that speaks WebRTC for one intercom call. It has no sound but what the daemon writes to it.

It reads one JSON line with the offer, and writes one with the answer. Then `PACKET`s of samples go both ways. It exits
with 0 when the caller hangs up.
"""

import asyncio
import json
import os
import sys
from fractions import Fraction
from typing import Any

import aioice.ice
import av
import numpy as np
from aiortc import (
    MediaStreamTrack,
    RTCConfiguration,
    RTCIceServer,
    RTCPeerConnection,
    RTCRtpSender,
    RTCSessionDescription,
)
from aiortc.jitterbuffer import JitterFrame
from aiortc.mediastreams import MediaStreamError
from aiortc.rtp import RtpPacket

from appliance.domain.sound import RATE, Samples, silence
from appliance.sound.intercom.link import LONGEST_LINE, PACKET, PACKET_BYTES

_BITS_A_SECOND = 32_000
_SEQUENCE = 1 << 16
_MOST_OVERTAKING = 2
_CONCEALED_PACKETS, _FADE = 5, 0.6


class Reorderer:
    """In place of aiortc's jitter buffer, which holds all sound back for 0.3 s after each lost packet."""

    def __init__(self) -> None:
        self._next: int | None = None
        self._waiting: dict[int, JitterFrame] = {}

    def add(self, packet: RtpPacket, retransmitted: bool = False) -> tuple[bool, list[JitterFrame]]:
        first = packet.sequence_number if self._next is None else self._next
        if (ahead := (packet.sequence_number - first) % _SEQUENCE) < _SEQUENCE // 2:
            self._waiting[first + ahead] = JitterFrame(packet.payload, packet.timestamp)
        self._next = min(self._waiting) if len(self._waiting) > _MOST_OVERTAKING else first
        frames = []
        while self._next in self._waiting:
            frames.append(self._waiting.pop(self._next))
            self._next += 1
        return False, [frame for frame in frames if frame.data]


class _RoomTrack(MediaStreamTrack):
    """Encoded here, as aiortc would send stereo at 96 kbit/s, with nothing to mend a lost packet from."""

    kind = "audio"

    def __init__(self, packets: asyncio.Queue[bytes]) -> None:
        super().__init__()
        self._packets, self._samples_sent = packets, 0
        self._opus = av.CodecContext.create("libopus", "w")
        self._opus.format, self._opus.layout, self._opus.sample_rate = "flt", "mono", RATE
        self._opus.bit_rate, self._opus.time_base = _BITS_A_SECOND, Fraction(1, RATE)
        self._opus.options = {"application": "voip", "fec": "1", "packet_loss": "10", "compression_level": "5"}

    async def recv(self) -> "av.Packet[Any]":
        frame = av.AudioFrame.from_ndarray(np.frombuffer(await self._packets.get(), np.float32)[None], "flt", "mono")
        frame.sample_rate, frame.pts = RATE, self._samples_sent
        [packet] = self._opus.encode(frame)
        packet.pts, packet.time_base = self._samples_sent, Fraction(1, RATE)
        self._samples_sent += PACKET
        return packet


async def _answer(
    connection: RTCPeerConnection, offer: str, room: MediaStreamTrack, *, has_servers: bool
) -> MediaStreamTrack:
    """Returns the caller's track. With no server, the device only replies to the phone, so needs no address of it."""
    unwanted = ("a=end-of-candidates", "a=candidate:")
    lines = [
        line
        for line in offer.splitlines()
        if not line.startswith(unwanted) or (has_servers and ".local " not in line and "end-of" not in line)
    ]
    transceiver = connection.addTransceiver(room)
    codecs = RTCRtpSender.getCapabilities("audio").codecs
    transceiver.setCodecPreferences([codec for codec in codecs if codec.mimeType == "audio/opus"])
    vars(transceiver.receiver)["_RTCRtpReceiver__jitter_buffer"] = Reorderer()
    await connection.setRemoteDescription(RTCSessionDescription("\r\n".join([*lines, ""]), "offer"))
    await connection.setLocalDescription(await connection.createAnswer())
    if len(connection.getTransceivers()) > 1 or transceiver.currentDirection != "sendrecv":
        raise ValueError("it must be for sound alone, and both ways")
    return transceiver.receiver.track


async def _pass_on(track: MediaStreamTrack) -> None:
    """The sound before a lost packet stands in for it, fading."""
    resampler, pending, expected = av.AudioResampler("flt", "mono", RATE), silence(0), None
    last: Samples = np.zeros(PACKET, np.float32)
    while isinstance(frame := await track.recv(), av.AudioFrame) and frame.pts is not None:
        lost = 0 if expected is None else (frame.pts - expected) * RATE // (frame.sample_rate * PACKET)
        expected, frame.pts = frame.pts + frame.samples, None
        concealed = [last[:: (-1) ** count] * _FADE**count for count in range(1, 1 + min(lost, _CONCEALED_PACKETS))]
        pending = np.concatenate([pending, *concealed, *(each.to_ndarray()[0] for each in resampler.resample(frame))])
        last = np.concatenate([last, pending])[-PACKET:]
        whole = len(pending) // PACKET * PACKET
        _write(pending[:whole].astype(np.float32).tobytes())
        pending = pending[whole:]


async def _read_room(daemon: asyncio.StreamReader, packets: asyncio.Queue[bytes]) -> None:
    try:
        while True:
            packets.put_nowait(await daemon.readexactly(PACKET_BYTES))
    except asyncio.IncompleteReadError:
        os._exit(0)  # The daemon has gone.


def _write(content: bytes) -> None:
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()


async def _serve() -> None:
    daemon, packets = asyncio.StreamReader(LONGEST_LINE), asyncio.Queue[bytes]()
    await asyncio.get_running_loop().connect_read_pipe(lambda: asyncio.StreamReaderProtocol(daemon), sys.stdin)
    wanted = json.loads(await daemon.readline())
    if wanted["on_loopback"]:  # aioice takes every address but this.
        aioice.ice.get_host_addresses = lambda use_ipv4, use_ipv6: ["127.0.0.1"]
    # Given no list, aiortc would ask a public STUN server.
    connection = RTCPeerConnection(RTCConfiguration([RTCIceServer(**each) for each in wanted["servers"]]))
    reading = asyncio.create_task(_read_room(daemon, packets))
    try:
        track = await _answer(connection, wanted["offer"], _RoomTrack(packets), has_servers=bool(wanted["servers"]))
    except Exception as error:  # aiortc's parser raises all kinds.
        _write(f"{json.dumps({'refusal': str(error) or type(error).__name__})}\n".encode())
        return
    _write(f"{json.dumps({'answer': connection.localDescription.sdp})}\n".encode())
    try:
        await _pass_on(track)
    except MediaStreamError:
        reading.cancel()


if __name__ == "__main__":
    asyncio.new_event_loop().run_until_complete(_serve())
    os._exit(0)  # Nothing is left to tidy, and aiortc's decoder thread would be waited for.
