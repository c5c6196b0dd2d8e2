"""A command about the music, the book or the volume, with its slots. `media_grammar.py` reads one from words."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from functools import cached_property

from appliance.language.packs.media import Role
from appliance.language.understanding.media_words import DIVISIONS, MEDIA, SMALL, Word

LOUDEST, USUAL_LEVEL, USUAL_STEPS = 10, 6, 2
NAMES = frozenset({None, Role.NUMBER, Role.OTHER, Role.FOREWORD, Role.PROLOGUE, Role.EPILOGUE, Role.AFTERWORD})
STARTERS = frozenset({Role.PLAY, Role.PUT, Role.READ, Role.REPLAY})


class Action(StrEnum):
    """These are also the intents' names."""

    PLAY = "play"
    READ = "read_aloud"
    STOP = "stop_playing"
    PAUSE = "pause_playing"
    GO_ON = "go_on_playing"
    KEEP = "keep_playing"
    NEXT = "next_track"
    PREVIOUS = "previous_track"
    LOUDER = "louder"
    SOFTER = "softer"
    SET_VOLUME = "set_volume"
    MUTE = "mute"
    UNMUTE = "unmute"


VOLUME_ACTIONS = (Action.LOUDER, Action.SOFTER, Action.SET_VOLUME, Action.MUTE, Action.UNMUTE)


class Standing(Enum):
    """When the words count as that command."""

    PLAIN = auto()
    LOOSE = auto()  # Unless they are another skill's cue.
    FAINT = auto()  # While something plays, or has just been paused.
    NAMING = auto()  # If the name is on the card.


@dataclass(frozen=True)
class MediaRequest:
    """`level` is on a scale to ten, if they kept to it. `steps` are of that scale, or tracks."""

    words: tuple[Word, ...] = ()
    action: Action | None = None
    standing: Standing = Standing.PLAIN
    level: int | None = None
    steps: int | None = None
    for_voice: bool = False

    @cached_property
    def roles(self) -> frozenset[Role | None]:
        return frozenset(word.role for word in self.words)

    @property
    def has_name(self) -> bool:
        return bool(self.roles & NAMES)

    @property
    def name(self) -> tuple[Word, ...]:
        """What a command such as "pause Emma" is about."""
        return tuple(word for word in self.words if word.role in NAMES | SMALL)

    @property
    def names_media(self) -> bool:
        return bool(self.roles & MEDIA)

    @property
    def is_split(self) -> bool:
        return any(word.is_split for word in self.words)

    @property
    def is_sure(self) -> bool:
        return bool(self.action) and self.standing in (Standing.PLAIN, Standing.LOOSE)


@dataclass(frozen=True)
class Division:
    """ "Chapter ten". With no `number`, it is the last. `rest` is all the other words."""

    kind: Role
    number: int | None
    rest: tuple[Word, ...]


def division_in(words: Sequence[Word]) -> Division | None:
    """The last such slot, which in "disc 2, track 3" is the finer."""
    for place, word in reversed(list(enumerate(words))):
        if word.role not in DIVISIONS or word.role is None:
            continue
        after = [n for n in range(place + 1, len(words)) if words[n].role not in (Role.NUMBER_SIGN, Role.NO)][:1]
        beside = [n for n in after if words[n].role is Role.NUMBER]
        beside += [n for n in (place - 1,) if n >= 0 and (words[n].is_ordinal or words[n].role is Role.LAST)]
        if beside:
            first, last = sorted((place, beside[0]))
            return Division(word.role, words[beside[0]].number, (*words[:first], *words[last + 1 :]))
    return None
