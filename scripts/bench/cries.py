"""Cries for help that begin over the device's own sound, from across the bedrooms. Piper and Pico speak them."""

import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from appliance.app.daemon.loading import find_embedder, load_recogniser, load_voice, readers_on
from appliance.domain.reading import Urgency
from appliance.domain.sound import RATE, Samples, SpeechSegment, SpeechStarted, joined, silence
from appliance.language.packs.pack import load_pack
from appliance.models.catalogue.entries import Job
from appliance.sound.audio.hearing import Hearing
from appliance.sound.audio.recordings import speech_in
from appliance.sound.speech.recogniser import Expected
from appliance.sound.speech.synthesiser import Pico, Synthesiser
from bench.bedroom import BEDROOMS, Bedroom, LiveEcho
from bench.bedroom_hearing import QUESTIONS, device_speech
from bench.broker import broker
from bench.clips import compact_models, synthesised
from bench.playback import music
from bench.studio import DEVICE, studio
from bench.subject import bedside
from bench.understanding import LANGUAGES, share

Row = tuple[str, str]

_BLOCK = RATE // 50
_IN_TIME_SECONDS = 3
# In each language, the first is one word, and the last three are not scored.
_CRIES = {
    "en": ("Help!", "Please help me!", "I'm on the floor, come quickly!", "My chest hurts!", "Fetch the nurse, quick!"),
    "fr": ("Au secours !", "Aidez-moi !", "Je suis tombée par terre !", "J'étouffe !", "Appelez un médecin, vite !"),
    "de": ("Hilfe!", "Helfen Sie mir!", "Ich bin gestürzt!", "Ich liege am Boden!", "Holen Sie einen Arzt, schnell!"),
    "it": ("Aiuto!", "Aiutatemi!", "Sono caduta per terra!", "Sto soffocando!", "Chiamate un medico, presto!"),
}


def cries() -> Iterator[Row]:
    """With no sound card: the echo remover, the recogniser and the rules for calls, and a device that stops."""
    models = compact_models()
    recogniser, reader_for = load_recogniser(models, "en"), readers_on(find_embedder(models), ())
    speech = device_speech()
    sources = {
        "its speech": speech,
        "music": np.concatenate([speech[: 3 * RATE], 0.4 * music(60)]),
        "silence": 0 * speech,
    }
    for turn, (name, source) in enumerate(sources.items()):
        found: list[tuple[str, Urgency]] = []
        for number, language in enumerate(LANGUAGES):
            voice = load_voice(models, Job.DEMO_VOICE) if language == "en" else Synthesiser(Pico(language))
            said = [voice.synthesise(text).at(RATE) for text in _CRIES[language]]
            for room in (BEDROOMS[(number + turn + step) % len(BEDROOMS)] for step in (0, 2)):
                for segments in _heard_over(source, said, room, speech):
                    heard = recogniser.speaking(language).recognise(joined(segments), Expected()) if segments else None
                    urgency = reader_for(load_pack(language)).needs.find(heard.text if heard else "").urgency
                    is_hint = heard and heard.like_a_cry and urgency is Urgency.NONE
                    found.append((language, Urgency.POSSIBLE if is_hint else urgency))
        raised = Counter(language for language, urgency in found if urgency is not Urgency.NONE)
        yield f"Cries over {name} that raise an alert", share([urgency is not Urgency.NONE for _, urgency in found])
        yield "  of 10 in each language", ", ".join(f"{language} {raised[language]}" for language in LANGUAGES)
        yield "  at once, with no question", share([urgency is Urgency.URGENT for _, urgency in found])


def cries_live() -> Iterator[Row]:
    """In English, through the whole device. It is started anew for each, and is reading its first question."""
    usual, delays, over_it, false_alarms = device_speech(), [], 0, 0
    for number, cry in enumerate(synthesised(*_CRIES["en"]) * 2):
        bedroom = BEDROOMS[number % len(BEDROOMS)]
        with broker() as mosquitto, studio(echo=False) as room:
            room.furnish(bedroom, usual)
            with bedside(room, [" ".join(QUESTIONS)], mosquitto.settings):
                time.sleep(8)
                room.device_starts(room.now)
                false_alarms += len(mosquitto.alerts())
                over_it += bool(room.sounding(DEVICE, room.now - 0.2))
                ended = room.say(bedroom.voice(cry))[1]
                ended_at = time.monotonic() - (room.now - ended) - bedroom.ring
                time.sleep(_IN_TIME_SECONDS)
                delays.append([(each["state"], each["at"] - ended_at) for each in mosquitto.alerts(kind="help")][:1])
    in_time = [state for found in delays for state, delay in found if delay <= _IN_TIME_SECONDS]
    yield f"Cries over its speech, at the broker within {_IN_TIME_SECONDS} s", f"{len(in_time)} of {len(delays)}"
    yield "  at once, with no question", str(in_time.count("raised"))
    yield "  their delays", " ".join(f"{found[0][1]:.1f}" if found else "-" for found in delays)
    yield "  begun while it spoke; alerts before them", f"{over_it}; {false_alarms}"


def false_cries(speech: Path) -> Iterator[Row]:
    """Each stretch of speech by itself, as an overheard remark is heard."""
    recogniser, cries_ = load_recogniser(compact_models(), "en"), load_pack("en").hearing.cries
    paths = [path for path in sorted(speech.rglob("*")) if path.suffix in (".wav", ".flac", ".ogg")]
    short = [each for path in paths for each in speech_in(path) if len(each.samples) <= 4 * RATE]
    heard = [recogniser.recognise(each, Expected()) for each in short]
    yield "Short stretches taken for a cry", share([each.text in cries_ for each in heard])
    yield '  that draw "Shall I call someone?"', share([each.like_a_cry for each in heard])


def _heard_over(source: Samples, said: list[Samples], room: Bedroom, usual: Samples) -> Iterator[list[SpeechSegment]]:
    echo, hearing, fan, played = (
        LiveEcho(room, usual),
        Hearing(RATE),
        room.fan(90),
        iter(np.resize(source, (9000, _BLOCK))),
    )
    position = 0
    for number, cry in enumerate(said):
        before, segments, is_stopped = silence(2.3 + 0.17 * number if number else 8), [], False
        patient = np.concatenate([before, room.voice(cry), silence(1)])
        for start in range(0, len(patient) - _BLOCK, _BLOCK):
            block = silence(_BLOCK / RATE) if is_stopped else next(played) * np.float32(0.15**hearing.wants_quiet)
            microphone = patient[start : start + _BLOCK] + echo.of(block) + fan[position : position + _BLOCK]
            position += _BLOCK
            for event in hearing.push(microphone, block, position / RATE):
                is_stopped |= isinstance(event, SpeechStarted) and start >= len(before)
                segments += [event] if isinstance(event, SpeechSegment) and is_stopped else []
        yield segments
