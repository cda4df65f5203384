"""PDFs through liteparse, with OCR for their pictures."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium
from liteparse import LiteParse, ParseError
from liteparse.types import ParsedPage

from moot.errors import MootError
from moot.grounding.documents.converters.ocr import Scanner
from moot.grounding.documents.converters.page_blocks import Block, html_of, laid_out
from moot.grounding.documents.converters.pdf_blocks import blocks_of
from moot.grounding.documents.converters.pdf_marks import with_marks
from moot.grounding.documents.converters.pdf_pages import (
    continue_tables,
    finish_sentences,
    without_running_lines,
)
from moot.grounding.documents.converters.pdf_scans import PdfScans, Scanned
from moot.grounding.documents.converters.pdf_words import is_slanted, turn_of, words_of
from moot.grounding.documents.converters.process import BY_OCR, Converted, Part, serve
from moot.grounding.documents.converters.symbols import UNKNOWN
from moot.grounding.documents.limits import GIVE_A_PART, MAX_PAGES
from moot.grounding.documents.wrapped_urls import restored

_DAMAGED = "The PDF is damaged or incomplete."
_NO_TITLE = re.compile(r"untitled|\(anonymous\)|.*\.(?:docx?|dvi|pdf|tex|indd)", re.IGNORECASE)
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_FORMULA_FONT = re.compile(r"CMEX|CMMI|Math|MT-?Extra|MTMI|txmi|pxmi")
_PAGES_AT_A_TIME = 200
_BETWEEN_BLOCKS = "<hr>"


def convert(data: bytes, ocr: dict[str, Any]) -> Converted:
    pdf, scanner = _opened(data), Scanner(**ocr)
    scans = PdfScans(scanner)
    pages: list[list[Block]] = []
    scanned: list[Scanned] = []
    for page, turn, aside in _upright_pages(data, len(pdf)):
        scanned.append(scan := scans.read(pdf[page.page_num - 1], page, turn))
        pages.append(scan.page or blocks_of(page) + aside)
        for reason in _doubts(page, is_rendered=bool(scan.page)):
            scanner.miss(reason, "page", page.page_num)
    pages = without_running_lines(pages)
    continue_tables(pages)
    for number, scan in enumerate(scanned):
        if not scan.page:
            _mark(pages[number], pdf[number])
    finish_sentences(pages, [scan.place for scan in scanned])
    parts = []
    for number, (blocks, scan) in enumerate(zip(pages, scanned, strict=True), 1):
        html = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), html_of(blocks))
        parts.append(Part(scan.place, html))
        if UNKNOWN in html:
            scanner.miss(f"Symbols that moot does not know read {UNKNOWN} on {{}}.", "page", number)
        if scan.pictures:
            parts.append(Part(f"picture, {BY_OCR}", html_of(scan.pictures), opens_page=False))
    title = pdf.get_metadata_value("Title").strip()
    return Converted(
        parts,
        title="" if _NO_TITLE.fullmatch(title) else title,
        date=(pdf.get_metadata_value("ModDate") or pdf.get_metadata_value("CreationDate"))[2:10],
        has_pages=True,
        unread=[*scanner.unread(), *_left_out(pdf)],
        unfinished=scanner.unfinished,
    )


def _upright_pages(data: bytes, count: int) -> Iterator[tuple[ParsedPage, int, list[Block]]]:
    """Each page turned so that most of it stands upright, the turn, and what stands otherwise."""
    for start in range(1, count + 1, _PAGES_AT_A_TIME):
        pages = _parse(
            data, dict.fromkeys(range(start, min(start + _PAGES_AT_A_TIME, count + 1)), 0)
        )
        letters: dict[int, Counter[int]] = {number: Counter() for number in pages}
        for number, page in pages.items():
            for item in page.text_items:
                letters[number][turn_of(item)] += len(item.text.strip()) * (not is_slanted(item))
        views = [pages] + [
            _parse(data, {number: turn for number in pages if letters[number][turn]})
            for turn in (1, 2, 3)
        ]
        for number in pages:
            main, *others = [turn for turn, _ in letters[number].most_common()] or [0]
            aside = [views[turn][number] for turn in others if number in views[turn]]
            blocks = [block for view in aside for block in laid_out(words_of(view), 0, 0)]
            yield views[main].get(number, pages[number]), main, blocks


def _doubts(page: ParsedPage, is_rendered: bool) -> Iterator[str]:
    if not is_rendered and any(note.subtype in ("ink", "stamp") for note in page.annotations or ()):
        yield "What was drawn or stamped onto {} is not read."
    if sum(bool(_FORMULA_FONT.search(item.font_name or "")) for item in page.text_items) > 2:
        yield "Formulas on {} may have lost their shape."


def _left_out(pdf: pypdfium2.PdfDocument) -> Iterator[str]:
    if pdf.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
        yield "It is an XFA form, whose fields are not read. Print it to PDF."
    if names := [pdf.get_attachment(n).get_name() for n in range(min(pdf.count_attachments(), 5))]:
        yield f"The files attached to it are not read ({', '.join(names)})."


def _mark(blocks: Sequence[Block], page: pypdfium2.PdfPage) -> None:
    html = _BETWEEN_BLOCKS.join(block.content() for block in blocks)
    if "://" in html:
        # PDFium has one character for a hyphen that ends a line.
        lines = page.get_textpage().get_text_range().replace("\ufffe", "-\n")
        html = restored(html, re.sub(" *\r\n *", "\n", lines))
    for block, marked in zip(blocks, with_marks(html, page).split(_BETWEEN_BLOCKS), strict=False):
        block.html = marked


def _opened(data: bytes) -> pypdfium2.PdfDocument:
    try:
        pdf = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise MootError("The PDF needs a password. Save a copy without one.") from error
        raise MootError(_DAMAGED) from error
    if len(pdf) > MAX_PAGES:
        raise MootError(f"It has more than {MAX_PAGES} pages; {GIVE_A_PART}")
    return pdf


def _parse(data: bytes, turns: Mapping[int, int]) -> dict[int, ParsedPage]:
    """The pages of these numbers, each turned back by so many quarters."""
    if not turns:
        return {}
    # Its own OCR would download Tesseract's data from GitHub.
    parser = LiteParse(
        ocr_enabled=False,
        max_pages=MAX_PAGES,
        target_pages=",".join(map(str, turns)),
        page_orientation_corrections=[(page, turn * 90) for page, turn in turns.items() if turn],
        output_format="markdown",
        image_mode="off",
        extract_blocks=True,
        extract_annotations=True,
        extract_form_fields=True,
        extract_vector_graphics=True,
        emit_word_boxes=True,
        include_complexity=True,
        keep_headers_footers=True,
        preserve_very_small_text=True,
        quiet=True,
    )
    try:
        return {page.page_num: page for page in parser.parse(data).pages}
    except ParseError as error:
        raise MootError(_DAMAGED) from error


if __name__ == "__main__":
    serve(convert)
