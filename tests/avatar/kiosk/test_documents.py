import io
import zipfile
from pathlib import Path

import pypdf
import pytest
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from agents.nlp.matching.cache import Cache
from agents.nlp.matching.tables import Table
from avatar.errors import InputError
from avatar.kiosk.documents import read_documents
from languages.prose import sentences

PRICES = Table("Prices", ("Ticket", "Weekend"), (("Swim", "£8"), ("Sauna", "£11")), "pool")
RULES = [("Café", "You may not bring: dogs; glass."), ("Café", "Tea is free.")]
MARKDOWN = """---
title: Pool
---
Café
====
You may not bring:
* dogs
* glass

Tea is ~~£2~~ **free**.
## Prices
Ticket | Weekend
---|--:
Swim | £8
Sauna | £11
"""
HTML = """<title>Pool</title><script>track()</script><nav>Home</nav>
<ul><li><a href=/>Shop</a></ul><H2>Café</H2><p>You may not bring:<ul><li>dogs<li>glass</ul>
<div>Tea is<br><b>fr</b>ee.<!-- for now --></div><h2>Prices</h2>
<table><tr><th>Ticket<th>Weekend<tr><td><td><tr><td>Swim<td>£8<tr><td>Sauna<td>£11</table>
<footer>All rights reserved.</footer>"""


@pytest.fixture
def read(tmp_path):
    def read(name, data):
        (tmp_path / "documents").mkdir(exist_ok=True)
        (tmp_path / "documents" / name).write_bytes(data)
        return read_documents(tmp_path, Cache(tmp_path))

    return read


def headed(passages):
    return [(each.heading, each.text) for each in passages]


def docx(body):
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    document = f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("word/document.xml", document)
    return file.getvalue()


def paragraph(text, style="Normal"):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'


def pdf(*pages):
    """Each page is a list of (x, y, text)."""
    writer, file = pypdf.PdfWriter(), io.BytesIO()
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    font = DictionaryObject({NameObject(key): NameObject(name) for key, name in font.items()})
    fonts = DictionaryObject({NameObject("/F"): font})
    for lines in pages:
        page, stream = writer.add_blank_page(595, 842), StreamObject()
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        shown = (f"BT /F 10 Tf {x} {y} Td ({text}) Tj ET\n" for x, y, text in lines)
        stream.set_data("".join(shown).encode())
        page.replace_contents(stream)
    writer.write(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("pool.md", MARKDOWN.encode()),
        ("pool.MD", MARKDOWN.replace("\n", "\r\n").encode("utf-8-sig")),
        ("pool.html", HTML.encode()),
        ("pool.html", HTML.encode("utf-16")),
        ("pool.htm", f"<meta charset=windows-1252>{HTML}".encode("cp1252")),
    ],
    ids=["markdown", "from Windows", "html", "utf-16", "cp1252"],
)
def test_prose_lists_and_tables_come_out_alike_however_they_were_saved(read, name, data):
    passages, tables = read(name, data)
    assert (headed(passages), tables) == (RULES, (PRICES,))


def test_a_word_document_gives_its_paragraphs_and_tables(read):
    cells = (
        "".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row)
        for row in (PRICES.columns, *PRICES.rows)
    )
    table = "".join(f"<w:tr>{row}</w:tr>" for row in cells)
    body = paragraph("Prices", "Heading1") + paragraph("Pay at the &lt;desk&gt;.")
    passages, tables = read("pool.docx", docx(f"{body}<w:tbl>{table}</w:tbl>"))
    assert (headed(passages), tables) == ([("Prices", "Pay at the <desk>.")], (PRICES,))


def test_merged_cells_keep_the_columns_in_line(read):
    rows = "<tr><td colspan=3>Hours<tr><th>Day<th>Pool<th>Gym<tr><td>Mon<td rowspan=2>9<td>7"
    (table,) = read("a.html", f"<table>{rows}<tr><td>Tue<td>8</table>".encode())[1]
    assert (table.name, table.rows) == ("Hours", (("Mon", "9", "7"), ("Tue", "9", "8")))


def test_a_question_heads_its_answer(read):
    passages, _ = read("faq.txt", b"Q: Can I park here?\nA: Only on Sundays.")
    assert headed(passages) == [("Can I park here?", "Only on Sundays.")]


def test_a_list_with_no_bullets_keeps_its_lead_in(read):
    long = "Bags can be left at the desk on the ground floor, beside the lifts."
    texts = (long, long, "You may not bring:", "dogs", "glass")
    lines = [(50, y, text) for y, text in zip((700, 670, 640, 628, 616), texts, strict=True)]
    assert read("a.pdf", pdf(lines))[0][-1].text == "You may not bring: dogs; glass."


def test_a_leaflet_keeps_its_paragraphs_and_loses_its_hyphens(read):
    passages, _ = read("leaflet.pdf", Path(__file__).with_name("hyphens.pdf").read_bytes())
    assert [each.heading for each in passages] == ["Lockers", "Printing", "Study rooms"]
    assert passages[0].text == (
        "Lockers for large bags are available beside the main entrance "
        "and need a refundable one pound coin."
    )


def test_a_sentence_runs_on_over_columns_and_pages_without_the_running_header(read):
    header = (50, 800, "Town Library")
    first = [(50, 700, "Wi-Fi is free. Use the self-"), (50, 688, "service desk or the")]
    first += [(300, 700, "self-service kiosk to"), (300, 688, "renew any book that")]
    second = [(50, 700, "is not reserved."), (50, 670, "Fines are 10p a day.")]
    passages, _ = read("a.pdf", pdf([header, *first, (9, 9, "1")], [header, *second, (9, 9, "2")]))
    renewing = "Use the self-service desk or the self-service kiosk to renew any book that is not"
    assert [(each.source, each.text) for each in passages] == [
        ("a, p. 1", f"Wi-Fi is free. {renewing} reserved."),
        ("a, p. 2", "Fines are 10p a day."),
    ]


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("a.docx", lambda: docx(" " * 2**25), "unpacks to over 20 MB"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0", "cannot be read as a Word document"),
        ("a.html", lambda: b" " * (20 * 2**20 + 1), "is over 20 MB"),
        ("a.html", lambda: b"<div>" * 5000 + b"Lost.", "too deeply nested"),
    ],
)
def test_a_file_that_cannot_be_read_whole_is_refused(read, name, make, message):
    with pytest.raises(InputError, match=message):
        read(name, make())


def test_empty_files_hold_nothing(read):
    assert read("a.html", b"") == read("b.md", b"\n") == ((), ())


def test_sentences_end_at_stops_but_not_at_abbreviations():
    said = ["Ask Dr. J. Lee in room No. 4.", "We shut at 5 p.m.", "It is £5.", "Call us.", "Go!"]
    assert sentences(" ".join(said)) == said
