"""`bedside watch`: the devices and alerts on a broker."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from typing import Annotated

import typer
from paho.mqtt.client import MQTTMessage
from pydantic import AwareDatetime, BaseModel, Field, ValidationError
from rich.console import Console
from rich.segment import SegmentLines
from rich.table import Table
from rich.text import Text

from appliance.alerts.connection import Connection, Receipt
from appliance.alerts.topics import ROOT
from appliance.app.cli.options import CardOption, DataOption, input_lines, run_until_stopped
from appliance.app.daemon.config import Config
from appliance.card.settings import Mqtt
from appliance.domain.errors import BedsideError
from appliance.domain.tasks import background_tasks

log = logging.getLogger(__name__)

_CLOSED_ROWS = 10
_RETRY_SECONDS = 0.1  # To be back before the devices are.
_ROLL_CALL_SECONDS = 20.0
_STYLES = {"emergency": "bold red", "routine": "yellow"}


class _Alert(BaseModel):
    """Texts rather than our enums, so that a newer device's kinds show too."""

    id: str = Field(max_length=64)
    kind: str
    severity: str
    state: str
    raised_at: AwareDatetime
    fault: str = ""
    by: str = ""
    words: str = ""


@dataclass
class _Row:
    number: int
    device: str
    alert: _Alert

    def cells(self) -> list[str]:
        alert = self.alert
        raised = f"{alert.raised_at.astimezone():%d %b %H:%M:%S}"
        return [
            str(self.number),
            self.device,
            f"{alert.kind} {alert.fault}",
            alert.severity,
            f"{alert.state} {alert.by}",
            raised,
            alert.id,
            alert.words,
        ]


class _Board:
    """A table that is redrawn on a terminal; elsewhere, a line for each change."""

    def __init__(self) -> None:
        self.devices: dict[str, str] = {}
        self.rows: dict[tuple[str, str], _Row] = {}
        self.console = Console()
        self._numbers = count(1)
        self._unheard: set[str] = set()
        self._roll_call: asyncio.TimerHandle | None = None

    def call_the_roll(self) -> None:
        """A device that died while the broker was down leaves no last will."""

        def close() -> None:
            for device in sorted(self._unheard):
                self._note(device, "offline")

        if self._roll_call:
            self._roll_call.cancel()
        self._unheard = set(self.devices)
        self._roll_call = asyncio.get_running_loop().call_later(_ROLL_CALL_SECONDS, close)

    def status(self, message: MQTTMessage) -> None:
        self._note(message.topic.split("/")[1], "online" if message.payload == b"online" else "offline")

    def alert(self, message: MQTTMessage) -> None:
        try:
            device, alert = message.topic.split("/")[1], _Alert.model_validate_json(message.payload)
        except ValidationError:
            return log.warning("Ignored a malformed alert")
        known = self.rows.get((device, alert.id))
        if known and known.alert == alert:
            return None
        row = self.rows[device, alert.id] = _Row(known.number if known else next(self._numbers), device, alert)
        for key in [key for key, row in self.rows.items() if row.alert.state != "raised"][:-_CLOSED_ROWS]:
            del self.rows[key]
        return self._log(row.cells())

    def draw(self, *, connected: bool) -> None:
        devices = Table("Device", "Status", "No.", "Alert", "Severity", "State", "Raised", "Words", box=None)
        raised_first = sorted(
            self.rows.values(),
            key=lambda row: (row.alert.state != "raised", row.alert.severity != "emergency", -row.number),
        )
        # Laying out rows that the screen cannot hold would only delay those that it can.
        room = max(1, self.console.height - 4)
        for row in raised_first[:room]:
            number, device, *rest, _, words = row.cells()
            style = _STYLES.get(row.alert.severity, "") if row.alert.state == "raised" else "dim"
            devices.add_row(*map(_text, (device, self.devices.get(device, ""), number, *rest, words)), style=style)
        quiet = self.devices.keys() - {row.device for row in self.rows.values()}
        for device in sorted(quiet, key=lambda device: (self.devices[device], device))[: room - devices.row_count]:
            devices.add_row(
                _text(device), self.devices[device], style="" if self.devices[device] == "online" else "red"
            )
        self.console.clear()
        self.console.print(
            "Type an alert's number, then Enter, to acknowledge it."
            if connected
            else "[bold red]NOT CONNECTED to the broker: this is out of date."
        )
        raised = sum(row.alert.state == "raised" for row in raised_first)
        offline = sum(status != "online" for status in self.devices.values())
        self.console.print(f"Alerts raised: {raised}. Devices: {len(self.devices)}, of which offline: {offline}.")
        self.console.print(SegmentLines(self.console.render_lines(devices, pad=False)[: room + 1], new_lines=True))

    def _note(self, device: str, status: str) -> None:
        self._unheard.discard(device)
        if self.devices.get(device) != status:
            self.devices[device] = status
            self._log([device, status])

    def _log(self, cells: list[str]) -> None:
        if not self.console.is_terminal:
            print(f"{datetime.now():%H:%M:%S}", *(_text(cell.strip()) for cell in cells), sep="\t", flush=True)


async def watch_broker(settings: Mqtt, name: str | None, lines: AsyncIterator[str]) -> None:
    board = _Board()
    connection = Connection(settings, retry_seconds=_RETRY_SECONDS, on_connect=board.call_the_roll)
    connection.subscribe(f"{ROOT}/+/status", board.status)
    connection.subscribe(f"{ROOT}/+/alert", board.alert)
    connection.start()
    try:
        async with background_tasks() as tasks:
            tasks.start("Reading the keyboard", _acknowledge(lines, board, connection, name))
            await _keep_drawn(board, connection)
    finally:
        await connection.stop()


async def _keep_drawn(board: _Board, connection: Connection) -> None:
    drawn = ""
    while True:
        state = repr((board.devices, board.rows, connection.connected.is_set()))
        if board.console.is_terminal and state != drawn:
            board.draw(connected=connection.connected.is_set())
        drawn = state
        await asyncio.sleep(0.1)


async def _acknowledge(lines: AsyncIterator[str], board: _Board, connection: Connection, name: str | None) -> None:
    async for line in lines:
        row = next((row for row in board.rows.values() if line.strip() in (str(row.number), row.alert.id)), None)
        if row is None:
            log.warning("There is no alert %r", line.strip())
            continue
        receipt = await connection.send(f"{ROOT}/{row.device}/ack", json.dumps({"id": row.alert.id, "by": name}))
        if receipt is not Receipt.DELIVERED:
            log.warning("The acknowledgement did not reach the device. Try again.")


def _text(cell: str) -> Text:
    """What a device sent is shown as text: neither markup nor a terminal's control codes."""
    return Text("".join(character if character.isprintable() else " " for character in cell))


def watch(
    host: Annotated[str | None, typer.Option(help="The broker. Default: the card's.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="Default: the card's, else 1883.")] = None,
    name: Annotated[str | None, typer.Option(help="Your name, which the patient hears when you acknowledge.")] = None,
    card: CardOption = None,
    data: DataOption = None,
) -> None:
    """Show every device and alert on a broker, live. To acknowledge an alert, type its number or id, then Enter."""
    settings = Config.at(card, data).settings.mqtt
    if not settings and not host:
        raise BedsideError("No broker is named", "Give --host, or a card with [mqtt]")
    given = {key: value for key, value in {"host": host, "port": port}.items() if value}
    run_until_stopped(watch_broker((settings or Mqtt()).model_copy(update=given), name, input_lines()))
