"""Hearing in the simulated bedrooms, and the echo remover on real devices. These lines need no sound card."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from appliance.app.daemon.loading import load_voice
from appliance.domain.sound import RATE, Samples, SpeechStarted, silence
from appliance.sound.audio.hearing import Hearing
from bench.bedroom import BEDROOMS, PATIENT_DBFS
from bench.clips import compact_models, read, recordings, voice_onset
from bench.hearing import normal, transcribe, word_errors
from bench.parkinsonian import parkinsonian
from bench.turns import spread

Row = tuple[str, str]

_BLOCK = RATE // 50
_CLIPS = 24
QUESTIONS = [
    f"{opening} {topic}, and tell me how it has been."
    for opening in ("Now please think about", "Take a moment to recall", "I would like to hear of")
    for topic in ("your sleep", "your walking", "the stiffness in the mornings", "your appetite")
]


def bedroom(speech: Path) -> Iterator[Row]:
    """On `voices`. The recogniser's settings were chosen on `sentences`."""
    clips = [clip for clip in recordings(speech / "voices") if clip.text and len(clip.trimmed()) < 12 * RATE][:_CLIPS]
    sounds = _in_bedrooms([parkinsonian(clip.trimmed(), number) for number, clip in enumerate(clips)])
    said, heard = [clip.text for clip in clips], _transcribed(sounds)
    yield "Word errors in the bedroom", f"{word_errors(said, [each['text'] for each in heard], 'en'):.1%}"
    for is_sure, name in ((True, "sure"), (False, "doubtful")):
        if pairs := [(text, each["text"]) for text, each in zip(said, heard, strict=True) if each["sure"] is is_sure]:
            errors = word_errors([text for text, _ in pairs], [text for _, text in pairs], "en")
            yield f"  in the {len(pairs)} of {len(clips)} marked {name}", f"{errors:.1%}"


def bedroom_words(speech: Path) -> Iterator[Row]:
    words, right = recordings(speech / "words"), 0
    for expect in ("yes_no", "number"):
        group = [word for word in words if (word.text in ("yes", "no", "stop")) == (expect == "yes_no")]
        heard = _transcribed(_in_bedrooms([word.trimmed() for word in group]), "--expect", expect)
        right += sum(normal(each["text"], "en") == normal(w.text, "en") for w, each in zip(group, heard, strict=True))
    yield "One-word answers right, in the bedroom", f"{right} of {len(words)}"
    noises = _in_bedrooms([noise.samples() for noise in recordings(speech / "noise")])
    for options in ((), ("--expect", "yes_no")):
        count = sum(bool(each["text"]) for each in _transcribed(noises, *options))
        yield f"Noise that becomes text there {' '.join(options)}", f"{count} of {len(noises)}"


def bedroom_echo(speech: Path) -> Iterator[Row]:
    """A start of speech stops the device, which may have paused before. The card's buffer comes on top."""
    played = device_speech()
    starts, pauses, delays, sentences = 0, 0, [], recordings(speech / "sentences")
    for number, room in enumerate(BEDROOMS):
        alone = room.echo(played) + room.fan(len(played) / RATE, number)
        stopped, paused = _stops(alone, played)
        starts, pauses = starts + len(stopped), pauses + paused
        for clip in sentences[number::4][:4]:
            patient, at = room.voice(parkinsonian(clip.trimmed(), number), PATIENT_DBFS)[: 3 * RATE], 12 * RATE
            heard = alone[: at + 3 * RATE] + np.pad(patient, (at, 3 * RATE - len(patient)))
            onset = at / RATE + voice_onset(patient)
            after = [start for start in _stops(heard, played[: len(heard)])[0] if start > at / RATE]
            delays.append(max(0.0, after[0] - onset) if after else 3.0)
    yield "Interrupts itself in the bedrooms", f"{starts} times in {len(BEDROOMS) * len(played) / RATE:.0f} s"
    yield "  pauses for its own voice", f"{pauses} times"
    yield "Notices a patient who talks over it there", f"{spread(delays)}; {delays.count(3.0)} of {len(delays)} never"
    for row in (speech / "echo" / "manifest.tsv").read_text("utf-8").splitlines()[1:]:
        *files, kind = row.split("\t")
        if kind.startswith("farend"):
            microphone, loudspeaker = (read(speech / "echo" / file) for file in files)
            length = min(len(microphone), len(loudspeaker))
            stopped, paused = _stops(microphone[:length], loudspeaker[:length])
            yield f"Interrupts itself on a real device, {files[0]}", f"{len(stopped)} times in {length / RATE:.0f} s"
            yield "  pauses for its own voice", f"{paused} times"


def _stops(microphone: Samples, played: Samples) -> tuple[list[float], int]:
    """When it fell silent for each start of speech, and how often it paused."""
    hearing, stops, pauses = Hearing(RATE), [], list[float]()
    for start in range(0, len(microphone) - _BLOCK, _BLOCK):
        now, was_paused = (start + _BLOCK) / RATE, hearing.wants_quiet
        events = hearing.push(microphone[start : start + _BLOCK], played[start : start + _BLOCK], now)
        pauses += [now] * (hearing.wants_quiet and not was_paused)
        stops += [pauses[-1] if was_paused else now for event in events if isinstance(event, SpeechStarted)]
    return stops, len(pauses)


def _in_bedrooms(sounds: Sequence[Samples]) -> list[Samples]:
    return [BEDROOMS[number % len(BEDROOMS)].hear(sound, seed=number) for number, sound in enumerate(sounds)]


def _transcribed(sounds: Sequence[Samples], *options: str) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder) / f"{number}.wav" for number in range(len(sounds))]
        for sound, path in zip(sounds, paths, strict=True):
            soundfile.write(path, sound, RATE)
        return transcribe(paths, *options)


def device_speech() -> Samples:
    voice = load_voice(compact_models())
    return np.concatenate([part for text in QUESTIONS for part in (voice.synthesise(text).at(RATE), silence(0.3))])
