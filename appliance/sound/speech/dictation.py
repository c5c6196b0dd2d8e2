"""One turn's speech, recognised while it goes on."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Executor
from dataclasses import replace

from appliance.domain.sound import RATE, SpeechSegment, joined
from appliance.domain.turn import UserTurn
from appliance.sound.speech.recogniser import BRIEF_SECONDS, Expected, Recogniser, Transcript, is_brief

# Shorter passages are heard worse; longer ones leave more work for after the last word.
_LONGEST_PASSAGE_SECONDS = 12.0
_ONLY_SILENCE_MORE = 0.18 * RATE


class Dictation:
    """Segments gather into passages. The last passage is heard afresh as it grows; the earlier ones are done with.

    A recognition cannot be cancelled, so the next is made only when the one before has finished. What arrives
    meanwhile joins the last passage, and no queue of stale requests can form.
    """

    def __init__(
        self,
        recogniser: Recogniser,
        thread: Executor,
        expected: Expected,
        turn: UserTurn | None = None,
        on_passage: Callable[[UserTurn], Awaitable[object]] | None = None,
        attribute: Callable[[UserTurn, Sequence[SpeechSegment]], Awaitable[UserTurn]] | None = None,
    ) -> None:
        """`turn` is what is known before any word is. `on_passage` gets each once it is heard, finished or not.

        `attribute` adds whose voice some segments are in.
        """
        self.turn, self.segments = turn or UserTurn(), list[SpeechSegment]()
        self._recogniser, self._thread, self._expected, self._on_passage = recogniser, thread, expected, on_passage
        self._attribute = attribute
        self._passages: list[SpeechSegment] = []
        self._heard: list[Transcript] = []
        self._worker: asyncio.Task[None] | None = None
        self._early: tuple[SpeechSegment, asyncio.Future[Transcript | None]] | None = None

    def add(self, segment: SpeechSegment, heard: Transcript | None = None) -> None:
        """The first may have been `heard` already, before it was known to be meant for the device."""
        self.segments.append(segment)
        if self._passages or not is_brief(segment):  # A lone word is heard worse with more sound before it.
            segment = segment.with_sound_before()
        if self._passages and len(self._passages[-1].samples) + len(segment.samples) <= _LONGEST_PASSAGE_SECONDS * RATE:
            segment = joined([self._passages.pop(), segment])
            del self._heard[len(self._passages) :]
        self._passages.append(segment)
        self._heard += [heard] if heard else []
        self._work()

    def anticipate(self, speech: SpeechSegment, on_whole: Callable[[SpeechSegment], None]) -> None:
        """A brief closed answer is heard while its silence is still being waited out. `on_whole` gets a sure one."""

        def hear() -> Transcript | None:
            heard = self._recogniser.recognise(speech, self._expected)
            if not (heard.text and heard.sure):  # With so little after it, it may have been cut short.
                return None
            if meaning and meaning(heard.text) is not None:
                on_whole(speech)
            return heard

        is_idle, meaning = not self.segments and (not self._early or self._early[1].done()), self._expected.meaning
        if is_idle and meaning and len(speech.samples) + _ONLY_SILENCE_MORE <= BRIEF_SECONDS * RATE:
            self._early = speech, asyncio.get_running_loop().run_in_executor(self._thread, hear)

    async def read(self) -> UserTurn:
        """All of it so far. Cancelling loses none of the work done, and what failed is tried again."""
        if len(self._heard) < len(self._passages):
            await asyncio.shield(self._work())
        parts = [part for part in self._heard if part.text]
        sure, closure = all(part.sure for part in parts), parts[-1].closure if parts else 0.0
        turn = replace(self.turn, text=self._text(), transcribed=True, sure=sure, closure=closure)
        turn = replace(turn, like_a_cry=len(parts) == 1 and parts[0].like_a_cry)
        if not self.segments:
            return turn
        speech = joined(self.segments)
        return await self._attributed(replace(turn, began=speech.start, ended=speech.end, level_db=speech.level_db))

    def _work(self) -> asyncio.Task[None]:
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._catch_up())
        return self._worker

    async def _catch_up(self) -> None:
        while (position := len(self._heard)) < len(self._passages):
            passage = self._passages[position]
            transcript = await self._recognise(position)
            if self._passages[position] is passage:
                self._heard.append(transcript)

    async def _recognise(self, position: int) -> Transcript:
        passage, before = self._passages[position], self._text(position)
        heard = await self._anticipated(passage) or await asyncio.get_running_loop().run_in_executor(
            self._thread, self._recogniser.recognise, passage, self._expected, before
        )
        if self._on_passage and heard.text:
            turn = replace(self.turn, text=heard.text, began=passage.start, ended=passage.end, transcribed=True)
            await self._on_passage(await self._attributed(replace(turn, sure=heard.sure, partial=True, before=before)))
        return heard

    async def _anticipated(self, passage: SpeechSegment) -> Transcript | None:
        if not self._early:
            return None
        (speech, hearing), self._early = self._early, None
        heard = await hearing
        is_the_same = speech.start == passage.start and len(passage.samples) - len(speech.samples) < _ONLY_SILENCE_MORE
        return heard if is_the_same else None

    async def _attributed(self, turn: UserTurn) -> UserTurn:
        own = [segment for segment in self.segments if turn.began <= segment.start and segment.end <= turn.ended]
        return await self._attribute(turn, own) if self._attribute and turn.text else turn

    def _text(self, passages: int | None = None) -> str:
        return " ".join(part.text for part in self._heard[:passages] if part.text)
