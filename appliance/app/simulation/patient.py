"""The demo's patient. She is told which question is open, and her words reach the device only as sound."""

import asyncio
from collections import Counter

import numpy as np

from appliance.app.simulation.room import Room
from appliance.dialogue.conversation.conversation import Reply
from appliance.dialogue.skills.interview.conversation import InterviewConversation
from appliance.domain.reading import Awaiting
from appliance.domain.sound import RATE, Samples, silence
from appliance.language.packs.pack import Pack
from appliance.sound.speech.synthesiser import Synthesiser

_THINKING_SECONDS = 0.6
_HALT_SECONDS = 1.8
_INTERRUPT_AFTER_SECONDS = 1.5
_LOUDNESS = 0.6


class SimulatedPatient:
    def __init__(self, voice: Synthesiser, pack: Pack, room: Room) -> None:
        self._pack, self._room = pack, room
        script = (*pack.demo.values(), pack.simulation["decline_call"])
        self._sounds = {line: _render(line, voice) for lines in script for line in lines}
        self._said: Counter[str] = Counter()

    async def respond(self, reply: Reply, interview: InterviewConversation) -> None:
        """Cancel this when the device starts another reply."""
        context = interview.context()
        if interview.over or context.question is None:
            return
        is_the_forms = context.awaiting in (Awaiting.ANSWER, Awaiting.FOLLOW_UP) and not interview.ask
        key = context.question.id if is_the_forms else "other"
        lines = self._pack.demo[key]
        line = lines[min(self._said[key], len(lines) - 1)]
        if line.startswith("^"):
            await asyncio.sleep(_INTERRUPT_AFTER_SECONDS)
        else:
            await reply.finished.wait()
            await asyncio.sleep(_THINKING_SECONDS)
        self._said[key] += 1
        self._room.speak(self._sounds[line])

    async def decline_call(self) -> None:
        """Her answer to "Shall I call someone?"."""
        await asyncio.sleep(_THINKING_SECONDS)
        self._room.speak(self._sounds[self._pack.simulation["decline_call"][0]])


def _render(line: str, voice: Synthesiser) -> Samples:
    halves = [voice.synthesise(half).at(RATE) * _LOUDNESS for half in line.removeprefix("^").split("|")]
    return np.concatenate([part for half in halves for part in (silence(_HALT_SECONDS), half)][1:], dtype=np.float32)
