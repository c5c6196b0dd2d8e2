"""Talk about doses, cut into the separate things that it says, with or without punctuation."""

from collections.abc import Sequence

from appliance.language.understanding.dose_details import is_medicine, is_object
from appliance.language.understanding.dose_words import UNKNOWN, Piece

VERBS = ("took", "had", "take", "missed")

_EMPTY = ("idle", "request", "note", "thing", "joint", "me")
_OPENS_A_QUESTION = ("when", "what", "inverted", "request")


def clauses_of(pieces: Sequence[Piece], *, is_question: bool) -> list[tuple[list[Piece], bool]]:
    """Each with whether a question mark ends it. The last has one if the utterance `is_question`."""
    clauses: list[tuple[list[Piece], bool]] = []
    current: list[Piece] = []
    for place, piece in enumerate(pieces):
        if current and _begins_a_clause(piece, current, pieces[place + 1 :]):
            clauses.append((current, piece.gap == "?"))
            current = []
        current.append(piece)
    return _joined([*clauses, (current, is_question)]) if current else []


def _begins_a_clause(piece: Piece, current: Sequence[Piece], rest: Sequence[Piece]) -> bool:
    if piece.gap in ("?", "!", ";", "."):
        return True
    has_verb = any(each.is_a("took", "had", "missed") or (each.is_a("take") and len(current) > 2) for each in current)
    has_other_words = any(each.is_a(UNKNOWN) for each in current) and not has_verb
    is_led = any(each.is_a("whether", "unsure", "when") for each in current[-2:])
    if piece.is_a("joint") and not piece.is_a("idle", "will"):
        return has_verb or has_other_words
    if piece.is_a("and", "joint"):
        opens = bool(rest) and rest[0].is_a("me", "someone", "took", "now", UNKNOWN, *_OPENS_A_QUESTION)
        opens |= has_verb and any(each.is_a(UNKNOWN) for each in rest[:3]) and not any(map(is_medicine, rest[:3]))
        return opens and (has_verb or (has_other_words and not rest[0].is_a(UNKNOWN)))
    if piece.is_a(*_OPENS_A_QUESTION) and not is_led:
        goes_on = bool(rest) and bool(piece.gap or any(e.is_a(*VERBS, "me", "coming", "thing", UNKNOWN) for e in rest))
        return goes_on and (has_verb or (has_other_words and piece.gap == ",")) and not piece.is_a("thing")
    is_subject = piece.is_a("me") and any(each.is_a(*VERBS, "unsure") for each in (piece, *rest[:4]))
    is_second = has_verb and any(each.is_a("me", "inverted") for each in current[:-1])
    is_second &= any(map(is_object, current)) and not current[-1].is_a("me", "link")
    is_second |= has_other_words and any(each.is_a("me") for each in current[:-1])
    return (is_subject and is_second and not is_led) or (piece.gap == "," and (has_other_words or piece.is_a(UNKNOWN)))


def _joined(clauses: Sequence[tuple[list[Piece], bool]]) -> list[tuple[list[Piece], bool]]:
    """A fragment belongs to its neighbour: "I took it. An hour ago." A bare "yes" or "thank you" is left out."""
    joined: list[tuple[list[Piece], bool]] = []
    for pieces, is_question in clauses:
        is_fragment = not any(each.is_a(UNKNOWN, *VERBS, *_OPENS_A_QUESTION, "coming") for each in pieces)
        last = joined[-1][0] if joined else []
        if len(clauses) > 1 and all(each.is_a(*_EMPTY) and not each.is_a("many") for each in pieces):
            continue
        if last and is_fragment and any(each.is_a(*VERBS) for each in last):
            joined[-1] = ([*last, *pieces], is_question or joined[-1][1])
        elif last and not any(each.is_a(UNKNOWN, *VERBS, *_OPENS_A_QUESTION, "coming", "unsure") for each in last):
            joined[-1] = ([*(each for each in last if not each.is_a("not", "yet")), *pieces], is_question)
        else:
            joined.append((pieces, is_question))
    return joined
