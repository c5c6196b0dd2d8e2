"""Opening sound that may be damaged anywhere: in its tags, or in any packet."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from appliance.domain.errors import BedsideError

SOUND_FORMATS = "mp3,mov,aac,ogg,flac,wav,asf"

# A file that is a playlist inside could otherwise name others, or an address.
_FILE_OPTIONS = {"protocol_whitelist": "file", "format_whitelist": SOUND_FORMATS}
# PyAV 18 raises on a tag that is not UTF-8 unless it is told not to. 19 never does, and refuses the argument.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}
_MOST_FAULTS_RUNNING = 2000  # About a minute of MP3.


class NoSoundError(BedsideError):
    def __init__(self) -> None:
        super().__init__("It is damaged, or holds no sound", "Replace or remove it")


@dataclass(frozen=True)
class Tags:
    """`track` is the disc's number and the track's. `chapters` are an audiobook's marks: seconds, and a title."""

    track: tuple[int, int] | None = None
    chapters: tuple[tuple[float, str], ...] = ()


def open_sound(source: str, options: Mapping[str, str], **more: Any) -> InputContainer:
    container: InputContainer = av.open(source, "r", options=dict(options), **_ANY_TAGS, **more)
    if not container.streams.audio:
        container.close()
        raise NoSoundError
    return container


def open_file(path: Path) -> InputContainer:
    return open_sound(str(path.absolute()), _FILE_OPTIONS)


def frames_of(container: InputContainer) -> Iterator[av.AudioFrame]:
    """Past any damage. A fault of the disk or the network is raised."""
    faults = 0
    while faults < _MOST_FAULTS_RUNNING:
        try:
            for frame in container.decode(audio=0):
                faults = 0
                yield frame
            return
        except av.FFmpegError as error:
            # A decoder's plain "-1" arrives as a refusal of permission.
            if isinstance(error, OSError | av.ExitError) and not isinstance(error, PermissionError):
                raise
            faults += 1


def tags_of(path: Path) -> Tags:
    with suppress(OSError, av.FFmpegError, NoSoundError):
        return _tags_of(path, path.stat().st_mtime_ns)
    return Tags()


@lru_cache(maxsize=5000)
def _tags_of(path: Path, _changed: int) -> Tags:
    with open_file(path) as container:
        tags = {key.lower(): text for key, text in (container.streams.audio[0].metadata | container.metadata).items()}
        chapters = sorted(
            (float(each["start"] * (each["time_base"] or 0)), as_text(each["metadata"].get("title", "")))
            for each in container.chapters()
        )
    disc, track = (re.match(r"\s*([0-9]{1,6})", tags.get(key, "")) for key in ("disc", "track"))
    return Tags((int(disc[1]) if disc else 1, int(track[1])) if track else None, tuple(chapters))


def as_text(name: str) -> str:
    """A name that is not UTF-8 arrives with surrogates for its bytes, which can be neither said nor stored."""
    written = name.encode(errors="surrogateescape")
    with suppress(UnicodeDecodeError):
        return written.decode()
    return written.decode("cp1252", "replace")
