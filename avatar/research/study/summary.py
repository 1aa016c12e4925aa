"""The folder of `--summary`. Each file's rows wait on disk, and are joined in the files' order."""

import hashlib
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from avatar.errors import InputError
from avatar.research.study.paired import Comparison, ComparisonRow
from avatar.research.study.plots import page
from avatar.research.study.rows import SessionRow, SkippedRow, TurnRow, Visit
from avatar.research.study.tables import write_table, writing
from avatar.research.wording import printable

_PARTS = ".parts"
_PART_NAME = re.compile(r"[0-9a-f]{32}\.json|\.[0-9a-f]+\.part")  # Or a killed run's draft.
_OWN_RULES = {"recorded": "as recorded", "perception": "the museum"}
_TABLES = ("sessions.csv", "turns.csv", "skipped.csv", "comparison.csv", "comparison.html")


def part_path(folder: Path, file: Path) -> Path:
    name = hashlib.sha256(bytes(file.resolve())).hexdigest()[:32]
    return folder / _PARTS / f"{name}.json"


def keep_part(path: Path, visits: Sequence[Visit]) -> None:
    with writing(path) as file:
        file.write(msgspec.json.encode(visits).decode())


def check_folder(folder: Path, exports: Sequence[Path]) -> None:
    """Before the work, which may take hours."""
    ours = {(folder / name).resolve() for name in _TABLES}
    if clash := next((path for path in exports if path.resolve() in ours), None):
        raise InputError(f"{clash} is a file of the summary. Export to another name.")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give --summary a folder.")
    with writing(probe := part_path(folder, folder)):
        pass
    probe.unlink()


def write_summary(
    folder: Path, files: Sequence[Path], skipped: Mapping[Path, str], names: Sequence[str]
) -> None:
    """`names` says what the rules were: one name, or two for a comparison."""

    def each_file() -> Iterator[list[Visit]]:
        return (_read_part(folder, file, names) for file in files)

    sessions = (visit.session for visits in each_file() for visit in visits)
    write_table(folder / "sessions.csv", SessionRow, sessions)
    turns = (turn for visits in each_file() for visit in visits for turn in visit.turns)
    write_table(folder / "turns.csv", TurnRow, turns)
    left_out = (SkippedRow(printable(str(file)), why) for file, why in sorted(skipped.items()))
    write_table(folder / "skipped.csv", SkippedRow, left_out)
    print(f"{folder}: sessions.csv, turns.csv and skipped.csv are written.", file=sys.stderr)
    if len(names) == 2:
        _write_comparison(folder, each_file(), names)
    elif (folder / "comparison.csv").exists():
        print(f"{folder}: the comparison there is from an earlier run.", file=sys.stderr)
    # The words of a file that has left the corpus must not stay behind, out of sight.
    wanted = {part_path(folder, file).name for file in files}
    for part in (folder / _PARTS).iterdir():
        if part.name not in wanted and _PART_NAME.fullmatch(part.name):
            part.unlink()


def _read_part(folder: Path, file: Path, names: Sequence[str]) -> list[Visit]:
    visits = msgspec.json.decode(part_path(folder, file).read_bytes(), type=list[Visit])
    for side, name, visit in zip("AB", names, visits, strict=False):
        visit.session.rules = name or _OWN_RULES.get(visit.session.replay, "")
        for row in (visit.session, *visit.turns):
            row.file, row.side = printable(str(file)), side
    return visits


def _write_comparison(folder: Path, files: Iterator[list[Visit]], names: Sequence[str]) -> None:
    comparison, rules_a = Comparison(), set()
    for a, b in files:
        rules_a.add(a.session.rules)
        comparison.add(a, b)
    cautions = list(_cautions(comparison))
    write_table(folder / "comparison.csv", ComparisonRow, comparison.rows())
    with writing(folder / "comparison.html") as file:
        file.write(page(comparison, (" or ".join(sorted(rules_a)), names[1]), cautions))
    print(f"{folder}: comparison.csv and comparison.html are written.", file=sys.stderr)
    print(*cautions, sep="\n", file=sys.stderr)


def _cautions(comparison: Comparison) -> Iterator[str]:
    yield (
        "Both sides got the same input. The differences show how the rules treat it, and not how "
        "visitors would have behaved with another avatar."
    )
    if comparison.diverged_files:
        yield (
            f"In {comparison.diverged_files} of {comparison.files} files the replayed avatar "
            "diverges from the recorded one, to which the visitor went on responding. "
            f"{comparison.diverged_turns} of B's {comparison.turns} rows in turns.csv are at or "
            "after that moment."
        )
    if "other rules" in comparison.kinds:
        yield (
            "A replay of decisions makes no sound and looks up no answer. Reply times, "
            "interruptions and overlap are unknown under other rules, and another kiosk changes "
            "only the rules, turn settings and phrases. Add --perceive to compare the rest."
        )
    if "perception" in comparison.kinds:
        yield (
            "In a replay of perception nobody heard the avatar, so interruptions and overlap are "
            "chance meetings. Jobs take a fixed time there, so reply times are not real ones."
        )
    yield "The intervals are not corrected for the number of measures."
