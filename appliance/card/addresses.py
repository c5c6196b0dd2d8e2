"""Addresses that a caregiver's phone is sent to, and from where it can reach them."""

from ipaddress import ip_address
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, HttpUrl, TypeAdapter, ValidationError

from appliance.card.problems import SlipError

_HOME_DOMAINS = (".local", ".lan", ".home", ".home.arpa", ".internal", ".fritz.box")


def _address(typed: str) -> str:
    """With no scheme, it is HTTPS. It ends in a slash."""
    slip = SlipError("it is not a plain web address", 'Write it like "https://bedside.example.org"')
    try:
        url = TypeAdapter(HttpUrl).validate_python(typed if "://" in typed else f"https://{typed.strip()}")
    except ValidationError:
        raise slip from None
    if url.username or url.query or url.fragment:  # As in a link that signs in: every push would carry its token.
        raise slip
    return f"{str(url).rstrip('/#?')}/"


Address = Annotated[str, AfterValidator(_address)]


def host_of(url: str) -> str:
    return urlsplit(url).hostname or ""


def is_indoors(host: str) -> bool:
    """Whether only the home's own network leads to it. Tailscale's addresses are neither private nor global."""
    try:
        return ip_address(host).is_private
    except ValueError:
        return "." not in host or host.lower().endswith(_HOME_DOMAINS)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
