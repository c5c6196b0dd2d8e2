"""Dates and times as the device words them. The names of days and months are Babel's."""

from datetime import date, time
from functools import cached_property

from babel import dates

from appliance.language.packs.rules import Part


class Calendar(Part, frozen=True):
    """The patterns are CLDR's. Only a language that speaks of twelve hours names the `quarters` of the day."""

    locale: str
    date_pattern: str
    time_pattern: str
    on_the_hour: str
    quarters: list[str] = []

    @cached_property
    def weekdays(self) -> list[str]:
        """From Monday."""
        return [name for _, name in sorted(dates.get_day_names(locale=self.locale).items())]

    @cached_property
    def months(self) -> list[str]:
        return [name for _, name in sorted(dates.get_month_names(locale=self.locale).items())]

    @cached_property
    def short_months(self) -> list[str]:
        return [name for _, name in sorted(dates.get_month_names("abbreviated", locale=self.locale).items())]

    def spoken_date(self, day: date) -> str:
        return dates.format_date(day, self.date_pattern, self.locale)

    def spoken_time(self, moment: time) -> str:
        clock = dates.format_time(moment, self.time_pattern if moment.minute else self.on_the_hour, locale=self.locale)
        return f"{clock} {self.quarter_of(moment.hour)}".strip()

    def quarter_of(self, hour: int) -> str:
        return self.quarters[hour // 6] if self.quarters else ""

    def noon_or_midnight(self, hour: int) -> str:
        return str(dates.get_period_names("wide", "format", self.locale)["noon" if hour else "midnight"])
