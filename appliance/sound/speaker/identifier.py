"""The speaker tracker, from the event loop. A voice never holds up a call: one that is late or fails is unknown."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

from appliance.domain.sound import SpeechSegment
from appliance.domain.tasks import contained
from appliance.domain.turn import UserTurn
from appliance.sound.speaker.tracker import Attribution, SpeakerTracker

_LONGEST_WAIT_SECONDS = 1.5


class SpeakerIdentifier:
    def __init__(self, tracker: SpeakerTracker, thread: Executor) -> None:
        self.tracker, self._thread = tracker, thread

    async def hear(self, segment: SpeechSegment) -> SpeechSegment:
        """For every segment, in order. Until there is a print, nothing waits for it."""
        hearing = self._start(partial(self.tracker.hear, segment))
        return replace(segment, voice=(await _soon(hearing)).voice) if self.tracker.voice_print.usable else segment

    async def attributed(self, turn: UserTurn, segments: Sequence[SpeechSegment]) -> UserTurn:
        if not self.tracker.voice_print.usable:
            return turn
        voice, in_programme = await _soon(self._start(partial(self.tracker.judge, segments)))
        return replace(turn, voice=voice, in_programme=in_programme)

    async def learn(self, segments: Sequence[SpeechSegment], *, from_talk: bool) -> bool:
        """Returns whether the print changed."""
        with contained("Learning the patient's voice"):
            learn = partial(self.tracker.learn, segments, from_talk=from_talk)
            return await asyncio.get_running_loop().run_in_executor(self._thread, learn)
        return False

    def _start(self, work: Callable[[], Attribution]) -> asyncio.Future[Attribution]:
        def attempt() -> Attribution:
            with contained("Telling voices apart"):
                return work()
            return Attribution()

        return asyncio.get_running_loop().run_in_executor(self._thread, attempt)


async def _soon(attribution: asyncio.Future[Attribution]) -> Attribution:
    await asyncio.wait([attribution], timeout=_LONGEST_WAIT_SECONDS)
    return attribution.result() if attribution.done() else Attribution()
