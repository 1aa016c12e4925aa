"""`avatar replay`."""

import secrets
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from avatar.errors import InputError

if TYPE_CHECKING:
    from avatar.research.replay import Replay


def replay(
    files: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="Recordings, sound or video files, or folders of them."),
    ],
    kiosk: Annotated[
        Path | None, Option(help="The museum by default. A recording brings its own rules.")
    ] = None,
    matrix: Annotated[
        Path | None, Option(help="Decide by this matrix. For a recording, print what changes.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print every event, one a line.")] = False,
    verify: Annotated[
        bool, Option("--verify", help="Exit 1 unless the decisions equal the recorded ones.")
    ] = False,
    perceive: Annotated[
        bool, Option("--perceive", help="Run a recording's media through the agents again.")
    ] = False,
    export: Annotated[
        list[Path] | None,
        Option(
            help="Also write a .html, .csv, .jsonl, .eaf, .mp4, .webm or .mcap file. "
            "May be repeated. {name} stands for the replayed file's name."
        ),
    ] = None,
    broker: Annotated[
        str | None,
        Option(metavar="URL", help="Play, in real time, to the engine that uses this broker."),
    ] = None,
    act: Annotated[bool, Option("--act", help="Really run skills that act.")] = False,
) -> None:
    """Replay a recording, or any sound or video file, and explain each decision."""
    from avatar.research.batch import export_paths, files_in
    from avatar.research.replay import Replayer
    from avatar.research.terminal import show

    if broker and (matrix or as_json or verify or export):
        raise InputError(
            "With --broker the running engine decides. Leave out --matrix, --json, --verify and "
            "--export."
        )
    found = [file for path in files for file in files_in(path)]
    targets = export_paths(export or [], found)
    replayer = Replayer(kiosk, matrix, perceive, act=act)
    if broker and not act:
        _refuse_to_act(replayer.kiosk.folder)
    status = 0
    for file in found:
        try:
            session = "replay" if len(found) == 1 else file.name
            if act:  # The keys of what skills do are made from it, and must not come again.
                session += f"-{secrets.token_hex(8)}"
            opened = replayer.open(file, session)
            if broker:
                _play(opened, broker, replayer.kiosk.id)
                continue
            if len(found) > 1 and not (as_json or verify):
                print(f"\n{file}")
            if not show(opened, targets[file], as_json=as_json, verify=verify):
                status = max(status, 1)
        except InputError as error:
            print(error, file=sys.stderr)
            status = 2
    raise typer.Exit(status)


def _refuse_to_act(folder: Path) -> None:
    from avatar.kiosk.skills import read_skills

    if any(skill.acts for skill in read_skills(folder)):
        raise InputError(
            f"{folder} has skills that act, and the running engine would run them. "
            "Add --act if you mean it to."
        )


def _play(opened: "Replay", broker: str, kiosk_id: str) -> None:
    from avatar.commands.options import reachable_broker
    from avatar.research.broadcast import broadcast

    broadcast(opened.events(), reachable_broker(broker), kiosk_id)
    for fault in opened.faults:
        print(f"{opened.path}: {fault}.", file=sys.stderr)
