"""An utterance as the pieces of talk about doses: the pack's kinds of word, times, names of medicines, and the rest."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from difflib import SequenceMatcher
from functools import cache
from itertools import groupby

from appliance.language.packs.pack import Pack, load_pack
from appliance.language.timing.clock_times import ClockTime, clock_times
from appliance.language.timing.lengths import lengths
from appliance.language.timing.lexicon import WORD, Lexicon, folded, spoken_lexicon_with
from appliance.language.timing.words import Words, longest

# Besides the kinds in the packs' doses.toml. An `UNKNOWN` word has no other, and a `DRUG` is not on the card.
UNKNOWN, NAME, DRUG, CLOCK, LENGTH, AGO, AHEAD = "unknown", "name", "drug", "clock", "length", "length_ago", "ahead"

_OF_TIMING = ("and", "or", "only", "correction", "number", "unit", "day", "days_ago", "today_at", "weekday")
_PERIODS = ("period", "bare_period", "meal", "today_at")
_AFTER_A_TIME = ("and", "joint", "took", "unsure")
_SOUNDS = str.maketrans("eiouycz", "aaaaass")
_AGREEMENT = re.compile(r"(e?e?s?|[aio])$")
_ENDING = re.compile(r"(?<=\w{4})[aeos]$")
_SAME_NAME, _SHORTEST_NAME, _MOST_NAME_WORDS = 0.85, 4, 3


@dataclass(frozen=True)
class Piece:
    """`gap` is the punctuation before it, and `said` its words as they were written."""

    kinds: frozenset[str]
    said: str
    gap: str = ""
    names: tuple[str, ...] = ()
    clock: ClockTime | None = None
    length: timedelta | None = None
    number: int | None = None
    period: str | None = None
    days_ago: int | None = None
    minute: int | None = None

    def is_a(self, *kinds: str) -> bool:
        return not self.kinds.isdisjoint(kinds)


def pieces_of(text: str, pack: Pack, names: Sequence[str]) -> list[Piece]:
    """`names` are those of the patient's medicines."""
    if ends := "|".join(pack.doses.compound_ends):
        text = re.sub(rf"(?<=\w\w\w)({ends})\b", r" \1", text, flags=re.IGNORECASE)
    words, pieces, at = Words(text, _lexicon(pack.code)), list[Piece](), 0
    spellings = [(name, spelling) for name in names for spelling in _spellings(name, pack)]
    while at < len(words):
        found = [
            *_names(words, at, spellings, pack),
            *_times(words, at),
            *_minutes(words, at),
            *_phrases(words, at, pack),
        ]
        piece, end = max(found, key=lambda each: each[1], default=(_unknown(words, at, pack), at + 1))
        pieces.append(replace(piece, said=words.said(at, end), gap=_gap_before(words, at)))
        at = end
    return _without_food(pieces)


def _without_food(pieces: list[Piece]) -> list[Piece]:
    """ "With a sip of tea" says nothing of the dose. Elsewhere those words are as unknown as any."""
    kept: list[Piece] = []
    for piece in pieces:
        lead = next((place for place in reversed(range(len(kept))) if not _may_lead_to_food(kept[place])), None)
        if piece.is_a("food") and lead is not None and kept[lead].is_a("along_with"):
            kept[lead:] = [replace(kept[lead], kinds=frozenset({"along_with", "idle"}))]
        else:
            is_unknown = piece.kinds <= {"food", "along_with", "supply"}
            kept.append(replace(piece, kinds=piece.kinds | {UNKNOWN}) if is_unknown else piece)
    return kept


def _may_lead_to_food(piece: Piece) -> bool:
    return piece.is_a("own", "idle", "and") and not piece.is_a("along_with")


def likeness(said: str, name: str, pack: Pack) -> float:
    heard = "".join(WORD.findall(folded(said)))
    return max((SequenceMatcher(None, heard, each).ratio() for each in _spellings(name, pack)), default=0.0)


def kinds_in(text: str, pack: Pack) -> set[str]:
    return {kind for piece in pieces_of(text, pack, ()) for kind in piece.kinds}


@cache
def _lexicon(code: str) -> Lexicon:
    return spoken_lexicon_with(code, load_pack(code).doses.words)


def _gap_before(words: Words, at: int) -> str:
    """Only what parts two words. A recogniser's full stop may come before a small letter."""
    between = words.text[words.tokens[at - 1].end : words.tokens[at].start] if at else ""
    return next((mark for mark in "?!;.," if mark in words.gap(at) and " " in between), "")


def _spellings(name: str, pack: Pack) -> list[str]:
    """A name whole, and each of its words that could be a name alone."""
    parts = [folded(word) for word in WORD.findall(name) if word.isalpha()]
    alone = (part for part in parts if len(part) >= _SHORTEST_NAME and not _is_ordinary(part, pack))
    return list(dict.fromkeys(filter(None, ["".join(parts), *alone])))


def _is_ordinary(word: str, pack: Pack) -> bool:
    kinds = {kind for kind, _ in _lexicon(pack.code).phrases.get(word, ())}
    return word in pack.words.function or bool(kinds - {"levodopa", "has_levodopa"})


def _names(words: Words, at: int, spellings: Sequence[tuple[str, str]], pack: Pack) -> Iterator[tuple[Piece, int]]:
    """As a recogniser may spell or split one. The name of another drug is never a slip for it."""
    for end in range(at + 1, min(at + _MOST_NAME_WORDS, len(words)) + 1):
        heard = "".join(map(words.word, range(at, end)))
        found = [name for name, spelling in spellings if heard == spelling]
        is_odd = not any(_is_ordinary(words.word(edge), pack) or words.word(edge).isdigit() for edge in (at, end - 1))
        if not found and is_odd and not any(pack.talk.medicine.fullmatch(words.word(n)) for n in range(at, end)):
            alike = (each for each in spellings if abs(len(heard) - len(each[1])) <= 2)
            found = [name for name, each in alike if _sounds_like(heard, each)]
        if not found and end == at + 1:  # "Paracetamolo", "aspirins".
            found = [name for name, each in spellings if _ENDING.sub("", heard) == _ENDING.sub("", each)]
        whole = [name for name in found if _spellings(name, pack)[0] == heard]
        if found:
            yield Piece(frozenset({NAME}), "", names=tuple(dict.fromkeys(whole or found))), end


def _sounds_like(heard: str, spelling: str) -> bool:
    one, other = ("".join(letter for letter, _ in groupby(each.translate(_SOUNDS))) for each in (heard, spelling))
    return (one == other and len(one) > _SHORTEST_NAME) or SequenceMatcher(None, heard, spelling).ratio() >= _SAME_NAME


def _times(words: Words, at: int) -> Iterator[tuple[Piece, int]]:
    """In "my eleven o'clock one", the last word is no minute."""
    for lead in (words.first(at, "ago_before"), words.first(at, "in"), None):
        start = words.past(lead.end if lead else at, "about")
        if (lead or start == at) and (length := longest(lengths(words, start))):
            after = words.first(length.end, "ago")
            kind = AGO if after or (lead and lead.value == "ago_before") else AHEAD if lead else LENGTH
            is_a_clock = kind == LENGTH and any(
                each.end >= length.end for each in clock_times(words, at)
            )  # "7 heures".
            if not (
                is_a_clock
                or (kind == LENGTH and length.value.unit == 1)
                or (kind == AHEAD and words.first(at, "earlier"))
            ):
                yield Piece(frozenset({kind}), "", length=length.value.span), after.end if after else length.end
    clocks = (
        each for each in clock_times(words, at) if not (each.value.is_loose and words.first(each.end - 1, "thing"))
    )
    if clock := longest(clocks):
        is_article = clock.value.is_bare and words.first(clock.end - 1, "own") and not words.is_cut(clock.end)
        is_article = is_article and not words.first(clock.end, "me", "took", "link")
        is_number = clock.value.is_bare and (not clock.value.has_lead or words.first(clock.end, "noun", "unit"))
        if not (is_article or is_number):
            kinds = {CLOCK, *["until"] * bool(words.first(at, "until"))}
            yield Piece(frozenset(kinds), "", clock=clock.value), clock.end


def _minutes(words: Words, at: int) -> Iterator[tuple[Piece, int]]:
    """ "At ten past", with no hour."""
    found = words.first(words.past(words.past(at, "at"), "about"), "minute")
    if found and (found.end == len(words) or words.gap(found.end).strip() or words.first(found.end, *_AFTER_A_TIME)):
        yield Piece(frozenset({"minute", "earlier"}), "", minute=int(found.value)), found.end


def _phrases(words: Words, at: int, pack: Pack) -> Iterator[tuple[Piece, int]]:
    wanted = {*pack.doses.words, *_OF_TIMING, *_PERIODS} - {"at", "more", "minute"}
    if not (meanings := [each for each in words.meanings(at) if each.kind in wanted]):
        return
    values = {each.kind: each.value for each in meanings if each.end == meanings[0].end}
    period = next((values[kind] for kind in _PERIODS if kind in values), None)
    days_ago = values.get("days_ago", -values["day"] if "day" in values else 0 if "today_at" in values else None)
    if "last_night" in values:
        period, days_ago = "night", 1
    if period and "day" in values:  # "Morgen" is the morning after a day's name or before a noun, and else tomorrow.
        is_morning = words.before(at, "day", "days_ago", "own", "due_at") is not None or words.first(at + 1, "noun")
        period, days_ago = (period, None) if is_morning else (None, days_ago)
    kinds = {*values, *[DRUG] * bool(values.keys() & {"levodopa", "has_levodopa"})}
    bare = next((each.value for each in clock_times(words, at) if each.end == meanings[0].end), None)
    piece = Piece(frozenset(kinds), "", clock=bare, number=values.get("number"), period=period, days_ago=days_ago)
    yield piece, meanings[0].end


def _unknown(words: Words, at: int, pack: Pack) -> Piece:
    """Where a participle agrees with its noun, the pack need not list each form."""
    word = words.word(at)
    if pack.doses.participles_agree and _AGREEMENT.sub("", word) in _participles(pack.code):
        return Piece(frozenset({"took"}), "")
    return Piece(frozenset({DRUG if pack.talk.medicine.fullmatch(word) else UNKNOWN}), "")


@cache
def _participles(code: str) -> set[str]:
    listed = (phrase for phrase, meanings in _lexicon(code).phrases.items() if ("took", "took") in meanings)
    return {_AGREEMENT.sub("", word) for word in listed if len(word) > _SHORTEST_NAME + 2}
