"""`bedside token`: letting a phone or a program in."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import closing
from typing import Annotated, TypeVar

import typer

from appliance.app.cli.options import CardOption, DataOption
from appliance.app.daemon.config import Config
from appliance.card.addresses import host_of, is_loopback
from appliance.card.settings import Web
from appliance.domain.clock import local_now
from appliance.domain.errors import BedsideError
from appliance.language.packs.pack import language_code
from appliance.records.store.folder import prepare
from appliance.records.store.records import Records
from appliance.records.store.retention import ELARA_PREFIX
from appliance.records.store.tokens import Tokens

Result = TypeVar("Result")

token = typer.Typer(help="Issue, list and revoke tokens for the care page and the API.", no_args_is_help=True)


@token.command()
def issue(
    name: Annotated[str, typer.Argument(help="Whose it is. The patient hears a caregiver's name.")],
    patient: Annotated[
        str | None, typer.Option(metavar="ID", help="Make it this patient's, not a caregiver's.")
    ] = None,
    language: Annotated[str | None, typer.Option(metavar="L", help="Default: the card's.")] = None,
    card: CardOption = None,
    data: DataOption = None,
) -> None:
    """Print a new token, and show a QR code that signs a phone in. It is shown only this once."""
    import segno

    config = Config.at(card, data)
    if not name.strip() or (patient is not None and (not patient.strip() or patient.startswith(ELARA_PREFIX))):
        raise BedsideError("That name or id cannot be used", f"Give one that is not empty and has no {ELARA_PREFIX}")
    try:
        code = language_code(language or config.pack.code)
    except ValueError as error:
        raise BedsideError(f"Cannot issue it: {error}", "Give one of those to --language") from error
    token, secret = _with_tokens(
        config,
        lambda tokens: tokens.issue(patient and patient.strip(), name.strip(), code, local_now(), is_proven=True),
    )
    web = config.settings.web or Web()
    link, notes = f"{web.page_address}#{secret}", typer.get_text_stream("stderr")
    segno.make(link, micro=False).terminal(notes, compact=True)
    print(f"{link}\nTo take it back: bedside token revoke {token.id}", file=notes)
    if is_loopback(host_of(web.page_address)):
        print("No phone can reach the device yet. Give [web] a host and a secret, as docs/web.md shows.", file=notes)
    print(secret)


@token.command("list")
def list_tokens(card: CardOption = None, data: DataOption = None) -> None:
    """Print each token's id, role, name, language and date, and whether it reads what was meant for that name alone."""
    for token in _with_tokens(Config.at(card, data), Tokens.all):
        role = f"patient {token.patient_id}" if token.patient_id else "caregiver"
        reads = "reads confidences" if token.reads_confidences else "no confidences"
        print(token.id, role, token.name, token.language, token.issued_at, reads, sep="\t")


@token.command()
def revoke(
    token_id: Annotated[str, typer.Argument(metavar="ID")], card: CardOption = None, data: DataOption = None
) -> None:
    """Stop a token working, at once. The patient's records stay."""
    if not _with_tokens(Config.at(card, data), lambda tokens: tokens.revoke(token_id.strip().lower())):
        raise BedsideError(f"There is no token with the id {token_id!r}", "See `bedside token list`")


def _with_tokens(config: Config, work: Callable[[Tokens], Awaitable[Result]]) -> Result:
    async def run(records: Records) -> Result:
        return await work(Tokens(records.database))

    prepare(config.data)
    with closing(Records(config.data)) as records:
        return asyncio.run(run(records))
