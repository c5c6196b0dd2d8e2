"""Alarms, crying, and all that must pass for neither, in the bedrooms. See `replay.py` for what is left out."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from appliance.app.daemon.loading import find_sound_classifier
from appliance.domain.emergency import AlarmKind
from appliance.domain.sound import RATE, Samples, SpeechSegment, silence
from appliance.sound.audio.echo import CleanFrame
from appliance.sound.audio.hearing import Hearing
from appliance.sound.events.alarms import AlarmDetector
from appliance.sound.events.classifier import Yamnet
from appliance.sound.events.detector import SoundDetector
from appliance.sound.speaker.encoder import encoder_loader
from appliance.sound.speaker.programme import ProgrammeDetector
from appliance.sound.speaker.voice_print import VoicePrint
from bench import beeps
from bench.bedroom import BEDROOMS, PATIENT_DBFS, Bedroom, LiveEcho
from bench.bedroom_hearing import device_speech
from bench.clips import at_level, compact_models, music, read, recordings
from bench.replay import Outcome, replay
from bench.understanding import share

Row = tuple[str, str]

_DOOR_DBFS, _IN_TIME_SECONDS = -50, 15
_LEAD_SECONDS, _PLAYING_SECONDS = 2, 6
_STEP = 5120


def alarms(speech: Path) -> Iterator[Row]:
    real = [(AlarmKind.SMOKE, read(clip.path)[: 15 * RATE]) for clip in recordings(speech / "alarms")]
    for title, model in (("with the model", _model()), ("without it", None)):
        for name, is_real in (("Recorded", True), ("Synthetic", False)):
            delays = [
                _delay(kind, replay(_in(room, beeps.through_a_door(sound, room, _DOOR_DBFS)), model), _LEAD_SECONDS)
                for seed, room in enumerate(BEDROOMS, 100)
                for kind, sound in (real if is_real else beeps.alarms(np.random.default_rng(seed), 15).values())
            ]
            yield f"{name} alarms through a door, {title}", _in_time(delays)
    random = np.random.default_rng(0)
    for folder in ("voices", "sentences", "languages"):
        raised = [_is_an_alarm(clip.trimmed()[: 5 * RATE], random) for clip in recordings(speech / folder)]
        yield f"Clips of {folder}, said four times, taken for one", share(raised)


def _is_an_alarm(said: Samples, random: np.random.Generator) -> bool:
    """At even intervals, as is likeliest to pass for one."""
    sound, detector = np.tile(np.concatenate([said, silence(3)]), 4), AlarmDetector()
    sound += random.normal(0, 3e-4, len(sound))
    starts = range(0, len(sound) - _STEP, _STEP)
    return any(detector.push(sound[start : start + _STEP], start / RATE) for start in starts)


def alarms_over_playback() -> Iterator[Row]:
    usual = device_speech()
    for turn, (name, source) in enumerate((("speech", usual), ("music", 0.4 * music(30)))):
        delays = []
        for number, (kind, sound) in enumerate(beeps.alarms(np.random.default_rng(200 + turn), 15).values()):
            room = BEDROOMS[(number + turn) % len(BEDROOMS)]
            heard = _in(room, beeps.through_a_door(sound, room, _DOOR_DBFS), _PLAYING_SECONDS)
            delays.append(_delay(kind, replay(heard, None, (source, LiveEcho(room, usual))), _PLAYING_SECONDS))
        yield f"Alarms through a door, over the device's {name}", _in_time(delays)
    own = [0.2 * sound for _, sound in beeps.alarms(np.random.default_rng(202), 15).values()]
    outcomes = (replay(BEDROOMS[1].fan(15), None, (sound, LiveEcho(BEDROOMS[1], usual))) for sound in own)
    yield "Alarms that it plays itself, raised", share([bool(each.alerts) for each in outcomes])


def alarm_lookalikes() -> Iterator[Row]:
    raised = [
        (name, bool(replay(_in(room, _from_afar(room, sound, is_outside=seed % 2 == 0)), None).alerts))
        for seed, room in enumerate(BEDROOMS, 300)
        for name, sound in beeps.lookalikes(np.random.default_rng(seed), 24).items()
    ]
    names = "; ".join(name for name, hit in raised if hit)
    yield "Other beeps and birdsong taken for an alarm", f"{share([hit for _, hit in raised])} {names}"


def screams(speech: Path) -> Iterator[Row]:
    """Babies stand in for the screams that cannot be shared. A piece is the loudest of its length in a clip."""
    model, clips, usual = _model(), [read(path) for path in sorted(speech.glob("noise/baby_cry/*"))], device_speech()
    for seconds in (5, 2, 1, 0.5):
        pieces = [_loudest(clip, seconds) for clip in clips]
        for dbfs in (-35, PATIENT_DBFS):
            heard = [_in(room, room.voice(piece, dbfs)) for room in BEDROOMS for piece in pieces]
            asked = share([bool(replay(each, model).questions) for each in heard])
            scored = sum(_best_score(model, each) >= 0.12 for each in heard)
            yield f"{seconds:g} s of crying at {dbfs} dBFS draws the question", f"{asked}; {scored} score 0.12"
    for name, source in (("speech", usual), ("music", 0.4 * music(30))):
        rooms = [BEDROOMS[number % len(BEDROOMS)] for number in range(len(clips))]
        outcomes = [
            replay(
                _in(room, room.voice(_loudest(clip, 2), -35), _PLAYING_SECONDS), model, (source, LiveEcho(room, usual))
            )
            for room, clip in zip(rooms, clips, strict=True)
        ]
        yield f"  2 s at -35 dBFS, over the device's {name}", share([bool(each.questions) for each in outcomes])


def ordinary_hour(speech: Path) -> Iterator[Row]:
    """Levels run from the patient's to 14 dB more. The device plays a tune, and readers as it would an audiobook."""
    model, usual, random = _model(), device_speech(), np.random.default_rng(0)
    talk = [
        read(clip.path) for name in ("voices", "sentences", "languages", "words") for clip in recordings(speech / name)
    ]
    noises = [read(clip.path) for clip in recordings(speech / "noise") if "baby" not in clip.path.parent.name]
    crying = np.concatenate([at_level(read(path), -26) for path in sorted(speech.glob("noise/baby_cry/*"))])

    def scattered(room: Bedroom, clips: Sequence[Samples], seconds: int, longest_gap: float) -> Samples:
        parts: list[Samples] = []
        while sum(map(len, parts)) < seconds * RATE:
            clip, dbfs = clips[int(random.integers(len(clips)))], PATIENT_DBFS + random.uniform(0, 14)
            parts += [room.voice(clip, dbfs), silence(random.uniform(0, longest_gap))]
        return np.concatenate(parts)[: seconds * RATE] + room.fan(seconds)

    outcomes: dict[str, list[Outcome]] = {
        "28 minutes of talk": [],
        "8 of music": [],
        "16 of noises": [],
        "8 of playback": [],
    }
    for room in BEDROOMS:
        book = np.concatenate([at_level(talk[each], -26) for each in random.integers(65, size=4)])[: 35 * RATE]
        own = np.concatenate([usual[: 30 * RATE], book, 0.4 * music(25), crying])
        found = (
            replay(scattered(room, talk, 420, 6), model),
            replay(scattered(room, [music(10), music(40)], 120, 3), model),
            replay(scattered(room, noises, 240, 4), model),
            replay(room.fan(120), model, (own, LiveEcho(room, usual))),
        )
        for each, outcome in zip(outcomes.values(), found, strict=True):
            each.append(outcome)
    for name, each in outcomes.items():
        yield (
            f"In {name}: alerts; questions",
            f"{sum(len(o.alerts) for o in each)}; {sum(len(o.questions) for o in each)}",
        )


def programmes(speech: Path) -> Iterator[Row]:
    """How soon the labels know one, beside the voices. One reader, who could be the patient, is none."""
    model, room, clips = _model(), BEDROOMS[1], recordings(speech / "voices")
    encoder = encoder_loader(compact_models())()
    assert encoder
    readers = [clip.path.name.partition("-")[0] for clip in clips]
    one = [
        clip.trimmed() for clip, reader in zip(clips, readers, strict=True) if reader == max(readers, key=readers.count)
    ]
    several = [clip.trimmed()[: 5 * RATE] for clip in clips[::5]]
    for name, sound in (("several voices", several), ("music", [music(45)]), ("one reader, who is none", one)):
        heard = _in(room, room.television(np.resize(np.concatenate(sound), 45 * RATE), PATIENT_DBFS), 0)
        detector, by_voices = ProgrammeDetector(), None
        for event in Hearing(RATE).push(heard, 0 * heard, len(heard) / RATE):
            if isinstance(event, SpeechSegment) and (embedding := encoder.embed(event.samples)):
                detector.hear(event.start, event.end, embedding, VoicePrint())
                by_voices = by_voices or (event.end if detector.running(event.end) else None)
        times = (f"{each:.0f} s" if each else "never" for each in (replay(heard, model).programme, by_voices))
        yield f"A programme of {name}: by labels; by voices", "; ".join(times)


def sound_load(speech: Path) -> Iterator[Row]:
    """The processor time of the detector and the classifier alone, and the memory that loading the model takes."""
    before, model, room = _megabytes(), _model(), BEDROOMS[1]
    model.score(silence(0.975))
    yield "Memory for the sound classifier", f"{_megabytes() - before:.0f} MB"
    talk = np.concatenate([clip.trimmed() for clip in recordings(speech / "sentences")])[: 60 * RATE]
    for name, sound in (("idle", room.fan(60)), ("in unbroken talk", _in(room, room.television(talk, -38)))):
        detector, began = SoundDetector(), time.process_time()
        for number, frame in enumerate(sound[: 60 * RATE].reshape(-1, 512)):
            for event in detector.push(CleanFrame(frame, frame, over_playback=False), number * 0.032):
                model.score(getattr(event, "samples", frame))
        yield f"Load of listening for sounds, {name}", f"{(time.process_time() - began) / 60:.2%} of a core"


def _model() -> Yamnet:
    if not (model := find_sound_classifier(compact_models())):
        raise SystemExit("This line needs yamnet. Run `bedside models`, with `--from DIR` if it cannot be fetched.")
    return model


def _in(room: Bedroom, sound: Samples, lead: float = _LEAD_SECONDS) -> Samples:
    whole = np.concatenate([silence(lead), sound, silence(1.5)])
    return whole + room.fan(len(whole) / RATE)


def _from_afar(room: Bedroom, sound: Samples, *, is_outside: bool) -> Samples:
    return beeps.through_a_door(sound, room, _DOOR_DBFS) if is_outside else room.television(sound, -35)


def _delay(kind: AlarmKind, outcome: Outcome, lead: float) -> float:
    """Anything but the one right alert counts as never."""
    return outcome.alerts[0][0] - lead if [alert.about for _, alert in outcome.alerts] == [kind] else np.inf


def _in_time(delays: Sequence[float]) -> str:
    in_time = [delay <= _IN_TIME_SECONDS for delay in delays]
    return (
        f"{share(in_time)} within {_IN_TIME_SECONDS} s; median {np.median(delays):.1f} s, slowest {max(delays):.1f} s"
    )


def _loudest(clip: Samples, seconds: float) -> Samples:
    length, energy = min(round(seconds * RATE), len(clip) - 1), np.cumsum(np.square(clip))
    start = int((energy[length:] - energy[:-length]).argmax())
    return clip[start : start + length]


def _best_score(model: Yamnet, sound: Samples) -> float:
    """With no rule but the score."""
    return max(model.score(sound[start : start + 15_600]).cry for start in range(0, len(sound) - 15_600, 7_800))


def _megabytes() -> float:
    return int(Path("/proc/self/status").read_text().partition("VmRSS:")[2].split()[0]) / 1024
