"""A denial of a denial: "I can't say I haven't", "not without pain". It only leans one way, so it is never sure."""

from collections.abc import Sequence

from appliance.language.packs.pack import Pack
from appliance.language.understanding.mentions import disowned_from
from appliance.language.words import content


def twice_denied(parts: Sequence[str], pack: Pack) -> str | None:
    """The inner denial, whose opposite is likely meant."""
    for part in parts:
        if match := pack.yes_no.litotes.search(part):
            return part[match.end() :].strip()
    return disowned_denial(parts, pack)


def disowned_denial(parts: Sequence[str], pack: Pack) -> str | None:
    """The "I haven't" of "I can't say I haven't"."""
    for index, part in enumerate(parts):
        if (start := disowned_from(parts, index, pack)) is None:
            continue
        inner = part[start:].strip()
        if not (denial := pack.words.negation.search(inner)):
            continue
        # In "I don't think I have, no", the recogniser may leave the comma out.
        is_a_no = pack.words.retraction.fullmatch(denial.group()) and pack.yes_no.no.match(inner, denial.start())
        if not is_a_no and (pack.words.negation_follows or not content(inner[: denial.start()], pack)):
            return inner
    return None
