"""The alerts of a patient who is not at this bedside. They are kept with that patient's records, and page nobody."""

import logging
from collections.abc import Collection, Sequence

from appliance.alerts.history import History
from appliance.domain.alert import Alert
from appliance.domain.errors import BedsideError
from appliance.records.store.database import Database
from appliance.records.store.queries import rows

log = logging.getLogger(__name__)


class GuestAlertStore:
    """No push goes out for a guest, so their `history` need not be stored."""

    def __init__(self, database: Database, patient_id: str) -> None:
        self.history = History()
        self.failing = self.damaged = False
        self._database, self._patient = database, patient_id

    async def pending(self) -> list[Alert]:
        return [alert for alert in await self._all() if alert.open]

    async def about(self, subject: str) -> list[Alert]:
        return [alert for alert in await self._all() if alert.subject == subject]

    async def save(self, alerts: Sequence[tuple[Alert, bool]]) -> bool:
        values = [(alert.id, self._patient, alert.model_dump_json(exclude={"heard"})) for alert, _ in alerts]
        try:
            await self._database.run(lambda db: db.executemany("REPLACE INTO notices VALUES (?, ?, ?)", values).get)
        except BedsideError as error:
            log.error("%s The alert is on the care page, but would not outlast a restart.", error)
            return False
        return True

    async def forget(self, utterance_ids: Collection[str]) -> None:
        """They are in the records, which forget for themselves."""

    async def _all(self) -> list[Alert]:
        found = await rows(self._database, "SELECT content FROM notices WHERE patient_id = ?", self._patient)
        return self._database.readable(Alert.model_validate_json, found)


async def guests_with_alerts(database: Database) -> list[str]:
    return [id_ for (id_,) in await rows(database, "SELECT DISTINCT patient_id FROM notices")]
