"""`bedside chat`: the conversation at a keyboard. Alerts are real, and the schedule does not run."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable

from appliance.alerts.manager import AlertManager
from appliance.alerts.service import running_alerts
from appliance.app.daemon.config import Config
from appliance.app.daemon.wiring import open_services
from appliance.dialogue.session.text import TextChannel, TextReply
from appliance.domain.clock import local_now
from appliance.domain.form import Form
from appliance.domain.tasks import first_completed
from appliance.domain.turn import UserTurn
from appliance.safety.screening import Screening

log = logging.getLogger(__name__)

_TALK_DRAFT_SECONDS = 12.0  # Nobody is kept waiting in silence here, and a first prompt is long.


async def chat(config: Config, form: Form | None, lines: AsyncIterator[str], show: Callable[[TextReply], None]) -> None:
    async with (
        running_alerts(config.settings, config.data, local_now) as alerts,
        open_services(config, alerts, screening := Screening(alerts.manager, config.settings)) as services,
    ):
        if not form:
            if calls_only := services.fault and config.settings.can_call_out:
                log.error("%s A call for help is still taken.", services.fault)
            channel = TextChannel(
                screening, None if calls_only else services.session, draft_seconds=_TALK_DRAFT_SECONDS
            )
            return await _converse(channel, alerts.manager, lines, show, once=False)
        interview = await services.session.interviews.open(form)
        channel = TextChannel(screening, services.session, interview)
        show(await channel.begin())
        await _converse(channel, alerts.manager, lines, show, once=True)
    if interview.journal.failure:
        raise interview.journal.failure
    log.info("The report is in %s", interview.journal.report)
    return None


async def _converse(
    channel: TextChannel,
    manager: AlertManager,
    lines: AsyncIterator[str],
    show: Callable[[TextReply], None],
    *,
    once: bool,
) -> None:
    """News of a call is shown as it comes, but not before the first line."""

    async def take_lines() -> None:
        async for line in lines:
            show(said := await channel.take(UserTurn(line.strip())))
            has_spoken.set()
            if said.done and once:
                return

    async def show_news() -> None:
        while await has_spoken.wait():
            await manager.until(lambda: channel.announcer.status.news)
            if said := await channel.news():
                show(said)
                if said.done and once:
                    return

    has_spoken = asyncio.Event()
    await first_completed(take_lines(), show_news())
