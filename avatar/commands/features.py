"""`avatar features`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def features(
    file: Annotated[Path, Argument(metavar="FILE", help="A video or a recording.")],
    table: Annotated[Path, Option("--csv", metavar="OUT", help="The table to write.")],
    landmarks: Annotated[
        bool, Option("--landmarks", help="Add the 468 points of each face and 21 of each hand.")
    ] = False,
    field_of_view_deg: Annotated[
        float | None,
        Option(help="The camera's, for distances. By default a recording's own, or else 70."),
    ] = None,
) -> None:
    """Write a table of faces and hands, with a row for each frame and person."""
    from avatar.research.features import write_features

    faults = write_features(file, table, landmarks=landmarks, field_of_view_deg=field_of_view_deg)
    for fault in faults:
        print(f"{file}: {fault}.", file=sys.stderr)
