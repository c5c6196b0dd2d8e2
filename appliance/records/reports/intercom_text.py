"""How an intercom call went, in a reader's words."""

from collections.abc import Mapping
from typing import Any

from appliance.domain.intercom import Ending

_NOT_PUT_THROUGH = {
    Ending.DECLINED: "intercom_declined",
    Ending.UNANSWERED: "intercom_unanswered",
    Ending.CALLER_HUNG_UP: "intercom_unanswered",
}


def intercom_outcome(details: Mapping[str, Any], labels: Mapping[str, str]) -> str:
    """A call that is going on has no length yet, and nor has one that a restart cut off."""
    ending, seconds = details["ending"], details["seconds"]
    if seconds is not None:
        parts = [labels["intercom_talked"].format(minutes=max(1, round(seconds / 60)))]
        parts += [labels["intercom_cut_off"]] * (ending not in (Ending.CALLER_HUNG_UP, Ending.PATIENT_HUNG_UP))
    else:
        parts = [labels[_NOT_PUT_THROUGH.get(ending, "intercom_failed")]] if ending else []
    return ", ".join(parts + [labels["intercom_unasked"]] * details["unasked"])
