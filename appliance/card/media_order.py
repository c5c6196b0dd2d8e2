"""The order in which a book's or an album's files play, and the number of each chapter."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from appliance.card.media import is_text, title_of
from appliance.card.sound_files import Tags, as_text, tags_of
from appliance.language.packs.media import Role
from appliance.language.packs.pack import all_packs
from appliance.language.understanding.media_words import DIVISIONS, SMALL, Word, words_of

# Numbers come between the two pairs, and then other words.
_RANKS: dict[Role | None, int] = {Role.FOREWORD: -2, Role.PROLOGUE: -1, Role.EPILOGUE: 2, Role.AFTERWORD: 3}
_TELLING = {*DIVISIONS, *_RANKS, Role.NUMBER}


@dataclass(frozen=True)
class Part:
    """A file, or a chapter that is marked in one. `words` are of its title, after those of any disc's folder."""

    path: Path
    title: str
    words: tuple[Word, ...]
    start_seconds: float = 0.0


def parts_of(files: Sequence[Path], language: str) -> list[Part]:
    """In playing order. It reads each file's tags, so call it on a thread."""
    top = Path(os.path.commonpath([path.parent for path in files]))
    names = {path: [as_text(name) for name in path.relative_to(top).with_suffix("").parts] for path in files}
    tags = {path: Tags() if is_text(path) else tags_of(path) for path in files}
    marks = [title for each in tags.values() for _, title in each.chapters]
    language = language_of([*{name for each in names.values() for name in each}, *marks], language)
    words = {path: [words_of(name, language) for name in names[path]] for path in files}
    order = sorted(
        files, key=lambda path: [(_key(each), name) for each, name in zip(words[path], names[path], strict=True)]
    )
    for folder in {path.parent for path in files}:
        slots = [slot for slot, path in enumerate(order) if path.parent == folder]
        siblings = [order[slot] for slot in slots]
        are_numbered = any(word.role is Role.NUMBER for path in siblings for word in words[path][-1])
        for slot, path in zip(slots, _by_tags(siblings, tags, are_numbered=are_numbered), strict=True):
            order[slot] = path
    parts = []
    for path in order:
        own, chapters = tuple(word for each in words[path] for word in each), tags[path].chapters
        parts += (
            [Part(path, title, words_of(title, language), start) for start, title in chapters]
            if len(chapters) > 1
            else [Part(path, title_of(path.stem), own)]
        )
    return parts


def language_of(names: Sequence[str], likeliest: str) -> str:
    """The one that makes most of them. A book need not be in the patient's."""

    def telling_words(language: str) -> tuple[int, bool]:
        return sum(word.role in _TELLING for name in names for word in words_of(name, language)), language == likeliest

    return max(all_packs(), key=telling_words)


def numbered(parts: Sequence[Part], kind: Role, number: int | None) -> Part | None:
    """By the label "chapter 3", where the parts have such; else by their own numbers; else by counting."""
    body = [part for part in parts if not any(word.role in _RANKS for word in part.words)]
    if number is None:
        return (body or parts)[-1]
    labels = [_label(part.words, kind) for part in parts]
    if not any(labels) and kind is not Role.DISC:
        parts = parts if kind is Role.TRACK else body
        labels = _own_numbers(parts) or [*range(1, len(parts) + 1)]
    return next((part for part, label in zip(parts, labels, strict=True) if label == number), None)


def is_positional(title: str, language: str) -> bool:
    """Whether it is a place in something larger, as "Chapter 3: The storm", "CD 2" and "Prologue" are."""
    words = words_of(title, language_of([title], language))
    is_labelled = _label(words, Role.CHAPTER) or _label(words, Role.DISC)
    return bool(is_labelled) or all(word.role in _TELLING | SMALL for word in words)


def _own_numbers(parts: Sequence[Part]) -> list[int | None]:
    """Each one's first number, or else its last, if those tell them apart. A year, or 101 for disc 1, is no count."""
    numbers = [[word.number or 0 for word in part.words if word.role is Role.NUMBER] for part in parts]
    for side in (0, -1) if numbers and all(numbers) else ():
        if len(ends := {each[side] for each in numbers}) == len(parts) and min(ends) < 100:
            return [each[side] for each in numbers]
    return []


def _label(words: Sequence[Word], kind: Role) -> int | None:
    words = [word for word in words if word.role not in SMALL]
    for place, word in enumerate(words):
        if word.role is kind:
            after = [each for each in words[place + 1 : place + 2] if each.role is Role.NUMBER]
            if beside := after or [each for each in words[max(0, place - 1) : place] if each.is_ordinal]:
                return beside[0].number
    return None


def _key(words: Sequence[Word]) -> list[tuple[int, int, str]]:
    telling = (word for word in words if word.role not in DIVISIONS | SMALL)
    return [
        (0, word.number or 0, "") if word.role is Role.NUMBER else (_RANKS.get(word.role, 1), 0, word.text)
        for word in telling
    ]


def _by_tags(siblings: list[Path], tags: dict[Path, Tags], *, are_numbered: bool) -> list[Path]:
    """Tags that repeat are no order. Nor are tags on only some files, if the names give one."""
    tagged = {path: track for path in siblings if (track := tags[path].track)}
    if len(set(tagged.values())) < len(tagged) or (are_numbered and len(tagged) < len(siblings)):
        return siblings
    in_order = iter(sorted(tagged, key=tagged.__getitem__))
    return [next(in_order) if path in tagged else path for path in siblings]
