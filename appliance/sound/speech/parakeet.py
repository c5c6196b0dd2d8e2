"""Hearing with Parakeet. It writes freely, and then what was expected is scored against what it wrote.

Scores are natural logarithms of probabilities. docs/performance.md names the sounds that the margins were set on.
"""

import math
from collections import defaultdict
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
from appliance.sound.speech.synthesiser import Pico, Synthesiser
from appliance.sound.speech.transducer import FRAME_SAMPLES, MARKS, Spelling, Token, Transducer

# How far each may score under the free text. Longer words start from worse odds, so each letter adds to that.
_CRY_MARGIN, _LIKE_A_CRY_MARGIN = 0.9, 3.9
_ANSWER_MARGIN, _SURE_ANSWER_MARGIN, _NOISY_ANSWER_MARGIN = 6.5, 2.8, 2.2
_MARGIN_A_LETTER, _NAME_MARGIN_A_LETTER = 0.4, 2.0
_LEAST_CRY_SCORE = -3.0  # Under that, it only did well because nothing else did.
_SURE_ANSWER_LEAD = 1.0  # Over any answer that means something else.
_DETECTORS_WEIGHT, _LEAST_PEAK_OF_A_WORD = 10.0, 0.88
_SECOND_BLANK_WEIGHT = 0.1
_LONGEST_GAP_SECONDS, _WORD_FRAMES, _FEWEST_TOKENS_IN_A_GAP = 3.0, 3, 5
_NAME_LIKENESS, _PLAIN_WORD_PROBABILITY = 0.4, 0.85
_SURE_SCORE = -0.2  # The mean of its tokens'.
_WORTH_SCORING, _IMPOSSIBLE = 10.0, -100.0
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
        if not tokens and speech.peak >= _LEAST_PEAK_OF_A_WORD:  # It sometimes passes over a whole faint sentence.
            tokens = model.decode(frames, _SECOND_BLANK_WEIGHT)
        named = _with_names(model, frames, tokens, expected.names)
        heard = _transcript(self._with_gaps_heard(speech.samples, named), speech)
        if len(speech.samples) > _CRY_UNDER_SECONDS * RATE:
            return heard
        cries, answers = self._hints.cries, expected.answers if is_brief(speech) and not before else ()
        own = _spelling_of(tokens)
        free = model.scores(frames, [own], _IMPOSSIBLE).get(own, _IMPOSSIBLE)
        # Noise can score as high as a real "no", so the detector's doubt counts against all that was expected.
        doubt = _DETECTORS_WEIGHT * max(0.0, SURELY_SPEECH - speech.peak)
        margins = _margins(model, frames, [*cries, *answers], free + doubt)
        cry, best = max(cries, key=margins.__getitem__), max((margins[each] for each in answers), default=-np.inf)
        if margins[cry] > best - _SURE_ANSWER_LEAD:
            if margins[cry] >= max(best, -_CRY_MARGIN) and margins[cry] + free >= _LEAST_CRY_SCORE:
                return Transcript(cry, closure=1.0)
            if margins[cry] + doubt / 2 >= -_LIKE_A_CRY_MARGIN:
                return replace(heard, text=heard.text or "…", sure=False, like_a_cry=True)
        if speech.peak < SURELY_SPEECH and best < -_NOISY_ANSWER_MARGIN:
            return heard
        answer = _answer(heard, {text: margins[text] for text in answers}, expected)
        is_a_word = speech.peak >= _LEAST_PEAK_OF_A_WORD or best >= -_SURE_ANSWER_LEAD
        return replace(answer, sure=answer.sure and is_a_word) if answer else heard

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
    if speech.peak < SURELY_SPEECH:
        words = without(plain(text, english), english.words.backchannel).split()
        if score < -(speech.peak**2) or len(words) < (1 if speech.peak >= _LEAST_PEAK_OF_A_WORD else 2):
            return Transcript()
    return Transcript(text, score >= _SURE_SCORE, tokens[-1].closure)


def _margins(model: Transducer, frames: Samples, texts: Iterable[str], par: float) -> dict[str, float]:
    """How far each text scores over `par`, with its letters' share."""
    spellings = {text: {model.spelling(each) for each in (text, text[:1].lower() + text[1:])} for text in texts}
    scores = model.scores(frames, set().union(*spellings.values()), par - _WORTH_SCORING)
    return {
        text: float(np.logaddexp.reduce([scores.get(each, -np.inf) for each in ways]))
        + _MARGIN_A_LETTER * sum(map(str.isalpha, text))
        - par
        for text, ways in spellings.items()
    }


def _answer(free: Transcript, margins: dict[str, float], expected: Expected) -> Transcript | None:
    """The best of the answers, if it should replace the free text. Ways to say the same thing count together."""
    if not (meaning := expected.meaning):
        return None
    ways: dict[str, list[str]] = defaultdict(list)
    for text in sorted(margins, key=margins.__getitem__, reverse=True):
        if margins[text] > -np.inf and (value := meaning(text)) is not None:
            ways[repr(value)].append(text)
        elif margins[text] >= -_SURE_ANSWER_MARGIN:
            ways[text].append(text)
    totals = {key: float(np.logaddexp.reduce([margins[text] for text in texts])) for key, texts in ways.items()}
    ranked = sorted(totals, key=totals.__getitem__, reverse=True)
    if not ranked or (margin := totals[ranked[0]]) < -_ANSWER_MARGIN:
        return None
    text, is_near = ways[ranked[0]][0], margin >= -_SURE_ANSWER_MARGIN
    leads = not ranked[1:] or margin - totals[ranked[1]] >= _SURE_ANSWER_LEAD
    value = meaning(free.text) if free.text else None
    if value is not None and value == meaning(text):
        return replace(free, text=text if is_near and " " not in free.text else free.text, sure=leads)
    if not is_near and value is not None:
        return replace(free, sure=False)
    # "Yes" and "no" have fair odds for any sound, an "um" included. Rarer words have not.
    if not is_near and ((free.text and free.sure) or isinstance(meaning(text), bool)):
        return None
    # The model writes "Yeah" for much that it cannot make out, so even a text with a value gives way.
    return Transcript(text, is_near and leads and value is None, 1.0)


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
                scores = model.scores(stretch, [own, spelling], _IMPOSSIBLE / 3, span[0].before)
                margin = scores.get(spelling, -np.inf) - scores.get(own, _IMPOSSIBLE)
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
