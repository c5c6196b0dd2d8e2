"""What one caregiver's push holds: its words, where a tap on it leads, and its buttons."""

import json
from dataclasses import dataclass

from appliance.domain.alert import Alert, AlertKind, AlertState
from appliance.language.packs.push_text import push_text

_NOT_ON_THE_PAGE = (AlertKind.WELL, AlertKind.DIGEST)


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
        return PushContent(*push_text(alert, self.patient, self.labels), self._link(alert), self._buttons(alert))

    def _link(self, alert: Alert) -> str:
        place = (
            "#talk" if alert.kind is AlertKind.TALK else "" if alert.kind in _NOT_ON_THE_PAGE else f"#alert/{alert.id}"
        )
        return self.page and self.page + place

    def _buttons(self, alert: Alert) -> tuple[Button, ...]:
        buttons = []
        if alert.state is AlertState.RAISED and not alert.is_sent_once:
            reply = {"id": alert.id, "by": self.caregiver, "round": alert.round}
            buttons.append(Button(self.labels["button"], json.dumps(reply)))
        if self.page and self.takes_calls and alert.open and not alert.fault:
            buttons.append(Button(self.labels["button_talk"], link=f"{self.page}#talk"))
        return tuple(buttons)
