"""When a FHIR item is asked, by its enableWhen."""

from collections.abc import Mapping

from appliance.card.forms.conditions import MAX_COMPARISONS, join
from appliance.card.forms.formats.fhir_outline import Place
from appliance.card.forms.formats.fhir_parts import Coding, EnableWhen, Item
from appliance.card.problems import SlipError, quoted
from appliance.domain.condition import ORDERINGS, Condition, Test
from appliance.domain.form import Kind
from appliance.domain.formula import COMPARISONS


def enable_when(item: Item, places: Mapping[str, Place]) -> Condition | None:
    """`places` are by link id."""
    parts = [_rule(rule, places.get(rule.question)) for rule in item.enable_when[: MAX_COMPARISONS + 1]]
    return join(Test.ANY if item.enable_behavior == "any" else Test.ALL, parts) if parts else None


def _rule(rule: EnableWhen, place: Place | None) -> Condition:
    (kind, value), offer = rule.typed("answer"), place.offer if place else None
    if rule.operator == "exists":
        # With no box ticked, FHIR has no answer.
        gaps = [None, ()] if offer and offer.type is Kind.MULTI else [None]
        test, joining = (Test.UNEQUAL, Test.ALL) if value else (Test.EQUAL, Test.ANY)
        return join(joining, [Condition(test=test, subject=rule.question, value=gap) for gap in gaps])
    if kind == "Coding":
        value = Coding.read(value).code or Coding.read(value).display
    elif kind == "Quantity" and isinstance(value, dict):
        value = value.get("value")
    is_number = isinstance(value, int | float)
    if offer and not (rule.operator in ORDERINGS and is_number):
        value = next((kept for kept, option in offer.options if value in (option.code, option.label)), None)
    elif is_number and place and place.minutes_per_unit != 1:
        value *= place.minutes_per_unit
    if rule.operator not in COMPARISONS or not isinstance(value, int | float | str):
        raise SlipError(f"its condition on {quoted(rule.question)} cannot be met aloud", "Correct its enableWhen")
    return Condition(test=Test(rule.operator), subject=rule.question, value=value)
