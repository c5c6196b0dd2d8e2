"""The time of day in a reply. "Eight" is sure only where the reply or the question says which eight."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from appliance.domain.form import Question
from appliance.domain.reading import Found
from appliance.language.packs.pack import Pack
from appliance.language.packs.rules import DayPart, any_of
from appliance.language.understanding.amounts import NUMBER
from appliance.language.understanding.leftovers import stands
from appliance.language.understanding.mentions import Mention, settled
from appliance.language.understanding.numerals import in_digits, with_digits
from appliance.language.understanding.units import unit_at
from appliance.language.understanding.verdicts import Topic
from appliance.language.words import content, without, words_after, words_before

_DAY, _HALF_DAY = 24 * 60, 12 * 60
# The hours from which and up to which each part of the day runs.
_HOURS: dict[DayPart, tuple[int, int]] = {
    "am": (0, 12),
    "pm": (12, 24),
    "morning": (1, 12),
    "midday": (11, 15),
    "afternoon": (12, 19),
    "evening": (16, 25),
    "night": (19, 30),
    "rising": (3, 12),
    "bedtime": (18, 28),
}
_WAKING_HOURS = (7, 19)
_OTHER_WORDS = 2
_STAMMER_OR_TIME = re.compile(r"\b(\d\d) \1\b")


@dataclass(frozen=True)
class ClockTime:
    """`minutes` are after midnight. Unless it `is_24_hour`, it may be twelve hours later."""

    minutes: int
    is_24_hour: bool
    start: int
    end: int


def time_in(text: str, question: Question, pack: Pack) -> Found | None:
    topic, rules = Topic(question.text, pack), pack.numbers
    parts = [without(part, rules.not_a_number, rules.clock.not_a_time) for part in in_digits(text, pack)]
    mentions = list(_mentions(parts, topic))
    if not (kept := settled(mentions, parts, pack, pack.words.retraction)):
        return None
    sure = any(each.sure for each in kept) and stands(kept, mentions, parts, topic)
    return Found(kept[0].value, sure and not _STAMMER_OR_TIME.search(with_digits(text, pack)))


def times_in(statement: str, pack: Pack) -> list[ClockTime]:
    """Takes a statement in digits. Where readings overlap, the longest stands: "half past 8" holds "8"."""
    clock = pack.numbers.clock
    named = "|".join(clock.named_hours)
    matches = [(m, offset) for form, offset in clock.forms for m in _compiled(form, named).finditer(statement)]
    found: list[ClockTime] = []
    for match, offset in sorted(matches, key=lambda each: (each[0].start(), -each[0].end())):
        if (not found or match.start() >= found[-1].end) and (time := _read(match, offset, pack)):
            found.append(time)
    return found


def resolved(time: ClockTime, words: str, pack: Pack) -> int | None:
    """The minutes after midnight, if the time or the parts of the day that the words name leave one reading."""
    named = [name for name, cue in pack.numbers.clock.day_parts.items() if cue.search(words)]
    readings = {minutes for name in named for minutes in _within(time, _HOURS[name])}
    if time.is_24_hour and not named:
        return time.minutes
    return readings.pop() if len(readings) == 1 else None


@cache
def _compiled(form: str, named_hours: str) -> re.Pattern[str]:
    for name, digits in (("hour", rf"\d\d?|{named_hours}"), ("past", r"\d\d?"), ("to", r"\d\d?")):
        form = form.replace(f"{{{name}}}", f"(?P<{name}>{digits})")
    return any_of(rf"(?<!\.)(?:{form})(?!\.)")


def _read(match: re.Match[str], offset: int, pack: Pack) -> ClockTime | None:
    groups, rules = match.groupdict(), pack.numbers
    said, past, to = groups["hour"], int(groups.get("past") or 0), int(groups.get("to") or 0)
    hour = int(said) if said.isdigit() else rules.clock.named_hours[said]
    following = words_after(match.string, match.end(), 1)
    is_amount = unit_at(following, 0, pack) or any(cue.fullmatch(following) for cue in rules.units)
    if hour > 24 or past > 59 or to > 30 or (is_amount and match.group()[-1].isdigit() and not (past or offset)):
        return None
    is_24_hour = not said.isdigit() or hour > 12 or said.startswith("0")
    return ClockTime((hour * 60 + past - to + offset) % _DAY, is_24_hour, *match.span())


def _within(time: ClockTime, hours: tuple[int, int]) -> list[int]:
    first, last = hours
    readings = [time.minutes] if time.is_24_hour else [time.minutes, (time.minutes + _HALF_DAY) % _DAY]
    return [minutes for minutes in readings if (minutes - first * 60) % _DAY < (last - first) * 60]


def _mentions(parts: Sequence[str], topic: Topic) -> Iterator[Mention]:
    pack, clock, asked = topic.pack, topic.pack.numbers.clock, content(topic.words, topic.pack)
    times = [times_in(part, pack) for part in parts]
    untimed = " ".join(part for part, found in zip(parts, times, strict=True) if not found)
    for index, part in enumerate(parts):
        rest = part
        for time in reversed(times[index]):
            rest = f"{rest[: time.start]} {rest[time.end :]}"
        others = content(without(rest, pack.words.padding, pack.numbers.estimate, *clock.day_parts.values()), pack)
        stray_number = NUMBER.search(without(rest, *clock.day_parts.values())) and not any(
            cue.search(rest) for cue in pack.numbers.units
        )
        doubted = stray_number or pack.words.not_so.search(part) or topic.is_about_another_time(part)
        for time in times[index]:
            before = words_before(part, time.start, 3)
            if pack.words.negation.search(without(before, pack.words.retraction)):
                continue
            minutes, known = _in_context(time, (part, untimed), topic)
            framed = clock.at.search(before) or len(others - asked) <= _OTHER_WORDS
            inexact = clock.inexact.search(without(rest, *clock.day_parts.values(), clock.at))
            sure = known and bool(framed) and not (doubted or inexact)
            yield Mention(f"{minutes // 60:02}:{minutes % 60:02}", index, time.start, time.end, False, sure)


def _in_context(time: ClockTime, said: Sequence[str], topic: Topic) -> tuple[int, bool]:
    """The reply's own "in the evening" goes before the question's. With neither, the waking hours are a guess."""
    pack, clock = topic.pack, topic.pack.numbers.clock
    guess = next(iter(_within(time, _WAKING_HOURS)), time.minutes)
    for words in said:
        if any(cue.search(words) for cue in clock.day_parts.values()):
            minutes = resolved(time, words, pack)
            return (guess, False) if minutes is None else (minutes, True)
    if time.is_24_hour:
        return time.minutes, True
    named = [name for cues in (clock.day_parts, clock.asked) for name, cue in cues.items() if cue.search(topic.words)]
    readings = {minutes for name in named for minutes in _within(time, _HOURS[name])}
    return (readings.pop(), True) if len(readings) == 1 else (guess, False)
