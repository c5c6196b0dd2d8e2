"""The shape of a pack's rules for whom some words mean."""

from appliance.language.packs.rules import Part


class PeopleRules(Part, frozen=True):
    pass
