"""Whole conversations, typed to a device with the real classifiers and no LLM.

Each patient has a card, notes and some days of talk, which begin at 10:00 on Monday 8 March 2027. In the talk, `+2`
lets two days pass, and `@03:10` waits until that time. What follows `=>` in a line is not typed. Unless the patient
`answers` the device's own questions in the talk, whatever it insists on asking gets a no.
"""

import json
import tempfile
import tomllib
from collections.abc import AsyncIterator, Callable
from datetime import UTC, datetime, time, timedelta
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from appliance.alerts.service import running_alerts
from appliance.app.daemon.config import Config
from appliance.app.daemon.loading import find_embedder, find_reranker, readers_on
from appliance.app.daemon.wiring import open_services
from appliance.card.settings import Settings
from appliance.dialogue.agents.model_pool import ModelPool
from appliance.dialogue.conversation.ask import Stakes
from appliance.dialogue.schedule.agenda import Agenda
from appliance.dialogue.session.session import Session
from appliance.dialogue.session.text import TextChannel
from appliance.domain.alert import AlertState
from appliance.domain.form import Kind
from appliance.domain.turn import UserTurn
from appliance.language.packs.pack import Pack
from appliance.safety.screening import Screening
from bench.clips import compact_models

_START = datetime(2027, 3, 8, 10, tzinfo=UTC)
_MOST_REFUSALS = 3


class Typed(NamedTuple):
    """`route` and `kind` are empty if the turn left no trace. `alerts` are those that it raised."""

    pack: Pack
    at: datetime
    said: str
    wanted: str
    reply: str
    route: str
    kind: str
    alerts: list[str]


async def typed(written: str) -> list[Typed]:
    embedder = find_embedder(compact_models())

    def models(config: Config) -> ModelPool:
        readers, reranker = readers_on(embedder, config.helpers), partial(find_reranker, compact_models())
        return ModelPool(config.pack, readers, embedder=embedder, load_reranker=reranker)

    return [turn for patient in tomllib.loads(written)["patients"] async for turn in _talk_of(patient, models)]


async def _talk_of(patient: dict[str, Any], models: Callable[[Config], ModelPool]) -> AsyncIterator[Typed]:
    caregivers = [{"name": name, "relation": relation} for name, relation in patient["caregivers"].items()]
    card = {"patient": {key: patient[key] for key in ("name", "language")}, "caregivers": caregivers}
    settings, clock = Settings.model_validate(card | {"schedule": patient.get("schedule", [])}), [_START]
    with tempfile.TemporaryDirectory() as name:
        config = Config(Path(name), Path(name) / "data", settings)
        config.data.mkdir()
        (Path(name) / "persona.json").write_text(json.dumps(patient["notes"]))
        async with running_alerts(settings, config.data, lambda: clock[0]) as alerts:
            screening = Screening(alerts.manager, settings)
            agenda = partial(Agenda, clock_is_sure=lambda: True, zone=UTC)
            async with open_services(
                config, alerts, screening, load_models=models, now=lambda: clock[0], new_agenda=agenda
            ) as services:
                channel, seen = TextChannel(screening, services.session), set[str]()
                for line in filter(None, map(str.strip, patient["talk"].splitlines())):
                    clock[0] = _after(line, clock[0])
                    if line.startswith(("+", "@")):
                        await _let_time_pass(services.session)
                        continue
                    said, _, wanted = map(str.strip, line.partition("=>"))
                    reply = (await channel.take(UserTurn(said))).reply
                    traces = await services.session.patient.log.traces(1)
                    trace = next((each for each in traces if each["heard"] and each["heard"][-12:] in said), {})
                    raised = [each for key, each in alerts.manager.active_alerts.items() if key not in seen]
                    kind = (trace.get("reading") or {}).get("kind", "")
                    names = [f"{each.alert.kind} {each.alert.about or ''}".strip() for each in raised]
                    yield Typed(config.pack, clock[0], said, wanted, reply, trace.get("route", ""), kind, names)
                    for _ in range(0 if patient.get("answers") else _MOST_REFUSALS):
                        if channel.announcer.question or _insists(services.session):
                            await channel.take(UserTurn(config.pack.phrases["no"][0]))
                    seen |= set(alerts.manager.active_alerts)
                    if channel.announcer.question:
                        continue
                    for active in list(screening.calls.open.values()):  # Or all the rest would be said in an emergency.
                        await alerts.manager.close(active, AlertState.RESOLVED)
                    await channel.news()


def _insists(session: Session) -> bool:
    """On a yes or a no. An open question gets the next line."""
    asks = [each.ask for each in session.asks.scripts if each.ask]
    return any(each.stakes is not Stakes.LOW and each.expects is not Kind.OPEN for each in asks)


async def _let_time_pass(session: Session) -> None:
    """Questions lapse by the event loop's clock, which this does not move. What is said then, nobody hears."""
    await session.write(session.asks.lapse_all)
    session.asks.take_unsaid()


def _after(line: str, now: datetime) -> datetime:
    if line.startswith("@"):
        then = datetime.combine(now.date(), time.fromisoformat(line[1:]), UTC)
        return then if then > now else then + timedelta(1)
    return now + (timedelta(int(line)) if line.startswith("+") else timedelta(seconds=20))
