"""What a caregiver's "I'm coming" or "I can't come" does to an alert. It has no I/O or clock.

"I'm coming"      answers it. From far away, it does not stop the search for someone who can be in the room
"I can't come"    has the next caregiver called. From the one who was coming, it raises the alert again
"""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import Enum, auto

from appliance.alerts.channels import Acknowledgement, Caregiver
from appliance.domain.alert import Alert, AlertState, NotComing, Reason, is_same_name

_DOUBLE_TAP = timedelta(seconds=30)
_MOST_POSTS, _MOST_NOT_COMING = 100, 20


class Outcome(Enum):
    NOTHING = auto()
    ANSWERED = auto()
    PASSED_ON = auto()
    WITHDRAWN = auto()


def take_tap(alert: Alert, tap: Acknowledgement, caregivers: Sequence[Caregiver], now: datetime) -> Outcome:
    """Notes it on the alert, whose state is the caller's to change."""
    caregiver = next((each for each in caregivers if each.is_named(tap.name)), None)
    name, is_raised = caregiver.name if caregiver else tap.name, alert.state is AlertState.RAISED
    if tap.coming and not (is_raised and tap.round in (None, alert.round)):
        return Outcome.NOTHING
    if caregiver and caregiver.pushes:  # They may have seen it on the care page, before their turn came.
        alert.delivery.note_told(caregiver.name)
    if not tap.coming:
        if not alert.can_be_passed_on or not _note(alert, name, Reason.DECLINED, now):
            return Outcome.NOTHING
        was_coming = alert.state is AlertState.ACKNOWLEDGED and (
            alert.by == tap.name or is_same_name(alert.by, tap.name)
        )
        return Outcome.PASSED_ON if is_raised else Outcome.WITHDRAWN if was_coming else Outcome.NOTHING
    if caregiver and not caregiver.near and alert.needs_someone_there:
        is_new = _note(alert, name, Reason.FAR, now)
        if any(each.near for each in caregivers):
            return Outcome.PASSED_ON if is_new else Outcome.NOTHING
    else:
        alert.not_coming = [each for each in alert.not_coming if not is_same_name(each.name, name)]
    alert.by = tap.name
    return Outcome.ANSWERED


def is_first_reading(alert: Alert, post_id: str) -> bool:
    """ntfy gives its posts again at each connection, and an old tap must not undo a later one."""
    if is_first := post_id not in alert.delivery.posts:
        alert.delivery.posts = [*alert.delivery.posts, post_id][-_MOST_POSTS:]
    return is_first


def _note(alert: Alert, name: str | None, reason: Reason, now: datetime) -> bool:
    """Whether it is news. A tap with no name cannot be told from another's."""
    if name:
        own = [each for each in alert.not_coming if is_same_name(each.name, name)]
        if any(each.reason is reason and abs(now - each.at) < _DOUBLE_TAP for each in own):
            return False
        others = [each for each in alert.not_coming if each not in own]
        alert.not_coming = [*others, NotComing(name=name, reason=reason, at=now)][-_MOST_NOT_COMING:]
    return True
