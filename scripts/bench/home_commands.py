"""Home Assistant's commands, typed to a session of their own each, in this process and on one copy of the models."""

import asyncio
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from pathlib import Path
from typing import Any

from appliance.alerts.service import running_alerts
from appliance.app.daemon.config import Config
from appliance.app.daemon.loading import find_embedder, readers_on
from appliance.app.daemon.wiring import open_services
from appliance.card.settings import PatientConfig, Settings
from appliance.dialogue.agents.model_pool import ModelPool
from appliance.dialogue.reminding.book import OwnReminder
from appliance.dialogue.schedule.agenda import Agenda
from appliance.dialogue.session.text import TextChannel
from appliance.dialogue.skills.own_reminders import OwnReminders
from appliance.dialogue.skills.registry import intent_of
from appliance.domain.turn import UserTurn
from appliance.language.packs.pack import Pack
from appliance.safety.screening import Screening
from bench.understanding import LANGUAGES, lines_of, share

_NOW = datetime(2027, 3, 9, 10, tzinfo=UTC)
_START, _TIMER, _DECOY = "HassStartTimer", timedelta(minutes=47), timedelta(minutes=3, seconds=7)


@dataclass(frozen=True)
class Outcome:
    """What one line led to. `timers` has the time left on each, less than nothing while it is paused."""

    slots: dict[str, Any]
    pack: Pack
    intent: str | None
    reply: str
    timers: list[timedelta]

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
    """A command that `is_confirmed` gets a yes after it. One `on_timers` finds some running."""

    passes: Callable[[Outcome], bool]
    on_timers: bool = False
    is_confirmed: bool = False


def _tells_what_is_left(got: Outcome) -> bool:
    opening = got.pack.talk.phrases["timer_listed"][0].partition("{")[0]
    return got.leaves(got.meant) and got.reply.startswith(opening) and f"{got.meant.seconds // 60}" in got.reply


# By Home Assistant's intent. Lines of any other are not run.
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
}


def home_commands(speech: Path) -> Iterator[tuple[str, str]]:
    lines = [line for line in lines_of(speech.parent / "text" / "home-commands.jsonl") if line["intent"] in CHECKS]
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


async def _passed(lines: list[Any]) -> list[bool]:
    with tempfile.TemporaryDirectory() as name:
        settings = {code: Settings(patient=PatientConfig(language=code)) for code in LANGUAGES}
        configs = [Config(None, Path(name, str(n)), settings[line["lang"]]) for n, line in enumerate(lines)]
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
            reply = (await channel.take(UserTurn(line["text"]))).reply
            if check.is_confirmed:
                await channel.take(UserTurn(config.pack.phrases["yes"][0]))
            timers = [-each.left if each.left else each.remaining(_NOW, UTC) for each in book.reminders]
            intent = await intent_of(line["text"], session.patient.agents)
            return check.passes(Outcome(line["slots"], config.pack, intent, reply, timers))
