"""One intercom call, as the care page, the voice and the connection all see it.

connecting ──sound comes from the phone──▶ ringing ──the announcement has been said to its end──▶ talking

Any of the three may end, and the first cause that is given stands.
"""

import asyncio
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from appliance.alerts.active import ChangeSignal
from appliance.domain.intercom import Ending, Stage
from appliance.domain.sound import Samples
from appliance.records.store.events import Event, EventKind
from appliance.records.store.tokens import Token


def _ignore(_: Samples) -> None:
    pass


@dataclass(eq=False)
class IntercomCall:
    """`send` takes the room's sound to the phone, and `on_sound` is given the phone's."""

    token: Token
    at: datetime
    changes: ChangeSignal
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    stage: Stage = Stage.CONNECTING
    ending: Ending | None = None
    is_accepted: bool | None = None  # Until the patient has been asked.
    send: Callable[[Samples], None] = _ignore
    on_sound: Callable[[Samples], None] = _ignore
    talk_began: float | None = None
    talk_seconds: float | None = None

    @property
    def name(self) -> str:
        return self.token.name

    @property
    def event(self) -> Event:
        """For the timeline. One with no `ending` is going on, or was cut off by a restart."""
        details = {
            "by": self.name,
            "ending": self.ending,
            "seconds": None if self.talk_seconds is None else round(self.talk_seconds),
            "unasked": self.talk_began is not None and not self.is_accepted,
        }
        return Event(key=self.id, at=self.at, kind=EventKind.INTERCOM, details=details)

    def ring(self) -> None:
        if self.stage is Stage.CONNECTING:
            self._enter(Stage.RINGING)

    def note_answer(self, *, accepts: bool) -> None:
        self.is_accepted = accepts
        self.changes.notify()

    def talk(self, on_sound: Callable[[Samples], None]) -> None:
        self.on_sound, self.talk_began = on_sound, asyncio.get_running_loop().time()
        self._enter(Stage.TALKING)

    def end(self, ending: Ending) -> None:
        if self.stage is Stage.ENDED:
            return
        if self.talk_began is not None:
            self.talk_seconds = asyncio.get_running_loop().time() - self.talk_began
        self.ending, self.send, self.on_sound = ending, _ignore, _ignore
        self._enter(Stage.ENDED)

    async def ended(self) -> None:
        await self.changes.until(lambda: self.ending)

    def _enter(self, stage: Stage) -> None:
        self.stage = stage
        self.changes.notify()
