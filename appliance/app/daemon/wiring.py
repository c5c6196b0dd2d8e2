"""Opens the text models and the records, and gives the card's patient a session."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from datetime import datetime
from functools import partial

from appliance.alerts.service import Alerts
from appliance.app.daemon.config import Config
from appliance.app.daemon.loading import load_model_pool
from appliance.card.settings import Settings
from appliance.dialogue.agents.model_pool import ModelPool
from appliance.dialogue.conversation.forms import Forms
from appliance.dialogue.schedule.agenda import Agenda
from appliance.dialogue.session.services import Services
from appliance.domain.alert import AlertKind, Fault, Severity
from appliance.domain.clock import local_now
from appliance.domain.errors import BedsideError
from appliance.domain.tasks import background_tasks
from appliance.records.memory.notes import Notes
from appliance.records.reports.copies import ReportFolders
from appliance.records.store.records import Records
from appliance.safety.screening import Screening
from appliance.sound.speaker.tracker import SpeakerTracker


@contextlib.asynccontextmanager
async def open_services(
    config: Config,
    alerts: Alerts,
    screening: Screening,
    speakers: SpeakerTracker | None = None,
    *,
    load_models: Callable[[Config], ModelPool] = load_model_pool,
    now: Callable[[], datetime] = local_now,
    new_agenda: Callable[[Settings, Records, Callable[[], datetime]], Agenda] = Agenda,
) -> AsyncIterator[Services]:
    """`screening` judges by rules alone until this gives it the classifier. The LLM loads last, in the background."""
    async with contextlib.AsyncExitStack() as stack:
        model_pool = await asyncio.to_thread(load_models, config)
        stack.push_async_callback(model_pool.aclose)
        agents = await model_pool.agents(config.pack)
        family_notes = config.family_notes().notes
        screening.use(agents.reader, family_notes)
        storage: Records | BedsideError
        try:
            if not config.patient_known:
                raise BedsideError("The device does not know who its patient is", "Mend bedside.toml")
            storage = stack.enter_context(contextlib.closing(await asyncio.to_thread(Records, config.data)))
        except BedsideError as error:
            storage = error
        tasks = await stack.enter_async_context(background_tasks())
        forms, reports = (
            Forms(config.card, config.settings.instruments),
            ReportFolders(config.exports, config.report_copies, config.settings.patient),
        )
        services = Services(config.settings, alerts, model_pool, forms, reports, storage, tasks, stack, now, new_agenda)
        if not services.fault:
            services.records.database.on_unreadable = partial(_report_damage, alerts, asyncio.get_running_loop())
            notes = Notes(family_notes, config.pack, model_pool.embedder)
            await services.open_session(config.settings, screening, agents, notes, reports, speakers)
        tasks.start("The LLM", model_pool.run_llm(agents))
        yield services


def _report_damage(alerts: Alerts, loop: asyncio.AbstractEventLoop) -> None:
    loop.call_soon_threadsafe(partial(alerts.manager.call_nowait, AlertKind.DEVICE, Severity.LOW, fault=Fault.RECORDS))
