"""The loudspeaker pauses at the first sign of speech, and loses none of its words."""

import asyncio

import numpy as np

from appliance.domain.sound import RATE, Clip, silence
from appliance.sound.audio.detector import FRAME_SECONDS
from appliance.sound.audio.echo import CleanFrame
from appliance.sound.audio.giving_way import GivingWay
from appliance.sound.audio.sound_system import SoundSystem


def seconds_paused(*stretches):
    giving_way, paused = GivingWay(), []
    for seconds, probability, stands_out in stretches:
        paused.append(0)
        for _ in range(round(seconds / FRAME_SECONDS)):
            giving_way.push(CleanFrame(silence(0), silence(0), stands_out=stands_out), probability)
            paused[-1] += FRAME_SECONDS * giving_way.is_paused
    return [round(each, 1) for each in paused]


def test_a_breath_pauses_it_for_a_moment_and_a_click_does_not():
    assert seconds_paused((0.03, 0, True), (1, 0, False), (0.13, 0, True), (3, 0, False)) == [0, 0, 0.1, 0.4]


def test_a_television_cannot_keep_it_silent():
    talk = [(4, 0.9, True), (1, 0, False)] * 5
    assert sum(seconds_paused(*talk)) == 1.5
    assert seconds_paused(*talk, (2, 0, False), (1, 0.9, False))[-1] == 1


def test_what_is_playing_goes_on_from_where_it_paused():
    async def played():
        sound, blocks = SoundSystem(None), []
        sound.play(Clip(np.repeat(np.arange(1, 6, dtype=np.float32), 4), RATE))
        for sound._is_paused in (False, True, True, True, False, False):
            blocks.append(sound._exchange(np.zeros(4, np.float32))[[0, -1]].tolist())
        return blocks

    assert asyncio.run(played()) == [[1, 1], [2, 0], [0, 0], [0, 0], [0, 3], [4, 4]]
