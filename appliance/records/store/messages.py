"""Messages from a caregiver, to be spoken to one patient."""

from dataclasses import dataclass
from datetime import date, datetime

import apsw

from appliance.domain.alert import is_same_name
from appliance.domain.utterance import Utterance
from appliance.records.store.database import Database
from appliance.records.store.queries import rows
from appliance.records.store.utterances import store_utterance

MAX_MESSAGE_CHARACTERS = 500

_REPLY = "(SELECT words FROM utterances WHERE utterances.id = utterance_id)"
_COLUMNS = f"id, at, sender, text, spoken_at, {_REPLY}, withdrawn_at, signed"


@dataclass(frozen=True)
class Message:
    id: int
    at: str
    sender: str
    text: str
    spoken_at: str | None
    reply: str | None = None
    withdrawn_at: str | None = None
    signed: bool = False

    def reply_for(self, viewer: str) -> str | None:
        """One who wrote under the shared secret can only read it under that."""
        return self.reply if not self.signed or is_same_name(self.sender, viewer) else None


class MessageLog:
    def __init__(self, database: Database, patient_id: str) -> None:
        self._database, self._patient = database, patient_id

    async def add(self, sender: str, text: str, at: datetime, post_id: str | None, *, signed: bool) -> Message:
        query = "INSERT INTO messages (patient_id, at, sender, text, post_id, signed) VALUES (?, ?, ?, ?, ?, ?)"
        values = (self._patient, at.isoformat(timespec="seconds"), sender, text, post_id, signed)
        [row] = await rows(self._database, f"{query} RETURNING {_COLUMNS}", *values)
        return Message(*row)

    async def of_post(self, post_id: str) -> Message | None:
        found = await rows(self._database, f"SELECT {_COLUMNS} FROM messages WHERE post_id = ?", post_id)
        return Message(*found[0]) if found else None

    async def between(self, first: date, last: date) -> list[Message]:
        query = f"SELECT {_COLUMNS} FROM messages WHERE patient_id = ? AND at BETWEEN ? AND ? ORDER BY id"
        return [Message(*row) for row in await rows(self._database, query, self._patient, str(first), f"{last}T24")]

    async def latest(self, count: int) -> list[Message]:
        """Newest first."""
        query = f"SELECT {_COLUMNS} FROM messages WHERE patient_id = ? ORDER BY id DESC LIMIT ?"
        return [Message(*row) for row in await rows(self._database, query, self._patient, count)]

    async def unspoken(self) -> list[Message]:
        waits = "spoken_at IS NULL AND withdrawn_at IS NULL"
        query = f"SELECT {_COLUMNS} FROM messages WHERE patient_id = ? AND {waits} ORDER BY id"
        return [Message(*row) for row in await rows(self._database, query, self._patient)]

    async def note_spoken(self, message: Message, at: datetime) -> None:
        query = "UPDATE messages SET spoken_at = ? WHERE id = ?"
        await rows(self._database, query, at.isoformat(timespec="seconds"), message.id)

    async def note_reply(self, message: Message, reply: Utterance) -> None:
        def write(db: apsw.Connection) -> None:
            store_utterance(db, self._patient, reply)
            db.execute("UPDATE messages SET utterance_id = ? WHERE id = ?", (reply.id, message.id))

        await self._database.run(write)

    async def withdraw(self, message: Message, at: datetime) -> None:
        query = "UPDATE messages SET withdrawn_at = ? WHERE id = ?"
        await rows(self._database, query, at.isoformat(timespec="seconds"), message.id)
