"""The intercom's sound between the network and the sound card."""

import asyncio
import re
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from aioice import stun

from appliance.app.simulation.room import Room
from appliance.card.settings import Web
from appliance.domain.sound import RATE
from appliance.sound.audio.detector import FRAME
from appliance.sound.audio.echo import CleanFrame
from appliance.sound.audio.sound_system import SoundSystem
from appliance.sound.intercom.duplex import Duplex, EchoGate
from appliance.sound.intercom.link import PACKET, BadOfferError, open_link
from appliance.sound.intercom.peer import Reorderer
from appliance.sound.intercom.playout import NoiseGate, Playout

LOUD = np.full(PACKET, 0.1, np.float32)
OFFER = f"""v=0
o=- 1 1 IN IP4 127.0.0.1
s=-
t=0 0
m=audio 9 UDP/TLS/RTP/SAVPF 111
a=mid:0
a=sendrecv
a=rtcp-mux
a=rtpmap:111 opus/48000/2
a=ice-ufrag:abcd
a=ice-pwd:{"a" * 24}
a=setup:actpass
a=fingerprint:sha-256 {":".join(["AB"] * 32)}
"""


def test_packets_are_put_in_order_and_a_lost_one_holds_up_only_two():
    reorderer, arriving = Reorderer(), [65534 + n for n in (0, 2, 1, 4, 5, 6, 3, 7)]
    packets = (SimpleNamespace(sequence_number=n % 65536, timestamp=n, payload=b"x") for n in arriving)
    released = [[frame.timestamp - 65534 for frame in reorderer.add(packet)[1]] for packet in packets]
    assert released == [[0], [], [1, 2], [], [], [4, 5, 6], [], [7]]


def test_the_delay_of_a_stall_is_gone_after_the_next_silence():
    playout = Playout(RATE)
    for _ in range(25):
        playout.put(LOUD)
    playout.pause()
    assert np.count_nonzero(playout.take(RATE)) == 25 * PACKET
    playout.put(LOUD)
    assert np.flatnonzero(playout.take(RATE))[0] / RATE == pytest.approx(0.06)


def test_a_line_that_runs_dry_in_mid_speech_is_given_longer():
    playout, leads = Playout(RATE), []
    for _ in range(8):
        playout.put(LOUD)
        leads.append(np.flatnonzero(playout.take(RATE))[0] / RATE)
    assert leads == pytest.approx([0.06, 0.1, 0.14, 0.18, 0.22, 0.24, 0.24, 0.24])


def test_a_cars_noise_is_not_played_and_a_voice_over_it_is():
    gate, noise = NoiseGate(), 0.01 * np.random.default_rng(0).standard_normal((100, PACKET), np.float32)
    assert not any(gate.passes(packet) for packet in noise)
    assert gate.passes(LOUD + noise[0])


def test_echo_is_silenced_but_not_the_start_or_the_soft_end_of_words_over_it():
    gate, sound = EchoGate(), np.ones(FRAME, np.float32)
    echo, words = CleanFrame(sound, sound, only_echo=True), CleanFrame(sound, sound, stands_out=True)
    passed = [bool(gate.push(frame).any()) for frame in [echo] * 10 + [words] * 3 + [echo] * 60]
    assert passed == [False] * 12 + [True] * 39 + [False] * 22
    assert not any(gate.push(frame).any() for frame in [words] * 2 + [echo] * 10)


def test_nothing_that_was_heard_before_the_line_opened_is_sent():
    async def main():
        sent, sound, before = [], np.ones(FRAME, np.float32), asyncio.get_running_loop().time()
        duplex = Duplex(RATE, 1, sent.append)
        for ended in [before] * 10 + [before + 60] * 7:
            duplex.hear(CleanFrame(sound, sound), ended)
        await asyncio.sleep(0)
        return len(np.concatenate(sent))

    assert asyncio.run(main()) == 5 * FRAME


@pytest.mark.slow
def test_the_mute_switch_holds_and_a_crash_on_the_listening_thread_costs_only_the_call():
    async def main():
        sound, sent = SoundSystem(Room()), []
        sound.muted, sound.duplex = True, Duplex(RATE, 1, sent.append)
        running = asyncio.create_task(sound.run())
        await sound.hearing.wait()
        for _ in range(5):
            await sound.responds()
        assert not sent
        sound.muted = False
        while not sent:
            await sound.responds()
        for part in ("hear", "mixed_with"):
            sound.duplex = duplex = Duplex(RATE, 1, sent.append)
            setattr(duplex, part, None)
            while sound.duplex:
                await sound.responds()
        await sound.responds()
        assert not running.done()
        running.cancel()

    asyncio.run(asyncio.wait_for(main(), 30))


@pytest.mark.slow
def test_an_offer_that_is_none_is_refused():
    async def main():
        async with open_link() as link:
            await link.answer("hello", [], on_loopback=True)

    with pytest.raises(BadOfferError):
        asyncio.run(main())


@pytest.mark.slow
def test_a_stun_server_that_is_named_is_asked_and_none_otherwise():
    class Stun(asyncio.DatagramProtocol):
        def connection_made(self, transport):
            self.transport = transport

        def datagram_received(self, data, address):
            reply = stun.Message(stun.Method.BINDING, stun.Class.RESPONSE, stun.parse_message(data).transaction_id)
            reply.attributes["XOR-MAPPED-ADDRESS"] = ("127.0.0.2", 9)
            self.transport.sendto(bytes(reply), address)

    async def kinds_of_address(servers):
        async with open_link() as link:
            return re.findall(r"typ (\w+)", await link.answer(OFFER, servers, on_loopback=True))

    async def main():
        server, _ = await asyncio.get_running_loop().create_datagram_endpoint(Stun, ("127.0.0.1", 0))
        with closing(server):
            named = Web(stun=f"127.0.0.1:{server.get_extra_info('sockname')[1]}")
            return [await kinds_of_address(web.ice_servers) for web in (Web(), named)]

    assert asyncio.run(main()) == [["host"], ["host", "srflx"]]


def test_only_the_cards_servers_are_named_however_they_are_typed():
    web = Web(stun=" STUN.Example.org:3478 ", turn="turns://example.org", turn_username="a", turn_password="b")
    assert [each["urls"] for each in web.ice_servers] == ["stun:stun.example.org:3478", "turns:example.org"]
    assert Web().ice_servers == []
    for wrong in ({"stun": "https://example.org"}, {"stun": "example.org:99999"}, {"turn": "example.org"}):
        with pytest.raises(ValueError):
            Web(**wrong)
