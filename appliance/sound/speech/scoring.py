"""Weighs a short stretch's free text against the cries, and against the answers that are expected.

Scores are natural logarithms of probabilities. docs/performance.md names the sounds that the margins were set on.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from appliance.domain.sound import Samples
from appliance.language.packs.hearing import HearingHints
from appliance.sound.speech.recogniser import SURELY_SPEECH, Expected, Transcript
from appliance.sound.speech.transducer import Spelling, Transducer

IMPOSSIBLE, LEAST_PEAK_OF_A_WORD = -100.0, 0.88

# How far each may score under the free text. Longer words start from worse odds, so each letter adds to that.
_CRY_MARGIN, _LIKE_A_CRY_MARGIN = 0.9, 3.9
_ANSWER_MARGIN, _SURE_ANSWER_MARGIN, _NOISY_ANSWER_MARGIN = 6.5, 2.8, 2.2
_MARGIN_A_LETTER = 0.4
# With its letters' share, a longer call must lead a sure text, or a doubtful one. Without, it may be just behind.
_CALLS_LEAD, _CALL_MARGIN = {True: 2.5, False: 1.0}, 1.2
# Under these, it only did well because nothing else did.
_LEAST_CRY_SCORE, _LEAST_LIKE_A_CRY_SCORE, _LEAST_YES_OR_NO_SCORE = -3.0, -8.0, -3.5
_LEAST_CALL_SCORE = -4.0
_LEAST_FREE_SCORE = -6.0  # Where speech is cut in mid-word, the free text is so poor that anything would beat it.
_SURE_ANSWER_LEAD = 1.0  # Over any answer that means something else.
_DETECTORS_WEIGHT = 10.0
_WORTH_SCORING = 10.0


class Scoring:
    """`free` is what the model wrote for the frames, and `peak` is the speech detector's."""

    def __init__(self, model: Transducer, frames: Samples, free: Spelling, peak: float) -> None:
        self._model, self._frames, self._peak = model, frames, peak
        self._free = max(model.scores(frames, [free], IMPOSSIBLE).get(free, IMPOSSIBLE), _LEAST_FREE_SCORE)
        # Noise can score as high as a real "no", so the detector's doubt counts against all that was expected.
        self._doubt = _DETECTORS_WEIGHT * max(0.0, SURELY_SPEECH - peak)

    def weighed(self, heard: Transcript, hints: HearingHints, expected: Expected) -> Transcript:
        margins = self._margins([*hints.cries, *expected.answers])
        answers = {text: margins[text] for text in expected.answers}
        cry, best = max(hints.cries, key=margins.__getitem__), max(answers.values(), default=-np.inf)
        like_a_cry = replace(heard, text=heard.text or "…", sure=False, like_a_cry=True)
        if margins[cry] > best - _SURE_ANSWER_LEAD:
            if margins[cry] >= max(best, -_CRY_MARGIN) and margins[cry] + self._free >= _LEAST_CRY_SCORE:
                return Transcript(cry, closure=1.0)
            is_near = margins[cry] + self._doubt / 2 >= -_LIKE_A_CRY_MARGIN
            if is_near and margins[cry] + self._free >= _LEAST_LIKE_A_CRY_SCORE:
                return like_a_cry
        calls = self._margins(hints.calls) if best < -_SURE_ANSWER_LEAD else {}
        if (call := max(calls, key=calls.__getitem__, default="")) and calls[call] >= _CALLS_LEAD[heard.sure]:
            is_as_likely = calls[call] - _letters_share(call) >= max(-_CALL_MARGIN, _LEAST_CALL_SCORE - self._free)
            return Transcript(call, closure=1.0) if is_as_likely else like_a_cry
        yes_or_no = max(answers.get(text, -np.inf) for text in hints.yes_or_no)
        is_any_sound = best == yes_or_no and best + self._doubt + self._free < _LEAST_YES_OR_NO_SCORE
        if (is_any_sound and not heard.text) or (self._peak < SURELY_SPEECH and best < -_NOISY_ANSWER_MARGIN):
            return heard
        answer, is_a_word = _answer(heard, answers, expected), self._peak >= LEAST_PEAK_OF_A_WORD
        return replace(answer, sure=answer.sure and (is_a_word or best >= -_SURE_ANSWER_LEAD)) if answer else heard

    def _margins(self, texts: Iterable[str]) -> dict[str, float]:
        """How far each text scores over the free one, with its letters' share."""
        model, par = self._model, self._free + self._doubt
        spellings = {text: {model.spelling(each) for each in (text, text[:1].lower() + text[1:])} for text in texts}
        scores = model.scores(self._frames, set().union(*spellings.values()), par - _WORTH_SCORING)
        return {
            text: float(np.logaddexp.reduce([scores.get(each, -np.inf) for each in ways])) + _letters_share(text) - par
            for text, ways in spellings.items()
        }


def _letters_share(text: str) -> float:
    return _MARGIN_A_LETTER * sum(map(str.isalpha, text))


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
