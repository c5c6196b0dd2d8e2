"""Units of measure, by their UCUM codes, and the one that a question asks for."""

from dataclasses import dataclass

from appliance.language.packs.pack import Pack


@dataclass(frozen=True)
class Unit:
    """`size` is in minutes, kilograms, litres or metres. `part` is the unit of the 20 in "an hour twenty"."""

    quantity: str
    size: float
    part: str | None = None


UNITS = {
    "s": Unit("time", 1 / 60),
    "min": Unit("time", 1, "s"),
    "h": Unit("time", 60, "min"),
    "d": Unit("time", 1440),
    "wk": Unit("time", 7 * 1440),
    "mo": Unit("time", 365.25 / 12 * 1440),
    "a": Unit("time", 365.25 * 1440),
    "ug": Unit("mass", 1e-9),
    "mg": Unit("mass", 1e-6),
    "g": Unit("mass", 1e-3),
    "kg": Unit("mass", 1),
    "[lb_av]": Unit("mass", 0.45359237),
    "[stone_av]": Unit("mass", 14 * 0.45359237, "[lb_av]"),
    "mL": Unit("volume", 1e-3),
    "cL": Unit("volume", 1e-2),
    "dL": Unit("volume", 1e-1),
    "L": Unit("volume", 1),
    "cm": Unit("length", 1e-2),
    "m": Unit("length", 1),
    "km": Unit("length", 1000),
    "[in_i]": Unit("length", 0.0254),
    "[ft_i]": Unit("length", 0.3048, "[in_i]"),
    "[yd_i]": Unit("length", 0.9144),
    "[mi_i]": Unit("length", 1609.344),
    "Cel": Unit("celsius", 1),
    "[degF]": Unit("fahrenheit", 1),
}
MINUTE, HOUR, DAY = UNITS["min"], UNITS["h"], UNITS["d"]

# Where a question names no unit, the first whose limit its maximum does not pass.
_BY_MAXIMUM = {
    "time": ((24, "h"), (1440, "min")),
    "mass": ((300, "kg"), (700, "[lb_av]")),
    "length": ((3, "m"), (260, "cm")),
    "celsius": ((50, "Cel"),),
    "fahrenheit": ((120, "[degF]"),),
}


def unit_at(words: str, position: int, pack: Pack) -> tuple[Unit, int] | None:
    """The unit that starts at a position, and where it ends."""
    for code, cue in pack.numbers.measures.items():
        if match := cue.match(words, position):
            return UNITS[code], match.end()
    return None


def unit_asked(words: str, pack: Pack) -> Unit | None:
    """As in "How many hours…", "…, in kilos?", "Minutes of exercise" and "Weight (kg)"."""
    rules = pack.numbers
    for cue in (rules.how_many, rules.in_unit):
        for match in cue.finditer(words):
            if found := unit_at(words, match.end() + 1, pack):
                return found[0]
    if rules.how_old.search(words):
        return UNITS["a"]
    if rules.how_many.search(words):
        return None
    first, last = unit_at(words, 0, pack), unit_at(words, words.rfind(" ") + 1, pack)
    # "…this week?" ends on a period, not on the answer's unit.
    return first[0] if first else last[0] if last and last[0].size < DAY.size else None


def unit_implied(quantity: str, maximum: float | None) -> Unit | None:
    limits = _BY_MAXIMUM.get(quantity, ()) if maximum is not None else ()
    return next((UNITS[code] for limit, code in limits if (maximum or 0) <= limit), None)
