"""One reply on its way through the loudspeaker. It can be held and released at any word, any number of times."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass

from appliance.dialogue.conversation.conversation import Reply
from appliance.domain.moves import Move
from appliance.domain.sound import Clip
from appliance.domain.style import Delivery
from appliance.domain.tasks import background_tasks
from appliance.language.packs.pack import Pack
from appliance.language.sentences import sentences
from appliance.sound.audio.sound_system import Playback, Sound
from appliance.sound.speech.synthesiser import TextToSpeech

log = logging.getLogger(__name__)

_PROMPTS = (Move.ASK, Move.FOLLOW_UP, Move.HINT, Move.READ_BACK, Move.CHECK_STOP)


@dataclass(frozen=True)
class SpeechOutput:
    sound: Sound
    voice: TextToSpeech
    pack: Pack
    delivery: Callable[[], Delivery] = Delivery
    on_speaking: Callable[[float, float, str], None] = lambda _start, _end, _sentence: None
    on_spoken: Callable[[float, float], None] = lambda _start, _end: None

    async def render(self, text: str, *, only_first: bool = False) -> None:
        """Ahead of time, as the voice keeps what it has rendered."""
        for sentence in sentences(text, self.pack)[: 1 if only_first else None]:
            await self.clip(sentence)

    async def clip(self, sentence: str) -> Clip | None:
        try:
            return await self.voice.render(sentence, self.delivery())
        except Exception as error:  # Its message may hold the patient's words.
            log.error("The voice failed on a sentence (%s), which is left out.", type(error).__name__)
            return None


class ReplyPlayer:
    def __init__(self, reply: Reply, output: SpeechOutput, user_stopped: float | None = None) -> None:
        self.reply, self.sentence = reply, ""
        self._output, self._user_stopped = output, user_stopped
        self.on_last_line = asyncio.Event()
        self._clock = asyncio.get_running_loop().time
        self._free = asyncio.Event()
        self._free.set()
        self._playback: Playback | None = None
        self._note_progress: Callable[[float], None] = lambda _: None
        self._began, self._prompt_heard, self._next_sound = self._clock(), 0.0, float("-inf")

    @property
    def prompt_heard(self) -> float:
        """The share of its closing question that has been spoken."""
        if self._playback:
            self._note_progress(self._playback.share_played)
        return self._prompt_heard

    def hold(self) -> None:
        self._free.clear()
        if self._playback:
            self._playback.stop()

    def release(self) -> None:
        """Carries on from the start of the sentence that was cut."""
        self._free.set()

    async def play(self) -> None:
        """If it is cancelled, the reply still holds what was really played."""
        async with background_tasks() as tasks:
            tasks.start("Rendering ahead", self._render_ahead())
            for position in range(len(self.reply.lines)):
                # As a rule the first line never waits for the LLM, and a later one only through its pause.
                wait = self._output.delivery().gap_seconds if position else 0
                await self._play_line(position, await self.reply.lines[position].words(wait))
        self._prompt_heard = 1.0
        self.on_last_line.set()

    async def finish(self) -> None:
        if self._playback:
            self._note_progress(self._playback.share_played)
        await self.reply.finish()

    async def _render_ahead(self) -> None:
        for line in self.reply.lines:
            await self._output.render(line.text)
        for line in self.reply.lines:
            if line.draft and (text := await asyncio.shield(line.draft)):
                await self._output.render(text)

    async def _play_line(self, position: int, text: str) -> None:
        is_last, directive = position == len(self.reply.lines) - 1, self.reply.lines[position].directive
        is_prompt = is_last and directive.move in _PROMPTS if directive else text.endswith("?")
        said: list[str] = []
        lasts_seconds, began = self.reply.lines[position].lasts_seconds, None

        def note_progress(share: float) -> None:
            words = self.sentence.split()
            so_far = " ".join([*said, *words[: int(share * len(words) + 0.3)]])
            self.reply.said(position, so_far, interrupted=so_far != " ".join(text.split()))
            self._prompt_heard = max(self._prompt_heard, is_prompt * len(so_far) / len(text))

        self._note_progress = note_progress
        if is_last:
            self.on_last_line.set()
        for sentence in sentences(text, self._output.pack):
            if clip := await self._output.clip(sentence):
                self.sentence, began = sentence, began or max(self._clock(), self._next_sound)
                while await self._play(clip) < 1:
                    pass
                said.append(sentence)
        if lasts_seconds and began:
            self._next_sound = began + lasts_seconds
        if not is_last:
            await self.reply.keep()

    async def _play(self, clip: Clip) -> float:
        await asyncio.sleep(max(0, self._next_sound - self._clock()))
        while not self._free.is_set():
            await self._free.wait()
        if self._user_stopped is not None and "total" not in (timings := self.reply.trace.timings_ms):
            timings["voice"] = round((self._clock() - self._began) * 1000)
            timings["total"] = round((self._clock() - self._user_stopped) * 1000)
        began = self._clock()
        playback = self._playback = self._output.sound.play(clip)
        self._output.on_speaking(began, began + clip.seconds, self.sentence)
        try:
            await playback.ended()
        finally:
            playback.stop()
            self._output.on_spoken(began, self._clock())
            self._playback, self._next_sound = None, self._clock() + self._output.delivery().gap_seconds
            self._note_progress(playback.share_played)
        return playback.share_played
