import datetime
from io import BytesIO
from zipfile import ZipFile

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from moot.errors import MootError
from moot.grounding.documents.converters import archive
from moot.grounding.documents.reading import read_bytes
from tests.support.documents import exported, mail, open_document, workbook, zipped
from tests.support.pdf import pdf

TANK = "<p>It holds 10<sup>4</sup> litres for <del>150</del> 135 euros.</p>"
FARES = (
    "<table><thead><tr><th>Line</th><th>Day</th><th>Fare</th></tr></thead><tbody>"
    "<tr><td rowspan='2'>Harbour</td><td>Monday</td><td>4</td></tr>"
    "<tr><td>Sunday</td><td>6</td></tr></tbody></table>"
)


def places(document):
    return [(excerpt.place, excerpt.text) for excerpt in document.excerpts("s")]


@pytest.mark.parametrize("kind", ["docx", "odt", "pptx", "rtf", "epub", "org"])
def test_exponents_and_struck_text_keep_their_meaning(kind):
    text = read_bytes(exported(f"<h1>Oil</h1>{TANK}", kind), f"a.{kind}").text
    assert "It holds 10^4 litres for 135 euros." in text


@pytest.mark.parametrize("kind", ["docx", "odt", "epub"])
def test_a_merged_cell_is_in_each_of_its_rows(kind):
    assert "Line: Harbour | Day: Sunday | Fare: 6" in read_bytes(exported(FARES, kind), "a").text


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (r"It is {\v 9 }5 {\f1 m}g, \deleted not \plain safe.", "It is 5 μg, safe."),
        (r"It is 10{\up6\fs14 9} cells.", "It is 10^9 cells."),
        (r'At {\field{\*\fldinst SYMBOL 45 \\f "Symbol" \\s 10}{\fldrslt}}18.', "At −18."),
        (
            r"Shed {\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1\ffres25\ffdefres1}}}}",
            "Shed ☒",
        ),
        (r"2{\super n} on the 4{\super th}", "2^n on the 4th"),
        (r"101{\fs24\sub 2} and H{\fs24\sub 2}O", "101_2 and H2O"),
    ],
)
def test_what_word_writes_into_rtf_is_read_as_it_shows(source, text):
    fonts = r"{\fonttbl{\f0 Arial;}{\f1\fcharset2{\*\panose 0505}Symbol;}}"
    assert read_bytes(rf"{{\rtf1{fonts}{source}}}".encode(), "a.rtf").text == text


def word_file(body):
    space = 'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    space += " " + space.replace("xmlns", "xmlns:w")
    looks = {"Up": '<vertAlign w:val="superscript"/>', "Greek": '<rFonts w:ascii="Symbol"/>'}
    styles = "".join(f'<style w:styleId="{k}"><rPr>{v}</rPr></style>' for k, v in looks.items())
    with ZipFile(BytesIO(exported("", "docx"))) as blank:
        parts = {name: blank.read(name) for name in blank.namelist()}
    parts["word/document.xml"] = f"<document {space}><body>{body}</body></document>"
    return zipped(parts | {"word/styles.xml": f"<styles {space}>{styles}</styles>"})


@pytest.mark.parametrize(
    ("run", "text"),
    [
        ("<noBreakHyphen/><t>20</t>", "10-20"),
        ('<rPr><rStyle w:val="Up"/></rPr><t>5</t>', "10^5"),
        ('<rPr><position w:val="8"/></rPr><t>5</t>', "10^5"),
        ('<rPr><vertAlign w:val="subscript"/></rPr><t>2</t>', "10_2"),
        ('<rPr><rStyle w:val="Greek"/></rPr><t>m</t>', "10μ"),
    ],
)
def test_a_run_of_word_is_read_as_it_shows(run, text):
    assert read_bytes(word_file(f"<p><r><t>10</t></r><r>{run}</r></p>"), "a.docx").text == text


def test_a_row_that_was_deleted_with_track_changes_is_left_out():
    row = "<tr><trPr>{}</trPr><tc><p><r><t>{}</t></r></p></tc></tr>"
    table = f"<tbl>{row.format('<del/>', 'Old')}{row.format('', 'New')}</tbl>"
    assert read_bytes(word_file(table), "a.docx").text == "New"


def test_each_year_of_a_timeline_is_followed_by_its_event():
    box = (
        '<draw:frame x="{}cm" y="{}cm" width="6cm" height="1cm"><draw:text-box>'
        "<text:p>{}</text:p></draw:text-box></draw:frame>"
    )
    boxes = [(1, 3, "2023"), (8, 3, "2024"), (1, 9, "Opened"), (8, 9, "Closed")]
    page = f"<draw:page>{''.join(box.format(*parts) for parts in boxes)}</draw:page>"
    text = read_bytes(open_document("presentation", page), "a.odp").text
    assert text.split()[-4:] == ["2023", "Opened", "2024", "Closed"]


def test_a_lettered_clause_keeps_its_letter():
    clauses = exported("<ol type='a'><li>Rent</li><li>Water</li></ol>", "docx")
    assert read_bytes(clauses, "a.docx").text == "- a) Rent\n- b) Water"


def test_a_footnote_follows_its_paragraph():
    source = rb"{\rtf1 It is cheap{\footnote Only in May.}.\par It is loud.\par}"
    assert read_bytes(source, "a.rtf").text.split("\n\n") == [
        *("It is cheap.", "Footnote:", "Only in May.", "It is loud.")
    ]


def test_org_tasks_say_whether_they_are_done():
    source = b"* Jobs\n- [ ] Paid\n- [X] Sent\n* TODO Sold the van\nTo Jo.\n"
    assert read_bytes(source, "a.org").text.split("\n\n")[1:3] == [
        "- Open task (not done): Paid\n- Done: Sent",
        "# Open task (not done): Sold the van",
    ]


def test_markup_includes_no_other_file(tmp_path):
    (tmp_path / "other.txt").write_text("Walrus.")
    source = f"Otters.\n\n.. include:: {tmp_path / 'other.txt'}\n"
    assert read_bytes(source.encode(), "a.rst").text == "Otters."


def test_slides_without_a_title_are_counted():
    deck = exported("<h2>Oil</h2><p>One.</p><hr><p>Two.</p><h2>Gas</h2><p>Three.</p>", "pptx")
    assert places(read_bytes(deck, "a.pptx")) == [
        *(("slide 1", "One."), ("slide 2", "Two."), ("slide 3", "Three."))
    ]
    page = (
        "<draw:page draw:name='p'><draw:frame><draw:text-box><text:p>{}</text:p></draw:text-box>"
        "</draw:frame></draw:page>"
    )
    deck = open_document("presentation", page.format("One.") + page.format("Two."))
    assert places(read_bytes(deck, "a.odp")) == [("slide 1", "One."), ("slide 2", "Two.")]


def test_a_sheet_is_read_as_it_is_shown_with_the_rows_that_a_filter_hides():
    def change(sheet):
        sheet.merge_cells("A4:A5")
        sheet["C4"].number_format, sheet["D4"].number_format = "0.0%", '#,##0.00 "€"'
        sheet["D5"].font = Font(strike=True)
        sheet["D6"] = CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "4"))
        sheet.row_dimensions[6].hidden = True

    rows = [
        *(["House costs"], [], ["Item", "Paid", "Tax", "Cost"]),
        *(["Oil", datetime.date(2024, 3, 4), 0.155, 1234.5], [None, None, 0, 99], ["Gas", 1, 2]),
    ]
    book = workbook({"Oil & gas": rows, "Empty": [], "Keys": [["Shed"], ["Blue pot"]]}, change)
    assert places(read_bytes(book, "a.xlsx")) == [
        (
            "sheet Oil & gas",
            "House costs\n\n"
            "Item: Oil | Paid: 2024-03-04 | Tax: 15.5% | Cost: 1,234.50 €\n"
            "Item: Oil | Paid: (empty) | Tax: 0 | Cost: (empty)\n"
            "Item: Gas | Paid: 1 | Tax: 2 | Cost: 10^4",
        ),
        ("sheet Keys", "Shed\nBlue pot"),
    ]


def test_a_formula_without_a_saved_result_is_reported():
    document = read_bytes(workbook({"S": [["a", "b"], [1, "=A2*2"]]}), "a.xlsx")
    assert document.unread == ("No result is saved for 1 formula. Open it and save it.",)


def test_an_opendocument_sheet_is_read():
    cell = "<table:table-cell {}><text:p>{}</text:p></table:table-cell>"
    rows = [
        cell.format("", "Item") + cell.format("", "Old") + cell.format("", "New"),
        cell.format("", "Oil")
        + cell.format('table:style-name="struck"', 150)
        + cell.format("", 135),
    ]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    sheet = open_document("spreadsheet", f'<table:table table:name="Costs">{body}</table:table>')
    assert places(read_bytes(sheet, "a.ods")) == [
        ("sheet Costs", "Item: Oil | Old: (empty) | New: 135")
    ]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("Flat;Rent, monthly\nA;900,5\nB;901,5", "Flat: B | Rent, monthly: 901,5"),
        ('sep=|\na|b\n"1|2"|"x\ny"', "a: 1|2 | b: x y"),
        ("Bank\nAccount:,12\n\nDay,To,Sum,Note\n2024-01-02,Jo,5,", "To: Jo | Sum: 5"),
        ("Item,Cost\nOil,4\n\nGas,5\nItem,Cost\nCoal,6", "Item: Gas | Cost: 5\nItem: Coal"),
        ("Item,Cost\nOil,4\n\nRooms\nRoom,Size\nHall,9", "Rooms\n\nRoom: Hall | Size: 9"),
        ("Name,Town\nJo,Leeds\n\nAl,York\nBo,Hull", "Name: Al | Town: York"),
        ("Item,Cost,Mass\n,$,kg\nOil,4,5", "Item: Oil | Cost $: 4 | Mass kg: 5"),
        ("Line,2023,,2024,\n,Adult,Child,Adult,Child\nHill,1,2,3,4", "2024 Child: 4"),
        (",Jan,Feb\nOil,4,5", "Oil | Jan: 4 | Feb: 5"),
        ("Jo,2019,5\nAl,2020,6", "Jo | 2019 | 5\nAl | 2020 | 6"),
        ("a,b\n1,2,3\n4,5", "a: 1 | b: 2 | 3"),
    ],
)
def test_the_table_is_found_in_separated_values(source, text):
    assert text in read_bytes(source.encode(), "a.csv").text


def test_excels_unicode_text_is_a_table():
    source = "Year\tParts\tLabour\r\n2024\t\t135\r\n".encode("utf-16")
    assert read_bytes(source, "a.txt").text == "Year: 2024 | Parts: (empty) | Labour: 135"


@pytest.mark.parametrize(
    ("line", "cell"),
    [('"Oil,4', '"Oil'), ('"Oil" and gas,4', '"Oil" and gas'), ('"3\\" pipe",4', '3" pipe')],
)
def test_an_odd_quotation_mark_swallows_no_row(line, cell):
    document = read_bytes(f'a,b\n{line}\n"Gas, dry",5\n'.encode(), "a.csv")
    assert (document.tables[0].rows, document.unread) == (((cell, "4"), ("Gas, dry", "5")), ())


def test_a_line_whose_cells_an_odd_quotation_mark_shifts_is_named():
    document = read_bytes(b'a,b\nGas,5\n"Oil, thin,4\nCoal,6', "a.csv")
    assert document.unread == ("A quotation mark is unmatched, so cells may be mixed in line 3.",)


def test_a_mail_is_read_with_its_date_and_its_attachments():
    message = mail(
        "Offer", "See these.", {"offer.pdf": pdf([], ["Oil is 4."]), "a.csv": b"a,b\n1,2"}
    )
    message.add_attachment(mail("Earlier", "It was 3."), filename="old.eml")
    document = read_bytes(bytes(message), "a.eml")
    assert (document.title, document.date) == ("Offer", "2025-03-04")
    sender = "From: jo@example.org | Date: 2025-03-04"
    assert places(document) == [
        ("", f"{sender}\n\nSee these."),
        ("attachment offer.pdf, page 2", "Oil is 4."),
        ("attachment a.csv", "a: 1 | b: 2"),
        ("attachment old.eml", f"{sender}\n\nIt was 3."),
    ]


def test_an_archive_is_refused_by_what_it_would_unpack_to(monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1_000_000)
    with pytest.raises(MootError, match="unpacks to more than 1 MB"):
        read_bytes(zipped({"word/document.xml": " " * 2_000_000}), "a.docx")
