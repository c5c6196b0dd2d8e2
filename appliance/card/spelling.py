"""Keys, yes and no, and numbers, as people type them."""

import re
import tomllib
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

from appliance.card.problems import SlipError, quoted
from appliance.language.packs.pack import language_code
from appliance.language.packs.rules import unaccented

WORDS: dict[str, Any] = {
    key: words
    for name in ("words.toml", "form_words.toml")
    for key, words in tomllib.loads(Path(__file__).with_name(name).read_text("utf-8")).items()
}
QUOTES = "\"'“”„‘’‚«»"

_NUMBER = re.compile(r"[+-]?(?:\d{1,15}(?:[.,]\d{1,15})?|[.,]\d{1,15})(?:[Ee][+-]?\d\d?)?")
_DURATION = re.compile(r"(?P<amount>[\d.,]+) ?(?P<unit>:|[^\W\d]+)(?: ?(?P<rest>\d\d?) ?(?P<rest_unit>[^\W\d]+)?)?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def folded(text: object) -> str:
    return re.sub(r"[\W_]+", "", unaccented(str(text)[:200].lower()))


def as_key(text: str) -> str:
    """`quiet_hours` for "Quiet Hours" or "quiet-hours"."""
    return re.sub(r"[\s-]+", "_", text.strip().lower())


@cache
def _meanings(table: str) -> dict[str, str]:
    return {folded(word): meaning for meaning, words in WORDS[table].items() for word in words}


def meaning(table: str, text: object) -> str | None:
    return _meanings(table).get(folded(text))


def as_boolean(text: object) -> bool | None:
    word = unaccented(str(text)[:20].strip().lower())
    return True if word in WORDS["yes"] else False if word in WORDS["no"] else None


def as_number(text: object) -> int | float | None:
    if isinstance(text, int | float):
        return text
    digits = str(text).strip().replace("−", "-").replace("–", "-")
    if not _NUMBER.fullmatch(digits):
        return None
    if _THOUSANDS.fullmatch(digits):
        raise SlipError(
            f"{quoted(digits)} could be thousands or decimals",
            "Write thousands with no separator, or add a 0 to the decimals",
        )
    number = float(digits.replace(",", "."))
    return int(number) if number.is_integer() else number


def as_minutes(text: object) -> int | float | None:
    """A bare number is minutes already. Also "90 min", "1.5 hours", "1h30" and "1:30"."""
    if (number := as_number(text)) is not None:
        return number
    match = _DURATION.fullmatch(str(text)[:60].strip())
    if not match or (amount := as_number(match["amount"])) is None:
        return None
    unit = "hours" if match["unit"] == ":" else meaning("time_units", match["unit"])
    if unit == "hours" and (not match["rest_unit"] or meaning("time_units", match["rest_unit"]) == "minutes"):
        return as_number(f"{amount * 60 + int(match['rest'] or 0):.4f}")
    return amount if unit == "minutes" and not match["rest"] else None


def as_language(name: object) -> str | None:
    try:
        return language_code(str(name))
    except ValueError:
        return None


def nearest(word: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    return next(iter(get_close_matches(word[:100], list(known), 1, cutoff)), None)


def suggestion(word: str, known: Iterable[str]) -> str:
    """The cure for a word that is none of the known ones."""
    words = list(known)
    if match := nearest(word, words):
        return f'The nearest is "{match}"; correct the spelling'
    return f"Use one of: {', '.join(words[:20])}{', ...' * (len(words) > 20)}" if words else "Remove it"
