"""`bedside chat`."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from appliance.app.cli.options import (
    TEXT_JOBS,
    CardOption,
    DataOption,
    FormOption,
    input_lines,
    run_until_stopped,
    set_up,
)
from appliance.app.daemon.config import Config


def chat(
    form: FormOption = None,
    as_json: Annotated[
        bool, typer.Option("--json", help='One line a device turn: {"reply", "question", "done"}.')
    ] = False,
    card: CardOption = None,
    data: DataOption = None,
) -> None:
    """Hold the same conversation by keyboard: a line in, a reply out.

    Without --form it is companion talk. An empty line is silence. End of input leaves an interview to be resumed.
    """
    config = Config.at(card, data)
    questions = config.form(form) if form else None
    with config.held():
        from appliance.app.daemon import typed
        from appliance.dialogue.session.text import TextReply

        def show(said: TextReply) -> None:
            print(json.dumps(asdict(said)) if as_json else f"{config.settings.device.name}: {said.reply}", flush=True)

        set_up(config.model_store, TEXT_JOBS)
        run_until_stopped(typed.chat(config, questions, input_lines(), show))
