"""`bedside doctor`."""

import contextlib
from typing import Annotated

import typer

from appliance.app.cli.options import HEARING_JOBS, TEXT_JOBS, CardOption, DataOption, run_until_stopped, set_up
from appliance.app.daemon.config import Config
from appliance.domain.errors import BedsideError
from appliance.models.catalogue.entries import Job


def doctor(
    silent: Annotated[bool, typer.Option("--silent", help="Play no sound. The loudspeaker goes untested.")] = False,
    card: CardOption = None,
    data: DataOption = None,
) -> None:
    """Test the microphone, loudspeaker, echo, models, voice print, speed, clock, storage, pins, alerts and servers.

    It counts aloud, and sends each caregiver one quiet test message. Each failure comes with its cure, and makes the
    exit status 1.
    """
    from appliance.app.doctor.examination import examine
    from appliance.app.doctor.finding import Verdict

    config = Config.at(card, data)
    with contextlib.suppress(BedsideError):  # A missing model is one of the findings.
        set_up(config.model_store, (*HEARING_JOBS, Job.VOICE, Job.SPEAKER_ENCODER, *TEXT_JOBS))

    async def show() -> None:
        failed = []
        async for finding in examine(config, silent=silent):
            print(finding, flush=True)
            failed += [finding.subject] if finding.verdict is Verdict.FAIL else []
        if failed:
            raise BedsideError(f"Failed: {', '.join(dict.fromkeys(failed))}", "Each line marked FAIL gives its cure")

    run_until_stopped(show())
