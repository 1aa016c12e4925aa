"""Adds examples and answers to a kiosk's sheet, for staff who do not open the file.

An edit is made on a copy, which replaces the file only if the reader finds in it exactly the
change that was asked for.
"""

import os
import re
import shutil
import tempfile
import threading
import unicodedata
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from hashlib import sha256
from itertools import count
from pathlib import Path
from secrets import token_hex
from types import ModuleType

from agents.nlp.content import Row
from avatar.errors import InputError
from avatar.kiosk import csv_writing, workbook_writing
from avatar.kiosk.folder import Kiosk
from avatar.kiosk.imported import plain_text
from avatar.kiosk.sheet import Sheet, read_sheet, sheet_files, sheet_table
from avatar.kiosk.table import Tab

_MOST_UNDONE = 10  # Each keeps a whole file in memory.
_ID_WORDS = 5
_SIGNS = "=+\\-@\uff1d\uff0b\uff0d\uff20"  # With these, a spreadsheet begins a formula.
_BY_HAND = "Make this change in your spreadsheet."


@dataclass(frozen=True)
class Change:
    summary: str
    file: Path
    before: bytes
    digest_after: bytes
    id: str = field(default_factory=lambda: token_hex(8))


class Teacher:
    """Its methods block, and raise `InputError` if they have changed nothing."""

    def __init__(self, kiosk: Kiosk) -> None:
        self.changes: deque[Change] = deque(maxlen=_MOST_UNDONE)
        self._kiosk = kiosk
        self._language = kiosk.settings.language
        self._lock = threading.Lock()

    def answers(self) -> list[Row]:
        self._file()
        return list(_sound_rows(read_sheet(self._kiosk.folder, self._language)).values())

    def add_example(self, question: str, id: str, answer: str) -> Change:
        """`answer` is the row's text as staff saw it, which may since have been changed."""
        question = _as_example(question)
        with self._draft(question) as draft:
            row = draft.rows.get(id)
            if row is None or row.answer != answer:
                raise InputError("That answer has been changed in the file. Choose it again.")
            if question.casefold() in map(str.casefold, row.not_questions):
                raise InputError(f'"{id}" has this question under "not". {_BY_HAND}')
            tab, line = next(
                (tab, line)
                for tab in draft.tabs
                for line in tab.lines
                if f"{tab.place}, row {line.number}" == draft.sheet.places[id]
            )
            column = _column(tab, "questions")
            more = _joiner(tab, column, line.cells[column].text) if column in line.cells else ""
            data = _writer(tab).extend_cell(draft.before, tab, line, column, more + question)

            def is_right(rows: dict[str, Row]) -> bool:
                new = rows.get(id, row)
                added = [each for each in new.questions if each not in row.questions]
                kept = tuple(each for each in new.questions if each in row.questions)
                rest = rows | {id: replace(new, questions=kept)}
                return added in ([question], [plain_text(question)]) and rest == draft.rows

            return self._save(draft, data, is_right, f"Added “{question}” to “{row.label}”")

    def add_answer(self, question: str, answer: str) -> Change:
        question, answer = _as_example(question), _one_line(answer)
        if not answer:
            raise InputError("There is no answer. Write what the avatar should say.")
        if re.match(f"[{_SIGNS}]", answer):
            raise InputError(f'A spreadsheet takes "{answer[0]}" for a formula. Begin with a word.')
        with self._draft(question) as draft:
            if same := next((row for row in draft.rows.values() if row.answer == answer), None):
                raise InputError(f'"{same.label}" has this very answer. Add the question to it.')
            places = {place.rpartition(", row ")[0] for place in draft.sheet.places.values()}
            tab = next(tab for tab in draft.tabs if tab.place in places)
            name = _new_id(question, draft.rows)
            texts = {"id": name, "intent": name, "questions": question, "answer": answer}
            cells = {_column(tab, key): texts[key] for key in texts if key in tab.columns.values()}
            data = _writer(tab).add_row(draft.before, tab, cells)

            def is_right(rows: dict[str, Row]) -> bool:
                new = [(row.questions, row.answer) for row in rows.values()]
                tidied = ((plain_text(question),), plain_text(answer))
                is_there = ((question,), answer) in new or tidied in new
                kept = all(rows.get(id) == row for id, row in draft.rows.items())
                return is_there and kept and len(rows) == len(draft.rows) + 1

            return self._save(draft, data, is_right, f"Wrote a new answer to “{question}”")

    def undo(self, id: str) -> None:
        with self._lock, _file_errors(self._kiosk.folder):
            if not self.changes or self.changes[-1].id != id:
                raise InputError("Only the latest change can be undone.")
            change = self.changes[-1]
            cure = "Take the change out in your spreadsheet."
            _replace(change.file, change.digest_after, change.before, cure)
            self.changes.pop()

    def _file(self) -> Path:
        if (mode := self._kiosk.settings.nlp.mode) != "kiosk":
            raise InputError(f'In the mode "{mode}", the kiosk does not answer from a sheet.')
        return sheet_files(self._kiosk.folder)[0]

    @contextmanager
    def _draft(self, question: str) -> Iterator["_Draft"]:
        folder = self._kiosk.folder
        with self._lock, _file_errors(folder), tempfile.TemporaryDirectory() as copy:
            try:
                draft = _Draft(self._file(), Path(copy), self._language)
                for row in draft.rows.values():
                    if question.casefold() in map(str.casefold, row.questions):
                        raise InputError(f'"{row.label}" has this question already.')
                yield draft
            except InputError as error:
                raise InputError(str(error).replace(copy, str(folder))) from error

    def _save(
        self, draft: "_Draft", data: bytes, is_right: Callable[[dict[str, Row]], bool], summary: str
    ) -> Change:
        draft.copy.write_bytes(data)
        if not is_right(_sound_rows(read_sheet(draft.copy.parent, self._language))):
            raise InputError(f"{draft.file} would not be read as you mean it. {_BY_HAND}")
        _replace(draft.file, sha256(draft.before).digest(), data, "Try again.")
        self.changes.append(Change(summary, draft.file, draft.before, sha256(data).digest()))
        return self.changes[-1]


class _Draft:
    """A copy of the sheet, which nobody else can save over while it is being read."""

    def __init__(self, file: Path, folder: Path, language: str) -> None:
        for each in sheet_files(file.parent):
            shutil.copyfile(each, folder / each.name)
        (folder / "pictures").symlink_to(file.parent / "pictures")
        self.file, self.copy = file, folder / file.name
        self.sheet = read_sheet(folder, language)
        self.rows = _sound_rows(self.sheet)
        self.tabs = sheet_table(self.copy, language).tabs
        self.before = self.copy.read_bytes()


def _sound_rows(sheet: Sheet) -> dict[str, Row]:
    if sheet.faults:
        raise InputError(sheet.faults[0])
    return {row.id: row for row in sheet.rows.values()}


def _writer(tab: Tab) -> ModuleType:
    return csv_writing if tab.separator else workbook_writing


def _column(tab: Tab, name: str) -> int:
    return next(at for at, column in tab.columns.items() if column == name)


def _joiner(tab: Tab, column: int, cell: str) -> str:
    """What this cell puts between its examples, or else what the others do."""
    others = (line.cells[column].text for line in tab.lines if column in line.cells)
    found = (re.search(r" ?\| ?|\n", text) for text in (cell, *others))
    return next((each[0] for each in found if each), " | ")


def _one_line(text: str) -> str:
    is_unfit = ("Cc", "Cs", "Cn").__contains__
    return " ".join("".join(" " if is_unfit(unicodedata.category(c)) else c for c in text).split())


def _as_example(question: str) -> str:
    """One example, and no formula, even in a spreadsheet that splits at another separator."""
    question = _one_line(question.replace("|", " "))
    question = re.sub(f'(^|(?<=[;,]))[ "]*[{_SIGNS}][ "{_SIGNS}]*', " ", question).strip()
    if not re.search(r"\w", question):
        raise InputError("The question has no words. Write it as a visitor would ask it.")
    return question


def _new_id(question: str, rows: dict[str, Row]) -> str:
    if all(id.isdecimal() for id in rows):
        return str(max(map(int, rows)) + 1)
    words = re.findall(r"[^\W_]{1,20}", question.lower().replace("'", ""))[:_ID_WORDS]
    # With a hyphen and a word in it, it is neither a skill's name nor a date.
    is_plain = len(words) > 1 and all(map(str.isalpha, words))
    name = "-".join(words if is_plain else ("answer", *words))
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(each for each in names if each not in rows)


def _replace(file: Path, digest: bytes, data: bytes, cure: str) -> None:
    """In one step, and only if the file still has that digest."""
    target = file.resolve()
    stat = target.stat()
    if not (stat.st_mode & 0o222 and os.access(target, os.W_OK)):
        raise InputError(f"{file} is read-only. Allow writing to it, and try again.")
    with tempfile.TemporaryDirectory(prefix=".teaching-", dir=target.parent) as drafts:
        draft = Path(drafts) / "draft"
        with draft.open("wb") as written:
            written.write(data)
            written.flush()
            os.fsync(written.fileno())
        for owner, group in ((-1, stat.st_gid), (stat.st_uid, -1)):
            with suppress(PermissionError):  # Only root may give a file away.
                os.chown(draft, owner, group)
        shutil.copymode(target, draft)
        if sha256(target.read_bytes()).digest() != digest:
            raise InputError(f"{file} has been changed meanwhile, and is left as it is. {cure}")
        draft.replace(target)


@contextmanager
def _file_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"The sheet in {folder} cannot be changed ({error.strerror}). "
            "Check that the disk has room, and that the engine may write in that folder."
        ) from error
