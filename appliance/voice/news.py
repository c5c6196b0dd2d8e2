"""Telling the patient what has become of a call. This is never interrupted, but the device listens all through it."""

import asyncio
import contextlib
from collections.abc import Callable

from appliance.alerts.manager import AlertManager
from appliance.dialogue.agents.line import Line
from appliance.dialogue.conversation.conversation import Reply
from appliance.safety.announcer import Announcer
from appliance.voice.player import ReplyPlayer, SpeechOutput

_LONGEST_SECONDS = 30.0  # After that the audio device has gone, and the news is still to be told.


async def tell_news(
    announcer: Announcer, output: SpeechOutput, on_told: Callable[[str], None] = lambda _: None
) -> None:
    while found := await announcer.next():
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(ReplyPlayer(Reply([Line(found[1])]), output).play(), _LONGEST_SECONDS)
            announcer.told(found[0])
            on_told(found[1])
            await asyncio.sleep(output.delivery().gap_seconds)


async def tell_only_news(announcer: Announcer, manager: AlertManager, output: SpeechOutput) -> None:
    """Until cancelled. For while no conversation can be held."""
    while True:
        await manager.until(lambda: announcer.status.news)
        await tell_news(announcer, output)
