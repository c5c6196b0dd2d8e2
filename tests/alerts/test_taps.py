"""What "I'm coming" and "I can't come" do, from near and from far, on a virtual clock."""

import asyncio
import json
from functools import partial
from types import SimpleNamespace

import pytest

from appliance.alerts.channels import Caregiver
from appliance.alerts.recipients import recipients
from appliance.alerts.topics import payload
from appliance.card.settings import Settings
from appliance.domain.alert import Alert, AlertKind, NotComing, Severity
from tests.alert_scenes import HELP, REQUEST, play_scene, states, tap
from tests.fakes import MORNING, FakePush

decline = partial(tap, coming=False)


def three():
    return SimpleNamespace(anna=FakePush(), ben=FakePush(), cleo=FakePush(), broker=FakePush())


def after_a_call(folder, *steps, what=HELP, **options):
    """Each step is a wait, or a tap and who makes it. With no `what`, it takes up the alert that a run left."""

    async def scene(manager):
        active = await manager.call(*what) if what else next(iter(manager.active_alerts.values()))
        for step in steps:
            await (asyncio.sleep(step) if isinstance(step, int) else step[0](manager, active, step[1]))

    return play_scene(scene, folder, **options)


@pytest.mark.parametrize("what", [HELP, REQUEST, (AlertKind.CONCERN, Severity.ROUTINE)])
def test_the_next_is_called_at_once_and_a_double_tap_is_one(tmp_path, what):
    people = after_a_call(tmp_path, 10, (decline, "anna"), 1, (decline, "Anna"), 125, what=what, people=three())
    assert [each.times() for each in (people.anna, people.ben, people.cleo)] == [[0], [10], [130]]
    assert json.loads(payload(people.broker.sent[-1][1]))["not_coming"] == {"Anna": "declined"}


def test_a_tap_with_no_name_passes_it_on_too(tmp_path):
    assert after_a_call(tmp_path, 10, (decline, None), 1).ben.times() == [10]


def test_whoever_cannot_come_is_left_alone_for_ten_minutes_even_across_a_restart(tmp_path):
    after_a_call(tmp_path, 10, (decline, "Anna"), 1)
    people = after_a_call(tmp_path, 800, what=None, after=20)
    assert (people.ben.times()[:2], people.anna.times()[0]) == ([0, 120], 600)


def test_when_nobody_can_come_the_others_are_told_and_the_calling_goes_on(tmp_path):
    people = after_a_call(tmp_path, 10, (decline, "Anna"), 10, (decline, "Ben"), 250)
    assert (people.anna.times(), people.ben.times()) == ([0, 20, 130], [10, 250])


def test_whoever_was_coming_can_take_it_back_and_nobody_else_can(tmp_path):
    steps = (10, (tap, "Anna"), 10, (decline, "Cleo"), 10, (decline, "Anna"), 1)
    [(time, alert)] = after_a_call(tmp_path, *steps, people=three()).ben.sent
    assert (time, alert.state, alert.round, alert.by) == (30, "raised", 1, None)


def test_a_tap_that_ntfy_gives_again_does_not_undo_a_later_one(tmp_path):
    taps = ((partial(decline, post="p1"), "Anna"), 40, (partial(tap, post="p2"), "Anna"), 1)
    after_a_call(tmp_path, 10, *taps)
    assert states(after_a_call(tmp_path, *taps[:2], what=None, after=60).ben) == []


def test_a_far_caregiver_holds_nothing_up_and_her_tap_stops_nothing(tmp_path):
    people = after_a_call(tmp_path, 10, (tap, "Anna"), 130, (tap, "Ben"), 1, far=["Anna"])
    assert people.ben.times() == [0, 10, 130]
    assert (states(people.anna), people.ben.times("acknowledged")) == (["raised", "acknowledged"], [])


def test_a_near_one_who_cannot_be_reached_does_not_make_the_far_ones_phone_ring_on(tmp_path):
    people = three()
    people.ben.works = people.cleo.works = False
    assert after_a_call(tmp_path, 250, people=people, far=["Anna"]).anna.times() == [0, 120, 240]


@pytest.mark.parametrize(("what", "far"), [((AlertKind.MISSED, Severity.ROUTINE), ["Anna"]), (HELP, ["Anna", "Ben"])])
def test_a_far_tap_answers_it_if_nobody_need_come_or_nobody_can(tmp_path, what, far):
    people = after_a_call(tmp_path, 10, (tap, "Anna"), 200, what=what, far=far)
    assert (states(people.anna), states(people.ben), states(people.broker)[-1]) == (["raised"], [], "acknowledged")


def test_those_who_are_off_duty_are_called_once_those_on_duty_cannot_come():
    caregivers = [Caregiver("Anna", []), Caregiver("Ben", [], gets=["digest"])]
    alert = Alert(id="a", kind="request", severity="routine", state="raised", raised_at=MORNING, changed_at=MORNING)
    assert recipients(alert, caregivers, MORNING.time()) == caregivers[:1]
    alert.not_coming = [NotComing(name="Anna", reason="declined", at=MORNING)]
    assert recipients(alert, caregivers, MORNING.time()) == caregivers


@pytest.mark.parametrize(
    ("typed", "near"),
    [(["", ""], [True, True]), (["", "Yes"], [False, True]), (["nein", ""], [False, True]), ([True, True], [True] * 2)],
)
def test_the_card_can_mark_either_the_near_or_the_far(typed, near):
    settings = Settings(caregivers=[{"name": str(n), "Near": each} for n, each in enumerate(typed)])
    assert [settings.lives_near(each) for each in settings.caregivers] == near
