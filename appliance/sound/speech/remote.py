"""Whisper on a server, for open answers. Closed ones are quicker here, and overheard speech never leaves the device."""

import asyncio
import io

import httpx
import soundfile

from appliance.domain.sound import RATE, SpeechSegment
from appliance.models.server import Connection, ServerError
from appliance.sound.speech.recogniser import SURELY_SPEECH, Expected, Recogniser, Transcript, is_brief

_MOST_CHARACTERS_A_SECOND = 40


class RemoteRecogniser:
    """Made on the event loop, and called from the recogniser's thread."""

    is_local = False

    def __init__(self, connection: Connection, model: str, language: str, local: Recogniser) -> None:
        self._connection, self._local = connection, local
        self._fields = {"model": model, "language": language, "temperature": "0", "response_format": "json"}
        self._loop = asyncio.get_running_loop()

    def recognise(self, speech: SpeechSegment, expected: Expected, before: str = "") -> Transcript:
        # A server gives no score, so what may be noise is judged here. So is what is brief enough to be a cry.
        if expected.meaning or expected.overheard or is_brief(speech) or speech.peak < SURELY_SPEECH:
            return self._local.recognise(speech, expected, before)
        call = asyncio.run_coroutine_threadsafe(
            self._connection.call(lambda client: self._send(client, speech)), self._loop
        )
        try:
            return Transcript(call.result(self._connection.server.timeout + 1))
        except (ServerError, TimeoutError):
            return self._local.recognise(speech, expected, before)

    async def _send(self, client: httpx.AsyncClient, speech: SpeechSegment) -> str:
        wav = io.BytesIO()
        soundfile.write(wav, speech.samples, RATE, format="WAV")
        files = {"file": ("speech.wav", wav.getvalue(), "audio/wav")}
        response = await client.post("audio/transcriptions", data=self._fields, files=files)
        text: str = response.raise_for_status().json()["text"].strip()
        if len(text) > _MOST_CHARACTERS_A_SECOND * (1 + len(speech.samples) / RATE):
            raise ValueError("more than anyone could say")
        return text
