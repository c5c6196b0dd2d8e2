"""What an interview and companion talk have in common, which is all that a session needs of either.

A turn has two halves. `prepare` understands, decides and starts writing the reply, but changes nothing, so it can run
while the patient may yet go on. `commit` stores the patient's words and the new state, and only then gives the reply.
"""

import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Protocol

from appliance.dialogue.agents.line import Line
from appliance.dialogue.conversation.reply import Reply
from appliance.domain.reading import Affect, Context
from appliance.domain.turn import Completeness, UserTurn


@dataclass
class Plan:
    """A turn that is worked out but not yet taken. Either commit it or discard it.

    With no `completeness`, the words are no turn. It `joins` when it takes the last turn again, with more words. It
    `answers` when it is worth keeping even if the same words are a possible call.
    """

    turn: UserTurn
    commit: Callable[[], Awaitable[Reply]] | None = None
    lines: list[Line] = field(default_factory=list)
    completeness: Completeness | None = Completeness.WHOLE
    joins: bool = False
    answers: bool = False
    teaches_voice: bool = False
    preface: str = ""  # Said before "Shall I call someone?", if the words draw that.
    affect: Affect | None = None
    passes_on: bool = False  # Its words reach a caregiver as it is, in a message or as a form's alert.
    timings_ms: dict[str, int] = field(default_factory=dict)

    def discard(self) -> None:
        for line in self.lines:
            line.discard()


@dataclass(frozen=True)
class Interjection:
    """A question put in the middle of a conversation. It takes the next words in the conversation's place."""

    lines: list[Line]
    prepare: Callable[[UserTurn], Plan]
    awaits_name: bool = False
    id: str = field(default_factory=lambda: secrets.token_hex(4))


class Conversation(Protocol):
    silence_seconds: float
    interjection: Interjection | None

    @property
    def over(self) -> bool:
        """It has ended, but an afterthought may still join the last turn."""

    @property
    def paused(self) -> bool:
        """What is said from now on is not for it."""

    @property
    def prompt_id(self) -> str:
        """Changes when what is being asked does."""

    @property
    def asked(self) -> str:
        """The form's question that is open."""

    @property
    def awaits_name(self) -> bool:
        """It has asked which caregiver."""

    @property
    def in_talk(self) -> bool:
        """Calm talk is going on."""

    @property
    def last_words(self) -> str:
        """The patient's, if late ones may join them."""

    @property
    def takes_any_voice(self) -> bool:
        """Someone else may speak for the patient."""

    def context(self) -> Context: ...

    def likely_words(self) -> list[str]:
        """What it may say next, likeliest first, for rendering ahead."""

    def restate(self) -> Reply:
        """What it last said, which is not recorded again."""

    async def prepare(self, turn: UserTurn) -> Plan: ...

    async def note_call(self, turn: UserTurn) -> None:
        """Keeps words that were a call, or about one. They use no turn, and answer nothing."""

    async def redact(self, words: str) -> None:
        """Takes the patient's last words out of all that is stored."""

    async def reword(self, rough: str, careful: UserTurn) -> None:
        """Puts the careful recogniser's words in the record."""
