"""The two ways in which a simulated patient reaches an interview: in this process, or over a device's HTTP API."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Protocol

import httpx

from appliance.card.forms.questions import as_written
from appliance.dialogue.session.session import Session
from appliance.dialogue.session.text import TextChannel, TextReply
from appliance.domain.errors import BedsideError
from appliance.domain.form import Form
from appliance.domain.turn import UserTurn
from appliance.language.packs.pack import Pack
from appliance.records.reports.document import Part, document

PATIENT_ID = "bedside-simulate"

_HTTP_SECONDS = 60


@dataclass(frozen=True)
class Cue(TextReply):
    """`expects` is the question, while its value is what is wanted."""

    expects: Part | None


class Transport(Protocol):
    async def start(self) -> Cue: ...

    async def say(self, text: str) -> Cue: ...

    async def report(self) -> Part: ...


class InProcess:
    def __init__(self, session: Session, form: Form) -> None:
        self._session, self._form = session, form

    async def start(self) -> Cue:
        self._interview = self._session.interviews.start(self._form)
        self._channel = TextChannel(self._session.screening, self._session, self._interview)
        return self._cue(await self._channel.begin())

    async def say(self, text: str) -> Cue:
        return self._cue(await self._channel.take(UserTurn(text)))

    async def report(self) -> Part:
        await self._interview.report()
        return document(await self._session.patient.records.load(self._interview.journal.interview.id))

    def _cue(self, said: TextReply) -> Cue:
        wanted = self._interview.value_wanted if said.question else None
        return Cue(said.reply, said.question, said.done, as_written(wanted) if wanted else None)


class OverHttp:
    def __init__(self, client: httpx.AsyncClient, form_id: str, pack: Pack) -> None:
        self._client, self._form_id, self._stop = client, form_id, pack.simulation["stop"][0]

    async def start(self) -> Cue:
        cue = await self._turn("interviews", form=self._form_id)
        if len((await self.report())["traces"]) > 1:  # The device resumed one that an earlier run left unfinished.
            await self.say(self._stop)
            cue = await self._turn("interviews", form=self._form_id)
        return cue

    async def say(self, text: str) -> Cue:
        return await self._turn(f"interviews/{self._id}/turns", text=text)

    async def report(self) -> Part:
        return await _call(self._client, "GET", f"interviews/{self._id}")

    async def _turn(self, path: str, **body: str) -> Cue:
        turn = await _call(self._client, "POST", path, body)
        self._id: str = turn["id"]
        return Cue(turn["reply"], turn["question"], turn["done"], turn["expects"])


@contextlib.asynccontextmanager
async def over_http(url: str, token: str | None, form_id: str, pack: Pack) -> AsyncIterator[OverHttp]:
    """As a patient of its own, whose words page nobody. `token` is a caregiver's, to issue that patient's."""
    base = (url if "://" in url else f"http://{url}").rstrip("/").removesuffix("/api")

    def client(secret: str | None) -> httpx.AsyncClient:
        try:
            auth = ("", secret) if secret else None
            return httpx.AsyncClient(base_url=f"{base}/api/", auth=auth, timeout=_HTTP_SECONDS, trust_env=False)
        except httpx.InvalidURL as error:
            raise BedsideError(f"{url!r} is not an address", "Write it like http://localhost:8000") from error

    async with client(token) as caregiver:
        wanted = {"name": pack.demo["name"][0], "patient": PATIENT_ID, "language": pack.code}
        issued = await _call(caregiver, "POST", "tokens", wanted)
        try:
            async with client(issued["token"]) as patient:
                yield OverHttp(patient, form_id, pack)
        finally:
            with contextlib.suppress(httpx.HTTPError):
                await caregiver.delete(f"tokens/{issued['id']}")


async def _call(client: httpx.AsyncClient, method: str, path: str, body: dict[str, str] | None = None) -> Part:
    try:
        response = await client.request(method, path, json=body)
        content: Part = response.json()
    except (httpx.HTTPError, ValueError) as error:
        cause = f"No Bedside answers at {client.base_url} ({type(error).__name__})"
        raise BedsideError(cause, "Check --url, and that its card has [web]") from error
    if not response.is_success:
        cure = "Give a caregiver's --token" if response.status_code in (401, 403) else "See its log"
        raise BedsideError(f"The device answered {response.status_code} to {path}: {response.text[:200]}", cure)
    return content
