"""Text to sound."""

import asyncio
import io
import json
import os
import shutil
import subprocess
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

import numpy as np
import onnxruntime
import soundfile
from piper import PiperConfig, PiperVoice, SynthesisConfig
from py_nanotts import NanoTTS

from appliance.domain.errors import BedsideError
from appliance.domain.machine import MODEL_THREADS
from appliance.domain.sound import RATE, Clip, silence
from appliance.domain.style import Delivery
from appliance.language.sentences import spoken

_PEAK = 0.6  # Small loudspeakers distort near full scale, and distorted echo is hard to cancel.
_AUDIBLE = 0.02 * _PEAK
_KEPT_SENTENCES = 200
_ESPEAK_WORDS_A_MINUTE = 150
_PICO_SPEED = 0.9
_LOUDEST_PEAK = 0.85


class TextToSpeech(Protocol):
    async def render(self, sentence: str, delivery: Delivery) -> Clip: ...


class Engine(Protocol):
    language: str

    def synthesise(self, text: str, stretch: float) -> Clip: ...


class Piper:
    def __init__(self, model_file: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = MODEL_THREADS
        options.enable_cpu_mem_arena = False
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        config = PiperConfig.from_dict(json.loads(model_file.with_suffix(".onnx.json").read_text("utf-8")))
        if os.environ.get("BEDSIDE_STEADY_VOICE"):  # For tests. With a seed, the order of sentences would still matter.
            config.noise_scale = config.noise_w_scale = 0.0
        self._piper = PiperVoice(onnxruntime.InferenceSession(model_file, options), config)
        self.language = config.espeak_voice.partition("-")[0]

    def synthesise(self, text: str, stretch: float) -> Clip:
        config = SynthesisConfig(length_scale=self._piper.config.length_scale * stretch)
        chunks = [chunk.audio_float_array for chunk in self._piper.synthesize(text, config)]
        return Clip(np.concatenate([silence(0), *chunks]), self._piper.config.sample_rate)


class Pico:
    """Plainer than Piper, and far easier to follow than espeak-ng. Its voices come with its package."""

    VOICES = {"en": "en-GB", "fr": "fr-FR", "de": "de-DE", "it": "it-IT"}

    def __init__(self, language: str) -> None:
        self.language = language

    def synthesise(self, text: str, stretch: float) -> Clip:
        unmarked = text.replace("<", " ").replace(">", " ")  # Pico obeys tags, one of which plays a file.
        pcm = NanoTTS().speak(unmarked, self.VOICES[self.language], speed=_PICO_SPEED / stretch)
        return Clip((np.frombuffer(pcm, "<i2") / 2**15).astype(np.float32), RATE)


class Espeak:
    """Robotic, but it speaks every language and needs no model."""

    def __init__(self, language: str) -> None:
        if not shutil.which("espeak-ng"):
            raise BedsideError("There is no voice to speak with", "Run `apt install espeak-ng`")
        self.language = language
        self._command = ["espeak-ng", "-v", language, "--stdin", "--stdout"]

    def synthesise(self, text: str, stretch: float) -> Clip:
        command = [*self._command, "-s", str(round(_ESPEAK_WORDS_A_MINUTE / stretch))]
        wav = subprocess.run(command, input=f"{text}\n".encode(), capture_output=True, check=True).stdout
        return Clip(*soundfile.read(io.BytesIO(wav), dtype="float32"))


class Synthesiser:
    """Keeps what it has rendered, so that rendering ahead is only a matter of asking early."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="voice")
        self._clips: OrderedDict[tuple[str, Delivery], asyncio.Future[Clip]] = OrderedDict()

    async def render(self, sentence: str, delivery: Delivery) -> Clip:
        if (key := (sentence, delivery)) not in self._clips:
            self._clips[key] = asyncio.wrap_future(self._thread.submit(self.synthesise, *key))
            if len(self._clips) > _KEPT_SENTENCES:
                self._clips.popitem(last=False)
        self._clips.move_to_end(key)
        try:
            return await asyncio.shield(self._clips[key])
        except Exception:
            self._clips.pop(key, None)
            raise

    def synthesise(self, text: str, delivery: Delivery | None = None) -> Clip:
        """With no silence at either end: the caller sets the pauses."""
        delivery = delivery or Delivery()
        clip = self._engine.synthesise(spoken(text, self._engine.language), delivery.stretch)
        rate, samples = clip.rate, np.concatenate([clip.samples, silence(0.01, clip.rate)])
        samples *= _PEAK / max(float(np.abs(samples).max()), 1e-3)
        audible = np.flatnonzero(np.abs(samples) > _AUDIBLE)
        if len(audible):
            samples = samples[max(0, audible[0] - rate // 50) : audible[-1] + rate // 20]
        samples *= delivery.gain
        if delivery.gain > 1:
            samples[:] = _LOUDEST_PEAK * np.tanh(samples / _LOUDEST_PEAK)
        return Clip(samples, rate)
