"""Which sound cards to hear and speak through."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from appliance.sound.audio.device import NoAudioDeviceError

# These open, and give silence. A Jetson's default is its audio engine (APE), to which nothing is wired.
_UNWIRED = re.compile(r"\bAPE\b|tegra|ADMAIF|^Loopback|^Dummy", re.IGNORECASE)
_HARDWARE = re.compile(r"\((?:plug)?(hw:\d+),\d+\)")
_SOUND_SERVERS = ("pulse", "pipewire")


@dataclass(frozen=True)
class Card:
    """One of PortAudio's devices: hardware, or a name from ALSA's settings. `inputs` and `outputs` count channels."""

    index: int
    name: str
    inputs: int
    outputs: int
    is_default_input: bool = False
    is_default_output: bool = False

    @property
    def is_real(self) -> bool:
        return bool(_HARDWARE.search(self.name)) and not _UNWIRED.search(self.name)

    @property
    def is_usb(self) -> bool:
        return self.is_real and "USB" in self.name

    @property
    def mixer(self) -> str:
        return found[1] if (found := _HARDWARE.search(self.name)) else "default"


def choose(cards: Sequence[Card], microphone: str | None, speaker: str | None) -> tuple[Card, Card]:
    """`microphone` and `speaker` are parts of names."""
    sources = _found([card for card in cards if card.inputs], "microphone")
    source = _named(sources, microphone, "microphone") if microphone else _best_source(sources)
    sinks = _found([card for card in cards if card.outputs], "speaker")
    if speaker:
        return source, _named(sinks, speaker, "speaker")
    # A board's default output is its HDMI socket, so a speakerphone or a USB loudspeaker would be left silent.
    return source, max(sinks, key=lambda card: (card is source, card.is_usb, card.is_default_output))


def is_guess(source: Card, cards: Sequence[Card]) -> bool:
    """Whether it may well have no microphone behind it."""
    return not source.is_real and any(card.inputs and _UNWIRED.search(card.name) for card in cards)


def uses_sound_server(card: Card, cards: Sequence[Card]) -> bool:
    return not _HARDWARE.search(card.name) and any(other.name in _SOUND_SERVERS for other in cards)


def _best_source(sources: Sequence[Card]) -> Card:
    default = max(sources, key=lambda card: card.is_default_input)
    real = [card for card in sources if card.is_real]
    if real and is_guess(default, sources):
        return max(real, key=lambda card: (card.is_usb, card.outputs > 0))  # A speakerphone before a webcam.
    return default


def _found(cards: list[Card], part: str) -> list[Card]:
    if not cards:
        cure = "Plug one in, or try `bedside demo` or `bedside chat`"
        raise NoAudioDeviceError(f"No sound card with a {part} was found", cure)
    return cards


def _named(cards: Sequence[Card], name: str, part: str) -> Card:
    if named := [card for card in cards if name.lower() in card.name.lower()]:
        return min(named, key=lambda card: len(card.name))
    there = ", ".join(repr(card.name) for card in cards)
    raise NoAudioDeviceError(f"No sound card is named {name!r}", f"Plug it in, or set [audio] {part} to one of {there}")
