"""The loudspeaker's own volume: on a real mixer, and on controls as USB cards name them."""

import subprocess

import pytest
from bench.studio import studio

from appliance.domain.errors import BedsideError
from appliance.sound.audio import mixer
from appliance.sound.audio.device import PortAudioDevice


def control(name, percent, switch="on"):
    capabilities, state = (" pswitch", f" [{switch}]") if switch else ("", "")
    return (
        f"Simple mixer control '{name}',0\n  Capabilities: pvolume pvolume-joined{capabilities}\n"
        f"  Playback channels: Mono\n  Limits: Playback 0 - 11\n  Mono: Playback 3 [{percent}%] [-24.00dB]{state}\n"
    )


CAPTURE = "Simple mixer control 'Headset',0\n  Capabilities: cvolume cswitch\n  Mono: Capture 7 [10%] [0.00dB] [off]\n"


@pytest.mark.parametrize(
    ("controls", "wanted", "expected"),
    [
        (control("PCM", 20) + CAPTURE, None, ["'PCM',0 playback 70% unmute"]),
        (control("PCM", 90), None, []),
        (control("PCM", 90, "off"), None, ["'PCM',0 playback 90% unmute"]),
        (control("PCM", 90, None), 40, ["'PCM',0 playback 40%"]),
        (control("Speaker", 0) + control("Mic", 0, "off"), None, ["'Speaker',0 playback 70% unmute"]),
        (control("Anker S330", 0) + control("Sidetone", 0, "off"), None, ["'Anker S330',0 playback 70% unmute"]),
        (control("Master", 0) + control("Beep", 0, "off"), None, ["'Master',0 playback 70% unmute"]),
        ("", 50, []),
    ],
)
def test_only_the_loudspeaker_is_turned_up_and_only_the_card_turns_it_down(monkeypatch, controls, wanted, expected):
    commands = []
    monkeypatch.setattr(mixer, "_amixer", lambda _, *command: commands.append(" ".join(command[1:])) or controls)
    mixer.set_volume("hw:1", wanted)
    assert commands[1:] == expected


def test_a_missing_amixer_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BedsideError, match="alsa-utils"):
        mixer.set_volume("hw:1", None)


@pytest.mark.slow
def test_opening_sets_a_real_mixer_but_leaves_a_desktops_alone_unless_the_card_asks(monkeypatch):
    def pactl(*command):
        return subprocess.run(["pactl", *command], capture_output=True, text=True, check=True).stdout

    def after_opening(volume):
        (device := PortAudioDevice(volume=volume)).open(lambda heard: 0 * heard)
        device.close()
        return pactl("get-sink-volume", "speaker").split("/")[1].strip(), pactl("get-sink-mute", "speaker").strip()

    with studio(echo=False) as room:
        for name, value in room.environment.items():
            monkeypatch.setenv(name, value)
        pactl("set-default-sink", "speaker")
        pactl("set-sink-volume", "speaker", "10%")
        pactl("set-sink-mute", "speaker", "1")
        assert after_opening(None) == ("10%", "Mute: yes")
        assert after_opening(60) == ("60%", "Mute: no")
