"""Takes the device's own voice out of the microphone.

WebRTC's canceller lets no echo through, but it also silences a patient who is no louder than the echo: a quiet "stop"
over the device is lost. A linear filter runs beside it, which leaves some echo but never harms the patient's voice.
Speech is looked for in the filter's output only when that holds far more than the filter usually leaves.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np
from pywebrtc_audio import EchoCanceller

from appliance.domain.sound import RATE, Samples
from appliance.sound.audio.detector import FRAME
from appliance.sound.audio.echo_filter import EchoFilter

_WEBRTC_FRAME = RATE // 100
_TAIL_FRAMES = 14  # 450 ms: the card's round trip and the room's ring.
_LEAK_MARGIN = 10.0
_LEAST_LEAK, _USEFUL_LEAK = 0.0005, 0.03
_LEARNING_FRAMES = 45  # Until then, neither canceller knows the room.
_HANGOVER_FRAMES = 3
_TINY = 1e-12


@dataclass(frozen=True)
class CleanFrame:
    for_detection: Samples
    for_recognition: Samples
    over_playback: bool = True
    may_be_echo: bool = True


class EchoRemover:
    def __init__(self) -> None:
        self._webrtc = EchoCanceller(RATE)
        self._filter = EchoFilter(_TAIL_FRAMES)
        self._pending = np.zeros((2, 0), np.float32)
        # WebRTC takes whole 10 ms frames, so its output trails by up to one.
        self._suppressed = np.zeros(_WEBRTC_FRAME, np.float32)
        self._leaks: deque[float] = deque([1.0], maxlen=120)
        self._residues: deque[float] = deque(maxlen=120)
        self._echo_envelope, self._frames_played = 0.0, 0
        self._frames_since_playing = self._frames_since_patient = _TAIL_FRAMES

    def clean(self, microphone: Samples, played: Samples) -> CleanFrame:
        """Both are one frame, from the same moment."""
        self._frames_since_playing = 0 if _power(played) > 1e-9 else self._frames_since_playing + 1
        if self._frames_since_playing > _TAIL_FRAMES:
            return CleanFrame(microphone, microphone, over_playback=False, may_be_echo=False)
        suppressed = self._suppress(microphone, played)
        residue = self._filter.subtract(microphone, played)
        echo = _power(microphone - residue)
        self._echo_envelope = max(echo, 0.7 * self._echo_envelope)
        self._residues.append(_power(residue))
        room = 2 * float(np.quantile(self._residues, 0.1))  # Such as a fan, which is no leak.
        leak = max(0.0, _power(residue) - room) / (self._echo_envelope + _TINY)
        usual_leak = float(np.quantile(self._leaks, 0.75))
        if self._frames_since_playing == 0:
            self._leaks.append(leak)
        self._frames_played += _power(played) > 1e-6
        if 0 < self._frames_played < _LEARNING_FRAMES:
            return CleanFrame(np.zeros_like(suppressed), suppressed)
        if usual_leak > _USEFUL_LEAK:
            return CleanFrame(suppressed, suppressed)
        # When the echo's path changes, subtracting the old echo adds power. A patient's voice does not do that.
        is_more = leak > _LEAK_MARGIN * max(usual_leak, _LEAST_LEAK) and _power(residue) > 2 * room
        if is_more and _power(residue) < 1.1 * _power(microphone):
            self._frames_since_patient = 0
        self._frames_since_patient += 1
        if self._frames_since_patient <= _HANGOVER_FRAMES:
            return CleanFrame(residue, residue, may_be_echo=False)
        return CleanFrame(suppressed, residue)

    def _suppress(self, microphone: Samples, played: Samples) -> Samples:
        pending = np.concatenate([self._pending, [microphone, played]], axis=1)
        whole = pending.shape[1] // _WEBRTC_FRAME * _WEBRTC_FRAME
        self._pending = pending[:, whole:]
        output = np.concatenate([self._suppressed, self._webrtc.process(pending[0, :whole], pending[1, :whole])])
        self._suppressed = output[FRAME:]
        return output[:FRAME]


def _power(samples: Samples) -> float:
    return float(samples @ samples) / len(samples)
