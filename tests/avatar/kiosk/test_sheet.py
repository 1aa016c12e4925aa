"""The sheet, as spreadsheets and people save it."""

import csv
import io
from datetime import date, datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.nlp.content import Row
from avatar.errors import InputError
from avatar.kiosk.sheet import read_sheet

HEADER = ["id", "questions", "answer", "valid_until"]
CELLS = [["cafe", "Où est le café?\nI'm hungry", 'Past the "shop", left; £3.', "2027-03-31"]]
ROW = Row(
    "cafe",
    ("Où est le café?", "I'm hungry"),
    'Past the "shop", left; £3.',
    valid_until=date(2027, 3, 31),
)


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def read(folder, text, encoding="utf-8"):
    (folder / "answers.csv").write_bytes(text.encode(encoding))
    return read_sheet(folder)


@given(
    delimiter=st.sampled_from(",;\t"),
    lineterminator=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
    header=st.sampled_from([HEADER, ["ID ", " Questions", "ANSWER", "Valid Until"]]),
    title=st.sampled_from([[], [["Our answers, 2027"], []], [["Answers", "", "", ""]]]),
    empty=st.sampled_from([[], [[]], [["", "", "", ""]]]),
)
def test_every_way_of_saving_gives_the_same_rows(
    tmp_path_factory, encoding, header, title, empty, delimiter, lineterminator, quoting
):
    rows = [*title, header, *empty, *CELLS, *empty]
    text = as_csv(rows, delimiter=delimiter, lineterminator=lineterminator, quoting=quoting)
    sheet = read(tmp_path_factory.mktemp("kiosk"), text, encoding)
    assert (list(sheet.rows.values()), sheet.faults) == ([ROW], ())


def test_a_workbook_gives_the_same_rows(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in (["Answers"], HEADER, [], [*CELLS[0][:3], datetime(2027, 3, 31)]):
        sheet.append(row)
    book.save(tmp_path / "answers.xlsx")
    assert read_sheet(tmp_path).rows == {4: ROW}


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "mac-roman"])
def test_another_encoding_is_told_how_to_save(tmp_path, encoding):
    with pytest.raises(InputError, match=r'not UTF-8\. Save it again as "CSV UTF-8"'):
        read(tmp_path, as_csv([HEADER, *CELLS]), encoding)


@pytest.mark.parametrize("day", ["31/03/2027", "3/31/27", "31.03.2027", "31st March 2027"])
def test_a_date_in_any_clear_spelling(tmp_path, day):
    assert read(tmp_path, as_csv([HEADER, [*CELLS[0][:3], day]])).rows == {2: ROW}


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("b,Why?,,", '"b" has no answer'),
        (",Why?,So.,", "it has no id"),
        ("a,Why?,So.,", 'the id "a" is a duplicate of row 2'),
        ("b,,So.,", '"b" has no questions'),
        ("b,Why?,So, then,2027-01-01", "more cells than the header"),
        ("b,Why?,So.,01/02/2027", "could be day first or month first"),
        ('b,Why?,"So.,\nc,How?,Thus.,', "quote"),
    ],
)
def test_a_fault_names_its_row(tmp_path, line, fault):
    try:
        (found,) = read(tmp_path, f"{','.join(HEADER)}\na,When?,Now.,\n{line}\n").faults
    except InputError as error:
        found = str(error)
    assert "answers.csv, row 3: " in found
    assert fault in found
