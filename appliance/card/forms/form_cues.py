"""What the words of a form mean, whichever of our languages it is written in."""

import re
from functools import cache

from appliance.card.spelling import WORDS
from appliance.language.packs.rules import Cue, Part, unaccented


class _Cues(Part, frozen=True):
    never: Cue
    none: Cue
    declines: Cue
    unknown: Cue
    result: Cue
    addresses: Cue


@cache
def _cues() -> _Cues:
    return _Cues.model_validate(WORDS["cues"])


def bare_words(text: object) -> str:
    """The text as a cue sees it."""
    return " ".join(re.findall(r"[^\W_]+", unaccented(str(text)[:2000].lower())))


def says_never(label: str) -> bool:
    return bool(_cues().never.search(bare_words(label))) and not opts_out(label)


def says_none(label: object) -> bool:
    return bool(_cues().none.search(bare_words(label)))


def declines(label: object) -> bool:
    return bool(_cues().declines.search(bare_words(label)))


def opts_out(label: object) -> bool:
    """Whether a choice is no step of its scale, as with "Prefer not to say" and "Don't know"."""
    return declines(label) or bool(_cues().unknown.search(bare_words(label)))


def names_a_result(text: str, unit: str = "") -> bool:
    """Whether a field is one such as "Total score", which staff or software fill in."""
    words = bare_words(f"{text} {unit}")
    return bool(_cues().result.search(words)) and "?" not in text and not _cues().addresses.search(words)
