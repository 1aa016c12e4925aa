"""FAQ files that were not written for this engine."""

import openpyxl
import pytest

from avatar.errors import InputError
from avatar.kiosk.imported import plain_text
from avatar.kiosk.sheet import link_faults, read_sheet
from avatar.kiosk.table import read_table


def read(folder, *lines, name="answers.csv"):
    (folder / name).write_text("\n".join(lines), "utf-8")
    return read_sheet(folder)


def said(sheet):
    assert sheet.faults == ()
    return [(row.questions, row.answer) for row in sheet.rows.values()]


@pytest.mark.parametrize(
    "header",
    ["Question,Answer", "Q,A", "UTTERANCE,Response", "text,reply", "Question,Text", "Frage,Antwort",
     "Questions,Réponses", "Pregunta,Respuesta", "questionText,answerText",
     "FAQ\nQuestion:,Answer:"],
)  # fmt: skip
def test_the_usual_headers(tmp_path, header):
    sheet = read(tmp_path, header, "Cafe?,Upstairs.", "Shop?,Left.", "coffee, Upstairs.")
    assert said(sheet) == [(("Cafe?", "coffee"), "Upstairs."), (("Shop?",), "Left.")]
    assert sheet.warnings == ()


@pytest.mark.parametrize("first", ["", "Unnamed: 0", "No", "ID", "Question_ID", "Label"])
def test_a_column_that_numbers_the_rows(tmp_path, first):
    sheet = read(tmp_path, f"{first},Question,Answer", "1,Cafe?,Up.", "2,Tea?,Up.")
    assert said(sheet) == [(("Cafe?", "Tea?"), "Up.")]
    assert not [*link_faults(sheet, [])]


@pytest.mark.parametrize("header", ["id,questions,answer", "Intent,Text,Response"])
def test_an_answer_need_be_written_only_once(tmp_path, header):
    sheet = read(tmp_path, header, "cafe,Tea?,", "cafe,Cafe?,Up.", "cafe,Cake?,Up.")
    assert said(sheet) == [(("Tea?", "Cafe?", "Cake?"), "Up.")]
    assert sheet.rows[2].id == "cafe"


def test_a_label_with_several_answers_is_only_a_heading(tmp_path):
    sheet = read(tmp_path, "label,q,a", "food,Cafe?,Up.", "food,Picnic?,Outside.", "food,Bar?,")
    assert said(sheet) == [(("Cafe?",), "Up."), (("Picnic?",), "Outside.")]
    assert "row 4: it has no answer, and is left out" in sheet.warnings[0]


def test_ids_survive_moving_and_adding_rows(tmp_path):
    def ids(*lines):
        return {row.answer: row.id for row in read(tmp_path, "Q,A", *lines).rows.values()}

    before = ids("Cafe?,It is on the floor above.", "Tea?,It is on the floor above.", "Shop?,Left.")
    after = ids("Shop?,Left.", "Bar?,It is on the floor below.", "A bun?,It is on the floor above.")
    assert before.items() < after.items()
    assert after["Left."].startswith("left-")


def test_our_own_sheet_is_taken_as_written(tmp_path):
    header = "id,questions,answer,not,response,prompts"
    sheet = read(tmp_path, header, "a,Cafe?,**Up.**,Bar?|Pub?,x,y", "b,Tea?,**Up.**")
    assert said(sheet) == [(("Cafe?",), "**Up.**"), (("Tea?",), "**Up.**")]
    assert sheet.rows[2].not_questions == ("Bar?", "Pub?")


def test_a_dated_row_is_not_merged_into_a_lasting_one(tmp_path):
    sheet = read(tmp_path, "Q,A,valid_until", "Cafe?,Shut.,2027-01-31", "Roof?,Shut.,")
    assert [row.is_dated for row in sheet.rows.values()] == [True, False]


PROMPTS = (
    '[{"displayOrder":1,"qnaId":3,"displayText":"By bike"},'
    '{"DisplayOrder":0,"QnaId":2,"DisplayText":"By car"}]'
)
QNA_MAKER = [
    [
        "Question",
        "Answer",
        "Source",
        "Metadata",
        "SuggestedQuestions",
        "IsContextOnly",
        "Prompts",
        "QnaId",
    ],
    ["Parking?", r"**Parking**\n\nHow do you come?", "Editorial", "", "[]", "false", PROMPTS, "1"],
    [
        "Can I park?",
        r"**Parking**\n\nHow do you come?",
        "Editorial",
        "",
        "[]",
        "false",
        PROMPTS,
        "1",
    ],
    ["Car", '"P1" is [here](https://example.org/p).', "Editorial", "a:b", "[]", "True", "[]", "2"],
    ["Bike racks?", "By the door", "Editorial", "", "[]", "false", "[]", "3"],
]


@pytest.mark.parametrize("kind", ["tsv", "xlsx"])
def test_qna_makers_export(tmp_path, kind):
    if kind == "tsv":
        sheet = read(tmp_path, *map("\t".join, QNA_MAKER), name="answers.tsv")
    else:
        book = openpyxl.Workbook()
        for line in QNA_MAKER:
            book.active.append(line)
        book.save(tmp_path / "answers.xlsx")
        sheet = read_sheet(tmp_path)
    assert said(sheet) == [
        (("Parking?", "Can I park?"), "Parking. How do you come? By car or By bike?"),
        ((), '"P1" is here.'),
        (("Bike racks?",), "By the door"),
    ]
    parking, car, bike = sheet.rows.values()
    assert parking.choices == (car.id, bike.id)
    assert (car.label, car.card.qr, sheet.warnings) == ("By car", "https://example.org/p", ())


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        ('<p class="x">Fish &amp; <b>chips</b></p><p>Daily</p>', "Fish & chips. Daily"),
        ("Bring:<ul><li>a coat</li><li>boots</li></ul>", "Bring: a coat, boots"),
        ("# Hours\n* _Mon_\n* Tue\nto five", "Hours. Mon. Tue to five"),
        ("Press <Enter> if 2 * 3 < 7, or mail a_b_c@x.org", None),
    ],
)
def test_markup_is_dropped_and_text_is_kept(written, plain):
    assert plain_text(written) == (plain or written)


def test_an_essay_is_cut_after_a_sentence(tmp_path):
    sheet = read(tmp_path, "Q,A", "Why?," + "It is so. " * 600)
    assert sheet.rows[2].answer == ("It is so. " * 500).strip()
    assert "row 2: only the start" in sheet.warnings[0]


def test_no_header_is_needed_only_if_the_file_starts_with_a_question(tmp_path):
    assert len(said(read(tmp_path, "Cafe?,Up.", "Shop?,Left."))) == 2
    with pytest.raises(InputError, match='has no "answer" column'):
        read(tmp_path, "Question,Category", "Cafe?,Food")


def test_a_table_with_any_columns_finds_its_separator_and_header(tmp_path):
    (tmp_path / "t.csv").write_text("Prices\nName;Price\nTea;2,50\nCake;3,00")
    (tab,) = read_table(tmp_path / "t.csv", ()).tabs
    assert (tab.columns, len(tab.lines)) == ({0: "name", 1: "price"}, 2)
