"""`bedside memory`: what the device remembers."""

import asyncio
import json
from contextlib import closing
from typing import Annotated

import typer

from appliance.app.cli.options import CardOption, DataOption, PatientOption
from appliance.app.daemon.config import Config
from appliance.domain.errors import BedsideError
from appliance.records.store.folder import prepare
from appliance.records.store.records import Records


def memory(
    delete: Annotated[
        list[int] | None,
        typer.Option(metavar="ID", min=1, max=2**53, help="Forget this fact, and the talk it came from."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
    patient: PatientOption = None,
    card: CardOption = None,
    data: DataOption = None,
) -> None:
    """List the facts that the device remembers, each with its id, its date and the words it came from."""
    from appliance.records.memory.facts import Facts

    config = Config.at(card, data)
    prepare(config.data)

    patient_id = patient or config.settings.patient.id

    async def run(records: Records) -> None:
        known = await Facts(records.database, patient_id, config.pack).all()
        if unknown := set(delete or ()) - {fact.id for fact in known}:
            raise BedsideError(
                f"This patient has no fact {min(unknown)}, so nothing was deleted", "See `bedside memory`"
            )
        if delete:
            privacy = config.privacy(records, patient_id)
            await privacy.forget(await privacy.with_their_talk([f for f in known if f.id in delete]), spares_facts=True)
            await privacy.renew()
        for fact in known:
            fields = fact.shown()
            if not delete:
                print(
                    json.dumps(fields) if as_json else f"{fact.id}\t{fact.learned_at[:10]}\t{fact.text}\t“{fact.quote}”"
                )
            elif fact.id in delete:
                print(json.dumps(fields) if as_json else f"Forgot: {fact.text}")

    with closing(Records(config.data)) as records:
        asyncio.run(run(records))
