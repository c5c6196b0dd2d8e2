"""How well Whisper understands each plain voice, saying the device's own sentences."""

from collections.abc import Iterator

from appliance.domain.sound import RATE
from appliance.language.packs.pack import load_pack
from appliance.models.catalogue.entries import Job
from appliance.sound.speech.synthesiser import Espeak, Pico, Synthesiser
from appliance.sound.speech.whisper import Whisper
from bench.clips import compact_models
from bench.hearing import word_errors

_SENTENCES = 10


def voices() -> Iterator[tuple[str, str]]:
    whisper = Whisper(compact_models().take(Job.SPARE_RECOGNISER).folder, "en")
    for language in ("fr", "de", "it"):
        said = [topic.questions[0] for topic in load_pack(language).topics.values()][:_SENTENCES]
        errors = []
        for voice in (Synthesiser(Pico(language)), Synthesiser(Espeak(language))):
            heard = [whisper.speaking(language).hear(voice.synthesise(text).at(RATE), "").text for text in said]
            errors.append(word_errors(said, heard, language))
        yield f"Word errors in {language}: Pico; espeak-ng", "{:.0%}; {:.0%}".format(*errors)
