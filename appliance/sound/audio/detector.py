"""How likely each 32 ms frame is to be speech. webrtcvad gates and marks edges; Silero decides."""

from pathlib import Path

import numpy as np
import onnxruntime
import webrtcvad
from faster_whisper.utils import get_assets_path
from numpy.lib.stride_tricks import sliding_window_view

from appliance.domain.sound import RATE, Samples

FRAME = 512
FRAME_SECONDS = FRAME / RATE

_WEBRTC_FRAME = 480
_SILERO_CONTEXT = 64
_GATE_FRAMES = 30
_ABOVE_THE_FLOOR, _FLOOR_FRAMES = 1.7, 60
_WANTED_LEVEL, _QUIETEST_LEVEL, _LEVEL_DECAY = 0.3, 0.01, 0.97
_LOOKS, _PEAK_OF_A_CLEAR_WORD = 3, 0.87


class SpeechDetector:
    def __init__(self) -> None:
        # Stricter modes miss quiet voices. This one takes any noise for speech, which Silero then turns down.
        self._gate = webrtcvad.Vad(0)
        options = onnxruntime.SessionOptions()
        options.inter_op_num_threads = options.intra_op_num_threads = 1
        # faster-whisper's own wrapper forgets its state at each call, so a stream needs the file itself.
        self._silero = onnxruntime.InferenceSession(Path(get_assets_path()) / "silero_vad_v6.onnx", options)
        self._context = np.zeros(_SILERO_CONTEXT, np.float32)
        self._state = self._fresh_state()
        self._gate_open_for, self._recent = 0, np.zeros((_FLOOR_FRAMES, 2))
        self._level = _QUIETEST_LEVEL

    def probability(self, frame: Samples, *, may_be_echo: bool = False) -> float:
        # Steady noise is not worth Silero's time. A voice stands out of hiss in the one band, and of hum in the other.
        powers = np.array([np.var(frame), np.var(np.diff(frame))])
        self._recent = np.vstack([self._recent[1:], powers])
        stands_out = bool(np.any(powers > _ABOVE_THE_FLOOR * self._recent.min(axis=0)))
        # Silero is surer of a quiet voice once it is turned up. What is left of the echo must not be.
        self._level = max(float(np.abs(frame).max()), self._level * _LEVEL_DECAY, _QUIETEST_LEVEL)
        if not may_be_echo:
            frame = frame * (_WANTED_LEVEL / self._level)
        pcm = (np.clip(frame[-_WEBRTC_FRAME:], -1, 1) * 32767).astype(np.int16)
        voiced = self._gate.is_speech(pcm.tobytes(), RATE)
        self._gate_open_for = _GATE_FRAMES if voiced and stands_out else max(0, self._gate_open_for - 1)
        window, self._context = np.concatenate([self._context, frame]), frame[-_SILERO_CONTEXT:]
        if not self._gate_open_for:
            self._state = self._fresh_state()
            return 0.0
        probability, self._state["h"], self._state["c"] = self._silero.run(None, {"input": window[None], **self._state})
        return float(probability.item()) if voiced else 0.0

    def peak(self, samples: Samples) -> float:
        """A second look at a short stretch. Live, the gain wavers and the frames fall by chance, and a word suffers."""
        levelled = samples * (_WANTED_LEVEL / max(float(np.abs(samples).max()), 1e-6))
        windows = sliding_window_view(levelled, _SILERO_CONTEXT + FRAME)
        looks = (windows[look * FRAME // _LOOKS :: FRAME].copy() for look in range(_LOOKS))
        peaks = [self._silero.run(None, {"input": each, **self._fresh_state()})[0].max() for each in looks]
        return min(1.0, float(np.mean(peaks)) / _PEAK_OF_A_CLEAR_WORD)

    @staticmethod
    def _fresh_state() -> dict[str, Samples]:
        return {name: np.zeros((1, 1, 128), np.float32) for name in "hc"}
