"""Posting to ntfy, and hearing a tap: a button posts to a second topic, which the device follows."""

import asyncio
import base64
import contextlib
import functools
import logging
import ssl
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import httpx
from apprise.plugins.ntfy import NotifyNtfy
from pydantic import BaseModel, ValidationError

from appliance.alerts.push import PushError, UrlPush, refusal
from appliance.alerts.push_content import Button, PushContent
from appliance.card.addresses import host_of, is_indoors
from appliance.domain.alert import IN_EMERGENCY, Alert, AlertKind, AlertState, Severity
from appliance.domain.errors import BedsideError
from appliance.domain.tasks import retry

log = logging.getLogger(__name__)

_PRIORITIES = {Severity.EMERGENCY: 5, Severity.ROUTINE: 4, Severity.LOW: 2}
_UPDATE_PRIORITY = 3
_DAILY_QUOTA_SPENT = 42908
_SAME_METHOD_REDIRECTS = (307, 308)
_READ_SECONDS = 100.0  # ntfy sends a keepalive every 45 s.
_LONGEST_RETRY_SECONDS = 60.0
_EMPTY_POST = "triggered"
# From "Send test notification". Android's is translated, but like the iPhone's it has a title and names ntfy.
_TEST_POSTS = (
    "This is a test notification from the",
    "Hello friend, this is a test notification",
    "So I heard you like ntfy?",
    "It's almost like you want to hear what I have to say.",
    "already. Boy oh boy, where did the time go?",
    "There are nine million bicycles in Beijing",
    "I'm really excited that you're trying out ntfy.",
    "It's interesting to hear what people use ntfy for.",
)


class _Reply(BaseModel):
    """The parts that we read of an event, or of an error."""

    event: str = ""
    id: str = ""
    topic: str = ""
    title: str = ""
    message: str = ""
    encoding: str = ""
    attachment: dict[str, Any] | None = None
    time: int = 0
    code: int = 0

    @property
    def is_typed(self) -> bool:
        """By a person. A file's text may be an app's own, in any language, so none is taken."""
        is_test = any(part in self.message for part in _TEST_POSTS) or (self.title and "ntfy" in self.message.lower())
        return not (self.attachment or self.encoding or is_test or self.message == _EMPTY_POST)


@dataclass(frozen=True)
class ReplyTopic:
    url: str
    headers: tuple[tuple[str, str], ...]
    verify: bool


class NtfyPush(UrlPush):
    """The URL is Apprise's, and Apprise reads it. `replies` is where the buttons post.

    `messages` is where the caregiver may post something to be spoken. `outside` is the server's address for phones,
    which the buttons use if the URL's works only indoors.
    """

    def __init__(self, url: str, caregiver: str, compose: Callable[[Alert], PushContent], outside: str | None) -> None:
        super().__init__(url, caregiver, compose)
        options = _options(self._url)
        service: Any = NotifyNtfy(**options)
        port = f":{service.port}" if service.port else ""
        own_server = f"{'https' if service.secure else 'http'}://{service.host}{port}"
        self._server = service.cloud_notify_url if service.mode == "cloud" else own_server
        self._topics: list[str] = service.topics
        extras = {key: getattr(service, key) for key in ("click", "attach", "filename", "email", "delay")}
        extras |= {"tags": options.get("xtags"), "markdown": service.notify_format == "markdown"}
        self._extras = {key: value for key, value in extras.items() if value}
        reply_url = f"{self._server}/{self._topics[0][:58]}-reply"
        self.replies = ReplyTopic(reply_url, tuple(_login(service).items()), service.verify_certificate)
        is_moved = outside and is_indoors(host_of(self._server))
        self.button_url = f"{outside}{reply_url.rpartition('/')[2]}" if is_moved else reply_url
        self.messages = replace(self.replies, url=f"{self._server}/{self._topics[0][:58]}-say")

    async def _post(self, alert: Alert) -> None:
        """Of several topics, one is enough: to try again would repeat it on those that took it."""
        failures: list[PushError] = []
        async with await _client(self.replies, httpx.Timeout(None)) as client:
            for topic in self._topics:
                try:
                    await self._post_message(client, self._message(alert) | {"topic": topic})
                except PushError as failure:
                    failures.append(failure)
        if len(failures) == len(self._topics):
            raise failures[0]

    async def _post_message(self, client: httpx.AsyncClient, message: dict[str, Any]) -> None:
        try:
            response = await client.post(self._server, json=message)
            moved = response.next_request if response.status_code in _SAME_METHOD_REDIRECTS else None
            # As from http to https. Only ntfy's own answer shows that it was not to a login page.
            if moved and moved.url.host == response.url.host and _read((await client.send(moved)).content).id:
                return
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
            problem = "its certificate is not trusted" if untrusted else "the server could not be reached"
            raise PushError(problem) from error
        if _read(response.content).code == _DAILY_QUOTA_SPENT:
            raise PushError("ntfy's daily quota for this address is spent (429). See docs/alerts.md", 1800, 60)
        if not response.is_success:
            raise refusal(response.status_code)
        if response.content.lstrip().startswith(b"<"):
            raise PushError("a web page answered in ntfy's place, such as a network's login page")

    def _message(self, alert: Alert) -> dict[str, Any]:
        """A `click` in the URL is obeyed."""
        content = self._compose(alert)
        message: dict[str, Any] = {"click": content.link} if content.link else {}
        message |= self._extras | {"title": content.title, "message": content.text, "priority": _priority(alert)}
        return message | ({"actions": [self._action(button) for button in content.buttons]} if content.buttons else {})

    def _action(self, button: Button) -> dict[str, Any]:
        if button.link:
            return {"action": "view", "label": button.label, "url": button.link}
        request = {"url": self.button_url, "body": button.reply, "headers": dict(self.replies.headers)}
        return {"action": "http", "label": button.label, "clear": True} | request


def _priority(alert: Alert) -> int:
    if alert.kind is AlertKind.TALK or alert.about == IN_EMERGENCY:
        return _PRIORITIES[Severity.ROUTINE]  # Someone is waiting.
    if alert.is_sent_once or alert.kind is AlertKind.DIGEST:
        return _UPDATE_PRIORITY
    priority = _PRIORITIES[alert.severity]
    return priority if alert.state is AlertState.RAISED or alert.refined else min(priority, _UPDATE_PRIORITY)


class TopicFollower:
    """`take` gets the id and text of each post, but for those that ntfy or its apps wrote."""

    def __init__(self, topic: ReplyTopic, take: Callable[[str, str], Awaitable[None]]) -> None:
        self._topic, self._take_post = topic, take
        self._seen: deque[str] = deque(maxlen=1000)

    async def follow(self) -> None:
        """Until cancelled. Each connection replays the server's cache, so a tap while we were away still counts."""
        while True:
            await retry("Following ntfy", self._listen, wait_seconds=1, longest_wait_seconds=_LONGEST_RETRY_SECONDS)

    async def _listen(self) -> None:
        """Returns when a connection that had lasted ends, so that the next is made at once."""
        lasted, problem = False, "it closed the connection"
        try:
            async with (
                await _client(self._topic, httpx.Timeout(10, read=_READ_SECONDS)) as client,
                client.stream("GET", f"{self._topic.url}/json?since=all", follow_redirects=True) as response,
            ):
                async for line in response.raise_for_status().aiter_lines():
                    reply = _read(line.encode())
                    lasted = lasted or reply.event == "keepalive"
                    await self._take(reply)
        except httpx.HTTPStatusError as error:
            problem = f"it answered {error.response.status_code}"
            if error.response.status_code == httpx.codes.TOO_MANY_REQUESTS:
                await asyncio.sleep(_LONGEST_RETRY_SECONDS)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            problem = type(error).__name__  # Its message may quote the topic, which is a secret.
        if not lasted:
            raise BedsideError(f"No reply can be heard from the ntfy server ({problem})", "Still trying")
        await asyncio.sleep(1)

    async def _take(self, reply: _Reply) -> None:
        if reply.event == "message" and reply.id not in self._seen:
            if reply.topic not in ("", self._topic.url.rpartition("/")[2]):
                log.warning("Refused a post from an ntfy topic that is not on the card")
            elif reply.is_typed:
                await self._take_post(reply.id, reply.message)
            else:
                log.warning("Passed over an ntfy post that is a test, a file or empty")
            self._seen.append(reply.id)


async def posts_older_than(topic: ReplyTopic, seconds: float) -> list[str]:
    """The ids of all that the server holds, but for those that by its own clock were surely sent within that time."""
    try:
        async with await _client(topic, httpx.Timeout(10)) as client:
            response = await client.get(f"{topic.url}/json?poll=1&since=all&scheduled=1", follow_redirects=True)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise BedsideError(f"The ntfy server cannot be reached ({type(error).__name__})", "Still trying") from None
    # A network's login page must not pass for an empty topic.
    if not (response.is_success and "ndjson" in response.headers.get("content-type", "")):
        raise BedsideError(f"The ntfy server did not list its posts ({response.status_code})", "Still trying")
    now = -1.0
    with contextlib.suppress(ValueError):
        now = parsedate_to_datetime(response.headers.get("date", "")).timestamp()
    # Both times are rounded down. One still to come is of a post that was put off, and so cannot be dated.
    posts = map(_read, response.content.splitlines())
    return [post.id for post in posts if not 0 <= now - post.time <= seconds - 1]


def _options(url: str) -> dict[str, Any]:
    # Left to guess, Apprise can take a server's name for a topic on the public server.
    if urlsplit(url).path.strip("/") and "mode=" not in url:
        url = f"{url}{'&' if '?' in url else '?'}mode=private"
    return dict(NotifyNtfy.parse_url(url))


def _login(service: Any) -> dict[str, str]:
    if service.auth == "token":
        return {"Authorization": f"Bearer {service.token}"}
    if service.request_auth:
        return {"Authorization": f"Basic {base64.b64encode(':'.join(service.request_auth).encode()).decode()}"}
    return {}


def _read(content: bytes) -> _Reply:
    with contextlib.suppress(ValidationError):
        return _Reply.model_validate_json(content)
    return _Reply()


async def _client(topic: ReplyTopic, timeout: httpx.Timeout) -> httpx.AsyncClient:
    """Making one imports modules and reads certificates, which would hold up the event loop."""
    return await asyncio.to_thread(
        lambda: httpx.AsyncClient(headers=topic.headers, verify=_tls(verify=topic.verify), timeout=timeout)
    )


@functools.cache
def _tls(*, verify: bool) -> ssl.SSLContext:
    return httpx.create_ssl_context(verify=verify)
