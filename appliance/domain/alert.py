"""A call to a caregiver. This shape is stored: a new field needs a default, and any other change a migration."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from pydantic import BaseModel

LOOK_IN = "look_in"  # What a request is `about` when the device makes it, after a hint that was never cleared up.


class AlertKind(StrEnum):
    HELP = "help"
    REQUEST = "request"
    DISTRESS = "distress"
    ANSWER = "answer"
    MISSED = "missed"
    DEVICE = "device"
    TEST = "test"
    CONCERN = "concern"
    MESSAGE = "message"
    TALK = "talk"  # The patient would like a voice call.
    # These two are only ever a push, which nobody need answer.
    WELL = "well"
    DIGEST = "digest"


class Severity(StrEnum):
    EMERGENCY = "emergency"
    ROUTINE = "routine"
    LOW = "low"

    @property
    def rank(self) -> int:
        """The gravest is lowest."""
        return list(Severity).index(self)


class AlertState(StrEnum):
    RAISED = "raised"
    ACKNOWLEDGED = "acknowledged"
    RESOLVED = "resolved"
    CANCELLED = "cancelled"
    # These two never leave the device: "Shall I call someone?" is open, or got a clear no.
    ASKING = "asking"
    DECLINED = "declined"


class Fault(StrEnum):
    MICROPHONE = "microphone"
    RECOGNISER = "recogniser"
    DISK = "disk"
    RESTARTS = "restarts"
    SETTINGS = "settings"
    CLOCK = "clock"
    MUTED = "muted"
    RECORDS = "records"
    PART = "part"  # A button, switch or light that the card names cannot be opened.
    SCHEDULE = "schedule"  # An entry is held, because its times or days are in doubt.
    ALERTS = "alerts"  # alerts.db was damaged, so a call may have been lost.


class Delivery(BaseModel):
    """By name: who has had a push about an alert, and who has yet to hear of its last change.

    `turns` counts the times that a caregiver was called in this round, so that a restart does not undo the back-off.
    """

    told: list[str] = []
    to_update: list[str] = []
    turns: int = 0

    def note_told(self, name: str) -> None:
        if name not in self.told:
            self.told.append(name)


class Audience(BaseModel, frozen=True):
    """A caregiver by name: the one to call `first`, or the `only` one who gets the words.

    Of a `confidential` alert, nobody else learns at all.
    """

    first: str | None = None
    only: str | None = None
    confidential: bool = False


class Alert(BaseModel):
    """`round` counts the times it was raised, so that an old "I'm coming" cannot answer a new round.

    Alerts with different `subject`s never join. `corrected` means that the answer which raised it was changed.
    `about` is a form's name, or the kind of a request or a concern. It is never a mood, and needs no `share_words`.
    """

    id: str
    kind: AlertKind
    severity: Severity
    state: AlertState
    raised_at: datetime
    changed_at: datetime
    fault: Fault | None = None
    words: str | None = None
    utterance_id: str | None = None  # Of those words.
    by: str | None = None
    round: int = 1
    published: bool = False
    subject: str | None = None
    corrected: bool = False
    about: str | None = None
    audience: Audience = Audience()
    delivery: Delivery = Delivery()

    @property
    def is_sent_once(self) -> bool:
        """It is done with as soon as a caregiver's phone has it."""
        return self.kind in (AlertKind.MESSAGE, AlertKind.CONCERN, AlertKind.TALK) and self.severity is Severity.LOW

    @property
    def open(self) -> bool:
        """Once acknowledged, an emergency call stays open until help is known to have come. So does a fault."""
        if self.state is AlertState.ACKNOWLEDGED:
            lasting_fault = self.kind is AlertKind.DEVICE and self.fault is not Fault.ALERTS
            return lasting_fault or (self.kind, self.severity) == (AlertKind.HELP, Severity.EMERGENCY)
        return self.state in (AlertState.ASKING, AlertState.RAISED)

    @property
    def public(self) -> bool:
        return self.state not in (AlertState.ASKING, AlertState.DECLINED)

    def is_for(self, viewer: str) -> bool:
        """`viewer` is the name on a caregiver's own token, or empty."""
        return not self.audience.confidential or is_same_name(self.audience.only, viewer)

    def shown(self, viewer: str = "") -> dict[str, Any]:
        """As JSON, without the device's own bookkeeping."""
        fields = self.model_dump(mode="json", exclude={"published", "subject", "delivery", "audience", "utterance_id"})
        only = self.audience.only
        return fields | {"to": only} | ({"words": None} if only and not is_same_name(only, viewer) else {})


def is_same_name(one: str | None, other: str | None) -> bool:
    return bool(one and other and one.strip().casefold() == other.strip().casefold())
