"""Seeded schedules, written out in each language, give the same moments from the card and by voice.

The wording here is the test's own, and the moments that both must give come from dateutil's rrule and zoneinfo.
"""

import json
import random
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from dateutil import rrule, tz
from unicode_rbnf import RbnfEngine

from appliance.dialogue.schedule.planner import Planner
from appliance.dialogue.skills.own_reminders import OwnReminders
from appliance.language.packs.pack import load_pack
from tests.card.test_timetable import read
from tests.household import at_home

DAYS_COMPARED = 21
# A few days before the clocks change.
STARTS = [
    ("Europe/Paris", date(2027, 3, 23)),
    ("Europe/London", date(2027, 10, 26)),
    ("America/New_York", date(2027, 3, 9)),
    ("Australia/Sydney", date(2027, 3, 30)),
]


@dataclass
class Wording:
    request: str
    at: str
    conjunction: str
    daily: str
    weekly: str
    working: str
    weekend: str
    span: str
    cycle: str
    but: str
    first: str
    last: str
    date: str
    interval: str
    midnight: str
    quarters: tuple[str, ...]  # Of the day.
    spelt: dict[int, str]  # By the minutes past the hour.
    digits: str


WORDINGS = {
    "en": Wording(
        *("Remind me {} to water the ferns", "at {}", " and ", "every day", "every {}", "on weekdays", "weekends"),
        *("from {} to {}", "every {} days", "except {}", "from {}", "until {}", "{month} {day}, {year}"),
        *(
            "every {} hours from {} to {}",
            "midnight",
            ("at night", "in the morning", "in the afternoon", "in the evening"),
        ),
        {0: "{this} o'clock", 15: "quarter past {this}", 30: "half past {this}", 45: "quarter to {next}"},
        "{:02}:{:02}",
    ),
    "fr": Wording(
        *("Rappelle-moi {} d'arroser", "à {}", " et ", "tous les jours", "chaque {}", "en semaine", "le week-end"),
        *("du {} au {}", "tous les {} jours", "sauf le {}", "à partir du {}", "jusqu'au {}", "{day} {month} {year}"),
        *("toutes les {} heures de {} à {}", "minuit", ("du matin", "du matin", "de l'après-midi", "du soir")),
        {
            0: "{this} heures",
            15: "{this} heures et quart",
            30: "{this} heures et demie",
            45: "{next} heures moins le quart",
        },
        "{:02}h{:02}",
    ),
    "de": Wording(
        *("Erinnere mich {} an den Farn", "um {}", " und ", "jeden Tag", "jeden {}", "wochentags", "an Wochenenden"),
        *("von {} bis {}", "alle {} Tage", "außer {}", "ab {}", "bis {}", "{day}. {month} {year}"),
        *("alle {} Stunden von {} bis {}", "Mitternacht", ("nachts", "morgens", "nachmittags", "abends")),
        {0: "{this} Uhr", 15: "Viertel nach {this}", 30: "halb {next}", 45: "dreiviertel {next}"},
        "{:02}:{:02} Uhr",
    ),
    "it": Wording(
        *("Ricordami {} di annaffiare", "alle {}", " e ", "tutti i giorni", "ogni {}", "nei giorni feriali"),
        *(
            "nel fine settimana",
            "dal {} al {}",
            "ogni {} giorni",
            "tranne {}",
            "dal {}",
            "fino al {}",
            "{day} {month} {year}",
        ),
        *("ogni {} ore dalle {} alle {}", "mezzanotte", ("di notte", "di mattina", "del pomeriggio", "di sera")),
        {0: "{this}", 15: "{this} e un quarto", 30: "{this} e mezza", 45: "{next} meno un quarto"},
        "{:02}:{:02}",
    ),
}


class Schedule:
    def __init__(self, language, seed):
        self.dice, self.words, self.calendar = random.Random(seed), WORDINGS[language], load_pack(language).calendar
        self.numbers = RbnfEngine.for_language(language)
        self.zone, self.today = self.dice.choice(STARTS)
        self.minutes, self.at = self.some_times()
        self.weekdays, self.every, self.days = self.some_days()
        has_first = self.every > 1 or self.dice.random() < 0.4
        self.first = self.today + timedelta(self.dice.randint(1, 3)) if has_first else None
        self.last = self.today + timedelta(self.dice.randint(10, 16)) if self.dice.random() < 0.5 else None

    def number(self, value):
        spelt = self.numbers.format_number(value).text.replace("\xad", "")
        return str(value) if value == 1 or self.dice.random() < 0.5 else spelt

    def clock(self, minutes):
        hour, minute = divmod(minutes % 1440, 60)
        if minutes == 1440:
            return self.dice.choice([self.words.midnight, self.words.digits.format(24, 0)])
        if hour in (0, 10, 11, 12) or (minute in self.words.spelt and self.dice.random() < 0.7):
            this, following = self.number(hour % 12 or 12), self.number(hour % 12 + 1)
            quarter = self.words.quarters[hour // 6]
            return f"{self.words.spelt[minute].format(this=this, next=following)} {quarter}"
        return self.words.digits.format(hour, minute)

    def some_times(self):
        """02:30 is skipped or repeated when the clocks change."""
        dice, words = self.dice, self.words
        if dice.random() < 0.2:
            first, hours, count = dice.randrange(6 * 60, 21 * 60, 30), dice.choice([2, 3]), dice.randint(2, 4)
            minutes = [first + 60 * hours * step for step in range(count)]
            return minutes, words.interval.format(self.number(hours), self.clock(first), self.clock(minutes[-1]))
        minutes = sorted(dice.sample(range(6 * 60, 23 * 60, 15), dice.randint(1, 3)))
        minutes = dice.choice([minutes, [*minutes, 1440], [*minutes, 1440 + 150], [150, *minutes]])
        return minutes, words.conjunction.join(words.at.format(self.clock(each)) for each in minutes)

    def some_days(self):
        dice, words, names = self.dice, self.words, self.calendar.weekdays
        some, one, cycle = sorted(dice.sample(range(7), dice.randint(1, 3))), dice.randrange(4), dice.randint(2, 4)
        return dice.choice(
            [
                (range(7), 1, words.daily),
                (range(5), 1, words.working),
                ((5, 6), 1, words.weekend),
                (some, 1, words.weekly.format(words.conjunction.join(names[day] for day in some))),
                (range(one, one + 4), 1, words.span.format(names[one], names[one + 3])),
                (set(range(7)) - {some[0]}, 1, f"{words.daily} {words.but.format(names[some[0]])}"),
                (range(7), cycle, words.cycle.format(self.number(cycle))),
            ]
        )

    def dated(self, day):
        return self.words.date.format(day=day.day, month=self.calendar.months[day.month - 1], year=day.year)

    def on_the_card(self):
        keys = {"reminder": "Ferns", "at": self.at, "days": self.days}
        keys |= {key: self.dated(day) for key, day in (("from", self.first), ("until", self.last)) if day}
        return "\n".join(["[[schedule]]", *(f"{key} = {json.dumps(value)}" for key, value in keys.items())])

    def by_voice(self):
        ends = ((self.words.first, self.first), (self.words.last, self.last))
        parts = [
            *self.dice.sample([self.days, self.at], 2),
            *(form.format(self.dated(day)) for form, day in ends if day),
        ]
        return self.words.request.format(self.dice.choice([" ", ", "]).join(parts))

    def moments(self, start, end):
        first, last = self.first or self.today - timedelta(1), self.last or end.date() + timedelta(1)
        days = rrule.rrule(rrule.DAILY, first, self.every, until=last, byweekday=list(self.weekdays))
        local = (day + timedelta(minutes=minutes) for day in days for minutes in self.minutes)
        moments = {each.replace(tzinfo=ZoneInfo(self.zone)).astimezone(UTC) for each in local}
        return sorted(each for each in moments if start < each < end)


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("language", WORDINGS)
def test_the_card_and_the_voice_give_the_same_moments(tmp_path, no_crash, language, seed):
    schedule = Schedule(language, f"{language} {seed}")
    zone, on_the_card, by_voice = tz.gettz(schedule.zone), schedule.on_the_card(), schedule.by_voice()
    start = datetime.combine(schedule.today, time(9, 50), zone).astimezone(UTC)
    end, spoken = start + timedelta(DAYS_COMPARED), []

    async def scene(home):
        reply, book = await home.say(by_voice), home.session.skill(OwnReminders).book
        await book.load()
        assert len(book.reminders) == 1, (by_voice, reply)
        reminder = book.reminders[0]
        while reminder and (due := reminder.due_at(zone)) < end:
            spoken.append(due)
            reminder = reminder.following(due, zone)

    at_home(tmp_path, scene, language=language, now=lambda: start.astimezone(zone), zone=zone)
    card, problems = read(on_the_card)
    assert not problems, on_the_card
    from_the_card = sorted({each.at.astimezone(UTC) for each in Planner(card, zone).forecast(start, DAYS_COMPARED)})
    assert from_the_card == spoken == schedule.moments(start, end) != [], (on_the_card, by_voice)
