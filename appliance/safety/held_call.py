"""A call that waits a moment for its sentence to end.

"Can you ring Anna?" is a call for help, unless it goes on "I just fancy a natter". Said to the device, it is judged
with the whole turn. If no whole turn comes, it is raised all the same.
"""

import asyncio
from collections.abc import Awaitable, Callable

from appliance.domain.tasks import contained
from appliance.domain.turn import UserTurn

_LONGEST_SECONDS = 6.0


class HeldCall:
    def __init__(self) -> None:
        self._waiting: asyncio.Task[None] | None = None
        self._turn = UserTurn()

    def hold(self, turn: UserTurn, raise_it: Callable[[], Awaitable[None]]) -> None:
        """Saying it again does not put it off."""

        async def raise_later() -> None:
            await asyncio.sleep(_LONGEST_SECONDS)
            with contained("A call that was held"):
                await raise_it()

        if not self._waiting or self._waiting.done():
            self._turn, self._waiting = turn, asyncio.create_task(raise_later())

    def settle(self, turn: UserTurn) -> None:
        """That turn has been judged, and stands in its place if it holds the same speech."""
        if self._waiting and turn.text and turn.began < self._turn.ended <= turn.ended:
            self._waiting.cancel()
            self._waiting = None
