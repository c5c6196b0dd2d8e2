"""The answers that a FHIR item offers: its own, or a value set from the form, a file beside it or LOINC."""

import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import zip_longest
from pathlib import Path
from typing import Any

from appliance.card.forms.formats.fhir_parts import Coding, Element, Item, Resource
from appliance.card.forms.formats.screens import plain_text
from appliance.card.forms.questions import MAX_CHOICES
from appliance.card.problems import SlipError
from appliance.card.spelling import as_language
from appliance.domain.form import Kind, Scalar
from appliance.domain.formula import LARGEST

_WEIGHTS = ("ordinalValue", "itemWeight", "questionnaire-ordinalValue", "valueset-ordinalValue")
_ORDINAL_VALUE = "http://hl7.org/fhir/StructureDefinition/ordinalValue"
_LOINC = "http://loinc.org"
_YES_NO_SYSTEM = "http://terminology.hl7.org/CodeSystem/v2-0136"
_YES_NO_SETS = ("http://hl7.org/fhir/ValueSet/yesnodontknow", "http://terminology.hl7.org/ValueSet/v2-0136")


@dataclass(frozen=True)
class Option:
    """`code` is what a condition names it by, and `answer` what a response holds for it.

    `weighing` is the extension that gives its weight.
    """

    code: Scalar
    label: str
    weighing: dict[str, Any] | None
    answer: dict[str, Any]
    is_weighed_elsewhere: bool = False

    @property
    def weight(self) -> float | None:
        weight = next((value for key, value in (self.weighing or {}).items() if key.startswith("value")), None)
        return int(weight) if isinstance(weight, float) and weight.is_integer() else weight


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
            return _yes_or_no(_YES_NO_SYSTEM, "Y", "N")
        value_set = self._find(address)
        if value_set is None:
            return self._loinc_list(address)
        concepts = list(_flat(value_set.expansion.contains)) or list(self._composed(value_set, address))
        return _offer([self._coded(concept, concept) for concept in concepts[: MAX_CHOICES + 1]])

    def _loinc_list(self, address: str) -> Offer:
        match = re.search(r"loinc\.org/(?:\w+/)?(LL\d+-\d)/?$", address)
        name = match[1] if match else ""
        if name in _loinc()["yes_no"]:
            return _yes_or_no(_LOINC, "LA33-6", "LA32-8")
        if not (listed := _loinc()["lists"].get(name)):
            raise SlipError(
                f"its answers are in the value set {address[:200]}, which is not on the card",
                "Put that ValueSet's JSON file beside the form",
            )
        options = []
        for code, weight in zip_longest(listed["answers"], listed.get("weights", [])):
            weighing = [] if weight is None else [{"url": _ORDINAL_VALUE, "valueDecimal": weight}]
            coding = Coding.read({"system": _LOINC, "code": code, "extension": weighing})
            options.append(replace(self._coded(coding, coding), is_weighed_elsewhere="weights" not in listed))
        return _offer(options)

    def _composed(self, value_set: Resource, address: str) -> Iterator[Coding]:
        excluded = {(part.system, concept.code) for part in value_set.compose.exclude for concept in part.concept}
        for part in value_set.compose.include[: MAX_CHOICES + 1]:
            is_whole = part.concept and all(c.display and _weighing(c) for c in part.concept)
            system = None if is_whole else self._find(part.system)
            defined = {concept.code: concept for concept in _flat(system.concept)} if system else {}
            if part.filter or part.value_set or not (part.concept or defined):
                raise SlipError(
                    f"the value set {address[:200]} does not list its answers", "Export it with its expansion"
                )
            for concept in (part.concept or list(defined.values()))[: MAX_CHOICES + 1]:
                if (part.system, concept.code) not in excluded:
                    named = concept if concept.display else defined.get(concept.code, concept)
                    weighing = _weighing(concept, defined.get(concept.code, concept))
                    extensions = [Element.read(weighing)] if weighing else []
                    yield named.model_copy(update={"system": part.system, "extension": extensions + named.extension})

    def _option(self, option: Element) -> Option:
        kind, value = option.typed()
        if kind == "Coding":
            return self._coded(Coding.read(value), option)
        if kind not in ("String", "Integer", "Date", "Time") or not isinstance(value, str | int):
            raise SlipError(
                "one of its answers has no words to read aloud", "Give each answerOption a text or a coding"
            )
        return Option(value, plain_text(str(value)), _weighing(option), {f"value{kind}": value})

    def _coded(self, coding: Coding, holder: Element) -> Option:
        translated = next((d.value for d in coding.designation if as_language(d.language) == self._language), "")
        known = _loinc()["answers"].get(coding.code, {}) if coding.system == _LOINC else {}
        label = plain_text(translated) or coding.in_language("display", self._language) or known.get(self._language)
        if not label:
            raise SlipError(f"its answer {coding.code[:60]} has no words to read aloud", "Give each answer a display")
        parts = {"system": coding.system, "code": coding.code, "display": coding.display or known.get("en")}
        answer: dict[str, Any] = {key: text for key, text in parts.items() if text}
        option = Option(coding.code or coding.display, label, _weighing(holder, coding), {"valueCoding": answer})
        if option.weight is not None:
            answer["extension"] = [{"url": _ORDINAL_VALUE, "valueDecimal": option.weight}]
        return option


@cache
def _loinc() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("loinc_lists.toml").read_text("utf-8"))


def _yes_or_no(system: str, yes: str, no: str) -> Offer:
    options = [Option(code, "", None, {"valueCoding": {"system": system, "code": code}}) for code in (yes, no)]
    return Offer(Kind.YES_NO, tuple(zip((True, False), options, strict=True)))


def _weighing(*elements: Element) -> dict[str, Any] | None:
    """A code system gives a weight as a property."""
    for element in elements:
        properties = (
            [part for part in element.properties if part.code in _WEIGHTS] if isinstance(element, Coding) else []
        )
        for part in (*element.extensions(*_WEIGHTS), *properties):
            kind, weight = part.typed()
            if isinstance(weight, int | float) and abs(weight) < LARGEST:
                return {"url": part.url or _ORDINAL_VALUE, f"value{kind}": weight}
    return None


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
