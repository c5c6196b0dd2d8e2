"""What some words say of a fall, and which of a form's answers say that there was one."""

from datetime import datetime, time, timedelta

from appliance.domain.concern import Concern
from appliance.domain.fall import WEEK, Dating, FallAccount
from appliance.domain.form import Kind, Question, Value
from appliance.language.packs.pack import Pack
from appliance.language.understanding.event_time import event_time
from appliance.language.understanding.periods import period_asked
from appliance.language.understanding.remarks import sentences_of
from appliance.language.words import plain, spoken

_DAY, _MONTH = timedelta(days=1), timedelta(days=31)
_MOST_FALLS = 99


def fall_told(text: str, pack: Pack, now: datetime, *, is_cry: bool = False, in_form: bool = False) -> FallAccount:
    """With no time, a fall is of the last day. A form looks back further, and so does "since my fall"."""
    remarks = [remark for sentence in sentences_of(text, pack) for remark in sentence.remarks]
    own = " ".join(each.written for each in remarks if pack.concerns.topics[Concern.FALL].search(each.words)) or text
    rules, words = pack.falls, spoken(own, pack)
    if when := event_time(own, pack, now):
        earliest, latest, dating = when.earliest, when.latest, Dating.SAID
    elif rules.refers_back.search(words):
        earliest, latest, dating = now - _MONTH, now, Dating.SPAN
    elif is_cry:
        earliest, latest, dating = now, now, Dating.SAID
    else:
        earliest, latest, dating = now - (WEEK if in_form else _DAY), now, Dating.FRESH
    count = next((count for count, cue in rules.counts.items() if cue.search(words)), 1)
    places = [place for place, cue in rules.places.items() if cue.search(words)]
    return FallAccount(
        earliest=earliest,
        latest=latest,
        dating=dating,
        count=count,
        place=places[0] if len(places) == count == 1 else "",
        is_another=bool(rules.another.search(words)),
    )


def falls_answered(question: Question, value: Value | None, words: str, pack: Pack) -> int | None:
    """How many at least. None unless the question asks whether the patient fell, and the answer settles that."""
    if question.type is Kind.MULTI:
        return 1 if any(_is_about_falling(choice.label, pack) for choice in question.chosen(value)) else None
    if not _is_about_falling(question.text, pack):
        return None
    if isinstance(value, bool):
        return int(value)
    if question.type is Kind.NUMBER and isinstance(value, int | float):
        is_count = pack.numbers.how_many.search(plain(question.text, pack))
        return min(max(round(value), 0), _MOST_FALLS) if is_count else None
    if question.type is Kind.CHOICE:
        nones = [each for each in question.choices if _says_none(each.label, pack)]
        sure = [each for each in question.chosen(value) if each.scored and not _is_hedged(each.label, pack)]
        return int(sure[0] not in nones) if nones and sure else None
    if question.type is Kind.OPEN and not _is_hedged(words, pack):
        said = spoken(words, pack)
        return 1 if pack.yes_no.yes.match(said) else 0 if pack.yes_no.no.match(said) else None
    return None


def asked_since(question: Question, pack: Pack, now: datetime) -> datetime:
    """How far back a question looks. One that does not say is taken to mean a week."""
    if (days := period_asked(question, pack)) and days > 1:
        return now - timedelta(days)
    if not (when := event_time(question.text, pack, now)):
        return now - (_DAY if days else WEEK)
    midnight = datetime.combine(now.date(), time(), now.tzinfo)
    return when.earliest if when.earliest >= midnight else min(when.latest, now - _DAY)


def _is_about_falling(text: str, pack: Pack) -> bool:
    words = plain(text, pack)
    return bool(pack.concerns.topics[Concern.FALL].search(words)) and not pack.falls.not_whether.search(words)


def _says_none(label: str, pack: Pack) -> bool:
    words = plain(label, pack)
    return (words == "0" or bool(pack.words.negation.search(words))) and not _is_hedged(label, pack)


def _is_hedged(text: str, pack: Pack) -> bool:
    return bool(pack.words.hedge.search(plain(text, pack)))
