"""Keeping each change of regimen with its date."""

from collections.abc import Collection
from datetime import datetime, time, timedelta

from appliance.dialogue.schedule.planner import Planner
from appliance.domain.medicine import Regimen, changes_between, name_key
from appliance.language.timing.recurrence import instant
from appliance.records.store.doses import RegimenLog

_LONGEST_GAP_DAYS = 400


async def note_regimen(
    log: RegimenLog, planner: Planner, now: datetime, held: Collection[str], *, by: str = "", is_sure: bool = True
) -> None:
    """A step of a taper is dated by the card, and any other change by when it was first seen.

    A medicine that is `held` has not been stopped. A clock that is not sure takes no step of a taper.
    """
    last, today = next(reversed(await log.all()), None), now.astimezone(planner.zone).date()
    if not last:
        return await log.keep(now, planner.regimen_on(today), by)
    first, names = last.since.astimezone(planner.zone).date(), set(map(name_key, held))

    def regimen(days_on: int, since: datetime) -> Regimen:
        listed = [each for each in planner.regimen_on(first + timedelta(days_on)) if name_key(each.name) not in names]
        return Regimen(since=since, medicines=(*listed, *(m for m in last.medicines if name_key(m.name) in names)))

    days, earlier = (today - first).days * is_sure, regimen(0, last.since)
    is_as_it_was = not any(changes_between(last, earlier)) and days < _LONGEST_GAP_DAYS
    for days_on in range(1, days + 1) if is_as_it_was and not by else ():
        midnight = instant(datetime.combine(first + timedelta(days_on), time()), planner.zone)
        if any(changes_between(earlier, later := regimen(days_on, midnight.astimezone(planner.zone)))):
            await log.keep(later.since, (earlier := later).medicines)
    return await log.keep(max(now, last.since + timedelta(seconds=1)), regimen(days, now).medicines, by)
