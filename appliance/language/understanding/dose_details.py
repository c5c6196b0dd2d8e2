"""Which dose some words are about, and when they say that it was taken."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import pairwise

from appliance.domain.medicine import DoseMistake
from appliance.language.timing.clock_times import DAY, ClockTime
from appliance.language.understanding.dose_words import AGO, AHEAD, CLOCK, DRUG, LENGTH, NAME, UNKNOWN, Piece

_MOST_TABLETS = 6  # A larger number is an hour or a strength.
_NOTHING = Piece(frozenset(), "")


@dataclass(frozen=True)
class DoseDetails:
    """As they were said. Which day and half of the day they mean is for whoever knows the schedule and the time."""

    names: tuple[str, ...] = ()  # On the card.
    other: str = ""  # A medicine that is not on it by that name,
    is_odd: bool = False  # and may be no medicine at all.
    is_levodopa: bool = False
    has_noun: bool = False
    is_single: bool = False  # "My tablet", as against "my tablets".
    is_unnamed: bool = False  # "The pink one", "one for my knee": a particular medicine.
    left_out: tuple[str, ...] = ()
    count: int | None = None
    is_another: bool = False
    mistake: DoseMistake | None = None

    due: ClockTime | None = None  # "My eleven o'clock".
    period: str | None = None
    days_ago: int | None = None

    clock: ClockTime | None = None
    ago: timedelta | None = None  # Below zero, it is still to come.
    minute: int | None = None  # "Ten past", with no hour.
    is_on_time: bool = False
    is_earlier: bool = False  # Something was said of when, but it gives no time.

    @property
    def is_timed(self) -> bool:
        return bool(self.clock or self.ago is not None or self.is_on_time)

    @property
    def is_of_these_days(self) -> bool:
        return bool(self.is_timed or self.due or self.period or self.days_ago is not None or self.mistake)

    def near(self, hour: int, minute: int) -> "DoseDetails":
        """A `minute` becomes the nearest such time."""
        if self.minute is None or self.is_timed:
            return self
        later = 30 - (30 - self.minute + minute) % 60
        return replace(self, clock=ClockTime((hour * 60 + minute + later) % DAY), is_earlier=False)

    def at_the_time_of(self, other: "DoseDetails") -> "DoseDetails":
        days_ago = self.days_ago if other.days_ago is None else other.days_ago
        timed = replace(self, clock=other.clock, ago=other.ago, is_on_time=other.is_on_time, days_ago=days_ago)
        return replace(timed, is_earlier=other.is_earlier)


def is_medicine(piece: Piece) -> bool:
    return piece.is_a("noun", NAME, DRUG)


def is_object(piece: Piece) -> bool:
    return piece.is_a("noun", "thing", NAME, DRUG)


def has_time(piece: Piece) -> bool:
    return piece.is_a(AGO) or bool(piece.clock and piece.clock.has_lead)


def details_of(pieces: Sequence[Piece], left_out: Sequence[Piece], *, is_fragment: bool) -> DoseDetails:
    """A fragment may answer "When?", so there a bare "eight" or "ten minutes" is a time."""
    kinds = {kind for piece in pieces for kind in piece.kinds}
    names = tuple(dict.fromkeys(name for piece in pieces for name in piece.names))
    drugs = [each for each in pieces if each.is_a(DRUG) or (each.is_a("sort") and each.is_a("noun"))]
    is_for_something = any(_says_what_for(pieces, place) for place in range(len(pieces)))
    excepted = tuple(name for piece in left_out for name in piece.names)
    periods = [each.period for each in pieces if each.period]
    what = DoseDetails(
        names,
        "" if names else " ".join(each.said for each in drugs[:1]),
        is_odd="odd" in kinds,
        is_levodopa="levodopa" in kinds or "has_levodopa" in kinds,
        has_noun="noun" in kinds,
        is_single="plural" not in kinds and not kinds.isdisjoint(("noun", "thing")),
        is_unnamed=is_for_something or (not excepted and any(map(is_object, left_out))),
        left_out=excepted,
        is_another="one_more" in kinds,
        mistake=DoseMistake.DOUBLE if "double" in kinds else DoseMistake.WRONG if "wrong" in kinds else None,
        minute=next((each.minute for each in pieces if each.minute is not None), None),
        period=next(iter(periods), None),
        days_ago=next((each.days_ago for each in pieces if each.days_ago is not None), None),
    )
    return _with_times(what, pieces, kinds, is_fragment=is_fragment)


def _says_what_for(pieces: Sequence[Piece], place: int) -> bool:
    """ "For" is of a sort only before what is no time."""
    if not pieces[place].is_a("sort") or pieces[place].is_a("noun"):
        return False
    following = next((each for each in pieces[place + 1 :] if not each.is_a("own")), _NOTHING)
    return not pieces[place].is_a("link") or following.is_a(UNKNOWN, "sort", "thing")


def _with_times(what: DoseDetails, pieces: Sequence[Piece], kinds: set[str], *, is_fragment: bool) -> DoseDetails:
    taken: list[Piece] = []
    is_vague = "earlier" in kinds or any(e.is_a("ago", "ago_before", "unit") and not e.is_a("idle") for e in pieces)
    is_doubted = False
    for place, piece in enumerate(pieces):
        before, after = pieces[place - 1] if place else _NOTHING, (*pieces, _NOTHING)[place + 1]
        if _is_strength(pieces, place):
            continue
        if _is_count(piece, before, after) and not (is_fragment and not any(map(is_object, pieces))):
            what = replace(what, count=piece.number)
        elif piece.clock and _is_due_time(piece, before, after):
            what = replace(what, due=piece.clock)
        elif piece.is_a(CLOCK, AGO, AHEAD) or (piece.is_a(LENGTH, "number") and not piece.is_a("own", "thing")):
            is_corrected = bool(taken) and before.is_a("correction")
            is_led = not piece.is_a(LENGTH, "number") or is_fragment or is_corrected
            is_loose = before.is_a("or") or (before.is_a("earlier") and not before.is_a("idle") and not piece.gap)
            is_loose &= not (piece.clock and piece.clock.has_lead and before.is_a("earlier"))
            is_doubted |= not is_led or is_loose or after.is_a("or") or _is_apart(pieces, place)
            is_doubted |= not has_time(piece) and after.is_a("earlier") and not after.gap  # "Deux heures de retard".
            is_doubted |= piece.is_a(CLOCK) and any(each.is_a("off_time") for each in pieces[place + 1 :])
            taken = [piece] if is_corrected else [*taken, piece]
    if len(taken) == 1 and not is_doubted and (taken[0].clock or taken[0].length):
        [said] = taken
        ago = -said.length if said.length and said.is_a(AHEAD) else said.length
        return replace(what, clock=said.clock, ago=ago)
    is_vague |= bool(taken) or bool(what.days_ago)
    is_now = "now" in kinds and not taken and not what.days_ago and not _is_just_before(pieces)
    if is_now or ("on_time" in kinds and not taken):
        return replace(what, ago=timedelta() if is_now else None, is_on_time=not is_now)
    return replace(what, is_earlier=is_vague)


def _is_just_before(pieces: Sequence[Piece]) -> bool:
    """ "Just after lunch" is not "just now"."""
    return any(one.is_a("now") and two.is_a("earlier") and two.is_a("link") for one, two in pairwise(pieces))


def _is_strength(pieces: Sequence[Piece], place: int) -> bool:
    """ "Sinemet 125", "25/100 mg"."""
    if not pieces[place].said[:1].isdigit() or (pieces[place].clock and not pieces[place].is_a("number")):
        return False
    before = next((each for each in reversed(pieces[:place]) if not each.is_a("number")), _NOTHING)
    after = next((each for each in pieces[place:] if not each.is_a("number")), _NOTHING)
    return after.is_a("strength") or before.is_a(NAME, DRUG)


def _is_count(piece: Piece, before: Piece, after: Piece) -> bool:
    if not piece.number or piece.is_a("own"):
        return False
    is_few, is_an_hour = piece.number <= _MOST_TABLETS, before.is_a("due_at", "correction", "earlier", "or")
    if after.is_a("noun", NAME, DRUG, "looks", "sort") and not after.gap:
        return is_few or not before.is_a("own")
    return (is_few or before.is_a("took")) and not (is_an_hour or after.is_a("or"))


def _is_due_time(piece: Piece, before: Piece, after: Piece) -> bool:
    if not piece.clock or piece.is_a("own", "thing"):
        return False
    if piece.clock.has_lead:  # In Italian, "le undici" is "at eleven" as well.
        return before.is_a("due_at") or piece.said.lower().startswith("per ")
    return before.is_a("own", "due_at") or (after.is_a("noun", NAME, DRUG, "thing") and not after.gap)


def _is_apart(pieces: Sequence[Piece], place: int) -> bool:
    """Whether unknown words stand between a time and all that is said of the dose, so that it may be theirs."""
    anchors = [at for at, each in enumerate(pieces) if each.is_a("took", "had", "noun", NAME, DRUG)] or [0]
    spans = (pieces[min(at, place) : max(at, place)] for at in anchors)
    return all(any(each.is_a(UNKNOWN) for each in span) for span in spans)
