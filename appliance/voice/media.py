"""Plays what the patient asked for, whenever nobody has the floor. It gives way at once to any speech."""

import asyncio
import contextlib
from collections import deque
from collections.abc import AsyncGenerator, Callable
from pathlib import Path

import av

from appliance.card.files import read_text
from appliance.card.media import Programme, is_text
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.conversation.playing import Place
from appliance.domain.errors import BedsideError
from appliance.domain.sound import Clip, silence
from appliance.domain.tasks import first_completed, log_failure
from appliance.language.sentences import sentences
from appliance.sound.audio.decoding import clips_of
from appliance.sound.audio.sound_system import Playback
from appliance.voice.player import SpeechOutput

_LOOK_SECONDS = 0.05
_SAVE_SECONDS = 60.0
_BACK_SECONDS = 1.5


class MediaPlayer:
    """`on_played` is told when each clip begins, so that its words are never taken for the patient's."""

    def __init__(
        self,
        output: SpeechOutput,
        patient: PatientState,
        may_play: Callable[[], bool],
        on_played: Callable[[float, Clip], None],
    ) -> None:
        self._output, self._patient, self._playing = output, patient, patient.playing
        self._may_play, self._on_played, self._clock = may_play, on_played, asyncio.get_running_loop().time

    async def run(self) -> None:
        self._playing.has_loudspeaker = True
        while True:
            if (programme := self._playing.programme) and self._may_play():
                await first_completed(self._play(programme), self._until_it_must_stop(programme))
                await self._patient.save()
            await asyncio.sleep(_LOOK_SECONDS if self._playing.programme else 10 * _LOOK_SECONDS)

    async def _until_it_must_stop(self, programme: Programme) -> None:
        while self._playing.programme is programme and self._may_play():  # noqa: ASYNC110
            await asyncio.sleep(_LOOK_SECONDS)

    async def _play(self, programme: Programme) -> None:
        """One clip always waits behind the one that is playing, so that music has no gaps."""
        queued: deque[Playback] = deque()
        begins = saved = self._clock()
        has_sounded = False
        try:
            async with contextlib.aclosing(self._clips(programme)) as clips:
                async for place, clip in clips:
                    queued.append(self._output.sound.play(clip, follows=bool(queued)))
                    begins, has_sounded = max(begins, self._clock()), True
                    self._on_played(begins, clip)
                    begins += clip.seconds
                    if len(queued) > 1:
                        await queued[0].ended()
                        queued.popleft()
                    self._playing.reach(programme, place)
                    if self._clock() - saved > _SAVE_SECONDS:
                        saved = self._clock()
                        self._patient.tasks.start("Keeping the place", self._patient.save())
            for playback in queued:
                await playback.ended()
        finally:
            for playback in queued:
                playback.stop()
        self._playing.reach(programme, Place())
        self._playing.programme, self._playing.failed = (
            None,
            "" if has_sounded and not programme.url else programme.title,
        )

    async def _clips(self, programme: Programme) -> AsyncGenerator[tuple[Place, Clip]]:
        start = Place() if programme.url else self._playing.place_in(programme)
        sources: list[Path | str] = [*programme.files] or [programme.url]
        for number, source in list(enumerate(sources))[start.file :]:
            position = start.position if number == start.file else 0
            read = (
                self._read(source, round(position))
                if isinstance(source, Path) and is_text(source)
                else self._decode(source, position)
            )
            try:
                async with contextlib.aclosing(read):
                    async for reached, clip in read:
                        yield Place() if programme.url else Place(file=number, position=reached), clip
            except (av.FFmpegError, IndexError, OSError, BedsideError) as error:
                log_failure(
                    "Playing",
                    BedsideError(f"{programme.title} could not be read ({type(error).__name__})", "See STATUS.txt"),
                )

    async def _read(self, path: Path, first: int) -> AsyncGenerator[tuple[float, Clip]]:
        text = await asyncio.to_thread(lambda: sentences(read_text(path), self._output.pack))
        for number in range(first, len(text)):
            if clip := await self._output.clip(text[number]):
                yield number, clip
                yield number + 1, Clip(silence(self._output.delivery().gap_seconds, clip.rate), clip.rate)

    async def _decode(self, source: Path | str, position: float) -> AsyncGenerator[tuple[float, Clip]]:
        position = max(0, position - _BACK_SECONDS)
        clips = clips_of(source, self._output.sound.rate, position)
        while clip := await asyncio.to_thread(next, clips, None):
            yield position, clip
            position += clip.seconds
