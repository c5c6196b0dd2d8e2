"""The shape of a pack's words for playing, and for volume. The English skills/listening.toml explains each role."""

from enum import StrEnum, auto

from pydantic import field_validator

from appliance.language.packs.rules import Part, WordSet


class Role(StrEnum):
    POLITE = auto()
    ASK = auto()
    WISH = auto()
    ME = auto()
    MY = auto()
    ARTICLE = auto()
    LITTLE = auto()
    TO = auto()
    NUMBER_SIGN = auto()
    IS = auto()
    NOT = auto()
    NO = auto()
    OTHER = auto()

    VERB = auto()
    PLAY = auto()
    PUT = auto()
    READ = auto()
    TELL = auto()
    STOP = auto()
    UNDO = auto()
    PAUSE = auto()
    GO_ON = auto()
    NEXT = auto()
    PREVIOUS = auto()
    LAST = auto()
    ANOTHER = auto()
    AGAIN = auto()
    REPLAY = auto()
    FROM_THE_START = auto()

    LOUDER = auto()
    SOFTER = auto()
    TOO_LOUD = auto()
    TOO_QUIET = auto()
    MUTE = auto()
    UNMUTE = auto()
    MORE = auto()
    OVERDONE = auto()
    BIT = auto()
    LOT = auto()
    UTTERLY = auto()
    MOST = auto()
    LEAST = auto()
    HALF = auto()
    USUAL = auto()
    PERCENT = auto()

    VOLUME = auto()
    VOICE = auto()
    MUSIC = auto()
    STATION = auto()
    BOOK = auto()
    STORY = auto()
    POEM = auto()
    RECORDING = auto()
    TRACK = auto()
    CHAPTER = auto()
    PART = auto()
    DISC = auto()
    FOREWORD = auto()
    PROLOGUE = auto()
    EPILOGUE = auto()
    AFTERWORD = auto()

    NUMBER = auto()  # No table lists these.


class MediaWords(Part, frozen=True):
    roles: dict[Role, WordSet]
    endings: WordSet = frozenset()
    same_as: dict[str, str] = {}
    number_spellings: dict[str, str] = {}

    @field_validator("roles")
    @classmethod
    def _one_role_each(cls, roles: dict[Role, frozenset[str]]) -> dict[Role, frozenset[str]]:
        if missing := set(Role) - {Role.NUMBER, *roles}:
            raise ValueError(f"it lacks {min(missing)}")
        seen: set[str] = set()
        for entries in roles.values():
            phrases = {entry.rstrip("?") for entry in entries}
            if twice := seen & phrases:
                raise ValueError(f"{', '.join(sorted(twice))} cannot have two roles")
            seen |= phrases
        return roles
