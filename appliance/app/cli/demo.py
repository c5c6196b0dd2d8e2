"""`bedside demo`."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from appliance.app.cli.options import (
    CardOption,
    run_until_stopped,
)
from appliance.app.daemon.config import Config
from appliance.models.catalogue.entries import Job
from appliance.models.catalogue.fetch import fetch


def demo(
    card: CardOption = None,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to leave the results. Default: a new temporary folder.")
    ] = None,
) -> None:
    """Hear a simulated patient give a whole spoken interview. Needs no hardware.

    Fetches any missing model, shows the transcript as it goes, and leaves a WAV and both reports. It takes about two
    minutes. With no card, it uses the compact models.
    """
    from appliance.app.simulation.demo import hold_demo

    config = Config.at(card, data or Path(tempfile.mkdtemp(prefix="bedside-demo-")))
    config = replace(config.for_simulation("bedside-demo"), card=None)
    with config.held():
        fetch(config.model_store, Job)
        run_until_stopped(hold_demo(config))
