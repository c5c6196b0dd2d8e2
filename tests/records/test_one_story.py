"""The list, the interview's page, its PDF, the CSV, the summary, the Bundle and the digest tell the same story."""

import asyncio
import csv
import json
from datetime import time, timedelta

import pytest

from appliance.card.settings_file import read_settings
from appliance.card.toml_text import TomlText
from appliance.dialogue.digest import send_digests
from appliance.records.reports.entry_text import EntryText
from appliance.records.reports.risks import risks
from appliance.records.reports.table import answers_csv
from tests.dialogue.test_wrong_clock import run_for_days
from tests.fakes import FALLS, MORNING, PAIN, WALKING, channel_to, form_of, reports_in
from tests.household import alerts_in, at_home, household
from tests.papers import pages_of
from tests.residents import files_holding
from tests.web.in_process import started

IN_THE_HALL, WRIST = "Worse, I had a fall in the hall", "Yes, I hurt my wrist"


async def interviewed(home, questions, *lines):
    channel = channel_to(home.session, await home.session.interviews.open(form_of(*questions)))
    await channel.begin()
    for line in lines:
        await channel.say(line)
    await channel.interview.report()


def risks_of(period):
    return {risk.title: risk.items[::-1] for risk in risks(period, EntryText("en", "Margaret"))}


def rows_of(table):
    return list(csv.DictReader(table.decode("utf-8-sig").splitlines()))


def test_a_yes_to_having_fallen_is_a_fall_and_a_flag(tmp_path, no_crash):
    async def scene(home):
        await interviewed(home, [FALLS | {"follow_up_if": True}], "Yes.", "It was on Saturday, in the garden.")
        period = await home.period()
        [fall] = risks_of(period)["Falls"]
        assert (fall.facts, FALLS["text"] in fall.said, "garden" in fall.said) == ("28 Feb", True, True)
        [row] = rows_of(answers_csv(period.reports))
        assert (row["flags"], row["follow_ups"][-38:]) == ("A fall", "? – It was on Saturday, in the garden.")
        assert [entry.about for entry in await home.timeline()] == ["Test", "fall"]

    at_home(tmp_path, scene)


@pytest.mark.slow
def test_words_beside_an_answer_their_follow_up_and_a_conflict_are_in_every_view(tmp_path, no_crash):
    lines = (IN_THE_HALL, WRIST, "No.", "Yes.", "No.", "Six.")
    at_home(tmp_path, lambda home: interviewed(home, [WALKING, FALLS, PAIN], *lines))
    card = {"patient": {"id": "p1", "date_of_birth": "3 april 1948", "record_number": 204817}}

    async def views():
        async with started(tmp_path, lambda: MORNING + timedelta(hours=1), **card) as device, device.client() as client:
            [row] = (await client.get("interviews")).json()
            paths = (f"interviews/{row['id']}/{name}" for name in ("answers", "conversation.pdf"))
            found = [await client.get(path) for path in (*paths, "answers.csv", "summary.pdf", "bundle.fhir.json")]
            assert (await client.get("bundle.fhir.json?from=2026-03-05&to=2026-03-01")).status_code == 422
            assert (await client.get("bundle.fhir.json?to=2026-03-01")).status_code == 404
            return row, *(each.content for each in found)

    row, page, pdf, table, summary, bundle = asyncio.run(views())
    assert row["flagged"] == ["A fall", f"Conflict: {FALLS['text']} No"]
    pdf, summary, [exported] = pages_of(pdf)[0], pages_of(summary)[0], reports_in(tmp_path)
    for view in (page.decode(), pdf, table.decode(), summary, bundle.decode(), json.dumps(exported)):
        assert all(words in view for words in (IN_THE_HALL, "Did you hurt yourself?", WRIST)), view
        assert "conflict" in view.lower()
    assert [(each["flagged"], bool(each["words"])) for each in rows_of(table)] == [
        ("1", True),
        ("1", False),
        ("0", False),
    ]
    assert all("born 03 Apr 1948 · record no. 204817" in each for each in (pdf, summary))
    assert "Falls: 1" in summary


@pytest.mark.parametrize("wish", ["No, don't tell anyone.", "Tell Paul, not Anna."])
def test_words_beside_an_answer_keep_their_audience(tmp_path, wish, no_crash):
    async def scene(home):
        await interviewed(home, [WALKING, FALLS], IN_THE_HALL, WRIST, "No.", wish, "No.")
        period = await home.period()
        assert (period.reports[0]["flags"], period.falls) == ([], [])
        assert not any(word in str([period.reports, period.entries]) for word in ("hall", "wrist"))
        flagged = [entry.details.get("flags") for entry in await home.timeline("Paul") if entry.kind == "interview"]
        assert flagged == [2 if "Paul" in wish else 0]

    at_home(tmp_path, scene)
    assert files_holding("wrist", tmp_path / "exports") == []


def test_a_reply_that_was_not_understood_is_kept_too(tmp_path, no_crash):
    async def scene(home):
        await interviewed(home, [WALKING], IN_THE_HALL, "No, only a sore wrist.", "No.", "Yes.")
        [finding] = (await home.period()).records[0].findings
        assert finding.reply == "No, only a sore wrist. No."

    at_home(tmp_path, scene)


def test_a_forgotten_fall_leaves_no_conflict_in_a_report(tmp_path, no_crash):
    async def scene(home):
        for line in ("I had a fall in the kitchen but I got up again.", "No.", "Yes."):
            await home.confide(line)
        await interviewed(home, [FALLS], "No.")
        assert reports_in(tmp_path)[0]["flags"] == [{"id": "q1", "severity": "low", "conflict": True}]
        await home.say("Forget about the kitchen.")
        assert reports_in(tmp_path)[0]["flags"] == []

    at_home(tmp_path, scene)


def test_each_cry_is_listed_and_an_unanswered_emergency_is_in_every_digest(tmp_path, no_crash):
    cries = ["Help!", "Help, I can't breathe!"]

    async def live():
        async with household(tmp_path, {"alerts": {"share_words": True}}) as home:
            home.patient.tasks.start("The digest", send_digests(home.patient, time(11)))
            for cry in cries:
                await home.say(cry)
            await asyncio.sleep(26 * 3600)
            return await home.period(), [alert.words for alert in alerts_in(home.anna) if alert.kind == "digest"]

    period, (first, second) = run_for_days(live())
    assert [item.said for item in risks_of(period)["Calls for help"]] == [f"“{cry}”" for cry in cries]
    assert "a further cry" in first
    assert second.startswith("Still open: 02 Mar 10:00") and "nobody has answered" in second
    assert "No call was heard" not in second


def test_off_time_is_kept_at_its_own_time_from_any_talk_and_within_its_audience(tmp_path, no_crash):
    async def scene(home):
        assert "8 o'clock" in await home.say("I was off two hours ago.")
        assert "9 o'clock" in await home.say("No, it was at nine.")
        assert home.says("when_was_that") in await home.say("I froze this morning.")
        assert "8:30" in await home.say("About half past eight.")
        for line in (
            "My tablets are wearing off.",
            "Sinemet.",
            "No, don't tell her.",
            "I was wriggly at seven.",
            "Forget that.",
        ):
            await home.say(line)
        asked = {"text": "Do your symptoms come back before the next dose?", "type": "yes_no"}
        await interviewed(
            home, ["How are you?", asked], "I was off at six, but I feel quite well now.", "Yes, most afternoons."
        )
        found = [f"{entry.at:%H:%M} {entry.kind}" for entry in await home.timeline() if entry.kind != "interview"]
        assert found == ["06:00 off", "08:30 freezing", "09:00 off", "10:00 clue"]

    at_home(tmp_path, scene)


def test_off_time_and_a_dose_are_not_taken_for_each_other(tmp_path, no_crash):
    async def scene(home):
        await asyncio.sleep(3660)
        await home.patient.agenda.look(home.session.alerts)
        await home.speak_first()
        for line in ("Yes, and I'm off at the moment.", "I froze an hour ago.", "No, at half past nine."):
            await home.say(line)
        period = await home.period()
        assert [f"{each.taken_at:%H:%M}" for each in period.doses] == ["11:01"]
        assert [f"{each.at:%H:%M} {each.kind}" for each in period.of("off", "freezing")] == [
            "09:30 freezing",
            "11:01 off",
        ]

    at_home(tmp_path, scene, {"medicines": [{"name": "Sinemet", "at": "11:00"}]})


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        *((each, "1948-04-23") for each in ("1948-04-23", '"23 april 1948"', '"23.04.1948"', '"April 23rd, 1948"')),
        *((f'"{each}"', each) for each in ("03/04/1948", "23/4/48", "2048-04-23", "spring")),
    ],
)
def test_a_date_of_birth_is_never_guessed_and_never_breaks_the_card(tmp_path, typed, shown):
    settings, problems = read_settings(TomlText(f"[patient]\nDate_of_Birth = {typed}"), tmp_path / "bedside.toml")
    assert settings.patient.identity == {"date_of_birth": shown}
    assert [problem.warning for problem in problems] == [True] * (shown != "1948-04-23")
