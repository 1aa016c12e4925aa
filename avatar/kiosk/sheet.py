"""Reads answers.csv, .tsv or .xlsx into rows, and says what is wrong with any of them."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from difflib import get_close_matches
from functools import lru_cache
from pathlib import Path

from agents.nlp.content import Row, Translation
from avatar.errors import InputError
from avatar.kiosk.cells import Line
from avatar.kiosk.folder import nearest_hint
from avatar.kiosk.headers import (
    IMPORTED,
    OPTIONAL,
    REQUIRED,
    is_ours,
    our_names,
    translated_column,
    translation_columns,
)
from avatar.kiosk.imported import only_link, plain_text
from avatar.kiosk.merging import Draft, link_prompts, merged
from avatar.kiosk.spills import find_spill
from avatar.kiosk.table import NoHeader, Tab, Table, header_names, read_table
from bus.events import Card

_FILES = ("answers.csv", "answers.tsv", "answers.xlsx")
_READ = frozenset((*REQUIRED, *OPTIONAL, *IMPORTED))
_DATES = ("valid_from", "valid_until")
_MARKED = ("yes", "y", "true", "x", "1", "oui", "ja", "sí", "si", "vrai", "wahr", "verdadero")
_UNMARKED = ("", "-", "no", "n", "false", "0", "non", "nein", "faux", "falsch", "falso")
_MAX_ANSWER_CHARS = 5000  # Five minutes of speech.
_MAX_HINTS = 20  # Each compares a broken link with every id.
_MAX_QR_BYTES = 1000  # A denser code cannot be scanned from a screen.
_DATE_FORMATS = (
    "%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y",
    "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y", "%d %b %y",
)  # fmt: skip


@dataclass(frozen=True)
class Sheet:
    rows: dict[int, Row]  # The sound ones, by their number, which runs on through the worksheets.
    places: dict[str, str]  # Of rows, by id.
    faults: tuple[str, ...]
    warnings: tuple[str, ...]


class _RowFault(Exception):
    pass


def read_sheet(folder: Path, language: str = "en", others: Collection[str] = ()) -> Sheet:
    """Raises `InputError` only if there is no table to read. Faults in rows are collected."""
    file, *rivals = sheet_files(folder)
    if rivals:
        raise InputError(f"{folder} has both {file.name} and {rivals[0].name}. Keep only one.")
    table = sheet_table(file, language)
    faults: list[str] = []
    warnings = [*table.warnings]
    is_import = not any(is_ours(header_names(tab.header)) for tab in table.tabs)
    drafts = merged([*_drafts(table, others, faults, warnings, is_import=is_import)])
    if is_import:
        drafts = _usable(drafts, warnings, language)
    if not (drafts or faults):
        raise InputError(f"{file} has no answers. Add a row under the header.")
    rows: dict[int, Row] = {}
    places: dict[str, str] = {}
    for draft in drafts:
        try:
            row = _row(draft.cells, folder)
            if draft.cells["notify"].lower() not in (*_MARKED, *_UNMARKED):
                cure = "Write yes to call staff, or rename a column of your own."
                warnings.append(f'{draft.place}: "notify" is neither yes nor no. {cure}')
            if row.id in places:
                first = places[row.id].removeprefix(f"{file}, ")
                raise _RowFault(f'the id "{row.id}" is a duplicate of {first}. Rename one.')
            rows[draft.number], places[row.id] = row, draft.place
        except _RowFault as fault:
            faults.append(f"{draft.place}: {fault}")
    return Sheet(rows, places, (*faults, *_unreachable(rows.values(), places)), tuple(warnings))


def link_faults(sheet: Sheet, skills: Collection[str]) -> Iterator[str]:
    """What can be found wrong only once the ids of the skills are known."""
    known = {*(row.id for row in sheet.rows.values()), *skills}
    hints = iter(range(_MAX_HINTS))
    for row in sheet.rows.values():
        if row.id in skills:
            yield f'{sheet.places[row.id]}: "{row.id}" is also the name of a skill. Rename one.'
        for link in row.links:
            if link not in known:
                is_hinted = next(hints, None) is not None
                hint = nearest_hint(link, sorted(known)) if is_hinted else "Correct it."
                yield f'{sheet.places[row.id]}: "{link}" is no row or skill. {hint}'


def sheet_files(folder: Path) -> list[Path]:
    files = [file for name in _FILES if (file := folder / name).is_file()]
    if not files:
        raise InputError(f"{folder} has no answers.csv. Make a kiosk with `avatar init`.")
    return files


def sheet_table(file: Path, language: str) -> Table:
    try:
        return read_table(file, REQUIRED, language, our_names)
    except NoHeader:
        tab = next(iter(read_table(file, (), language).tabs))
        first = tab.header
        if first.number > 1 or {*first.cells} != {0, 1} or not first.cells[0].text.endswith("?"):
            raise
    tab = replace(tab, columns=dict(enumerate(REQUIRED)), lines=[first, *tab.lines])
    return Table((tab,), (f"{tab.place} has no header, so it is read as question, then answer.",))


def _drafts(
    table: Table,
    others: Collection[str],
    faults: list[str],
    warnings: list[str],
    *,
    is_import: bool,
) -> Iterator[Draft]:
    earlier_rows = 0
    for tab in table.tabs:
        where = tab.place
        if not (is_import or is_ours(header_names(tab.header))):
            warnings.append(f"{where} is not read. Head it id, questions, answer, as the others.")
            continue
        read = _READ | translation_columns(others)
        warnings += _review_header(tab, read)
        for line in tab.lines:
            place = f"{where}, row {line.number}"
            try:
                if spill := find_spill(tab, line, is_import=is_import):
                    if spill.is_certain:
                        raise _RowFault(spill.message)
                    warnings.append(f"{place}: {spill.message}")
                cells = _texts(tab, line, read)
                if is_import:
                    _tidy(cells, tab, line)
                cells["answer"] = " ".join(cells["answer"].split())
                yield Draft(earlier_rows + line.number, place, cells)
            except _RowFault as fault:
                faults.append(f"{place}: {fault}")
        earlier_rows += tab.lines[-1].number if tab.lines else 0


def _texts(tab: Tab, line: Line, read: Collection[str]) -> defaultdict[str, str]:
    texts: defaultdict[str, str] = defaultdict(str)
    for name, cell in tab.named(line).items():
        if name in read:
            if cell.fault:
                raise _RowFault(cell.fault)
            # As it is shown, a date may lack its year, or leave day and month in doubt.
            texts[name] = cell.day.isoformat() if cell.day and name in _DATES else cell.text
    return texts


def _tidy(cells: defaultdict[str, str], tab: Tab, line: Line) -> None:
    more = (cell.text for at, cell in line.cells.items() if tab.columns.get(at) == "more_questions")
    questions = _items("\n".join((cells["questions"], *more)))
    cells["questions"] = "\n".join(map(plain_text, questions))
    if not cells["qr"] and len((link := only_link(cells["answer"])).encode()) <= _MAX_QR_BYTES:
        cells["qr"] = link
    for name in ["answer", *(name for name in cells if name.startswith("answer_"))]:
        cells[name] = plain_text(cells[name])
    if cells["id"].isdigit() and not {"cards", "choices", "yes"} & {*tab.columns.values()}:
        cells["serial"] = cells.pop("id")  # It counts lines, and so does not keep them apart.
    if cells["prompts"] == "[]":
        del cells["prompts"]
    # Two follow-ups with one answer stay two choices.
    is_follow_up = cells["context_only"].lower() in _MARKED
    cells["context_only"] = (cells["qna_id"] or "yes") if is_follow_up else ""


def _usable(drafts: list[Draft], warnings: list[str], language: str) -> list[Draft]:
    """An export has headings, gaps and essays in it, which should not keep the rest out."""
    answered = [draft for draft in drafts if draft.cells["answer"]]
    for draft in answered:
        room = _MAX_ANSWER_CHARS - len(draft.cells["prompts"])  # They are said after it.
        if len(answer := draft.cells["answer"]) > room > 0:
            start = answer[:room]
            draft.cells["answer"] = start[: start.rfind(". ") + 1] or start
            warnings.append(f"{draft.place}: only the start of its answer is said. Shorten it.")
    warnings += link_prompts(answered, language)
    links = (each.cells[name] for each in answered for name in ("cards", "choices", "yes", "no"))
    linked = {*_items("\n".join(links), ",;")}
    usable = []
    for draft in drafts:
        cells = draft.cells
        if cells["context_only"]:
            cells["questions"] = ""
        if not cells["answer"]:
            warnings.append(f"{draft.place}: it has no answer, and is left out. Fill one in.")
        elif cells["keywords"] or cells["id"] in linked or _is_asked(cells):
            usable.append(draft)
        else:
            warnings.append(f"{draft.place}: no question leads to it, so it is left out.")
    return usable


def _is_asked(cells: dict[str, str]) -> bool:
    return any(text for name, text in cells.items() if name.partition("_")[0] == "questions")


def _row(cells: dict[str, str], folder: Path) -> Row:
    name, answer = cells["id"], cells["answer"]
    if not (name or answer):
        raise _RowFault('it has no answer. Fill in the "answer" column or delete the row.')
    if not answer:
        raise _RowFault(f'"{name}" has no answer. Fill in the "answer" column or delete the row.')
    if len(answer) > _MAX_ANSWER_CHARS:
        raise _RowFault(f'"{name}" is over {_MAX_ANSWER_CHARS} characters. Shorten its answer.')
    row = Row(
        name,
        _items(cells["questions"]),
        answer,
        title=cells["title"],
        keywords=_items(cells["keywords"], ",;"),
        card=_card(cells, folder),
        cards=_items(cells["cards"], ",;"),
        choices=_items(cells["choices"], ",;"),
        yes=cells["yes"],
        no=cells["no"],
        expression=cells["expression"].lower(),
        urgent=_is_marked(cells["urgent"]),
        notify=cells["notify"].lower() in _MARKED,
        not_questions=_items(cells["not"]),
        valid_from=_date(cells["valid_from"]) or date.min,
        valid_until=_date(cells["valid_until"]) or date.max,
        translations=tuple(_translations(cells)),
    )
    if row.valid_from > row.valid_until:
        raise _RowFault(f'"{name}" ends before it begins. Correct "valid_from" or "valid_until".')
    if row.choices and (row.yes or row.no):
        raise _RowFault(f'"{name}" asks two questions. Fill in "choices", or "yes" and "no".')
    return row


def _translations(cells: dict[str, str]) -> Iterator[Translation]:
    columns = (translated_column(name) for name, text in cells.items() if text)
    for language in sorted({column[1] for column in columns if column}):
        answer = " ".join(cells[f"answer_{language}"].split())
        if len(answer) > _MAX_ANSWER_CHARS:
            raise _RowFault(
                f'"answer_{language}" is over {_MAX_ANSWER_CHARS} characters. Shorten it.'
            )
        yield Translation(
            language,
            _items(cells[f"questions_{language}"]),
            answer,
            cells[f"title_{language}"],
            _items(cells[f"keywords_{language}"], ",;"),
            cells[f"card_text_{language}"],
            _items(cells[f"not_{language}"]),
        )


def _items(cell: str, more_separators: str = "") -> tuple[str, ...]:
    if not cell:
        return ()
    items = (" ".join(item.split()) for item in re.split(f"[|\r\n{more_separators}]", cell))
    return tuple(dict.fromkeys(filter(None, items)))


def _is_marked(cell: str) -> bool:
    if cell.lower() not in (*_MARKED, *_UNMARKED):
        raise _RowFault(f'"urgent" is "{cell}". Write yes, or leave it empty.')
    return cell.lower() in _MARKED


def _card(cells: dict[str, str], folder: Path) -> Card | None:
    text, picture, qr = cells["card_text"], cells["picture"].replace("\\", "/"), cells["qr"]
    picture = picture.removeprefix("pictures/")
    if picture:
        pictures = (folder / "pictures").resolve()
        file = (pictures / picture).resolve()
        if not (file.is_relative_to(pictures) and file.is_file()):
            raise _RowFault(f'the picture "{picture}" is not in {pictures}. Put it there.')
    if len(qr.encode()) > _MAX_QR_BYTES:
        raise _RowFault(f'"qr" is over {_MAX_QR_BYTES} bytes. Use a shorter address.')
    if not (text or picture or qr):
        return None
    return Card(id=cells["id"], title=cells["title"], text=text, picture=picture, qr=qr)


@lru_cache(4096)
def _date(cell: str) -> date | None:
    if not cell:
        return None
    words = re.sub(r"[ T]\d\d?:\d\d.*$|(?<=\d)(st|nd|rd|th)\b", "", cell)
    words = " ".join(re.findall(r"\w+", words))
    readings = set()
    for form in _DATE_FORMATS:
        with suppress(ValueError):
            readings.add(datetime.strptime(words, form).date())
    if len(readings) != 1:
        cause = "could be day first or month first" if readings else "is not a date"
        raise _RowFault(f'"{cell}" {cause}. Write it as year-month-day, like 2027-03-31.')
    return readings.pop()


def _unreachable(rows: Collection[Row], places: dict[str, str]) -> Iterator[str]:
    linked = {link for row in rows for link in row.links}
    for row in rows:
        is_asked = row.questions or any(each.questions for each in row.translations)
        if not (is_asked or row.keywords or row.id in linked):
            yield (
                f'{places[row.id]}: "{row.id}" has no questions. '
                'Fill in the "questions" column or delete the row.'
            )


def _review_header(tab: Tab, read: Collection[str]) -> Iterator[str]:
    """Other columns are the operator's own notes, unless they look like one of ours."""
    names = list(tab.columns.values())
    for name in sorted({*read} - {*IMPORTED}):
        if names.count(name) > 1:
            raise InputError(f'{tab.place} has two "{name}" columns. Rename or delete one.')
    unused = [name for name in OPTIONAL if name not in (*names, "id", "not", "notify")]
    for name in names:
        if name in read or translated_column(name):
            continue
        if near := get_close_matches(name, unused, 1, 0.7):
            yield f'{tab.place}: the column "{name}" is not read. Did you mean "{near[0]}"?'
