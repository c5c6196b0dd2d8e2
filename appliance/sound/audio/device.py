"""The sound card, as the rest of the device sees it.

PortAudio runs in a process of its own. When a card or a sound server goes away, it can hang for ever in closing the
stream, and only a kill ends that. A new process also lists the cards afresh, which PortAudio does only as it starts.
"""

import contextlib
import json
import logging
import subprocess
import sys
import threading
from collections.abc import Callable
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Protocol, TypeAlias

import numpy as np

from appliance.domain.errors import BedsideError
from appliance.domain.sound import Samples

log = logging.getLogger(__name__)

# Takes a block from the microphone, and returns as many samples for the loudspeaker.
Exchange: TypeAlias = Callable[[Samples], Samples]

_OPENING_SECONDS = 15.0


class NoAudioDeviceError(BedsideError):
    pass


class AudioDevice(Protocol):
    def open(self, exchange: Exchange) -> int:
        """Starts calling `exchange`, and returns the sample rate."""
        ...

    def close(self) -> None: ...


class PortAudioDevice:
    """The arguments are the card's `[audio]`. Once it is open, `description` names what was chosen."""

    def __init__(self, microphone: str | None = None, speaker: str | None = None, volume: int | None = None) -> None:
        self.description = ""
        self._wanted = json.dumps({"microphone": microphone, "speaker": speaker, "volume": volume})
        self._worker: subprocess.Popen[bytes] | None = None
        self._relay: threading.Thread | None = None

    def open(self, exchange: Exchange) -> int:
        ours, theirs = Pipe()
        with theirs:
            self._worker = subprocess.Popen(
                [sys.executable, "-P", "-m", "appliance.sound.audio.worker", str(theirs.fileno()), self._wanted],
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C is for the daemon, which then closes this.
            )
        try:
            rate = self._await_opening(ours)
        except NoAudioDeviceError:
            ours.close()
            self.close()
            raise
        relay = threading.Thread(target=_relay, args=(ours, exchange), name="sound card", daemon=True)
        relay.start()
        self._relay = relay
        return rate

    def close(self) -> None:
        worker, relay, self._worker, self._relay = self._worker, self._relay, None, None
        if worker:
            with worker:
                worker.kill()
        if relay:
            relay.join()

    def _await_opening(self, connection: Connection) -> int:
        cure = "Unplug it and plug it in again, or restart the sound server"
        if not connection.poll(_OPENING_SECONDS):
            raise NoAudioDeviceError(f"The sound card did not open in {_OPENING_SECONDS:g} s", cure)
        try:
            opened = json.loads(connection.recv_bytes())
        except (EOFError, OSError) as error:
            raise NoAudioDeviceError("PortAudio stopped while opening the sound card", cure) from error
        if "cause" in opened:
            raise NoAudioDeviceError(opened["cause"], opened["cure"])
        if opened["description"] != self.description:
            self.description = opened["description"]
            log.info("%s", self.description)
            if opened["warning"]:
                log.warning("%s", opened["warning"])
        return int(opened["rate"])


def _relay(connection: Connection, exchange: Exchange) -> None:
    with connection, contextlib.suppress(EOFError, OSError):  # The worker has gone, so the blocks stop.
        while True:
            connection.send_bytes(exchange(np.frombuffer(connection.recv_bytes(), np.float32)).tobytes())
