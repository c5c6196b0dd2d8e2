"""An alert's life, on a virtual clock."""

import asyncio
from functools import partial
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from appliance.alerts.channels import Acknowledgement, parse_acknowledgement
from appliance.alerts.device_store import DeviceAlertStore
from appliance.alerts.health import DeviceHealth
from appliance.alerts.topics import payload, topic
from appliance.domain.alert import AlertKind, AlertState, Fault, Severity
from tests.alert_scenes import FLAG, HELP, REQUEST, play_scene, states, tap


@pytest.fixture
def play(tmp_path):
    return partial(play_scene, folder=tmp_path)


def call_and_wait(seconds, *what, **options):
    async def scene(manager):
        await manager.call(*(what or HELP), **options)
        await asyncio.sleep(seconds)

    return scene


def test_it_resends_and_escalates_and_never_gives_up(play):
    people = play(call_and_wait(3601))
    assert people.anna.times() == list(range(0, 3601, 240))
    assert people.ben.times() == list(range(120, 3601, 240))
    assert people.broker.times() == list(range(0, 3601, 30))
    assert len({(alert.id, alert.raised_at) for _, alert in people.broker.sent}) == 1


def test_low_severity_does_not_escalate(play):
    people = play(call_and_wait(1000, AlertKind.DISTRESS, Severity.LOW))
    assert (people.anna.times(), people.ben.times()) == ([0], [])


def test_a_caregiver_who_cannot_be_reached_is_passed_at_once_and_retried_with_back_off(play):
    people = play(call_and_wait(100), anna_works=False)
    assert (people.ben.times(), people.anna.tries) == ([0], [0, 2, 6, 14, 30, 62])


def test_repeated_pleas_join_until_it_is_acknowledged(play):
    async def scene(manager):
        first = await manager.call(*HELP)
        assert await manager.call(*HELP) is first
        assert await manager.call(AlertKind.REQUEST, Severity.ROUTINE) is not first
        await manager.acknowledge(Acknowledgement(id=first.alert.id))
        assert await manager.call(*HELP) is not first

    play(scene)


def test_an_unanswered_question_calls_after_twenty_seconds(play):
    people = play(call_and_wait(25, ask_first=True))
    assert (people.anna.times(), [alert.state for _, alert in people.broker.sent]) == ([20], ["raised"])


@pytest.mark.parametrize("ask_first", [False, True])
def test_a_restart_sends_what_was_open_under_the_same_id(play, ask_first):
    ids = []

    async def before(manager):
        ids.append((await manager.call(*HELP, ask_first=ask_first)).alert.id)

    play(before)
    assert [alert.id for _, alert in play(lambda _: asyncio.sleep(1)).anna.sent] == ids


def test_with_no_word_that_help_came_it_is_raised_again_and_the_old_reply_is_stale(play):
    async def scene(manager):
        active = await manager.call(*HELP)
        reply = Acknowledgement(id=active.alert.id, by="Anna", round=1)
        await asyncio.sleep(5)
        await manager.acknowledge(reply)
        await asyncio.sleep(630)
        await manager.acknowledge(reply)
        assert active.alert.state == "raised"

    assert play(scene).anna.times() == [0, 625]


def test_it_sends_when_the_disk_cannot_be_written_and_stores_it_later(play, tmp_path):
    async def scene(manager):
        await manager.call(*HELP)
        await asyncio.sleep(1)
        (tmp_path / "later").mkdir()
        await asyncio.sleep(40)
        assert len(await DeviceAlertStore(tmp_path / "later").pending()) == 1

    assert play(scene, folder=tmp_path / "later").anna.times() == [0]


def test_a_slow_disk_delays_it_by_a_quarter_of_a_second(play, monkeypatch):
    monkeypatch.setattr(DeviceAlertStore, "save", lambda *_: asyncio.sleep(99))
    assert play(call_and_wait(5)).broker.tries == [0.25]


def test_a_closing_state_reaches_a_broker_that_was_away_even_across_a_restart(play):
    async def scene(manager):
        active = await manager.call(AlertKind.REQUEST, Severity.ROUTINE)
        manager.broker.works = False
        await manager.acknowledge(Acknowledgement(id=active.alert.id))

    play(scene)
    assert play(lambda _: asyncio.sleep(100)).broker.times("acknowledged") == [0]


@pytest.mark.parametrize("shared", [False, True])
def test_words_leave_only_if_the_card_allows(play, shared):
    [(_, alert)] = play(call_and_wait(1, words="my hip"), share_words=shared).broker.sent
    assert ("my hip" in payload(alert)) is shared


@pytest.mark.parametrize("junk", [b"", b"{", b"[1]", b"\xff\xfe", b'{"id": 7}', b"a" * 5000, b'{"id": "a b"}'])
def test_a_malformed_acknowledgement_is_ignored_and_logged(junk, caplog):
    assert parse_acknowledgement(junk) is None
    assert "Ignored" in caplog.text


def test_a_device_id_is_one_level_of_a_topic():
    assert topic("a/+/#%\0", "alert") == "bedside/a%2F%2B%2F%23%25%00/alert"


def test_a_lost_microphone_alerts_after_a_grace_and_resolves_when_back(play):
    async def scene(manager):
        health = DeviceHealth(manager, lambda _: None)
        for seconds in (5, 20):
            health.deaf(Fault.MICROPHONE)
            await asyncio.sleep(seconds)
            await health.hears()
        await asyncio.sleep(1)

    sent = play(scene).broker.sent
    assert [(time, alert.fault, alert.state) for time, alert in sent] == [
        (15, "microphone", "raised"),
        (25, "microphone", "resolved"),
    ]


def test_a_low_disk_and_a_restart_loop_alert(play, tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=1000))

    async def scene(manager):
        health, store = DeviceHealth(manager, lambda _: None), DeviceAlertStore(tmp_path)
        for moment in (0, 10, 20):
            await store.note_start(moment, 600)
        watching = asyncio.gather(health.watch_disk(tmp_path, store), health.watch_restarts(store, 30))
        await asyncio.wait([watching], timeout=100)
        watching.cancel()

    assert sorted(alert.fault for _, alert in play(scene).anna.sent) == ["disk", "restarts"]


async def notified_at(manager, condition):
    """Waits as the conversation does. A notification that is lost, or late, shows in the time."""
    await asyncio.wait_for(manager.until(condition), 2000)
    return asyncio.get_running_loop().time()


def test_each_timer_notifies_even_with_nobody_to_call(play):
    async def scene(manager):
        active = await manager.call(*HELP, ask_first=True)
        assert await notified_at(manager, lambda: active.alert.state == "raised") == 20
        await tap(manager, active)
        assert await notified_at(manager, lambda: active.checking) == 620
        assert await notified_at(manager, lambda: active.alert.round == 2) == 640

    play(scene, alone=True)


def test_a_change_notifies_though_whoever_made_it_is_interrupted(play):
    async def scene(manager):
        active = await manager.call(*HELP, ask_first=True)
        waiting = asyncio.create_task(notified_at(manager, lambda: active.alert.state == "raised"))
        answering = asyncio.create_task(manager.answer(active, yes=True))
        await asyncio.sleep(0)
        answering.cancel()
        assert await waiting == 0

    play(scene, alone=True)


def test_forgetting_an_alert_notifies(play):
    async def scene(manager):
        await manager.close(await manager.call(*HELP), AlertState.CANCELLED)
        assert await notified_at(manager, lambda: not manager.active_alerts) == 30

    play(scene, alone=True)


def test_a_fault_that_is_sure_overtakes_the_grace(play):
    async def scene(manager):
        health = DeviceHealth(manager, lambda _: None)
        health.deaf(Fault.MICROPHONE)
        health.deaf(Fault.MICROPHONE, at_once=True)
        assert await notified_at(manager, lambda: manager.active_alerts) == 0

    play(scene)


def test_a_channel_with_a_bug_is_logged_and_passed(play, caplog):
    async def scene(manager):
        manager.caregivers[0].pushes[0].send = manager.broker.publish = None
        active = await manager.call(*HELP)
        assert await notified_at(manager, lambda: active.paging.tried) == 0

    assert play(scene).ben.times() == [0]
    assert caplog.text.count("failed (TypeError)") == 2


def test_the_question_can_be_given_its_time_again_once(play):
    async def scene(manager):
        active = await manager.call(*HELP, ask_first=True)
        for _ in range(2):
            await asyncio.sleep(15)
            manager.ask_again(active)
        assert active.asked_again
        await asyncio.sleep(30)

    assert play(scene).anna.times() == [35]


def test_each_flag_is_an_alert_of_its_own_and_one_tap_answers_one(play):
    async def scene(manager):
        fall, mood = [await manager.call(*FLAG, subject=subject) for subject in ("i1:fall", "i1:mood")]
        await asyncio.sleep(1)
        assert await manager.call(*FLAG, subject="i1:fall") is fall
        await asyncio.sleep(1)
        await tap(manager, fall)
        assert mood.alert.state == "raised"

    assert play(scene).anna.times() == [0, 0]


@pytest.mark.parametrize("ask_first", [False, True])
def test_a_doubtful_cry_escalates_and_a_sure_one_makes_it_an_emergency(play, ask_first):
    async def scene(manager):
        doubtful = await manager.call(AlertKind.HELP, Severity.ROUTINE, ask_first=True)
        await asyncio.sleep(150)
        assert await manager.call(*HELP, ask_first=ask_first) is doubtful
        await manager.call(AlertKind.HELP, Severity.ROUTINE)
        await asyncio.sleep(1)

    people = play(scene)
    assert [(time, alert.severity) for time, alert in people.anna.sent] == [(20, "routine"), (150, "emergency")]
    assert people.ben.times() == [140]
    assert people.broker.sent[-1][1].severity == "emergency"


def test_a_doubtful_cry_ends_with_its_acknowledgement(play):
    async def scene(manager):
        active = await manager.call(AlertKind.HELP, Severity.ROUTINE)
        await asyncio.sleep(1)
        await tap(manager, active)
        await asyncio.sleep(1000)

    assert play(scene).anna.times() == [0]


@pytest.mark.parametrize("what", [HELP, REQUEST, (AlertKind.HELP, Severity.ROUTINE)])
@pytest.mark.parametrize("restart", [False, True])
def test_whoever_is_coming_is_told_of_a_cancellation(play, what, restart):
    async def call(manager):
        active = await manager.call(*what)
        await asyncio.sleep(130)
        await tap(manager, active, "Ben")
        await asyncio.sleep(60)
        if not restart:
            await cancel(manager)

    async def cancel(manager):
        [active] = manager.active_alerts.values()
        await manager.close(active, AlertState.CANCELLED)
        await asyncio.sleep(100)

    people = play(call)
    people = play(cancel, after=200) if restart else people
    assert [states(push).count("cancelled") for push in (people.anna, people.ben)] == [1, 1]


def test_a_caregiver_who_answered_before_their_turn_is_told_too(play):
    async def scene(manager):
        active = await manager.call(*HELP)
        await tap(manager, active, "ben")
        await manager.close(active, AlertState.CANCELLED)
        await asyncio.sleep(1)

    assert states(play(scene).ben)[-1:] == ["cancelled"]


def test_a_cancellation_that_could_not_be_sent_follows_later_even_across_a_restart(play):
    async def scene(manager):
        active = await manager.call(*HELP)
        await asyncio.sleep(1)
        manager.caregivers[0].pushes[0].works = False
        await manager.close(active, AlertState.CANCELLED)

    play(scene)
    people = play(lambda _: asyncio.sleep(100), after=60)
    assert (states(people.anna), states(people.ben)) == (["cancelled"], [])


@pytest.mark.parametrize("acknowledged", [False, True])
@pytest.mark.parametrize(
    ("severity", "withdraw", "cancelled"),
    [(Severity.ROUTINE, True, True), (Severity.ROUTINE, False, False), (Severity.EMERGENCY, True, False)],
)
def test_a_correction_reaches_those_who_were_told(play, acknowledged, severity, withdraw, cancelled):
    async def flag(manager):
        active = await manager.call(AlertKind.ANSWER, severity, subject="i1:fall", words="yes")
        await asyncio.sleep(1)
        if acknowledged:
            await tap(manager, active)
        await asyncio.sleep(100)

    async def correct(manager):
        await asyncio.sleep(10)
        await manager.correct("i1:mood", words="never", withdraw=True)
        await manager.correct("i1:fall", words="no", withdraw=withdraw)
        await asyncio.sleep(200)

    play(flag, share_words=True)
    people = play(correct, after=200, share_words=True)
    state = "cancelled" if cancelled else "acknowledged" if acknowledged else "raised"
    assert [(each.state, each.words) for time, each in people.anna.sent if time == 10] == [(state, "yes → no")]
    assert '"corrected": true' in payload(people.broker.sent[-1][1])
    assert people.ben.times() == ([120] if state == "raised" else [])


STEPS = st.sampled_from(["plea", "doubt", "cry", "again", "tap", "correct", "outage", "restart", 1, 19, 130, 700])


@examples(max_examples=40)
@given(st.lists(STEPS, max_size=12))
def test_nothing_but_the_patient_ends_an_emergency(tmp_path_factory, steps):
    """After any order of events, a plea is still open, and someone is being called about it."""
    folder, left, pleas = tmp_path_factory.mktemp("steps"), ["plea", *steps], set()

    async def scene(manager):
        while left and (step := left.pop(0)) != "restart":
            if step in ("plea", "doubt"):
                pleas.add((await manager.call(*HELP, ask_first=step == "doubt")).alert.id)
            elif step == "cry":
                await manager.call(AlertKind.HELP, Severity.ROUTINE)
            elif step == "correct":
                pleas.add((await manager.call(*HELP, subject="flag")).alert.id)
                await manager.correct("flag", words="no", withdraw=True)
            elif step == "outage":
                manager.broker.works = manager.caregivers[0].pushes[0].works = False
            for active in list(manager.active_alerts.values()):
                if step == "tap":
                    await tap(manager, active)
                elif step == "again":
                    manager.ask_again(active)
            await asyncio.sleep(step if isinstance(step, int) else 0)

    while left:
        play_scene(scene, folder)
    people = play_scene(lambda _: asyncio.sleep(630), folder)
    assert pleas <= {each.id for _, each in people.anna.sent if (each.state, each.severity) == ("raised", "emergency")}
