"""Ways to tell of a dose or ask about one, each typed to a new session with the real classifiers and no LLM.

The card has Sinemet at 7, 11, 15 and 19, and paracetamol as needed. The dose of 7:00 is on record as taken at 7:20.
A line gives the time of day, and either the doses that must be stored or the time that the answer must name.
"""

import asyncio
import json
import tempfile
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, time
from functools import partial
from pathlib import Path
from typing import Any

from appliance.alerts.service import running_alerts
from appliance.app.daemon.config import Config
from appliance.app.daemon.loading import find_embedder, readers_on
from appliance.app.daemon.wiring import open_services
from appliance.card.settings import Settings
from appliance.dialogue.agents.model_pool import ModelPool
from appliance.dialogue.schedule.agenda import Agenda
from appliance.dialogue.session.text import TextChannel
from appliance.domain.medicine import Dose
from appliance.domain.turn import UserTurn
from appliance.language.packs.pack import Pack
from appliance.language.understanding.reader import Reader
from appliance.models.catalogue.entries import load_catalogue
from appliance.models.catalogue.model_store import ModelStore
from appliance.safety.screening import Screening

LINES = Path(__file__).with_name("fresh") / "doses.jsonl"

_MEDICINES = [
    {"name": "Sinemet", "strength": "25/100 mg", "amount": "1", "at": ["7am", "11am", "3pm", "7pm"]},
    {"name": "Paracetamol", "as_needed": True},
]


def doses() -> Iterator[tuple[str, str]]:
    readers = readers_on(find_embedder(ModelStore(load_catalogue().choices("compact", "en"))), ["Anna"])
    lines = [json.loads(line) for line in LINES.read_text("utf-8").splitlines()]
    judged = [(line, *asyncio.run(_judged(line, readers))) for line in lines]
    yield "Doses told or asked about, right at once", f"{sum(right for _, right, _, _ in judged)} of {len(lines)}"
    yield "  that stored a wrong time", str(sum(wrong for _, _, wrong, _ in judged))
    yield from ((f"  {line['text']}", reply) for line, right, _, reply in judged if not right)


async def _judged(line: dict[str, Any], readers: Callable[[Pack], Reader]) -> tuple[bool, bool, str]:
    """Whether it was right, whether it stored a wrong time, and the reply."""
    card = {"patient": {"language": line["lang"]}, "caregivers": [{"name": "Anna"}], "medicines": _MEDICINES}
    now = partial(_today_at, line["at"])
    with tempfile.TemporaryDirectory() as name:
        config = Config(None, Path(name), Settings.model_validate(card))
        pool, agenda = ModelPool(config.pack, readers), partial(Agenda, clock_is_sure=lambda: True, zone=UTC)
        async with running_alerts(config.settings, config.data, now) as alerts:
            screening = Screening(alerts.manager, config.settings)
            async with open_services(
                config, alerts, screening, load_models=lambda _: pool, now=now, new_agenda=agenda
            ) as services:
                record, taken = services.session.patient.doses, _today_at("07:20")
                first = Dose(medicine="Sinemet", due_at=_today_at("07:00"), taken_at=taken, told_at=taken)
                await record.keep([first])
                reply = (await TextChannel(screening, services.session).take(UserTurn(line["text"]))).reply
                told = [
                    dose for dose in await record.told() if dose.is_taken and dose.model_dump() != first.model_dump()
                ]
                is_calm = not alerts.manager.active_alerts
    stored, wanted = (
        [[dose.medicine, _clock(dose.due_at), _clock(dose.taken_at)] for dose in told],
        line.get("doses", []),
    )
    is_wrong = any(taken_at and taken_at not in [each[2] for each in wanted] for _, _, taken_at in stored)
    if "names" in line:
        is_said = config.pack.calendar.spoken_time(time.fromisoformat(line["names"])) in reply
        is_said &= "offers" not in line or "Anna" in reply
    else:  # It asks when, if and only if the words gave no time.
        is_said = reply.endswith("?") == any(taken_at is None for _, _, taken_at in wanted)
    return is_calm and is_said and stored == wanted, is_wrong, reply


def _today_at(clock: str) -> datetime:
    return datetime.combine(date(2027, 3, 9), time.fromisoformat(clock), UTC)


def _clock(at: datetime | None) -> str | None:
    return f"{at:%H:%M}" if at else None
