"""Simulated bedrooms: what a microphone on the bedside table gets of a patient, a fan and the device's loudspeaker.

    room = BEDROOMS[number % len(BEDROOMS)]
    microphone = room.hear(samples, seed=number)

Everything is seeded, so two runs get the same sound.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyroomacoustics
import soxr
from scipy import signal

from appliance.domain.sound import RATE, Samples, silence
from bench.clips import at_level

PATIENT_DBFS, FAN_DBFS = -44, -58
ECHO_DBFS = PATIENT_DBFS + 15

_MICROPHONE = np.array([0.4, 0.5, 0.7])
_LOUDSPEAKER = _MICROPHONE + np.array([0.1, 0.02, 0.0])
_FAN_BLADES_HERTZ = 73
_CARD_DELAY_SECONDS = 0.08
_FULL_DRIVE = 0.6


@dataclass(frozen=True)
class Bedroom:
    """`ring` is the time in which a sound falls by 60 dB. `drift` is how much faster the loudspeaker's clock runs."""

    metres: tuple[float, float, float]
    ring: float
    distance: float
    drift: float

    def __str__(self) -> str:
        return f"{self.distance:g} m away, ringing for {self.ring:g} s"

    def hear(self, speech: Samples, *, seed: int = 0, dbfs: float = PATIENT_DBFS, margin: float = 1.0) -> Samples:
        """The patient and the fan, with `margin` seconds of the fan alone on each side."""
        voice = np.concatenate([silence(margin), self.voice(speech, dbfs), silence(margin)])
        return voice + self.fan(len(voice) / RATE, seed)

    def voice(self, speech: Samples, dbfs: float = PATIENT_DBFS) -> Samples:
        """From the bed. It begins when `speech` does, and is longer by the room's ring."""
        return _through(self._responses[0], speech, dbfs)

    def television(self, programme: Samples, dbfs: float) -> Samples:
        """From the far corner."""
        return _through(self._responses[1], programme, dbfs)

    def fan(self, seconds: float, seed: int = 0) -> Samples:
        """Rushing air, pink above 100 Hz, and the hum of the blades."""
        count, random = round(seconds * RATE), np.random.default_rng(seed)
        hertz = np.fft.rfftfreq(count, 1 / RATE)
        air = np.fft.irfft(np.fft.rfft(random.standard_normal(count)) / np.sqrt(np.maximum(hertz, 100)), count)
        turns = 2 * np.pi * _FAN_BLADES_HERTZ * np.arange(count) / RATE
        hum = sum(np.sin(overtone * turns + random.uniform(0, 6)) / overtone for overtone in range(1, 5))
        return at_level((air / air.std() + 0.4 * hum).astype(np.float32), FAN_DBFS)

    def echo(self, played: Samples) -> Samples:
        """What comes back of all that the device `played`: as long, but late, distorted and on another clock."""
        late = np.concatenate([silence(_CARD_DELAY_SECONDS), distorted(played), silence(1)])
        drifted = soxr.resample(late, RATE * (1 + self.drift), RATE)
        heard = signal.fftconvolve(drifted, self.loudspeaker_response)[: len(played)]
        sounding = np.mean(played != 0)
        return at_level(heard.astype(np.float32), ECHO_DBFS + 10 * np.log10(sounding))

    @cached_property
    def loudspeaker_response(self) -> Samples:
        """A small cone gives no bass."""
        cone = signal.butter(2, 250, "highpass", fs=RATE, output="sos")
        return np.asarray(signal.sosfilt(cone, self._responses[2]), np.float32)

    @cached_property
    def _responses(self) -> list[Samples]:
        absorption, order = pyroomacoustics.inverse_sabine(self.ring, self.metres)
        room = pyroomacoustics.ShoeBox(
            self.metres, RATE, materials=pyroomacoustics.Material(absorption), max_order=order, air_absorption=True
        )
        bed = _MICROPHONE + self.distance * np.array([0.8, 0.6, 0.0]) + [0, 0, 0.1]
        for source in (bed, np.array(self.metres) - [0.3, 0.4, 1.2], _LOUDSPEAKER):
            room.add_source(source)
        room.add_microphone(_MICROPHONE)
        room.compute_rir()
        return [_from_first_arrival(response, self.ring) for response in room.rir[0]]


class LiveEcho:
    """`Bedroom.echo` a block at a time, for a device that reacts to what it hears. `usual` sets the level."""

    def __init__(self, room: Bedroom, usual: Samples) -> None:
        level = signal.fftconvolve(distorted(usual[usual != 0]), room.loudspeaker_response).std()
        self._response = room.loudspeaker_response * np.float32(10 ** (ECHO_DBFS / 20) / level)
        self._clock = soxr.ResampleStream(RATE * (1 + room.drift), RATE, 1, quality="LQ")
        self._late, self._ring = silence(_CARD_DELAY_SECONDS), np.zeros(len(self._response) - 1, np.float32)

    def of(self, played: Samples) -> Samples:
        self._late = np.concatenate([self._late, self._clock.resample_chunk(distorted(played))])
        block, self._late = self._late[: len(played)], self._late[len(played) :]
        heard = signal.fftconvolve(np.pad(block, (len(played) - len(block), 0)), self._response)
        heard[: len(self._ring)] += self._ring
        self._ring = heard[len(played) :]
        return np.asarray(heard[: len(played)], np.float32)


BEDROOMS = (
    Bedroom((3.2, 3.0, 2.4), ring=0.3, distance=1.0, drift=20e-6),
    Bedroom((4.0, 3.4, 2.5), ring=0.4, distance=2.0, drift=-50e-6),
    Bedroom((4.6, 3.8, 2.6), ring=0.5, distance=3.0, drift=100e-6),
    Bedroom((5.0, 4.2, 3.0), ring=0.6, distance=1.5, drift=-20e-6),
)


def distorted(played: Samples) -> Samples:
    """A cheap loudspeaker rounds off its peaks, and one side more than the other."""
    driven = np.tanh(played / _FULL_DRIVE)
    return np.asarray(_FULL_DRIVE * (driven + 0.1 * driven**2), np.float32)


def _through(response: Samples, samples: Samples, dbfs: float) -> Samples:
    heard = signal.fftconvolve(samples, response).astype(np.float32)
    return at_level(heard, dbfs + 10 * np.log10(len(samples) / len(heard)))


def _from_first_arrival(response: Samples, seconds: float) -> Samples:
    first = max(0, int(np.argmax(np.abs(response) > np.abs(response).max() / 4)) - 16)
    return np.asarray(response[first : first + round(seconds * RATE)], np.float32)
