"""Patients who write or send recordings from elsewhere. Their alerts are shown on the care page, and page nobody."""

import asyncio

from appliance.alerts.guest_store import GuestAlertStore, guests_with_alerts
from appliance.alerts.manager import AlertManager
from appliance.card.settings import PatientConfig, Settings
from appliance.dialogue.session.services import Services
from appliance.dialogue.session.session import Session
from appliance.language.packs.pack import load_pack
from appliance.records.memory.notes import Notes
from appliance.records.reports.copies import ReportFolders
from appliance.safety.screening import Screening


class Guests:
    """`managers` holds the alerts of everyone but the patient at the bedside, by patient id."""

    def __init__(self, services: Services) -> None:
        self.managers: dict[str, AlertManager] = {}
        self._services, self._opening = services, asyncio.Lock()

    async def restore(self) -> None:
        if not self._services.fault:
            for patient_id in await guests_with_alerts(self._services.records.database):
                await self._manager(patient_id)

    async def session(self, patient: PatientConfig) -> Session:
        services = self._services
        if patient.id == services.settings.patient.id:
            return services.session
        async with self._opening:
            if known := services.sessions.get((patient.id, patient.language)):
                return known
            settings, pack = Settings(patient=patient, device=services.settings.device), load_pack(patient.language)
            screening = Screening(await self._manager(patient.id), settings)
            agents = await services.model_pool.guest_agents(pack)
            screening.use(agents.reader)
            reports = ReportFolders(services.reports.exports)
            return await services.open_session(settings, screening, agents, Notes((), pack, None), reports)

    async def _manager(self, patient_id: str) -> AlertManager:
        if patient_id not in self.managers:
            services = self._services
            store, share = GuestAlertStore(services.records.database, patient_id), services.settings.alerts.share_words
            self.managers[patient_id] = manager = AlertManager(store, [], None, services.now, share_words=share)
            await manager.restore()
            services.tasks.start("A guest's alerts", manager.run())
        return self.managers[patient_id]
