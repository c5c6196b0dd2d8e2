"""Speaking a caregiver's message, and taking a reply. It waits out quiet hours, unless help is on its way."""

import asyncio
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
from appliance.language.likeness import content
from appliance.records.store.messages import MAX_MESSAGE_CHARACTERS, Message, MessageLog

_AGAIN_SECONDS = 300.0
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

    async def load(self) -> None:
        self._next_try = dict.fromkeys(await self.log.unspoken(), 0.0)

    async def send(self, sender: str, text: str, post_id: str | None = None, *, signed: bool = False) -> Message:
        is_urgent = bool(self.patient.calls.emergencies)
        if not 0 < len(text.strip()) <= MAX_MESSAGE_CHARACTERS:
            raise MessageRefusedError(
                f"A message must have from 1 to {MAX_MESSAGE_CHARACTERS} characters", "Send another"
            )
        if len(self._next_try) >= _MOST_UNSPOKEN * (1 + is_urgent):
            raise MessageRefusedError(f"{_MOST_UNSPOKEN} messages are already waiting to be spoken", "Withdraw some")
        message = await self.log.add(sender, text.strip(), self.patient.now(), post_id, signed=signed)
        self._next_try[message] = 0.0
        self._urgent |= {message} if is_urgent else set()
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
        now = asyncio.get_running_loop().time()
        ready = [message for message, at in self._next_try.items() if now >= at]
        if self.patient.calls.emergencies and (urgent := [message for message in ready if message in self._urgent]):
            return ProactivePrompt(Priority.URGENT_MESSAGE, partial(self._speak, urgent[0]))
        return (
            ProactivePrompt(Priority.MESSAGE, partial(self._speak, ready[0]))
            if ready and not self.holds_back()
            else None
        )

    async def _speak(self, message: Message, talk: Talk) -> None:
        self._next_try[message] = asyncio.get_running_loop().time() + _AGAIN_SECONDS
        lines = talk.phrase("message", name=message.sender, text=as_sentence(message.text))
        talk.when_heard = partial(self._delivered, message)
        if self.patient.calls.emergencies:
            talk.lines, talk.ends = lines, True
            return
        question = talk.phrase("any_reply")
        answer = await talk.yes_or_no(YesNoKind.OFFER, lines + question, question, claims=_is_a_reply)
        if not (answer.is_settled and talk.turn.is_the_patients):
            return
        talk.on_record, is_bare = False, len(talk.text.split()) <= _BARE_WORDS or not content(talk.text, talk.pack)
        with self.patient.despite_the_disk():
            await self._delivered(message)  # They may have spoken before its last words.
        name = next((name for name in self.patient.caregivers if is_same_name(name, message.sender)), message.sender)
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


def _is_a_reply(remark: Remark) -> bool:
    return remark.intent in (None, "send_message", "thanks", "greeting")
