"""What is playing, and the place that each thing has reached. The voice's adapter makes the sound."""

from pydantic import BaseModel

from appliance.card.media import Programme

_MOST_PLACES = 200


class Place(BaseModel, frozen=True):
    """`position` is in seconds of a sound file, or sentences of a text."""

    file: int = 0
    position: float = 0.0


class Places(BaseModel):
    """By title, the latest last. This shape is stored."""

    by_title: dict[str, Place] = {}


class NowPlaying:
    """`has_loudspeaker` is set while something is there to play it. `failed` is a title that could not be."""

    def __init__(self) -> None:
        self.programme: Programme | None = None
        self.places, self.has_loudspeaker, self.failed = Places(), False, ""

    def place_in(self, programme: Programme) -> Place:
        return self.places.by_title.get(programme.title, Place())

    def reach(self, programme: Programme, place: Place) -> None:
        others = [(title, each) for title, each in self.places.by_title.items() if title != programme.title]
        self.places.by_title = dict([*others, (programme.title, place)][-_MOST_PLACES:])
