"""Staff change the sheet without opening it."""

import re
import zipfile

import openpyxl
import pytest
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table

from avatar.errors import InputError
from avatar.kiosk import teaching
from avatar.kiosk.folder import open_kiosk
from avatar.kiosk.teaching import Teacher

PLAIN = "id,questions,answer\nwc,Toilets?,Left.\n"


def teacher_of(folder, text=None, name="answers.csv"):
    if text:
        (folder / name).write_bytes(text.encode())
    return Teacher(open_kiosk(folder))


def add(teacher, question):
    row = teacher.answers()[0]
    return teacher.add_example(question, row.id, row.answer)


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "answers.csv",
            "\ufeffOur FAQ\r\n\r\nID;Questions;Answer;Note\r\nwc;Toilets?|WC?;Left.;x\r\n;;;\r\n",
            "\ufeffOur FAQ\r\n\r\nID;Questions;Answer;Note\r\nwc;Toilets?|WC?|Loo, sir?;Left.;x"
            "\r\nany-dogs;Any dogs?;Yes, all.;\r\n;;;\r\n",
        ),
        (
            "answers.csv",
            '"Frage","Antwort"\r\n"Toilets?\nWC?","Left."',
            '"Frage","Antwort"\r\n"Toilets?\nWC?\nLoo, sir?","Left."\r\n"Any dogs?","Yes, all."',
        ),
        (
            "answers.csv",
            "Toilets?,Left.\rWC?,Left.\r",
            '"Toilets? | Loo, sir?",Left.\rWC?,Left.\rAny dogs?,"Yes, all."\r',
        ),
        (
            "answers.tsv",
            'id\tQ\tA\n7\tToilets?\t"Left" it is.\n',
            'id\tQ\tA\n7\tToilets? | Loo, sir?\t"Left" it is.\n8\tAny dogs?\tYes, all.\n',
        ),
    ],
)
def test_only_the_edit_changes_and_undo_brings_every_byte_back(tmp_path, name, before, after):
    teacher, file = teacher_of(tmp_path, before, name), tmp_path / name
    file.chmod(0o640)
    first, second = add(teacher, "Loo, sir?"), teacher.add_answer("Any dogs?", "Yes, all.")
    assert file.read_bytes().decode() == after
    with pytest.raises(InputError, match="latest"):
        teacher.undo(first.id)
    teacher.undo(second.id)
    teacher.undo(first.id)
    assert file.read_bytes().decode() == before
    assert (file.stat().st_mode & 0o777, list(tmp_path.iterdir())) == (0o640, [file])


def test_a_visitors_words_are_one_example_and_no_formula(tmp_path):
    teacher = teacher_of(tmp_path, PLAIN)
    teacher.add_answer(' =+SUM(A1) "a"|b\nc\0;=1', "No.")
    assert teacher.answers()[1].questions == ('SUM(A1) "a" b c ; 1',)


def test_a_change_made_in_the_file_meanwhile_is_never_overwritten(tmp_path, monkeypatch):
    teacher, file = teacher_of(tmp_path, PLAIN), tmp_path / "answers.csv"
    change = add(teacher, "Loo?")
    file.write_text(theirs := PLAIN.replace("Left", "Right"))
    with pytest.raises(InputError, match="changed meanwhile"):
        teacher.undo(change.id)
    with pytest.raises(InputError, match="has been changed"):
        teacher.add_example("Loo?", "wc", "Left.")
    assert file.read_text() == theirs
    monkeypatch.setattr(teaching.os, "fsync", lambda _: file.write_text(PLAIN))
    with pytest.raises(InputError, match="changed meanwhile"):
        teacher.add_answer("Dogs?", "Yes.")
    assert file.read_text() == PLAIN


@pytest.mark.parametrize(
    ("sheet", "question", "answer", "message"),
    [
        (PLAIN, "toilets?", "Up.", "has this question already"),
        (PLAIN, "= |", "Up.", "no words"),
        (PLAIN, "Dogs?", "=A1", "formula"),
        (PLAIN, "Dogs?", "Yes. " * 1100, "over 5000"),
        (PLAIN + "cafe,Cafe?,\n", "Dogs?", "Yes.", '{folder}/answers.csv, row 3: "cafe" has no'),
    ],
    ids=range(5),
)
def test_a_bad_edit_is_refused(tmp_path, sheet, question, answer, message):
    with pytest.raises(InputError, match=message.format(folder=tmp_path)):
        teacher_of(tmp_path, sheet).add_answer(question, answer)
    assert (tmp_path / "answers.csv").read_text() == sheet


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Sum", "=1+1"])
    sheet = book.create_sheet("FAQ")
    sheet.append(["Question", "Note", "Answer"])
    sheet.append(["Toilets?", "Toilets?", "Left."])
    sheet["A2"].font = Font(bold=True)
    sheet.add_table(Table(displayName="faq", ref="A1:C2"))
    return book, sheet


def parts(file):
    with zipfile.ZipFile(file) as book:
        return {name: book.read(name) for name in book.namelist()}


def test_a_workbook_keeps_its_formatting_and_other_parts(tmp_path):
    workbook()[0].save(file := tmp_path / "answers.xlsx")
    before, teacher = parts(file), teacher_of(tmp_path)
    add(teacher, "Loo & <wc>?")
    teacher.add_answer("Dogs?", "Yes.")
    changed = {name for name, data in parts(file).items() if data != before[name]}
    assert changed == {"xl/worksheets/sheet2.xml", "xl/tables/table1.xml"}
    sheet = openpyxl.load_workbook(file)["FAQ"]
    rows = [("Toilets? | Loo & <wc>?", "Toilets?", "Left."), ("Dogs?", None, "Yes.")]
    assert list(sheet.values)[1:] == rows
    assert sheet["A2"].font.bold and sheet["A3"].font.bold
    assert sheet.tables["faq"].ref == "A1:C3"


def test_a_protected_sheet_or_a_shared_cell_is_refused(tmp_path):
    (book, sheet), file = workbook(), tmp_path / "answers.xlsx"
    sheet.append([None, None, "Right."])
    sheet.merge_cells("A2:A3")
    for is_protected, message in ((True, "is protected"), (False, "would not be read as you")):
        sheet.protection.sheet = is_protected
        book.save(file)
        before = file.read_bytes()
        with pytest.raises(InputError, match=message):
            add(teacher_of(tmp_path), "Loo?")
        assert file.read_bytes() == before


def test_text_that_excel_shares_between_cells_changes_in_one_and_keeps_its_fonts(tmp_path):
    workbook()[0].save(file := tmp_path / "answers.xlsx")
    old = {name: data.decode() for name, data in parts(file).items()}
    sheet, office = "xl/worksheets/sheet2.xml", "http://schemas.openxmlformats.org"
    old[sheet], count = re.subn(
        r'"inlineStr"><is><t>Toilets\?</t></is>', '"s"><v>0</v>', old[sheet]
    )
    assert count == 2
    runs = "<r><rPr><i/></rPr><t>Toilets</t></r><r><t>?</t></r>"
    old["xl/strings.xml"] = f'<sst xmlns="{office}/spreadsheetml/2006/main"><si>{runs}</si></sst>'
    relation = f"{office}/officeDocument/2006/relationships/sharedStrings"
    link = f'Id="s" Target="strings.xml" Type="{relation}"'
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    for name, entry in (
        ("xl/_rels/workbook.xml.rels", f"<Relationship {link}/>"),
        ("[Content_Types].xml", f'<Override PartName="/xl/strings.xml" ContentType="{kind}"/>'),
    ):
        old[name] = old[name].replace("</", f"{entry}</")
    with zipfile.ZipFile(file, "w") as book:
        for name, text in old.items():
            book.writestr(name, text)

    add(teacher_of(tmp_path), "Loo?")
    question, note, _ = list(openpyxl.load_workbook(file, rich_text=True)["FAQ"].values)[1]
    assert (str(question), str(note)) == ("Toilets? | Loo?", "Toilets?")
    assert question[0].font.i


@pytest.mark.parametrize("name", ["answers.csv", "answers.xlsx"])
def test_a_german_question_goes_into_a_column_of_its_own(tmp_path, name):
    (tmp_path / "kiosk.toml").write_text('languages = ["en", "de"]')
    book = openpyxl.Workbook()
    for line in PLAIN.splitlines():
        book.active.append(line.split(","))
    if name.endswith(".xlsx"):
        book.save(tmp_path / name)
    teacher = teacher_of(tmp_path, name.endswith(".csv") and PLAIN)
    add(teacher, "Wo ist die Toilette?")
    teacher.add_example("Klo?", "wc", "Left.", "de")
    teacher.add_example("Where is the loo?", "wc", "Left.", "de")
    teacher.add_answer("Darf ich meinen Hund mitbringen?", "Dogs are welcome.")
    toilets, dogs = teacher.answers()
    assert toilets.questions == ("Toilets?", "Where is the loo?")
    assert toilets.translation("de").questions == ("Wo ist die Toilette?", "Klo?")
    assert (dogs.questions, dogs.answer) == ((), "Dogs are welcome.")
    assert dogs.translation("de").questions == ("Darf ich meinen Hund mitbringen?",)
    with pytest.raises(InputError, match="has this question already"):
        add(teacher, "Wo ist die Toilette?")
