"""Messages both ways."""

import asyncio
import json
import shutil

import httpx
import pytest
from bench.subject import write_card
from bench.taps import ntfy_server

from appliance.alerts.service import running_alerts
from appliance.app.daemon.config import Config
from appliance.app.daemon.family import family_parts
from appliance.app.daemon.wiring import open_services
from appliance.dialogue.skills.messages import Messages
from appliance.domain.clock import local_now
from appliance.domain.tasks import background_tasks
from appliance.safety.screening import Screening
from tests.fakes import channel_to
from tests.household import alerts_in, at_home

pytestmark = pytest.mark.usefixtures("no_crash")


@pytest.mark.parametrize(
    ("language", "request_", "words", "yes"),
    [
        ("en", "Tell Paul I need more milk.", "I need more milk.", "Yes."),
        ("en", "Ask Paul to ring me.", "Ask Paul to ring me.", "Yes please."),
        ("fr", "Dis à Paul que le facteur est passé.", "Le facteur est passé.", "Oui."),
        ("de", "Sag Paul, ich brauche Milch.", "Ich brauche Milch.", "Ja."),
        ("it", "Di' a Paul che mi serve il latte.", "Mi serve il latte.", "Sì."),
    ],
)
def test_it_is_read_back_and_goes_once_to_that_person_alone(tmp_path, language, request_, words, yes):
    async def scene(home):
        assert words in await home.say(request_)
        assert not home.paul.sent
        await home.say(yes)
        await asyncio.sleep(3600)
        assert [(alert.kind, alert.words) for alert in alerts_in(home.paul)] == [("message", words)]
        assert not home.anna.sent
        assert [[entry.words for entry in await home.timeline(who)] for who in ("Paul", "Anna")] == [[words], [""]]

    at_home(tmp_path, scene, language=language)


def test_an_unknown_name_and_a_phone_that_cannot_be_reached(tmp_path):
    async def scene(home):
        assert await home.say("Tell Zoe that I'm well.") == "I can reach Anna and Paul. Which?"
        await home.say("Paul.")
        home.paul.works = False
        assert "waiting" in await home.say("Yes.")
        home.paul.works = True
        await asyncio.sleep(3600)
        assert len(home.paul.sent) == 1

    at_home(tmp_path, scene)


def test_a_reply_is_kept_with_its_message_and_a_withdrawn_one_is_not_spoken(tmp_path):
    async def scene(home):
        messages = home.session.skill(Messages)
        assert await messages.withdraw((await messages.send("Anna", "Never mind.")).id)
        await messages.send("Paul", "Shall I bring soup?", signed=True)
        assert "soup" in await home.speak_first()
        await home.say("Tomato would be lovely.")
        await home.say("Yes.")
        [answered, withdrawn] = await messages.log.latest(2)
        assert (answered.reply_for("Paul"), answered.reply_for("Anna")) == ("Tomato would be lovely.", None)
        assert [alert.words for alert in alerts_in(home.paul)] == ["Tomato would be lovely."]
        assert (withdrawn.spoken_at, await home.speak_first()) == (None, None)

    at_home(tmp_path, scene)


def test_during_an_emergency_only_a_new_message_is_spoken(tmp_path):
    async def scene(home):
        messages = home.session.skill(Messages)
        await messages.send("Anna", "Happy birthday.")
        await home.say("Help me!")
        await messages.send("Paul", "I'm five minutes away.")
        assert "five minutes" in await home.speak_first()
        assert await home.speak_first() is None

    at_home(tmp_path, scene, {"quiet_hours": {"from": "09:00", "to": "12:00"}})


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("ntfy"), reason="there is no ntfy server here: install conda-forge's ntfy")
def test_through_a_real_ntfy_and_across_restarts_each_arrives_once(tmp_path, caplog):
    async def run(config, lines):
        async with running_alerts(config.settings, config.data, local_now) as alerts:
            screening = Screening(alerts.manager, config.settings)
            async with open_services(config, alerts, screening) as services, background_tasks() as tasks:
                for name, part in family_parts(services.session, alerts):
                    tasks.start(name, part())
                channel = channel_to(services.session)
                for line in lines:
                    await channel.say(line)
                await asyncio.sleep(2)
                return [(each.sender, each.text) for each in await services.session.skill(Messages).log.latest(9)]

    with ntfy_server(tmp_path) as address:
        caregivers = "".join(
            f'[[caregivers]]\nname = "{name}"\npush = "ntfy://{address}/{name.lower()}"\nmay_message = {allowed}\n'
            for name, allowed in (("Anna", "false"), ("Paul", "true"))
        )
        config = Config.at(write_card(tmp_path / "card", ["A?"], caregivers), tmp_path / "data")
        config.data.mkdir()
        asyncio.run(run(config, ["Tell Paul I need more milk.", "Yes."]))
        for topic, text in (
            ("paul-say", "On my way, with <b>milk</b>."),
            ("paul-say", "a" * 501),
            ("anna-say", "Hello."),
            ("paul-say", ""),
            ("paul-say?filename=photo.jpg", b"\xff\xd8"),
            ("paul-say?filename=photo.jpg&message=Ein Bild wurde mit dir geteilt", b"\xff\xd8"),
            ("paul-say?title=Test", "Dies ist eine Testbenachrichtigung der ntfy-App."),
            ("paul-say", "Alright then, it's 9:00 already. Boy oh boy, where did the time go?"),
        ):
            httpx.post(f"http://{address}/{topic}", content=text).raise_for_status()
        for _ in range(2):
            assert asyncio.run(run(config, [])) == [("Paul", "On my way, with <b>milk</b>.")]
        anna, paul = (
            httpx.get(f"http://{address}/{topic}/json?poll=1").text.splitlines() for topic in ("anna", "paul")
        )
    assert anna == []
    assert [(post["message"], post["priority"]) for post in map(json.loads, paul)] == [("I need more milk.", 3)]
    assert "Refused a message from Paul" in caplog.text
