"""`bedside test-alert`: the same store, manager and channels as a real call."""

import asyncio
import contextlib
from typing import Annotated

import typer

from appliance.alerts.service import running_alerts
from appliance.app.cli.options import CardOption, DataOption, run_until_stopped
from appliance.app.daemon.config import Config
from appliance.domain.alert import AlertKind, AlertState, Severity
from appliance.domain.clock import local_now
from appliance.domain.errors import BedsideError
from appliance.records.store.folder import prepare


async def send_test_alert(config: Config, only: str | None, severity: Severity, wait_seconds: float) -> None:
    settings = config.settings
    if not settings.can_call_out:
        raise BedsideError(
            "No caregiver or broker is set up", "Add [[caregivers]] to bedside.toml, as docs/alerts.md shows"
        )
    if only:
        named = tuple(each for each in settings.caregivers if each.name.casefold() == only.casefold())
        if not named:
            raise BedsideError(f"The card has no caregiver {only!r}", f"Choose one of: {', '.join(config.helpers)}")
        settings = settings.model_copy(update={"caregivers": named})
    prepare(config.data)
    # What a running daemon has open is its own to send.
    async with running_alerts(settings, config.data, local_now, restore=False) as alerts:
        manager = alerts.manager
        active = await manager.call(AlertKind.TEST, severity)
        paging = active.paging
        assert paging
        try:
            await manager.until(lambda: paging.tried or not active.paging)
            taken = {f"The broker at {settings.mqtt.host}": not paging.broker_failed} if settings.mqtt else {}
            for written, caregiver in zip(settings.caregivers, manager.caregivers, strict=True):
                if written.push:
                    taken[f"Push to {caregiver.name}"] = any(push in paging.reached for push in caregiver.pushes)
                if caregiver is paging.calling:
                    break
            for channel, took_it in taken.items():
                print(f"{channel}: {'sent' if took_it else 'FAILED'}", flush=True)
            if any(taken.values()):
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(manager.until(lambda: not active.alert.open), wait_seconds)
                print(
                    f"Not acknowledged in {wait_seconds:g} s"
                    if active.alert.open
                    else f"Acknowledged by {active.alert.by or 'someone'}"
                )
        finally:
            await manager.close(active, AlertState.RESOLVED)
    if not taken or not all(taken.values()):
        raise BedsideError("The test alert did not go out on every channel", "Correct the card as the lines above say")


def test_alert(
    caregiver: Annotated[
        str | None, typer.Option(metavar="NAME", help="Call only this one. Default: in the card's order.")
    ] = None,
    severity: Annotated[
        Severity, typer.Option(help="Only an emergency gets through Do Not Disturb.")
    ] = Severity.EMERGENCY,
    wait: Annotated[float, typer.Option(min=0, metavar="SECONDS", help='How long to wait for "I\'m coming".')] = 30,
    card: CardOption = None,
    data: DataOption = None,
) -> None:
    """Send a test alert down the real path, and say what became of it. Exits with 1 if a channel did not take it."""
    run_until_stopped(send_test_alert(Config.at(card, data), caregiver, severity, wait))
