"""Replies about a reminder's time: to a question, or to hearing it read back."""

from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

from appliance.language.packs.pack import Pack
from appliance.language.timing.pieces import Scope
from appliance.language.timing.runs import run_at, unit_of
from appliance.language.timing.when import When
from appliance.language.timing.words import Words
from appliance.language.understanding.reminder_text import FRAMES, LONGEST_REQUEST, POLITE, request_after

_MARKS = ("correction", "change", "instead", "negation", "but")
_AROUND = (*POLITE, *FRAMES, *_MARKS, "pronoun", "determiner", "into", "start", "closing", "leads_on")


class Correction(NamedTuple):
    """It `is_a_request` if it makes sense with no question before it: "Make that seven", but not "No, seven"."""

    when: When
    text: str
    is_a_request: bool


def answer_in(text: str, pack: Pack, scope: Scope) -> When | None:
    """To "When?". Other words in the time's own clause put it in doubt, and a "before" or an "if" makes it unclear."""
    words, when, at = Words.spoken(text[:LONGEST_REQUEST], pack), When(), 0
    others: list[int] = []
    edges: list[int] = []
    while at < len(words):
        is_led = words.is_cut(at) or others[-1:] != [at - 1]
        run, known = run_at(words, at, replace(scope, is_led=is_led)), words.first(at, *_AROUND)
        if run and not (known and known.end > run.end):
            if words.before(at, "correction") is not None:
                when = when.corrected_by(run.value)
            elif (when.has_time or (scope.wants_period and when.periods)) and run.value.has_time:
                # "At seven, my programme's on at six".
                when = replace(when, is_doubtful=True)
            else:
                when = when.joined(run.value, words.said(at, run.end))
            edges, at = [*edges, at], run.end
        elif known and not words.first(at, "vague"):
            at = known.end
        else:
            others, at = [*others, at], at + 1
    clause_of = [sum(map(words.is_cut, range(place + 1))) for place in range(at)]
    beside = [place for place in others if clause_of[place] in {clause_of[edge] for edge in edges}]
    if any(words.first(place, "vague", "except", "or") for place in beside):
        return When(unclear=words.said(0, at), lacks_day=when.has_day)
    return None if when == When() else replace(when, is_doubtful=when.is_doubtful or bool(beside))


def correction_in(text: str, pack: Pack, today: date, span: timedelta | None) -> Correction | None:
    """It has nothing before the new time, or the new words, but "no", "make that" and the like.

    If what it corrects is a `span` of time, a bare number is of that unit.
    """
    scope = Scope(today, is_led=True, wants_length=bool(span), unit=unit_of(span) if span else 0)
    words, at, marks = Words.spoken(text[:LONGEST_REQUEST], pack), 0, set[str]()
    while not (run := run_at(words, at, scope)) or ((known := words.first(at, *_AROUND)) and known.end > run.end):
        is_text = "correction" in marks and words.first(at, "opener", "that", "leads_on")
        known = words.first(at, *_AROUND)
        if is_text and not (known and run_at(words, known.end, scope)):
            said = request_after(words, at, When(), scope, has_verb=True)
            if said.text and not words.first(at, "pronoun", "determiner"):
                return Correction(replace(said.when, is_doubtful=True), said.text, False)
        if not known:
            return None
        marks |= {each.kind for each in words.meanings(at) if each.end == known.end}
        at = known.end
    when, end = run.value, words.past(run.end, *_AROUND)
    marks |= {kind for kind in _MARKS if words.holds(at, end, kind)}
    is_marked, is_a_request = not marks.isdisjoint(_MARKS), not marks.isdisjoint(("change", "instead"))
    if not is_marked and (marks & {*FRAMES} or not (when.has_time or when.periods)):
        return None
    if end < len(words) and not words.is_cut(run.end):
        said = request_after(words, run.end, when, scope, has_verb=True)
        return Correction(said.when, said.text, False) if said.has_opener and "correction" in marks else None
    return Correction(
        replace(when, is_doubtful=when.is_doubtful or end < len(words) or not is_marked), "", is_a_request
    )


def withdraws(text: str, pack: Pack) -> bool:
    """ "Cancel that", "never mind"."""
    words = Words.spoken(text[:LONGEST_REQUEST], pack)
    at = words.past(0, "correction", *POLITE)
    verb = words.first(at, "never_mind", "cancel") or words.first(0, "never_mind")
    return bool(verb) and words.past(verb.end if verb else 0, "pronoun", "cancel", *POLITE) >= len(words)
