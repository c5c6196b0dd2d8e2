"""The device on a broker: its status, its alerts, and their acknowledgements."""

import asyncio
import contextlib
import hashlib
import json
import logging
from dataclasses import dataclass

from paho.mqtt.client import MQTTMessage

from appliance.alerts import home_assistant
from appliance.alerts.channels import Acknowledgement, parse_acknowledgement
from appliance.alerts.connection import Connection, Receipt
from appliance.alerts.topics import GRAVEST, payload, topic
from appliance.card.settings import Mqtt
from appliance.domain.alert import Alert, AlertState

log = logging.getLogger(__name__)

_FIRST_CONNECT_SECONDS = 3.0
_WATCHERS_SECONDS = (0.5, 2.0, 6.0)
_MOST_ACKNOWLEDGEMENTS = 1000


@dataclass
class _Sent:
    """The last message about an alert that was not a repeat. It is `news` again once Home Assistant has restarted."""

    alert: Alert
    receipt: asyncio.Future[Receipt]
    news: bool = False

    @property
    def arrived(self) -> bool:
        return self.receipt.done() and self.receipt.result() is Receipt.DELIVERED

    def is_repeated_by(self, alert: Alert) -> bool:
        lost = self.receipt.done() and not self.arrived
        return not lost and not self.news and (self.alert.round, payload(self.alert)) == (alert.round, payload(alert))


class MqttChannel:
    """Only the daemon `owns_status`: a test alert beside it must not mark the device offline.

    `resend_due` is set whenever someone may have missed an open alert.
    """

    def __init__(self, settings: Mqtt, device_id: str, *, owns_status: bool) -> None:
        self.acknowledgements: asyncio.Queue[Acknowledgement] = asyncio.Queue(_MOST_ACKNOWLEDGEMENTS)
        self.resend_due = asyncio.Event()
        self._device_id, self._owns_status = device_id, owns_status
        self._announces = owns_status and settings.home_assistant
        self._status_topic, self._hearing = topic(device_id, "status"), False
        self._sent: dict[str, _Sent] = {}
        self._has_connected = self._unheard = False
        self._clock = asyncio.get_running_loop().time
        self._started = self._clock()
        self._connection = Connection(
            settings,
            client_id(device_id) if owns_status else "",
            will=(self._status_topic, "offline") if owns_status else None,
            on_connect=self._connected,
        )
        self._connection.subscribe(topic(device_id, "ack"), self._received)
        if self._announces:
            self._connection.subscribe(home_assistant.BIRTH_TOPIC, self._home_assistant_changed)
        self._connection.start()

    async def publish(self, alert: Alert) -> bool:
        connected = self._connection.connected
        if not connected.is_set():
            # Just after the start, not yet connected is not the same as unreachable. Connecting sends it.
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(connected.wait(), self._started + _FIRST_CONNECT_SECONDS - self._clock())
        repeat = alert.id in self._sent and self._sent[alert.id].is_repeated_by(alert)
        sending = self._connection.send(topic(self._device_id, "alert"), payload(alert, repeat=repeat))
        if not repeat:
            self._sent[alert.id] = _Sent(alert, sending)
        receipt = await asyncio.shield(sending)
        if not alert.open:
            self._sent.pop(alert.id, None)
        if receipt is Receipt.NO_SUBSCRIBER and not self._unheard:
            log.warning("The broker took an alert, but nobody is subscribed to it. Start `bedside watch`.")
        self._unheard = receipt is Receipt.NO_SUBSCRIBER
        return receipt is Receipt.DELIVERED

    def set_hearing(self, hearing: bool) -> None:
        self._hearing = hearing
        self._send_status()

    async def close(self) -> None:
        if self._owns_status:  # A clean disconnect sends no last will.
            await self._connection.send(self._status_topic, "offline", retain=True)
        await self._connection.stop()

    def _connected(self) -> None:
        self.resend_due.set()
        if self._has_connected:  # If the broker restarted, whoever watches it may have come back just after us.
            for seconds in _WATCHERS_SECONDS:
                asyncio.get_running_loop().call_later(seconds, self.resend_due.set)
        self._has_connected = True
        self._announce()
        self._send_status()

    def _send_status(self) -> None:
        if self._owns_status:
            self._connection.send(self._status_topic, "online" if self._hearing else "offline", retain=True)

    def _announce(self) -> None:
        if self._announces:
            config = json.dumps(home_assistant.discovery(self._device_id))
            self._connection.send(home_assistant.discovery_topic(self._device_id), config, retain=True)

    def _home_assistant_changed(self, message: MQTTMessage) -> None:
        if message.payload != b"offline":
            self._announce()
            for sent in self._sent.values():
                sent.news = True

    def _received(self, message: MQTTMessage) -> None:
        if message.retain:
            return log.warning("Ignored a retained acknowledgement")
        acknowledgement = parse_acknowledgement(bytes(message.payload))
        if acknowledgement and acknowledgement.id == GRAVEST:
            acknowledgement = self._of_the_gravest(acknowledgement)
        if acknowledgement and self.acknowledgements.full():
            log.warning("Ignored an acknowledgement: %d are waiting", _MOST_ACKNOWLEDGEMENTS)
        elif acknowledgement:
            self.acknowledgements.put_nowait(acknowledgement)
        return None

    def _of_the_gravest(self, tap: Acknowledgement) -> Acknowledgement | None:
        """Only of what has arrived: a press that the broker kept for us must not answer a call that nobody has seen."""
        seen = [sent.alert for sent in self._sent.values() if sent.arrived and sent.alert.state is AlertState.RAISED]
        if not seen:
            log.warning("Ignored an acknowledgement, as no alert awaits one")
            return None
        alert = min(seen, key=lambda alert: (alert.severity.rank, alert.raised_at))
        return tap.model_copy(update={"id": alert.id, "round": alert.round})


def client_id(device_id: str) -> str:
    """Letters and digits, 23 at most: all that MQTT obliges a broker to take."""
    return f"bedside{hashlib.sha256(device_id.encode()).hexdigest()[:16]}"
