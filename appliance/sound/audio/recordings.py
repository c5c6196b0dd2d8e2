"""Sound files, heard as the microphone would hear them."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
import soundfile

from appliance.domain.errors import BedsideError
from appliance.domain.sound import SpeechSegment, silence
from appliance.sound.audio.hearing import Hearing

_RATES = range(8_000, 192_001)


def speech_in(path: Path) -> Iterator[SpeechSegment]:
    try:
        with path.open("rb") as file:
            yield from speech_in_file(file, str(path))
    except OSError as error:
        raise BedsideError(f"Cannot read {path}: {error.strerror}", "Check the path") from error


def speech_in_file(file: BinaryIO, name: str, longest_seconds: float = math.inf) -> Iterator[SpeechSegment]:
    try:
        with soundfile.SoundFile(file) as sound:
            if sound.samplerate not in _RATES:
                raise BedsideError(f"{name} is sampled at {sound.samplerate} Hz", "Give one at 8 to 192 kHz")
            if sound.frames > longest_seconds * sound.samplerate:
                raise BedsideError(f"{name} is longer than {longest_seconds:g} seconds", "Send a shorter recording")
            hearing, now = Hearing(sound.samplerate), 0.0
            margin = silence(0.5, sound.samplerate)
            blocks = (block.mean(axis=1) for block in sound.blocks(sound.samplerate, dtype="float32", always_2d=True))
            for source in ([margin], blocks, [margin]):
                for block in source:
                    now += len(block) / sound.samplerate
                    events = hearing.push(np.nan_to_num(block), np.zeros_like(block), now)
                    yield from (event for event in events if isinstance(event, SpeechSegment))
    except soundfile.SoundFileError as error:
        raise BedsideError(f"{name} is not a sound file that can be read", "Give a WAV, FLAC or Ogg file") from error
