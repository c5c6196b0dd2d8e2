"""A Questionnaire's response before any answer is given, for its expressions to find their way in."""

from dataclasses import dataclass, field
from typing import Any

from appliance.card.forms.formats.fhir_answers import Offer
from appliance.card.forms.formats.fhir_parts import Item

NUMBERS = ("integer", "decimal", "quantity")


@dataclass(eq=False)
class Place:
    """An item, or with no `item` the whole response. `minutes_per_unit` is set for one that is asked as a duration."""

    item: Item | None
    variables: dict[str, str]
    parent: "Place | None" = None
    line: int | None = None
    is_asked: bool = False
    offer: Offer | None = None
    minutes_per_unit: float = 1
    unit: str = ""
    element: "Element" = field(init=False)

    def __post_init__(self) -> None:
        self.element = Element(self)
        if self.parent:
            self.parent.element.setdefault("item", []).append(self.element)

    @property
    def id(self) -> str:
        return self.item.link_id if self.item else ""

    @property
    def type(self) -> str:
        return self.item.type if self.item else "group"


class Element(dict[str, Any]):
    """A place as FHIRPath sees it."""

    def __init__(self, place: Place) -> None:
        super().__init__({"linkId": place.id, "type": place.type} if place.item else {})
        self.place = place
