"""Speaking a caregiver's message, and taking a reply. It waits out quiet hours, unless help is on its way."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import datetime
from functools import partial

from appliance.dialogue.agents.phrasing import as_sentence
from appliance.dialogue.conversation.ask import Remark
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.skills.sending import ask_for_words, message_to, read_back
from appliance.dialogue.skills.skill import PatientSkill, Priority, ProactivePrompt
from appliance.domain.alert import is_same_name
from appliance.domain.answer import YesNoKind
from appliance.domain.errors import BedsideError
from appliance.domain.utterance import Utterance
from appliance.language.likeness import content
from appliance.records.store.messages import MAX_MESSAGE_CHARACTERS, Message, MessageLog

_AGAIN_SECONDS = 300.0
# In an emergency: how long a reply is awaited, how long more may follow one, and the least time to begin one.
_REPLY_SECONDS, _ADDING_SECONDS, _BETWEEN_SECONDS = 90.0, 25.0, 8.0
_MOST_UNSPOKEN = 20
_BARE_WORDS = 3


class MessageRefusedError(BedsideError):
    pass


class Messages(PatientSkill):
    def __init__(self, patient: PatientState) -> None:
        super().__init__(patient)
        self.log = MessageLog(patient.records.database, patient.config.id)
        self._next_try: dict[Message, float] = {}  # Those that have not been spoken to their end.
        self._urgent: set[Message] = set()
        self._last_urgent: Message | None = None
        self._is_answered, self._next_urgent_at, self._replies_end = False, 0.0, 0.0

    @property
    def awaiting_reply(self) -> Message | None:
        return self._last_urgent if self.patient.calls.awaits_reply else None

    async def load(self) -> None:
        self._next_try = dict.fromkeys(await self.log.unspoken(), 0.0)
        began = [alert.raised_at.replace(microsecond=0) for alert in self.patient.calls.all_emergencies]
        self._urgent = {each for each in self._next_try if began and datetime.fromisoformat(each.at) >= min(began)}

    async def send(self, sender: str, text: str, post_id: str | None = None, *, signed: bool = False) -> Message:
        is_urgent = bool(self.patient.calls.all_emergencies)
        if not 0 < len(text.strip()) <= MAX_MESSAGE_CHARACTERS:
            raise MessageRefusedError(
                f"A message must have from 1 to {MAX_MESSAGE_CHARACTERS} characters", "Send another"
            )
        if len(self._next_try) >= _MOST_UNSPOKEN * (1 + is_urgent):
            raise MessageRefusedError(f"{_MOST_UNSPOKEN} messages are already waiting to be spoken", "Withdraw some")
        message = await self.log.add(sender, text.strip(), self.patient.now(), post_id, signed=signed)
        self._next_try[message] = 0.0
        if is_urgent:
            self._urgent.add(message)
            await self.patient.calls.make_way(_REPLY_SECONDS)
        return message

    async def withdraw(self, id_: int) -> bool:
        """Whether it was still waiting."""
        if message := next((each for each in self._next_try if each.id == id_), None):
            await self.log.withdraw(message, self.patient.now())
            self._next_try.pop(message, None)
        return bool(message)

    def holds_back(self) -> str | None:
        """Why an ordinary message must wait."""
        agenda = self.patient.agenda
        causes = {
            "emergency": self.patient.calls.emergencies,
            "away": agenda.is_away,
            "quiet_hours": agenda.is_quiet,
            "hushed": self.patient.hushed,
        }
        return next((cause for cause, holds in causes.items() if holds), None)

    def due(self) -> ProactivePrompt | None:
        ready = [] if self.holds_back() else self._ready()
        return ProactivePrompt(Priority.MESSAGE, partial(self._speak, ready[0])) if ready else None

    def urgent(self) -> ProactivePrompt | None:
        """One that was sent in the emergency that is open. No question may hold it up."""
        is_time = self.patient.calls.all_emergencies and _clock() >= self._next_urgent_at
        ready = [message for message in self._ready() if message in self._urgent] if is_time else []
        return ProactivePrompt(Priority.URGENT_MESSAGE, partial(self._speak_urgently, ready[0])) if ready else None

    async def pass_on_urgent(self, say: Callable[[str], Awaitable[bool]]) -> None:
        """During an intercom call, when the patient's words are for the caller, and so no reply is taken."""
        for message in [each for each in self._ready() if each in self._urgent]:
            self._next_try[message] = _clock() + _REPLY_SECONDS
            phrase = self.patient.pack.talk.phrases["message"][0]
            if await say(phrase.format(name=message.sender, text=as_sentence(message.text))):
                with self.patient.despite_the_disk():
                    await self._delivered(message)

    def name_of(self, message: Message) -> str:
        """As the card spells it."""
        return next((name for name in self.patient.caregivers if is_same_name(name, message.sender)), message.sender)

    def note_interruption(self) -> None:
        """An urgent message that was broken off is spoken again at once."""
        if self._last_urgent and self._last_urgent in self._next_try:
            self._next_try[self._last_urgent], self._last_urgent, self._next_urgent_at = 0.0, None, 0.0
            self.patient.calls.await_reply(0)

    async def note_answered(self, message: Message, reply: Utterance, *, has_heard_it: bool) -> None:
        """In an emergency. The message keeps the first reply, and the patient may add to it for a little while."""
        self.patient.calls.await_reply(min(_ADDING_SECONDS, self._replies_end - _clock()))
        self._next_urgent_at, is_first, self._is_answered = 0.0, not self._is_answered, True
        if has_heard_it:
            await self._delivered(message)
        self.note_interruption()
        if is_first:
            await self.log.note_reply(message, reply)

    def _ready(self) -> list[Message]:
        return [message for message, at in self._next_try.items() if _clock() >= at]

    async def _speak_urgently(self, message: Message, talk: Talk) -> None:
        async def await_reply() -> None:
            self._replies_end = _clock() + _REPLY_SECONDS
            self.patient.calls.await_reply(_REPLY_SECONDS)
            await self.patient.calls.make_way(_REPLY_SECONDS)

        async def when_heard() -> None:
            self._next_urgent_at = _clock() + _BETWEEN_SECONDS
            await await_reply()
            await self._delivered(message)

        self._last_urgent, self._is_answered, self._next_urgent_at = message, False, _clock() + _REPLY_SECONDS
        await await_reply()
        talk.say("urgent_message", name=message.sender, text=as_sentence(message.text))
        talk.when_heard = when_heard

    async def _speak(self, message: Message, talk: Talk) -> None:
        self._next_try[message] = _clock() + _AGAIN_SECONDS
        lines = talk.phrase("message", name=message.sender, text=as_sentence(message.text))
        talk.when_heard = partial(self._delivered, message)
        question = talk.phrase("any_reply")
        answer = await talk.yes_or_no(YesNoKind.OFFER, lines + question, question, claims=_is_a_reply)
        if not (answer.is_settled and talk.turn.is_the_patients):
            return
        talk.on_record, is_bare = False, len(talk.text.split()) <= _BARE_WORDS or not content(talk.text, talk.pack)
        with self.patient.despite_the_disk():
            await self._delivered(message)  # They may have spoken before its last words.
        name = self.name_of(message)
        if answer.is_no and is_bare:
            talk.lines, talk.ends = talk.phrase("brief"), True
        elif not (answer.is_yes and is_bare) or await ask_for_words(talk, name):
            # They choose who hears of mistreatment, and it may not be the sender.
            reply = message_to(name, talk.text, talk.turn, self.patient)
            if not reply.confidential and (said := await read_back(self.patient, talk, reply)):
                with self.patient.despite_the_disk():
                    await self.log.note_reply(message, said)

    async def _delivered(self, message: Message) -> None:
        self._urgent.discard(message)
        if self._next_try.pop(message, None) is not None:
            await self.log.note_spoken(message, self.patient.now())


def _clock() -> float:
    return asyncio.get_running_loop().time()


def _is_a_reply(remark: Remark) -> bool:
    return remark.intent in (None, "send_message", "thanks", "greeting")
