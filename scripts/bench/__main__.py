"""Measures Bedside from outside, beside the stock loop. Run it on an idle machine: all of it takes 2.5 hours."""

import argparse
import sys
import time
import traceback
from pathlib import Path

from bench import (
    adapting,
    ageing,
    bedroom_hearing,
    calls,
    chaos,
    cries,
    crowd,
    doses,
    drama,
    hearing,
    home_commands,
    intercom,
    kills,
    medicine,
    noticing,
    offline,
    questionnaires,
    questions,
    recall,
    replies,
    six_weeks,
    slow_core,
    sounds,
    sounds_live,
    talk,
    taps,
    turns,
    voice_measures,
    voices,
    ward,
    wheels,
)
from bench.plot import plot
from bench.understanding import understanding
from bench.urgency import emergency_kinds, urgency

_LINES = (
    turns.one_word,
    turns.sentence,
    turns.companion,
    turns.pause,
    turns.long_pause,
    turns.barge_in,
    turns.long_answer,
    turns.idle,
    slow_core.slow_core,
    hearing.accuracy,
    hearing.words,
    bedroom_hearing.bedroom,
    bedroom_hearing.bedroom_words,
    bedroom_hearing.bedroom_echo,
    voice_measures.praat,
    noticing.concerns,
    noticing.requests,
    home_commands.home_commands,
    understanding,
    urgency,
    medicine.medicine,
    questionnaires.questionnaires,
    cries.false_cries,
    sounds.alarms,
    sounds.screams,
    sounds.ordinary_hour,
    sounds.programmes,
    sounds.sound_load,
    sounds_live.sounds_live,
    calls.start,
    drama.drama,
    drama.other_voices,
    chaos.chaos,
    crowd.crowd,
)
_WITHOUT_DATA = (
    adapting.adapting,
    cries.cries,
    cries.cries_live,
    cries.playback,
    sounds.alarm_lookalikes,
    sounds.alarms_over_playback,
    doses.doses,
    intercom.intercom,
    intercom.intercom_bad_line,
    questions.questions,
    talk.talk,
    recall.recall,
    replies.replies,
    six_weeks.wearing_off,
    voices.voices,
    ageing.long_run,
    ageing.years,
    wheels.wheels,
    kills.kills,
    taps.taps,
    emergency_kinds,
    offline.offline,
    ward.ward,
)

parser = argparse.ArgumentParser("scripts/benchmark", description=__doc__)
parser.add_argument("data", type=Path, nargs="?", help="see docs/performance.md; some lines need none")
parser.add_argument(
    "--only", nargs="+", choices=[line.__name__ for line in _LINES + _WITHOUT_DATA], help="run just these lines"
)
parser.add_argument("--plot", type=Path, metavar="SVG", help="also draw where a turn's time goes")
arguments = parser.parse_args()
runs = [(line.__name__, line()) for line in _WITHOUT_DATA]
if arguments.data:
    speech = arguments.data / "speech" if (arguments.data / "speech").is_dir() else arguments.data
    if not (speech / "words" / "manifest.tsv").is_file():
        parser.error(f"{arguments.data} holds no speech/words/manifest.tsv")
    runs[:0] = [(line.__name__, line(speech)) for line in _LINES]
if needing := set(arguments.only or ()) - dict(runs).keys():
    parser.error(f"give the data folder, which {min(needing)} needs")
failed = []
for name, run in runs:
    if arguments.only and name not in arguments.only:
        continue
    began = time.monotonic()
    try:
        for measure, result in run:
            print(f"{measure:<55} {result}", flush=True)
    except Exception:  # The other lines are still worth having.
        traceback.print_exc()
        failed.append(name)
    print(f"({name} took {time.monotonic() - began:.0f} s)\n", flush=True)
if arguments.plot and turns.stage_medians:
    arguments.plot.write_text(plot(turns.stage_medians))
sys.exit(f"These lines failed: {', '.join(failed)}" if failed else 0)
