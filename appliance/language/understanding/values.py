"""The value in a reply to a closed question. What is only likely comes back unsure, to be read back."""

from dataclasses import replace

from appliance.domain.form import Kind, Question
from appliance.domain.reading import Found
from appliance.language.packs.pack import Pack
from appliance.language.understanding.choices import choice_in
from appliance.language.understanding.double_negatives import twice_denied
from appliance.language.understanding.leftovers import qualifier
from appliance.language.understanding.multi import several_in
from appliance.language.understanding.numbers import number_in
from appliance.language.understanding.said_rates import count_from_rate, number_from
from appliance.language.understanding.slips import mended
from appliance.language.understanding.times import time_in
from appliance.language.understanding.yes_no import yes_or_no_in
from appliance.language.words import content, plain, statements, without


def find_value(text: str, question: Question, pack: Pack) -> Found | None:
    found = _read(text, question, pack)
    if found and question.type is not Kind.YES_NO and _is_doubly_negative(text, question, pack):
        return None
    if question.closed and not (found and found.sure) and (meant := mended(text, question, pack)):
        again = _read(meant[0], question, pack)
        if again and (again.sure or not found):
            return Found(again.value, again.sure and meant[1], "" if again.sure else text)
    return _qualified(found, text, " ".join([question.text, *(choice.label for choice in question.choices)]), pack)


def yes_or_no(text: str, pack: Pack, question: str = "") -> Found | None:
    return _qualified(yes_or_no_in(text, question, pack), text, question, pack)


def _read(text: str, question: Question, pack: Pack) -> Found | None:
    match question.type:
        case Kind.YES_NO:
            return yes_or_no_in(text, question.text, pack)
        case Kind.NUMBER if said := count_from_rate(text, question, pack):
            return number_from(said, question)
        case Kind.NUMBER | Kind.DURATION:
            return number_in(text, question, pack)
        case Kind.CHOICE:
            return _yes_or_no_as_choice(text, question, pack) or choice_in(text, question, pack)
        case Kind.MULTI:
            return several_in(text, question, pack)
        case Kind.TIME:
            return time_in(text, question, pack)
    return None


def _is_doubly_negative(text: str, question: Question, pack: Pack) -> bool:
    """But for a label that is so itself, such as "Cannot walk without help"."""
    if twice_denied(statements(text, pack), pack) is None:
        return False
    return not any(plain(choice.label, pack) == plain(text, pack) for choice in question.choices)


def _qualified(found: Found | None, text: str, known: str, pack: Pack) -> Found | None:
    if not found or found.sure:
        return found
    return replace(found, qualifier=qualifier(text, known, pack))


def _yes_or_no_as_choice(text: str, question: Question, pack: Pack) -> Found | None:
    """A form may list Yes and No as choices, with others such as "Sometimes" or "Don't know"."""
    labels = {
        value: choice.value
        for choice in question.choices
        for value, cue in ((True, pack.yes_no.yes), (False, pack.yes_no.no))
        if plain(choice.label, pack) in plain(pack.yes_no.prompt, pack).split()
        and cue.fullmatch(plain(choice.label, pack))
    }
    if len(labels) < 2:
        return None
    named = choice_in(text, question, pack) if len(question.choices) > 2 else None
    if named and named.value not in labels.values():
        return named
    found = yes_or_no_in(text, question.text, pack)
    if not found:
        return None
    others = " ".join(plain(choice.label, pack) for choice in question.choices if choice.value not in labels.values())
    said = without(plain(text, pack), pack.yes_no.yes, pack.yes_no.no)
    # "Yes, now and then" may be the third choice.
    rivalled = others and (content(said, pack) & content(others, pack) or pack.yes_no.at_times.search(said))
    return Found(labels[bool(found.value)], found.sure and not rivalled)
