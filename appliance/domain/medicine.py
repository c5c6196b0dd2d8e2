"""What is prescribed, and what was taken. These shapes are stored."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from enum import StrEnum

from pydantic import AwareDatetime, BaseModel, Field

from appliance.domain.utterance import Utterance


class Medicine(BaseModel, frozen=True):
    """One line of the regimen. A drug with another amount at another time has two lines of one name.

    Where the schedule has only a reminder about medicine, that reminder's words are the `name`. It is taken on these
    `weekdays` (Monday is 0; none means all), or `every` so many days.
    """

    name: str
    strength: str = ""
    amount: str = ""
    times: tuple[time, ...] = ()
    weekdays: tuple[int, ...] = ()
    every: int = 1
    as_needed: bool = False


class Regimen(BaseModel, frozen=True):
    """All that is prescribed `since` a moment. `by` is a caregiver who changed it on the page, if any did."""

    since: AwareDatetime
    medicines: tuple[Medicine, ...]
    by: str = ""


@dataclass(frozen=True)
class RegimenChange:
    """Of one medicine. With nothing `before` it was started, and with nothing `after` it was stopped or paused."""

    at: datetime
    name: str
    before: tuple[Medicine, ...]
    after: tuple[Medicine, ...]
    by: str = ""


def name_key(name: str | None) -> str:
    """Letter case and spacing do not make another medicine."""
    return " ".join((name or "").casefold().split())


def changes_between(old: Regimen, new: Regimen) -> Iterator[RegimenChange]:
    for key, name in {name_key(each.name): each.name for each in (*old.medicines, *new.medicines)}.items():
        before, after = (tuple(m for m in each.medicines if name_key(m.name) == key) for each in (old, new))
        if _compared(before) != _compared(after):
            yield RegimenChange(new.since, name, before, after, new.by)


def _compared(lines: Sequence[Medicine]) -> set[tuple[object, ...]]:
    """Each time by itself, so that to split or join lines changes nothing."""
    return {
        ("".join(f"{line.strength}|{line.amount}".casefold().split()), at, line.weekdays, line.every)
        for line in lines
        for at in (*line.times, *[None] * line.as_needed)
    }


class DoseState(StrEnum):
    DUE = "due"  # Its hour has not yet passed.
    TAKEN = "taken"
    NOT_TAKEN = "not_taken"  # Someone said so.
    UNCONFIRMED = "unconfirmed"  # The reminder was spoken, and nobody said that it was taken.
    UNSPOKEN = "unspoken"  # The device was off, or could not speak.


class DoseMistake(StrEnum):
    DOUBLE = "double"  # Twice, or more than is prescribed.
    WRONG = "wrong"  # Another medicine, or someone else's.


class Dose(BaseModel, frozen=True):
    """One that was due, or reported, or both. The device knows only what it was told.

    It has no `medicine` if nobody said which, no `due_at` if it is outside the schedule, and no `taken_at` if it was
    not taken or nobody knows when. `by` is the caregiver who added or corrected it; without one, the patient told of
    it in the words that were `said`. `earlier` is what it held before each correction, oldest first.
    """

    key: str = Field(default_factory=lambda: secrets.token_hex(8))
    medicine: str | None = None
    due_at: AwareDatetime | None = None
    taken_at: AwareDatetime | None = None
    told_at: AwareDatetime | None = None
    state: DoseState = DoseState.TAKEN
    mistake: DoseMistake | None = None
    by: str | None = None
    said: Utterance | None = Field(default=None, exclude=True)
    earlier: tuple["Dose", ...] = ()

    @property
    def at(self) -> datetime:
        """Where it stands in the record."""
        moment = self.taken_at or self.due_at or self.told_at
        if moment is None:
            raise ValueError("a dose has no time at all")
        return moment

    def corrected(self, **changes: object) -> "Dose":
        """What had been told of it is kept in `earlier`."""
        was_told = self.state in (DoseState.TAKEN, DoseState.NOT_TAKEN)
        earlier = (*self.earlier, self.model_copy(update={"earlier": ()})) if was_told else ()
        return self.model_copy(update=changes | {"earlier": earlier})

    @property
    def is_taken(self) -> bool:
        return self.state is DoseState.TAKEN

    @property
    def minutes_late(self) -> int | None:
        """Below zero if it was early."""
        if not (self.due_at and self.taken_at):
            return None
        return round((self.taken_at.timestamp() - self.due_at.timestamp()) / 60)
