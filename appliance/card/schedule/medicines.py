"""The card's `[[medicines]]`. One with times makes its own reminders."""

from datetime import datetime, timedelta
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, StringConstraints, model_validator

from appliance.card.problems import SlipError
from appliance.card.schedule.times_of_day import read_times
from appliance.card.schedule.timetable import Appointment, Repeating
from appliance.card.spelling import meaning
from appliance.domain.medicine import Medicine

_OneLine = Annotated[
    str,
    StringConstraints(max_length=100),
    BeforeValidator(lambda text: " ".join(text.split()) if isinstance(text, str) else text),
]


class MedicineEntry(Repeating, frozen=True):
    name: Annotated[_OneLine, StringConstraints(min_length=1)]
    strength: _OneLine = ""
    amount: _OneLine = ""
    at: Annotated[tuple[timedelta, ...], BeforeValidator(read_times)] = ()
    as_needed: bool = False

    @classmethod
    def tidied(cls, content: Any) -> Any:
        """Keys go by other names too, and "as needed" may stand in place of the times."""
        if isinstance(content, dict):
            meant = {key: meaning("medicine_keys", key) for key in content}
            content = {meant[key] if meant[key] not in (None, *content) else key: content[key] for key in content}
        fields = super().tidied(content)
        if isinstance(fields, dict) and meaning("medicine_keys", fields.get("at", "")) == "as_needed":
            return {key: value for key, value in fields.items() if key != "at"} | {"as_needed": True}
        return fields

    @model_validator(mode="after")
    def _has_times_or_is_as_needed(self) -> Self:
        if not (self.at or self.as_needed):
            raise SlipError("it has no times", 'Add them, like at = ["8am", "8pm"], or add as_needed = true')
        if self.at and self.as_needed:
            raise SlipError("it has times, and is also as needed", "Remove one of the two, or write an entry for each")
        return self

    @property
    def reminder(self) -> str:
        """As it is spoken."""
        return ", ".join(filter(None, (f"{self.name} {self.strength}".strip(), self.amount)))


ScheduleEntry = Appointment | MedicineEntry


def as_medicine(entry: ScheduleEntry) -> Medicine:
    days = entry.recurrence.days
    weekdays = sorted(days.named - days.excepted)
    named = entry if isinstance(entry, MedicineEntry) else None
    return Medicine(
        name=named.name if named else entry.reminder or "",
        strength=named.strength if named else "",
        amount=named.amount if named else "",
        as_needed=bool(named and named.as_needed),
        times=tuple((datetime.min + since_midnight).time() for since_midnight in entry.at),
        weekdays=tuple(weekdays) if len(weekdays) < 7 else (),
        every=days.every,
    )
