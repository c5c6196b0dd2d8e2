"""While a programme is running, words in a voice that cannot be told wait for a yes to "Was that you?"."""

from dataclasses import replace

from appliance.dialogue.conversation.ask import Ask
from appliance.dialogue.conversation.talk import Talk
from appliance.domain.answer import YesNoKind
from appliance.domain.turn import UserTurn
from appliance.domain.utterance import Voice
from appliance.language.packs.pack import Pack
from appliance.language.understanding.intents import without_name

SPEAKER_CHECK = "speaker_check"


def is_in_doubt(turn: UserTurn, device_name: str, pack: Pack) -> bool:
    is_unknown = bool(turn.text) and turn.in_programme and turn.voice is Voice.UNKNOWN
    return is_unknown and without_name(turn.text, device_name, pack) is None


async def check_speaker(talk: Talk) -> None:
    """A no counts as silence, so that a programme cannot keep a question open for ever."""
    held, talk.route, talk.on_record = talk.turn, SPEAKER_CHECK, False
    answer = await talk.ask(Ask(talk.phrase("was_that_you"), YesNoKind.CHECK))
    if answer.is_settled and answer.turn.voice is not Voice.OTHER:
        talk.passed = replace(held, voice=Voice.PATIENT) if answer.is_yes else UserTurn(transcribed=True)
    else:
        talk.passed = answer.turn
