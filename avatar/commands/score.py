"""`avatar score`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
from typer import Argument, Option

from avatar.errors import InputError

if TYPE_CHECKING:
    from avatar.research.study.agreement import Score

_SHARES = ("precision", "recall", "kappa")
_ERRORS = ("onset_error_ms", "offset_error_ms")


def score(
    file: Annotated[Path, Argument(metavar="FILE", help="A recording, sound or video file.")],
    labels: Annotated[
        Path, Argument(metavar="LABELS", help="Your labels: an .eaf, .csv, .txt or .xlsx file.")
    ],
    meanings: Annotated[
        list[str] | None,
        Option(
            "--map",
            metavar="YOURS=OURS",
            help="The event that a label, a tier or TIER/LABEL stands for. May be repeated.",
        ),
    ] = None,
    tolerance_ms: Annotated[
        int, Option(min=0, help="Two events match if no more than this lies between them.")
    ] = 200,
    bridge_ms: Annotated[
        int, Option(min=0, help="Join our events across gaps up to this long, such as pauses.")
    ] = 0,
    kiosk: Annotated[Path | None, Option(help="Whose settings to perceive with.")] = None,
    perceive: Annotated[
        bool, Option("--perceive", help="Run a recording's media through the agents again.")
    ] = False,
    csv: Annotated[Path | None, Option(help="Also write every figure to this table.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print every figure, a kind a line.")] = False,
) -> None:
    """Score our events against your own labels: precision, recall, kappa and timing error."""
    from avatar.research.recording import is_recording
    from avatar.research.replay import Replayer
    from avatar.research.study.agreement import Score
    from avatar.research.study.labels import read_labels
    from avatar.research.study.scoring import score_replay
    from avatar.research.study.tables import write_table

    if csv and csv.resolve() in (file.resolve(), labels.resolve()):
        raise InputError(f"--csv would overwrite {csv}. Give it another name.")
    mapped = dict(map(_meaning, meanings or []))
    theirs = read_labels(labels)
    observe = perceive or not is_recording(file)
    if kiosk and not observe:
        raise InputError(
            "A recording's events are scored as they are. With --kiosk add --perceive."
        )
    replay = Replayer(kiosk, observe=observe).open(file)
    scores, notes = score_replay(replay, theirs, mapped, tolerance_ms, bridge_ms)
    if csv:
        write_table(csv, Score, scores)
    if as_json:
        sys.stdout.buffer.write(msgspec.json.Encoder().encode_lines(scores))
    else:
        _print_table(scores)
    for note in (*(f"{file}: {fault}." for fault in replay.faults), *notes):
        print(note, file=sys.stderr)


def _meaning(text: str) -> tuple[str, str]:
    theirs, _, ours = text.rpartition("=")
    if not (theirs.strip() and ours.strip()):
        raise InputError(f"--map {text} lacks a side. Write it as in --map 'talking=speech'.")
    return theirs, ours


def _print_table(scores: list["Score"]) -> None:
    columns = ("kind", "labelled", "found", "matched", *_SHARES, *_ERRORS)
    rows = [columns, *(tuple(_cell(each, name) for name in columns) for each in scores)]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for kind, *cells in rows:
        print(kind.ljust(first), *map(str.rjust, cells, widths), sep="  ")


def _cell(score: "Score", name: str) -> str:
    value = getattr(score, name)
    if value is None:
        return "-"
    return f"{value:.{3 if name in _SHARES else 0}f}" if isinstance(value, float) else str(value)
