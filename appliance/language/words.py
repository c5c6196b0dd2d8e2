"""Text as the packs' rules see it: lower-case words, single spaces, no accents or punctuation."""

import re
from functools import lru_cache
from itertools import pairwise

import snowballstemmer

from appliance.language.packs.pack import Pack
from appliance.language.packs.rules import unaccented

# A word with its apostrophes, or a number with its sign and decimals. The comma of "1,000" is left to split it.
_WORD = re.compile(r"(?:(?<![\w-])-)?\d+(?:\.\d+|,\d{1,2}(?!\d))?|[^\W\d_]+(?:'[^\W\d_]+)*")
# An ellipsis is a halt inside a clause, and "2,5" is a number.
_CLAUSE_END = re.compile(r"[;:!?—–]|(?<![\d.])[.,](?!\.)|(?<!\.)[.,](?![\d.])| - ")
_LONG_WORD = 40  # Bounds each look around a match, so that time stays linear in the text's length.


def plain(text: str, pack: Pack) -> str:
    text = unaccented(text.lower()).replace("’", "'")
    text = text.replace("'", " ") if pack.words.elision else text
    return " ".join(pack.words.spellings.get(word, word) for word in _WORD.findall(text))


def clauses(text: str, pack: Pack) -> list[str]:
    """The plain words between one punctuation mark and the next."""
    return [words for part in _CLAUSE_END.split(text) if (words := plain(part, pack))]


def clause_spans(text: str) -> list[tuple[int, int]]:
    marks = list(_CLAUSE_END.finditer(text))
    return list(zip([0, *(mark.end() for mark in marks)], [*(mark.start() for mark in marks), len(text)], strict=True))


def spoken(text: str, pack: Pack) -> str:
    """The plain words, without hesitations or repeats."""
    return fluent(without(plain(text, pack), pack.words.hesitations))


def statements(text: str, pack: Pack) -> list[str]:
    """The spoken clauses, cut again before each "but" or "because"."""
    found = []
    for clause in clauses(text, pack):
        words = fluent(without(clause, pack.words.hesitations))
        cuts = [0, *(match.start() for match in pack.words.joins.finditer(words)), len(words)]
        found += [words[start:end].strip() for start, end in pairwise(cuts) if start < end]
    return found


def fluent(words: str) -> str:
    """Without the repeats of halting speech: "i i want to to stop" is "i want to stop", and "n no" is "no"."""
    words = re.sub(r"(?<!\S)([bcdfghjklmnprstvwz]{1,2}) (?=\1[^\W\d])", "", words)
    return re.sub(r"(?<!\S)(\S+(?: \S+){0,2}?)(?: \1)+(?!\S)", r"\1", words)


def without(words: str, *cues: re.Pattern[str]) -> str:
    for cue in cues:
        words = " ".join(cue.sub(" ", words).split())
    return words


def after_last(words: str, cue: re.Pattern[str]) -> str:
    ends = [match.end() for match in cue.finditer(words)]
    return words[ends[-1] :].strip() if ends else ""


def is_only(text: str, cue: re.Pattern[str], pack: Pack) -> bool:
    """Whether the cue is all that was said, repeats, hesitations and politeness aside."""
    words = plain(text, pack)
    unhesitating = without(words, pack.words.hesitations)
    readings = (words, unhesitating, without(unhesitating, pack.words.padding))
    return any(cue.fullmatch(reading) or cue.fullmatch(fluent(reading)) for reading in readings)


def is_negated(words: str, position: int, pack: Pack) -> bool:
    """Whether a negation stands in the three words before a position."""
    return bool(pack.words.negation.search(words_before(words, position, 3)))


def words_before(words: str, position: int, count: int) -> str:
    return " ".join(words[max(position - count * _LONG_WORD, 0) : position].split()[-count:])


def words_after(words: str, position: int, count: int) -> str:
    return " ".join(words[position : position + count * _LONG_WORD].split()[:count])


def stems(words: str, pack: Pack) -> set[str]:
    """All but the function words, cut so that "shakes" meets "shaking"."""
    return {_stem(word, pack.words.stemmer) for word in words.split() if word not in pack.words.function}


def content(words: str, pack: Pack) -> set[str]:
    """The stems that name a subject, and not just a time, a degree or an opinion."""
    return stems(" ".join(word for word in words.split() if word not in pack.words.light), pack)


@lru_cache(maxsize=20_000)
def _stem(word: str, language: str) -> str:
    stemmer = snowballstemmer.stemmer(language)  # It has state, so threads cannot share one.
    # Without its accent, "tombée" loses one letter at a time.
    return str(stemmer.stemWord(stemmer.stemWord(word[:_LONG_WORD])))
