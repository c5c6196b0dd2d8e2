"""An intercom call: live voice between a caregiver's phone and the bedside. A plain "call" is one for help."""

from enum import StrEnum


class Stage(StrEnum):
    CONNECTING = "connecting"  # The room knows nothing of it yet.
    RINGING = "ringing"
    TALKING = "talking"  # Only now is there sound, either way.
    ENDED = "ended"


class Refusal(StrEnum):
    """Why one cannot begin."""

    TURNED_OFF = "turned_off"
    NEEDS_OWN_TOKEN = "needs_own_token"
    NEEDS_HTTPS = "needs_https"
    BUSY = "busy"
    MUTED = "muted"
    DEAF = "deaf"
    QUIET_HOURS = "quiet_hours"


class Ending(StrEnum):
    CALLER_HUNG_UP = "caller_hung_up"
    PATIENT_HUNG_UP = "patient_hung_up"
    DECLINED = "declined"
    UNANSWERED = "unanswered"
    NO_CONNECTION = "no_connection"
    DROPPED = "dropped"
    MUTED = "muted"
    DEAF = "deaf"
    REVOKED = "revoked"
    LEFT_OPEN = "left_open"
    FAULT = "fault"
