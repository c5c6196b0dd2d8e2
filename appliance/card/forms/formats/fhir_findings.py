"""What a FHIRPath expression finds before the answers are known: elements, each there only for some answers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from appliance.card.forms.formats.fhir_answers import Option
from appliance.card.forms.formats.fhir_outline import Place
from appliance.card.forms.formats.fhirpath import answer_element, plain
from appliance.card.forms.formulas import ExpressionError, combined, table
from appliance.card.problems import quoted
from appliance.domain.form import Kind, Scalar
from appliance.domain.formula import Formula, Term

_CODED = ("choice", "open-choice", "coding")
_NUMBER = ("valueInteger", "valueDecimal")
_MEMBERS = {"integer": _NUMBER, "decimal": _NUMBER, "text": ("valueString",)}
SLICES: dict[str, Callable[..., slice]] = {
    "first": lambda: slice(1),
    "single": lambda: slice(1),
    "last": lambda: slice(-1, None),
    "tail": lambda: slice(1, None),
    "take": lambda count: slice(max(0, int(count))),
    "skip": lambda count: slice(max(0, int(count)), None),
}


@dataclass(frozen=True)
class Found:
    """`thing` is an element, a value, a Formula, or the Place whose answer it is if its answers cannot be listed.

    It is there `when` that is true. `option` is the answer that it is a part of.
    """

    thing: Any
    when: Term = True
    option: Option | None = None

    @property
    def is_fixed(self) -> bool:
        return self.when is True and not isinstance(self.thing, Formula | Place)

    def only(self, when: Term) -> "Found":
        return self if when is True else replace(self, when=combined("and", self.when, when))


def as_found(term: Term) -> list[Found]:
    return [] if term is None else [Found(term)]


def answers_of(place: Place) -> Iterator[Found]:
    options: tuple[tuple[Scalar, Option], ...] = place.offer.options if place.offer else ()
    if place.type == "boolean" and not options:
        options = tuple((value, Option(value, "", None, {"valueBoolean": value})) for value in (False, True))
    if not (place.is_asked and options):
        yield from [Found(place)] * (place.type not in ("group", "display"))
        return
    for value, option in options:
        keys = [value] if place.offer and place.offer.type is Kind.MULTI else [key for key, _ in options]
        when = table(place.id, keys, [*(key == value for key in keys), False])
        yield Found(answer_element(_weighed(option)), when, option)


def _weighed(option: Option) -> dict[str, Any]:
    """Renderers differ on whether an option's weight is copied to the answer or to its coding."""
    extension = {"extension": [option.weighing] if option.weighing else []}
    return {key: v | extension if isinstance(v, dict) else v for key, v in option.answer.items()} | extension


def has_member(place: Place, name: str) -> bool:
    """Whether a step from an answer that cannot be listed still leads to that answer."""
    members = _MEMBERS.get(place.type, (f"value{place.type[:1].upper()}{place.type[1:]}",))
    return name == "value" or name in members or place.type in _CODED


def by_case(found: Found) -> Iterator[Found]:
    """A table as its results, which the library can work on."""
    thing = found.thing
    if not (isinstance(thing, Formula) and thing.keys):
        yield found
        return
    for result in dict.fromkeys(thing.parts):
        if result is not None:
            yield Found(result, found.when).only(table(thing.subject, thing.keys, [r == result for r in thing.parts]))


def is_single(findings: list[Found]) -> bool:
    """Whether there is never more than one of them at a time."""
    if len(findings) < 2:
        return True
    count = combined("+", *(combined("if", found.when, 1, 0) for found in findings))
    counts = count.parts if isinstance(count, Formula) else (count,)
    return all(isinstance(each, int | float) and each <= 1 for each in counts)


def is_multi(findings: list[Found]) -> bool:
    """Whether they are the answers to one question that takes several."""
    subjects = {found.when.subject if isinstance(found.when, Formula) else "" for found in findings}
    return len(subjects) == 1 and all(subjects) and not is_single(findings)


def weights_of(found: Found) -> list[Found]:
    if isinstance(found.thing, Place):  # If it is a choice that is left out, to keep it is to refuse the total.
        return [found] * (found.thing.type in _CODED)
    if found.option and found.option.is_weighed_elsewhere:
        raise ExpressionError(f"needs a weight for {quoted(found.option.label)}, which the form does not hold")
    return [Found(found.option.weight, found.when)] if found.option and found.option.weight is not None else []


def of_type(findings: list[Found], name: str) -> list[Found]:
    name = name.rpartition(".")[2]
    member = f"value{name[:1].upper()}{name[1:]}"
    kinds: dict[str, tuple[type, ...]] = {"valueCoding": (dict,), "valueBoolean": (bool,), "valueString": (str,)}
    kinds |= dict.fromkeys(_NUMBER, (int, float, Formula))
    if member not in (*kinds, "valueQuantity", "valueTime"):
        raise ExpressionError(f"tests for the type {quoted(name)}, which is not supported")
    return [
        found
        for found in findings
        if (
            has_member(thing, member)
            if isinstance(thing := plain(found.thing), Place)
            else type(thing) in kinds.get(member, ())
        )
    ]


def sliced(findings: list[Found], name: str, *arguments: Any) -> list[Found]:
    if all(found.is_fixed for found in findings):
        return findings[SLICES[name](*arguments)]
    if name in ("first", "single", "last") and is_single(findings):
        return findings
    raise ExpressionError("picks among answers by their position")


def identity(found: Found) -> Any:
    thing = plain(found.thing)
    return ("element", id(thing)) if isinstance(thing, dict | list) else thing


def in_lower_case(found: Found) -> Found:
    return replace(found, thing=thing.casefold()) if isinstance(thing := plain(found.thing), str) else found
