"""Six simulated weeks, and what a neurologist finds on page one. docs/summary.png is the first test's page."""

import asyncio
import json
from dataclasses import replace
from datetime import timedelta
from itertools import combinations

import pytest
from bench import six_weeks
from bench.six_weeks import CHANGE_DAY, HABITS, START, Happening, found_in, life, period_of

from appliance.card.settings import PatientConfig
from appliance.domain.medicine import Medicine, Regimen
from appliance.domain.timeline import Entry, EntryKind
from appliance.records.off_time import OffTime, Pattern
from appliance.records.period import Period, read_period
from appliance.records.reports.bundle import fhir_bundle
from appliance.records.reports.diary_chart import placed
from appliance.records.reports.summary import draw_summary
from tests.dialogue.test_wrong_clock import run_for_days
from tests.fakes import FALLS, PAIN, acknowledge, channel_to, form_of, virtual_now
from tests.household import household
from tests.papers import pages_of

MARGARET = PatientConfig(id="p1", name="Margaret", date_of_birth="3 April 1948", record_number="H-204 817")
CLUE = "I always go off the hour before my three o'clock."
SAID = {
    "talk": {0: "What time is it?"},
    "off": {0: "I'm off.", 30: "I went off half an hour ago.", 60: "I was off an hour ago."},
    "freezing": {0: "I just froze.", 30: "I froze half an hour ago.", 60: "I froze in the doorway an hour ago."},
    "dyskinesia": {0: "I'm very wriggly.", 30: "I was wriggly 30 minutes ago.", 60: "I had dyskinesia an hour ago."},
}
# By day and hour. The weekly form hears of each fall again.
ONCE = {
    (9, 14.6): "I had a fall in the kitchen half an hour ago.",
    (12, 16.5): CLUE,
    (19, 12.4): "I had a fall in the bathroom at half past ten.",
    (30, 13.6): "I've taken my tablet twice.",
}


def card(hours):
    sinemet = {"name": "Sinemet", "strength": "25/100 mg", "amount": "1 tablet", "at": [f"{n:02}:00" for n in hours]}
    return {"medicines": [sinemet]}


async def live(folder):
    happenings = life(3, wears_off=True)
    happenings += [Happening(START + timedelta(day, hours=hour), words) for (day, hour), words in ONCE.items()]
    happenings += [Happening(START + timedelta(day, hours=17.5), "form") for day in range(6, 42, 7)]
    happenings += [Happening(each.due, "reminder") for each in happenings if each.due]
    change = START + timedelta(CHANGE_DAY)
    for start, end, hours in ((START, change, six_weeks.HOURS_BEFORE), (change, change.max, six_weeks.HOURS_AFTER)):
        await asyncio.sleep((start - virtual_now()).total_seconds())
        async with household(folder, card(hours)) as home:
            for each in sorted(happenings, key=lambda each: each.at):
                if start <= each.at < end.replace(tzinfo=start.tzinfo):
                    await asyncio.sleep(max((each.at - virtual_now()).total_seconds(), 0))
                    await happen(home, each)
            period = await read_period(home.patient.records, MARGARET, None, None)
    return period


async def happen(home, each):
    home.channel = channel_to(home.session)
    await home.patient.agenda.look(home.session.alerts)
    if each.what == "reminder":
        await home.speak_first()
    elif each.what == "dose":
        await home.say("I've just taken my tablet.")
    elif each.what == "form":
        channel = channel_to(home.session, home.session.interviews.start(form_of(FALLS, PAIN)))
        await channel.begin()
        for line in ("Yes." if (each.at - START).days in (13, 20) else "No.", "Three."):
            if "Is that right?" in (await channel.say(line)).reply:
                await channel.say("Yes.")
    elif each.what != "unconfirmed":
        reply = await home.say(SAID[each.what][each.minutes_ago] if each.what in SAID else each.what)
        while reply.endswith("?"):
            reply = await home.say("Yes." if "May I tell" in reply else "Fine." if "feel" in reply else "No.")
        if each.what in ONCE.values() and home.session.screening.manager.active_alerts:
            await acknowledge(home.session.screening.manager)


@pytest.mark.slow
def test_page_one_and_the_bundle_after_six_weeks_of_talk(tmp_path, monkeypatch, no_crash):
    monkeypatch.setattr("appliance.records.reports.copies.write_reports", lambda *_: None)
    period = run_for_days(live(tmp_path))
    (tmp_path / "summary.pdf").write_bytes(summary := draw_summary(period))
    (tmp_path / "bundle.fhir.json").write_bytes(bundle := fhir_bundle(period, START))
    first = pages_of(summary)[0]
    in_order = ["Wrong doses: 1", "Falls: 2", "from 27 Mar", "Before 27 Mar: Off time rises from 3 h", CLUE, "Diary"]
    assert sorted(in_order, key=first.index) == in_order

    entries = json.loads(bundle)["entry"]
    resources, urls = [entry["resource"] for entry in entries], {entry["fullUrl"] for entry in entries}
    assert len(urls) == len(entries)
    assert {each["subject"]["reference"] for each in resources[1:]} == {entries[0]["fullUrl"]}
    assert resources[0]["birthDate"] == "1948-04-03"
    codes = [each["code"]["coding"][-1]["code"] for each in resources if each["resourceType"] == "Observation"]
    assert [codes.count(code) for code in ("fall", "wrong_dose", "off")] == [2, 1, len(period.of(EntryKind.OFF))]
    assert [each["status"] for each in resources if "dosage" in each] == ["completed", "active"]
    assert sum(each["resourceType"] == "QuestionnaireResponse" for each in resources) == 6


@pytest.mark.parametrize("habit", HABITS)
def test_wearing_off_shows_only_where_there_is_some_whenever_the_patient_talks(habit):
    assert [found_in(life(seed, wears_off=True, habit=habit)) for seed in range(4)].count(3) >= 3
    assert [found_in(life(seed, wears_off=False, habit=habit)) for seed in range(8)].count(None) >= 7


def test_reports_with_no_other_talk_are_not_called_a_rise():
    happenings = [each for each in life(1, wears_off=True) if each.due or each.what == "off"]
    before = [each for each in happenings if each.at < START + timedelta(CHANGE_DAY)]
    [finding] = OffTime(period_of(before)).findings
    assert (finding.pattern, finding.from_hour) == (Pattern.GATHERS, 3)


def test_hours_count_from_levodopa_and_never_across_an_unconfirmed_dose():
    def at(hour):
        return START + timedelta(hours=hour)

    period = period_of([Happening(at(7), "dose", at(7)), Happening(at(11), "unconfirmed", at(11))])
    period.doses.append(period.doses[0].model_copy(update={"medicine": "Ramipril", "taken_at": at(9)}))
    assert [OffTime(period).hour_at(at(hour)) for hour in (6, 7.5, 10.5, 12)] == [None, 0, 3, None]


def test_no_mark_covers_another():
    marks = placed([(kind, 10 + n / 10) for n, kind in enumerate(["dose", "off", "off", "on", "fall"])], lanes=3)
    assert [kind for kind, _, _ in marks] == ["fall", "off", "dose"]
    assert all(one[2] != other[2] for one, other in combinations(marks, 2))


@pytest.mark.slow
def test_page_one_holds_its_parts_however_much_or_little_there_is():
    period = period_of(life(0, wears_off=False, habit="before doses"))
    kinds = ("wish_to_die", "wrong_dose", "mood", "hallucination", "confusion", "symptom", "medicine")
    told = {"kind": EntryKind.CONCERN, "words": "Es geht mir gar nicht gut. " * 9}
    period.entries.extend(
        Entry(key=f"{day}{kind}", at=START + timedelta(day), about=kind, **told) for day in range(4) for kind in kinds
    )
    many = tuple(Medicine(name=f"Mittel {number}", as_needed=True) for number in range(20))
    regimens = [Regimen(since=each.since, medicines=each.medicines + many) for each in period.regimens]
    first, *rest = pages_of(draw_summary(replace(period, patient=PatientConfig(language="de"), regimens=regimens)))
    assert all(words in first for words in ("Suizidalität: 4", "ab 27. März", "Keine deutliche Zunahme", "Std. seit"))
    assert "Mittel 19" in " ".join(rest)
    [empty] = pages_of(draw_summary(Period(PatientConfig(), period.first, period.last)))
    assert empty.count("None on record") == 4
