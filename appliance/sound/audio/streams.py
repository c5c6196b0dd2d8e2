"""PortAudio's streams, at a format that the cards take. Only the worker imports this, as importing starts PortAudio."""

import threading
from collections.abc import Callable, Iterable
from itertools import product
from typing import Any

import numpy as np
import sounddevice
import soxr

from appliance.domain.sound import Samples, silence
from appliance.sound.audio.choice import Card
from appliance.sound.audio.device import Exchange, NoAudioDeviceError

_RATES = (48_000, 44_100, 16_000, 32_000, 24_000, 22_050, 96_000, 8_000)
_BLOCK_SECONDS = 0.02
_BUFFER_SECONDS = 0.06
_BACKLOG_SECONDS, _LONGEST_BACKLOG_SECONDS = 0.08, 0.25


def cards() -> list[Card]:
    default_input, default_output = sounddevice.default.device
    return [
        Card(
            device["index"],
            device["name"],
            device["max_input_channels"],
            device["max_output_channels"],
            device["index"] == default_input,
            device["index"] == default_output,
        )
        for device in sounddevice.query_devices()
    ]


def start(source: Card, sink: Card, exchange: Exchange) -> tuple[int, list[Any]]:
    """Gives the rate of the exchange, and the running streams."""
    try:
        return _together(source, sink, exchange)
    except NoAudioDeviceError:
        return _apart(source, sink, exchange)


def _together(source: Card, sink: Card, exchange: Exchange) -> tuple[int, list[Any]]:
    """One stream pairs each block heard with the block played, which suits echo cancelling. It needs a shared rate."""

    def callback(heard: Samples, to_play: Samples, *_: object) -> None:
        to_play[:] = exchange(_first_channel(heard))[:, None]

    channels = product(_channel_counts(source.inputs), _channel_counts(sink.outputs))
    rate, stream = _open(sounddevice.Stream, source.name, (source.index, sink.index), channels, callback)
    return rate, [stream]


def _apart(source: Card, sink: Card, exchange: Exchange) -> tuple[int, list[Any]]:
    """The microphone sets the pace, so that nothing heard is lost. The exchange is at the loudspeaker's rate."""
    backlog: Backlog | None = None
    resampler: Any = None

    def play(to_play: Samples, *_: object) -> None:
        to_play[:] = backlog.take(len(to_play))[:, None] if backlog else 0

    def hear(heard: Samples, *_: object) -> None:
        if backlog and len(block := resampler.resample_chunk(_first_channel(heard))):
            backlog.add(exchange(block))

    heard_rate, hearing = _open(
        sounddevice.InputStream, source.name, source.index, _channel_counts(source.inputs), hear
    )
    rate, playing = _open(sounddevice.OutputStream, sink.name, sink.index, _channel_counts(sink.outputs), play)
    resampler = soxr.ResampleStream(heard_rate, rate, 1)
    backlog = Backlog(rate)
    return rate, [hearing, playing]


class Backlog:
    """Sound on its way from one card's clock to another's. They drift, so now and then it runs dry or over."""

    def __init__(self, rate: int) -> None:
        self._margin, self._most = silence(_BACKLOG_SECONDS, rate), round(_LONGEST_BACKLOG_SECONDS * rate)
        self._samples = self._margin
        self._lock = threading.Lock()

    def add(self, block: Samples) -> None:
        with self._lock:
            self._samples = np.concatenate([self._samples, block])
            if len(self._samples) > self._most:
                self._samples = self._samples[-len(self._margin) :]

    def take(self, count: int) -> Samples:
        with self._lock:
            if len(self._samples) < count:  # One gap, rather than a crackle in every block.
                self._samples = np.concatenate([self._samples, self._margin, np.zeros(count, np.float32)])
            block, self._samples = self._samples[:count], self._samples[count:]
            return block


def _open(
    kind: Callable[..., Any], name: str, device: object, channels: Iterable[object], callback: Callable[..., None]
) -> tuple[int, Any]:
    failure = None
    for rate, count in product(_RATES, channels):
        stream = None
        try:
            stream = kind(
                samplerate=rate,
                blocksize=round(rate * _BLOCK_SECONDS),
                device=device,
                channels=count,
                dtype="float32",
                latency=_BUFFER_SECONDS,
                callback=callback,
            )
            stream.start()
            return rate, stream
        except sounddevice.PortAudioError as error:
            failure = failure or error
            if stream:
                stream.close()
    raise NoAudioDeviceError(
        f"Cannot open the sound card {name!r} ({failure})",
        "Close other programs that use it, and check that this user is in the audio group",
    )


def _channel_counts(most: int) -> range:
    return range(1, max(2, min(8, most)) + 1)


def _first_channel(heard: Samples) -> Samples:
    """Not the mean: a microphone array puts its processed sound there."""
    return heard[:, 0].copy()
