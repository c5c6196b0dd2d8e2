"""Looking after the records: a check at every start, and each day a backup and the retention limits."""

import asyncio
import logging
import signal
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from pathlib import Path

from appliance.alerts.service import Alerts
from appliance.app.daemon.watchdog import is_supervised
from appliance.card.upkeep import Storage
from appliance.domain.alert import Fault, Severity
from appliance.domain.clock import JumpDetector, is_confirmed
from appliance.domain.errors import BedsideError
from appliance.records.store import backups
from appliance.records.store.database import DamagedError
from appliance.records.store.folder import RECOVERED
from appliance.records.store.retention import believed_date, prune

log = logging.getLogger(__name__)

# Years of records take longer than this to check. Hearing does not wait for the rest.
_CHECK_AT_START_SECONDS = 0.3
_ROUND_SECONDS = 3600.0
_DAMAGE_ALERT_SECONDS = 24 * 3600.0


class Housekeeping:
    def __init__(
        self,
        data: Path,
        limits: Storage,
        alerts: Alerts,
        now: Callable[[], datetime],
        clock_is_sure: Callable[[], bool] = is_confirmed,
    ) -> None:
        self._clock, self._clock_is_sure = JumpDetector(now), clock_is_sure
        self._data, self._limits, self._alerts, self._now = data, limits, alerts, now
        self._suspect = data / "records-suspect"
        self._checked = False

    async def check_at_start(self) -> backups.Recovery | None:
        """Before the records are opened."""
        recovery = await asyncio.to_thread(self._check)
        if recovery:
            log.error("%s", recovery)
            await self._alerts.health.raise_fault(Fault.RECORDS, Severity.LOW)
        return recovery

    async def run(self) -> None:
        tidied = None
        while True:
            try:
                is_sure = self._clock.seconds_since_jump() > _ROUND_SECONDS / 2 and self._clock_is_sure()
                if tidied != (today := self._now().date(), is_sure):
                    await self._tidy(today if is_sure else None)
                    tidied = (today, is_sure)
                if await asyncio.to_thread(backups.is_due, self._data, today):
                    await asyncio.to_thread(backups.back_up, self._data, today, self._limits.backups)
            except DamagedError as error:
                return await self._have_restored(error)
            except BedsideError as error:
                log.error("%s", error)
            if self._clock.seconds_running() >= _DAMAGE_ALERT_SECONDS:
                await self._alerts.health.resolve(Fault.RECORDS)
            await asyncio.sleep(_ROUND_SECONDS)

    def _check(self) -> backups.Recovery | None:
        suspect = self._suspect.exists()
        needed = backups.need_recovery(self._data, *([] if suspect else [_CHECK_AT_START_SECONDS]))
        self._checked = needed is not None
        if needed:
            with suppress(OSError):
                (self._data / RECOVERED).touch()
        recovery = backups.recover(self._data) if needed else None
        if suspect:
            self._suspect.unlink()
        return recovery

    async def _tidy(self, confirmed: date | None) -> None:
        if not self._checked and (await asyncio.to_thread(backups.need_recovery, self._data)) is True:
            raise DamagedError(f"The records in {self._data} are damaged", "Run `bedside restore`")
        self._checked = True
        today = await asyncio.to_thread(believed_date, self._data, confirmed) if confirmed else None
        if today:
            await self._alerts.store.prune(datetime.combine(today - timedelta(self._limits.history_days), time()))
        if deleted := await asyncio.to_thread(prune, self._data, self._limits, today):
            log.info("Deleted %d rows that were past their retention limits", deleted)

    async def _have_restored(self, error: DamagedError) -> None:
        """The records are open now, so it takes a restart. If the last start could not do it, another will not."""
        log.error("%s", error)
        await self._alerts.health.raise_fault(Fault.RECORDS, Severity.LOW)
        if self._suspect.exists() or not await asyncio.to_thread(backups.need_recovery, self._data):
            return
        self._suspect.touch()
        if is_supervised():
            active_alerts = self._alerts.manager.active_alerts
            await self._alerts.manager.until(
                lambda: not any(c.alert.open and c.alert.severity is Severity.EMERGENCY for c in active_alerts.values())
            )
            log.warning("Restarting, to restore the records from a backup")
            signal.raise_signal(signal.SIGTERM)
