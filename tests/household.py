"""A patient who types, with a daughter Anna and a son Paul for caregivers, and a virtual clock."""

import asyncio
from contextlib import asynccontextmanager, contextmanager
from types import SimpleNamespace

from appliance.card.settings import Settings
from appliance.records.period import read_period
from appliance.records.timeline import timeline
from tests.fakes import FakePush, channel_to, form_of, run_virtual, session_in


@asynccontextmanager
async def household(folder, settings=None, questions=(), **options):
    home = SimpleNamespace(anna=FakePush(), paul=FakePush(), broker=FakePush())
    pushes, settings = {"Anna": home.anna, "Paul": home.paul}, Settings.model_validate(settings or {})
    async with session_in(folder, pushes=pushes, broker=home.broker, settings=settings, **options) as session:
        interview = await session.interviews.open(form_of(*questions)) if questions else None
        home.session, home.patient, home.channel = session, session.patient, channel_to(session, interview)

        async def say(line):
            reply = (await home.channel.say(line)).reply
            await asyncio.sleep(1)
            return reply

        async def speak_first():
            """What the device has to say unasked. The next line answers it."""
            if not (begin := session.due()):
                return None
            reply = await begin()
            home.channel._chat = reply.conversation
            return (await home.channel._said(reply)).reply

        async def confide(line):
            """Declines the call that the same words may draw."""
            reply = await say(line)
            return await say(home.patient.pack.phrases["no"][0]) if home.channel.announcer.question else reply

        def says(key, **fields):
            pack = home.patient.pack
            return (pack.news.get(key) or (pack.phrases | pack.talk.phrases)[key][0]).format(**fields)

        home.say, home.confide, home.speak_first, home.says = say, confide, speak_first, says
        home.timeline = lambda viewer="": timeline(session.patient.records, "p1", None, None, viewer)
        home.period = lambda: read_period(session.patient.records, session.patient.config, None, None)
        if interview:
            await home.channel.begin()
        yield home


def alerts_in(push):
    return [alert for _, alert in push.sent]


def at_home(folder, scene, *arguments, **options):
    async def live():
        async with household(folder, *arguments, **options) as home:
            await scene(home)
        return home

    return run_virtual(live())


@contextmanager
def disk_full(home):
    """For the records, which can still be read."""
    connection = home.patient.records.database._connection
    connection.pragma("query_only", True)
    try:
        yield
    finally:
        connection.pragma("query_only", False)
