"""Lets one list of patterns stand in another, so that each word is written once."""

import re
from collections.abc import Mapping
from functools import reduce
from operator import getitem
from typing import Any

_SLOT = re.compile(r"\{([a-z_]+(?:\.\w+)+)\}")
_TABLES = ("words", "yes_no", "numbers", "choices", "rates", "routes", "emergencies")


def with_slots_filled(content: Mapping[str, Any]) -> dict[str, Any]:
    """In these tables, `{words.hesitations}` is any entry of that list or word table."""

    def any_pattern(slot: re.Match[str]) -> str:
        patterns: Any = reduce(getitem, slot[1].split("."), content)
        listed = [phrase.strip() for phrase in patterns.split(",")] if isinstance(patterns, str) else patterns
        return f"(?:{'|'.join(filled(listed))})"

    def filled(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: filled(each) for key, each in value.items()}
        if isinstance(value, list):
            return [filled(each) for each in value]
        return _SLOT.sub(any_pattern, value) if isinstance(value, str) else value

    return {key: filled(value) if key in _TABLES else value for key, value in content.items()}
