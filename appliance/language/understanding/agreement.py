"""Reading the reply to a skill's yes-or-no question."""

from appliance.language.packs.pack import Pack
from appliance.language.understanding.intents import asks
from appliance.language.understanding.values import yes_or_no
from appliance.language.words import is_only, plain

_ANSWER_WORDS = 8


def agrees(text: str, pack: Pack, *, says_so: bool | None = None) -> bool | None:
    """None when it is neither yes nor no; "yes, in a minute" is a no. `says_so` replaces "go ahead" and the like."""
    brief = len(text.split()) <= _ANSWER_WORDS
    if asks(text, pack) and len(text.split()) > 1:
        return None
    if brief and pack.talk.later.search(plain(text, pack)):
        return False
    if is_only(text, pack.talk.go_ahead, pack) if says_so is None else says_so:
        return True
    found = yes_or_no(text, pack) if brief else None
    return bool(found.value) if found and (found.sure or not found.value) else None
