"""What one caregiver's push holds: its words, where a tap on it leads, and its buttons."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from appliance.domain.alert import Alert, AlertKind, AlertState
from appliance.language.packs.push_text import push_text


@dataclass(frozen=True)
class Button:
    """It either posts a `reply` that the device reads, or opens a `link`."""

    label: str
    reply: str = ""
    link: str = ""


@dataclass(frozen=True)
class PushContent:
    title: str
    text: str
    link: str = ""
    buttons: tuple[Button, ...] = ()


@dataclass(frozen=True)
class PushComposer:
    """`page` is the care page's address, or empty if this caregiver's phone cannot open it."""

    patient: str
    caregiver: str
    labels: dict[str, str]
    page: str = ""
    takes_calls: bool = False

    def __call__(self, alert: Alert) -> PushContent:
        title, text = push_text(alert, self.patient, self.labels, self.caregiver)
        return PushContent(title, text, self.page and self.page + _place(alert), tuple(self._buttons(alert)))

    def _buttons(self, alert: Alert) -> Iterator[Button]:
        """An iPhone keeps only the newest set, so a push that needs no answer has none."""
        if not alert.open or (alert.is_sent_once and alert.kind is not AlertKind.TALK):
            return
        reply = {"id": alert.id, "by": self.caregiver, "round": alert.round}
        if alert.state is AlertState.RAISED and not alert.is_sent_once:
            yield Button(self.labels["button_seen" if alert.fault else "button"], json.dumps(reply))
        if alert.state is AlertState.RAISED and alert.can_be_passed_on:
            yield Button(self.labels["button_decline"], json.dumps(reply | {"coming": False}))
        if self.page and self.takes_calls and not alert.fault:
            yield Button(self.labels["button_talk"], link=f"{self.page}#talk")


def _place(alert: Alert) -> str:
    if alert.kind is AlertKind.TALK:
        return "#talk"
    return "" if alert.kind in (AlertKind.WELL, AlertKind.DIGEST) else f"#alert/{alert.id}"
