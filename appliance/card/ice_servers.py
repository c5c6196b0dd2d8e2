"""The STUN and TURN servers that a card may name, for the intercom."""

import re
from functools import partial
from typing import Annotated

from pydantic import AfterValidator

from appliance.card.problems import SlipError

_HOST = r"[a-z0-9][a-z0-9.-]*(:(?P<port>\d+))?"
_SHAPES = {"stun": f"stun:{_HOST}", "turn": rf"turns?:{_HOST}(\?transport=(udp|tcp))?"}


def _server(scheme: str, typed: str) -> str:
    """The scheme may be left out, or written with a web address's slashes."""
    url = typed.strip().lower().replace("://", ":").rstrip("/")
    url = url if re.match(r"(stun|turn)s?:", url) else f"{scheme}:{url}"
    if not (match := re.fullmatch(_SHAPES[scheme], url)) or not 0 < int(match["port"] or 1) <= 65535:
        raise SlipError(f"it is not a {scheme.upper()} server's address", f'Write it like "{scheme}:example.org:3478"')
    return url


StunServer = Annotated[str, AfterValidator(partial(_server, "stun"))]
TurnServer = Annotated[str, AfterValidator(partial(_server, "turn"))]
