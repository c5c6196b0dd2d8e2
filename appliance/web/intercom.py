"""Making an intercom call. No route here carries sound: that goes by WebRTC, once the room has been told."""

import asyncio
import contextlib
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import JSONResponse
from limits import parse
from pydantic import BaseModel, StringConstraints

from appliance.card.addresses import is_loopback
from appliance.dialogue.intercom.connection import carry
from appliance.dialogue.intercom.intercom_call import IntercomCall
from appliance.dialogue.skills.intercom import Intercom
from appliance.domain.intercom import Ending, Refusal, Stage
from appliance.language.packs.pack import load_pack
from appliance.sound.intercom.link import BadOfferError, Link
from appliance.web.access import Caller, Caregiver
from appliance.web.dependencies import Backend, BackendDep
from appliance.web.people import Language

router = APIRouter(prefix="/intercom", tags=["Care"])

_LONGEST_WAIT_SECONDS = 20.0
_CALLS = parse("10/10 minutes")
_FORBIDDEN = (Refusal.TURNED_OFF, Refusal.NEEDS_OWN_TOKEN, Refusal.NEEDS_HTTPS)


class Offer(BaseModel):
    sdp: Annotated[str, StringConstraints(min_length=1, max_length=50_000)]


@router.get("")
async def line(request: Request, backend: BackendDep, caller: Caregiver) -> dict[str, Any]:
    """The `cause` for which a call would now be refused, or null, and the `ice_servers` that the card names."""
    refusal = _refusal(request, backend, caller)
    return {"cause": refusal, "ice_servers": [] if refusal else backend.web.ice_servers}


@router.post("", status_code=201)
async def call_bedside(
    offer: Offer, request: Request, backend: BackendDep, caller: Caregiver, language: Language = None
) -> Any:
    """Takes a WebRTC offer, and gives the call's `id` and the answer's `sdp`. A refusal has a `cause`."""
    token = next((each for each in await backend.tokens.all() if each.id == caller.token), None)
    if (refusal := _refusal(request, backend, caller)) or not token:
        cause, words = refusal or Refusal.NEEDS_OWN_TOKEN, load_pack(language or "en").page
        return JSONResponse({"detail": words[f"intercom_{cause}"], "cause": cause}, 403 if cause in _FORBIDDEN else 409)
    services, intercom = backend.services, backend.services.session.skill(Intercom)
    if not intercom.patient.calls.emergencies:
        request.app.state.limiter.count(_CALLS, "intercom", token.id)
    call = intercom.call = IntercomCall(token, services.now(), intercom.changes)
    answer: asyncio.Future[str | BadOfferError] = asyncio.get_running_loop().create_future()

    async def negotiate(link: Link) -> None:
        on_loopback = is_loopback(request.url.hostname or "")
        try:
            answer.set_result(await link.answer(offer.sdp, backend.web.ice_servers, on_loopback=on_loopback))
        except BadOfferError as error:
            answer.set_result(error)
            call.end(Ending.NO_CONNECTION)

    carrying = carry(call, intercom.patient, services.alerts.health, backend.open_link(), negotiate)
    either: list[asyncio.Future[Any]] = [answer, services.tasks.start("The intercom", carrying)]
    await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
    if not answer.done():
        raise HTTPException(503, "The intercom could not be started. See the device's log.")
    if isinstance(sdp := answer.result(), BadOfferError):
        raise HTTPException(422, [{"loc": ["body", "sdp"], "msg": str(sdp), "type": "value_error"}])
    return {"id": call.id, "sdp": sdp}


@router.get("/{call_id}")
async def progress(
    call_id: str,
    backend: BackendDep,
    caller: Caregiver,
    after: Annotated[Stage | None, Query(description="Wait up to 20 s for another stage.")] = None,
) -> dict[str, Any]:
    """Its `stage`, and once that is `ended`, its `ending`."""
    call = _own_call(call_id, backend, caller)
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(
            call.changes.until(lambda: call.ending or call.stage is not after), _LONGEST_WAIT_SECONDS
        )
    return {"stage": call.stage, "ending": call.ending}


@router.delete("/{call_id}", status_code=204)
async def hang_up(call_id: str, backend: BackendDep, caller: Caregiver) -> None:
    _own_call(call_id, backend, caller).end(Ending.CALLER_HUNG_UP)


def _refusal(request: Request, backend: Backend, caller: Caller) -> Refusal | None:
    intercom, health = backend.services.session.skill(Intercom), backend.services.alerts.health
    # A proxy may have taken the encryption off. The page's own address then says so.
    is_secure = "https" in (request.url.scheme, request.headers.get("origin", "").partition(":")[0])
    holds = {
        Refusal.TURNED_OFF: not backend.web.calls,
        Refusal.NEEDS_HTTPS: request.method == "POST" and not is_secure and not _is_local(request),
        Refusal.NEEDS_OWN_TOKEN: not caller.token,
        Refusal.BUSY: intercom.call and not intercom.call.ending,
        Refusal.MUTED: health.muted,
        Refusal.DEAF: not (health.hearing.is_set() and intercom.has_loudspeaker),
        Refusal.QUIET_HOURS: intercom.would_wake,
    }
    return next((refusal for refusal, is_so in holds.items() if is_so), None)


def _is_local(request: Request) -> bool:
    return bool(request.client and is_loopback(request.client.host))


def _own_call(call_id: str, backend: Backend, caller: Caller) -> IntercomCall:
    call = backend.services.session.skill(Intercom).call
    if not call or (call.id, call.token.id) != (call_id, caller.token):
        raise HTTPException(404, "You have no such call.")
    return call
