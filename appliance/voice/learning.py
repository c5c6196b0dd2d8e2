"""What a spoken turn teaches of the patient's voice: its print, its measures, and how well it is made out."""

import asyncio
from collections.abc import Sequence

from appliance.dialogue.conversation.conversation import Conversation, Plan
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.skills.interview.conversation import InterviewConversation
from appliance.domain.sound import SpeechSegment
from appliance.domain.turn import UserTurn
from appliance.domain.utterance import Voice
from appliance.records.store.events import EventKind
from appliance.sound.speaker.identifier import SpeakerIdentifier
from appliance.sound.speaker.measures import voice_measures

_TELLING_WORDS = 3
_REPLY_SECONDS = 1.0


class VoiceLearning:
    def __init__(self, patient: PatientState, speakers: SpeakerIdentifier) -> None:
        self._patient, self._speakers = patient, speakers

    async def take(
        self, plan: Plan, segments: Sequence[SpeechSegment], conversation: Conversation, *, is_open: bool
    ) -> None:
        """The turn `is_open` unless it replied to a closed question."""
        patient, turn = self._patient, plan.turn
        if is_open and turn.is_the_patients and len(turn.text.split()) >= _TELLING_WORDS:
            await patient.note_transcript(sure=turn.sure)
        if not plan.teaches_voice:
            return
        await asyncio.sleep(_REPLY_SECONDS)  # Until then, the cores are the reply's.
        from_talk = not isinstance(conversation, InterviewConversation)
        if await self._speakers.learn(segments, from_talk=from_talk):
            await patient.save()
        is_own = turn.voice is Voice.PATIENT or not patient.speakers.voice_print.usable
        if from_talk or turn.in_programme or not (is_open and plan.answers and is_own):
            return
        if measures := await asyncio.to_thread(voice_measures, segments, turn.text):
            await patient.note(patient.event(EventKind.VOICE, UserTurn(), **measures))
