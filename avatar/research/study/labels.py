"""Reads a researcher's own labels: an ELAN file, or a table with a row for each label."""

import csv
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

from avatar.errors import InputError
from avatar.kiosk.table import NoHeader, Tab, read_table, read_text
from avatar.research.wording import printable

UNALIGNED = -1  # The times of an annotation that ELAN has not placed.
_ROLES = {
    "start": r"(start|begin|onset|from|tmin|xmin)(_?time)?|time",
    "end": r"(end|stop|offset|to|tmax|xmax)(_?time)?",
    "duration": r"duration|length",
    "label": r"labels?|annotations?|value|code|event|behaviou?r|gesture|category|class|text",
    "tier": r"tier(_name)?|track|lane",
}
_UNITS = r"(?:_?(?P<ms>ms|msec|milliseconds)|_?(?:s|secs?|seconds|ss_msec|hh_mm_ss(?:_ms)?))?"
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]?\d(?:[.,]\d+)?)")
_NUMBER = re.compile(r"(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d\d?)?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_CURE = "Give seconds, as in 75.2, or a clock time, as in 00:01:15.200."


@dataclass(frozen=True)
class Label:
    tier: str
    text: str
    start_ms: int
    end_ms: int  # Equal to `start_ms` for a moment.
    place: str  # For an error.


def read_labels(path: Path) -> list[Label]:
    try:
        labels = list(_of_elan(path) if path.suffix.lower() == ".eaf" else _of_table(path))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the file's name.") from error
    if not labels:
        raise InputError(f"{path} holds no labels with times. Name another file.")
    for label in labels:
        if label.end_ms < label.start_ms:
            raise InputError(f"{label.place}: the label ends before it starts. Correct its times.")
    return [each if each.tier or each.text else replace(each, text="unnamed") for each in labels]


def _of_elan(path: Path) -> Iterator[Label]:
    try:
        root = ElementTree.parse(path).getroot()
        slots = {s.get("TIME_SLOT_ID"): s.get("TIME_VALUE") for s in root.iter("TIME_SLOT")}
        by_id = {each.get("ANNOTATION_ID"): each for each in root.iterfind("TIER/ANNOTATION/*")}
        # ELAN's times count from this point of the first linked file.
        media = root.find("HEADER/MEDIA_DESCRIPTOR")
        origin_ms = 0 if media is None else int(media.get("TIME_ORIGIN", 0))
        for tier in root.iter("TIER"):
            name = tier.get("TIER_ID", "")
            for annotation in tier.iterfind("ANNOTATION/*"):
                timed = annotation
                for _ in by_id:  # A dependent tier has its parent's times.
                    if timed.tag != "REF_ANNOTATION":
                        break
                    timed = by_id[timed.get("ANNOTATION_REF")]
                start, end = (slots[timed.attrib[f"TIME_SLOT_REF{n}"]] for n in (1, 2))
                text = annotation.findtext("ANNOTATION_VALUE", "").strip()
                place = f'{path}, tier "{name}"'
                if start is None or end is None:
                    yield Label(name, text, UNALIGNED, UNALIGNED, place)
                else:
                    yield Label(name, text, origin_ms + int(start), origin_ms + int(end), place)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path} is not a whole ELAN file ({error}). Save it again.") from error


def _of_table(path: Path) -> Iterator[Label]:
    try:
        table = read_table(path, ["start"], rename=_roles)
    except NoHeader:
        yield from _without_header(path)
        return
    for warning in table.warnings:
        print(warning, file=sys.stderr)
    for tab in table.tabs:
        yield from _of_tab(tab)


def _role(name: str) -> tuple[str, bool]:
    """What a column holds, and whether in milliseconds."""
    plain = re.sub(r"[\W_]+", "_", name.lower()).strip("_")
    for role, names in _ROLES.items():
        if found := re.fullmatch(f"(?:{names}){_UNITS}", plain):
            return role, bool(found["ms"])
    return "", False


def _roles(columns: dict[int, str]) -> dict[int, str]:
    """ELAN may write each time in several formats, and one of them is enough."""
    roles: dict[int, str] = {}
    # "time" and "text" may stand beside a column that is named more exactly.
    for at, name in sorted(columns.items(), key=lambda column: column[1] in ("time", "text")):
        role, _ = _role(name)
        roles[at] = "" if role in roles.values() else role
    return roles


def _of_tab(tab: Tab) -> Iterator[Label]:
    at = {role: column for column, role in tab.columns.items() if role}
    header = {column: cell.text for column, cell in tab.header.cells.items()}
    # With no column of labels, each other one is a tier, as ELAN can export them.
    tiers = {c: name for c, name in header.items() if not _role(name)[0]}
    for line in tab.lines:
        cells = {column: cell.text for column, cell in line.cells.items()}
        if cells == header:  # Two exports were joined.
            continue
        place = f"{tab.place}, row {line.number}"
        times = {
            role: _time_ms(cells[at[role]], place, _role(header[at[role]])[1], tab.separator)
            for role in ("start", "end", "duration")
            if at.get(role) in cells
        }
        if "start" not in times:
            raise InputError(f"{place} has no start time. Fill it in, or delete the row.")
        start_ms = times["start"]
        end_ms = times.get("end", start_ms + times.get("duration", 0))
        if "label" in at or "tier" in at or not tiers:
            tier, text = (cells.get(at.get(role, -1), "") for role in ("tier", "label"))
            yield Label(tier, text, start_ms, end_ms, place)
        else:
            for column in sorted(tiers.keys() & cells.keys()):
                yield Label(tiers[column], cells[column], start_ms, end_ms, place)


def _without_header(path: Path) -> Iterator[Label]:
    """As Audacity exports labels, and ELAN its tab-delimited text."""
    refusal = InputError(
        f'{path} has no "start" column. Give it a header row with start, end and label.'
    )
    if path.suffix.lower() == ".xlsx":
        raise refusal
    lines = read_text(path).splitlines()
    separator = "\t" if any("\t" in line for line in lines) else ","
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.startswith(("\\", '"#', "#")):  # A frequency range, or a link.
            continue
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator))]
        place = f"{path}, row {number}"
        if len(cells) in (2, 3) and all(map(_is_time, cells[:2])):
            tier, text, times = "", "".join(cells[2:]), cells[:2]
        elif len(cells) > 3 and not _is_time(cells[0]) and all(map(_is_time, cells[2:-1])):
            tier, text, times = cells[0], cells[-1], cells[1 if _is_time(cells[1]) else 2 : -1]
            # Each time may come in several formats, and ELAN gives every second a fraction.
            times = (
                [time for time in times if ":" in time] or [t for t in times if "." in t] or times
            )
        else:
            raise refusal
        if len(times) not in (2, 3):
            raise refusal
        in_ms = bool(tier) and all(time.isdecimal() for time in times)
        start_ms, end_ms, *rest = (_time_ms(time, place, in_ms, separator) for time in times)
        if rest and abs(end_ms - start_ms - rest[0]) > 1:
            raise refusal
        yield Label(tier, text, start_ms, end_ms, place)


def _is_time(text: str) -> bool:
    return bool(_CLOCK.fullmatch(text) or _NUMBER.fullmatch(text))


def _time_ms(text: str, place: str, in_ms: bool, separator: str) -> int:
    if clock := _CLOCK.fullmatch(text):
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups("0"))
        return round(1000 * (3600 * hours + 60 * minutes + seconds))
    if not _NUMBER.fullmatch(text):
        raise InputError(f'{place}: "{printable(text[:40])}" is not a time. {_CURE}')
    grouped = _THOUSANDS.fullmatch(text)
    if grouped and (in_ms or grouped[1] == separator):
        raise InputError(
            f'{place}: "{text}" may have a decimal or a thousands mark. Write it without either.'
            if in_ms
            else f'{place}: "{text}" may have a decimal or a thousands mark. {_CURE}'
        )
    return round(float(text.replace(",", ".")) * (1 if in_ms else 1000))
