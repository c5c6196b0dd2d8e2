"""A Questionnaire's conditions and totals, which are read once all its items are known."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from appliance.card.forms.conditions import join
from appliance.card.forms.draft import Draft, Entry
from appliance.card.forms.formats.fhir_conditions import enable_when
from appliance.card.forms.formats.fhir_outline import Place
from appliance.card.forms.formats.fhir_parts import Item
from appliance.card.forms.formulas import Budget, ExpressionError, as_condition, is_number
from appliance.card.forms.instruments import TOTAL_CODES
from appliance.card.problems import SlipError, quoted
from appliance.domain.condition import Condition, Test
from appliance.domain.formula import Formula, Term

if TYPE_CHECKING:
    from appliance.card.forms.formats.fhir_expressions import Expressions


class Logic:
    """`places` begin with the response itself."""

    def __init__(self, draft: Draft, questionnaire: Any, places: list[Place]) -> None:
        self._draft, self._questionnaire, self._places = draft, questionnaire, places
        self._by_id = {place.id: place for place in reversed(places)}
        self._conditions: dict[Place, list[Condition]] = {}
        self._readers: dict[bool, Expressions] = {}
        self._budget = Budget()

    def _term(self, place: Place, expression: str, *, is_condition: bool) -> Term:
        # The library takes several megabytes, and most cards have no expression.
        from appliance.card.forms.formats.fhir_expressions import Expressions

        if is_condition not in self._readers:
            reader = Expressions(self._questionnaire, self._places, self._budget, names_totals=is_condition)
            self._readers[is_condition] = reader
        return self._readers[is_condition].term(place, expression)

    def condition(self, place: Place) -> Condition | None:
        conditions = self._inherited(place)
        return join(Test.ALL, conditions) if conditions else None

    def _inherited(self, place: Place) -> list[Condition]:
        if place.item and place.parent and place not in self._conditions:
            self._conditions[place] = [*self._inherited(place.parent), *filter(None, [self._own(place, place.item)])]
        return self._conditions.get(place, [])

    def _own(self, place: Place, item: Item) -> Condition | None:
        try:
            if item.enable_when_expression:
                return as_condition(self._term(place, item.enable_when_expression, is_condition=True))
            return enable_when(item, self._by_id)
        except SlipError as slip:
            cause = f"its condition {slip.cause}" if isinstance(slip, ExpressionError) else slip.cause
            self._draft.warn(place.line, f"{quoted(place.id)} is always asked, as {cause}", slip.cure)
            return None

    def add_total(self, place: Place, item: Item, entry: Entry) -> None:
        """A published scale's total is known by its code, and any other by its expression."""
        codes = next((TOTAL_CODES[coding.code] for coding in item.code if coding.code in TOTAL_CODES), [])
        by_code = {code: each.content["id"] for each in self._draft.questions for code in each.clues.codes}
        if codes and by_code.keys() >= set(codes):
            return self._draft.add_score(replace(entry, content=entry.content | {"items": [by_code[c] for c in codes]}))
        try:
            if not item.calculation:
                raise ExpressionError("is not given, and not all of its scale's questions are asked")
            formula = self._term(place, item.calculation, is_condition=False)
            if not isinstance(formula, Formula) or not is_number(formula):
                raise ExpressionError("makes no number of the answers")
        except ExpressionError as error:
            return self._draft.leave_out_total(entry, error.cause)
        if item.is_hidden and len(set(formula.subjects())) == 1:  # A step on the way, such as a reversed item.
            return None
        return self._draft.add_score(replace(entry, content=entry.content | {"formula": formula}))
