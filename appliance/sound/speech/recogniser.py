"""Sound to text: which Whisper to ask, and when not to believe it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from appliance.domain.sound import RATE, SpeechSegment
from appliance.sound.speech.whisper import Hypothesis, Whisper

BRIEF_SECONDS = 2.5
_QUICK_ENOUGH_SCORE = -0.45
_ROUGH_ENOUGH_SCORE = -0.6
_SURE_SCORE = -0.9
SURELY_SPEECH = 0.93
_SURE_FOR_THE_RECORD = -0.5  # A beam finds likelier text, so its scores run higher.
_GIBBERISH_SCORE = -2.5
_REPEAT_SECONDS = 0.4
_LOOP = re.compile(r"(\b.+?\W+)\1{2,}.*")


@dataclass(frozen=True)
class Expected:
    """What a brief reply is likely to be. For a closed question, `meaning` gives a text's value, or None.

    When `hurried`, a rough text will do for now. `name` is one that may come in speech of any length. Speech
    that is `unfinished` gets a text only if the quick model is sure of its value.
    """

    prompt: str
    meaning: Callable[[str], object | None] | None = None
    hurried: bool = False
    overheard: bool = False
    name: str = ""
    unfinished: bool = False


@dataclass(frozen=True)
class Transcript:
    text: str = ""
    sure: bool = True
    closure: float = 0.0
    rough: bool = False


class Recogniser(Protocol):
    is_local: bool

    def recognise(self, speech: SpeechSegment, expected: Expected, before: str) -> Transcript: ...

    def skim(self, speech: SpeechSegment) -> str:
        """As quickly as can be, for talk that is probably not meant for the device."""
        ...

    def pick_out(self, speech: SpeechSegment, prompt: str) -> str:
        """One voice among others. The prompt could put its words in any noise, so only a sure text is given."""
        ...

    def review(self, speech: SpeechSegment, prompt: str) -> Transcript | None:
        """For the record, of up to 30 s that are known to hold words. None if it has nothing better."""
        ...


class WhisperRecogniser:
    """The quick model hears brief closed answers; the careful one, everything else and whatever that one doubts."""

    is_local = True

    def __init__(self, careful: Whisper, quick: Whisper) -> None:
        self._careful = careful
        self._quick = quick

    def speaking(self, language: str) -> "WhisperRecogniser":
        return WhisperRecogniser(self._careful.speaking(language), self._quick.speaking(language))

    def recognise(self, speech: SpeechSegment, expected: Expected, before: str) -> Transcript:
        """`before` is the text of the turn so far."""
        brief = len(speech.samples) / RATE <= BRIEF_SECONDS and not before
        prompt = expected.prompt if brief else before
        prompt = f"{expected.name}. {prompt}".strip() if expected.name else prompt
        first_meaning = None
        if brief and expected.meaning:
            first = self._quick.hear(speech.samples, prompt)
            first_meaning = expected.meaning(first.text) if _is_speech(first, speech) and not first.looped else None
            if first_meaning is not None and first.score >= _QUICK_ENOUGH_SCORE:
                return Transcript(_as_often_as_said(first.text, speech), True, first.closure)
            if expected.unfinished:
                return Transcript()
        elif expected.hurried:
            first = self._quick.hear(speech.samples, prompt)
            enough = _QUICK_ENOUGH_SCORE if brief else _ROUGH_ENOUGH_SCORE
            if _is_speech(first, speech) and not first.looped and first.score >= enough:
                return Transcript(first.text, True, first.closure, rough=True)
        heard = self._careful.hear(speech.samples, prompt)
        if not _is_speech(heard, speech):
            return Transcript()
        if heard.looped:
            heard = self._careful.hear(speech.samples, "", roomy=True)
        text = _LOOP.sub(r"\1", heard.text).strip() if heard.looped else heard.text
        second_meaning = expected.meaning(text) if expected.meaning else None
        sure = second_meaning == first_meaning if first_meaning is not None else heard.score >= _SURE_SCORE
        text = text if second_meaning is None else _as_often_as_said(text, speech)
        return Transcript(text, sure and not heard.looped, heard.closure)

    def skim(self, speech: SpeechSegment) -> str:
        heard = self._quick.hear(speech.samples, "")
        return heard.text if _is_speech(heard, speech) else ""

    def pick_out(self, speech: SpeechSegment, prompt: str) -> str:
        heard = self._careful.hear(speech.samples, prompt)
        return heard.text if _is_speech(heard, speech) and heard.score >= _ROUGH_ENOUGH_SCORE else ""

    def review(self, speech: SpeechSegment, prompt: str) -> Transcript | None:
        prompt = prompt if speech.peak >= SURELY_SPEECH else ""
        heard = self._careful.hear(speech.samples, prompt, thorough=True)
        if heard.looped or not _is_speech(heard, speech) or heard.text.strip(".?!").lower() in prompt.lower():
            return None
        return Transcript(heard.text, heard.score >= _SURE_FOR_THE_RECORD)


def _as_often_as_said(text: str, speech: SpeechSegment) -> str:
    """Whisper may double a lone value. "Yes yes yes" takes long enough to be believed."""
    words = text.split()
    if len({word.strip(".,!?").lower() for word in words}) > 1:
        return text
    return " ".join(words[: max(1, int((speech.end - speech.start) / _REPEAT_SECONDS))])


def _is_speech(heard: Hypothesis, speech: SpeechSegment) -> bool:
    """Prompted with "yes" and "no", Whisper hears them in a sneeze. So a doubtful detector needs a sure Whisper."""
    if not any(character.isalnum() for character in heard.text):
        return False
    if speech.peak >= SURELY_SPEECH:
        return heard.score >= _GIBBERISH_SCORE
    return not heard.looped and heard.score >= -(speech.peak**2)
