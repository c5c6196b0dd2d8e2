"""Crying and a smoke alarm through the whole device, on the virtual sound card, to a real broker."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from appliance.domain.sound import RATE
from bench import beeps
from bench.bedroom import BEDROOMS
from bench.bedroom_hearing import device_speech
from bench.broker import broker
from bench.clips import read, synthesised
from bench.studio import DEVICE, studio
from bench.subject import bedside

_QUESTIONS = [{"text": "Have you had a fall this week?", "type": "yes_no"}] * 5


def sounds_live(speech: Path) -> Iterator[tuple[str, str]]:
    """In the middle of an interview: a cry that is answered, a loud one that is not, and then the alarm."""
    bedroom, [reply] = BEDROOMS[1], synthesised("Yes, I'm fine, thank you.")
    crying = read(sorted(speech.glob("noise/baby_cry/*"))[3])[: 2 * RATE]  # One that the classifier scores clearly.
    alarm = beeps.through_a_door(read(speech / "alarms" / "0800.ogg"), bedroom, -50)
    with broker() as mosquitto, studio(echo=False) as room:
        room.furnish(bedroom, device_speech())
        with bedside(room, _QUESTIONS, mosquitto.settings) as subject:
            room.device_finishes(0)
            began, ended = room.say(bedroom.voice(crying, -40))
            asked = room.device_starts(began + 0.3, 10)
            room.wait_until(lambda: not room.sounding(DEVICE, room.now - 0.5), 20)
            room.device_finishes(room.say(bedroom.voice(reply, -38))[1])
            yield "From the start of a cry to the question", f"{asked - began:.1f} s, in a cry of {ended - began:.1f} s"
            yield '  alerts after "I\'m fine"', str(len(mosquitto.alerts()))
            began_at = time.monotonic()
            room.say(bedroom.voice(crying, -25))
            call = mosquitto.wait_for_alert(40, kind="help")
            yield "From a loud cry, unanswered, to the broker", f"{call['at'] - began_at:.1f} s, about {call['about']}"
            began_at = time.monotonic()
            room.say(np.resize(alarm, 9 * RATE))
            raised = mosquitto.wait_for_alert(10, kind="alarm")
            yield (
                "From an alarm's first beep to the broker",
                f"{raised['at'] - began_at:.1f} s, about {raised['about']}",
            )
            answered = [each for each in subject.report()["questions"] if each["status"] == "answered"]
    yield "  answers filed from all that", str(len(answered))
