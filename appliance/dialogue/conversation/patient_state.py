"""One patient as the device knows them. Interviews and talk share this memory and this way of speaking."""

import asyncio
import contextlib
import json
import logging
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from itertools import pairwise
from pathlib import Path

from appliance.card.settings import Settings
from appliance.dialogue.adaptation.endpointer import Endpointer
from appliance.dialogue.adaptation.manner import Learned, Manner
from appliance.dialogue.agents.companion import EXCHANGES, Background
from appliance.dialogue.agents.phrasing import Phrasing
from appliance.dialogue.agents.team import Agents
from appliance.dialogue.conversation.forms import Forms
from appliance.dialogue.conversation.intelligibility import Intelligibility
from appliance.dialogue.conversation.playing import NowPlaying, Places
from appliance.dialogue.schedule.agenda import Agenda
from appliance.domain.alert import AlertKind, Severity
from appliance.domain.errors import BedsideError
from appliance.domain.interview import AgentCall, Trace
from appliance.domain.reading import Mood
from appliance.domain.tasks import BackgroundTasks
from appliance.domain.turn import UserTurn
from appliance.language.understanding.intents import asks
from appliance.records.memory.facts import Facts
from appliance.records.memory.notes import Notes
from appliance.records.store.events import Event, EventKind, EventLog
from appliance.records.store.records import Records
from appliance.records.store.talk import Exchange, TalkLog
from appliance.safety.calls import PatientCalls
from appliance.sound.speaker.tracker import SpeakerTracker
from appliance.sound.speaker.voice_print import VOICE_PRINT_STATE_KEY, VoicePrint

log = logging.getLogger(__name__)

_TURNS_TO_LEARN = 5
_LEAST_HUSH = timedelta(hours=6)  # Asked for at 23:50, "until tomorrow" does not mean ten minutes.
_MANNER, _ENDPOINTER, _HUSH, _HEARD, _PHRASES = "manner", "patience", "hushed_until", "last_heard", "phrases"
_PLACES, _INTELLIGIBILITY = "media_places", "intelligibility"


@dataclass(frozen=True)
class ReportFolders:
    exports: Path
    copies: Sequence[Path] = ()


@dataclass
class PatientState:
    """Call `load` before use. No fault of the disk's stops the conversation. `tasks` end with the session."""

    settings: Settings
    records: Records
    agents: Agents
    calls: PatientCalls
    agenda: Agenda
    facts: Facts
    notes: Notes
    speakers: SpeakerTracker
    forms: Forms
    reports: ReportFolders
    tasks: BackgroundTasks
    now: Callable[[], datetime]

    def __post_init__(self) -> None:
        self.config, self.pack = self.settings.patient, self.agents.pack
        self.manner, self.endpointer = Manner(self.settings.speech), Endpointer()
        self.log = TalkLog(self.records.database, self.config.id)
        self.events = EventLog(self.records.database, self.config.id)
        self.playing, self.intelligibility = NowPlaying(), Intelligibility()
        self.history: list[Exchange] = []
        self.last_heard: datetime | None = None
        self.talk_phrases: Counter[str] = Counter()
        self._hushed_until = ""
        self._kept = self._states()
        self._unsaved: list[tuple[str, str | None]] = []
        self._turns, self._failing = 0, False
        self._saving, self._learning = asyncio.Lock(), asyncio.Lock()
        self._at_leisure: asyncio.Task[None] | None = None

    async def load(self) -> None:
        with self.despite_the_disk():
            for name, default in self._kept.items():
                self._kept[name] = await self.records.load_state(self.config.id, name) or default
            kept, self._hushed_until = self._kept, self._kept[_HUSH]
            self.manner.learned = Learned.model_validate_json(kept[_MANNER])
            self.endpointer = Endpointer.model_validate_json(kept[_ENDPOINTER])
            if self.config.learn_voice:  # Otherwise the save below puts an empty print in its place.
                self.speakers.voice_print = VoicePrint.from_json(kept[VOICE_PRINT_STATE_KEY])
            self.last_heard = datetime.fromisoformat(kept[_HEARD]) if kept[_HEARD] else None
            self.talk_phrases = Counter(json.loads(kept[_PHRASES]))
            self.playing.places = Places.model_validate_json(kept[_PLACES])
            self.intelligibility = Intelligibility.model_validate_json(kept[_INTELLIGIBILITY])
            self.manner.part()
            self.history = await self.log.last(EXCHANGES)
            await self.agenda.load()
        await self.save()
        self.tasks.start("Indexing the facts", self.facts.index())
        self.tasks.start("Indexing the family's notes", self.notes.index())

    @property
    def helper(self) -> str | None:
        """Whom the device can offer to ask."""
        someone = self.pack.talk.phrases["someone"][0] if self.settings.mqtt else None
        return self.settings.caregivers[0].name if self.settings.caregivers else someone

    async def ask_helper(self, words: str) -> None:
        await self.calls.manager.call(AlertKind.REQUEST, Severity.ROUTINE, words=words)

    @property
    def caregivers(self) -> list[str]:
        return [caregiver.name for caregiver in self.settings.caregivers]

    def event(self, kind: EventKind, turn: UserTurn, **details: object) -> Event:
        return Event(
            at=self.now(), kind=kind, words=turn.text, transcribed=turn.transcribed, sure=turn.sure, details=details
        )

    async def note(self, event: Event) -> None:
        with self.despite_the_disk():
            await self.events.keep(event)

    async def load_state(self, name: str) -> str | None:
        with self.despite_the_disk():
            return await self.records.load_state(self.config.id, name)
        return None

    async def save_state(self, name: str, content: str) -> None:
        with self.despite_the_disk():
            await self.records.save_state(self.config.id, name, content)

    async def redact(self, words: str) -> None:
        """From talk, and from what is waiting to be remembered."""
        await self.learn()
        with self.despite_the_disk():
            await self.forget([fact.id for fact in await self.facts.all() if fact.quote in words], [words])

    @property
    def hushed(self) -> bool:
        return bool(self._hushed_until) and self.now() < datetime.fromisoformat(self._hushed_until)

    def hush(self, on: bool) -> None:
        tomorrow = datetime.combine(self.now().date() + timedelta(days=1), time(), self.now().tzinfo)
        self._hushed_until = max(tomorrow, self.now() + _LEAST_HUSH).isoformat() if on else ""

    def phrasing(self, used: Counter[str]) -> Phrasing:
        return Phrasing(self.pack, self.config.name, used, self.manner.style)

    def heard(
        self, text: str, mood: Mood, *, exploring: bool, remembered: bool, interview_id: str | None = None
    ) -> None:
        """Only in memory, as the reply is waiting. `save` comes once it has been said."""
        self.last_heard, self._turns = self.now(), self._turns + 1
        self._unsaved += [(text, interview_id)] if remembered else []
        self.manner.observe(mood, len(text.split()), exploring=exploring)

    async def note_transcript(self, *, sure: bool) -> None:
        """Of an open answer. A caregiver is told once, when they begin to be often doubtful."""
        if self.intelligibility.note(sure=sure):
            await self.calls.manager.call(AlertKind.CONCERN, Severity.LOW, subject="speech", about="speech")
        await self.save()

    async def reword(self, rough: str, careful: str) -> None:
        await self.save()
        self.history = [Exchange(each.heard.replace(rough, careful), each.reply) for each in self.history]
        with self.despite_the_disk():
            await self.log.reword(rough, careful)

    async def background(self, cue: str) -> Background:
        facts = []
        with self.despite_the_disk():
            facts = await self.facts.recall(cue)
        return Background(self.manner.style, self.history, facts, await self.notes.recall(cue))

    async def recall(self, cue: str) -> Background:
        """When they ask something, what they said a moment ago must count."""
        if asks(cue, self.pack):
            await self.learn()
        return await self.background(cue)

    async def save(self) -> None:
        async with self._saving:
            with self.despite_the_disk():
                while self._unsaved:
                    await self.log.add_remark(*self._unsaved[0], self.now())
                    del self._unsaved[0]
                for name, content in self._states().items():
                    if content != self._kept[name]:
                        await self.records.save_state(self.config.id, name, content)
                        self._kept[name] = content
        if self._turns >= _TURNS_TO_LEARN:
            self._turns, self._at_leisure = 0, self.tasks.start("Remembering", self._learn(at_leisure=True))

    async def learn(self) -> None:
        """At once, by rules alone, for when the facts are needed now."""
        await self.save()
        if self._at_leisure:
            self._at_leisure.cancel()
        with self.despite_the_disk():
            await self._learn(at_leisure=False)

    async def forget(self, ids: Sequence[int], words: Sequence[str] = ()) -> int:
        """Facts, and any talk that holds them or these words. Returns how many of the facts there were."""
        forgotten = await self.facts.forget(ids, words)
        self.history = await self.log.last(EXCHANGES)
        return forgotten

    @contextlib.contextmanager
    def despite_the_disk(self) -> Iterator[None]:
        try:
            yield
        except BedsideError as error:
            if not self._failing:
                log.error("%s Until then, nothing new is remembered.", error)
            self._failing = True

    def _states(self) -> dict[str, str]:
        return {
            _MANNER: self.manner.learned.model_dump_json(),
            _ENDPOINTER: self.endpointer.model_dump_json(),
            VOICE_PRINT_STATE_KEY: self.speakers.voice_print.model_dump_json(),
            _INTELLIGIBILITY: self.intelligibility.model_dump_json(),
            _HUSH: self._hushed_until,
            _PLACES: self.playing.places.model_dump_json(),
            _PHRASES: json.dumps(self.talk_phrases),
            _HEARD: self.last_heard.isoformat(timespec="minutes") if self.last_heard else "",
        }

    async def _learn(self, *, at_leisure: bool) -> None:
        async with self._learning:
            remarks = await self.log.remarks()
            # A turn that was taken again with more words is there twice.
            whole = [
                each
                for each, then in pairwise([*remarks, None])
                if each and not (then and then.text.startswith(each.text))
            ]
            calls: list[AgentCall] = []
            for fact in await self.agents.memory_builder.distil(whole, calls, at_leisure=at_leisure):
                await self.facts.keep(fact.text, fact.quote, self.now(), fact.interview_id)
            if calls:
                await self.log.add("", Trace("", None, "remember", calls=calls), self.now())
            if remarks:
                await self.log.drop_remarks(remarks)
