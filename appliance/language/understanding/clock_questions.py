"""Asking the time or the date: its noun, with no other words than those of asking, and perhaps a day."""

from datetime import date, timedelta
from typing import NamedTuple

from appliance.language.packs.pack import Pack
from appliance.language.timing.pieces import Scope, coming, piece_at
from appliance.language.timing.words import Read, Words
from appliance.language.words import plain, without

_NOUNS = {"time_noun": "time", "date_noun": "date"}
_ASKING = ("asking", "please", "filler", "again")
_ASKS = ("question", "asks", "lists", "tell", "remind", "start", "please")
_LONGEST_CHARACTERS = 150
_ANY_DAY = date(2001, 1, 1)


class ClockQuestion(NamedTuple):
    intents: tuple[str, ...]
    day: date


def clock_question_in(text: str, pack: Pack, today: date) -> ClockQuestion | None:
    if len(text) > _LONGEST_CHARACTERS:
        return None
    opening, comma, rest = text.partition(",")
    if comma and pack.talk.cues["bare_greeting"].fullmatch(plain(opening, pack)):  # "Morgen" is also tomorrow.
        text = rest
    question, comma, address = text.rpartition(",")
    if comma and not without(plain(address, pack), pack.words.padding):  # "…, my dear?"
        text = question + "?" * address.rstrip().endswith("?")
    words, at, intents, day = Words.spoken(text, pack), 0, list[str](), today
    is_asked = text.rstrip().endswith("?") or words.holds(0, len(words), *_ASKS)
    while at < len(words):
        known = words.first(at, *_NOUNS, *_ASKING)
        if noun := words.first(at, *_NOUNS):
            if words.first(at, "determiner") and not is_asked:  # "C'est l'heure".
                return None
            intents, at = [*intents, _NOUNS[noun.value]], noun.end
        elif (named := _day_at(words, at, today)) and not (known and known.end > named.end):
            day, at = named
        elif known:
            at = _before_a_noun(words, at, known.end)
        else:
            return None
    return (
        ClockQuestion(tuple(dict.fromkeys(intents)), day)
        if intents and (day == today or "time" not in intents)
        else None
    )


def clock_intent_in(text: str, pack: Pack) -> str | None:
    question = clock_question_in(text, pack, _ANY_DAY)
    return question.intents[0] if question else None


def _before_a_noun(words: Words, at: int, end: int) -> int:
    return next((place for place in range(at + 1, end) if words.first(place, *_NOUNS)), end)


def _day_at(words: Words, at: int, today: date) -> Read[date] | None:
    if ago := words.first(at, "days_ago"):
        return Read(today - timedelta(ago.value), ago.end)
    if not (piece := piece_at(words, at, Scope(today, in_text=True))):
        return None
    days = [*piece.value.dates, *(coming(weekday, today) for weekday in piece.value.weekdays)]
    return Read(days[0], piece.end) if len(days) == 1 else None
