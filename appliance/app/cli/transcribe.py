"""`bedside transcribe`: sound files through a live turn's gate and recogniser."""

import json
from concurrent.futures import ThreadPoolExecutor
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from appliance.app.cli.options import (
    HEARING_JOBS,
    CardOption,
    DataOption,
    run_until_stopped,
    set_up,
)
from appliance.app.daemon.config import Config
from appliance.app.daemon.loading import load_recogniser
from appliance.domain.errors import BedsideError
from appliance.domain.form import Kind
from appliance.domain.reading import Context
from appliance.language.packs.pack import load_pack
from appliance.sound.audio.recordings import speech_in
from appliance.sound.speech.dictation import Dictation
from appliance.sound.speech.expecting import any_question, expected_in, names_on


async def transcribe_files(config: Config, files: list[Path], language: str, kind: Kind | None) -> None:
    try:
        pack = load_pack(language)
    except ValueError as error:
        raise BedsideError(f"Cannot transcribe: {error}", "Give one of those to --language") from error
    expected = expected_in(Context(any_question(kind) if kind else None), pack, names_on(config.settings, pack))
    recogniser, failures = load_recogniser(config.model_store, pack.code), []
    with ThreadPoolExecutor(1) as thread:
        for path in files:
            dictation = Dictation(recogniser, thread, expected)
            result: dict[str, object] = {"file": str(path), "text": ""}
            try:
                for segment in speech_in(path):
                    dictation.add(segment)
                turn = await dictation.read()
                result |= {"text": turn.text, "sure": turn.sure}
            except BedsideError as error:
                failures.append(error)
                result["error"] = str(error)
            print(json.dumps(result), flush=True)
    if failures:
        raise failures[0]


class Expect(StrEnum):
    YES_NO = "yes_no"
    NUMBER = "number"


def transcribe(
    files: Annotated[list[Path], typer.Argument(help="WAV, FLAC or Ogg files.")],
    language: Annotated[str | None, typer.Option(metavar="L", help="en, fr, de or it. Default: the patient's.")] = None,
    expect: Annotated[Expect | None, typer.Option(help="Hear each as the answer to this type of question.")] = None,
    card: CardOption = None,
    data: DataOption = None,
) -> None:
    """Hear recordings as a live answer is heard, and print {"file", "text", "sure"} for each."""
    config = Config.at(card, data)
    set_up(config.model_store, HEARING_JOBS)
    run_until_stopped(transcribe_files(config, files, language or config.pack.code, Kind(expect) if expect else None))
