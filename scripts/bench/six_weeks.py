"""Six made-up weeks of doses and talk, to see when the summary finds wearing-off, and when it is right not to."""

import random
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from typing import NamedTuple

from appliance.card.settings import PatientConfig
from appliance.domain.medicine import Dose, DoseState, Medicine, Regimen
from appliance.domain.timeline import Entry, EntryKind
from appliance.records.off_time import OffTime
from appliance.records.period import Period

START, DAYS, CHANGE_DAY = datetime(2026, 3, 3, tzinfo=UTC), 42, 24
HOURS_BEFORE, HOURS_AFTER = (7, 11, 15, 19), (7, 10, 13, 16, 19)
# When the patient talks. With the last, off time is also told at any waking moment, unlike all else that they say.
HABITS = ("at any time", "before doses", "after doses", "in the afternoon", "after doses, but off time at any time")

_SEEDS, _WEARS_OFF_AFTER = 200, timedelta(hours=3)


class Happening(NamedTuple):
    """A dose has its `due` time. Anything else is talk, which may tell of a state some `minutes_ago`."""

    at: datetime
    what: str
    due: datetime | None = None
    minutes_ago: int = 0


def life(seed: int, *, wears_off: bool, habit: str = HABITS[0]) -> list[Happening]:
    """With wearing-off, 6 in 10 late talks tell of off time, and 1 in 20 others. Without, it is 1 in 5 at any hour."""
    chance, found = random.Random(seed), []
    for day in range(DAYS):
        midnight, taken = START + timedelta(day), []
        dues = [midnight + timedelta(hours=hour) for hour in (HOURS_BEFORE if day < CHANGE_DAY else HOURS_AFTER)]
        for due in dues:
            taken.append(
                due + timedelta(minutes=chance.randint(35, 50) if chance.random() < 0.06 else chance.randint(1, 15))
            )
            found.append(Happening(taken[-1], "dose" if chance.random() < 0.96 else "unconfirmed", due))
        talks = [(_talk_time(chance, dues, habit), habit != HABITS[-1]) for _ in range(chance.randint(4, 8))]
        for at, may_be_off in talks + [
            (_talk_time(chance, dues, HABITS[0]), None) for _ in range(6 * (habit == HABITS[-1]))
        ]:
            ago = chance.choice((0, 0, 0, 30, 60))
            since = (
                at
                - timedelta(minutes=ago)
                - max((each for each in taken if each < at - timedelta(minutes=ago)), default=midnight)
            )
            is_late = since >= _WEARS_OFF_AFTER
            if may_be_off is not False and chance.random() < ((0.6 if is_late else 0.05) if wears_off else 0.2):
                found.append(Happening(at, "freezing" if chance.random() < 0.15 else "off", minutes_ago=ago))
            elif may_be_off is not None:
                is_at_peak = timedelta(minutes=45) < since < timedelta(hours=2) and chance.random() < 0.12
                found.append(Happening(at, "dyskinesia", minutes_ago=ago) if is_at_peak else Happening(at, "talk"))
    return sorted(found, key=lambda each: each.at)


def _talk_time(chance: random.Random, dues: list[datetime], habit: str) -> datetime:
    minutes = chance.uniform(30, 900)
    if habit == HABITS[0] or chance.random() < 0.25:
        return dues[0] + timedelta(minutes=minutes)
    if habit == "in the afternoon":
        return dues[0] + timedelta(minutes=chance.uniform(390, 540))
    return chance.choice(dues[1:]) + timedelta(
        minutes=chance.uniform(*((-50, -5) if habit == "before doses" else (30, 70)))
    )


def period_of(happenings: list[Happening]) -> Period:
    """As the record would hold them, with no conversation."""
    doses = [
        Dose(medicine="Sinemet", due_at=each.due, taken_at=each.at, told_at=each.at)
        if each.what == "dose"
        else Dose(medicine="Sinemet", due_at=each.due, state=DoseState.UNCONFIRMED)
        for each in happenings
        if each.due
    ]
    entries = [
        Entry(
            key=str(number),
            at=each.at - timedelta(minutes=each.minutes_ago),
            kind=EntryKind(each.what),
            details={"told_at": each.at.isoformat()},
        )
        for number, each in enumerate(happenings)
        if not each.due and each.what != "talk"
    ]
    regimens = [
        Regimen(since=START + timedelta(day), medicines=(Medicine(name="Sinemet", times=tuple(map(time, hours))),))
        for day, hours in ((0, HOURS_BEFORE), (CHANGE_DAY, HOURS_AFTER))
    ]
    heard, last = [each.at for each in happenings if each.what != "unconfirmed"], START + timedelta(DAYS - 1)
    entries.sort(key=lambda entry: entry.at)
    return Period(PatientConfig(), START.date(), last.date(), [], entries, [], doses, regimens, heard)


def found_in(happenings: list[Happening]) -> int | None:
    """The hour from which page one says that off time rises, or gathers."""
    findings = OffTime(period_of(happenings)).findings
    return next((each.from_hour for each in findings if each.is_late), None)


def wearing_off() -> Iterator[tuple[str, str]]:
    for habit in HABITS:
        for wears_off in (True, False):
            hours = Counter(found_in(life(seed, wears_off=wears_off, habit=habit)) for seed in range(_SEEDS))
            found = f"shown in {_SEEDS - hours[None]} of {_SEEDS}, from 3 h in {hours[3]}"
            yield f"{'Wearing-off' if wears_off else 'None'}; talks {habit}", found
