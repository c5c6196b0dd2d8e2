"""Playing a test sound, and judging the microphone, the loudspeaker and the echo by what comes back."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from appliance.app.doctor.finding import Finding, fail, ok, warn
from appliance.domain.sound import RATE, Clip, Samples, SpeechSegment, silence
from appliance.sound.audio.device import AudioDevice, NoAudioDeviceError
from appliance.sound.audio.hearing import Hearing
from appliance.sound.audio.microphone_check import decibels, drowns
from appliance.sound.speech.synthesiser import Synthesiser

COUNTING = "1, 2, 3, 4, 5, 6, 7, 8."  # Every voice says these in its own language.

_QUIET_SECONDS, _REPLY_SECONDS = 1.0, 3.0
_LONGEST_DELAY_SECONDS, _CANCELLABLE_DELAY_SECONDS = 1.0, 0.4
_DEAD_DB, _NOISY_DB, _FAINT_DB = -110.0, -40.0, -50.0
_CLIPPED_SHARE = 0.002
_PEAK_OVER_CHANCE = 12.0


@dataclass(frozen=True)
class Take:
    """What was heard and what was played, sample for sample."""

    heard: Samples
    played: Samples


def check(card: AudioDevice, voice: Synthesiser | None) -> Iterator[Finding]:
    """With no `voice`, it only listens."""
    counting = voice.synthesise(COUNTING).at(RATE) if voice else silence(0)
    take = record(card, np.concatenate([silence(_QUIET_SECONDS), counting, silence(_REPLY_SECONDS if voice else 1)]))
    yield from judge(take)


def record(card: AudioDevice, sound: Samples) -> Take:
    blocks: list[tuple[Samples, Samples]] = []
    done, to_play, position = threading.Event(), None, 0

    def exchange(heard: Samples) -> Samples:
        nonlocal position
        block = np.zeros_like(heard)
        if to_play is not None and not done.is_set():
            part = to_play[position : position + len(block)]
            block[: len(part)] = part
            position += len(block)
            blocks.append((heard, block))
            if position >= len(to_play):
                done.set()
        return block

    rate = card.open(exchange)
    try:
        to_play = Clip(sound, RATE).at(rate)
        if not done.wait(len(sound) / RATE + 5):
            raise NoAudioDeviceError("The sound card opened, but then stopped", "Check its cable and the power supply")
    finally:
        card.close()
    return Take(*(Clip(np.concatenate(side), rate).at(RATE) for side in zip(*blocks, strict=True)))


def judge(take: Take) -> Iterator[Finding]:
    sounding = np.flatnonzero(np.abs(take.played) > 1e-3)
    if decibels(take.heard) < _DEAD_DB:
        cure = "Unmute it, or name the right one in [audio] microphone. A speakerphone may need someone to speak"
        yield fail("Microphone", "It gives only silence", cure)
        return
    noise = decibels(quiet := take.heard[RATE // 4 : round(_QUIET_SECONDS * RATE)])
    if drowns(quiet, RATE):
        cure = "Check its cable and power supply, move it away from machines, or turn its gain down"
        yield fail("Microphone", f"A steady hum or noise drowns it, at {noise:.0f} dBFS", cure)
    elif noise > _NOISY_DB:
        cure = "Move it away from fans, pumps and the television, or turn its gain down"
        yield warn("Microphone", f"The room is loud, at {noise:.0f} dBFS", cure)
    else:
        yield ok("Microphone", f"The room is at {noise:.0f} dBFS")
    if not len(sounding):
        yield warn("Loudspeaker", "Not tested, nor the echo", "Run the doctor again when it may make a sound")
        return
    began, ended = sounding[0] / RATE, sounding[-1] / RATE
    speech, delay = _speech_in(take), _delay(take)
    if delay is None:
        yield _unheard(someone_spoke=any(segment.end > ended for segment in speech))
        return
    echo = take.heard[sounding[0] : sounding[-1] + round(delay * RATE)]
    yield ok("Loudspeaker", f"The counting came back after {delay * 1000:.0f} ms")
    yield _level(echo)
    if any(began < segment.start < ended + delay for segment in speech):
        slow = delay > _CANCELLABLE_DELAY_SECONDS
        cure = (
            "Use a wired loudspeaker" if slow else "Turn the loudspeaker down or move it away, and keep the room quiet"
        )
        yield fail("Echo", "The device takes its own voice for the patient's", cure)
    else:
        yield ok("Echo", "The device does not take its own voice for the patient's")


def _unheard(*, someone_spoke: bool) -> Finding:
    if someone_spoke:
        cause = "The microphone heard a voice but not the counting, as with a speakerphone that removes its own echo"
        return warn("Loudspeaker", cause, "If you heard it count, all is well; if not, check [audio] speaker")
    return fail(
        "Loudspeaker",
        "The microphone did not hear the counting",
        "If you did not either, check the volume, the cable and [audio] speaker. If you did, run the doctor again and"
        " say a few words when it reaches eight",
    )


def _level(echo: Samples) -> Finding:
    if np.mean(np.abs(echo) > 0.98) > _CLIPPED_SHARE:
        return fail("Levels", "The loudspeaker overloads the microphone", "Turn one of them down, or move them apart")
    if (level := decibels(echo)) < _FAINT_DB:
        cure = "Unless this is a speakerphone, turn up the loudspeaker or the microphone"
        return warn("Levels", f"The counting came back faintly, at {level:.0f} dBFS", cure)
    return ok("Levels", f"The counting came back at {level:.0f} dBFS")


def _delay(take: Take) -> float | None:
    """Where the whitened cross-correlation peaks. Other sound in the room, however loud, gives no peak."""
    size = 2 * len(take.heard)
    cross = np.fft.rfft(take.heard, size) * np.fft.rfft(take.played, size).conj()
    likeness = np.abs(np.fft.irfft(cross / (np.abs(cross) + 1e-12), size)[: round(_LONGEST_DELAY_SECONDS * RATE)])
    stands_out = likeness.max() > _PEAK_OVER_CHANCE * np.sqrt(np.mean(likeness**2))
    return int(likeness.argmax()) / RATE if stands_out else None


def _speech_in(take: Take) -> list[SpeechSegment]:
    hearing, now = Hearing(RATE), len(take.heard) / RATE
    events = [*hearing.push(take.heard, take.played, now), *hearing.flush(now)]
    return [event for event in events if isinstance(event, SpeechSegment)]
