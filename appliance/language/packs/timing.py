"""The shape of a pack's words for times, days and reminders. `en/timing.toml` explains each kind."""

from typing import TypeAlias

from appliance.language.packs.rules import Part

# By kind: phrases with commas between them, or such lists by their value. They are words, and no patterns.
Vocabulary: TypeAlias = dict[str, str | dict[str, str]]


class TimingWords(Part, frozen=True):
    """`words` count everywhere, `written` only on the card, and `spoken` only in what the patient says.

    `events` join those where the patient tells when something happened.
    """

    words: Vocabulary
    written: Vocabulary
    spoken: Vocabulary
    events: Vocabulary
    longest_number: int = 1
    compound_ends: list[str] = []
    verb_comes_last: bool = False
