"""How many pushes may go out. ntfy.sh takes 250 a day from one address, and then refuses emergencies too.

The less a push matters, the sooner it is held back, so that there is always room for one that matters more.
"""

import logging
from collections.abc import Callable
from datetime import datetime, timedelta

from appliance.alerts.channels import Push
from appliance.alerts.history import History
from appliance.domain.alert import IN_EMERGENCY, Alert, AlertState, Severity
from appliance.domain.tasks import contained

log = logging.getLogger(__name__)

_DAY, _HOUR = timedelta(days=1), timedelta(hours=1)
# Each is held back once this many pushes of any kind have gone out in 24 hours.
_ROUTINE_REPEAT = 60
_FAULT_CLEARED = 80  # Below the next, so that the last word on a fault that comes and goes is never "Resolved".
_FAULT = 100
_ROUTINE = 140
_EMERGENCY_REPEAT = 200


class PushQuota:
    def __init__(self, history: History, now: Callable[[], datetime]) -> None:
        self._history, self._now = history, now
        self._warned_at: datetime | None = None
        self._hourly_repeat_at: datetime | None = None

    def allows(self, alert: Alert, *, repeat: bool = False) -> bool:
        now = self._now()
        sent = self._history.pushes_within(_DAY, now)
        if alert.severity is Severity.EMERGENCY:
            allowed = not repeat or sent < _EMERGENCY_REPEAT or self._take_hourly_repeat(now)
        elif alert.about == IN_EMERGENCY:
            allowed = sent < _EMERGENCY_REPEAT
        elif repeat:
            allowed = sent < _ROUTINE_REPEAT
        elif alert.fault:
            allowed = sent < (_FAULT if alert.state is AlertState.RAISED else _FAULT_CLEARED)
        else:
            allowed = sent < _ROUTINE
        if not allowed and _an_hour_since(self._warned_at, now):
            log.warning("%d pushes went out in 24 hours. Some are held back, to leave room for an emergency.", sent)
            self._warned_at = now
        return allowed

    async def send(self, push: Push, alert: Alert) -> bool:
        """Whether it was allowed and delivered."""
        with contained("A push"):
            if self.allows(alert) and await push.send(alert.model_copy(deep=True)):
                self._history.note_push(self._now())
                return True
        return False

    def _take_hourly_repeat(self, now: datetime) -> bool:
        """An emergency never falls silent. Of several that are due at once, only one gets this."""
        if free := _an_hour_since(self._hourly_repeat_at, now) and not self._history.pushes_within(_HOUR, now):
            self._hourly_repeat_at = now
        return free


def _an_hour_since(then: datetime | None, now: datetime) -> bool:
    return then is None or abs(now - then) >= _HOUR
