"""Copies each alert to the timeline. The alerts' own store is kept apart, so that the records can never hold one up."""

from collections.abc import Iterable

from appliance.alerts.manager import AlertManager
from appliance.domain.alert import Alert, AlertKind
from appliance.domain.utterance import Utterance
from appliance.records.store.events import Event, EventKind, EventLog

_HAVE_OWN_EVENTS = (AlertKind.CONCERN, AlertKind.MESSAGE)
_NOT_ABOUT_THE_PATIENT = (AlertKind.WELL, AlertKind.DIGEST, AlertKind.TEST)


async def keep_alerts(alerts: Iterable[Alert], events: EventLog) -> None:
    for alert in alerts:
        if alert.public and alert.kind not in _NOT_ABOUT_THE_PATIENT:
            # A concern or a message has an event of its own. A flag's words are more than what was said.
            id_, words = alert.utterance_id, None if alert.kind in _HAVE_OWN_EVENTS else alert.words
            said = Utterance(id_, alert.raised_at, words) if id_ and words else None
            details = alert.model_dump(mode="json", exclude={"delivery", "heard"})
            details["words"] = None if said and alert.kind is not AlertKind.ANSWER else words
            await events.keep(Event(key=alert.id, at=alert.raised_at, kind=EventKind.ALERT, said=said, details=details))


async def follow_alerts(manager: AlertManager, events: EventLog) -> None:
    """Until cancelled."""
    kept: dict[str, object] = {}

    def current() -> dict[str, object]:
        alerts = (active.alert for active in manager.active_alerts.values())
        return {each.id: (each.state, each.severity, each.round, each.words, each.by, each.about) for each in alerts}

    while True:
        now = current()
        await keep_alerts([manager.active_alerts[id_].alert for id_ in now if now[id_] != kept.get(id_)], events)
        kept = now
        await manager.until(lambda: current() != kept)  # noqa: B023
