"""ntfy gives a topic's old posts again at each connection. Which of them are spoken, through a real server."""

import asyncio
import shutil
import time
from datetime import date, datetime, timedelta

import httpx
import pytest

from appliance.app.daemon.family import family_parts
from appliance.card.upkeep import Storage
from appliance.dialogue.skills.messages import Messages
from appliance.domain.clock import local_now
from appliance.records.store.erasure import erase
from appliance.records.store.retention import prune
from tests.dialogue.test_messages import ntfy_server
from tests.residents import files_holding, scribble_on
from tests.web.in_process import started

pytestmark = [
    pytest.mark.slow,
    pytest.mark.usefixtures("no_crash"),
    pytest.mark.skipif(not shutil.which("ntfy"), reason="there is no ntfy server here: install conda-forge's ntfy"),
]

ROUNDING_SECONDS = 2.1  # ntfy's times are whole seconds, and a post that might be from before is left out.


@pytest.fixture
def address(tmp_path_factory):
    """A server for each test, since it limits the requests from one address."""
    with ntfy_server(tmp_path_factory.mktemp("ntfy")) as running:
        yield running


class Device:
    def __init__(self, data, address):
        self.data, self._topic, self._marks = data, f"{address}/{data.name}", 0

    def post(self, text, **headers):
        httpx.post(f"http://{self._topic}-say", content=text, headers=headers).raise_for_status()

    def run(self, patient="p-first", now=local_now, *, online=True):
        """Returns the messages that this start took."""
        return asyncio.run(self._run(patient, now, online))

    async def _run(self, patient, now, online):
        paul = {"name": "Paul", "push": f"ntfy://{self._topic}", "may_message": True}
        card = {"patient": {"id": patient}, "caregivers": [paul] * online}
        async with started(self.data, now, **card) as device:
            services, log = device.services, device.services.session.skill(Messages).log
            before = await log.latest(99)
            for name, part in family_parts(services.session, services.alerts):
                services.tasks.start(name, part())
            await asyncio.sleep(0.5)
            self._marks += 1
            mark = f"Mark {self._marks}."
            # Posts come in order, so once a new one is taken, all the old have been weighed.
            async with asyncio.timeout(30):
                while online and mark not in [each.text for each in await log.latest(99)]:
                    self.post(mark)
                    await asyncio.sleep(0.5)
            await asyncio.sleep(0.1)
            taken = [each.text for each in reversed(await log.latest(99)) if each not in before]
            return [text for text in taken if not text.startswith("Mark")]


@pytest.fixture
def device(tmp_path, address):
    """It has taken one message."""
    device = Device(tmp_path, address)
    device.post("Taken.")
    assert device.run() == ["Taken."]
    return device


@pytest.mark.parametrize(("patient", "years"), [("p-first", 30), ("p-next", -30)])
def test_after_an_erasure_only_what_was_sent_since_arrives_whatever_the_clock_says(device, patient, years):
    def wrong_clock():
        return datetime.now().astimezone() + timedelta(365 * years)

    device.post("Sent before, and never taken.")
    erase(device.data, "p-first", at_bedside=True)
    assert files_holding("p-first", device.data) == files_holding("Taken.", device.data) == []
    time.sleep(ROUNDING_SECONDS)
    device.post("Sent since.")
    assert device.run(patient, wrong_clock) == ["Sent since."]
    device.post("Sent while it was off.")
    assert (device.run(patient, wrong_clock), device.run(patient)) == (["Sent while it was off."], [])


def test_a_power_cut_after_the_erasure_leaves_no_way_to_date_a_post(device, monkeypatch, tmp_path_factory):
    device.post("Sent before, and never taken.")
    erase(device.data, "p-first", at_bedside=True)
    (boot := tmp_path_factory.mktemp("boot") / "id").write_text("another")
    monkeypatch.setattr("appliance.records.store.posts._BOOT_ID", boot)
    monkeypatch.setattr(time, "clock_gettime", lambda _: 1e9)
    assert device.run("p-next") == []


def test_a_post_that_was_put_off_until_after_the_erasure(device):
    device.post("Put off.", delay="10s")
    erase(device.data, "p-first", at_bedside=True)
    assert device.run("p-next") == []
    time.sleep(20)  # The server looks for what is due every ten seconds.
    assert device.run("p-next") == []


def test_a_new_id_on_the_card_takes_only_what_was_sent_since_its_first_start(device):
    device.post("For the first.")
    device.run("p-next", online=False)
    time.sleep(ROUNDING_SECONDS)
    device.post("For the next.")
    assert device.run("p-next") == ["For the next."]
    device.post("For the next, too.")
    assert device.run("p-first") == []


@pytest.mark.parametrize(
    "lose_the_messages",
    [
        lambda data: prune(data, Storage(), date.today() + timedelta(4000)),
        lambda data: scribble_on(data / "bedside.db"),
        lambda data: erase(data, "a-guest", at_bedside=False),
    ],
    ids=["retention", "damage", "a guest's erasure"],
)
def test_a_post_is_taken_once_though_its_message_is_gone(device, lose_the_messages):
    device.post("Sent while it was off.")
    lose_the_messages(device.data)
    assert device.run() == ["Sent while it was off."]


def test_with_its_list_unreadable_nothing_old_is_spoken(device):
    prune(device.data, Storage(), date.today() + timedelta(4000))
    (device.data / "posts-taken.json").write_bytes(bytes(40))
    assert device.run() == []


def test_an_upgrade_repeats_nothing_and_loses_nothing(device):
    (device.data / "posts-taken.json").unlink()
    device.post("Sent while it was off.")
    assert device.run() == ["Sent while it was off."]
    prune(device.data, Storage(), date.today() + timedelta(4000))
    assert device.run() == []
