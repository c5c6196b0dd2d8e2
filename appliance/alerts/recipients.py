"""Who is called about an alert, and in which order."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import time

from appliance.alerts.channels import Caregiver
from appliance.domain.alert import Alert, AlertKind, Severity


def recipients(alert: Alert, caregivers: Sequence[Caregiver], now: time) -> list[Caregiver]:
    """The card's kinds and hours choose among them, but never leave an alert with nobody."""
    audience = alert.audience
    if audience.only:
        chosen = [each for each in caregivers if each.is_named(audience.only)]
        return chosen if alert.kind is AlertKind.TALK else [_alone(each) for each in chosen]
    willing = [each for each in caregivers if not each.gets or alert.kind in each.gets]
    on_duty = [each for each in willing if not each.hours or each.hours.hold_at(now)]
    if alert.kind in (AlertKind.WELL, AlertKind.DIGEST):
        return willing
    named = [each for each in caregivers if each.is_named(audience.first)]
    everyone = alert.severity is Severity.EMERGENCY or alert.kind in (AlertKind.HELP, AlertKind.TEST)
    ordered = [*named, *(on_duty or willing or caregivers), *(caregivers if everyone else ())]
    return [each for place, each in enumerate(ordered) if each not in ordered[:place]]


def _alone(caregiver: Caregiver) -> Caregiver:
    return replace(caregiver, pushes=[push for push in caregiver.pushes if push not in caregiver.shared])
