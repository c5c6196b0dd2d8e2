"""A run of pieces, with its lists and second thoughts: "tomorrow at three, no, four in the afternoon"."""

from dataclasses import replace
from datetime import timedelta

from appliance.language.timing.days import Days
from appliance.language.timing.pieces import Scope, piece_at
from appliance.language.timing.when import When
from appliance.language.timing.words import Read, Words

_JOINTS = ("but", "correction", "negation", "or", "and", "please", "only", "filler")
_AFTER_A_RUN = ("opener", "that", "leads_on", "closing", "please", "and", "correction", "negation", "remind")
_MOST_PIECES = 40


def run_at(words: Words, start: int, scope: Scope) -> Read[When] | None:
    """It ends at the first word that is no part of it."""
    when, at, end, joints, is_list = When(), start, start, set[str](), False
    for _ in range(_MOST_PIECES):
        has_begun = end > start
        is_led = (has_begun or scope.is_led) and not joints & {"filler", "please"}
        unit = unit_of(when.span) if "correction" in joints and when.span else 0 if has_begun else scope.unit
        here = replace(scope, is_led=is_led, unit=unit)
        piece, joint = piece_at(words, at, here), words.first(at, *(_JOINTS if has_begun else ["negation"]))
        if piece and not (joint and joint.end > piece.end):
            is_second = when.has_time and piece.value.has_time and (piece.value.span or words.first(at, "into"))
            if has_begun and not joints and (is_second or opens_a_clause(words, at, piece, scope)):
                break
            is_list |= "and" in joints
            when = _with(when, piece.value, joints, words.said(start, piece.end))
            at, end, joints = piece.end, piece.end, set()
        elif joint:
            joints |= {each.kind for each in words.meanings(at) if each.end == joint.end}
            at = joint.end
        else:
            break
    if when.days and words.holds(start, end + 1, "too"):  # "Every day, Sundays too".
        when = replace(when, unclear=words.said(start, end))
    if len(when.times) == 2 and not (is_list or when.is_range):  # "At three, four": both, or a second thought?
        when = replace(when, unclear=words.said(start, end))
    is_doubtful = when.is_doubtful or words.holds(start, end, "doubtful", "loose_days")
    return Read(replace(when, is_doubtful=is_doubtful), end) if end > start else None


def unit_of(span: timedelta) -> int:
    """That a bare number has, after a length like this."""
    return next(unit for unit in (3600, 60, 1) if not span.total_seconds() % unit or unit == 1)


def opens_a_clause(words: Words, at: int, piece: Read[When], scope: Scope) -> bool:
    """As in "At three, tomorrow is her birthday"."""
    if piece.value.has_time or not words.is_cut(at) or words.is_cut(piece.end):
        return False
    return not (words.first(piece.end, *_AFTER_A_RUN) or piece_at(words, piece.end, replace(scope, is_led=True)))


def _with(when: When, piece: When, joints: set[str], said: str) -> When:
    is_exception = "but" in joints and when.days and piece.has_day and "only" not in joints  # "Every day but Sunday".
    if "correction" in joints and not is_exception:
        return when.corrected_by(piece)
    if "negation" in joints or is_exception:
        weekdays = piece.weekdays | (piece.days.named if piece.days else frozenset())
        excepted = Days(excepted=weekdays, excepted_dates=frozenset(piece.dates))
        return when.joined(When(excepted=excepted, lacks_day=True), said) if piece.has_day else when
    is_another_day = "and" in joints and when.has_day and piece.has_day
    is_aside = joints & {"filler", "and"} and when.days and piece.has_day and piece.days != when.days
    if "or" in joints or is_aside or (is_another_day and when.times and piece.days != when.days):
        return replace(when, unclear=said)
    if is_another_day and when.dates and piece.dates and not when.times:
        return replace(when, dates=(*when.dates, *piece.dates), is_doubtful=True).joined(replace(piece, dates=()), said)
    return when.joined(piece, said)
