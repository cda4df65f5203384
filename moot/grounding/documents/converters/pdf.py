"""PDFs through liteparse, with OCR for the pages that are pictures."""

import os
import re
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import pypdfium2
from liteparse import LiteParse, ParseError
from liteparse.types import ParsedPage

from moot.errors import MootError
from moot.grounding.documents.converters.ocr import LONGEST_SIDE, ScannedPage
from moot.grounding.documents.converters.pdf_blocks import blocks_of, html_of
from moot.grounding.documents.converters.pdf_marks import with_marks
from moot.grounding.documents.converters.process import Converted, Part, renew_limits, serve
from moot.grounding.documents.limits import GIVE_A_PART, MAX_PAGES
from moot.grounding.documents.wrapped_urls import restored

BY_OCR = "read by OCR"

_DAMAGED = "The PDF is damaged or incomplete."
_NO_TITLE = re.compile(r"untitled|\(anonymous\)|.*\.(?:docx?|dvi|pdf|tex|indd)", re.IGNORECASE)
# A scanner's stamp or a court's header is real text on a page that is a picture.
_LONGEST_STAMP = 400
_PIXELS_A_POINT = 3


def convert(
    data: bytes, is_picture: bool, cache: str, most_scanned: int, most_new: int
) -> Converted:
    """Of the scanned pages `most_scanned` are read, and `most_new` of them for the first time."""
    data = _as_pdf(data) if is_picture else data
    pdf, parent = _opened(data), os.getppid()
    parsed = _parse(data)
    pages = [blocks_of(page) for page in parsed]
    scanned = [number for number, page in enumerate(parsed) if _is_picture(page)]
    by_ocr: set[int] = set()
    waiting: list[int] = []
    blank: list[int] = []
    for number in scanned[:most_scanned]:
        if os.getppid() != parent:
            raise MootError("Nobody waits for it any more.")
        renew_limits()
        scan = None if waiting else _scan(pdf[number], Path(cache))
        if scan is None or (most_new := most_new - (not scan.is_known())) < 0:
            waiting.append(number)
        elif _gains(parsed[number], sum(len(line.text) for line in scan.lines())):
            pages[number] = blocks_of(_parse(scan.as_pdf())[0])
            by_ocr.add(number)
        elif not parsed[number].text.strip():
            blank.append(number)
    parts = [
        Part(BY_OCR, html) if number in by_ocr else Part("", _finished(html, pdf[number]))
        for number, html in enumerate(html_of(pages))
    ]
    unread = {
        "OCR found no text on {}.": blank,
        "OCR has yet to read {}; each search reads more.": waiting,
        f"OCR stops after {most_scanned} pages, and did not read {{}}.": scanned[most_scanned:],
    }
    title = pdf.get_metadata_value("Title").strip()
    return Converted(
        parts,
        title="" if _NO_TITLE.fullmatch(title) else title,
        date=(pdf.get_metadata_value("ModDate") or pdf.get_metadata_value("CreationDate"))[2:10]
        * (not is_picture),
        has_pages=not is_picture or len(parts) > 1,
        unread=[reason.format(_named(numbers)) for reason, numbers in unread.items() if numbers],
        unfinished=bool(waiting),
    )


def _finished(html: str, page: pypdfium2.PdfPage) -> str:
    if "://" in html:
        # PDFium has one character for a hyphen that ends a line.
        lines = page.get_textpage().get_text_range().replace("\ufffe", "-\n")
        html = restored(html, re.sub(" *\r\n *", "\n", lines))
    return with_marks(html, page)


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


def _parse(data: bytes) -> list[ParsedPage]:
    # Its own OCR would download Tesseract's data from GitHub.
    parser = LiteParse(
        ocr_enabled=False,
        max_pages=MAX_PAGES,
        output_format="markdown",
        image_mode="off",
        extract_blocks=True,
        include_complexity=True,
        keep_headers_footers=True,
        preserve_very_small_text=True,
        quiet=True,
    )
    try:
        return list(parser.parse(data).pages)
    except ParseError as error:
        raise MootError(_DAMAGED) from error


def _is_picture(page: ParsedPage) -> bool:
    signs = page.complexity
    assert signs is not None
    has_picture = signs.full_page_image or signs.image_coverage > (0.3 if signs.text_length else 0)
    hides_text = has_picture or signs.is_garbled or "vector-text" in signs.reasons
    return hides_text and signs.text_length < _LONGEST_STAMP


def _gains(page: ParsedPage, recognised: int) -> bool:
    """Real text is better than OCR's reading of it, so OCR has to find more."""
    assert page.complexity is not None
    return recognised > page.complexity.text_length * 1.2


def _scan(page: pypdfium2.PdfPage, cache: Path) -> ScannedPage:
    scale = min(_PIXELS_A_POINT, LONGEST_SIDE / max(page.get_size()))
    return ScannedPage(page.render(scale).to_pil(), cache)


def _as_pdf(picture: bytes) -> bytes:
    from PIL import Image, ImageOps, ImageSequence

    try:
        frames = ImageSequence.Iterator(Image.open(BytesIO(picture)))
        first, *more = (ImageOps.exif_transpose(frame).convert("RGB") for frame in frames)
    except (OSError, Image.DecompressionBombError) as error:
        raise MootError("The picture is damaged or too large.") from error
    first.save(pdf := BytesIO(), "PDF", append_images=more, save_all=True, quality=95)
    return pdf.getvalue()


def _named(numbers: Sequence[int]) -> str:
    if len(numbers) > 5:
        return f"{len(numbers)} pages, from page {numbers[0] + 1} on"
    return f"page{'s' * (len(numbers) > 1)} {', '.join(str(number + 1) for number in numbers)}"


if __name__ == "__main__":
    serve(convert)
