"""The summary's measures of a voice, against Praat's."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import parselmouth
from scipy.stats import spearmanr

from appliance.domain.sound import RATE, Samples, SpeechSegment
from appliance.sound.speaker.measures import voice_measures
from bench.clips import recordings


def praat(speech: Path) -> Iterator[tuple[str, str]]:
    for folder in ("sentences", "voices"):
        sounds = [clip.trimmed() for clip in recordings(speech / folder)]
        measured = [(sound, voice_measures([SpeechSegment(sound, 0, len(sound) / RATE)], "")) for sound in sounds]
        for name, theirs in (("pitch_variation", _pitch_variation), ("pauses", _pauses)):
            pairs = np.array([(ours[name], theirs(sound)) for sound, ours in measured if ours])
            linear, ranked = np.corrcoef(pairs.T)[0, 1], spearmanr(pairs).statistic
            yield f"Correlation with Praat: {name}, {len(pairs)} {folder}", f"{linear:.2f}; of ranks {ranked:.2f}"


def _pitch_variation(sound: Samples) -> float:
    """In Hirst's two passes, which keep octave errors out: the second's range is set by the first's quartiles."""
    praat_sound = parselmouth.Sound(sound.astype(float), RATE)
    first = praat_sound.to_pitch(0.01, 60, 600).selected_array["frequency"]
    low, high = np.quantile(first[first > 0], [0.25, 0.75])
    hertz = praat_sound.to_pitch(0.01, 0.75 * low, 1.5 * high).selected_array["frequency"]
    return float(np.std(12 * np.log2(hertz[hertz > 0])))


def _pauses(sound: Samples) -> float:
    call, seconds = parselmouth.praat.call, len(sound) / RATE
    praat_sound = parselmouth.Sound(sound.astype(float), RATE)
    grid = call(praat_sound, "To TextGrid (silences)", 100, 0, -25, 0.2, 0.05, "silent", "sounding")
    return 100 * float(call(grid, "Get total duration of intervals where", 1, "is equal to", "silent")) / seconds
