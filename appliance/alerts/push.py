"""One caregiver's one push URL: its deadline, its pauses after a refusal, and the services that Apprise speaks to."""

import asyncio
import logging
import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future

from apprise import Apprise, AppriseAsset, NotifyFormat, NotifyType

from appliance.alerts.push_content import PushContent
from appliance.domain.alert import Alert, AlertState, Severity
from appliance.domain.errors import BedsideError

log = logging.getLogger(__name__)
# Its messages quote the URL, which is a secret. Ours name the caregiver instead.
logging.getLogger("apprise").propagate = False

SEND_SECONDS = 15.0
_MOST_HUNG_SENDS = 32


class PushError(Exception):
    """The two pauses say how long to leave the server alone."""

    def __init__(self, problem: str, pause_seconds: float = 0, emergency_pause_seconds: float = 0) -> None:
        super().__init__(problem)
        self.pause_seconds, self.emergency_pause_seconds = pause_seconds, emergency_pause_seconds


def refusal(status: int) -> PushError:
    if status == 429:
        return PushError("the server answered 429, too many requests at once", 60, 10)
    if 300 <= status < 400:
        return PushError(f"the server answered {status}, a redirect, as to a login page. Give the final address")
    cure = ", so check its user name, password or token" if status in (401, 403) else ""
    return PushError(f"the server answered {status}{cure}")


class UrlPush(ABC):
    """`problem` is why the last send failed, if it did."""

    def __init__(self, url: str, caregiver: str, compose: Callable[[Alert], PushContent]) -> None:
        self.label = f"{caregiver}'s push URL ({url.partition(':')[0][:12]}:…)"
        self.problem = ""
        self._url, self._compose = url.strip(), compose
        self._not_before = self._emergency_not_before = 0.0
        service = Apprise.instantiate(self._url)
        if service is None or (is_ntfy(self._url) and not getattr(service, "topics", None)):
            raise BedsideError(f"{self.label} is not one that Apprise knows", "Correct it as docs/alerts.md shows")

    async def send(self, alert: Alert) -> bool:
        """The refusal of a lesser push never holds an emergency back."""
        clock = asyncio.get_running_loop().time
        emergency = alert.severity is Severity.EMERGENCY and alert.state is AlertState.RAISED
        if clock() < (self._emergency_not_before if emergency else self._not_before):
            return False
        try:
            async with asyncio.timeout(SEND_SECONDS):
                await self._post(alert)
        except TimeoutError:
            self._report(f"the server had not finished its answer after {SEND_SECONDS:g} s")
        except PushError as error:
            self._not_before = clock() + error.pause_seconds
            if emergency:
                self._emergency_not_before = clock() + error.emergency_pause_seconds
            self._report(str(error))
        else:
            self.problem, self._not_before = "", 0.0
        return not self.problem

    @abstractmethod
    async def _post(self, alert: Alert) -> None:
        """Raises PushError."""

    def _report(self, problem: str) -> None:
        if problem != self.problem:
            log.warning("Could not send to %s: %s.", self.label, problem)
        self.problem = problem


class ApprisePush(UrlPush):
    """Apprise blocks and cannot be stopped. Each send has a thread that neither a later send nor an exit waits for."""

    def __init__(self, url: str, caregiver: str, compose: Callable[[Alert], PushContent]) -> None:
        super().__init__(url, caregiver, compose)
        self._threads: list[threading.Thread] = []

    async def _post(self, alert: Alert) -> None:
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        if len(self._threads) >= _MOST_HUNG_SENDS // (1 if alert.severity is Severity.EMERGENCY else 2):
            raise PushError("the server never finishes its answers")
        outcome: Future[None] = Future()
        outcome.set_running_or_notify_cancel()

        def send() -> None:
            try:
                self._notify(alert)
                outcome.set_result(None)
            except Exception as error:
                outcome.set_exception(error)

        self._threads.append(threading.Thread(target=send, name="push", daemon=True))
        self._threads[-1].start()
        await asyncio.wrap_future(outcome)

    def _notify(self, alert: Alert) -> None:
        # With a time limit of its own, Apprise would use a shared pool, which hung sends would fill.
        apprise = Apprise(self._url, asset=AppriseAsset(async_mode=False, http_redirects=False, service_timeout=0))
        warnings: list[str] = []
        content = self._compose(alert)
        with apprise.notify(
            f"{content.text}\n{content.link}".strip(),
            content.title,
            NotifyType.WARNING if alert.state is AlertState.RAISED else NotifyType.INFO,
            body_format=NotifyFormat.TEXT,
            log_callback=lambda entry, _: warnings.append(entry.message),
            log_level=logging.WARNING,
        ) as result:
            if result:
                return
        if status := re.search(r"error=(\d{3})", "\n".join(warnings)):  # Apprise's result does not hold it.
            raise refusal(int(status[1]))
        raise PushError("the server could not be reached, or its certificate is not trusted")


def is_ntfy(url: str) -> bool:
    return bool(re.match(r"\s*(ntfys?://|https?://ntfy\.sh\b)", url, re.IGNORECASE))
