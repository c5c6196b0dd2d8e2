"""Something that the patient said, as it is stored: once, under an id that every record of it points to."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from appliance.domain.alert import is_same_name

EVERYONE, NOBODY = None, ""


class Voice(StrEnum):
    """`OTHER` is surely not the patient's. Typed words, and speech too short to tell by, are `UNKNOWN`."""

    PATIENT = "patient"
    OTHER = "other"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Utterance:
    """`audience` is EVERYONE, NOBODY, or one caregiver's name.

    It shares the audience and the fate of its `parent`, which drew the question that it answers. One that `continues`
    an earlier utterance becomes that one's parent.
    """

    id: str
    at: datetime
    words: str
    voice: Voice = Voice.UNKNOWN
    audience: str | None = EVERYONE
    parent: str | None = None
    continues: str | None = None

    def words_for(self, viewer: str) -> str:
        """`viewer` is the name on a caregiver's own token, or empty."""
        return self.words if self.audience is EVERYONE or is_same_name(self.audience, viewer) else ""
