"""Hearing with Whisper: one pass, on a window no longer than the sound needs, and when not to believe it."""

import copy
import logging
import math
import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import ctranslate2
import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.tokenizer import Tokenizer

from appliance.domain.machine import MODEL_THREADS
from appliance.domain.sound import RATE, Samples, SpeechSegment, silence
from appliance.sound.speech.recogniser import SURELY_SPEECH, Expected, Transcript, is_brief

log = logging.getLogger(__name__)

_SHORTEST_WINDOW_SECONDS, _FULL_WINDOW_SECONDS = 10, 30  # On a shorter one, it loops and drops words.
_TRAILING_SECONDS = 3  # Without silence after the speech, Whisper does not know that it has ended.
_FRAMES_PER_SECOND = 100
_TOKENS_PER_SECOND = 7
_PROMPT_TOKENS = 60
_SURE_SCORE, _GIBBERISH_SCORE = -0.6, -2.5
_CLOSING_MARKS = ".?!"
_SOUND_CAPTION = re.compile(r"\[[^\]]*\]|\([^)]*\)|\*[^*]*\*|♪")


@dataclass(frozen=True)
class Hypothesis:
    """`score` is the mean log probability of a token; `closure`, the probability of a closing mark at the end."""

    text: str
    score: float
    closure: float
    looped: bool


class Whisper:
    is_local = True

    def __init__(self, folder: Path, language: str) -> None:
        self._model = _loaded(folder)
        self._tokenizer = Tokenizer(self._model.hf_tokenizer, True, task="transcribe", language=language)
        self._marks = [self._tokenizer.encode(mark)[0] for mark in _CLOSING_MARKS]

    def speaking(self, language: str) -> "Whisper":
        other = copy.copy(self)
        other._tokenizer = Tokenizer(self._model.hf_tokenizer, True, task="transcribe", language=language)
        return other

    def recognise(self, speech: SpeechSegment, expected: Expected, before: str = "") -> Transcript:
        # A prompt could put its words in any noise.
        names = ", ".join(expected.names) if speech.peak >= SURELY_SPEECH and not expected.meaning else ""
        prompt = expected.prompt if is_brief(speech) and not before else before
        heard = self.hear(speech.samples, f"{names}. {prompt}" if names else prompt)
        if not _is_speech(heard, speech):
            return Transcript()
        return Transcript(heard.text, heard.score >= _SURE_SCORE and not heard.looped, heard.closure)

    def hear(self, samples: Samples, prompt: str) -> Hypothesis:
        seconds = len(samples) / RATE
        window = min(max(_SHORTEST_WINDOW_SECONDS, math.ceil(seconds) + _TRAILING_SECONDS), _FULL_WINDOW_SECONDS)
        padded = silence(window)
        padded[: len(samples)] = samples * (0.5 / max(float(np.abs(samples).max()), 1e-4))
        encoded = self._model.encode(self._model.feature_extractor(padded)[:, : window * _FRAMES_PER_SECOND])

        tokenizer = self._tokenizer
        before = [tokenizer.sot_prev, *tokenizer.encode(f" {prompt}")[-_PROMPT_TOKENS:]] if prompt else []
        start = [*before, *tokenizer.sot_sequence, tokenizer.no_timestamps]
        # Nobody speaks faster than this, so running out of tokens means a loop.
        budget = 4 + math.ceil(seconds * _TOKENS_PER_SECOND)
        [result] = self._model.model.generate(
            encoded,
            [start],
            beam_size=1,
            max_length=max(2 * budget, len(start) + budget),
            return_scores=True,
            return_logits_vocab=True,
        )
        tokens = result.sequences_ids[0]
        text = " ".join(_SOUND_CAPTION.sub(" ", tokenizer.decode(tokens)).split())
        closed = bool(tokens) and tokens[-1] in self._marks
        closure = self._mark_probability(_on_cpu(result.logits[0][len(tokens) - 1])) if closed else 0.0
        return Hypothesis(text, result.scores[0], closure, looped=len(tokens) >= budget - 1)

    def _mark_probability(self, logits: Samples) -> float:
        weights = np.exp(logits.ravel() - logits.max())
        return float(weights[self._marks].sum() / weights.sum())


def _is_speech(heard: Hypothesis, speech: SpeechSegment) -> bool:
    """Prompted with "yes" and "no", Whisper hears them in a sneeze. So a doubtful detector needs a sure Whisper."""
    if not any(character.isalnum() for character in heard.text):
        return False
    if speech.peak >= SURELY_SPEECH:
        return heard.score >= _GIBBERISH_SCORE
    return not heard.looped and heard.score >= -(speech.peak**2)


def _loaded(folder: Path) -> WhisperModel:
    """On a GPU if CTranslate2 has one that works. Its libraries are only looked for at the first use."""
    # With two workers, no cry waits for a long answer.
    load = partial(WhisperModel, str(folder), compute_type="int8", num_workers=2, local_files_only=True)
    if ctranslate2.get_cuda_device_count():
        try:
            model = load(device="cuda")
            model.encode(model.feature_extractor(silence(1)))
        except (RuntimeError, ValueError) as error:
            log.warning("Whisper cannot use the GPU (%s), so it runs on the processor.", error)
        else:
            return model
    return load(device="cpu", cpu_threads=MODEL_THREADS)


def _on_cpu(logits: ctranslate2.StorageView) -> Samples:
    return np.asarray(logits if logits.device == "cpu" else logits.to_device(ctranslate2.Device.cpu), np.float32)
