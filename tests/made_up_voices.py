"""Embeddings with the real encoder's spread, and an encoder that reads them out of a segment's samples."""

import numpy as np

from appliance.domain.sound import SpeechSegment
from appliance.sound.speaker.embedding import DIMENSIONS, Embedding, unit
from appliance.sound.speaker.tracker import SpeakerTracker
from appliance.sound.speaker.voice_print import VoicePrint

_RECORD = DIMENSIONS + 2


def voice(seed):
    """Any two have a cosine of about 0.7."""
    common, own = (unit(np.random.default_rng(each).standard_normal(DIMENSIONS)) for each in (10_000, seed))
    return unit(0.7**0.5 * common + 0.3**0.5 * own)


PATIENT, VISITOR, *ACTORS = map(voice, range(7))


def speech(speaker, seconds, random, level=-30):
    noise = unit(random.standard_normal(DIMENSIONS)) * (1 / (seconds + 0.5)) ** 0.5 * 0.92
    return Embedding(unit(speaker + noise), seconds, level)


class FakeEncoder:
    def __init__(self):
        self.calls = 0

    def embed(self, samples, variant=None):
        self.calls += 1
        records = samples.reshape(-1, _RECORD)
        return Embedding.joined([Embedding(record[2:], float(record[0]), float(record[1])) for record in records])


class Bedroom:
    """People and the device speak in turn, and the tracker hears it all."""

    def __init__(self, seed=0):
        self.now, self.random, self.encoder = 0.0, np.random.default_rng(seed), FakeEncoder()
        self.tracker = SpeakerTracker(lambda: self.encoder, VoicePrint())

    def segment(self, speaker, seconds, gap=1.0, level=-30):
        start, self.now = self.now + gap, self.now + gap + seconds
        samples = np.array([seconds, level, *speech(speaker, seconds, self.random).vector], np.float32)
        return SpeechSegment(samples, start, self.now)

    def say(self, speaker, seconds=3.0, gap=1.0, level=-30):
        return self.tracker.hear(self.segment(speaker, seconds, gap, level))

    def ask(self):
        self.tracker.device_spoke(self.now + 1, self.now + 4)
        self.now += 4

    def answer(self, speaker, seconds=3.0):
        self.ask()
        segment = self.segment(speaker, seconds)
        heard = self.tracker.hear(segment)
        self.tracker.learn([segment])
        return heard

    def drama(self, seconds):
        until, heard = self.now + seconds, []
        while self.now < until:
            actor, gap = ACTORS[self.random.integers(len(ACTORS))], self.random.choice([0.3, 0.5, 1, 3, 8])
            heard.append(self.say(actor, self.random.uniform(0.6, 4), gap))
        return heard

    def know_the_patient(self):
        for _ in range(5):
            self.answer(PATIENT)
        self.now += 600
        return self
