"""One patient as the device knows them. Interviews and talk share this memory and this way of speaking."""

import asyncio
import contextlib
import json
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from typing import TypeVar

from pydantic import TypeAdapter

from appliance.card.settings import Settings
from appliance.dialogue.adaptation.endpointer import Endpointer
from appliance.dialogue.adaptation.manner import Learned, Manner
from appliance.dialogue.agents.companion import EXCHANGES, Background
from appliance.dialogue.agents.phrasing import Phrasing
from appliance.dialogue.agents.team import Agents
from appliance.dialogue.concerns.open_concerns import OpenConcerns
from appliance.dialogue.conversation.ask import Remark
from appliance.dialogue.conversation.forms import Forms
from appliance.dialogue.conversation.intelligibility import Intelligibility
from appliance.dialogue.conversation.playing import NowPlaying, Remembered
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.doses.record import DoseRecord
from appliance.dialogue.recall.knowledge import Knowledge
from appliance.dialogue.schedule.agenda import Agenda
from appliance.domain.alert import AlertKind, Audience, Severity
from appliance.domain.errors import BedsideError
from appliance.domain.interview import AgentCall, Trace
from appliance.domain.reading import Mood
from appliance.domain.tasks import BackgroundTasks, contained, retry
from appliance.domain.turn import UserTurn
from appliance.domain.utterance import EVERYONE, Utterance
from appliance.language.understanding.people import People
from appliance.records.memory.entries import Entries
from appliance.records.memory.facts import Facts
from appliance.records.memory.notes import Notes
from appliance.records.privacy import Privacy
from appliance.records.reports.copies import ReportFolders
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
_COUNTS = TypeAdapter(dict[str, int])
_RETRY_SECONDS = 30.0

Stored = TypeVar("Stored")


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
    people: People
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
        self.privacy = Privacy(self.records, self.config.id, self.pack, self.reports)
        entries = Entries(self.records.database, self.config.id)
        self.knowledge = Knowledge(self.settings, self.pack, self.facts, self.notes, entries, self.now)
        self.concerns, self.doses = OpenConcerns(self), DoseRecord(self.records, self.agenda, self.now)
        self.after_forgetting: list[Callable[[], Awaitable[None]]] = [
            self.recall_talk,
            self.refresh_knowledge,
            self.doses.after_forgetting,
        ]
        self.playing, self.intelligibility = NowPlaying(), Intelligibility()
        self.history: list[Exchange] = []
        self.last_heard: datetime | None = None
        self.talk_phrases: Counter[str] = Counter()
        self._hushed_until: datetime | None = None
        self._kept = self._states()
        self._unsaved: list[tuple[Utterance, str | None, tuple[str, ...]]] = []
        self._turns, self._failing = 0, False
        self._saving, self._learning = asyncio.Lock(), asyncio.Lock()
        self._at_leisure: asyncio.Task[None] | None = None
        self._renewing: asyncio.Task[None] | None = None

    async def load(self) -> None:
        """A state that cannot be read starts afresh."""
        with self.despite_the_disk():
            load = self.load_state
            self.manner.learned = await load(_MANNER, Learned.model_validate_json) or self.manner.learned
            self.endpointer = await load(_ENDPOINTER, Endpointer.model_validate_json) or self.endpointer
            voice_print = await load(VOICE_PRINT_STATE_KEY, VoicePrint.from_json)
            if voice_print and self.config.learn_voice:  # Otherwise the save below puts an empty print in its place.
                self.speakers.voice_print = voice_print
            self._hushed_until, self.last_heard = await load(_HUSH, _moment), await load(_HEARD, _moment)
            self.talk_phrases = Counter(await load(_PHRASES, _COUNTS.validate_json))
            self.playing.remembered = await load(_PLACES, Remembered.model_validate_json) or Remembered()
            self.intelligibility = (
                await load(_INTELLIGIBILITY, Intelligibility.model_validate_json) or Intelligibility()
            )
            self.manner.part()
            await self.recall_talk()
        with contained("Loading the schedule"):
            await self.agenda.load()
        await self.save()
        self.tasks.start("Renewing the copies", self.renew_copies())
        self.tasks.start("Reading who is who", self.refresh_knowledge())
        self.tasks.start("Indexing the facts", self.facts.index())
        self.tasks.start("Indexing the family's notes", self.notes.index())

    def take_settings(
        self, settings: Settings, notes: Notes, people: People, forms: Forms, reports: ReportFolders
    ) -> None:
        """Of the same patient, in the same language."""
        self.settings, self.config = settings, settings.patient
        self.notes, self.people, self.forms = notes, people, forms
        self.reports = self.privacy.folders = reports
        self.manner.take_settings(settings.speech)
        self.tasks.start("Reading who is who", self.knowledge.take_settings(settings, notes))
        self.tasks.start("Indexing the family's notes", notes.index())

    @property
    def helper(self) -> str | None:
        """Whom the device can offer to ask."""
        someone = self.pack.talk.phrases["someone"][0] if self.settings.mqtt else None
        return self.settings.caregivers[0].name if self.settings.caregivers else someone

    async def ask_helper(self, about: UserTurn, first: str | None = None) -> None:
        """Each time is a call of its own, as it is about something else."""
        words = about.text if about.audience is EVERYONE else ""
        await self.calls.manager.call(
            AlertKind.REQUEST,
            Severity.ROUTINE,
            words=words,
            utterance_id=about.id,
            subject=about.id,
            audience=Audience(first=first),
        )

    @property
    def caregivers(self) -> list[str]:
        return [caregiver.name for caregiver in self.settings.caregivers]

    def talk(self, remark: Remark) -> Talk:
        phrasing, name = self.phrasing(self.talk_phrases.copy()), self.settings.device.name
        is_sure = self.agenda.clock_is_sure()
        helping = (self.agenda, self.helper, self.ask_helper, self.doses, self.people)
        return Talk(remark, self.agents, phrasing, self.now, name, self.history, self.background, is_sure, *helping)

    def event(self, kind: EventKind, turn: UserTurn, **details: object) -> Event:
        said = turn.utterance(self.now()) if turn.text else None
        return Event(at=self.now(), kind=kind, said=said, transcribed=turn.transcribed, sure=turn.sure, details=details)

    async def note(self, event: Event) -> None:
        """For what the patient is not told of."""
        with self.despite_the_disk():
            await self.events.keep(event)

    async def note_for_everyone(self, kind: EventKind, turn: UserTurn) -> None:
        """They asked for that, so it stands whatever they decide about a concern in the same words."""
        own = replace(turn, id=f"{turn.id}-{kind}", audience=EVERYONE) if turn.concerns else turn
        await self.events.keep(self.event(kind, own))

    async def load_state(self, name: str, parse: Callable[[str], Stored]) -> Stored | None:
        with self.despite_the_disk():
            if stored := await self.records.load_state(self.config.id, name):
                self._kept[name] = stored
                return next(iter(self.records.database.readable(parse, [(stored,)])), None)
        return None

    async def save_state(self, name: str, content: str) -> None:
        await self.records.save_state(self.config.id, name, content)

    async def forget(self, keys: Collection[str], *, spares_facts: bool = False) -> None:
        """Utterances, facts and events, from the records, the alerts, and every copy of either."""
        await self.save()
        gone = await self.privacy.forget(keys, spares_facts=spares_facts)
        self._unsaved = [each for each in self._unsaved if each[0].id not in gone]
        self.concerns.forget(gone)
        await self.knowledge.forget(gone)
        await self.calls.manager.forget(gone)
        for reload in self.after_forgetting:
            await reload()
        await self.renew_copies()

    async def renew_copies(self) -> None:
        """If that fails, it goes on trying. So it does with a refusal that could not be stored."""

        async def renew() -> None:
            if refused := await self.privacy.refused():
                await self.calls.manager.forget(await self.privacy.forget(refused))
            await self.privacy.renew()

        with self.despite_the_disk():
            return await renew()
        if not self._renewing or self._renewing.done():
            self._renewing = self.tasks.start("Forgetting", retry("Forgetting", renew, wait_seconds=_RETRY_SECONDS))
        return None

    async def refresh_knowledge(self) -> None:
        with self.despite_the_disk():
            await self.knowledge.refresh()

    async def recall_talk(self) -> None:
        with self.despite_the_disk():
            self.history = await self.log.last(EXCHANGES)

    @property
    def hushed(self) -> bool:
        return bool(self._hushed_until and self.now() < self._hushed_until)

    def hush(self, on: bool) -> None:
        tomorrow = datetime.combine(self.now().date() + timedelta(days=1), time(), self.now().tzinfo)
        self._hushed_until = max(tomorrow, self.now() + _LEAST_HUSH) if on else None

    def phrasing(self, used: Counter[str]) -> Phrasing:
        return Phrasing(self.pack, self.config.name, used, self.manner.style)

    def heard(
        self, text: str, mood: Mood, remark: Utterance | None, *, exploring: bool, interview_id: str | None = None
    ) -> None:
        """A `remark` is to be remembered. Only in memory, as the reply is waiting: `save` comes after that."""
        self.last_heard, self._turns = self.now(), self._turns + 1
        self._unsaved += [(remark, interview_id, () if interview_id else self.knowledge.about)] if remark else []
        self.manner.observe(mood, len(text.split()), exploring=exploring)

    def note_heard(self) -> None:
        self.last_heard = self.now()

    async def note_transcript(self, *, sure: bool) -> None:
        """Of an open answer. A caregiver is told once, when they begin to be often doubtful."""
        if self.intelligibility.note(sure=sure):
            await self.calls.manager.call(AlertKind.CONCERN, Severity.LOW, subject="speech", about="speech")
        await self.save()

    async def background(self, cue: str) -> Background:
        facts = []
        with self.despite_the_disk():
            facts = await self.facts.recall(cue)
        facts, notes = self.knowledge.fit(facts), self.knowledge.fit(await self.notes.recall(cue))
        return Background(self.manner.style, self.history, facts, notes, self.agenda.is_night)

    async def save(self) -> None:
        async with self._saving:
            with self.despite_the_disk():
                while self._unsaved:
                    await self.log.add_remark(*self._unsaved[0])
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
            _HUSH: self._hushed_until.isoformat() if self._hushed_until else "",
            _PLACES: self.playing.remembered.model_dump_json(),
            _PHRASES: json.dumps(self.talk_phrases),
            _HEARD: self.last_heard.isoformat(timespec="minutes") if self.last_heard else "",
        }

    async def _learn(self, *, at_leisure: bool) -> None:
        async with self._learning:
            remarks = await self.log.remarks()
            calls: list[AgentCall] = []
            await self.knowledge.refresh()
            for fact in await self.agents.memory_builder.distil(
                remarks, self.knowledge.who, calls, at_leisure=at_leisure
            ):
                await self.facts.keep(fact.text, fact.quote, fact.at, fact.interview_id, fact.utterance_id, fact.about)
            if calls:
                await self.log.add(None, Trace("", None, "remember", calls=calls), self.now())
            if remarks:
                await self.log.drop_remarks(remarks)
                await self.knowledge.refresh()


def _moment(stored: str) -> datetime:
    return datetime.fromisoformat(stored).astimezone(datetime.fromisoformat(stored).tzinfo)
