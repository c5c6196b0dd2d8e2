"""The shape of a pack's rules for replies to the device's own questions."""

from appliance.language.packs.rules import Part


class Replies(Part, frozen=True):
    pass
