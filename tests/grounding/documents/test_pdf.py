import json
from io import BytesIO

import pypdfium2
import pytest

from moot.errors import MootError
from moot.grounding.documents import formats
from moot.grounding.documents.limits import MAX_PAGES
from moot.grounding.documents.reading import read_bytes
from tests.support.documents import CASES
from tests.support.pdf import drawn_pdf, pdf, swelling_pdf


@pytest.fixture
def scanned_pages(tmp_path, monkeypatch):
    monkeypatch.setenv("MOOT_CACHE", str(tmp_path))
    return tmp_path / "scanned-pages"


def pictures(data, kind):
    first, *more = (page.render(2).to_pil() for page in pypdfium2.PdfDocument(data))
    first.save(file := BytesIO(), kind, save_all=bool(more), append_images=more)
    return file.getvalue()


def grid(*rows):
    return "".join(
        f"BT /F 10 Tf {50 + 100 * column} {700 - 16 * line} Td ({text})Tj ET "
        for line, row in enumerate(rows)
        for column, text in enumerate(row)
    )


def test_a_pdf_is_known_by_its_content_and_every_page_counts():
    wrapped = ["The survey of the northern estuary counted forty", "otters in the spring."]
    document = read_bytes(pdf(["Otters"], [], wrapped), "report.html", "text/html")
    assert document.text.split("\f") == ["Otters", "", " ".join(wrapped)]


def test_a_pdf_of_one_page_shows_that_it_has_pages():
    assert read_bytes(pdf(["Otters swim."]), "a.pdf").text == "Otters swim.\f"


def test_page_numbers_are_dropped_and_a_running_head_is_kept_once():
    pages = [
        ["Annual report", "", "", f"{w} swim.", "", "", f"Page {n} of 4"]
        for n, w in enumerate(("Otters", "Eels", "Ducks", "Seals"), 1)
    ]
    first, *more = read_bytes(pdf(*pages), "a.pdf").text.split("\f")
    assert (first, more) == ("Annual report\n\nOtters swim.", [page[3] for page in pages[1:]])


def test_exponents_are_marked_and_struck_text_goes_but_underlined_text_stays():
    well = "BT /F 10 Tf 50 700 Td (It holds 10)Tj /F 7 Tf 4 Ts (4)Tj /F 10 Tf 0 Ts ( litres.)Tj ET"
    cost = "BT /F 10 Tf 50 600 Td (It costs 150 135 euros.)Tj ET"
    strokes = "0.5 w 84 603 m 102 603 l S 50 698 m 100 698 l S"
    text = read_bytes(drawn_pdf(f"{well} {cost} {strokes}"), "a.pdf").text
    assert text == "It holds 10^4 litres.\n\nIt costs 135 euros.\f"


def test_a_table_keeps_its_column_names_on_the_next_page():
    first = grid(["Year", "Parts", "Labour"], [2020, 10, 11], [2021, 20, 21], [2022, 30, 31])
    second = grid([2023, 40, 41], [2024, 50, 51], [2025, 60, 61])
    pages = read_bytes(drawn_pdf(first, second), "a.pdf").text.split("\f")
    assert pages[1].startswith("Year: 2023 | Parts: 40 | Labour: 41\n")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: pdf(*[[]] * (MAX_PAGES + 1)), f"more than {MAX_PAGES} pages"),
        (lambda: swelling_pdf(3000), "unpacks to more than moot reads"),
    ],
)
def test_a_pdf_beyond_a_limit_is_refused(make, cause):
    with pytest.raises(MootError, match=cause):
        read_bytes(make(), "a.pdf")


@pytest.mark.slow
def test_a_picture_of_two_columns_is_read_column_by_column(scanned_pages):
    picture = pictures((CASES / "files" / "twocol-rowwise.pdf").read_bytes(), "PNG")
    [passage] = read_bytes(picture, "a.png").excerpts("s")
    assert "serviced every October by the heating firm." in passage.text
    assert (passage.page, passage.place) == (None, "read by OCR")


@pytest.mark.slow
def test_a_long_scan_is_read_in_instalments_and_each_page_once(scanned_pages):
    scan = pictures(pdf(["Otters swim."], ["Ducks paddle."]), "PDF")
    first = formats.convert(scan, "a.pdf", ocr=formats.Instalment(1, True))
    assert ("Otters swim." in first.text, first.unfinished) == (True, True)
    assert "page 2" in first.unread[0]
    [kept] = scanned_pages.iterdir()
    kept.write_text(json.dumps([["Remembered.", 100, 100, 300, 130]]))
    second = formats.convert(scan, "moved.pdf", ocr=formats.Instalment(1, True))
    assert [e.text for e in second.excerpts("s")] == ["Remembered.", "Ducks paddle."]
    assert (second.unread, second.unfinished) == ((), False)
