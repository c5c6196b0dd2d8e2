"""A phone that calls the fake room through the real routes, on the virtual clock."""

import asyncio
from contextlib import asynccontextmanager

import httpx
import numpy as np

from appliance.card.settings import Web
from appliance.dialogue.session.guests import Guests
from appliance.dialogue.skills.intercom import Intercom
from appliance.sound.audio.detector import FRAME
from appliance.sound.audio.echo import CleanFrame
from appliance.sound.intercom.link import PACKET
from appliance.web.app import build_app
from appliance.web.dependencies import Backend
from appliance.web.precedence import Precedence

SECRET = "a long enough secret"


class FakeLink:
    """`heard` has the time of each piece of the room's sound. `packet` is what the phone sends, or an error."""

    def __init__(self):
        self.heard, self.packet, self.is_cut = [], np.zeros(PACKET, np.float32), False

    async def answer(self, offer, servers, *, on_loopback):
        self.servers = servers
        return "an answer"

    async def receive(self):
        await asyncio.sleep(3600 if self.is_cut else 0.5)
        if isinstance(self.packet, Exception):
            raise self.packet
        return self.packet

    def send(self, samples):
        self.heard.append(asyncio.get_running_loop().time())


class Phone:
    def __init__(self, house, client, token_id):
        self.client, self.token_id, self._house = client, token_id, house

    async def dial(self):
        reply = await self.client.post("/intercom", json={"sdp": "an offer"})
        if reply.is_success:
            self.path, self.link = f"/intercom/{reply.json()['id']}", self._house.links[-1]
        return reply.json().get("cause") or reply.status_code

    async def state(self):
        progress = (await self.client.get(self.path)).json()
        return progress["ending"] or progress["stage"]

    async def hang_up(self):
        await self.client.delete(self.path)

    async def talk(self):
        """Calls, and the patient accepts."""
        room = self._house.room
        await self.dial()
        await room.until_said("like to talk")
        await room.say("Yes, I would like that.")
        await self.until_talking()

    async def until_talking(self):
        await self._house.room.until_said("can hear you now")
        await asyncio.sleep(1)
        assert await self.state() == "talking"


class House:
    """Whenever the sound system holds a duplex, the room's sound goes into it, as the real one's does."""

    def __init__(self, room, web):
        self.room, self.links, self.services = room, [], room.session.services
        self.health, self.skill = self.services.alerts.health, room.session.skill(Intercom)
        guests, precedence = Guests(self.services), Precedence(lambda: False, 1)
        self.backend = Backend(self.services, web, guests, precedence, None, self._open_link)
        self.app = build_app(self.backend)

    async def phone(self, name, *, is_proven=True, patient=None):
        token, secret = await self.backend.tokens.issue(patient, name, "en", self.services.now(), is_proven=is_proven)
        return Phone(self, self.client(secret), token.id)

    def client(self, secret, address="127.0.0.1"):
        transport = httpx.ASGITransport(self.app, client=(address, 1))
        headers = {"Authorization": f"Bearer {secret}"}
        return httpx.AsyncClient(transport=transport, base_url="http://localhost/api", headers=headers)

    def said(self, since=0):
        return " ".join(playback.text for playback in self.room.sounded_after(since))

    async def timeline(self):
        entries = (await self.client(SECRET).get("/timeline")).json()
        return [(each["title"], each["outcome"]) for each in entries if each["kind"] == "intercom"]

    async def make_sound(self):
        frame = np.full(FRAME, 0.01, np.float32)
        while True:
            await asyncio.sleep(0.25)
            if self.room.duplex:
                self.room.duplex.hear(CleanFrame(frame, frame), asyncio.get_running_loop().time())

    @asynccontextmanager
    async def _open_link(self):
        self.links.append(FakeLink())
        yield self.links[-1]


async def house_of(room, **web):
    house = House(room, Web(secret=SECRET, **web))
    await house.health.hears()
    house.services.tasks.start("The room's sound", house.make_sound())
    await asyncio.sleep(0.1)
    return house


def now():
    return asyncio.get_running_loop().time()


async def fall(room):
    await room.say("Help, I've fallen!")
    await room.until_said("calling Anna")
