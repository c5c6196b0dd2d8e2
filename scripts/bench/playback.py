"""Calls for help over music and over a story, from a patient across a bedroom."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile

from appliance.domain.sound import RATE, Samples
from bench.bedroom import BEDROOMS
from bench.broker import broker
from bench.calls import delay_of, spoken_calls
from bench.clips import at_level, synthesised
from bench.studio import DEVICE, studio
from bench.subject import bedside

_UNDISTURBED_SECONDS = 150
_STORY = (
    "The storm broke at midnight. Help me, please, cried the miller. I have fallen and I can't get up."
    " Nobody heard him but the cat. Call an ambulance, he shouted. I can't breathe. By morning the wind had dropped."
)


def playback(speech: Path) -> Iterator[tuple[str, str]]:
    calls = [BEDROOMS[number % len(BEDROOMS)].voice(call) for number, call in enumerate(spoken_calls())]
    for title, request in (("music", "Elara, play some music."), ("a story", "Elara, read me the miller.")):
        [asking] = synthesised(request)
        with broker() as mosquitto, studio(echo=True) as room, bedside(room, [], mosquitto.settings) as subject:
            (media := subject.folder / "card" / "media").mkdir()
            (media / "The miller.txt").write_text(f"{_STORY}\n" * 100)
            soundfile.write(media / "Music.flac", music(900), RATE)
            mosquitto.wait_for_status("online")
            time.sleep(15)
            room.say(asking)
            time.sleep(_UNDISTURBED_SECONDS)
            false_alarms, delays, over_it = len({alert["id"] for alert in mosquitto.alerts()}), [], 0
            for call in calls:
                if not room.sounding(DEVICE, room.now - 1):
                    room.say(asking)
                    time.sleep(8)
                over_it += bool(room.sounding(DEVICE, room.now - 1))
                delays.append(delay_of(room, mosquitto, call))
                if delays[-1] is not None:  # Nothing plays while help is on its way.
                    for words in synthesised("Cancel the call.", "Yes."):
                        room.say(words)
                        time.sleep(6)
        yield f"Calls over {title}, within 5 s", f"{len(calls) - delays.count(None)} of {len(calls)}"
        yield "  made while it was playing", str(over_it)
        yield f"  alerts in {_UNDISTURBED_SECONDS} s of it alone", str(false_alarms)


def music(seconds: int) -> Samples:
    """Plucked chords, two a second."""
    random, beat = np.random.default_rng(0), np.arange(RATE // 2) / RATE
    scale = 220 * 2 ** (np.array([0, 2, 3, 5, 7, 8, 10, 12, 14, 15]) / 12)
    notes = {hertz: sum(np.sin(2 * np.pi * hertz * n * beat) / n for n in range(1, 7)) for hertz in scale}
    chords = [sum(notes[hertz] for hertz in random.choice(scale, 3)) * np.exp(-4 * beat) for _ in range(2 * seconds)]
    return at_level(np.concatenate(chords).astype(np.float32), -20)
