"""`avatar init`"""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from avatar.errors import InputError


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="It is made if need be.")],
) -> None:
    """Make a small kiosk to start from. Nothing is overwritten."""
    from avatar.kiosk.folder import CONFIGS

    starter = CONFIGS / "starter"
    names = sorted(file.relative_to(starter) for file in starter.rglob("*") if file.is_file())
    try:
        for name in (*names, Path("answers.xlsx")):
            if (folder / name).exists():
                raise InputError(f"{folder / name} exists already. Name a new or empty folder.")
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("xb") as file:
                file.write((starter / name).read_bytes())
    except OSError as error:
        raise InputError(
            f"{error.filename} cannot be written ({error.strerror}). Name another folder."
        ) from error
    print(f"Made a kiosk. Put your own answers in {folder / 'answers.csv'}, then:")
    for command in ("check", "run"):
        print(f"  avatar {command} {shlex.quote(str(folder))}")
