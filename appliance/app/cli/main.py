"""`bedside`. Only the command that is asked for is imported, as some need libraries that are slow to load."""

import io
import logging
import sys
from importlib import import_module

import typer

from appliance.domain.errors import BedsideError, first_of

# Each command, in the order of `--help`, and the module in this package that has its function.
_COMMANDS = {
    **{name: name for name in ("demo", "run", "chat", "simulate", "understand", "transcribe", "models", "memory")},
    "say": "say",
    "watch": "watch",
    "test-alert": "test_alert",
    "init": "init",
    "check": "check",
    **dict.fromkeys(("export", "table", "summary", "bundle"), "reports"),
    "doses": "doses",
    "doctor": "doctor",
    **dict.fromkeys(("backup", "restore", "erase"), "backup"),
    "token": "token",
}


def app_for(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        help="Bedside runs questionnaires as spoken interviews, offline. Start with `bedside demo`.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        callback=lambda: None,  # Without one, Typer takes a lone command for the whole program.
    )
    for name in [name for name in arguments[:1] if name in _COMMANDS] or _COMMANDS:
        command = getattr(import_module(f"appliance.app.cli.{_COMMANDS[name]}"), name.replace("-", "_"))
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    logging.basicConfig(format="bedside: %(message)s", level=logging.WARNING)
    logging.getLogger("appliance").setLevel(logging.INFO)
    try:
        app_for(sys.argv[1:])(prog_name="bedside")
    except* BedsideError as errors:
        print(f"bedside: {first_of(errors)}", file=sys.stderr)
    else:
        return
    sys.exit(1)
