"""Times and days on the card are read as they were meant, or their entry is held with its cause."""

import asyncio
import json
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from dateutil import tz
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.alerts.service import running_alerts
from appliance.app.daemon.checking import check_card
from appliance.app.daemon.status import status_text
from appliance.card.last_good import settings_in_force
from appliance.card.schedule.days import read_days
from appliance.card.settings_file import read_settings
from appliance.card.toml_text import TomlText
from appliance.dialogue.schedule.agenda import Agenda
from appliance.dialogue.schedule.listing import describe_days
from appliance.dialogue.schedule.planner import Planner
from appliance.domain.alert import Fault
from appliance.language.packs.pack import load_pack
from appliance.records.store.records import Records
from tests.fakes import run_virtual, virtual_now

MONDAY = datetime(2027, 1, 4, tzinfo=UTC)
TABLETS = '[[schedule]]\nreminder = "Time for your tablets."\n'
TEA = '[[schedule]]\nreminder = "Tea"\nat = "4pm"\n'


def read(text):
    return read_settings(TomlText(text.replace(" | ", "\n")), Path("bedside.toml"))


def due(text, days, start=MONDAY, zone=UTC):
    card, _ = read(text)
    assert not card.held
    return [each.at for each in Planner(card, zone).forecast(start, days) if each.is_spoken]


def table(text):
    return [pytest.param(*line.split(" => "), id=line) for line in text.strip().split("\n")]


TIMES = """
at = "12 noon" => 12:00
at = "halb acht abends" => 19:30
at = "quarter to nine in the morning and huit heures et demie du soir" => 08:45 20:30
at = "8h 12h" => 08:00 12:00
at = 8.15 => 08:15
time = 10.30 => 10:30
at = "6:00, 02:00, 23:59" => 02:00 06:00 23:59
at = [8, 12, 16, 20] => 08:00 12:00 16:00 20:00
at = "22:00, 2:00, 6:00" => 02:00 06:00 22:00
at = "8am 2pm 8pm" => 08:00 14:00 20:00
at = "8h30 et 8 heures du soir" => 08:30 20:00
at = "8 Uhr morgens und 3 Uhr nachmittags" => 08:00 15:00
at = "alle 8 di mattina e 9 di sera" => 08:00 21:00
at = "every 4 hours from 8am to 9pm" => 08:00 12:00 16:00 20:00
at = "every 8 hours from 6am" => 06:00 14:00 22:00
at = "every 4 hours from 8pm to 4am" => 00:00 04:00 20:00
at = "toutes les 2h30 entre 7h et 13h" => 07:00 09:30 12:00
at = "alle 5 Stunden von 7 bis 22 Uhr" => 07:00 12:00 17:00 22:00
at = "ogni 6 ore dalle 8 alle 20" => 08:00 14:00 20:00
every = "3 hours" | from = "7am" | until = "1pm" => 07:00 10:00 13:00
"""


@pytest.mark.parametrize(("keys", "times"), table(TIMES))
def test_times(keys, times):
    assert [f"{at:%H:%M}" for at in due(TABLETS + keys, 1)] == times.split()


# The days of January 2027, from Monday the 4th to Sunday the 17th.
DAYS = """
days = "Mon-Wed-Fri" => 4 6 8 11 13 15
days = "Mo-Mi-Fr" => 4 6 8 11 13 15
days = "lundi-mercredi-vendredi" => 4 6 8 11 13 15
days = "lun - mer - ven" => 4 6 8 11 13 15
days = "M/W/F" => 4 6 8 11 13 15
days = "Fri-Sun" => 8 9 10 15 16 17
days = "dal lunedì al mercoledì" => 4 5 6 11 12 13
day = "Monday" => 4 11
Tag = Montag => 4 11
jour = "le lundi" => 4 11
days = "every day except Sunday" | until = 2027-01-11 => 4 5 6 7 8 9 11
days = "tous les jours sauf le week-end" | until = "11.1.2027" => 4 5 6 7 8 11
days = "täglich außer Sonntag" | ab = "14. Januar 2027" => 14 15 16
days = "Mon-Wed" | except = ["2027-01-05", "Wednesday"] => 4 11 12
days = "every other day" | from = "2027-01-03" => 5 7 9 11 13 15 17
days = "un jour sur deux" | from = "2027-01-10" => 10 12 14 16
days = "jeden 3. Tag" | from = "2027-01-04" => 4 7 10 13 16
days = "a giorni alterni" | from = "2027-01-04" | until = "2027-01-08" => 4 6 8
days = "every other Tuesday" | from = "2026-12-29" => 12
days = "weekly" | from = "2026-12-31" => 7 14
date = "2027-01-09" => 9
"""


@pytest.mark.parametrize(("keys", "days"), table(DAYS))
def test_days(keys, days):
    assert [str(at.day) for at in due(f'{TABLETS}at = "8am"\n{keys}', 14)] == days.split()


# On Monday the 4th of January alone.
PAST_MIDNIGHT = """
["8am", "4pm", "midnight"] => 04.08:00 04.16:00 05.00:00
"8h, 16h et 0h" => 04.08:00 04.16:00 05.00:00
"8am, 4pm, 12am" => 04.08:00 04.16:00 05.00:00
"24:00" => 05.00:00
"Mitternacht" => 05.00:00
"00:00" => 04.00:00
"midnight, 8am" => 04.00:00 04.08:00
"10pm, 2am, 6am" => 04.22:00 05.02:00 05.06:00
"2pm, 10pm, 6am" => 04.14:00 04.22:00 05.06:00
"8pm, 8am" => 04.08:00 04.20:00
"""


@pytest.mark.parametrize(("at", "moments"), table(PAST_MIDNIGHT))
def test_a_list_that_runs_past_midnight_ends_on_the_next_day(at, moments):
    found = due(f'{TABLETS}at = {at} | date = "2027-01-04"', 4, MONDAY - timedelta(1))
    assert [f"{each:%d.%H:%M}" for each in found] == moments.split()


@pytest.mark.parametrize("language", ["en", "fr", "de", "it"])
@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(
    days=st.lists(st.integers(0, 6), min_size=3, unique=True),
    joint=st.sampled_from(["-", " - ", "–", "/", ", ", " ", "+"]),
    letters=st.sampled_from([3, 20]),
)
def test_a_list_of_days_is_those_days_whatever_joins_them(language, days, joint, letters):
    names = load_pack(language).calendar.weekdays
    assert read_days(joint.join(names[day][:letters] for day in days)).named == set(days)


DOUBTS = """
at = "2:00" => 02:00 or 14:00
at = "8, 12, 4, 8" => 08:00 or 20:00
at = "8:00, 12:00, 4:00, 8:00" => 08:00 or 20:00
at = "2 and 6pm" => 02:00 or 14:00
at = "7 and 9pm" => 07:00 or 19:00
at = "8, 12, 6" => 06:00 or 18:00
at = "half past seven" => 07:30 or 19:30
at = "8 12" => not a time of day
at = "10 to 12" => not a time of day
at = "8am" | from = "Tuesday 4 January 2027" => not that date's
at = "8am" | days = "weekdays Mon-Wed" => does not name days
at = "8,30" => one time or two
at = "bedtime" => not a time of day
at = "every 3 hours" => at what time to begin
at = "every 4 hours from 8am" => at what time to stop
at = "every 4 hours from 8 to 8" => 08:00 or 20:00
days = "Monday" => schedule.at is missing
at = "8am" | days = "every other day" => which day is the first
at = "8am" | days = "every other weekday" | from = "2027-01-04" => does not name days
at = "8am" | days = "tous les 15 jours" | from = "2027-01-04" => whole weeks
at = "8am" | days = "1, 3, 5" => has a number
at = "8am" | days = "from Monday" => does not name days
at = "8am" | until = "03/04/2027" => 2027-03-04 or 2027-04-03
at = "8am" | from = "2027-02-01" | until = "2027-01-01" => ends before it begins
at = "8am" | dyas = "M, W" => "dyas" is not understood
at = "8am" | for = "7 days" => "for" is not understood
at = "8am" | frequency = "weekly" => "frequency" is not understood
at = "8am" | enabled = false => "enabled" is not understood
at = "8am" | note = "only on Mondays, please" => "note" is not understood
at = "8am" | days = "Mon" | day = "Tue" => "day" is not understood
"""


@pytest.mark.parametrize(("keys", "cause"), table(DOUBTS))
def test_an_entry_in_doubt_is_held_alone_with_its_cause(keys, cause):
    card, [problem] = read(f"{TEA}{TABLETS}{keys}\n{TEA}")
    assert [entry.reminder for entry in card.schedule] == ["Tea", "Tea"]
    assert [held.number for held in card.held] == [1]
    assert cause in problem.cause
    assert not problem.warning
    assert 4 <= problem.line <= 5 + len(keys.split(" | "))


@pytest.mark.parametrize(
    "key", ["room = 12", 'tag = "heart"', 'dose = "5 mg"', "alert_if_mised = true", 'note = "Anna refills on Sundays"']
)
def test_a_stray_key_that_cannot_bear_on_timing_only_warns(key):
    card, [problem] = read(TEA + key)
    assert (len(card.schedule), problem.warning) == (1, True)


@pytest.mark.parametrize(
    "text",
    [
        '[quiet_hours] | from = "10" | to = "7"',
        '[quiet_hours] | from = "10:00" | to = "7am"',
        '[quiet_hours] | from = "13:00" | to = "3"',
        '[away] | from = "2027-01-01" | untl = "2027-01-03"',
    ],
)
def test_a_silence_in_doubt_is_not_kept(text):
    card, problems = read(TEA + text)
    assert (card.quiet_hours, card.away, len(card.schedule), len(card.held)) == (None, None, 1, 1)
    assert [problem.warning for problem in problems] == [False]


def test_a_held_entry_is_not_replaced_by_the_last_good_one_and_the_caregiver_is_told(tmp_path):
    async def faults_with(text):
        (tmp_path / "bedside.toml").write_text(text)
        in_force = settings_in_force(tmp_path, tmp_path / "data")
        async with running_alerts(in_force.settings, tmp_path / "data", virtual_now) as alerts:
            with closing(Records(tmp_path)) as records:
                agenda = Agenda(in_force.settings, records, virtual_now, lambda: True)
                running = asyncio.create_task(agenda.run(alerts))
                await asyncio.sleep(5)
                running.cancel()
            faults = [each.alert.fault for each in alerts.manager.active_alerts.values() if each.alert.open]
        return len(in_force.settings.schedule), faults

    found = [run_virtual(faults_with(f"{TEA}{TABLETS}at = {at}")) for at in ("2pm", "2:30", "2:30pm")]
    assert found == [(2, []), (1, [Fault.SCHEDULE]), (2, [])]


def test_the_days_show_what_quiet_hours_and_being_away_do():
    card, _ = read(
        f'{TABLETS}at = "06:00" | [[schedule]] | reminder = "Tea" | at = "06:00" | [[schedule]] | form = "mood"'
        ' | at = "06:00" | [quiet_hours] | from = "10pm" | to = "7" | [away] | from = 2027-01-05'
    )
    assert list(describe_days(card, MONDAY.replace(tzinfo=tz.tzlocal()), 2)) == [
        "Mon 2027-01-04",
        '  06:00 medicine reminder "Time for your tablets."',
        '  06:00 reminder "Tea": NOT SPOKEN, because of the quiet hours',
        "  07:00 form mood",
        "Tue 2027-01-05: away",
    ]


def test_the_forecast_follows_daylight_saving():
    start = datetime(2027, 3, 27, tzinfo=UTC)
    found = due(f'{TABLETS}at = "02:30"', 3, start, tz.gettz("Europe/Paris"))
    assert [f"{at:%d %H:%M}" for at in found] == ["27 02:30", "28 03:30", "29 02:30"]


def test_the_next_medicine_may_be_days_away_and_is_unknown_while_an_entry_is_held(tmp_path):
    async def next_with(text):
        with closing(Records(tmp_path)) as records:
            agenda = Agenda(read(text)[0], records, lambda: MONDAY, lambda: True, UTC)
            await agenda.refresh()
            return agenda.coming_doses()

    weekly = f'{TEA}{TABLETS}at = "8am" | days = "Friday"\n'
    assert run_virtual(next_with(weekly))[0].due == datetime(2027, 1, 8, 8)
    assert run_virtual(next_with(f'{weekly}{TABLETS}at = "2"')) == []


def test_the_status_names_each_problems_own_line_and_lists_only_what_will_happen(tmp_path):
    weekly = '[[schedule]]\nreminder = "Take your weekly 1.250 mg."\nat = "9am"\n'
    (tmp_path / "bedside.toml").write_text(f'{TABLETS}at = "2"\n[[schedule]]\nform = "moood"\nat = "9am"\n{weekly}')
    findings = check_card(tmp_path)
    assert [problem.line for problem in findings.problems if not problem.warning] == [3, 5]
    status = status_text(findings)
    assert 'line 8: "1.250 mg" could be meant in two ways' in status
    assert 'line 8: it says "weekly", but is spoken every day' in status
    assert 'HELD until its problem is put right: reminder "Time for your tablets."' in status
    days = status.partition("The schedule for the next 7 days")[2]
    assert (days.count("09:00"), days.count("weekly")) == (7, 7)


def test_instruments_are_picked_by_the_name_of_a_file_and_rules_are_listed(tmp_path):
    header = "Variable / Field Name,Form Name,Section Header,Field Type,Field Label"
    (tmp_path / "forms").mkdir()
    (tmp_path / "forms/My-study.csv").write_text(f"{header}\nid,a,,text,Id\nq1,a,,yesno,Falls?\nq2,b,,yesno,Pain?\n")
    card = '[instruments]\nMy-study = "b"\nother = ["a"]\n[[schedule]]\nform = "mood"\nat = "9am"'
    (tmp_path / "bedside.toml").write_text(card)
    findings = check_card(tmp_path)
    assert [question.text for question in findings.forms[0].questions] == ["Pain?"]
    status = status_text(findings)
    assert 'line 3: there is no form "other"' in status
    assert "No answer raises an alert" in status
    assert "Built-in forms on the schedule\n  mood" in status


@pytest.mark.slow
def test_check_lists_what_is_due(tmp_path):
    (tmp_path / "bedside.toml").write_text(f'{TABLETS}at = "2"\n{TEA}')
    command = [sys.executable, "-m", "appliance", "check", "--json", "--days", "3", "--card", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    found = json.loads(done.stdout)["due"]
    assert done.returncode == 1
    assert [(each["at"][10:], each["reminder"], each["form"]) for each in found] == [("T16:00:00", "Tea", None)] * 3
    assert timedelta() <= datetime.fromisoformat(found[0]["at"]) - datetime.now() <= timedelta(hours=25)
