"""The time of day in a reply. "Eight" is sure only where the reply or the question says which eight."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from appliance.domain.form import Question
from appliance.domain.reading import Found
from appliance.language.packs.pack import Pack
from appliance.language.timing.clock_times import DAY, ClockTime, bare_times
from appliance.language.timing.words import Words, longest
from appliance.language.understanding.amounts import NUMBER
from appliance.language.understanding.leftovers import stands
from appliance.language.understanding.mentions import Mention, settled
from appliance.language.understanding.numerals import in_digits, with_digits
from appliance.language.understanding.verdicts import Topic
from appliance.language.words import content, without, words_before

_WAKING_HOURS = range(7 * 60, 19 * 60)
_OTHER_WORDS = 2
_STAMMER_OR_TIME = re.compile(r"\b(\d\d) \1\b")


class _Statement(NamedTuple):
    """Its times with their places, the parts of the day that it names, and its other words."""

    times: list[tuple[ClockTime, int, int]]
    periods: list[str]
    rest: str


def time_in(text: str, question: Question, pack: Pack) -> Found | None:
    topic, rules = Topic(question.text, pack), pack.numbers
    parts = [without(part, rules.not_a_number, rules.clock.not_a_time) for part in in_digits(text, pack)]
    mentions = list(_mentions(parts, topic))
    if not (kept := settled(mentions, parts, pack, pack.words.retraction)):
        return None
    sure = any(each.sure for each in kept) and stands(kept, mentions, parts, topic)
    return Found(kept[0].value, sure and not _STAMMER_OR_TIME.search(with_digits(text, pack)))


def _read(text: str, pack: Pack) -> _Statement:
    words, times, periods, rest, at = Words.spoken(text, pack), list[tuple[ClockTime, int, int]](), [], "", 0
    while at < len(words):
        follows_a_time = bool(times and at and times[-1][2] == words.tokens[at - 1].end)
        lead = words.first(at, "meal_lead")
        period = words.first(at, "period", "bare_period", "periods", "today_at", "meal", *["half_day"] * follows_a_time)
        period = period or (lead and words.first(lead.end, "meal"))
        time = longest(bare_times(words, at))
        if time and not (period and (period.end > time.end or follows_a_time)):
            times.append((time.value, words.tokens[at].start, words.tokens[time.end - 1].end))
            at = time.end
        elif period:
            periods.append(period.value)
            at = period.end
        else:
            rest += words.text[words.tokens[at - 1].end if at else 0 : words.tokens[at].end]
            at += 1
    return _Statement(times, periods, rest.strip())


def _mentions(parts: Sequence[str], topic: Topic) -> Iterator[Mention]:
    pack, clock, asked = topic.pack, topic.pack.numbers.clock, content(topic.words, topic.pack)
    statements = [_read(part, pack) for part in parts]
    elsewhere = [period for each in statements if not each.times for period in each.periods]
    for index, (part, (times, periods, rest)) in enumerate(zip(parts, statements, strict=True)):
        others = content(without(rest, pack.words.padding, pack.numbers.estimate), pack)
        stray_number = NUMBER.search(rest) and not any(cue.search(rest) for cue in pack.numbers.units)
        doubted = stray_number or pack.words.not_so.search(part) or topic.is_about_another_time(part)
        for time, start, end in times:
            before = words_before(part, start, 3)
            if pack.words.negation.search(without(before, pack.words.retraction)):
                continue
            minutes, known = _in_context(time, periods or elsewhere, topic)
            framed = clock.at.search(before) or len(others - asked) <= _OTHER_WORDS
            sure = known and bool(framed) and not (doubted or clock.inexact.search(without(rest, clock.at)))
            yield Mention(f"{minutes % DAY // 60:02}:{minutes % 60:02}", index, start, end, False, sure)


def _in_context(time: ClockTime, periods: Sequence[str], topic: Topic) -> tuple[int, bool]:
    """The reply's own "in the evening" goes before the question's. With neither, the waking hours are a guess."""
    if not (periods or time.is_open):
        return time.minutes, True
    asked = [name for name, cue in topic.pack.numbers.clock.asked.items() if cue.search(topic.words)]
    periods = periods or [*_read(topic.words, topic.pack).periods, *asked]
    readings = {minutes % DAY for period in periods for minutes in time.readings(period)}
    guess = next((minutes for minutes in time.readings() if minutes in _WAKING_HOURS), time.minutes)
    return (readings.pop(), True) if len(readings) == 1 else (guess, False)
