"""Hearing with Parakeet. It writes freely, and then what was expected is scored against what it wrote."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import Self

import numpy as np

from appliance.domain.sound import RATE, Samples, SpeechSegment
from appliance.language.packs.pack import load_pack
from appliance.language.words import plain, without
from appliance.sound.speech.recogniser import SURELY_SPEECH, Expected, Transcript, is_brief
from appliance.sound.speech.scoring import IMPOSSIBLE, LEAST_PEAK_OF_A_WORD, Scoring
from appliance.sound.speech.synthesiser import Pico, Synthesiser
from appliance.sound.speech.transducer import FRAME_SAMPLES, MARKS, Spelling, Token, Transducer

_NAME_MARGIN_A_LETTER = 2.0
_SECOND_BLANK_WEIGHT = 0.1
_LONGEST_GAP_SECONDS, _WORD_FRAMES, _FEWEST_TOKENS_IN_A_GAP = 3.0, 3, 5
_NAME_LIKENESS, _PLAIN_WORD_PROBABILITY = 0.4, 0.85
_SURE_SCORE = -0.2  # The mean log probability of its tokens.
_CLOSURE_WEIGHT = 2.0  # After a whole sentence, it gives a comma up to half the odds. After a cut one, nearly all.
_SYLLABLE_SECONDS, _SYLLABLE_WORDS = 0.35, 2
_CRY_UNDER_SECONDS, _LEAD_IN_UNDER_SECONDS = 4.0, 5.0


class Parakeet:
    is_local = True

    def __init__(self, model: Transducer, language: str) -> None:
        self._weights, self._hints = model, load_pack(language).hearing
        self._model, self._lead_in = model.writing(self._hints.letters), None
        self._others: dict[str, Parakeet] = {language: self}
        if text := self._hints.lead_in:
            self._lead_in = Synthesiser(Pico(language)).synthesise(text).at(RATE), self._model.after(text)

    @classmethod
    def load(cls, folder: Path, language: str) -> Self:
        return cls(Transducer(folder), language)

    def speaking(self, language: str) -> "Parakeet":
        if language not in self._others:
            self._others[language] = Parakeet(self._weights, language)
        return self._others[language]

    def recognise(self, speech: SpeechSegment, expected: Expected, before: str = "") -> Transcript:
        is_short = len(speech.samples) < _LEAD_IN_UNDER_SECONDS * RATE
        lead_in, model = self._lead_in if self._lead_in and is_short else (None, self._model)
        frames = model.encode(speech.samples, lead_in)
        tokens = model.decode(frames)
        if not tokens and speech.peak >= LEAST_PEAK_OF_A_WORD:  # It sometimes passes over a whole faint sentence.
            tokens = model.decode(frames, _SECOND_BLANK_WEIGHT)
        named = _with_names(model, frames, tokens, expected.names)
        heard = _transcript(self._with_gaps_heard(speech.samples, named), speech)
        if len(speech.samples) > _CRY_UNDER_SECONDS * RATE:
            return heard
        scoring = Scoring(model, frames, _spelling_of(tokens), speech.peak)
        return scoring.weighed(heard, self._hints, expected if is_brief(speech) and not before else Expected())

    def _with_gaps_heard(self, samples: Samples, tokens: list[Token]) -> list[Token]:
        """It may pass over a whole clause, as when the voice changes. No pause in a passage is that long."""
        edges, model, whole = [-1, *(each.frame for each in tokens), len(samples) // FRAME_SAMPLES], self._model, []
        for at, (last, following) in enumerate(pairwise(edges)):
            if tokens and (following - last) * FRAME_SAMPLES > _LONGEST_GAP_SECONDS * RATE:
                skipped = samples[(last + _WORD_FRAMES) * FRAME_SAMPLES : following * FRAME_SAMPLES]
                found = model.decode(model.encode(skipped))
                whole += found if len(found) >= _FEWEST_TOKENS_IN_A_GAP else []
            whole += tokens[at : at + 1]
        return whole


def _transcript(tokens: Sequence[Token], speech: SpeechSegment) -> Transcript:
    """A doubtful detector needs a sure model, and more than the English "oh" or "yeah" that it writes for a dog."""
    text = " ".join("".join(token.piece for token in tokens).split()).lstrip(f"{MARKS} ")
    if not any(map(str.isalnum, text)):
        return Transcript()
    score, english = fmean(math.log(token.probability) for token in tokens if _is_spoken(token)), load_pack("en")
    if score < _SURE_SCORE and speech.end - speech.start < _SYLLABLE_SECONDS and len(text.split()) > _SYLLABLE_WORDS:
        return Transcript()
    if speech.peak < SURELY_SPEECH:
        words = without(plain(text, english), english.words.backchannel).split()
        if score < -(speech.peak**2) or len(words) < (1 if speech.peak >= LEAST_PEAK_OF_A_WORD else 2):
            return Transcript()
    return Transcript(text, score >= _SURE_SCORE, min(1.0, _CLOSURE_WEIGHT * tokens[-1].closure))


def _with_names(model: Transducer, frames: Samples, tokens: list[Token], names: Sequence[str]) -> list[Token]:
    """A doubtful word or two that is spelt like a name, and does not sound much more like itself, is that name."""
    starts = [at for at, token in enumerate(tokens) if token.piece.startswith(" ") or not _is_spoken(token) or not at]
    edges = [*starts, len(tokens)]
    found = []
    for start, end in (*pairwise(edges), *zip(edges, edges[2:], strict=False)):
        span = tokens[start:end]
        written = "".join(token.piece for token in span).replace(" ", "").lower()
        is_doubtful = math.prod(token.probability for token in span) < _PLAIN_WORD_PROBABILITY
        for name in names if is_doubtful and all(map(_is_spoken, span)) else ():
            if SequenceMatcher(None, written, name.lower()).ratio() >= _NAME_LIKENESS:
                following = next((token.frame for token in tokens[end:] if _is_spoken(token)), len(frames))
                stretch = frames[span[0].frame : max(following, span[-1].frame + 1)]
                own, spelling = _spelling_of(span), model.spelling(name)
                scores = model.scores(stretch, [own, spelling], IMPOSSIBLE / 3, span[0].before)
                margin = scores.get(spelling, -np.inf) - scores.get(own, IMPOSSIBLE)
                found.append((margin + _NAME_MARGIN_A_LETTER * len(name), start, end, name))
    named: list[Token | None] = list(tokens)
    for margin, start, end, name in sorted(found, reverse=True):
        if margin > 0 and all(named[at] is tokens[at] for at in range(start, end)):
            named[start:end] = [replace(tokens[start], piece=f" {name}"), *[None] * (end - start - 1)]
    return [token for token in named if token]


def _is_spoken(token: Token) -> bool:
    return token.piece == " " or bool(token.piece.strip(f" {MARKS}"))


def _spelling_of(tokens: Iterable[Token]) -> Spelling:
    return tuple(token.id for token in tokens if _is_spoken(token))
