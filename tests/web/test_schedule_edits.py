"""What the page may store of the schedule, and a start on what it should not have."""

import asyncio
import json
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from appliance.card.settings import Settings
from appliance.dialogue.schedule.agenda import LOOK_SECONDS
from appliance.records.store.database import StorageError
from appliance.records.store.records import Records
from appliance.records.store.scheduled_events import ScheduledEventLog
from tests.dialogue.test_schedule_changes import KEY, TABLETS
from tests.fakes import run_virtual, session_in, virtual_now
from tests.web.in_process import started

WATER = {"text": "Have some water.", "times": ["15:00"]}
MIXED = {"text": "Drops.", "times": ["08:00+05:00", "09:00"]}


def visit(data, *edits, **card):
    """Starts the device and posts each edit. Returns the responses, the schedule and the open faults."""

    async def run():
        async with started(data, virtual_now, **card) as device, device.client() as page:
            as_json = {"Content-Type": "application/json"}
            responses = [await page.post("/schedule", content=json.dumps(edit), headers=as_json) for edit in edits]
            await asyncio.sleep(2 * LOOK_SECONDS)
            return responses, (await page.get("/schedule")).json(), device.faults()

    return run_virtual(run())


def store(data, name, content):
    with closing(Records(data)) as records:
        asyncio.run(records.save_state("p1", name, content))


def coming(schedule):
    return {each["reminder"] for each in schedule["due"]}


@pytest.mark.parametrize(
    ("wrong", "field"),
    [
        ({"times": ["08:00+05:00"]}, "times"),
        ({"times": ["08:00+05:00", "09:00"]}, "times"),
        ({"times": ["08:00Z"]}, "times"),
        ({"times": [3600]}, "times"),
        ({"times": ["24:00"]}, "times"),
        ({"text": "\x00"}, "text"),
        ({"text": "** 💊 **"}, "text"),
        ({"text": "a\ud800"}, "text"),
    ],
)
def test_what_cannot_be_given_is_refused_by_its_field_and_not_saved(tmp_path, no_crash, wrong, field):
    [response], _, _ = visit(tmp_path, {"reminder": WATER | wrong})
    assert response.status_code == 422
    assert response.json()["detail"][0]["loc"][:3] == ["body", "reminder", field]
    _, schedule, faults = visit(tmp_path)
    assert (schedule["entries"], schedule["held"], faults) == ([], 0, set())


REMINDERS = st.fixed_dictionaries(
    {
        "text": st.text(max_size=20) | st.sampled_from(["9" * 300, "{name} 1/0 mg", "Tea\x00"]),
        "times": st.lists(st.builds("{}{}".format, st.times(), st.sampled_from([""] * 6 + ["Z"])), max_size=5),
        "days": st.lists(st.integers(0, 6), max_size=3),
    }
)
DATES = st.sampled_from(["0001-01-01", "2026-03-03", "9999-12-31"])
EDITS = st.fixed_dictionaries({"reminder": REMINDERS, "key": st.sampled_from([None, KEY])}) | st.fixed_dictionaries(
    {"away": st.fixed_dictionaries({"first": DATES, "last": st.none() | DATES})}
)


@pytest.mark.slow
@settings(max_examples=12)
@given(st.lists(EDITS, min_size=8, max_size=8))
def test_the_next_start_has_just_what_was_answered_as_saved(tmp_path_factory, edits):
    data = tmp_path_factory.mktemp("data")
    responses, _, _ = visit(data, {"reminder": WATER}, *edits, schedule=[TABLETS])
    assert {response.status_code for response in responses} <= {200, 422}
    saved = [response.json() for response in responses if response.status_code == 200][-1]
    _, schedule, faults = visit(data, schedule=[TABLETS])
    assert (schedule, faults) == (saved, set())


async def fail(*_):
    raise StorageError("The disk is full", "Free some space")


@pytest.mark.parametrize(
    ("part", "step", "status", "kept"),
    [(Records, "save_state", 409, set()), (ScheduledEventLog, "between", 200, {WATER["text"]})],
)
def test_the_answer_is_true_whichever_step_fails(tmp_path, monkeypatch, part, step, status, kept):
    async def edit():
        async with started(tmp_path, virtual_now) as device, device.client() as page:
            with monkeypatch.context() as broken:
                broken.setattr(part, step, fail)
                return (await page.post("/schedule", json={"reminder": WATER})).status_code

    assert (run_virtual(edit()), coming(visit(tmp_path)[1])) == (status, kept)


@pytest.mark.parametrize(
    "unreadable",
    [
        {"entries": {"page-2": {"reminder": MIXED}}},
        {"entries": {"page-2": {"reminder": {"text": "Drops."}}}},
        {"entries": {"page-2": {"remnider": MIXED}}},
        {"entries": {"page-2": 7}},
        {"away": {"first": "soon"}},
    ],
)
def test_an_unreadable_change_is_held_until_it_is_removed_and_the_rest_stay_in_force(tmp_path, no_crash, unreadable):
    entries = {"page-1": {"reminder": WATER}} | unreadable.get("entries", {})
    store(tmp_path, "schedule_changes", json.dumps(unreadable | {"entries": entries}))
    visit(tmp_path, {"reminder": WATER | {"text": "Tea."}})
    _, schedule, faults = visit(tmp_path)
    [held] = schedule["held_changes"]
    assert (coming(schedule), faults, schedule["held"]) == ({WATER["text"], "Tea."}, {"schedule"}, 1)
    assert json.loads(held["stored"]) == (entries.get("page-2") or unreadable["away"])
    for edits in ([{"key": held["key"], "remove": True}], []):
        _, schedule, faults = visit(tmp_path, *edits)
        assert (coming(schedule), faults, schedule["held_changes"]) == ({WATER["text"], "Tea."}, set(), [])


def test_a_pause_outlasts_an_unreadable_change_to_its_entry(tmp_path):
    store(tmp_path, "schedule_changes", json.dumps({"entries": {KEY: {"reminder": MIXED, "paused": True}}}))
    _, schedule, faults = visit(tmp_path, schedule=[TABLETS])
    assert (coming(schedule), faults) == (set(), {"schedule"})


def test_a_stored_time_whose_offset_was_always_passed_over_is_still_spoken(tmp_path):
    reminder = WATER | {"times": ["08:00:00+05:00"]}
    store(tmp_path, "schedule_changes", json.dumps({"entries": {"page-1": {"reminder": reminder}}}))
    _, schedule, faults = visit(tmp_path)
    assert ({each["at"][11:] for each in schedule["due"]}, faults) == ({"08:00:00"}, set())


@pytest.mark.parametrize("name", ["schedule", "schedule_changes"])
@pytest.mark.parametrize("content", ["", "{", "[]", '{"entries": "x"}', '{"entrys": {}}', "[" * 5000], ids=len)
def test_an_unreadable_state_is_a_fault_even_after_a_start_that_could_not_tell_of_it(tmp_path, no_crash, name, content):
    async def start_without_the_schedule():
        async with session_in(tmp_path, settings=Settings(schedule=[TABLETS])) as session:
            assert session.patient.agenda.today()

    store(tmp_path, name, content)
    run_virtual(start_without_the_schedule())
    _, schedule, faults = visit(tmp_path, schedule=[TABLETS])
    [held] = schedule["held_changes"]
    assert (coming(schedule), faults, held["stored"]) == ({TABLETS["reminder"]}, {"schedule"}, content)
