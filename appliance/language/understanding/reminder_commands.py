"""What the patient wants done about a reminder, an alarm or a timer: by the packs' word tables, with slots."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from enum import StrEnum
from itertools import pairwise

from appliance.language.packs.pack import Pack
from appliance.language.timing.pieces import Scope
from appliance.language.timing.runs import run_at
from appliance.language.timing.when import When
from appliance.language.timing.words import Words
from appliance.language.understanding.reminder_text import FRAMES, LONGEST_REQUEST, POLITE, request_after, request_in


class Action(StrEnum):
    """Each is the name of an intent."""

    SET = "remind"
    LIST = "list_reminders"
    CANCEL = "cancel_reminder"
    CHANGE = "change_reminder"
    PAUSE = "pause_timer"
    RESUME = "resume_timer"
    LONGER = "extend_timer"
    SHORTER = "shorten_timer"


@dataclass(frozen=True)
class Command:
    """`when` and `text` are what to set, or the new time. `which` and `text` pick out one that is set already."""

    action: Action
    noun: str = ""  # "timer", "alarm" or "reminder".
    when: When = field(default_factory=When)
    text: str = ""
    which: When = field(default_factory=When)
    amount: timedelta | None = None
    is_for_all: bool = False
    is_again: bool = False
    is_instead: bool = False


@dataclass(frozen=True)
class _Part:
    """A known phrase, a run of words about time, or with no `kinds`, an unknown word."""

    kinds: frozenset[str]
    start: int
    end: int
    when: When | None = None


_NOUNS = frozenset({"timer", "alarm", "reminder"})
_ACTING = frozenset({"cancel", "change", "longer", "shorter", "pause", "resume"})
_VERBS = _ACTING | {"start", "asks", "status", "lists", "negation"}
_PREPOSITIONS = ("of", "for", "into", "by", "at", "on", "in", "from", "through", "opener", "that")
_SMALL = ("determiner", "pronoun", "one", "another", "all", "and", "correction", "question", "unit")
_KNOWN = frozenset(
    {*FRAMES, *POLITE, *_VERBS, *_PREPOSITIONS, *_SMALL, "closing", "leads_on", "self", "other", "counting"}
)
_MOST_UNKNOWN = 2
_NOTHING = _Part(frozenset(), 0, 0)
_ANY_DAY = date(2001, 1, 1)


def reminder_intent_in(text: str, pack: Pack) -> str | None:
    """Only where the words name a reminder or ask for one."""
    words = Words.spoken(text if len(text) <= LONGEST_REQUEST else "", pack)
    command = _named(words, pack, _ANY_DAY) if words.holds(0, len(words), *FRAMES) else None
    return command.action if command else None


def command_in(text: str, pack: Pack, today: date) -> Command | None:
    """One with no `noun`, such as "Add five minutes", makes sense only if there is something that it can be about."""
    words = Words.spoken(text if len(text) <= LONGEST_REQUEST else "", pack)
    return _named(words, pack, today) or _unnamed(words, today)


def guessed_command(action: Action, text: str, pack: Pack, today: date) -> Command:
    """For words that only the classifier knows, so a yes is waited for."""
    if len(text) > LONGEST_REQUEST:
        return Command(action, text=text)
    words, doubtful = Words.spoken(text, pack), When(is_doubtful=True)
    parts = _parts(words, today, wants_length=True)
    if action is not Action.SET:
        return replace(_about_one(action, words, parts), when=doubtful)
    when, said, _ = request_in(words, 0, len(words), doubtful, Scope(today))
    match [part for part in parts if part.when]:
        case [_Part(_, start, end, When(span=timedelta() as span))] if not (when.has_time or when.has_day):
            when = replace(when, span=span) if words.holds(start, end, "unit") else when
    return Command(action, when=when, text=said)


def _parts(words: Words, today: date, *, wants_length: bool) -> list[_Part]:
    parts, at = list[_Part](), 0
    while at < len(words):
        is_led = bool(parts and parts[-1].kinds & {"of", "into", "by", "correction"})
        run = run_at(words, at, Scope(today, is_led=is_led, wants_length=wants_length))
        known = [each for each in words.meanings(at) if each.kind in _KNOWN]
        if run and not (known and known[0].end >= run.end):
            is_more = run.value.span and words.holds(at, run.end, "longer", "another")  # "Five more minutes".
            is_more = is_more and not words.first(run.end, *_NOUNS)
            parts.append(_Part(frozenset({"when", "longer"} if is_more else {"when"}), at, run.end, run.value))
        else:
            end = known[0].end if known else at + 1
            parts.append(_Part(frozenset(each.kind for each in known if each.end == end), at, end))
        at = parts[-1].end
    return parts


def _kinds(parts: Sequence[_Part]) -> set[str]:
    return {kind for part in parts for kind in part.kinds}


def _named(words: Words, pack: Pack, today: date) -> Command | None:
    end = len(words)
    is_asked = words.holds(0, end, "remind")
    parts = _parts(words, today, wants_length=not is_asked and words.holds(0, end, "timer"))
    if not is_asked and words.holds(0, end, "longer", "shorter") and not _new_time(words, parts, 0):
        parts = _parts(words, today, wants_length=True)
    for place, part in enumerate(parts):
        if part.kinds & _NOUNS:
            return _about_a_noun(words, parts, place, pack, today)
        if part.kinds & {"remind", "tell"} and (command := _asked_for(words, parts, place, today)):
            return command
    return None


def _own_clause(words: Words, parts: Sequence[_Part], place: int) -> Sequence[_Part]:
    """Those before a part, back to the last clause that is about something else."""
    first_unknown = next((at for at, part in enumerate(parts[:place]) if not _is_known(part)), place)
    cuts = [at for at in range(first_unknown + 1, place + 1) if words.is_cut(parts[at].start)]
    return parts[max(cuts, default=0) : place]


def _is_known(part: _Part) -> bool:
    return bool(part.kinds) and "self" not in part.kinds


def _said_in(words: Words, parts: Sequence[_Part]) -> When:
    when = When()
    for part in parts:
        when = when.joined(part.when, words.said(part.start, part.end)) if part.when else when
    return when


def _asked_for(words: Words, parts: Sequence[_Part], place: int, today: date) -> Command | None:
    """ "Remind me…", or "tell me…" with a time."""
    frame, before, after = parts[place], _own_clause(words, parts, place), parts[place + 1 :]
    following = next((part for part in after if "negation" in part.kinds or not part.kinds & {*POLITE}), _NOTHING)
    has_closing = "remind" not in frame.kinds and words.holds(frame.end, len(words), "closing")
    is_addressed, is_plain = all(map(_is_known, before)), "remind" in frame.kinds or has_closing
    is_timed = any(part.when and part.when.has_time for part in (*before, following))
    if "self" in _kinds(before[-1:]) or not ("remind" in frame.kinds or (is_addressed and (has_closing or is_timed))):
        return None
    if is_plain and "asks" in _kinds(before) and not _kinds(before) & {"that"}:
        return _about_one(Action.LIST, words, after)
    near = [] if words.is_cut(frame.start) else before[-3:]  # "Never mind, remind me at three" takes nothing back.
    if is_plain and "negation" in _kinds([*near, following]):
        return _about_one(Action.CANCEL, words, after)
    scope, said_before = Scope(today), _said_in(words, before)
    when, text, has_opener = request_after(words, frame.end, said_before, scope, has_verb=not has_closing)
    is_question = following.kinds & {"question", "asks"} and not following.kinds & {"that"}
    if is_question and not (has_opener and when.has_time):
        return None  # "Remind me what she's called".
    if not has_opener and ((text and when == When()) or not all(map(_is_known, before[-1:]))):
        return None  # "Rappelle-moi son nom"; "The cramps wake me at three".
    if not all(map(_is_known, parts[:place])):
        when, earlier = replace(when, is_doubtful=True), parts[: place - len(before)]
        if earlier and not text:  # "The dentist is coming, remind me at nine".
            when, text, _ = request_in(words, 0, earlier[-1].end, when, scope)
    around = _kinds([*before, *after[:2]])
    return Command(Action.SET, "reminder", when, text, is_again="again" in around, is_instead="instead" in around)


def _about_a_noun(words: Words, parts: Sequence[_Part], place: int, pack: Pack, today: date) -> Command | None:
    noun, before, after = min(parts[place].kinds & _NOUNS), _own_clause(words, parts, place), parts[place + 1 :]
    own, opening = [*before, parts[place], *after], _kinds(before)
    article = next((part.kinds for part in reversed(before) if part.kinds - {"when"}), frozenset())
    is_new, verbs = bool(article & {"one", "another"}), opening & _VERBS | parts[place].kinds & {"status"}
    is_timed = any(part.when and (part.when.has_time or part.when.has_day) for part in own)
    is_about_someone = "self" in opening and not (is_new and ("start" in verbs or (noun == "timer" and is_timed)))
    is_remote = sum(not part.kinds for part in before) > _MOST_UNKNOWN + (noun == "timer")
    if is_about_someone or is_remote or "other" in opening | _kinds(after[:1]):
        return None
    if not (is_new and verbs and verbs <= {"start", "longer"}):
        verbs |= _verbs_after(words, after, pack, is_timer=noun == "timer")
    if not (is_new and verbs <= {"start", "longer"}) and (command := _acting(verbs, words, own, len(before))):
        return command
    if not is_timed and ("counting" in parts[place].kinds or "in" in article):
        return None  # "Give me a countdown" is to start walking; "in Erinnerungen schwelgen".
    if not verbs:
        if not (all(map(_is_known, own)) or (is_timed and (noun == "timer" or not before))):
            return None
        is_named = "determiner" in article and (not is_timed or any(part.when for part in before))
        if is_named or (not is_timed and not is_new and words.text.rstrip().endswith("?")):
            return _about_one(Action.LIST, words, own, len(before))
    return _new(words, own, len(before), today, has_verb=bool(opening & _VERBS))


def _verbs_after(words: Words, after: Sequence[_Part], pack: Pack, *, is_timer: bool) -> set[str]:
    """Not those of the text, as in "the reminder to stop the oven"."""
    end = next((at for at, part in enumerate(after) if not part.kinds or _opens_text(words, part)), len(after))
    found = _kinds(after[:end]) | (_kinds(after) & {"pause", "status"} if is_timer else set())
    last = [part for part in after if "please" not in part.kinds]
    if pack.timing.verb_comes_last and last and not any(words.is_cut(part.start) for part in after[1:]):
        found |= last[-1].kinds
    return found & _VERBS - {"asks", "lists"}


def _opens_text(words: Words, part: _Part) -> bool:
    return bool(part.kinds & {"opener", "that"}) and part.end < len(words) and not part.kinds & {"of"}


def _acting(verbs: set[str], words: Words, parts: Sequence[_Part], place: int) -> Command | None:
    """Anything but setting a new one."""
    is_question = "asks" in parts[0].kinds or (verbs & {"asks", "status"} and not _kinds(parts[:place]) & _ACTING)
    if is_question or ("negation" in verbs and verbs & _ACTING):
        return _about_one(Action.LIST, words, parts, place)
    if verbs & {"pause", "resume"}:
        return _about_one(Action.PAUSE if "pause" in verbs else Action.RESUME, words, parts, place)
    shift = Action.SHORTER if "shorter" in verbs else Action.LONGER if "longer" in verbs else None
    amount, new = _amount(parts, place, may_cancel="cancel" in verbs), _new_time(words, parts, place)
    if shift and amount and amount is not new:
        return replace(_about_one(shift, words, parts, place, amount), amount=amount.when.span if amount.when else None)
    if "change" in verbs or (shift and new and "cancel" not in verbs):
        command = _about_one(Action.CHANGE, words, parts, place, new)
        when = new.when if new and new.when else When()
        if when.is_range and len(when.times) == 2 and not when.interval:  # "From six to seven".
            return replace(
                command, which=When(times=when.times[:1]), when=replace(when, times=when.times[1:], is_range=False)
            )
        return replace(command, when=when)
    action = Action.CANCEL if verbs & {"cancel", "negation"} else shift or (Action.LIST if "lists" in verbs else None)
    return _about_one(action, words, parts, place) if action else None


def _amount(parts: Sequence[_Part], place: int, *, may_cancel: bool) -> _Part | None:
    """The length to add or take off, and not the one that names a timer: "Remove the ten minute timer"."""
    spans = [at for at, part in enumerate(parts) if part.when and part.when.span]
    earlier = [at for at in spans if at < place and _kinds(parts[at + 1 : place])]
    is_governed = bool(_kinds(parts[max(place - 2, 0) : place]) & {"from", "through"})  # "Vom Timer 5 Minuten".
    later = [at for at in spans if at > place and (not may_cancel or is_governed or "by" in parts[at - 1].kinds)]
    return parts[earlier[0]] if earlier else parts[later[-1]] if later else None


def _new_time(words: Words, parts: Sequence[_Part], place: int) -> _Part | None:
    for earlier, part in reversed(list(pairwise(parts[place:]))):
        if part.when and ("into" in earlier.kinds or words.first(part.start, "into") or part.when.times[1:]):
            return part
    return None


def _about_one(
    action: Action, words: Words, parts: Sequence[_Part], place: int | None = None, taken: _Part | None = None
) -> Command:
    """`place` is the noun's. A part that is `taken` says what to do, and not to which."""
    noun = "reminder" if place is None else min(parts[place].kinds & _NOUNS)
    which = _said_in(words, [part for part in parts if part is not taken])
    label = " ".join(words.said(part.start, part.end) for part in parts if not part.kinds)
    return Command(action, noun, text=label, which=which, is_for_all="all" in _kinds(parts))


def _new(words: Words, parts: Sequence[_Part], place: int, today: date, *, has_verb: bool) -> Command:
    noun, before = min(parts[place].kinds & _NOUNS), parts[:place]
    scope = Scope(today, is_led=True, wants_length=noun == "timer")
    when, text, has_opener = request_after(words, parts[place].end, _said_in(words, before), scope, has_verb=has_verb)
    unknown = [part for part in before if not part.kinds]
    is_label = has_verb and unknown and all(part.kinds <= {"when"} for part in before[before.index(unknown[0]) :])
    if (unknown and not is_label) or "self" in _kinds(before) or (text and not has_opener):
        when = replace(when, is_doubtful=True)
    if noun == "timer" and any(each.is_open and not each.has_lead for each in when.times):
        when = replace(when, times=())  # "For 1:30" may be hours or minutes.
    label = " ".join(words.said(part.start, part.end) for part in unknown) if is_label else ""
    return Command(Action.SET, noun, when, text or label)


def _unnamed(words: Words, today: date) -> Command | None:
    parts = _parts(words, today, wants_length=True)
    kinds, spans = _kinds(parts), [part.when.span for part in parts if part.when]
    verb, target, *_ = (*(part for part in parts if not part.kinds & {*POLITE}), _NOTHING, _NOTHING)
    if "cancel" in verb.kinds and "pronoun" in target.kinds:  # "Cancel the one about the vet".
        return replace(_about_one(Action.CANCEL, words, parts), noun="")
    if not all(map(_is_known, parts)) or kinds & {"negation", "other"}:
        return None
    if kinds & {"longer", "shorter"} and len(spans) == 1 and spans[0]:
        return Command(Action.SHORTER if "shorter" in kinds else Action.LONGER, amount=spans[0])
    return Command(Action.LIST) if {"asks", "status"} <= kinds and not spans else None
