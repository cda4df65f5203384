"""Photos and scans among the notes, and a change of reader."""

import math
import threading
from io import BytesIO

import pypdfium2
import pytest

from moot.grounding.documents.document import Document
from moot.grounding.notes import indexing, note
from tests.support.pdf import pdf


@pytest.fixture
def slow_ocr(monkeypatch):
    """OCR that takes a picture's bytes for its text, once the event is set."""
    begun, may_end = threading.Event(), threading.Event()

    def convert(data, locator, ocr):
        if locator.endswith(".jpg"):
            begun.set()
            assert may_end.wait(60)
        return Document(locator=locator, title="", text=data.decode())

    monkeypatch.setattr(note, "convert", convert)
    yield begun, may_end
    may_end.set()


@pytest.mark.slow
def test_a_photo_of_a_receipt_is_found_and_marked(vault, tmp_path, monkeypatch):
    monkeypatch.setenv("MOOT_CACHE", str(tmp_path / "cache"))
    page = pypdfium2.PdfDocument(pdf(["The kettle cost 34 euros.", "Thank you for calling."]))[0]
    page.render(2).to_pil().rotate(90, expand=True).save(photo := BytesIO(), "JPEG")
    vault.write("IMG_1.JPG", photo.getvalue())
    [hit] = vault.search("kettle")
    assert hit.excerpt.text.startswith("The kettle cost 34 euros.")
    assert hit.excerpt.place == "read by OCR"


def test_many_photos_hold_up_no_search_and_show_their_progress(vault, slow_ocr):
    for number in range(12):
        vault.write(f"{number}.jpg", f"Receipt {number}.")
    vault.write("a.md", "A receipt is kept.")
    [warning] = vault.index.refresh([vault.folder])
    assert "OCR has yet to read all or part of 12 files" in warning
    assert [hit.path for hit in vault.index.search("receipt", [vault.folder], 20)] == ["a.md"]
    assert len(vault.index.unread([vault.folder])) == 12

    shown = []

    def show(*counts):
        shown.append(counts)
        slow_ocr[1].set()

    assert vault.index.refresh([vault.folder], None, show, math.inf) == []
    assert (shown[0], shown[-1]) == ((0, 12), (12, 12))
    assert len(vault.paths("receipt")) == 13


def test_a_photo_that_is_deleted_while_it_is_read_stays_out(vault, slow_ocr):
    begun, may_end = slow_ocr
    photos = [vault.write(f"{number:02}.jpg", "Receipt.") for number in range(12)]
    vault.index.refresh([vault.folder])
    assert begun.wait(60)
    photos[0].unlink()
    vault.index.refresh([vault.folder], None, lambda *_: may_end.set(), math.inf)
    assert len(vault.index.search("receipt", [vault.folder], 20)) == 11


def test_a_change_of_reader_reindexes_only_its_kind(vault, monkeypatch):
    vault.write("a.md", "Otters.")
    vault.write("b.csv", "a,b\n1,2")
    vault.refresh()
    real, shown = indexing.reader_of, []
    monkeypatch.setattr(indexing, "reader_of", lambda s: "new" if s == ".csv" else real(s))
    vault.refresh(lambda done, total: shown.append(total))
    assert set(shown) == {1}
