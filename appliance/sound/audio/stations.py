"""A station's address to its sound. The address may be a stream, an .m3u or .pls list of them, or HLS."""

import io
import re
import ssl
from collections import deque
from contextlib import suppress
from urllib.parse import urljoin

import av
import certifi
import httpx
from av.container import InputContainer

from appliance.card.sound_files import SOUND_FORMATS, NoSoundError, open_sound
from appliance.domain.errors import BedsideError

_WAIT_SECONDS, _SEGMENT_WAIT_SECONDS = 10.0, 30.0
_LARGEST_LIST_BYTES, _LARGEST_SEGMENT_BYTES = 256_000, 8_000_000
_MOST_NESTING, _MOST_ADDRESSES = 3, 8
_PLS_ENTRY = re.compile(r"^\s*File\d+\s*=(.*)", re.IGNORECASE | re.MULTILINE)


def open_station(url: str) -> InputContainer:
    """The first address that gives sound, depth first."""
    waiting, failure = deque([(url, 0)]), Exception()
    for _ in range(_MOST_ADDRESSES):
        if not waiting:
            break
        address, depth = waiting.popleft()
        try:
            if container := _open_stream(address):
                return container
            address, content = _fetch(address, _LARGEST_LIST_BYTES)
            if b"#EXT-X-" in content:
                return _open_segmented(address)
            if depth < _MOST_NESTING:
                waiting.extendleft((entry, depth + 1) for entry in reversed(_entries(address, content)))
        except (av.FFmpegError, httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, BedsideError) as error:
            failure = error
    raise BedsideError("The station gives no sound", "Check its url, and the network") from failure


def _open_stream(url: str) -> InputContainer | None:
    """None if it answers with something that is not sound."""
    options = {"protocol_whitelist": "http,https,tcp,tls", "format_whitelist": f"{SOUND_FORMATS},mpegts"}
    with suppress(ValueError, EOFError, NoSoundError):
        return open_sound(url, options | {"tls_verify": "1", "ca_file": _authorities()}, timeout=_WAIT_SECONDS)
    return None


def _open_segmented(url: str) -> InputContainer:
    """FFmpeg does not hand its certificates on to the segments' connections, so those are fetched here."""

    def segment(address: str, _flags: int, _options: dict[str, str]) -> io.BytesIO:
        try:
            return io.BytesIO(_fetch(address, _LARGEST_SEGMENT_BYTES)[1])
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise ConnectionError(type(error).__name__) from error

    return open_sound(url, {"http_persistent": "0"}, format="hls", io_open=segment, timeout=_SEGMENT_WAIT_SECONDS)


def _fetch(url: str, largest_bytes: int) -> tuple[str, bytes]:
    """With the address at which any redirects ended. Nothing is unpacked, so the limit holds."""
    trust, content = ssl.create_default_context(cafile=_authorities()), bytearray()
    plain = {"Accept-Encoding": "identity"}
    with httpx.stream(
        "GET", url, headers=plain, verify=trust, follow_redirects=True, timeout=_WAIT_SECONDS
    ) as response:
        for chunk in response.raise_for_status().iter_raw():
            content += chunk
            if len(content) > largest_bytes:
                raise BedsideError("What the station sent is too large", "Check its url")
        return str(response.url), bytes(content)


def _entries(url: str, content: bytes) -> list[str]:
    text = "\n".join(content.decode("utf-8-sig", "replace").splitlines())
    if text.lstrip().startswith("<"):  # A web page's lines would pass for relative addresses.
        return []
    lines = (line.strip() for line in _PLS_ENTRY.findall(text) or text.splitlines())
    addresses = (urljoin(url, line) for line in lines if line and not line.startswith(("#", "[")))
    return [address for address in addresses if address.lower().startswith(("http://", "https://"))][:_MOST_ADDRESSES]


def _authorities() -> str:
    """The system's, or SSL_CERT_FILE. FFmpeg's own path, and that of some builds of Python, is not Debian's."""
    return ssl.get_default_verify_paths().cafile or certifi.where()
