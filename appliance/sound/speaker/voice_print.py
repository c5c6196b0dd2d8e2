"""The patient's voice, as learned from their answers. No sound can be made from it, but it is personal data."""

import logging
from collections.abc import Sequence
from functools import cached_property
from statistics import median
from typing import Self

import numpy as np
import numpy.typing as npt
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from appliance.domain.utterance import Voice
from appliance.sound.speaker.embedding import DIMENSIONS, TELLING_SECONDS, Embedding, interpolate, unit

log = logging.getLogger(__name__)

VOICE_PRINT_STATE_KEY = "voice_print"

# Likeness, by seconds of speech. Losing the patient's words is worse than keeping another's, and one word says little.
_OTHER_BELOW = {0.7: 0, 0.9: 0.7, 1.5: 0.8, 2: 0.85, 3: 0.875, 6: 0.89}
_PATIENT_FROM = {0.7: 1.15, 1: 1.03, 2: 0.96, 3: 0.94}
# What is added to the likeness of a voice that varies, by the likeness of its first answers to each other.
_ALLOWANCE = {0.88: 0.08, 1.04: 0}

_ENOUGH_SECONDS = 11  # What 15 s of answers hold, without their pauses.
_ONE_VOICE, _ODD_ONE_OUT = 0.86, 0.09
_MAJORITY = 0.6
_MOST_CANDIDATES = 24
_MEMORY_SECONDS, _LONGEST_SECONDS = 150, 8  # So that no answer moves the print by more than a twentieth.


class _Speech(BaseModel):
    """Some speech: a vector as it was heard, then one for each way in which it might sound another time."""

    model_config = ConfigDict(frozen=True, ser_json_bytes="base64", val_json_bytes="base64")

    vectors: bytes = Field(repr=False)
    seconds: float = Field(gt=0, allow_inf_nan=False)
    from_talk: bool = False  # None of it answered a form's question.

    @field_validator("vectors")
    @classmethod
    def _are_vectors(cls, vectors: bytes) -> bytes:
        lengths = np.linalg.norm(np.frombuffer(vectors, "<f2").reshape(-1, DIMENSIONS), axis=1)
        if not (len(lengths) and np.allclose(lengths, 1, atol=0.01)):
            raise ValueError("not unit vectors")
        return vectors

    @classmethod
    def blended(
        cls, parts: Sequence[Sequence[Embedding]], weights: Sequence[float], seconds: float, *, from_talk: bool
    ) -> Self:
        mean = np.average([[each.vector for each in part] for part in parts], axis=0, weights=weights)
        return cls(vectors=unit(mean).astype("<f2").tobytes(), seconds=seconds, from_talk=from_talk)

    @property
    def embeddings(self) -> list[Embedding]:
        vectors = np.frombuffer(self.vectors, "<f2").reshape(-1, DIMENSIONS).astype(np.float32)
        return [Embedding(vector, self.seconds) for vector in vectors]


class VoicePrint(BaseModel, frozen=True):
    """Answers wait as `candidates` until one voice has given most of them. From then, only that voice teaches it.

    One that is from talk alone may be a carer's, so answers to a form in another voice can still replace it.
    """

    known: _Speech | None = None
    steadiness: float = Field(default=1, allow_inf_nan=False)
    candidates: tuple[_Speech, ...] = ()

    @classmethod
    def from_json(cls, stored: str | None) -> Self:
        try:
            return cls.model_validate_json(stored or "{}")
        except ValidationError:
            log.warning("The voice print cannot be read, so the patient's voice is learned again.")
            return cls()

    @property
    def usable(self) -> bool:
        return self.known is not None

    @property
    def is_confirmed(self) -> bool:
        return self.known is not None and not self.known.from_talk

    def likeness(self, speech: Embedding) -> float:
        """0 until the print is usable."""
        allowance = interpolate(_ALLOWANCE, self.steadiness)
        return max((speech.likeness(each) + allowance for each in self._embeddings), default=0)

    def judge(self, speech: Embedding) -> Voice:
        if not self.usable:
            return Voice.UNKNOWN
        likeness = self.likeness(speech)
        if likeness >= interpolate(_PATIENT_FROM, speech.seconds):
            return Voice.PATIENT
        # The patient may speak for a moment in the middle of another's talk.
        if likeness >= interpolate(_OTHER_BELOW, speech.seconds) or Voice.PATIENT in map(self.judge, speech.windows):
            return Voice.UNKNOWN
        return Voice.OTHER

    def learn(self, variants: Sequence[Embedding], *, from_talk: bool = False) -> "VoicePrint":
        """With one more answer or remark. `variants` begin with it as it was heard."""
        heard = variants[0]
        if heard.seconds < TELLING_SECONDS:  # A print made of "yes" and "no" would know those words, not the voice.
            return self
        if self.known and heard.likeness(self._embeddings[0]) >= interpolate(_PATIENT_FROM, heard.seconds):
            weights = [_MEMORY_SECONDS, min(heard.seconds, _LONGEST_SECONDS)]
            seconds, from_talk = self.known.seconds + heard.seconds, from_talk and self.known.from_talk
            known = _Speech.blended([self._embeddings, variants], weights, seconds, from_talk=from_talk)
            return VoicePrint(known=known, steadiness=self.steadiness, candidates=self.candidates * from_talk)
        if self.known and (from_talk or self.is_confirmed):
            return self
        return self._with_candidate(_Speech.blended([variants], [1], heard.seconds, from_talk=from_talk))

    def _with_candidate(self, answer: _Speech) -> "VoicePrint":
        candidates = (*self.candidates, answer)[-_MOST_CANDIDATES:]
        heard = [candidate.embeddings[0] for candidate in candidates]
        weights = np.minimum([each.seconds for each in heard], _LONGEST_SECONDS)
        group, steadiness = _main_voice(heard, weights)
        seconds = sum(heard[n].seconds for n in group)
        # One long answer is not enough: it might be the radio.
        if len(group) < 2 or seconds < _ENOUGH_SECONDS or weights[group].sum() < _MAJORITY * weights.sum():
            return VoicePrint(known=self.known, steadiness=self.steadiness, candidates=candidates)
        parts, from_talk = [candidates[n].embeddings for n in group], all(candidates[n].from_talk for n in group)
        known = _Speech.blended(parts, list(weights[group]), seconds, from_talk=from_talk)
        return VoicePrint(known=known, steadiness=steadiness)

    @cached_property
    def _embeddings(self) -> list[Embedding]:
        return self.known.embeddings if self.known else []


def _main_voice(answers: Sequence[Embedding], weights: npt.NDArray[np.float64]) -> tuple[list[int], float]:
    """Which answers are in the voice that said most, and how like each other they are."""
    likeness = np.array([[one.likeness(another) for another in answers] for one in answers])
    np.fill_diagonal(likeness, np.inf)
    alike = likeness >= _ONE_VOICE
    group = np.flatnonzero(alike[np.argmax(alike @ weights)]).tolist()
    while len(group) > 1:
        fits = [median(likeness[m, n] for n in group if n != m) for m in group]
        if min(fits) >= median(fits) - _ODD_ONE_OUT:
            return group, float(median(fits))
        del group[np.argmin(fits)]
    return group, 1
