"""Open alerts: seeing and answering them, and a patient's own call from the page."""

import asyncio
import hashlib
import json
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request
from pydantic import BaseModel

from appliance.alerts.active import ActiveAlert
from appliance.alerts.channels import Acknowledgement
from appliance.alerts.manager import AlertManager
from appliance.domain.alert import AlertKind, AlertState, Severity
from appliance.language.packs.pack import load_pack
from appliance.language.packs.push_text import matter_of
from appliance.web.access import Anyone, Caller, Caregiver, Patient
from appliance.web.dependencies import Backend, BackendDep
from appliance.web.people import Language, Name

router = APIRouter(tags=["Care"])

_LOOK_SECONDS = 0.25
_LOOKS = 80
_CALLS = (AlertKind.HELP, AlertKind.REQUEST)


class Signed(BaseModel):
    """A token's own name is used if it has one. `round` is the one that was seen, so that a stale tap does nothing."""

    by: Name | None = None
    round: int | None = None


class HelpCame(BaseModel):
    came: bool


@router.get("/alerts")
async def alerts(
    request: Request,
    backend: BackendDep,
    caller: Anyone,
    after: Annotated[str | None, Query(description="A `tag`: wait up to 20 s for something else.")] = None,
    language: Language = None,
) -> dict[str, Any]:
    """The open ones, gravest first, and as `answered` those just taken on. A patient gets only their own."""
    patients = {} if backend.services.fault else await backend.patients()
    labels = load_pack(language or backend.services.settings.patient.language).push
    for _ in range(_LOOKS):
        found = _visible(backend, caller)
        tag = hashlib.sha256(json.dumps([shown for _, shown in found]).encode()).hexdigest()[:16]
        if tag != after or await request.is_disconnected():
            break
        await asyncio.sleep(_LOOK_SECONDS)
    lists: dict[str, Any] = {"tag": tag, "alerts": [], "answered": []}
    for active, shown in found:
        name = (patients[shown["patient"]].name if shown["patient"] in patients else "") or shown["patient"]
        named = shown | {"name": name, "title": matter_of(active.alert, name, labels)}
        lists["alerts" if active.alert.open else "answered"].append(named)
    return lists


@router.post("/alerts/{alert_id}/acknowledge")
async def acknowledge(
    alert_id: str, backend: BackendDep, caller: Caregiver, signed: Signed | None = None
) -> dict[str, Any]:
    """ "I'm coming"."""
    (manager, active), signed = _active_alert(backend, alert_id, caller), signed or Signed()
    await manager.acknowledge(Acknowledgement(id=alert_id, by=caller.name or signed.by, round=signed.round))
    return active.alert.shown(caller.viewer)


@router.post("/alerts/{alert_id}/resolve")
async def resolve(alert_id: str, backend: BackendDep, caller: Caregiver) -> dict[str, Any]:
    """Only for a patient elsewhere. At the bedside, the device asks the patient whether help came."""
    manager, active = _active_alert(backend, alert_id, caller)
    if manager is backend.services.alerts.manager:
        raise HTTPException(409, "An alert from the bedside can only be acknowledged.")
    await manager.close(active, AlertState.RESOLVED)
    return active.alert.shown(caller.viewer)


@router.post("/help", status_code=202)
async def call_for_help(backend: BackendDep, patient: Patient) -> dict[str, Any]:
    """The page's help button. A second press joins the first."""
    session = await backend.guests.session(patient)
    session.patient.last_heard = session.patient.now()
    return (await session.screening.manager.call(AlertKind.HELP, Severity.EMERGENCY)).alert.shown()


@router.post("/alerts/{alert_id}/help-came")
async def help_came(alert_id: str, reply: HelpCame, backend: BackendDep, caller: Anyone, _: Patient) -> dict[str, Any]:
    """The patient's word on a call that someone has answered. It is raised again if nobody came."""
    manager, active = _active_alert(backend, alert_id, caller)
    if reply.came and active.alert.state is AlertState.ACKNOWLEDGED:
        await manager.close(active, AlertState.RESOLVED)
    elif active.checking:
        await manager.answer(active, yes=False)
    return active.alert.shown()


@router.post("/alerts/{alert_id}/cancel")
async def cancel(alert_id: str, backend: BackendDep, caller: Anyone, _: Patient) -> dict[str, Any]:
    """A patient's own call."""
    manager, active = _active_alert(backend, alert_id, caller)
    await manager.close(active, AlertState.CANCELLED)
    return active.alert.shown()


def _managers(backend: Backend, caller: Caller) -> dict[str, AlertManager]:
    managers = backend.guests.managers | {backend.services.settings.patient.id: backend.services.alerts.manager}
    return {id_: each for id_, each in managers.items() if not caller.patient or caller.patient.id == id_}


def _visible(backend: Backend, caller: Caller) -> list[tuple[ActiveAlert, dict[str, Any]]]:
    found = [
        (
            active,
            active.alert.shown(caller.viewer)
            | {"patient": id_, "at_bedside": manager is backend.services.alerts.manager, "checking": active.checking},
        )
        for id_, manager in _managers(backend, caller).items()
        for active in manager.active_alerts.values()
        if active.alert.public
        and active.alert.is_for(caller.viewer)
        and (active.alert.open or active.alert.state is AlertState.ACKNOWLEDGED)
    ]
    return sorted(found, key=lambda pair: (pair[0].alert.severity.rank, pair[0].alert.state != AlertState.RAISED))


def _active_alert(backend: Backend, alert_id: str, caller: Caller) -> tuple[AlertManager, ActiveAlert]:
    for manager in _managers(backend, caller).values():
        active = manager.active_alerts.get(alert_id)
        is_shown = active and active.alert.public and active.alert.is_for(caller.viewer)
        if active and is_shown and (not caller.patient or active.alert.kind in _CALLS):
            return manager, active
    raise HTTPException(404, "There is no such open alert.")
