"""A patient who types, with two caregivers and a virtual clock."""

import asyncio
from contextlib import asynccontextmanager
from types import SimpleNamespace

from appliance.card.settings import Settings
from appliance.records.timeline import timeline
from tests.fakes import FakePush, channel_to, form_of, session_in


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
            step = await begin()
            home.channel._chat = step.conversation
            return (await home.channel._said(step)).reply

        home.say, home.speak_first = say, speak_first
        home.timeline = lambda viewer="": timeline(session.patient.records, "p1", None, None, viewer)
        if interview:
            await home.channel.begin()
        yield home


def alerts_in(push):
    return [alert for _, alert in push.sent]
