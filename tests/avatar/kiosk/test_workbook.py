"""A workbook gives what its operator sees."""

import shutil
import tracemalloc
import zipfile
from datetime import date, datetime, time, timedelta
from pathlib import Path

import openpyxl
import pytest

from avatar.errors import InputError
from avatar.kiosk.sheet import read_sheet

FILES = Path(__file__).with_name("files")
HEADER = ["id", "questions", "answer"]


def sample(folder, name):
    shutil.copy(FILES / name, folder / "answers.xlsx")
    return read_sheet(folder)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def read(folder, book, *language):
    book.save(folder / "answers.xlsx")
    return read_sheet(folder, *language)


def rewrite(folder, old, new):
    """Changes the first worksheet's XML, to what other programs write."""
    file = folder / "answers.xlsx"
    with zipfile.ZipFile(file) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts["xl/worksheets/sheet1.xml"]
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data.replace(old, new) if "sheet1" in name else data)


def answers(sheet):
    return [row.answer for row in sheet.rows.values()]


def test_two_tabs_with_formats_and_an_error(tmp_path):
    sheet = sample(tmp_path, "two-tabs-and-formats.xlsx")
    assert answers(sheet) == ["20%", "£12.50", "1 Mar 2027 18:30", "Upstairs."]
    (fault,) = sheet.faults
    assert 'answers.xlsx, sheet "Sheet", row 5: cell C5 shows the error #N/A' in fault


def test_every_visible_sheet_is_read_by_its_own_header(tmp_path):
    book = workbook(
        Old=[HEADER, ["shop", "Shop?", "Closed."]],
        Notes=[["Ask about the lift"]],
        Empty=[],
        Shop=[HEADER, ["shop", "Shop?", "Left.", "A note beside the table"]],
        Cafe=[["Answer", "ID", "Questions"], ["Up.", "cafe", "Cafe?"], ["Again.", "shop", "Hm?"]],
    )
    book["Old"].sheet_state = "hidden"
    book.active = 1
    sheet = read(tmp_path, book)
    assert answers(sheet) == ["Left.", "Up."]
    (fault,), (warning,) = sheet.faults, sheet.warnings
    assert 'sheet "Cafe", row 3: the id "shop" is a duplicate of sheet "Shop", row 2' in fault
    assert 'sheet "Notes" is not read, as it has no "questions" column' in warning


def test_a_far_row_and_a_huge_range_lose_nothing_and_cost_little(tmp_path):
    tracemalloc.start()
    try:
        assert answers(sample(tmp_path, "far-row.xlsx")) == ["Left.", "Upstairs."]
        assert answers(sample(tmp_path, "huge-range.xlsx")) == ["A."]
        assert tracemalloc.get_traced_memory()[1] < 10 * 2**20
    finally:
        tracemalloc.stop()


def test_a_stale_dimension_loses_nothing(tmp_path):
    read(tmp_path, workbook(A=[HEADER, ["a", "A?", "One."], ["b", "B?", "Two."]]))
    rewrite(tmp_path, b'ref="A1:C3"', b'ref="A1:B2"')
    assert answers(read_sheet(tmp_path)) == ["One.", "Two."]


def test_a_small_file_that_unpacks_hugely_is_refused(tmp_path):
    read(tmp_path, workbook(A=[HEADER, ["a", "A?", "One."]]))
    rewrite(tmp_path, b"</sheetData>", b"<row/>" * 2**21 + b"</sheetData>")
    with pytest.raises(InputError, match="unpacks to 12 MB"):
        read_sheet(tmp_path)


def test_a_formula_gives_its_stored_result_or_a_fault(tmp_path):
    rows = [[*HEADER, "notes"], ["a", "A?", "=1+1", "#REF!"]]
    (fault,) = read(tmp_path, workbook(A=rows)).faults
    assert "row 2: cell C2 holds a formula with no stored result" in fault
    rewrite(tmp_path, b"<f>1+1</f>", b"<f>1+1</f><v>2</v>")
    assert answers(read_sheet(tmp_path)) == ["2"]


def test_a_date_column_is_exact_however_it_is_shown_and_merged(tmp_path):
    day = date(2027, 2, 1)
    book = workbook(A=[[*HEADER, "valid_from"], ["a", "A?", "One.", day], ["b", "B?", "Two."]])
    book["A"]["D2"].number_format = "dd/mm"
    book["A"].merge_cells("D2:D3")
    assert [row.valid_from for row in read(tmp_path, book).rows.values()] == [day, day]


EVENING = datetime(2027, 3, 1, 18, 5)
ACCOUNTING = '_-"£"* #,##0.00_-;\\-"£"* #,##0.00_-;_-"£"* "-"??_-;_-@_-'
SHOWN = {
    "en": [
        (0.1 + 0.2, "General", "0.3"),
        (442079460000, "General", "442079460000"),
        (100, "@", "100"),
        (2.675, "0.00", "2.68"),
        (2.5, "0", "3"),
        (0.5, "#.##", ".5"),
        (1234567.891, "#,##0.0#", "1,234,567.89"),
        (0.075, "0.0%", "7.5%"),
        (-5, "[$$-409]#,##0.00", "-$5.00"),
        (-5, "#,##0;[Red](#,##0)", "(5)"),
        (0, '"£"0;-"£"0;"Free"', "Free"),
        (1200, ACCOUNTING, "£1,200.00"),
        (2500000, '0.0,," million"', "2.5 million"),
        (501, "00000", "00501"),
        (2025550123, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(202) 555-0123"),
        (1.5, '# ?/?" hours"', "1 1/2 hours"),
        (12345, "0.00E+00", "1.23E+04"),
        ("B", '"Room "@', "Room B"),
        (True, "General", "TRUE"),
        (EVENING, "mm-dd-yy", "2027-03-01"),
        (EVENING, "dd/mm/yyyy hh:mm", "01/03/2027 18:05"),
        (EVENING, "[$-F800]dddd\\,\\ mmmm\\ d\\,\\ yyyy", "Monday, March 1, 2027"),
        (time(18, 30), "h:mm AM/PM", "6:30 PM"),
        (time(9), "hh:mm:ss", "09:00:00"),
        (timedelta(hours=36, minutes=5), "[h]:mm", "36:05"),
    ],
    "de": [
        (1234.5, "#,##0.00\\ [$€-407]", "1.234,50 €"),
        (1.5, "General", "1,5"),
        (EVENING, "d\\.\\ mmmm\\ yyyy", "1. März 2027"),
    ],
}


@pytest.mark.parametrize("language", SHOWN)
def test_a_cell_is_read_as_it_is_shown(tmp_path, language):
    cases = SHOWN[language]
    book = workbook(A=[HEADER, *([at, "Q?", case[0]] for at, case in enumerate(cases))])
    for number, (_, code, _) in enumerate(cases, 2):
        book["A"].cell(number, 3).number_format = code
    assert answers(read(tmp_path, book, language)) == [shown for *_, shown in cases]
