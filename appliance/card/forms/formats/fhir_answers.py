"""The answers that a FHIR item offers: its own options, or a value set in the form or in a file beside it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from appliance.card.forms.formats.fhir_parts import Coding, Element, Item, Resource
from appliance.card.forms.formats.screens import plain_text
from appliance.card.forms.questions import MAX_CHOICES
from appliance.card.problems import SlipError
from appliance.card.spelling import as_language
from appliance.domain.form import Kind, Scalar

_WEIGHTS = ("ordinalValue", "itemWeight", "questionnaire-ordinalValue", "valueset-ordinalValue")
_ORDINAL_VALUE = "http://hl7.org/fhir/StructureDefinition/ordinalValue"
_YES_NO_SYSTEM = "http://terminology.hl7.org/CodeSystem/v2-0136"
_YES_NO_SETS = ("http://hl7.org/fhir/ValueSet/yesnodontknow", "http://terminology.hl7.org/ValueSet/v2-0136")


@dataclass(frozen=True)
class Option:
    """`code` is what a condition names it by, and `answer` what a response holds for it."""

    code: Scalar
    label: str
    weight: float | None
    answer: dict[str, Any]


@dataclass(frozen=True)
class Offer:
    """Each option under the value that the interview keeps: its weight where that tells it apart, else its code."""

    type: Kind
    options: tuple[tuple[Scalar, Option], ...]

    @property
    def choices(self) -> list[dict[str, Any]]:
        return [
            {"label": option.label, "value": value, "score": None if value == option.weight else option.weight}
            for value, option in self.options
            if self.type is not Kind.YES_NO
        ]


class Answers:
    def __init__(self, contained: list[Resource], beside: Callable[[], Iterable[Resource]], language: str) -> None:
        self._contained, self._beside, self._language = _by_address(contained), beside, language
        self._offers: dict[str, Offer | SlipError] = {}

    def offer(self, item: Item) -> Offer:
        offer = self._listed(item)
        is_multi = item.repeats and offer.type is Kind.CHOICE
        return replace(offer, type=Kind.MULTI) if is_multi else offer

    def _listed(self, item: Item) -> Offer:
        if item.answer_option:
            return _offer([self._option(option) for option in item.answer_option])
        address = item.answer_value_set.partition("|")[0]
        if not address:
            raise SlipError("it offers no answers to choose from", "Give it answerOption or answerValueSet")
        if address not in self._offers:
            try:
                self._offers[address] = self._value_set(address)
            except SlipError as slip:
                self._offers[address] = slip
        if isinstance(offer := self._offers[address], SlipError):
            raise SlipError(offer.cause, offer.cure)
        return offer

    @cached_property
    def _files(self) -> dict[str, Resource]:
        return _by_address(self._beside())

    def _find(self, address: str) -> Resource | None:
        return self._contained.get(address) or (None if address.startswith("#") else self._files.get(address))

    def _value_set(self, address: str) -> Offer:
        if address in _YES_NO_SETS:
            codes = {True: "Y", False: "N"}
            answers = {code: {"valueCoding": {"system": _YES_NO_SYSTEM, "code": code}} for code in codes.values()}
            return Offer(
                Kind.YES_NO, tuple((value, Option(code, "", None, answers[code])) for value, code in codes.items())
            )
        value_set = self._find(address)
        if value_set is None:
            raise SlipError(
                f"its answers are in the value set {address[:200]}, which is not on the card",
                "Put that ValueSet's JSON file beside the form",
            )
        concepts = list(_flat(value_set.expansion.contains)) or list(self._composed(value_set, address))
        return _offer([self._coded(concept, concept) for concept in concepts[: MAX_CHOICES + 1]])

    def _composed(self, value_set: Resource, address: str) -> Iterator[Coding]:
        excluded = {(part.system, concept.code) for part in value_set.compose.exclude for concept in part.concept}
        for part in value_set.compose.include[: MAX_CHOICES + 1]:
            system = None if part.concept and all(c.display for c in part.concept) else self._find(part.system)
            defined = {concept.code: concept for concept in _flat(system.concept)} if system else {}
            if part.filter or part.value_set or not (part.concept or defined):
                raise SlipError(
                    f"the value set {address[:200]} does not list its answers", "Export it with its expansion"
                )
            for concept in (part.concept or list(defined.values()))[: MAX_CHOICES + 1]:
                if (part.system, concept.code) not in excluded:
                    named = concept if concept.display else defined.get(concept.code, concept)
                    yield named.model_copy(update={"system": part.system})

    def _option(self, option: Element) -> Option:
        kind, value = option.typed()
        if kind == "Coding":
            return self._coded(Coding.read(value), option)
        if kind not in ("String", "Integer", "Date", "Time") or not isinstance(value, str | int):
            raise SlipError(
                "one of its answers has no words to read aloud", "Give each answerOption a text or a coding"
            )
        return Option(value, plain_text(str(value)), _weight(option), {f"value{kind}": value})

    def _coded(self, coding: Coding, holder: Element) -> Option:
        translated = next((d.value for d in coding.designation if as_language(d.language) == self._language), "")
        label = plain_text(translated) or coding.in_language("display", self._language)
        if not label:
            raise SlipError(f"its answer {coding.code[:60]} has no words to read aloud", "Give each answer a display")
        weight = _weight(holder, coding)
        answer: dict[str, Any] = {key: text for key in ("system", "code", "display") if (text := getattr(coding, key))}
        if weight is not None:
            answer["extension"] = [{"url": _ORDINAL_VALUE, "valueDecimal": weight}]
        return Option(coding.code or coding.display, label, weight, {"valueCoding": answer})


def _weight(*elements: Element) -> float | None:
    weights = (element.extended(*_WEIGHTS) for element in elements)
    weight = next((weight for weight in weights if isinstance(weight, int | float)), None)
    return int(weight) if isinstance(weight, float) and weight.is_integer() else weight


def _offer(options: list[Option]) -> Offer:
    if len(options) > MAX_CHOICES:
        raise SlipError(f"it offers more than {MAX_CHOICES} answers", "Offer fewer")
    weights = [option.weight for option in options if option.weight is not None]
    values: list[Scalar] = [*weights] if len(set(weights)) == len(options) else [option.code for option in options]
    return Offer(Kind.CHOICE, tuple(zip(values, options, strict=True)))


def _by_address(resources: Iterable[Resource]) -> dict[str, Resource]:
    return {
        address: resource
        for resource in resources
        for address in (resource.url, f"#{resource.id}", f"{resource.resource_type}/{resource.id}")
        if address
    }


def _flat(concepts: list[Coding]) -> Iterator[Coding]:
    for concept in concepts:
        if concept.code:
            yield concept
        yield from _flat(concept.contains or concept.concept)
