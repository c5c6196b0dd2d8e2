"""What the daemon does for caregivers beside alerts: the digest, and messages from the ntfy app."""

import logging
from collections.abc import Awaitable, Callable, Iterator
from functools import partial

from appliance.alerts.ntfy import NtfyPush, TopicFollower
from appliance.alerts.past_alerts import keep_alerts
from appliance.alerts.service import Alerts
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.digest import send_digests
from appliance.dialogue.session.session import Session
from appliance.dialogue.skills.messages import MessageRefusedError, Messages

log = logging.getLogger(__name__)

_ALERTS_COPIED = "alerts_copied"


def family_parts(session: Session, alerts: Alerts) -> Iterator[tuple[str, Callable[[], Awaitable[None]]]]:
    """Each by its name, to be kept up."""
    patient, settings = session.patient, session.patient.settings
    yield "The timeline", partial(_copy_earlier_alerts, patient, alerts)
    if settings.alerts.digest:
        yield "The digest", partial(send_digests, patient, settings.alerts.digest)
    allowed = {caregiver.name for caregiver in settings.caregivers if caregiver.may_message}
    senders = {
        push.messages: caregiver.name
        for caregiver in reversed(alerts.manager.caregivers)
        for push in caregiver.pushes
        if caregiver.name in allowed and isinstance(push, NtfyPush)
    }
    for topic, sender in senders.items():
        yield f"Messages from {sender}", TopicFollower(topic, partial(_take, session.skill(Messages), sender)).follow


async def _take(messages: Messages, sender: str, post_id: str, text: str) -> None:
    if not await messages.log.of_post(post_id):
        try:
            await messages.send(sender, text, post_id, signed=True)
        except MessageRefusedError as error:
            log.warning("Refused a message from %s. %s", sender, error)


async def _copy_earlier_alerts(patient: PatientState, alerts: Alerts) -> None:
    """Once: those from before there was a timeline. Any from before this patient's first interview are another's."""
    if not await patient.load_state(_ALERTS_COPIED, str):
        for first in (await patient.records.interviews(patient.config.id))[:1]:
            await keep_alerts((a for a in await alerts.store.all() if a.raised_at >= first.started_at), patient.events)
        await patient.save_state(_ALERTS_COPIED, "true")
