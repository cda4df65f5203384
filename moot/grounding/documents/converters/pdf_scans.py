"""The pictures on a PDF's pages: scanned pages, and what was pasted beside real text."""

import ctypes
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium
from liteparse.types import ParsedPage

from moot.grounding.documents.converters.ocr import LONGEST_SIDE, Scanner, blocks_of_scan
from moot.grounding.documents.converters.page_blocks import Block
from moot.grounding.documents.converters.pdf_words import box_of
from moot.grounding.documents.converters.process import BY_OCR

if TYPE_CHECKING:
    from PIL.Image import Image

# A scanner's stamp or a court's header is real text on a page that is a picture.
_LONGEST_STAMP = 400
_PIXELS_A_POINT = 3
# Shares of the page. A smaller picture is an icon or a logo.
_SMALLEST_PICTURE, _SMALLEST_SCAN = 0.01, 0.6


class Scanned(NamedTuple):
    place: str = ""
    """Of the page's own text, if that comes from OCR."""
    page: list[Block] | None = None
    """What to read instead of the page's own text."""
    pictures: Sequence[Block] = ()


class PdfScans:
    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._seen: set[int] = set()

    def read(self, page: pypdfium2.PdfPage, parsed: ParsedPage, turn: int) -> Scanned:
        """`turn` is how many quarters `parsed` was turned back by."""
        signs, number = parsed.complexity, parsed.page_num
        assert signs is not None
        pictures = list(_pictures(page))
        covered = sum(share for share, _ in pictures)
        if signs.text_length and covered >= _SMALLEST_PICTURE and _has_hidden_text(page, covered):
            return Scanned(f"{BY_OCR} when it was scanned")
        is_drawn = signs.is_garbled or "vector-text" in signs.reasons
        looks_scanned = is_drawn or covered > (_SMALLEST_SCAN if signs.text_length else 0)
        is_scan = looks_scanned and signs.text_length < _LONGEST_STAMP
        if signs.is_garbled and not is_scan:
            self._scanner.miss("A font on {} does not say which letters it shows.", "page", number)
        # A background or a letterhead is read once.
        new = {key for share, key in pictures if share >= _SMALLEST_PICTURE} - self._seen
        self._seen |= new
        is_decorated = pictures and not new and signs.text_length and not is_drawn
        if is_decorated or not (is_scan or new):
            return Scanned()
        render = partial(_rendered, page, None if is_scan else parsed, turn)
        noun = "page" if is_scan else "the pictures on page"
        if (lines := self._scanner.read(render, noun, number, is_scan)) is None:
            return Scanned()
        real = "".join(parsed.text.split())
        more = [line for line in lines if "".join(line.text.split()) not in real]
        if is_scan and sum(len(line.text) for line in more) > signs.text_length:
            return Scanned(BY_OCR, blocks_of_scan(lines))
        if not real:
            self._scanner.miss("OCR found no text on {}.", "page", number)
        return Scanned(pictures=blocks_of_scan(more))


def _pictures(page: pypdfium2.PdfPage) -> Iterator[tuple[float, int]]:
    """Each one's share of the page, and what tells it from others."""
    width, height = page.get_size()
    for picture in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]):
        area, holder = 1.0, picture
        while holder is not None:
            a, b, c, d, _, _ = holder.get_matrix().get()
            area, holder = area * abs(a * d - b * c), holder.container
        yield area / max(width * height, 1), hash(bytes(picture.get_data()))


def _has_hidden_text(page: pypdfium2.PdfPage, covered: float) -> bool:
    """Scanning programs set their text invisibly, or lay the picture over it."""
    objects = list(page.get_objects([pdfium.FPDF_PAGEOBJ_TEXT, pdfium.FPDF_PAGEOBJ_IMAGE]))
    texts = [part for part in objects if part.type == pdfium.FPDF_PAGEOBJ_TEXT]
    invisible = sum(
        pdfium.FPDFTextObj_GetTextRenderMode(text) == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE
        or _is_clear(text)
        for text in texts
    )
    is_under = covered > 0.9 and objects[: len(texts)] == texts
    return invisible * 5 > len(texts) or (
        is_under and not pdfium.FPDFPageObj_HasTransparency(objects[-1])
    )


def _is_clear(text: pypdfium2.PdfObject) -> bool:
    *colour, opacity = (ctypes.c_uint(255) for _ in range(4))
    pdfium.FPDFPageObj_GetFillColor(text, *colour, opacity)
    return opacity.value == 0


def _rendered(page: pypdfium2.PdfPage, without: ParsedPage | None, turn: int) -> "Image":
    """Real text can be painted out, which saves OCR from reading it again."""
    scale = min(_PIXELS_A_POINT, LONGEST_SIDE / max(page.get_size()))
    image: Image = page.render(scale, rotation=-turn % 4 * 90).to_pil().convert("RGB")
    for box in map(box_of, without.text_items if without else ()):
        corners = (box.left - 1, box.top, box.right + 1, box.bottom + 1)
        left, top, right, bottom = (round(edge * scale) for edge in corners)
        image.paste("white", (left, top, right, bottom))
    return image
