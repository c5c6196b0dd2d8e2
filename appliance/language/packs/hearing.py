"""The shape of what a pack tells the recogniser. `en/hearing.toml` explains each."""

from appliance.language.packs.rules import Part


class HearingHints(Part, frozen=True):
    letters: str
    lead_in: str = ""
    cries: list[str]
    calls: list[str]
    yes_or_no: list[str]
    other_replies: list[str]
