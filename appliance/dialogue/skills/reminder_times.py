"""When a reminder is for, from the patient's words."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

from appliance.language.packs.pack import Pack
from appliance.language.understanding.amounts import amounts_in
from appliance.language.understanding.numerals import in_digits
from appliance.language.understanding.times import resolved, times_in
from appliance.language.words import plain, words_before

_LONGEST_MINUTES = 31 * 24 * 60


@dataclass(frozen=True)
class When:
    """`minutes` is set if that is how it was said. It `is_unclear` when the hour could be morning or evening."""

    at: datetime | None = None
    every: int = 0
    minutes: float = 0
    is_unclear: bool = False


def when_in(text: str, now: datetime, pack: Pack) -> When:
    words, cues = " ".join(in_digits(text, pack)), pack.talk.cues
    joined, amounts = amounts_in(words, pack)
    for amount in amounts:
        is_span = cues["from_now"].search(words_before(joined, amount.start, 2)) or not amount.start
        is_clock_time = amount.unit and amount.unit.size == 60 and not is_span
        if (
            amount.unit
            and amount.unit.quantity == "time"
            and amount.low == amount.high
            and (is_span or (cues["timer"].search(words) and not is_clock_time))
        ):
            minutes = amount.number * amount.unit.size
            return (
                When(now + timedelta(minutes=minutes), minutes=minutes) if 0 < minutes <= _LONGEST_MINUTES else When()
            )
    times = times_in(words, pack)
    framed = [
        each
        for each in times
        if pack.numbers.clock.at.search(words_before(words, each.start, 2) or "")
        or cues["for"].search(words_before(words, each.start, 1))
    ]
    if len(found := framed or [each for each in times if not each.start or each.is_24_hour]) != 1:
        return When()
    if (after_midnight := resolved(found[0], f"{words} {'pm' * bool(cues['tonight'].search(words))}", pack)) is None:
        return When(is_unclear=True)
    named = [number for number, day in enumerate(pack.calendar.weekdays) if plain(day, pack) in words]
    ahead = (
        (named[0] - now.weekday()) % 7
        if named
        else 2
        if cues["after_tomorrow"].search(words)
        else bool(cues["tomorrow"].search(words))
    )
    at = datetime.combine(now.date() + timedelta(ahead), time(*divmod(after_midnight, 60)))
    period = 7 if named else 1
    return When(at if at > now else at + timedelta(period), period if cues["every"].search(words) else 0)
