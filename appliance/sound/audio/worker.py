"""The process that holds the sound card.

It sends one JSON message, on how the opening went. Then it sends each block that it hears, and gets one to play.
"""

import contextlib
import json
import os
import queue
import sys
import threading
import time
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

from appliance.domain.errors import BedsideError
from appliance.domain.sound import Samples
from appliance.sound.audio.choice import Card, choose, is_guess, uses_sound_server
from appliance.sound.audio.device import NoAudioDeviceError
from appliance.sound.audio.mixer import set_volume

_SOUND_DEVICES = Path("/dev/snd")
_CHECK_SECONDS = 0.5
_LONGEST_WAIT_SECONDS, _MOST_BLOCKS = 0.035, 500


class _Exchange:
    """Runs in the card's callback, which must not wait long for the daemon.

    A sound server keeps what is recorded meanwhile, so each stall would delay the microphone for good, and put the echo
    out of the canceller's reach. A block that comes late is dropped instead.
    """

    def __init__(self, connection: Connection) -> None:
        self._connection, self._owed, self._has_begun = connection, 0, False
        self._heard: queue.Queue[bytes] = queue.Queue(_MOST_BLOCKS)

    def begin(self) -> None:
        threading.Thread(target=self._send, daemon=True).start()
        self._has_begun = True

    def __call__(self, heard: Samples) -> Samples:
        with contextlib.suppress(EOFError, OSError, queue.Full):  # The daemon has gone, or hangs.
            while self._owed and self._connection.poll():
                self._receive()
            if self._has_begun:
                self._heard.put_nowait(heard.tobytes())
                self._owed += 1
            if self._owed == 1 and self._connection.poll(_LONGEST_WAIT_SECONDS):
                return self._receive()
        return np.zeros_like(heard)

    def _receive(self) -> Samples:
        self._owed -= 1
        return np.frombuffer(self._connection.recv_bytes(), np.float32)

    def _send(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                self._connection.send_bytes(self._heard.get())


def serve(connection: Connection, microphone: str | None, speaker: str | None, volume: int | None) -> None:
    """Returns when the card is lost, or a better one may have come."""
    try:
        from appliance.sound.audio import streams
    except OSError as error:
        raise NoAudioDeviceError("The PortAudio library is missing", "Run `apt install libportaudio2`") from error
    exchange = _Exchange(connection)

    known, cards = _capture_devices(), streams.cards()
    source, sink = choose(cards, microphone, speaker)
    warning = _set_volume(sink, volume) if volume or not uses_sound_server(sink, cards) else ""
    rate, running = streams.start(source, sink, exchange)
    description = f"Hearing through {source.name!r}, and speaking through {sink.name!r}"
    connection.send_bytes(json.dumps({"rate": rate, "description": description, "warning": warning}).encode())
    exchange.begin()
    wants_better = not microphone and is_guess(source, cards)
    while all(stream.active for stream in running) and not (wants_better and _capture_devices() - known):
        time.sleep(_CHECK_SECONDS)


def _set_volume(sink: Card, volume: int | None) -> str:
    try:
        set_volume(sink.mixer, volume)
    except BedsideError as error:
        return str(error)
    return ""


def _capture_devices() -> set[Path]:
    return {path for path in _SOUND_DEVICES.glob("pcmC*c") if os.access(path, os.R_OK)}


def _end_with_the_daemon() -> None:
    sys.stdin.read()
    os._exit(0)


def main() -> None:
    threading.Thread(target=_end_with_the_daemon, daemon=True).start()
    connection = Connection(int(sys.argv[1]))
    try:
        serve(connection, **json.loads(sys.argv[2]))
    except BedsideError as error:
        connection.send_bytes(json.dumps({"cause": error.cause, "cure": error.cure}).encode())
    os._exit(0)  # PortAudio's own tidying is what hangs.


if __name__ == "__main__":
    main()
