"""Recognises a table of opening hours, and reads its rows."""

import re
from dataclasses import dataclass, field

from agents.nlp.language.lexicon import plain
from agents.nlp.matching.tables.days import Days, Span, read_days, read_spans
from agents.nlp.matching.tables.table import Table
from agents.nlp.matching.tables.vocabulary import Vocabulary

_SAMPLE_ROWS = 30
_SLASHED = re.compile(r"(?<![\d/])(\d\d?)/(\d\d?)\b")


@dataclass(frozen=True)
class Entry:
    table: str
    subject: str  # What is open, if not the whole place.
    label: str  # The days, as written.
    days: Days | None
    hours: str  # As written.
    spans: tuple[Span, ...] | None
    note: str


@dataclass
class Schedule:
    entries: list[Entry] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def read_schedule(table: Table, words: Vocabulary) -> Schedule | None:
    """None if it is another kind of table."""
    heads = [plain(column) for column in table.columns]
    sample = [[row[at] for row in table.rows[:_SAMPLE_ROWS] if row[at]] for at in range(len(heads))]
    notes = [at for at, head in enumerate(heads) if at and words.heads["note"].search(head)]
    timed = [
        at
        for at, cells in enumerate(sample)
        if at and at not in notes and _mostly([_is_hours(cell, words) for cell in cells])
    ]
    dated = [
        at
        for at, cells in enumerate(sample[:3])
        if at not in timed + notes and _mostly([_is_days(cell, words) for cell in cells])
    ]
    timed = [at for at in timed if not words.heads["price"].search(heads[at])]
    labels = " ".join((plain(table.name), *heads))
    has_closed = any(words.means("closed", plain(cell)) for at in timed for cell in sample[at])
    if not (dated and timed and dated[0] <= 1 and (has_closed or words.holds("hours", labels))):
        return None
    others = [at for at in range(1, len(heads)) if at not in dated + timed]
    if dated[0] and set(others) - set(notes):
        return None  # A directory that gives each one's days.
    subjects: dict[str, list[int]] = {}
    for at in timed:
        subjects.setdefault(subject_of(table.columns[at], words), []).append(at)
    slashed = [pair for row in table.rows for at in dated for pair in _SLASHED.findall(row[at])]
    month_first = any(int(second) > 12 for _, second in slashed)
    schedule = Schedule()
    if not month_first and slashed and all(int(first) <= 12 for first, _ in slashed):
        schedule.warnings.append(
            f'"{"/".join(slashed[0])}" is read as day/month. Write the month\'s name to be sure.'
        )
    owner = label = ""
    for row in table.rows:
        owner = (row[0] or owner) if dated[0] else ""
        label = " - ".join(row[at] for at in dated if row[at]) or label
        days = read_days(label, words, month_first=month_first)
        if days is None:
            schedule.warnings.append(
                f'"{label}" is no day or date, so it is said only when asked for by name. '
                "Write its dates, such as 25 December."
            )
        note = " ".join(row[at] for at in others if row[at])
        for subject, columns in subjects.items():
            cells = [row[at] for at in columns if plain(row[at])]
            timely = [cell for cell in cells if read_spans(cell, words) != ()] or cells[:1]
            hours = " - ".join(timely)
            spans = read_spans(hours or note, words)
            if hours or note:
                name = f"{owner} {subject}".strip()
                extra = "" if words.means("closed", plain(note)) else note
                schedule.entries.append(Entry(table.name, name, label, days, hours, spans, extra))
    return schedule


def subject_of(title: str, words: Vocabulary) -> str:
    """The "Cafe" of "Cafe opening hours"."""
    kinds = ("hours", "when", "holiday")
    return " ".join(
        word
        for word in re.findall(r"[^\W\d_]+", title)
        if not any(words.means(kind, plain(word)) for kind in kinds)
        and not words.is_filler(plain(word))
        and not words.heads["time"].fullmatch(plain(word))
        and word.lower() != "status"
    )


def _is_days(cell: str, words: Vocabulary) -> bool:
    return read_days(cell, words) is not None or words.holds("holiday", plain(cell))


def _is_hours(cell: str, words: Vocabulary) -> bool:
    if re.search(r"[£$€/]|\d{4}-\d\d-|\d\.\d+\.", cell) and not re.search(r"\d:\d\d", cell):
        return False
    if any(word in words.months for word in plain(cell).split()):
        return False
    return not plain(cell) or any(
        read_spans(text, words) is not None for text in (cell, f"{cell} - {cell}")
    )


def _mostly(tests: list[bool]) -> bool:
    return 2 * sum(tests) > len(tests)
