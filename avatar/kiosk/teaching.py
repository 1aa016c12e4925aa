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
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from hashlib import sha256
from itertools import count
from pathlib import Path
from secrets import token_hex
from types import ModuleType

from agents.nlp.content import Row, Translation
from agents.nlp.language.identifying import Identifier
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
        self._languages = kiosk.settings.languages
        self._lock = threading.Lock()

    def answers(self) -> list[Row]:
        self._file()
        return list(_sound_rows(_sheet(self._kiosk.folder, self._languages)).values())

    def add_example(self, question: str, id: str, answer: str, likely: str = "") -> Change:
        """`answer` is the row's text as staff saw it, which may since have been changed.

        `likely` is the language of the visit that the question came from.
        """
        question = _as_example(question)
        language = self._further_language(question, likely)
        with self._draft(question) as draft:
            row = draft.rows.get(id)
            if row is None or row.answer != answer:
                raise InputError("That answer has been changed in the file. Choose it again.")
            if question.casefold() in map(str.casefold, _in_all(row).not_questions):
                raise InputError(f'"{id}" has this question under "not". {_BY_HAND}')
            at, line = next(
                (at, line)
                for at, tab in enumerate(draft.tabs)
                for line in tab.lines
                if f"{tab.place}, row {line.number}" == draft.sheet.places[id]
            )
            name = _header("questions", language)
            tab, data = draft.with_columns(at, [name])
            column = _column(tab, name)
            more = _joiner(tab, column, line.cells[column].text) if column in line.cells else ""
            data = _writer(tab).extend_cell(data, tab, line, column, more + question)

            def is_right(rows: dict[str, Row]) -> bool:
                new, old = rows.get(id, row), _questions(row, language)
                added = [each for each in _questions(new, language) if each not in old]
                kept = tuple(each for each in _questions(new, language) if each in old)
                rest = rows | {id: _with_questions(new, language, kept)}
                return added in ([question], [plain_text(question)]) and rest == draft.rows

            return self._save(draft, data, is_right, f"Added “{question}” to “{row.label}”")

    def add_answer(self, question: str, answer: str, likely: str = "") -> Change:
        question, answer = _as_example(question), _one_line(answer)
        if not answer:
            raise InputError("There is no answer. Write what the avatar should say.")
        if re.match(f"[{_SIGNS}]", answer):
            raise InputError(f'A spreadsheet takes "{answer[0]}" for a formula. Begin with a word.')
        language = self._further_language(question, likely)
        own = {_header("questions", language): question}
        if spoken := self._further_language(answer, ""):
            own[_header("answer", spoken)] = answer
        with self._draft(question) as draft:
            if same := next((row for row in draft.rows.values() if row.answer == answer), None):
                raise InputError(f'"{same.label}" has this very answer. Add the question to it.')
            places = {place.rpartition(", row ")[0] for place in draft.sheet.places.values()}
            at = next(at for at, tab in enumerate(draft.tabs) if tab.place in places)
            tab, data = draft.with_columns(at, own)
            name = _new_id(question, draft.rows)
            texts = {"id": name, "intent": name, "answer": answer} | own
            cells = {_column(tab, key): texts[key] for key in texts if key in tab.columns.values()}
            data = _writer(tab).add_row(data, tab, cells)

            def is_right(rows: dict[str, Row]) -> bool:
                new = [(_questions(row, language), row.answer) for row in rows.values()]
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

    def _further_language(self, text: str, likely: str) -> str:
        """Empty for the default."""
        default, *others = self._languages
        if not others:
            return ""
        found = self._identifier.language(text, likely if likely in others else default)
        return "" if found == default else found

    @cached_property
    def _identifier(self) -> Identifier:
        return Identifier(self._languages)

    def _file(self) -> Path:
        if (mode := self._kiosk.settings.nlp.mode) != "kiosk":
            raise InputError(f'In the mode "{mode}", the kiosk does not answer from a sheet.')
        return sheet_files(self._kiosk.folder)[0]

    @contextmanager
    def _draft(self, question: str) -> Iterator["_Draft"]:
        folder = self._kiosk.folder
        with self._lock, _file_errors(folder), tempfile.TemporaryDirectory() as copy:
            try:
                draft = _Draft(self._file(), Path(copy), self._languages)
                for row in draft.rows.values():
                    if question.casefold() in map(str.casefold, _in_all(row).questions):
                        raise InputError(f'"{row.label}" has this question already.')
                yield draft
            except InputError as error:
                raise InputError(str(error).replace(copy, str(folder))) from error

    def _save(
        self, draft: "_Draft", data: bytes, is_right: Callable[[dict[str, Row]], bool], summary: str
    ) -> Change:
        draft.copy.write_bytes(data)
        if not is_right(_sound_rows(_sheet(draft.copy.parent, self._languages))):
            raise InputError(f"{draft.file} would not be read as you mean it. {_BY_HAND}")
        _replace(draft.file, sha256(draft.before).digest(), data, "Try again.")
        self.changes.append(Change(summary, draft.file, draft.before, sha256(data).digest()))
        return self.changes[-1]


class _Draft:
    """A copy of the sheet, which nobody else can save over while it is being read."""

    def __init__(self, file: Path, folder: Path, languages: Sequence[str]) -> None:
        for each in sheet_files(file.parent):
            shutil.copyfile(each, folder / each.name)
        (folder / "pictures").symlink_to(file.parent / "pictures")
        self.file, self.copy = file, folder / file.name
        self.sheet, self._language = _sheet(folder, languages), languages[0]
        self.rows = _sound_rows(self.sheet)
        self.tabs = sheet_table(self.copy, self._language).tabs
        self.before = self.copy.read_bytes()

    def with_columns(self, at: int, names: Iterable[str]) -> tuple[Tab, bytes]:
        """That worksheet and the file, with each column that it lacked added at the right."""
        tab, data = self.tabs[at], self.before
        for name in names:
            if name not in tab.columns.values():
                end = max(max(line.cells) for line in (tab.header, *tab.lines)) + 1
                data = _writer(tab).extend_cell(data, tab, tab.header, end, name)
                self.copy.write_bytes(data)
                tab = sheet_table(self.copy, self._language).tabs[at]
        return tab, data


def _sheet(folder: Path, languages: Sequence[str]) -> Sheet:
    return read_sheet(folder, languages[0], languages[1:])


def _header(name: str, language: str) -> str:
    return f"{name}_{language}" if language else name


def _questions(row: Row, language: str) -> tuple[str, ...]:
    return row.translation(language).questions if language else row.questions


def _with_questions(row: Row, language: str, questions: tuple[str, ...]) -> Row:
    if not language:
        return replace(row, questions=questions)
    changed = (
        replace(each, questions=questions) if each.language == language else each
        for each in row.translations
    )
    kept = tuple(each for each in changed if each != Translation(language))
    return replace(row, translations=kept)


def _in_all(row: Row) -> Row:
    """With the questions of every language."""
    return reduce(Row.translated, (each.language for each in row.translations), row)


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
