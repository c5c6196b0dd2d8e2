"""A voice call from Chromium to the virtual room: its delay, its echo, and how it bears a bad line."""

import time
from collections.abc import Iterator, Sequence
from itertools import cycle
from statistics import median

import jiwer
import numpy as np
from playwright.sync_api import Page

from appliance.app.daemon.loading import load_recogniser
from appliance.domain.sound import RATE, Samples, SpeechSegment
from appliance.language.understanding.classifier import unpunctuated
from appliance.sound.speech.recogniser import Expected
from bench.clips import compact_models, synthesised
from bench.phone import House, house, press, shows
from bench.studio import CALLER, DEVICE, EARPIECE, PATIENT

_SENTENCES = {
    CALLER: ("What did you have for lunch today?", "The children are coming over on Sunday.", "Help, I have fallen."),
    PATIENT: ("We had fish and some new potatoes.", "That will be very nice for all of us.", "The roses are out."),
}
_WAYS = {CALLER: ("phone to room", DEVICE), PATIENT: ("room to phone", EARPIECE)}
_LONGEST_STEPS = 90


def intercom(minutes: int = 10) -> Iterator[tuple[str, str]]:
    sounds = {channel: synthesised(*texts) for channel, texts in _SENTENCES.items()}
    delays: dict[int, list[tuple[float, float]]] = {channel: [] for channel in _WAYS}
    echoes = []
    with house() as home:
        page = _put_through(home)
        began, used = home.room.now, home.daemon.cpu_seconds()
        for channel, sound in cycle(_in_turn(sounds)):
            if (at := home.room.now) - began > minutes * 60:
                break
            home.say(sound, channel)
            delays[channel].append((at - began, _delay(home, channel, at)))
            echoes += [len(home.room.sounding(EARPIECE, at + 0.3))] if channel == CALLER else []
        shows(page, "You can talk now", 1)
        cores, memory = (home.daemon.cpu_seconds() - used) / (minutes * 60), home.daemon.megabytes("VmRSS")
        press(page, "Hang up")
        home.room.device_starts(home.room.now)
        time.sleep(1)
        memory -= home.daemon.megabytes("VmRSS")
        alerts = home.api.get("/api/alerts").json()["alerts"]
    for channel, (way, _) in _WAYS.items():
        every = [delay for _, delay in delays[channel]]
        first = median(delay for at, delay in delays[channel] if at < 60)
        last = median(delay for at, delay in delays[channel] if at > minutes * 60 - 60)
        yield f"Mouth to ear, {way}", f"median {median(every):.2f} s, most {max(every):.2f} s, of {len(every)}"
        yield "  in the first minute; in the last", f"{first:.2f} s; {last:.2f} s"
    yield "Sentences of which the caller heard anything back", f"{np.count_nonzero(echoes)} of {len(echoes)}"
    yield "Alerts that the call raised", str(len(alerts))
    yield "The daemon during a call", f"{cores:.2f} cores; {memory:.0f} MB more than after it"


def intercom_bad_line() -> Iterator[tuple[str, str]]:
    sounds = {channel: synthesised(*texts) for channel, texts in _SENTENCES.items()}
    heard: dict[int, list[tuple[Samples, float]]] = {channel: [] for channel in _WAYS}
    with house() as home:
        home.line.loss, home.line.delay = 0.05, 0.15
        page = _put_through(home)
        for channel, sound in _in_turn(sounds) * 3:
            at = home.room.now
            heard[channel].append((home.say(sound, channel), _delay(home, channel, at)))
        shows(page, "You can talk now", 1)
        home.line.loss, cut, cut_at = 1.0, home.room.now, time.monotonic()
        shows(page, "The connection was lost")
        shown, said = time.monotonic() - cut_at, home.room.device_starts(cut + 1) - cut
    recogniser = load_recogniser(compact_models(), "en")
    for channel, (way, _) in _WAYS.items():
        segments = (SpeechSegment(sound, 0, len(sound) / RATE) for sound, _ in heard[channel])
        texts = [unpunctuated(recogniser.recognise(each, Expected()).text) for each in segments]
        errors = jiwer.wer([unpunctuated(text) for text in _SENTENCES[channel] * 3], texts)
        delay = median(delay for _, delay in heard[channel])
        yield f"With 5% loss and 150 ms each way, {way}", f"{errors:.0%} word errors; median {delay:.2f} s"
    yield "A dead line is spoken of; is shown on the page", f"after {said:.1f} s; {shown:.1f} s"


def _in_turn(sounds: dict[int, list[Samples]]) -> list[tuple[int, Samples]]:
    pairs: Sequence[tuple[Samples, ...]] = list(zip(*sounds.values(), strict=True))
    return [each for pair in pairs for each in zip(sounds, pair, strict=True)]


def _put_through(home: House) -> Page:
    [yes], page = synthesised("Yes, I would like that."), home.phone("Anna")
    rung = home.room.now
    press(page, "Call")
    shows(page, "Ringing")
    home.accept(page, yes, rung)
    return page


def _delay(home: House, channel: int, since: float) -> float:
    """At which the loudness at the ear best matches that at the mouth."""
    now = home.room.now
    said, heard = (home.room.levels(each, since, now) for each in (channel, _WAYS[channel][1]))
    return int(np.correlate(np.pad(heard, (0, _LONGEST_STEPS)), said).argmax()) / 100
