"""Runs simulated patients against a site or a running device, and prints a line for each check."""

import contextlib
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from appliance.alerts.guest_store import GuestAlertStore
from appliance.alerts.manager import AlertManager
from appliance.alerts.service import running_alerts
from appliance.app.daemon.config import Config
from appliance.app.daemon.loading import load_model_pool, readers_on
from appliance.app.daemon.wiring import open_services
from appliance.app.simulation import dry_run
from appliance.app.simulation.checks import Check, checks_of, coherence, hold
from appliance.app.simulation.personas import Actor, Persona
from appliance.app.simulation.transports import InProcess, Transport, over_http
from appliance.card.spelling import suggestion
from appliance.dialogue.agents.model_pool import ModelPool
from appliance.dialogue.session.services import Services
from appliance.dialogue.session.session import Session
from appliance.domain.clock import local_now
from appliance.domain.errors import BedsideError
from appliance.domain.writing import replace_file
from appliance.records.memory.notes import Notes
from appliance.records.store.folder import prepare
from appliance.safety.screening import Screening


def personas_named(name: str | None) -> list[Persona]:
    if name is None:
        return list(Persona)
    try:
        return [Persona(re.sub(r"[\s_]+", "-", name.strip().lower()))]
    except ValueError:
        raise BedsideError(f"There is no persona {name!r}", suggestion(name.lower(), list(map(str, Persona)))) from None


@dataclass
class Simulation:
    config: Config
    form_id: str
    turns: int | None
    fake: bool
    llm: bool
    judge: bool
    _rows: list[str] = field(default_factory=list)

    async def in_process(self, personas: list[Persona]) -> None:
        config, form = self.config, self.config.form(self.form_id)
        async with self._services(with_models=not self.fake) as services:

            async def newcomer() -> Session:
                """Their alerts are only notices in the records, so a device on this folder never sends one."""
                store = GuestAlertStore(services.records.database, config.settings.patient.id)
                screening = Screening(AlertManager(store, [], None, local_now), config.settings)
                services.tasks.start("A simulated patient's alerts", screening.manager.run())
                agents, notes = services.session.patient.agents, Notes((), config.pack, None)
                screening.use(agents.reader)
                return await services.open_session(config.settings, screening, agents, notes, services.reports)

            for persona in personas:
                await self._try(persona, InProcess(await newcomer(), form), services.model_pool)
            if self.fake:
                session = await newcomer()
                self._show("frame", await dry_run.frame_checks(InProcess(session, form), config.pack))
                self._show("memory", await dry_run.memory_checks(session.patient))
        self._conclude()

    async def over_http(self, url: str, token: str | None, personas: list[Persona]) -> None:
        async with (
            over_http(url, token, self.form_id, self.config.pack) as transport,
            self._services(with_models=self.llm or self.judge) as services,
        ):
            for persona in personas:
                await self._try(persona, transport, services.model_pool)
        self._conclude()

    @contextlib.asynccontextmanager
    async def _services(self, *, with_models: bool) -> AsyncIterator[Services]:
        config, load = (
            self.config,
            load_model_pool if with_models else lambda _: ModelPool(self.config.pack, readers_on(None, ())),
        )
        prepare(config.data)
        async with (
            running_alerts(config.settings, config.data, local_now, restore=False) as alerts,
            open_services(config, alerts, Screening(alerts.manager, config.settings), load_models=load) as services,
        ):
            await services.model_pool.started()
            if (self.llm or self.judge) and not services.model_pool.llm(config.pack):
                raise BedsideError("There is no LLM to play the patient or to judge", "Run `bedside models`")
            yield services

    async def _try(self, persona: Persona, transport: Transport, model_pool: ModelPool) -> None:
        pack = self.config.pack
        llm = model_pool.llm(pack)
        run = await hold(transport, Actor(persona, pack, llm if self.llm else None), self.turns)
        self._write(f"{persona}.txt", run.transcript())
        self._show(persona, checks_of(run, pack) + ([await coherence(run, pack, llm)] if self.judge and llm else []))

    def _show(self, subject: str, checks: list[Check]) -> None:
        for check in checks:
            row = f"{'FAIL' if check.faults else 'PASS'}  {subject:<20}{check.name:<16}{'; '.join(check.faults[:3])}"
            self._rows.append(row.rstrip())
            print(self._rows[-1], flush=True)

    def _conclude(self) -> None:
        self._write("results.txt", "\n".join([*self._rows, ""]))
        print(f"\nThe transcripts are in {self.config.data / 'simulation'}")
        if failures := sum(row.startswith("FAIL") for row in self._rows):
            raise BedsideError(f"{failures} of {len(self._rows)} checks failed", "Read the transcripts")

    def _write(self, name: str, text: str) -> None:
        folder = self.config.data / "simulation"
        try:
            folder.mkdir(exist_ok=True)
            replace_file(folder / name, text.encode())
        except OSError as error:
            raise BedsideError(f"Cannot write to {folder}: {error.strerror}", "Give another --data") from error
