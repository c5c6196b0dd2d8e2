"""The MQTT topics and the alert's payload."""

import json
import re
from urllib.parse import quote

from appliance.domain.alert import Alert

ROOT = "bedside"
GRAVEST = "gravest"  # In an acknowledgement, in place of an id.


def topic(device_id: str, leaf: str) -> str:
    """Characters that mean something in a topic are percent-encoded, so that an id is always one level."""
    level = re.sub(r"[+#/%]|[^\x20-\x7e\w]", lambda match: quote(match.group(), safe=""), device_id)
    return f"{ROOT}/{level}/{leaf}"


def payload(alert: Alert, *, repeat: bool = False) -> str:
    extras = alert.model_dump(mode="json", include={"fault", "words", "by", "about"}, exclude_none=True)
    if alert.audience.only:  # A topic has many readers.
        extras = {key: value for key, value in extras.items() if key != "words"} | {"to": alert.audience.only}
    if alert.not_coming:
        extras["not_coming"] = {each.name: each.reason for each in alert.not_coming}
    extras |= {key: True for key, holds in {"corrected": alert.corrected, "repeat": repeat}.items() if holds}
    fields = alert.model_dump(mode="json", include={"id", "kind", "severity", "state"})
    return json.dumps(fields | {"raised_at": alert.raised_at.isoformat(timespec="seconds")} | extras)
