"""`bedside simulate`: its options."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from appliance.app.cli.options import TEXT_JOBS, CardOption, run_until_stopped, set_up
from appliance.app.daemon.config import Config
from appliance.domain.errors import BedsideError


def simulate(
    persona: Annotated[
        str | None,
        typer.Argument(
            help="plain, forgetful, rambling, refusing, contradicting, language-switching or prompt-injecting."
            " Default: each in turn."
        ),
    ] = None,
    turns: Annotated[int | None, typer.Option(metavar="N", min=1, help="Leave after this many turns.")] = None,
    form: Annotated[str, typer.Option(metavar="ID")] = "parkinson-short",
    fake: Annotated[bool, typer.Option("--fake", help="Use no model, and check the frame and memory too.")] = False,
    llm: Annotated[bool, typer.Option("--llm", help="The LLM writes the patient's lines.")] = False,
    judge: Annotated[bool, typer.Option("--judge", help="The LLM judges whether each reply is coherent.")] = False,
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="Go through this device's API.")] = None,
    token: Annotated[
        str | None, typer.Option("--token", metavar="TOKEN", envvar="BEDSIDE_TOKEN", help="A caregiver's, for --url.")
    ] = None,
    card: CardOption = None,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to leave the results. Default: a new temporary folder.")
    ] = None,
) -> None:
    """Have difficult patients answer a form, in English. Leaves transcripts, and exits with 1 if a check fails."""
    from appliance.app.simulation.runner import Simulation, personas_named
    from appliance.app.simulation.transports import PATIENT_ID

    if fake and (llm or judge or url):
        raise BedsideError("--fake uses no model and no device", "Leave out --llm, --judge and --url")
    personas = personas_named(persona)
    config = Config.at(card, data or Path(tempfile.mkdtemp(prefix="bedside-simulate-")))
    simulation = Simulation(config.for_simulation(PATIENT_ID), form, turns, fake=fake, llm=llm, judge=judge)
    if not fake and (llm or judge or not url):
        set_up(simulation.config.model_store, TEXT_JOBS)
    run_until_stopped(simulation.over_http(url, token, personas) if url else simulation.in_process(personas))
