"""What the patient's reply to one of the device's own questions can say. A form's questions are the frame's."""

from dataclasses import dataclass
from enum import StrEnum


class YesNoKind(StrEnum):
    """What a yes-or-no question is for. The same words answer each differently: "I'm fine" is a no to most."""

    OFFER = "offer"  # "Would you like me to ask Anna to come?", "Shall I send it?", "Shall I cancel it?"
    PERMISSION = "permission"  # "May I tell Anna?"
    INVITATION = "invitation"  # "Is now a good time?", "Shall we do some more?"
    CHECK = "check"  # "Is that right?", "Was that you?"
    DONE = "done"  # "Have you done that?"
    HURT = "hurt"  # "Did you hurt yourself?"
    HARM = "harm"  # "Are you thinking of harming yourself?"
    ALONE = "alone"  # "Are you on your own just now?"


class Verdict(StrEnum):
    YES = "yes"
    NO = "no"
    UNCLEAR = "unclear"  # It is about the question, or may be, and settles nothing.
    ELSEWHERE = "elsewhere"  # It is about something else.
    # These two are never a yes-or-no reader's.
    GIVEN = "given"  # It has the words that were wanted, a person, or a wish that nobody be told.
    SILENCE = "silence"  # Or the question lapsed.


@dataclass(frozen=True)
class PersonChoice:
    """Caregivers, by their names on the card. `nobody` is a wish that no one at all be told."""

    chosen: str | None = None
    ruled_out: frozenset[str] = frozenset()
    nobody: bool = False
