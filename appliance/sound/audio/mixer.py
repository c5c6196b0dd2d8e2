"""The loudspeaker's own volume. A card may start muted or low, and a device has no shell in which to turn it up."""

import re
import subprocess

from appliance.domain.errors import BedsideError

_LEAST_PERCENT = 70
_SECONDS = 3.0
_CONTROL = re.compile(r"^Simple mixer control ('(.*)',\d+)\n((?:  .*\n)*)", re.MULTILINE)
_PLAYBACK = re.compile(r": (?:Playback )?-?\d+ \[(\d+)%\](?: \[[^]]*dB\])?(?: \[(on|off)\])?")
_OUTPUTS = ("Master", "PCM", "Speaker", "Headphone", "Headset", "Digital", "Playback")
# Turning one of these up would play the microphone through the loudspeaker.
_MONITOR = re.compile(r"mic|sidetone|capture|line|loopback|monitor", re.IGNORECASE)


def set_volume(mixer: str, percent: int | None) -> None:
    """Unmutes it. With no `percent`, it is never turned down. Percentages are alsamixer's, which follow the ear."""
    controls = [
        (control, name, level)
        for control, name, details in _CONTROL.findall(_amixer(mixer, "scontents"))
        if re.search(r"Capabilities:.* p?volume", details) and not _MONITOR.search(name)
        if (level := _PLAYBACK.search(details))
    ]
    # Some speakerphones name their only control after themselves.
    outputs = controls if len(controls) == 1 else [each for each in controls if each[1] in _OUTPUTS]
    for control, _, level in outputs:
        wanted = percent or max(int(level[1]), _LEAST_PERCENT)
        if wanted != int(level[1]) or level[2] == "off":
            _amixer(mixer, "sset", control, "playback", f"{wanted}%", *(["unmute"] if level[2] else []))


def _amixer(mixer: str, *command: str) -> str:
    try:
        return subprocess.run(
            ["amixer", "-M", "-D", mixer, *command], capture_output=True, text=True, check=True, timeout=_SECONDS
        ).stdout
    except FileNotFoundError as error:
        raise BedsideError("The loudspeaker's volume was not set", "Run `apt install alsa-utils`") from error
    except subprocess.SubprocessError as error:
        raise BedsideError(f"The volume of {mixer} could not be set", "Use the loudspeaker's own control") from error
