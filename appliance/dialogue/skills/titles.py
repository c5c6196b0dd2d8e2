"""Which title some words name. Each word of the name must be in the title or in its folders', so none is swapped."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from appliance.card.media import Programme
from appliance.language.packs.media import Role
from appliance.language.packs.pack import Pack, all_packs
from appliance.language.understanding.media_requests import NAMES, STARTERS
from appliance.language.understanding.media_words import MEDIA, SMALL, Word, words_of

_LONGEST_RUN = 5
_ALIKE, _LETTERS_TO_BE_ALIKE, _LETTERS_TO_NAME = 0.78, 5, 3
_AROUND_A_TITLE = {
    *(*STARTERS, *SMALL, *MEDIA, Role.POLITE, Role.ASK, Role.WISH, Role.VERB, Role.TELL),
    *(Role.BIT, Role.MORE, Role.ANOTHER, Role.AGAIN, Role.GO_ON, Role.FROM_THE_START),
}
# Ways to write one sound: Händel and Haendel, Tchaikovsky and Tschaikowski, Stayin' and Staying.
_LETTERS = str.maketrans({"ø": "o", "æ": "a", "ł": "l", "đ": "d", "w": "v", "y": "i", "j": "i", "z": "s"})
_SPELLINGS = [
    (re.compile(written), sound)
    for written, sound in (
        (r"([aou])e", r"\1"),
        (r"ts?ch", "ch"),
        ("sch", "sh"),
        ("ph", "f"),
        (r"ck|c(?![hei])", "k"),
        (r"(?<=[traeiou])h", ""),
        (r"([^aeou\d])\1+", r"\1"),
        (r"(?<=..in)g$", ""),
        (r"(?<=...o)f$", "v"),
    )
]

Runs = dict[str, set[int]]


@dataclass(frozen=True)
class Found:
    """It `is_whole` if all of its title was said. If it is not `sure`, it is only the nearest, and must be offered."""

    programme: Programme
    sure: bool
    is_whole: bool
    words_used: int
    follows_article: bool
    has_more: bool  # Words were said that are no part of it.


def find_title(said: Sequence[Word], shelf: Iterable[Programme], pack: Pack) -> Found | None:
    """Of titles that fit alike: the kind that the verb suits, a folder, the outermost, and then the first."""
    runs, wants_text = _runs(tuple(said), pack.code, joins_numbers=True), Role.READ in {word.role for word in said}

    def rank(found: Found) -> tuple[int, ...]:
        each = found.programme
        return (
            found.sure,
            found.is_whole,
            found.words_used,
            each.is_text == wants_text,
            each.is_folder,
            -len(each.within),
        )

    fits = [found for programme in shelf if (found := _fit(said, runs, programme, pack))]
    return max(fits, key=rank, default=None)


def _fit(said: Sequence[Word], runs: Runs, programme: Programme, pack: Pack) -> Found | None:
    title = words_of(programme.title, pack.code)
    is_quoted = _is_quoted(title, said)
    if len(title) > 1 and re.fullmatch(r"0\d", title[0].text):  # "05 Symphony No. 9" is not the fifth.
        title = title[1:]
    title = (*(word for word in said if word.is_ordinal and word.number == programme.ordinal), *title)
    own, met = _shared(runs, title, pack)
    above = {place for name in programme.within for place in _shared(runs, words_of(name, pack.code), pack)[0]}
    alike = _alike(said, own | above, title)
    own, met = own | alike.keys(), met | set(alike.values())
    if not own or not (is_quoted or any(said[place].role in NAMES for place in own)):
        return None
    left = {place: word.role for place, word in enumerate(said) if place not in own | above}
    if left.get(min(own) - 2) is Role.ARTICLE and len(met) == len(title) > 1 and said[min(own) - 1].role is None:
        left.pop(min(own) - 1, None)  # It says what kind of thing it is: "the waltz Blue Danube".
    # "Play me Don't Stop" is that song, and "play Don't Stop Me Now" is not.
    has_more = any(role not in _AROUND_A_TITLE and (role is not Role.ME or n > min(own)) for n, role in left.items())
    unsaid = [word for n, word in enumerate(title) if n not in met]
    is_whole, used = all(word.role in SMALL for word in unsaid), {said[place].role for place in own | above}
    if has_more and (alike or not is_whole or Role.NUMBER in left.values()):
        return None
    if not is_whole and Role.OTHER in used and None not in used:
        return None
    if not is_whole and Role.STATION in left.values() and not programme.url:
        return None
    before, before_in_title = left.get(min(own) - 1), title[min(met) - 1].role if min(met) else None
    is_a_scrap = not (is_whole or programme.url) and all(
        said[place].role in {Role.NUMBER, *SMALL} or len(_sound(said[place].text)) < _LETTERS_TO_NAME
        for place in own | above
    )
    sure = not (has_more or alike or is_a_scrap or {before, before_in_title} == {Role.ARTICLE, Role.MY})
    return Found(programme, sure, is_whole, len(own | above), before in (Role.ARTICLE, Role.MY), has_more)


def _shared(runs: Runs, title: tuple[Word, ...], pack: Pack) -> tuple[set[int], set[int]]:
    """The places of the words that both have, in what was said and in the title."""
    own, in_said, in_title = _runs(title, pack.code, joins_numbers=False), set[int](), set[int]()
    for key in runs.keys() & own.keys():
        in_said, in_title = in_said | runs[key], in_title | own[key]
    return in_said, in_title


@lru_cache(maxsize=10_000)
def _runs(words: tuple[Word, ...], language: str, *, joins_numbers: bool) -> Runs:
    """Neighbours are also joined: "ACDC" is "AC-DC", and a spoken "nineteen eighty-four" is "1984"."""
    media, runs = all_packs()[language].media, Runs()
    for start in range(len(words)):
        letters = digits = ""
        for end, word in enumerate(words[start : start + _LONGEST_RUN], start):
            is_number = word.role is Role.NUMBER
            if is_number and digits[-1:].isdigit() and not joins_numbers:
                break
            sound = _sound(media.same_as.get(word.text, word.text))
            letters, digits = letters + sound, digits + (str(word.number) if is_number else sound)
            keys = {letters, digits}
            if word.role is None:
                stems = (word.text.removesuffix(ending) for ending in media.endings)
                before = letters.removesuffix(sound)
                keys |= {before + _sound(stem) for stem in stems if len(stem) >= _LETTERS_TO_NAME}
            for key in keys:
                runs.setdefault(key, set()).update(range(start, end + 1))
    return runs


@lru_cache(maxsize=20_000)
def _sound(text: str) -> str:
    text = text.translate(_LETTERS)
    for written, sound in _SPELLINGS:
        text = written.sub(sound, text)
    return text


def _is_quoted(title: Sequence[Word], said: Sequence[Word]) -> bool:
    """For a title that is all words of command, such as "Don't Stop". Some other word must ask for it."""
    wanted = [word.text for place, word in enumerate(title) if place or word.role is not Role.ARTICLE]
    return bool(wanted) and any(
        [word.text for word in said[start : start + len(wanted)]] == wanted
        and any(word.role in STARTERS for word in (*said[:start], *said[start + len(wanted) :]))
        for start in range(len(said))
    )


def _alike(said: Sequence[Word], used: set[int], title: Sequence[Word]) -> dict[int, int]:
    """Where a word that is left over is spelt much like one of the title's."""
    return {
        place: n
        for place, word in enumerate(said)
        if place not in used and word.role is None and len(word.text) >= _LETTERS_TO_BE_ALIKE
        for n, own in enumerate(title)
        if _are_alike(word.text, own.text)
    }


@lru_cache(maxsize=20_000)
def _are_alike(one: str, other: str) -> bool:
    matcher = SequenceMatcher(None, _sound(one), _sound(other))
    return matcher.quick_ratio() >= _ALIKE and matcher.ratio() >= _ALIKE
