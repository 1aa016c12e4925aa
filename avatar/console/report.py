"""What was asked, for the console and for `avatar report`."""

import csv
import io
import json
import logging
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator
from datetime import date
from functools import lru_cache

import msgspec

from avatar.console.question_counts import Counts, Tally

# Where a cell can begin, in a spreadsheet that splits at commas, semicolons or tabs.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")
_UNANSWERED = ("handoff", "unclear", "operator", "failed", "withdrawn")
_log = logging.getLogger(__name__)


class Item(msgspec.Struct, frozen=True):
    name: str
    count: int


class Group(msgspec.Struct, frozen=True):
    count: int
    questions: list[Item]


class Report(msgspec.Struct, frozen=True):
    kiosk: str
    asked: int
    answered: int
    levels: list[Item]
    answers: list[Item]
    keep_unanswered_days: int
    unanswered: list[Group]


def make_report(tally: Tally, days: int | None = None) -> Report:
    counts = tally.read(date.today(), days)
    asked = sum(counts.levels.values())
    return Report(
        kiosk=counts.name,
        asked=asked,
        answered=asked - sum(counts.levels.get(ending, 0) for ending in _UNANSWERED),
        levels=[Item(*item) for item in counts.levels.items()],
        answers=[Item(*item) for item in counts.answers.items()],
        keep_unanswered_days=counts.keep_days,
        unanswered=sorted(_groups(counts), key=lambda group: -group.count),
    )


def _groups(counts: Counts) -> Iterator[Group]:
    questions = [Item(*item) for item in counts.unanswered.items()]
    try:
        groups = _alike(tuple(counts.unanswered), counts.language) if questions else []
    except subprocess.CalledProcessError as error:
        _log.warning("Unanswered questions are not grouped. %s", error.stderr.strip())
        groups = [[index] for index in range(len(questions))]
    for group in groups:
        members = [questions[index] for index in group]
        yield Group(sum(member.count for member in members), members)


@lru_cache(maxsize=4)
def _alike(texts: tuple[str, ...], language: str) -> list[list[int]]:
    command = [sys.executable, "-P", "-m", "avatar.console.clustering", language]
    done = subprocess.run(command, input=json.dumps(texts), capture_output=True, text=True)
    done.check_returncode()
    return msgspec.json.decode(done.stdout, type=list[list[int]])


def as_csv(reports: Iterable[Report]) -> bytes:
    """With the byte-order mark by which Excel knows UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(("kiosk", "kind", "group", "item", "count"))
    for report in reports:
        for kind, group, item in _rows(report):
            writer.writerow((_inert(report.kiosk), kind, group, _inert(item.name), item.count))
    return text.getvalue().encode("utf-8-sig")


def _rows(report: Report) -> Iterator[tuple[str, int | None, Item]]:
    yield "total", None, Item("asked", report.asked)
    yield "total", None, Item("answered", report.answered)
    yield from (("level", None, item) for item in report.levels)
    yield from (("answer", None, item) for item in report.answers)
    for number, group in enumerate(report.unanswered, 1):
        yield from (("unanswered", number, item) for item in group.questions)


def _inert(text: str) -> str:
    return _FORMULA.sub(r"\1'", text)
