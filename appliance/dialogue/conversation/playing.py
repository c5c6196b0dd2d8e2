"""What is playing, how loud, and the place that each thing has reached. The voice's adapter makes the sound."""

import asyncio
from pathlib import Path

from pydantic import BaseModel, Field

from appliance.card.media import Programme, by_name
from appliance.card.sound_files import as_text
from appliance.language.understanding.media_requests import LOUDEST, USUAL_LEVEL, MediaRequest

_MOST_PLACES = 200
_PAUSE_SECONDS, _FOLLOW_UP_SECONDS = 3600.0, 60.0


class Place(BaseModel, frozen=True):
    """`position` is in seconds of a sound file, or sentences of a text.

    `name` is the file's, with its folder. A place that was stored with none has `file`, which counts in order of name.
    """

    name: str = ""
    file: int = 0
    position: float = 0.0


class Remembered(BaseModel):
    """Places by title, the latest last. This shape is stored."""

    by_title: dict[str, Place] = {}
    volume: int = Field(default=USUAL_LEVEL, ge=1, le=LOUDEST)


class NowPlaying:
    """`has_loudspeaker` is set while something is there to play it. `failed` is a title that could not be.

    `latest` is what was last begun, whether or not it still plays. Muting holds it, so that a book keeps its place.
    """

    def __init__(self) -> None:
        self.programme: Programme | None = None
        self.latest: Programme | None = None
        self.remembered, self.has_loudspeaker, self.failed = Remembered(), False, ""
        self._held_at, self._is_muted = float("-inf"), False
        self._command, self._commanded_at = MediaRequest(), float("-inf")

    @property
    def current(self) -> Programme | None:
        """What plays, or was stopped so lately that a bare "go on" is about it."""
        return self.programme or (self.latest if _now() - self._held_at < _PAUSE_SECONDS else None)

    @property
    def is_muted(self) -> bool:
        return self._is_muted and bool(self.current)

    @property
    def just_asked(self) -> MediaRequest | None:
        """The command that "a bit more" would follow."""
        return self._command if _now() - self._commanded_at < _FOLLOW_UP_SECONDS else None

    def note(self, command: MediaRequest) -> None:
        self._command, self._commanded_at = command, _now()

    def turn_to(self, level: int) -> None:
        self.remembered.volume = max(1, min(level, LOUDEST))

    def begin(self, programme: Programme) -> None:
        self.programme = self.latest = programme
        self._held_at, self._is_muted = float("-inf"), False

    def hold(self, *, muted: bool = False) -> None:
        if programme := self.current:
            self.programme, self.latest, self._held_at, self._is_muted = None, programme, _now(), muted

    def place_in(self, programme: Programme) -> tuple[Path, float] | None:
        """None if it has not been begun, or was heard to its end."""
        place = self.remembered.by_title.get(programme.title, Place())
        if place.name:
            files = [path for path in programme.files if _name_of(path) == place.name]
        else:
            files = sorted(programme.files, key=by_name)[place.file :] if place != Place() else []
        return (files[0], place.position) if files else None

    def reach(self, programme: Programme, path: Path | None = None, position: float = 0.0) -> None:
        place = Place(name=_name_of(path), position=position) if path else Place()
        others = [(title, each) for title, each in self.remembered.by_title.items() if title != programme.title]
        self.remembered.by_title = dict([*others, (programme.title, place)][-_MOST_PLACES:])


def _name_of(path: Path) -> str:
    return as_text("/".join(path.parts[-2:]))


def _now() -> float:
    return asyncio.get_running_loop().time()
