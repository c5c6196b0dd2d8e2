"""The patient's date of birth. It is only printed, so a slip in it must cost nothing else on the card."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from appliance.card.problems import SlipError, quoted
from appliance.card.schedule.moments import read_date

_FIRST_YEAR = 1890


def read_birth_date(written: object) -> date:
    day = read_date(written)
    if day.year < _FIRST_YEAR or str(day.year) not in str(written) or day > date.today():
        raise SlipError(f"{quoted(written)} is no date of birth", 'Write it with the whole year, like "3 April 1948"')
    return day


def doubtful_birth_date(content: dict[str, Any]) -> Iterator[tuple[tuple[str, ...], str, str]]:
    """Its place, the cause and the cure."""
    patient = content.get("patient")
    try:
        if isinstance(patient, dict) and (written := patient.get("date_of_birth")):
            read_birth_date(written)
    except SlipError as slip:
        cure = f"{slip.cure}. Until then, it is printed as typed, and left out of FHIR"
        yield ("patient", "date_of_birth"), f"patient.date_of_birth: {slip.cause}", cure
