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
from avatar.kiosk.folder import CONFIGS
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
        (",Why?,,", "it has no answer"),
        ("a,Why?,So.,", 'the id "a" is a duplicate of row 2'),
        ("b,,So.,", '"b" has no questions'),
        ("b,Why?,So, then,2027-01-01", "more cells than the header"),
        ("b,Why?,So.,01/02/2027", "could be day first or month first"),
        ('b,Why?,"So.,\nc,How?,Thus.,', "quote"),
        ("b,Why?,#N/A,", "cell C3 shows the error #N/A"),
        ("b,Why?,#WERT!,", "cell C3 shows the error #WERT!"),
        ("b,Why?,=B2&C2,", "cell C3 holds the formula"),
    ],
)
def test_a_fault_names_its_row(tmp_path, line, fault):
    try:
        (found,) = read(tmp_path, f"{','.join(HEADER)}\na,When?,Now.,\n{line}\n").faults
    except InputError as error:
        found = str(error)
    assert "answers.csv, row 3: " in found
    assert fault in found


STARTER = (CONFIGS / "starter" / "answers.csv").read_text("utf-8-sig")
TITLED = "id,questions,answer,title,keywords\n"


@pytest.mark.parametrize("padding", ["", ",,,,,,,", ",,,,,,,,", ",Dogs,dog,,,,,,"])
@pytest.mark.parametrize(
    "typed",
    [
        "dogs,Can I bring my dog?,Yes, but only guide dogs.",
        "dogs,Can I bring my dog?,Yes, Monday to Friday",
        "dogs,Can I bring my dog?,Yes,but only guide dogs",
        "dogs,Can I bring my dog?,From 9 a.m., Monday to Friday",
        "dogs,Can I bring my dog?,“Yes, if it is small”",
        "dogs,Can I bring my dog?,The fine is £1,200",
        "dogs,Hello, can I bring my dog?,Yes.",
        "dogs, Can I bring my dog?, Yes, but only guide dogs.",
        "dogs, Can I bring my dog?, Yes, Monday to Friday.",
        "dogs, Hello, can I bring my dog?, Yes.",
    ],
)
def test_an_unquoted_comma_never_cuts_an_answer(tmp_path, typed, padding):
    (fault,) = read(tmp_path, f"{STARTER}{typed}{padding}\n").faults
    assert f"row {len(STARTER.splitlines()) + 1}: a comma " in fault
    assert 'Put straight quotes (") round text with a comma' in fault


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        (f"{TITLED}a,Why?,So", "So"),
        (f"{TITLED}a,Why?,Room 12,Rooms,room", "Room 12"),
        (f"{TITLED}a,Why?, So., Reasons", "So."),
        (f'{TITLED}a,Why?,"Yes, but no", and more.', "Yes, but no"),
        (f"{TITLED}a,Why?,So.,Reasons,why,,", "So."),
        (f"{TITLED}a, Why?, So., Reasons, why", "So."),
        ('id, questions, answer, title\na, Why?, "So, then", Reasons', "So, then"),
        ("id;questions;answer;title\na;Why?;Yes, but no;Reasons", "Yes, but no"),
        ("id,questions,answer,card_text\na,where,left,Down the hall.", "left"),
        ("id,questions,answer,valid_until\na,Where?,Room 12,31.03.2027", "Room 12"),
    ],
)
def test_a_sound_row_is_not_taken_for_a_cut_one(tmp_path, text, answer):
    sheet = read(tmp_path, text)
    assert (sheet.faults, sheet.warnings, sheet.rows[2].answer) == ((), (), answer)


def test_a_row_that_may_be_cut_or_whole_opens_with_a_warning(tmp_path):
    sheet = read(tmp_path, f"{TITLED}a, Dogs?, Yes, Guide dogs")
    (warning,) = sheet.warnings
    assert 'row 2: a comma may have ended the "answer" cell at "Yes"' in warning
    assert sheet.faults == ()
