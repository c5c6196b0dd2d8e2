"""Sound both ways between the sound card and a caller. The room is sent only while a sound system holds this."""

import asyncio
from collections import deque
from collections.abc import Callable

import numpy as np
from pywebrtc_audio import AudioProcessor

from appliance.domain.sound import RATE, Samples, silence
from appliance.sound.audio.detector import FRAME_SECONDS
from appliance.sound.audio.echo import CleanFrame
from appliance.sound.intercom.link import PACKET
from appliance.sound.intercom.playout import NoiseGate, Playout

_LOUDEST_PEAK = 0.9
_DUCKED = 0.3
_MOST_GAIN_DB, _FIXED_GAIN_DB = 24.0, 6.0
_FRAMES_AHEAD, _HANGOVER_FRAMES = 2, round(1.2 / FRAME_SECONDS)


class EchoGate:
    """Silences the trace of the caller's voice that the canceller leaves, unless someone in the room talks over it.

    They are noticed late, and their softer words not at all. So it looks a little ahead, and is slow to shut again.
    """

    def __init__(self) -> None:
        self._held: deque[CleanFrame] = deque()
        self._open_for, self._level = 0, 0.0

    def push(self, frame: CleanFrame) -> Samples:
        self._held.append(frame)
        is_talk = all(each.stands_out for each in self._held)  # A frame or two may be a lost packet's click.
        self._open_for = _HANGOVER_FRAMES if is_talk else max(0, self._open_for - 1)
        if len(self._held) <= _FRAMES_AHEAD:
            return silence(0)
        due = self._held.popleft()
        has_trace = all(each.over_playback and not each.may_be_echo for each in (due, frame))
        before, self._level = self._level, float(self._open_for > 0 or not has_trace)
        return due.for_detection * np.linspace(before, self._level, len(due.for_detection), dtype=np.float32)


class Duplex:
    """`rate` is the card's, and `gain` that of the device's own voice. `send` is called on the event loop."""

    def __init__(self, rate: int, gain: float, send: Callable[[Samples], None]) -> None:
        self._loop, self._send, self._gain = asyncio.get_running_loop(), send, gain
        self._opened = self._loop.time()
        self._noise_gate, self._playout, self._level = NoiseGate(), Playout(rate), 1.0
        self._echo_gate, self._unsent = EchoGate(), silence(0)
        # A voice from the bed is far too faint for a phone.
        self._leveller = AudioProcessor(
            RATE,
            noise_suppression=True,
            high_pass_filter=True,
            auto_gain_control=True,
            agc_max_gain_db=_MOST_GAIN_DB,
            agc_gain_db=_FIXED_GAIN_DB,
        )

    def receive(self, packet: Samples) -> bool:
        """From the caller. Returns whether it is played."""
        if is_speech := self._noise_gate.passes(packet):
            self._playout.put(np.asarray(_LOUDEST_PEAK * np.tanh(packet * self._gain / _LOUDEST_PEAK), np.float32))
        else:
            self._playout.pause()
        return is_speech

    def mixed_with(self, own: Samples, *, ducks: bool) -> Samples:
        """For the loudspeaker, in the card's callback. The caller is turned down while it `ducks`."""
        before, self._level = self._level, _DUCKED if ducks else 1.0
        levels = np.linspace(before, self._level, len(own), dtype=np.float32)
        return np.clip(own + self._playout.take(len(own)) * levels, -1, 1)

    def hear(self, frame: CleanFrame, ended: float) -> None:
        """On the listening thread, which may be behind: nothing from before the line opened is sent."""
        if ended - FRAME_SECONDS < self._opened:
            return
        unsent = np.concatenate([self._unsent, self._echo_gate.push(frame)])
        whole = len(unsent) // PACKET * PACKET
        self._unsent = unsent[whole:]
        if whole:
            self._loop.call_soon_threadsafe(self._send, self._leveller.process(unsent[:whole]))
