"""The days of a schedule's entry, and its exceptions."""

import re
from datetime import date

from appliance.card.problems import SlipError, quoted
from appliance.card.schedule.moments import in_each_language, mention, one_date, read_date, typed_text, whole
from appliance.language.timing.days import LONGEST_CYCLE_DAYS, Days, exceptions, repeating_days, weekday_lists
from appliance.language.timing.words import Words

_HOW_TO_WRITE = 'Write them like "Monday, Thursday", "Mon-Fri", "every other day" or "every day except Sunday"'


def read_days(written: object) -> Days:
    if isinstance(written, Days):
        return written
    words = Words.written(typed_text(", ".join(map(str, written)) if isinstance(written, list | tuple) else written))
    split = next(((at, found.end) for at in range(len(words)) if (found := words.first(at, "except"))), None)
    if not split:
        return _included(words.text)
    days = _included(words.said(0, split[0])) if split[0] else Days()
    return _with_a_day_left(days.without(read_exceptions(words.said(split[1], len(words)))))


def read_exceptions(written: object) -> Days:
    """Days of the week, or dates."""
    days = Days()
    for part in written if isinstance(written, list | tuple) else [written]:
        days = days.without(_excepted(part))
    return _with_a_day_left(days)


def _with_a_day_left(days: Days) -> Days:
    if days.is_empty:
        raise SlipError("its exceptions leave no day", _HOW_TO_WRITE)
    return days


def _included(text: str) -> Days:
    if loose := mention(text, "loose_days"):
        raise SlipError(f"{quoted(loose)} is often said for whole weeks", "Give the number of weeks instead")
    readings = set[Days]()
    for words in in_each_language(text):
        listed = [Days(each.days) for each in whole(weekday_lists(words, 0), words)]
        readings |= {*[*whole(repeating_days(words, 0), words), *listed][:1]}
    days = _only(readings, text)
    if not 1 <= days.every <= LONGEST_CYCLE_DAYS:
        raise SlipError(f"a cycle must be of 1 to {LONGEST_CYCLE_DAYS} days", _HOW_TO_WRITE)
    return days


def _excepted(written: object) -> Days:
    if not isinstance(written, date):
        text = typed_text(written)
        readings = {
            Days(excepted=weekdays, excepted_dates=frozenset(one_date([named], text) for named in dates))
            for words in in_each_language(text)
            for weekdays, dates in whole(exceptions(words, 0), words)
        }
        if readings or not re.search(r"\d", text):
            return _only(readings, text)
    return Days(excepted_dates=frozenset({read_date(written)}))


def _only(readings: set[Days], text: str) -> Days:
    if len(readings) == 1:
        return readings.pop()
    if readings:
        raise SlipError(f"{quoted(text)} means different days in different languages", _HOW_TO_WRITE)
    words = Words.written(text)
    if any(days.every % 7 and days.every > 1 for days, _ in repeating_days(words, 0)):
        raise SlipError(f"{quoted(text)} has more in it than a cycle of days", 'Put a first day in from = "2027-03-28"')
    if re.search(r"\d", text):
        cause = f"{quoted(text)} has a number, which could be a date or count from Sunday or from Monday"
        raise SlipError(cause, 'Name the days, like "Mon-Fri", and put dates in from, until or date')
    raise SlipError(f"{quoted(text)} does not name days of the week", _HOW_TO_WRITE)
