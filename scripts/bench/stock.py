"""The baseline: the same packages, wired the usual way and left at their defaults."""

import numpy as np
import sounddevice
import webrtcvad
from faster_whisper import WhisperModel
from llama_cpp import Llama
from piper import PiperVoice

from appliance.domain.machine import MODEL_THREADS
from appliance.domain.sound import RATE
from appliance.models.catalogue.entries import Job, load_catalogue
from appliance.models.catalogue.fetch import fetch
from appliance.models.catalogue.model_store import ModelStore

_FRAME = 480
_SILENT_FRAMES = round(0.7 * RATE / _FRAME)
_LEAD_BYTES = 10 * _FRAME * 2
_QUESTION = "How have you been?"
_ROUTE = 'Classify the reply as answer, vague, question, repeat, digression, refusal or stop. Reply as {"route": ...}.'
_INTERVIEW = "You are a kind interviewer. Acknowledge the reply of a patient in one short sentence."


def main() -> None:
    catalogue = load_catalogue()
    model_store = ModelStore(catalogue.choices("compact", "en") | {Job.RECOGNISER: [catalogue.models["whisper-base"]]})
    fetch(model_store, [Job.RECOGNISER])
    folder = str(model_store.take(Job.RECOGNISER).folder)
    whisper = WhisperModel(folder, device="cpu", compute_type="int8", cpu_threads=MODEL_THREADS)
    llm = Llama(str(model_store.take(Job.LLM).file(".gguf")), n_threads=MODEL_THREADS, verbose=False)
    piper = PiperVoice.load(model_store.take(Job.VOICE).file(".onnx"))

    def say(text: str) -> None:
        for chunk in piper.synthesize(text):
            sounddevice.play(chunk.audio_float_array, chunk.sample_rate, blocking=True)

    def complete(system: str, text: str, tokens: int, stop: list[str]) -> str:
        request = f"Question: {_QUESTION}\nPatient: {text}"
        reply = llm.create_chat_completion(
            [{"role": "system", "content": system}, {"role": "user", "content": request}],
            temperature=0,
            max_tokens=tokens,
            stop=stop,
        )
        assert isinstance(reply, dict)
        return str(reply["choices"][0]["message"]["content"])

    say(_QUESTION)
    while True:
        segments, _ = whisper.transcribe(np.frombuffer(_listen(), np.int16).astype(np.float32) / 32768, language="en")
        text = " ".join(segment.text for segment in segments)
        complete(_ROUTE, text, 12, ["}"])
        say(complete(_INTERVIEW, text, 24, [".", "!", "?"]) or _QUESTION)


def _listen() -> bytes:
    vad, started, silent, heard = webrtcvad.Vad(3), False, 0, b""
    with sounddevice.RawInputStream(RATE, _FRAME, channels=1, dtype="int16") as stream:
        while silent < _SILENT_FRAMES:
            frame = bytes(stream.read(_FRAME)[0])
            speech = vad.is_speech(frame, RATE)
            started |= speech
            heard = heard + frame if started else heard[-_LEAD_BYTES:] + frame
            silent = silent + 1 if started and not speech else 0
    return heard


if __name__ == "__main__":
    main()
