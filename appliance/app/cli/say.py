"""`bedside say`."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Annotated

import typer

from appliance.app.cli.options import CardOption, DataOption, input_lines, run_until_stopped, set_up
from appliance.app.daemon.config import Config
from appliance.domain.errors import BedsideError
from appliance.language.packs.pack import Pack, language_code
from appliance.language.sentences import sentences, spoken
from appliance.models.catalogue.entries import Job

_MAX_LINE_CHARACTERS = 10_000


def say(
    language: Annotated[str | None, typer.Option(metavar="L", help="en, fr, de or it. Default: the patient's.")] = None,
    as_text: Annotated[bool, typer.Option("--print", help='Print {"spoken": [sentences]} for each line.')] = False,
    card: CardOption = None,
    data: DataOption = None,
) -> None:
    """Speak each line of the input as the device would, with numbers, units and signs written out as words."""
    config = Config.at(card, data)
    if language:
        config = _speaking(config, language)

    async def show(said: list[str]) -> None:
        words = [words for sentence in said if (words := spoken(sentence, config.pack.code))]
        print(json.dumps({"spoken": words}), flush=True)

    run_until_stopped(_each_line(config.pack, show if as_text else _speaker(config)))


def _speaking(config: Config, language: str) -> Config:
    settings = config.settings
    try:
        patient = settings.patient.model_copy(update={"language": language_code(language)})
    except ValueError as error:
        raise BedsideError(f"Cannot speak: {error}", "Give one of those to --language") from error
    # The card's voice is for the card's language.
    models = settings.models if patient == settings.patient else settings.models.model_copy(update={"voice": None})
    return replace(config, settings=settings.model_copy(update={"patient": patient, "models": models}))


def _speaker(config: Config) -> Callable[[list[str]], Awaitable[None]]:
    import numpy as np

    from appliance.app.daemon.loading import load_any_voice
    from appliance.app.doctor.sound import record
    from appliance.dialogue.adaptation.manner import Manner
    from appliance.domain.sound import RATE, silence
    from appliance.sound.audio.device import PortAudioDevice

    set_up(config.model_store, [Job.VOICE])
    voice, delivery = load_any_voice(config.model_store, config.pack.code), Manner(config.settings.speech).delivery
    device = PortAudioDevice(config.settings.audio.microphone, config.settings.audio.speaker)
    pause = silence(delivery.gap_seconds)

    def play(said: list[str]) -> None:
        clips = [voice.synthesise(sentence, delivery).at(RATE) for sentence in said]
        record(device, np.concatenate([pause, *(part for clip in clips for part in (clip, pause))]))

    return lambda said: asyncio.to_thread(play, said)


async def _each_line(pack: Pack, give: Callable[[list[str]], Awaitable[None]]) -> None:
    async for line in input_lines():
        if len(line.rstrip("\n")) > _MAX_LINE_CHARACTERS:
            raise BedsideError(f"A line is over the limit of {_MAX_LINE_CHARACTERS:,} characters", "Split it")
        await give(sentences(line, pack))
