"""What a patient tells or asks of their doses. Words that it cannot account for make a doubt, and never a guess."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise

from appliance.domain.medicine import DoseMistake
from appliance.language.packs.pack import Pack, load_pack
from appliance.language.understanding.dose_clauses import VERBS, clauses_of
from appliance.language.understanding.dose_details import DoseDetails, details_of, has_time, is_medicine, is_object
from appliance.language.understanding.dose_words import AGO, DRUG, NAME, UNKNOWN, Piece, pieces_of

_USUAL_COUNT = 2
_ONLY_A_NAME = {NAME, DRUG, "own", "thing", "idle", "only", "joint", "and", "correction", "levodopa", "has_levodopa"}


class DoseAct(Enum):
    TOOK = auto()
    DID_NOT_TAKE = auto()
    WILL_TAKE = auto()
    ASKS_IF_TAKEN = auto()
    ASKS_WHEN_DUE = auto()


@dataclass(frozen=True)
class DoseRemark:
    """With no `act` it may be a fragment, such as "an hour ago". It `has_more` if other things were said beside it.

    One that `is_doubtful` may be about something else. One that `is_weak` has no word for medicine, as "I've had it".
    """

    act: DoseAct | None
    details: DoseDetails
    is_question: bool = False
    is_doubtful: bool = False
    is_weak: bool = False
    is_unsure: bool = False
    has_more: bool = False
    kinds: frozenset[str] = frozenset()

    @property
    def is_long_ago(self) -> bool:
        """Or a habit, and so no dose of today's or yesterday's."""
        return not self.kinds.isdisjoint(("habit", "weekday"))

    @property
    def is_fragment(self) -> bool:
        return self.act is None and self.kinds.isdisjoint((*VERBS, "habit", "unreal", "someone", "weekday"))


def dose_remarks(text: str, pack: Pack, names: Sequence[str] = ()) -> tuple[DoseRemark, ...]:
    """`names` are those of the patient's medicines."""
    return _remarks(text, pack.code, tuple(names))


def is_routine(text: str, pack: Pack, names: Sequence[str]) -> bool:
    """Whether every word tells or asks of an ordinary dose: "I've taken my Sinemet", but not "I took some pills"."""

    def is_ordinary(remark: DoseRemark) -> bool:
        details, kinds = remark.details, remark.kinds
        is_a_mistake = details.mistake and not (
            remark.act is DoseAct.WILL_TAKE and details.mistake is DoseMistake.DOUBLE
        )
        if is_a_mistake or details.is_odd or "missed" in kinds or (details.count or 1) > _USUAL_COUNT:
            return False
        is_many = "many" in kinds and not details.due
        if "sort" in kinds and "plural" in kinds and (details.other or details.is_unnamed):  # "The sleeping pills".
            return False
        if remark.act is DoseAct.TOOK:
            is_theirs = not details.has_noun or details.due or details.period or details.count or "own" in kinds
            has_stray_number = "number" in kinds and details.is_earlier and not (details.count or details.due)
            return bool(is_theirs and not has_stray_number and not is_many)
        if remark.act is None:
            return bool(details.names or details.other) and kinds <= _ONLY_A_NAME
        if remark.act is DoseAct.WILL_TAKE:
            return not is_many and not remark.is_weak and bool("own" in kinds or details.count or not details.has_noun)
        return "yet" in kinds if remark.act is DoseAct.DID_NOT_TAKE else not remark.is_weak or "latest" in kinds

    if not (remarks := dose_remarks(text, pack, names)) or any(each.has_more for each in remarks):
        return False
    pieces = pieces_of(text, pack, names)
    is_of_one_time = len({each.period for each in pieces if each.period}) <= 1  # "My night ones this morning".
    is_denied = any(each.is_a("not", "save") for each in pieces) and remarks[0].act is DoseAct.TOOK
    is_denied &= not any(each.is_a("until") for each in pieces)
    is_all_read = not any(each.is_a(UNKNOWN) or (each.days_ago or 0) < 0 for each in pieces)
    return is_all_read and is_of_one_time and not is_denied and all(map(is_ordinary, remarks))


@lru_cache(maxsize=4)  # Several parts of a turn ask.
def _remarks(text: str, code: str, names: tuple[str, ...]) -> tuple[DoseRemark, ...]:
    pack = load_pack(code)
    clauses = clauses_of(pieces_of(text, pack, names), is_question=text.rstrip().endswith("?"))
    read = [list(_read(pieces, pack, is_question=is_question)) for pieces, is_question in clauses]
    for place, some in enumerate(read):
        some[:] = [
            _with_antecedent(remark, [each for pieces, _ in clauses[:place] for each in pieces]) for remark in some
        ]
    found = [remark for some in read for remark in some if remark.act or len(read) == 1]
    if any(piece.is_a("habit", "weekday") for pieces, _ in clauses for piece in pieces):  # It may all be long ago.
        found = [each for each in found if each.act is not DoseAct.TOOK or each.details.is_of_these_days]
    is_about_medicine = any(is_medicine(piece) for pieces, _ in clauses for piece in pieces)
    has_more = not all(any(remark.act for remark in some) for some in read) and len(read) > 1
    return tuple(
        replace(each, has_more=each.has_more or has_more, is_weak=each.is_weak and not is_about_medicine)
        for each in found
    )


def _with_antecedent(remark: DoseRemark, earlier: Sequence[Piece]) -> DoseRemark:
    """ "I needed a paracetamol, so I took one" is of no other medicine."""
    last = [each for each in earlier if each.is_a(NAME, DRUG, "sort") and not each.is_a("link")][-1:]
    if not (remark.is_weak and remark.act and last):
        return remark
    named = details_of(last, (), is_fragment=True)
    details = replace(remark.details, names=named.names, other=named.other, is_levodopa=named.is_levodopa)
    return replace(remark, details=replace(details, is_unnamed=not (named.names or named.other)))


def _read(pieces: list[Piece], pack: Pack, *, is_question: bool) -> Iterator[DoseRemark]:
    pieces, left_out = _without_exception(_with_odd_names(pieces, pack))
    kinds = frozenset(kind for piece in pieces for kind in piece.kinds) - _overruled(pieces)
    opening = next((each for each in pieces if not each.is_a("idle", "joint", "and") or each.is_a("inverted")), None)
    is_question |= bool(opening and opening.is_a("inverted")) or not kinds.isdisjoint(("whether", "when"))
    is_question |= any(each.is_a("what") and not each.is_a("thing") for each in pieces) or bool(
        opening and opening.is_a("what")
    )
    is_question &= not ({"request", "note"} <= kinds and kinds.isdisjoint(("whether", "when")))
    act, strays = _act(kinds, pieces, is_question=is_question), _strays(pieces)
    has_a_verb = not kinds.isdisjoint((*VERBS, "latest"))
    if (
        act in (DoseAct.TOOK, DoseAct.DID_NOT_TAKE)
        and has_a_verb
        and _is_of_something_else(pieces, strays, kinds, pack)
    ):
        return
    has_more = any(each.is_a(UNKNOWN) for each in (*pieces, *left_out))
    parts = _parts(pieces) if act is DoseAct.TOOK else [pieces]
    for details in _shared([details_of(part, left_out, is_fragment=act is None) for part in parts]):
        is_weak = not (details.names or details.other or details.due or details.has_noun)
        is_weak &= not any(_is_that_of_a_period(*pair) for pair in pairwise(pieces))
        if act and is_weak and (strays or not _may_stand_alone(act, kinds, details)):
            continue
        is_doubtful = bool(strays) or "unsure" in kinds or (act is DoseAct.TOOK and not has_a_verb)
        yield DoseRemark(act, details, is_question, is_doubtful, is_weak, "unsure" in kinds, has_more, kinds)


def _overruled(pieces: Sequence[Piece]) -> set[str]:
    """ "I forgot to say that I took it" misses no dose, and "It was eight when I took it" asks nothing."""
    overruled = set[str]()
    for place, piece in enumerate(pieces):
        if piece.is_a("missed") and any(each.is_a("took", "had") for each in pieces[place + 1 :]):
            overruled.add("missed")
        if piece.is_a("when") and place and pieces[place - 1].clock and pieces[place + 1 :]:
            overruled.add("when")
        if piece.is_a("until"):  # "I didn't take it until eight."
            overruled.add("not")
        if _is_given(piece) and not any(each.is_a("someone") for each in pieces[place:]):  # "She has given me".
            overruled.add("someone")
    return overruled


def _is_given(piece: Piece) -> bool:
    return piece.is_a("took") and piece.is_a("me")


def _is_that_of_a_period(one: Piece, two: Piece) -> bool:
    """ "My morning one", "celui du soir", but not "I had one in the night"."""
    is_before = bool(one.period) and one.is_a("bare_period", "meal") and two.is_a("the_one")
    return is_before or (one.is_a("the_one") and not one.is_a("number") and bool(two.period))


def _may_stand_alone(act: DoseAct, kinds: frozenset[str], details: DoseDetails) -> bool:
    """With no word for medicine: "I've taken it", but not "I've had lunch" or "What time is it?"."""
    has_thing = not kinds.isdisjoint(("thing", "number"))
    if act is DoseAct.ASKS_WHEN_DUE:
        is_of_themselves = {"when", "coming", "inverted"} <= kinds  # "When am I due again?"
        is_of_the_next = "coming" in kinds and bool(kinds & {"when", "own"}) and not details.is_of_these_days
        return is_of_themselves or is_of_the_next or (has_thing and not kinds.isdisjoint(("coming", "take")))
    if act is DoseAct.ASKS_IF_TAKEN and kinds.isdisjoint(VERBS):
        return has_thing
    return has_thing or not (details.period or "own" in kinds or ("had" in kinds and "latest" not in kinds))


def _act(kinds: frozenset[str], pieces: Sequence[Piece], *, is_question: bool) -> DoseAct | None:
    is_past = bool(kinds & {"took", "had"}) or ("take" in kinds and not kinds.isdisjoint(("did", AGO)))
    is_past |= {"latest", "noun"} <= kinds and any(map(has_time, pieces)) and kinds.isdisjoint(("coming", "take"))
    is_anothers = "someone" in kinds and not (kinds & {"me", "inverted"} and "wrong" in kinds)
    is_habit = bool(kinds & {"habit", "weekday"}) or any((each.days_ago or 0) > 1 for each in pieces)
    is_supplied = "supply" in kinds and any(map(_is_given, pieces)) and not any(map(has_time, pieces))
    if is_anothers or is_habit or (is_supplied and kinds.isdisjoint(("wrong", "double"))) or "unreal" in kinds:
        return None
    if is_past or "missed" in kinds:
        if is_question or ("unsure" in kinds and not any(map(has_time, pieces)) and not kinds & {"double", "wrong"}):
            return DoseAct.ASKS_IF_TAKEN
        return DoseAct.TOOK if kinds.isdisjoint(("not", "missed")) else DoseAct.DID_NOT_TAKE
    is_asked = is_question or "unsure" in kinds
    if is_asked and "latest" in kinds and kinds.isdisjoint(("coming", "will")):
        return DoseAct.ASKS_IF_TAKEN
    is_more = bool(kinds & {"double", "one_more"})
    if is_asked and ("when" in kinds or ("coming" in kinds and not (is_more and "take" in kinds))):
        return DoseAct.ASKS_WHEN_DUE
    means_to = "take" in kinds and (kinds & {"will", "now"} or is_more) and kinds.isdisjoint(("not", "what"))
    is_a_note = any(map(is_medicine, pieces)) and any(map(has_time, pieces)) and not is_asked  # "Sinemet at eight."
    if is_a_note and kinds.isdisjoint(("take", "will", "coming", "not", "yet")):
        return DoseAct.TOOK
    return DoseAct.WILL_TAKE if means_to else None


def _with_odd_names(pieces: list[Piece], pack: Pack) -> list[Piece]:
    """An unknown word that stands where a medicine would, and looks like one's name or says which sort it is."""
    has_object, marked = any(each.is_a("noun", NAME, DRUG) for each in pieces), list(pieces)
    is_had = any(each.is_a("had") for each in pieces)  # "I had three children."
    unknown = [place for place, each in enumerate(pieces) if each.is_a(UNKNOWN)]
    for place in unknown if len(unknown) == 1 else unknown[:0]:
        word, before, after = pieces[place].said, pieces[max(place - 1, 0)], pieces[place + 1 : place + 2]
        is_a_name = word[:1].isupper() and pack.talk.guard.capitals_mark_names
        looks_like_one = is_a_name or re.fullmatch(rf"\w{{3,}}({'|'.join(pack.doses.drug_endings)})", word.lower())
        is_object_here = place > 0 and not pieces[place].gap and before.is_a("own", "took", "number", "now", "me")
        is_sort = any(each.is_a("noun", "strength") and not each.gap for each in after)
        if is_object_here and (is_sort or (looks_like_one and not has_object and not is_had)):
            marked[place] = replace(pieces[place], kinds=frozenset({DRUG, "odd"}))
    return marked


def _without_exception(pieces: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """ "All but the aspirin", "at nine, not eight"."""
    for place, piece in enumerate(pieces):
        is_after_the_verb = any(each.is_a("took", "had", NAME) for each in pieces[:place])
        if place and (piece.is_a("save") or (piece.is_a("not") and is_after_the_verb)) and pieces[place + 1 :]:
            rest = pieces[place + 1 :]
            if piece.is_a("save") or (piece.gap and not any(each.is_a(*VERBS, "yet") for each in rest)):
                return pieces[:place], rest
    return pieces, []


def _strays(pieces: Sequence[Piece]) -> list[int]:
    """The places of unknown words that no link, such as "with" or "because", accounts for."""
    subject = next((place for place, each in enumerate(pieces) if each.is_a("me", "inverted")), 0)
    strays, is_linked = [], False
    for place, piece in enumerate(pieces):
        if piece.is_a(UNKNOWN) and not is_linked and place >= subject:
            strays.append(place)
        is_linked = piece.is_a("link") or (is_linked and not piece.is_a("noun", NAME, DRUG))
    return strays


def _is_of_something_else(pieces: Sequence[Piece], strays: Sequence[int], kinds: frozenset[str], pack: Pack) -> bool:
    """ "Tom took a tablet", "I took a look at my pills", "I had my tablets counted"."""
    verb = next(place for place, each in enumerate(pieces) if each.is_a(*VERBS, "latest"))
    thing = next((place for place, each in enumerate(pieces) if each.is_a("noun", NAME, DRUG)), len(pieces))
    if "me" not in kinds and any(place < verb for place in strays):
        return True
    after = [place for place in strays if place > verb or pack.timing.verb_comes_last]
    is_between = any(verb < place < thing for place, each in enumerate(pieces) if each.is_a(UNKNOWN))
    is_swallowed = "took" in kinds or any(each.is_a("down") for each in pieces[thing + 1 : thing + 2])
    return (is_between and (bool(after) or "took" not in kinds)) or (bool(after) and not is_swallowed)


def _parts(pieces: list[Piece]) -> list[list[Piece]]:
    """ "My seven o'clock and my eleven o'clock", "at seven and at eleven"."""
    parts: list[list[Piece]] = [[]]
    is_range = any(each.is_a("earlier") and not each.is_a("idle") for each in pieces)
    for place, piece in enumerate(pieces):
        rest = pieces[place + 1 :]
        is_another = any(each.is_a(NAME, DRUG, "noun") or each.period for each in rest) or (
            not is_range and any(each.clock for each in rest)
        )
        is_with = piece.is_a("link") and any(each.is_a(NAME, DRUG) for each in rest[:2])
        is_listed = piece.gap == "," and piece.is_a(NAME, DRUG) and any(each.is_a(NAME, DRUG) for each in parts[-1])
        is_joined = is_with or is_listed or (piece.is_a("and") and is_another)
        if is_joined and any(is_object(each) or each.clock for each in parts[-1]):
            parts.append([])
        parts[-1].append(piece)
    return parts


def _shared(parts: list[DoseDetails]) -> list[DoseDetails]:
    """What is said once counts for each: "Sinemet and aspirin at eight", "my tablets at seven and at eleven"."""
    timed = [each for each in parts if each.is_timed]
    named = next((each for each in parts if each.names or each.other or each.has_noun), parts[0])
    shared = []
    for part in parts:
        is_named = part.names or part.other or part.has_noun
        own = part if is_named else replace(part, names=named.names, other=named.other, has_noun=named.has_noun)
        is_of_one_time = len(timed) == 1 and not any(each.due or each.period for each in parts)
        shared.append(own.at_the_time_of(timed[0]) if is_of_one_time else own)
    return shared
