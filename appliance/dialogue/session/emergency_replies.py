"""In an emergency, what the patient says to a caregiver's message goes back at once, with no read-back."""

import asyncio
from dataclasses import replace

from appliance.dialogue.adaptation.manner import Wish
from appliance.dialogue.conversation.ask import Remark
from appliance.dialogue.conversation.conversation import Conversation, Reply
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.session.asks import OpenAsks
from appliance.dialogue.skills.chat import ChatConversation
from appliance.dialogue.skills.memory import Memory
from appliance.dialogue.skills.messages import Messages
from appliance.dialogue.skills.reassurance import Reassurance
from appliance.dialogue.skills.registry import understand
from appliance.dialogue.skills.sending import Sending, message_to, send
from appliance.dialogue.skills.skill import ProactivePrompt
from appliance.domain.alert import IN_EMERGENCY
from appliance.domain.turn import Placement, UserTurn
from appliance.domain.utterance import EVERYONE

_ONLY_FOR_THE_DEVICE = ("repeat", *Wish, *Memory.commands)
_ONLY_FOR_THE_SENDER = (*Sending.intents, *Reassurance.intents)
_MOST_CHARACTERS = 1000  # ntfy turns a text of over 4 kB into a file.


class EmergencyReplies:
    def __init__(self, patient: PatientState, messages: Messages, asks: OpenAsks) -> None:
        self._patient, self._messages, self._asks = patient, messages, asks
        self._chat: Conversation | None = None

    async def break_in(self, chat: ChatConversation, message: ProactivePrompt) -> Reply:
        """No other question may follow the message, or the patient's answer would mean two things."""
        await self._asks.lapse_all()
        self._chat = chat
        return await chat.open(message)

    def note_set_aside(self, conversation: Conversation) -> None:
        if conversation is self._chat:
            self._messages.note_interruption()

    async def take(self, turn: UserTurn) -> bool:
        """Whether that settles it. A plain request is sent, and is met too."""
        patient, message = self._patient, self._messages.awaiting_reply
        if not (message and turn.text and turn.is_the_patients):
            return False
        if turn.confidential:  # They choose who hears of mistreatment, and it may not be the sender.
            patient.calls.await_reply(0)
            return False
        name = self._messages.name_of(message)
        remark = await understand(turn, patient.agents, patient.settings.device.name, [], patient.people)
        if self._is_for_another(remark, name):
            return False
        talk = patient.talk(remark)
        talk.on_record = False
        if await self._is_kept_from(name, talk.text):
            talk.say("not_sent")
            self._asks.unsaid += talk.take_lines()
            return True
        event = message_to(name, talk.text[:_MOST_CHARACTERS], turn, patient)
        assert event.said
        said = replace(event.said, audience=name if message.signed else EVERYONE, continues=None)
        if turn.need or turn.concerns:  # The words are on record as that too, for another audience.
            said = replace(said, id=f"{turn.id}-reply", parent=turn.id)
        with patient.despite_the_disk():
            await self._messages.note_answered(message, said, has_heard_it=turn.placement is Placement.REPLY)
        await send(patient, talk, event, said, about=IN_EMERGENCY)
        self._asks.unsaid += talk.take_lines()
        return not remark.is_a_request or remark.intent in _ONLY_FOR_THE_SENDER

    def _is_for_another(self, remark: Remark, name: str) -> bool:
        is_for_the_device = remark.is_a_request and remark.intent in _ONLY_FOR_THE_DEVICE
        addressee, _ = self._patient.people.addressee_in(remark.turn.text)
        return is_for_the_device or not remark.turn.text or addressee not in (None, name)

    async def _is_kept_from(self, name: str, text: str) -> bool:
        """ "Don't tell Ben" keeps nothing from Anna."""
        patient = self._patient
        if not await asyncio.to_thread(patient.agents.reader.replies.wants_privacy, text):
            return False
        ruled_out = patient.people.choice_in(text, patient.caregivers).ruled_out
        return not ruled_out or name in ruled_out
