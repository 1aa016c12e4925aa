"""The `avatar` command."""

import os
import sys
from importlib import import_module

import typer

from avatar.errors import InputError
from models.store import ModelError

COMMANDS = (
    "run", "ask", "test", "replay", "features", "score", "agent", "init", "check", "fetch",
    "doctor", "report",
)  # fmt: skip


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin.
    app = typer.Typer(
        help="A local, real-time avatar that sees, listens and explains every decision.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
    )
    app.callback()(lambda: None)
    for name in [name for name in COMMANDS if name in sys.argv[1:2]] or COMMANDS:
        app.command(name)(getattr(import_module(f"avatar.commands.{name}"), name))
    try:
        app(prog_name="avatar")
    except (InputError, ModelError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
