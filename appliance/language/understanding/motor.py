"""Off time, dyskinesia and freezing in plain talk: one time that it happened, or a clue to when it does."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from appliance.domain.timeline import EntryKind
from appliance.language.packs.pack import Pack
from appliance.language.understanding.event_time import EventTime, begins_with_a_time, event_time, without_times
from appliance.language.understanding.intents import asks
from appliance.language.understanding.remarks import Remark, sentences_of
from appliance.language.words import clauses, content, is_negated, spoken, without, words_after

_NEAR = timedelta(hours=5)
_ANY_NOON = datetime(2001, 1, 1, 12)
_LONGEST_CHARACTERS, _FEW_WORDS = 1000, 2
_LONGEST_TIME_WORDS = 8  # Of a remark that does no more than give the time of the one beside it.


class MotorReport(NamedTuple):
    """`when` is the last day, if it is past and they did not say. One that `goes_on` is so now."""

    state: EntryKind
    when: EventTime
    goes_on: bool


def motor_reports(text: str, pack: Pack, now: datetime) -> list[MotorReport]:
    rules = pack.motor
    cues = [
        (state, cue, table is rules.bare_states)
        for table in (rules.states, rules.bare_states)
        for state, cue in table.items()
    ]
    if not any(cue.search(words := spoken(text[:_LONGEST_CHARACTERS], pack)) for _, cue, _ in cues):
        return []
    if rules.for_another.search(words):
        return []
    remarks, found = list(_statements(text, pack)), dict[tuple[EntryKind, EventTime], MotorReport]()
    for place, remark in enumerate(remarks):
        beside = [*remarks[max(place - 1, 0) : place], *remarks[place + 1 : place + 2]]
        for state, cue, is_bare in cues:
            match = cue.search(remark.words)
            if match and _holds(match, pack) and (not is_bare or _stands_alone(match, remark, pack)):
                report = _dated(state, match, beside, pack, now)
                found[state, report.when] = report
    return list(found.values())


def is_clue(text: str, pack: Pack, asked: str = "") -> bool:
    """It says when the symptoms tend to come. `asked` is a form's question, which may have named them."""
    rules, words = pack.motor, " ".join(each.words for each in _statements(text, pack))
    is_on_topic = any(rules.topic.search(each) for each in (words, spoken(asked, pack)))
    # A bare "often" is an answer, and no clue.
    says_enough = len(words.split()) > _FEW_WORDS and not rules.for_another.search(words)
    return bool(is_on_topic and says_enough and rules.habit.search(words))


def motor_intent_in(text: str, pack: Pack) -> str | None:
    """Feet that are frozen now want a count, and not only a note."""
    if reports := motor_reports(text, pack, _ANY_NOON):
        is_frozen = any(each.state is EntryKind.FREEZING and each.goes_on for each in reports)
        return "freezing" if is_frozen else "motor_state"
    return (
        "motor_clue"
        if pack.motor.habit.search(spoken(text[:_LONGEST_CHARACTERS], pack)) and is_clue(text, pack)
        else None
    )


def corrected_time(text: str, pack: Pack, now: datetime, noted: datetime) -> EventTime | None:
    """ "No, it was at two", said straight after a time was read back."""
    words = spoken(text[:_LONGEST_CHARACTERS], pack)
    rest = without(without_times(words, pack, is_led=True), pack.words.negation, pack.words.rethink, pack.motor.past)
    if not (pack.words.negation.match(words) or pack.words.rethink.search(words)) or content(rest, pack):
        return None
    when = event_time(words, pack, now, asked=EventTime(noted - _NEAR, min(noted + _NEAR, now)))
    return when if when and when.is_exact else None


def _statements(text: str, pack: Pack) -> Iterator[Remark]:
    for sentence in sentences_of(text[:_LONGEST_CHARACTERS], pack):
        for remark in sentence.remarks:
            is_a_story = remark.tells_story or remark.is_framed
            if not (is_a_story or asks(remark.written, pack) or pack.concerns.of_others.search(remark.words)):
                yield remark


def _holds(match: re.Match[str], pack: Pack) -> bool:
    rules, words, rest = pack.motor, match.string, words_after(match.string, match.end(), 8)
    # The "no" of "no, I'm off" is an answer.
    before = pack.people.no.sub("", words[: match.start()]) if rules.subject.match(match[0]) else words[: match.start()]
    is_denied = is_negated(before, len(before), pack) or pack.words.negation.search(match[0])
    return not (
        is_denied or rules.denied_after.match(rest) or rules.no_report.search(words) or rules.habit.search(words)
    )


def _stands_alone(match: re.Match[str], remark: Remark, pack: Pack) -> bool:
    """A bare "off" must end its clause, or go on with a time: "I'm off to bed" is none."""
    rest = words_after(match.string, match.end(), 8)
    ends_a_clause = not rest or any(clause.endswith(match[0]) for clause in clauses(remark.written, pack))
    return ends_a_clause or bool(pack.motor.after_bare.match(rest)) or begins_with_a_time(rest, pack)


def _dated(state: EntryKind, match: re.Match[str], beside: Sequence[Remark], pack: Pack, now: datetime) -> MotorReport:
    """A time that follows a medicine is that dose's."""
    rules, words = pack.motor, match.string
    if medicine := pack.talk.medicine.search(words, match.end()):
        words = words[: medicine.start()]
    is_past = bool(rules.past.search(words))
    when = event_time(words, pack, now, goes_on=not is_past)
    if is_past and not (when and when.is_exact):
        own = (each.words for each in beside if _is_only_a_time(each.words, pack))
        when = event_time(" ".join([words, *own]), pack, now)
    goes_on = not is_past and bool(rules.since.search(words))
    if not is_past and not (when and when.latest < now and (when.is_exact or not goes_on)):
        return MotorReport(state, EventTime(now, now), goes_on=True)
    if not when and rules.just.search(words):
        when = EventTime(now, now)
    return MotorReport(state, when or EventTime(now - timedelta(days=1), now), goes_on)


def _is_only_a_time(words: str, pack: Pack) -> bool:
    cues = (*pack.motor.states.values(), *pack.motor.bare_states.values(), pack.talk.medicine)
    is_bare = len(words.split()) <= _LONGEST_TIME_WORDS and not content(without_times(words, pack), pack)
    return is_bare and not any(cue.search(words) for cue in cues)
