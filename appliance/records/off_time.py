"""Off time, dyskinesia and freezing by the hours since the last dose, and whether off time rises with them.

Reports gather wherever the patient is awake, and wherever they talk. So a rise counts only if it stands against both:
the waking time that is spent at each hour, and the other times at which the patient was heard.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from math import exp, lgamma, log
from typing import NamedTuple

from appliance.domain.medicine import Dose, DoseState, name_key
from appliance.domain.timeline import MOTOR_STATES, EntryKind
from appliance.records.period import Period

LAST_HOUR = 6  # It holds all later ones too. That is mostly the night and the first waking, so no rise counts it.

_LEVODOPA = re.compile(
    r"dopa|sinemet|m[ao]dopar|stalevo|rytary|crexont|numient|dhivy|nacom|isicom|levo(?:comp|carb|par|bens)|restex|sirio"
    r"|prolopa|kinson|caramet|apodespan|sastravi|stanek|corbilta|lecigon|duopa|inbrija|parcopa"
)
_HOUR, _DAY, _STEP = timedelta(hours=1), timedelta(days=1), timedelta(minutes=10)
_ONE_TALK, _AT_THE_DOSE = timedelta(minutes=15), timedelta(minutes=3)
_DAWN = timedelta(hours=4)  # A waking day may run past midnight.
_SHORTEST_PART = timedelta(days=3)
_FIRST_LATE_HOUR, _FEWEST_REPORTS, _FEWEST_DAYS, _FEWEST_HEARD = 2, 5, 3, 10
# Each of four hours is tried, in each part of the period, so chance must be given little room.
_CHANCE_BY_TIME, _CHANCE_BY_TALK, _LEAST_RATIO = 0.001, 0.005, 2


class Pattern(StrEnum):
    RISES = "rises"
    GATHERS = "gathers"  # The reports come late, but the patient is hardly heard at any other time.
    FLAT = "flat"
    TOO_FEW = "too_few"


class Occasion(NamedTuple):
    """A time at which the patient was heard, or that they told of. `hour` is None if the last dose is not known."""

    at: datetime
    states: frozenset[EntryKind]
    hour: int | None
    is_at_a_dose: bool = False


@dataclass(frozen=True)
class ByHours:
    """`from_hour` is where off time rises or gathers. `since` or `until` is any change that bounds it."""

    occasions: Sequence[Occasion]
    pattern: Pattern
    from_hour: int = 0
    since: datetime | None = None
    until: datetime | None = None

    @property
    def is_late(self) -> bool:
        return self.pattern in (Pattern.RISES, Pattern.GATHERS)

    def count(self, hours: Collection[int], state: EntryKind | None = None) -> int:
        """Of the occasions with this state, or with none given, of all."""
        return sum(each.hour in hours and (state is None or state in each.states) for each in self.occasions)


class OffTime:
    """`parts` are before and after the last change to the `medicines` that count, or else just the `whole`."""

    def __init__(self, period: Period) -> None:
        names = {name_key(dose.medicine): dose.medicine for dose in period.doses if dose.medicine}
        levodopa = {key: name for key, name in names.items() if is_levodopa(name)}
        self.medicines = list(levodopa.values())
        doses = [dose for dose in period.doses if not (levodopa and dose.medicine) or is_levodopa(dose.medicine)]
        self._marks = sorted(_marks_of(doses))
        occasions = self._occasions(period)
        self._waking = _waking_moments([*(each.at for each in occasions), *(at for at, known in self._marks if known)])
        reports = [entry for entry in period.of(*MOTOR_STATES) if entry.kind is not EntryKind.ON]
        self.reports = len(reports)
        self.unplaced = sum(not entry.is_timed or self.hour_at(entry.at) is None for entry in reports)
        self.whole = self._by_hours(occasions, None, None)
        self.parts = [self.whole]
        changes = [each.at for each in period.changes if not levodopa or is_levodopa(each.name)]
        inner = [at for at in changes if occasions and occasions[0].at <= at - _SHORTEST_PART]
        if inner := [at for at in inner if at + _SHORTEST_PART <= occasions[-1].at]:
            self.parts = [self._by_hours(occasions, None, inner[-1]), self._by_hours(occasions, inner[-1], None)]

    @property
    def findings(self) -> list[ByHours]:
        """A part is too short to tell by, if only the whole shows anything."""
        shown = {Pattern.RISES, self.whole.pattern} if self.whole.is_late else {Pattern.RISES}
        return self.parts if any(part.pattern in shown for part in self.parts) else [self.whole]

    def hour_at(self, moment: datetime) -> int | None:
        """What is said as a dose is taken is the end of the one before."""
        place = bisect_left(self._marks, moment - _AT_THE_DOSE, key=lambda mark: mark[0])
        at, is_known = self._marks[place - 1] if place else (moment, False)
        return min((moment - at) // _HOUR, LAST_HOUR) if is_known and moment - at < _DAY else None

    def _occasions(self, period: Period) -> list[Occasion]:
        """To confirm a dose is no chance to tell of anything, and it would always fall at the same hour."""
        dose_talk = sorted(dose.told_at for dose in period.doses if dose.told_at and not dose.by)
        found: list[Occasion] = []
        for entry in (each for each in period.of(*MOTOR_STATES) if each.is_timed):
            hour, states = self.hour_at(entry.at), frozenset([entry.kind])
            if found and entry.at - found[-1].at < _ONE_TALK and hour == found[-1].hour:
                found[-1] = found[-1]._replace(states=found[-1].states | states)
            else:
                found.append(Occasion(entry.at, states, hour, _is_near(entry.at, dose_talk, _AT_THE_DOSE)))
        # A report stands for the talk in which it was made.
        taken, last = sorted([*dose_talk, *(each.told_at for each in period.of(*MOTOR_STATES))]), None
        for at in sorted([*period.heard, *(record.interview.started_at for record in period.records)]):
            if not (_is_near(at, taken, _ONE_TALK) or (last and at - last < _ONE_TALK)):
                found.append(Occasion(last := at, frozenset(), self.hour_at(at)))
        return sorted(found, key=lambda each: each.at)

    def _by_hours(self, occasions: list[Occasion], since: datetime | None, until: datetime | None) -> ByHours:
        def is_within(at: datetime) -> bool:
            return (since is None or since <= at) and (until is None or at < until)

        own = [each for each in occasions if is_within(each.at)]
        waking = Counter(self.hour_at(at) for at in self._waking if is_within(at))
        pattern, hour = _pattern(own, [waking[hour] for hour in range(LAST_HOUR)])
        return ByHours(own, pattern, hour, since, until)


def is_levodopa(name: str | None) -> bool:
    return bool(_LEVODOPA.search(name_key(name)))


def _marks_of(doses: Sequence[Dose]) -> Iterator[tuple[datetime, bool]]:
    """Each with whether its time is known. After one that may have been taken, the hours cannot be counted."""
    for dose in doses:
        if dose.state is not DoseState.NOT_TAKEN:
            yield dose.at, bool(dose.taken_at)


def _is_near(moment: datetime, others: Sequence[datetime], within: timedelta) -> bool:
    place = bisect_left(others, moment - within)
    return place < len(others) and others[place] <= moment + within


def _waking_moments(contacts: Sequence[datetime]) -> list[datetime]:
    """Evenly through the hours in which this patient is up, on each day that they were heard."""
    dawns = [(at - _DAWN).replace(hour=0, minute=0, second=0, microsecond=0) + _DAWN for at in contacts]
    if not (times := sorted(at - dawn for at, dawn in zip(contacts, dawns, strict=True))):
        return []
    strays = len(times) // 100
    first, last = times[strays], times[-1 - strays]
    days = {dawn.date(): dawn for dawn in dawns}.values()
    return [dawn + first + _STEP * step for dawn in days for step in range((last - first) // _STEP + 1)]


def _pattern(occasions: Sequence[Occasion], waking: Sequence[int]) -> tuple[Pattern, int]:
    off: list[Occasion] = []
    others = Counter[int | None]()
    for each in (each for each in occasions if each.hour in range(LAST_HOUR) and not each.is_at_a_dose):
        if EntryKind.OFF not in each.states:
            others[each.hour] += 1
        elif not off or each.at - off[-1].at > _HOUR:  # One spell, told twice, is no more proof.
            off.append(each)
    if len(off) < _FEWEST_REPORTS or len({each.at.date() for each in off}) < _FEWEST_DAYS:
        return Pattern.TOO_FEW, 0
    found = []
    for hour in range(_FIRST_LATE_HOUR, LAST_HOUR):
        late = sum(each.hour in range(hour, LAST_HOUR) for each in off)
        early, late_time = len(off) - late, sum(waking[hour:]) / max(sum(waking), 1)
        if not 0 < late_time < 1 or late * (1 - late_time) < _LEAST_RATIO * early * late_time:
            continue
        if (chance := _binomial_tail(late, len(off), late_time)) > _CHANCE_BY_TIME:
            continue
        heard_early = early + sum(others[each] for each in range(hour))
        heard_late = len(off) + others.total() - heard_early
        is_more_often = late * heard_early >= _LEAST_RATIO * early * heard_late
        if is_more_often and _fisher_tail(late, len(off), heard_late, heard_early) <= _CHANCE_BY_TALK:
            found.append((chance, Pattern.RISES, hour))
        else:
            found.append(
                (chance, Pattern.GATHERS if min(heard_early, others.total()) < _FEWEST_HEARD else Pattern.FLAT, hour)
            )
    _, pattern, hour = min(
        found, key=lambda each: (each[1] is not Pattern.RISES, each[0]), default=(1, Pattern.FLAT, 0)
    )
    return pattern, hour


def _binomial_tail(least: int, trials: int, share: float) -> float:
    terms = (_log_choose(trials, n) + n * log(share) + (trials - n) * log(1 - share) for n in range(least, trials + 1))
    return sum(map(exp, terms))


def _fisher_tail(least: int, drawn: int, late: int, early: int) -> float:
    """The chance that so many of those `drawn` are late ones."""
    ways = (_log_choose(late, n) + _log_choose(early, drawn - n) for n in range(least, min(drawn, late) + 1))
    return sum(exp(each - _log_choose(late + early, drawn)) for each in ways)


def _log_choose(of: int, count: int) -> float:
    return lgamma(of + 1) - lgamma(count + 1) - lgamma(of - count + 1)
