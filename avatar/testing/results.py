"""The results of a run: how they are printed, and how they differ from those of the last run."""

import hashlib
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import get_args

import msgspec

from avatar import private
from avatar.kiosk.names import state_folder
from avatar.testing.wanted import Verdict


class Result(msgspec.Struct, frozen=True, kw_only=True):
    place: str
    questions: tuple[str, ...]  # Of the visit so far. They tell it apart, wherever its row moves.
    wanted: str
    verdict: Verdict
    passed: bool
    outcome: str
    said: str
    heard: str


def describe(result: Result) -> str:
    lines = [f"{result.place}: {result.verdict}{'' if result.passed else ', FAILED'}"]
    lines.append(f"  question: {' > '.join(result.questions)}")
    if result.heard != result.questions[-1]:
        lines.append(f"  heard:    {result.heard or '(nothing)'}")
    lines.append(f"  wanted:   {result.wanted}")
    lines.append(f"  got:      {result.outcome}: {result.said or '(no reply)'}")
    return "\n".join(lines)


def summary(results: Sequence[Result]) -> str:
    counts = Counter(result.verdict for result in results)
    verdicts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in get_args(Verdict))
    return f"{verdicts}. {sum(not result.passed for result in results)} of {len(results)} failed."


def changes(before: Sequence[Result], now: Sequence[Result]) -> Iterator[str]:
    earlier = {result.questions: result for result in before}
    exact = {(result.questions, result.wanted): result for result in before}
    for new in now:
        name = " > ".join(new.questions)
        old = exact.get((new.questions, new.wanted)) or earlier.get(new.questions)
        if old is None:
            yield f"new: {name} ({new.verdict})"
        elif (old.verdict, old.passed, old.outcome) != (new.verdict, new.passed, new.outcome):
            kind = "changed" if old.passed == new.passed else "fixed" if new.passed else "broken"
            was, now_is = (f"{each.verdict}: {each.outcome}" for each in (old, new))
            yield f"{kind}: {name} (was {was}; is {now_is})"
        elif old.said != new.said:
            yield f"reworded: {name} ({new.said})"
    kept = {result.questions for result in now}
    yield from (f"removed: {' > '.join(gone)}" for gone in earlier if gone not in kept)


class LastRun:
    """One for each kiosk, file of tests and way of asking."""

    def __init__(self, *keys: object) -> None:
        name = hashlib.sha256(ascii(keys).encode()).hexdigest()[:16]
        self._file: Path = state_folder() / "tests" / f"{name}.json"

    def read(self) -> list[Result] | None:
        try:
            return msgspec.json.decode(self._file.read_bytes(), type=list[Result])
        except (OSError, msgspec.DecodeError):
            return None

    def keep(self, results: Sequence[Result]) -> None:
        try:
            private.make_folder(self._file.parent)
            with private.create_file(self._file) as file:
                file.write(msgspec.json.encode(results))
        except OSError as error:
            cure = "Set AVATAR_STATE to a folder that you may write to."
            print(f"This run is not kept ({error.strerror}). {cure}", file=sys.stderr)
