"""Carries one intercom call from its offer to its end, and ends it when it may no longer go on."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager

from appliance.alerts.health import DeviceHealth
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.intercom.intercom_call import IntercomCall
from appliance.domain.intercom import Ending, Stage
from appliance.domain.tasks import first_completed
from appliance.records.store.tokens import Tokens
from appliance.sound.intercom.link import Link

log = logging.getLogger(__name__)

_ANSWER_SECONDS, _CONNECT_SECONDS = 20.0, 15.0
_DROPPED_SECONDS = 6.0  # A phone sends packets through any silence.
_LOOK_SECONDS = 1.0


async def carry(
    call: IntercomCall,
    patient: PatientState,
    health: DeviceHealth,
    opening: AbstractAsyncContextManager[Link],
    negotiate: Callable[[Link], Awaitable[None]],
) -> None:
    """However this ends, so does the call."""
    try:
        health.count_intercom_call(+1)
        async with opening as link:
            async with asyncio.timeout(_ANSWER_SECONDS):
                await negotiate(link)
            await patient.note(call.event)
            await first_completed(
                call.ended(), _relay(call, link), _until_deaf(call, patient, health), _until_revoked(call, patient)
            )
    finally:
        call.end(Ending.FAULT)
        health.count_intercom_call(-1)
        log.info("An intercom call has ended (%s)", call.ending)
        await patient.note(call.event)


async def _relay(call: IntercomCall, link: Link) -> None:
    call.send = link.send
    try:
        while True:
            async with asyncio.timeout(_CONNECT_SECONDS if call.stage is Stage.CONNECTING else _DROPPED_SECONDS):
                packet = await link.receive()
            if packet is None:
                return call.end(Ending.NO_CONNECTION if call.stage is Stage.CONNECTING else Ending.CALLER_HUNG_UP)
            call.ring()
            call.on_sound(packet)
    except TimeoutError:
        call.end(Ending.NO_CONNECTION if call.stage is Stage.CONNECTING else Ending.DROPPED)


async def _until_deaf(call: IntercomCall, patient: PatientState, health: DeviceHealth) -> None:
    """The patient could no longer hang up."""
    await patient.calls.manager.until(lambda: not health.hearing.is_set())
    call.end(Ending.MUTED if health.muted else Ending.DEAF)


async def _until_revoked(call: IntercomCall, patient: PatientState) -> None:
    """`bedside token revoke` is another process, so only the records can tell."""
    while call.token in await Tokens(patient.records.database).all():  # noqa: ASYNC110
        await asyncio.sleep(_LOOK_SECONDS)
    call.end(Ending.REVOKED)
