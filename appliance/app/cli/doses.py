"""`bedside doses`."""

import asyncio
import json
from contextlib import closing
from datetime import date, datetime
from typing import Annotated

import typer

from appliance.app.cli.options import CardOption, DataOption, PatientOption
from appliance.app.daemon.config import Config
from appliance.dialogue.schedule.layout import stored_layout
from appliance.domain.clock import local_now
from appliance.domain.medicine import Dose, DoseMistake, DoseState
from appliance.records.store.doses import DoseLog
from appliance.records.store.folder import prepare
from appliance.records.store.records import Records

_EARLIEST, _LATEST = date(1900, 1, 1), date(2999, 12, 31)
_STATES = {
    DoseState.DUE: "not confirmed yet",
    DoseState.TAKEN: "taken, time not known",
    DoseState.NOT_TAKEN: "NOT TAKEN",
    DoseState.UNCONFIRMED: "not confirmed",
    DoseState.UNSPOKEN: "not confirmed; the reminder was never spoken",
}
_MISTAKES = {DoseMistake.DOUBLE: "DOUBLE DOSE", DoseMistake.WRONG: "WRONG DOSE"}


def doses(
    as_json: Annotated[
        bool, typer.Option("--json", help='One line a dose: {"medicine", "due_at", "taken_at", "told_at"}.')
    ] = False,
    patient: PatientOption = None,
    card: CardOption = None,
    data: DataOption = None,
) -> None:
    """List each dose that was due or reported, oldest first. The device knows only what it was told."""
    config, now = Config.at(card, data), local_now()
    prepare(config.data)
    own = config.settings.patient.id

    async def read(records: Records) -> list[Dose]:
        layout = await stored_layout(records, config.settings, now.date()) if patient in (None, own) else None
        unlogged = layout.waiting_at(now) if layout else []
        return await DoseLog(records.database, patient or own).between(_EARLIEST, _LATEST, unlogged)

    with closing(Records(config.data)) as records:
        found = asyncio.run(read(records))
    for dose in found:
        print(json.dumps(_as_json(dose)) if as_json else _as_text(dose))
    if not (found or as_json):
        print("No dose is on record.")


def _as_json(dose: Dose) -> dict[str, str | None]:
    """Here `told_at` is when it was said to be taken, so a dose that was not has none."""
    times = {"due_at": dose.due_at, "taken_at": dose.taken_at, "told_at": dose.told_at if dose.is_taken else None}
    return {"medicine": dose.medicine} | {key: f"{at:%Y-%m-%dT%H:%M:%S}" if at else None for key, at in times.items()}


def _as_text(dose: Dose) -> str:
    def clock(at: datetime) -> str:
        return f"{at:%H:%M}" if at.date() == dose.at.date() else f"{at:%Y-%m-%d %H:%M}"

    parts = (
        f"due {clock(dose.due_at)}" if dose.due_at else "outside the schedule",
        f"taken {clock(dose.taken_at)}" if dose.taken_at else _STATES[dose.state],
        f"told {clock(dose.told_at)} by {dose.by or 'the patient'}" if dose.told_at else None,
        dose.mistake and _MISTAKES[dose.mistake],
    )
    name = " ".join((dose.medicine or "(not named)").split())
    return f"{dose.at:%a %Y-%m-%d}\t{name}\t{', '.join(filter(None, parts))}"
