"""`bedside init`."""

from pathlib import Path
from typing import Annotated

import typer

from appliance.app.cli.options import CardOption, DataOption
from appliance.card.settings_file import place_for_card
from appliance.card.starting import write_starter


def init(
    folder: Annotated[Path | None, typer.Argument(help="The same as --card.", show_default=False)] = None,
    card: CardOption = None,
    data: DataOption = None,
) -> None:
    """Write a commented starter card, in ./bedside if there is no boot partition. No file is ever overwritten."""
    for path, written in write_starter(folder or card or place_for_card()):
        print(f"{'Wrote' if written else 'Kept'} {path}")
