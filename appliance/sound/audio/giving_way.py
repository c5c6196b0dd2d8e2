"""Pauses the loudspeaker at the first sign of speech over it, which is well before speech is certain.

A pause loses none of the device's words, so a breath or a cup may cause one. A television or a long cry may not keep
it silent, so a pause is short, and the next needs a quiet spell first.
"""

from appliance.sound.audio.detector import FRAME_SECONDS
from appliance.sound.audio.echo import CleanFrame

_SIGN_PROBABILITY, _LOUD_FRAMES = 0.1, 2
_AFTER_A_SIGN, _LONGEST, _QUIET_SPELL = (round(seconds / FRAME_SECONDS) for seconds in (0.4, 1.5, 2.0))


class GivingWay:
    def __init__(self) -> None:
        self._frames_left = self._loud_frames = 0
        self._frames_since_sign = _QUIET_SPELL

    @property
    def is_paused(self) -> bool:
        return self._frames_left > 0

    def push(self, frame: CleanFrame, probability: float) -> None:
        self._loud_frames = self._loud_frames + 1 if frame.stands_out else 0
        is_speech = probability >= _SIGN_PROBABILITY and (frame.over_playback or self.is_paused)
        is_sign = is_speech or self._loud_frames >= _LOUD_FRAMES
        if is_sign and self._frames_since_sign >= _QUIET_SPELL:
            self._frames_left = _LONGEST
        self._frames_since_sign = 0 if is_sign else self._frames_since_sign + 1
        self._frames_left = max(0, self._frames_left - 1) if self._frames_since_sign < _AFTER_A_SIGN else 0

    def speech_ended(self) -> None:
        """The reply to it must not wait."""
        self._frames_left = 0
