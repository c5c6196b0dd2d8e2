"""Parts a request for a reminder into when, and the words to be reminded of, which stay exactly as they were said.

A time beside the asking is the reminder's: "Remind me at four that the taxi comes in 30 minutes". Only where there is
none is one looked for among the other words. What could belong to either is asked about.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from appliance.language.timing.pieces import Scope, piece_at
from appliance.language.timing.runs import opens_a_clause, run_at
from appliance.language.timing.when import When
from appliance.language.timing.words import Read, Words

FRAMES = ("remind", "tell", "timer", "alarm", "reminder")
POLITE = ("please", "filler", "again", "instead", "only", "yes")
# A text that begins with one of these, and with no opener, is more likely a time that was not understood.
_DANGLING = (
    "at",
    "on",
    "in",
    "every",
    "except",
    "from",
    "until",
    "between",
    "negation",
    "or",
    "correction",
    "vague",
    "next",
)
LONGEST_REQUEST = 600  # Characters. Reading takes time, and nobody asks for a reminder at such length.
_SHORT_TEXT = 6


class Request(NamedTuple):
    when: When
    text: str
    has_opener: bool = False


class _Run(NamedTuple):
    when: When
    start: int
    end: int


def request_after(words: Words, at: int, when: When, scope: Scope, *, has_verb: bool) -> Request:
    """`at` follows the asking, and `when` came before it. Unless that `has_verb`, one at the end is part of it."""
    (when, start, opener), end = _head(words, at, when, scope), _without_courtesies(words, has_verb=has_verb)
    if start >= end or (not opener and words.past(start, "start", "closing", *POLITE) >= end):
        return Request(when, "", bool(opener))
    if not opener and not words.is_cut(start):
        later = next((place for place in range(start + 1, end) if words.first(place, "opener", "that")), None)
        if not later and words.first(end - 2, "infinitive"):  # "In die Apotheke zu gehen".
            when = replace(when, is_doubtful=when.is_doubtful or _is_unaccounted(words, start, later))
        elif _is_unaccounted(words, start, later):
            when = replace(when, unclear=words.said(start, later or end), lacks_day=True)
            start = words.past(later, "opener", "that") if later else start
    found = request_in(words, start, end, when, scope, is_statement=opener == "that")
    return found._replace(has_opener=bool(opener))


def request_in(words: Words, start: int, end: int, when: When, scope: Scope, *, is_statement: bool = False) -> Request:
    """The text lies between `start` and `end`. In a statement, a time is that of what is stated."""
    is_timer = scope.wants_length and not when.has_time  # "A timer for the eggs for three minutes".
    runs, cuts = _runs(words, start, end, Scope(scope.today, in_text=not is_timer, wants_length=is_timer)), []
    had_time, corrections = when.has_time, [run for run in runs if words.first(run.start, "correction")]
    own = [run for run in runs if run not in corrections]
    own = [run for run in own if not is_statement or (words.is_cut(run.start) and run.end >= end)]
    timed = [run for run in own if run.when.has_time]
    if not had_time and len(timed) == 1 and not (when.has_day and timed[0].when.has_day):
        when = when.joined(_with_what_follows(timed[0], words, end), words.said(timed[0].start, timed[0].end))
        cuts.append(timed[0])
    elif had_time and timed and (timed[-1].when.interval or words.before(timed[-1].start, "and") is not None):
        when = replace(when, is_doubtful=True)
    for run in (run for run in own if not run.when.has_time and when.span is None):
        is_last = run.end >= end or words.is_cut(run.end)
        if is_last and _completes(when, run, had_time=had_time, is_short=run.start - start <= _SHORT_TEXT):
            when = when.joined(run.when, words.said(run.start, run.end))
            cuts.append(run)
        elif run.when.has_day or (is_last and run.when.lacks_day):
            when = replace(when, lacks_day=True)
    for run in corrections:
        when = when.corrected_by(run.when)
    return Request(when, _text(words, start, end, sorted([*cuts, *corrections], key=lambda run: run.start)))


def _head(words: Words, at: int, when: When, scope: Scope) -> tuple[When, int, str]:
    """The time beside the asking, where the text begins, and its kind of opener. Small words may yet be the text's."""
    start, opener = at, ""
    while at < len(words):
        known = words.first(at, *POLITE, "leads_on", "opener", "that", "start", "closing", "pronoun")
        run = run_at(words, at, scope) or _linked(words, at, when, scope)
        if run and when.has_time and (opener or opens_a_clause(words, at, run, scope)):
            break
        if run and not (known and known.end > run.end):
            when, start = when.joined(run.value, words.said(at, run.end)), run.end
        elif corrected := _correction_at(words, at, replace(scope, is_led=True)):
            when, start = when.corrected_by(corrected.when), corrected.end
        elif frame := words.first(words.past(at, "opener", "that"), "remind", *["tell"] * (not when.has_time)):
            start = frame.end  # "An alarm to wake me at six".
        elif not known:
            break
        elif any(read.end == known.end for read in words.all(at, "opener", "that")):
            return when, known.end, "that" if words.first(at, "that") else "opener"
        elif words.first(at, "leads_on", "please", *["closing"] * bool(opener)):
            start, opener = known.end, "opener" if words.first(at, "leads_on") else opener
        at = start if start > at or not known else known.end
    return when, start, opener


def _linked(words: Words, at: int, when: When, scope: Scope) -> Read[When] | None:
    """ "Un minuteur de dix minutes", "the alarm to seven"."""
    if when.has_time or not words.first(at, "of", "into") or words.before(at, "remind", "tell") is not None:
        return None
    run = run_at(words, words.past(at, "of", "into"), replace(scope, is_led=True))
    return run if run and run.value.has_time else None


def _correction_at(words: Words, at: int, scope: Scope) -> _Run | None:
    if not words.first(at, "correction"):
        return None
    run = run_at(words, words.past(at, "correction", "please"), scope)
    return _Run(run.value, at, run.end) if run else None


def _without_courtesies(words: Words, *, has_verb: bool) -> int:
    """The end of the text. "Thank you" is part of it in "to say thank you"."""
    end = len(words)
    while True:
        start = words.before(end, "please", *["closing", "start"] * (not has_verb))
        aside = words.before(end, "filler")
        if start is None and (aside is None or not words.is_cut(aside)):
            return end
        end = start if start is not None else aside or 0


def _is_unaccounted(words: Words, start: int, opener: int | None) -> bool:
    if words.first(start, "determiner", "subject", "one", "and"):
        return False
    is_stray_number = (number := words.first(start, "number")) and (number.end == opener or words.is_cut(number.end))
    return bool(is_stray_number or words.first(start, *_DANGLING) or (opener and not number))


def _runs(words: Words, start: int, end: int, scope: Scope) -> list[_Run]:
    runs, at = list[_Run](), start
    while at < end:
        is_apart = at > start and words.is_cut(at)
        if is_apart and (corrected := _correction_at(words, at, replace(scope, is_led=True))) and corrected.end >= end:
            return [*runs, corrected]
        if not ((piece := piece_at(words, at, scope)) and (run := run_at(words, at, scope))):
            at += 1
        elif _names_a_thing(words, at, piece.value, run.end >= end):
            at = piece.end
            if piece.value.has_day and run.value.has_time:  # "Book the taxi for Sunday at five".
                runs.append(_Run(When(lacks_day=True), end, end))
        else:
            link = words.before(at, "of") if scope.wants_length else None
            runs.append(_Run(run.value, at if link is None else max(link, start), run.end))
            at = run.end
    return runs


def _names_a_thing(words: Words, at: int, piece: When, is_last: bool) -> bool:
    """ "The Sunday paper", "the six o'clock news", "le journal du dimanche", "a table for 7pm", "before 3pm"."""
    if piece.has_time and words.before(at, "vague", "negation") is not None and not words.is_cut(at):
        return True
    is_led = any(each.has_lead for each in piece.times) or piece.span is not None or words.first(at, "on", "every")
    if is_led or piece.course or (piece.is_range and piece.times[1:]) or (piece.first and piece.last):
        return False
    if words.first(at, "of") and not (piece.days and len(piece.days.named) > 1) and not piece.periods:
        return True
    is_governed = words.before(at, "determiner", "one", "for", "of", "opener") is not None and not words.is_cut(at)
    return is_governed or bool(piece.times and not piece.periods and not piece.times[0].period and not is_last)


def _with_what_follows(run: _Run, words: Words, end: int) -> When:
    if run.end >= end or words.is_cut(run.end):
        return run.when
    lead = words.first(run.end, "meal_lead")
    if words.first(run.end, "vague", "except", "or") and not (lead and words.first(lead.end, "meal", "some_meal")):
        return replace(run.when, unclear=words.said(run.start, end), lacks_day=True)
    return replace(run.when, is_doubtful=True)


def _completes(when: When, run: _Run, *, had_time: bool, is_short: bool) -> bool:
    """Whether words that end a clause, and hold no time, belong with the time."""
    more = run.when
    if run.start == run.end:
        return False
    if more.has_day or more.unclear:
        return not when.has_day and (not had_time or more.is_monthly or (bool(more.days) and is_short))
    if more.limits_days:
        return bool(when.days or (more.excepted and not when.has_day))
    return not when.times or any(each.is_open for each in when.times)


def _text(words: Words, start: int, end: int, cuts: Sequence[_Run]) -> str:
    if start >= end:
        return ""
    text, position = "", words.tokens[start].start
    for cut in cuts:
        text += words.text[position : words.tokens[cut.start].start].rstrip(" ,")
        position = words.tokens[cut.end - 1].end
    # A mark that closes the last word stays with it, as in "5%" or "(blue)".
    closing = re.match(r"[^\s\w.,;:!?…]*", words.text[words.tokens[end - 1].end :])
    return (text + words.text[position : words.tokens[end - 1].end + len(closing[0] if closing else "")]).strip(" ,.")
