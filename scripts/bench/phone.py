"""A caregiver's phone: Chromium, with the studio's mouthpiece and earpiece, calling a real daemon over HTTPS."""

import re
import shutil
import ssl
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass

import httpx
from playwright.sync_api import Browser, Page, Route, expect, sync_playwright

from appliance.domain.sound import Samples
from bench.broker import free_port
from bench.relay import Relay, relay
from bench.studio import CALLER, DEVICE, EARPIECE, PATIENT, Studio, studio
from bench.subject import Subject, bedside

_SECRET = "a long enough secret"
_CARD = '[patient]\nid = "p1"\nname = "Margaret"\n[[caregivers]]\nname = "Anna"\n[[caregivers]]\nname = "Paul"\n'
_FLAGS = [
    "--allow-loopback-in-peer-connection",
    "--deny-permission-prompts",
    "--disable-features=WebRtcHideLocalIpsWithMdns",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
_CANDIDATE_PORT = re.compile(r"(?<=127\.0\.0\.1 )\d+(?= typ host)")
_HEARD_AT = {PATIENT: EARPIECE, CALLER: DEVICE}
_LATEST_SECONDS = 0.9


@dataclass
class House:
    """All sound goes by way of `line`. `api` holds the card's secret."""

    room: Studio
    daemon: Subject
    api: httpx.Client
    browser: Browser
    line: Relay

    def phone(self, name: str, *, may_use_microphone: bool = True) -> Page:
        """Signed in, and opened as a push's Talk button opens it."""
        token, url = self.api.post("/api/tokens", json={"name": name}).json()["token"], self.api.base_url
        page = self.browser.new_page(
            viewport={"width": 390, "height": 800},
            ignore_https_errors=True,
            permissions=["microphone"] if may_use_microphone else [],
        )
        page.route("**/api/intercom?*", self._by_relay)
        page.goto(f"{url}#{token}")
        page.get_by_role("button", name="Talk", exact=True).wait_for()
        page.goto(f"{url}#talk")
        return page

    def say(self, samples: Samples, channel: int) -> Samples:
        """Returns what came out at the other end."""

        def speak() -> None:
            self.room.say(samples, channel)
            time.sleep(_LATEST_SECONDS)

        return self.room.record(_HEARD_AT[channel], speak)

    def accept(self, page: Page, yes: Samples, rung: float) -> None:
        """A yes that came early, or was not heard for sure, is asked for once more."""
        self.room.device_finishes(rung)
        for _ in range(2):
            self.room.device_finishes(self.room.say(yes)[1])
            if page.get_by_text("You can talk now").is_visible():
                return
        shows(page, "You can talk now")

    def _by_relay(self, route: Route) -> None:
        if route.request.method != "POST":
            return route.continue_()
        answer = (response := route.fetch()).text()
        if port := _CANDIDATE_PORT.search(answer):
            self.line.target = int(port[0])
        return route.fulfill(response=response, body=_CANDIDATE_PORT.sub(str(self.line.port), answer))


def press(page: Page, name: str) -> None:
    page.locator("footer").get_by_role("button", name=name, exact=True).click()


def shows(page: Page, words: str, seconds: float = 15) -> None:
    expect(page.locator("body")).to_contain_text(words, timeout=seconds * 1000)


@contextmanager
def house() -> Iterator[House]:
    port = free_port()
    with studio(echo=True) as room, tempfile.TemporaryDirectory() as keys, relay() as line, sync_playwright() as driver:
        request = "openssl req -x509 -newkey rsa:2048 -nodes -keyout k.pem -out c.pem -subj /CN=localhost"
        subprocess.run(
            [*request.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=keys, check=True, capture_output=True
        )
        web = (
            f'[web]\nport = {port}\nsecret = "{_SECRET}"\ncertificate = "{keys}/c.pem"\nprivate_key = "{keys}/k.pem"\n'
        )
        trust, headers = ssl.create_default_context(cafile=f"{keys}/c.pem"), {"Authorization": f"Bearer {_SECRET}"}
        api = httpx.Client(base_url=f"https://127.0.0.1:{port}/", headers=headers, verify=trust, timeout=120)
        with api, bedside(room, [], _CARD + web) as daemon:
            browser = driver.chromium.launch(
                executable_path=shutil.which("chromium"),
                args=_FLAGS,
                ignore_default_args=["--mute-audio"],
                env={**room.environment, "PULSE_SINK": "earpiece", "PULSE_SOURCE": "mouthpiece"},
            )
            room.wait_until(lambda: _hears(api), 120)
            with closing(browser):
                yield House(room, daemon, api, browser, line)


def _hears(api: httpx.Client) -> bool:
    with suppress(httpx.ConnectError):
        return bool(api.get("/api/status").json()["hearing"])
    return False
