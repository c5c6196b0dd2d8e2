"""Home Assistant's commands, typed to a session of their own each, in this process and on one copy of the models."""

import asyncio
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from pathlib import Path
from typing import Any

import soundfile

from appliance.alerts.service import running_alerts
from appliance.app.daemon.config import Config
from appliance.app.daemon.loading import find_embedder, readers_on
from appliance.app.daemon.wiring import open_services
from appliance.card.media import survey_media
from appliance.card.settings import PatientConfig, Settings
from appliance.dialogue.agents.model_pool import ModelPool
from appliance.dialogue.conversation.playing import NowPlaying
from appliance.dialogue.reminding.book import OwnReminder
from appliance.dialogue.schedule.agenda import Agenda
from appliance.dialogue.session.text import TextChannel
from appliance.dialogue.skills.own_reminders import OwnReminders
from appliance.domain.sound import silence
from appliance.domain.turn import UserTurn
from appliance.language.packs.pack import Pack
from appliance.language.understanding.media_requests import USUAL_LEVEL
from appliance.safety.screening import Screening
from bench.understanding import LANGUAGES, lines_of, share

_NOW = datetime(2027, 3, 9, 10, tzinfo=UTC)
_START, _TIMER, _DECOY = "HassStartTimer", timedelta(minutes=47), timedelta(minutes=3, seconds=7)
_ALBUM, _PLACE, _NO_SUCH_TITLE = "Evening songs", (3, 30.0), "Does Not Exist"


@dataclass(frozen=True)
class Outcome:
    """What one line led to. `timers` has the time left on each, less than nothing while it is paused.

    `track` is the number of the one that plays, and the seconds into it.
    """

    slots: dict[str, Any]
    pack: Pack
    reply: str
    timers: list[timedelta]
    playing: NowPlaying
    track: tuple[int, float] | None

    @property
    def length(self) -> timedelta:
        return timedelta(**{unit: self.slots.get(unit, 0) for unit in ("hours", "minutes", "seconds")})

    def leaves(self, *own: timedelta) -> bool:
        """Of the timer that was meant. Any other must be as it was."""
        return sorted(self.timers) == sorted([*own, *_timers_before(self.slots)[:-1]])

    @property
    def meant(self) -> timedelta:
        return _timers_before(self.slots)[-1]


@dataclass(frozen=True)
class Check:
    """A command that `is_confirmed` gets a yes after it. One `on_timers` finds some running.

    One `on_media` finds an album in its third track, and playing unless it `is_held`.
    """

    passes: Callable[[Outcome], bool]
    on_timers: bool = False
    is_confirmed: bool = False
    on_media: bool = False
    is_held: bool = False


def _tells_what_is_left(got: Outcome) -> bool:
    opening = got.pack.talk.phrases["timer_listed"][0].partition("{")[0]
    return got.leaves(got.meant) and got.reply.startswith(opening) and f"{got.meant.seconds // 60}" in got.reply


def _turns_the_volume(got: Outcome) -> bool:
    step, change = got.slots["volume_step"], got.playing.remembered.volume - USUAL_LEVEL
    return got.track == _PLACE and {"up": change > 0, "down": change < 0}.get(step, 10 * change == step)


def _plays_the_title(got: Outcome) -> bool:
    if (title := got.slots["search_query"]) == _NO_SUCH_TITLE:
        return got.track == _PLACE and got.pack.talk.phrases["dont_have_that"][0].partition("{")[0] in got.reply
    return bool(got.playing.programme and got.playing.programme.title == title)


# By Home Assistant's intent.
CHECKS = {
    _START: Check(lambda got: got.timers == [got.length]),
    "HassTimerStatus": Check(_tells_what_is_left, on_timers=True),
    "HassCancelTimer": Check(lambda got: got.leaves(), on_timers=True, is_confirmed=True),
    "HassCancelAllTimers": Check(lambda got: not got.timers, on_timers=True, is_confirmed=True),
    "HassPauseTimer": Check(lambda got: got.leaves(-got.meant), on_timers=True),
    "HassIncreaseTimer": Check(lambda got: got.leaves(got.meant + got.length), on_timers=True),
    "HassDecreaseTimer": Check(lambda got: got.leaves(got.meant - got.length), on_timers=True),
    "HassGetCurrentTime": Check(lambda got: got.pack.calendar.spoken_time(_NOW.time()) in got.reply),
    "HassGetCurrentDate": Check(lambda got: got.pack.calendar.spoken_date(_NOW.date()) in got.reply),
    "HassMediaNext": Check(lambda got: got.track == (4, 0), on_media=True),
    "HassMediaPrevious": Check(lambda got: got.track in ((2, 0), (3, 0)), on_media=True),
    "HassMediaPause": Check(lambda got: not (got.track or got.playing.is_muted), on_media=True),
    "HassMediaUnpause": Check(lambda got: got.track == _PLACE, on_media=True, is_held=True),
    "HassMediaPlayerMute": Check(lambda got: got.playing.is_muted, on_media=True),
    "HassSetVolumeRelative": Check(_turns_the_volume, on_media=True),
    "HassMediaSearchAndPlay": Check(_plays_the_title, on_media=True),
}


def home_commands(speech: Path) -> Iterator[tuple[str, str]]:
    lines = lines_of(speech.parent / "text" / "home-commands.jsonl")
    results = list(zip(lines, asyncio.run(_passed(lines)), strict=True))
    timers = [(line, hit) for line, hit in results if line["intent"] == _START]
    others = [(line, hit) for line, hit in results if line["intent"] != _START]
    yield "Timers set rightly at once", share([hit for _, hit in timers])
    for language in LANGUAGES:
        yield f"  in {language}", share([hit for line, hit in timers if line["lang"] == language])
    yield "Other home commands understood", share([hit for _, hit in others])
    for intent in dict.fromkeys(line["intent"] for line, _ in others):
        yield f"  {intent}", share([hit for line, hit in others if line["intent"] == intent])


def _timers_before(slots: dict[str, Any]) -> list[timedelta]:
    """The last is the one that is meant. Where the line names it, another ends sooner."""
    return [_DECOY, timedelta(minutes=slots["start_minutes"])] if "start_minutes" in slots else [_TIMER]


def _card_with(card: Path, titles: set[str]) -> Path:
    for title in titles - {_NO_SUCH_TITLE}:
        (folder := card / "media" / title).mkdir(parents=True)
        for number in range(1, 6):
            soundfile.write(folder / f"{number}.flac", silence(60, 8000), 8000)
    return card


async def _passed(lines: list[Any]) -> list[bool]:
    with tempfile.TemporaryDirectory() as name:
        settings = {code: Settings(patient=PatientConfig(language=code)) for code in LANGUAGES}
        card = _card_with(Path(name, "card"), {line["slots"].get("search_query", _ALBUM) for line in lines})
        configs = [Config(card, Path(name, str(n)), settings[line["lang"]]) for n, line in enumerate(lines)]
        readers = readers_on(find_embedder(configs[0].model_store), [])

        @cache
        def models(language: str) -> ModelPool:
            return ModelPool(Config(None, Path(name), settings[language]).pack, readers)

        return [await _passes(line, config, models(line["lang"])) for line, config in zip(lines, configs, strict=True)]


async def _passes(line: Any, config: Config, models: ModelPool) -> bool:
    check, agenda = CHECKS[line["intent"]], partial(Agenda, clock_is_sure=lambda: True, zone=UTC)
    config.data.mkdir()
    async with running_alerts(config.settings, config.data, lambda: _NOW) as alerts:
        screening = Screening(alerts.manager, config.settings)
        async with open_services(
            config, alerts, screening, load_models=lambda _: models, now=lambda: _NOW, new_agenda=agenda
        ) as services:
            session = services.session
            book, channel = session.skill(OwnReminders).book, TextChannel(screening, session)
            lengths = _timers_before(line["slots"]) if check.on_timers else []
            await book.keep([OwnReminder(at=_NOW + each, length=each, is_timer=True) for each in lengths])
            playing = session.patient.playing
            if check.on_media:
                album = next(each for each in survey_media(config.card).programmes if each.title == _ALBUM)
                playing.has_loudspeaker = True
                playing.begin(album)
                playing.reach(album, album.files[_PLACE[0] - 1], _PLACE[1])
            if check.is_held:
                playing.hold()
            reply = (await channel.take(UserTurn(line["text"]))).reply
            if check.is_confirmed:
                await channel.take(UserTurn(config.pack.phrases["yes"][0]))
            timers = [-each.left if each.left else each.remaining(_NOW, UTC) for each in book.reminders]
            place = playing.programme and playing.place_in(playing.programme)
            track = (int(place[0].stem), place[1]) if place else None
            return check.passes(Outcome(line["slots"], config.pack, reply, timers, playing, track))
