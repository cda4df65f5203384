"""Exponents, symbols and struck text on a PDF's page, which liteparse reads as ordinary text.

PDFium tells where they are. They are found again in liteparse's output by their surroundings.
"""

import ctypes
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import closing
from html import escape
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from moot.grounding.documents.converters.symbols import PRIVATE, UNKNOWN, in_font

_CONTEXT = 12
_THICKEST_STROKE = 2.5
_MOST_STROKES = 2000
_NUMBER_AFTER_A_SIGN = re.compile(r"(?<=[\w)])(?=\s{0,2}([-−]?(\d)\d{0,3}))")
_GAP = r"(?:\s|<[^<>]*>)*+"


class _Stroke(NamedTuple):
    left: float
    right: float
    height: float


def with_marks(html: str, page: pypdfium2.PdfPage) -> str:
    with closing(page.get_textpage()) as letters:
        codes = (pdfium.FPDFText_GetUnicode(letters, n) for n in range(letters.count_chars()))
        text = "".join(chr(code) if code < 0x110000 else " " for code in codes)
        symbols = {ord(m[0]): _symbol(letters, m) for m in PRIVATE.finditer(text)}
        exponents = list(_exponents(text, letters))
        struck = list(_struck(letters, [*_drawn(page), *_annotated(page)][:_MOST_STROKES]))
    # Both marks are tags, so that neither hides the surroundings of the next.
    for tag, spans in (("sup", exponents), ("del", struck)):
        for start, end in spans:
            if found := _find(html, text, start, end):
                marked = re.sub(r"(<[^<>]*>)", rf"</{tag}>\1<{tag}>", found[1])
                html = f"{html[: found.start(1)]}<{tag}>{marked}</{tag}>{html[found.end(1) :]}"
    return html.translate(symbols)


def _symbol(letters: pypdfium2.PdfTextPage, code: re.Match[str]) -> str:
    """Word leaves a symbol's private code in the PDF."""
    name = ctypes.create_string_buffer(256)
    pdfium.FPDFText_GetFontInfo(letters, code.start(), name, len(name), None)
    font = re.search(r"(Symbol|Wingdings)\W?(\d)?", name.value.decode("latin-1"))
    return escape(in_font(code[0], " ".join(filter(None, font.groups()))) if font else UNKNOWN)


def _exponents(text: str, letters: pypdfium2.PdfTextPage) -> Iterator[tuple[int, int]]:
    """Digits that are smaller and higher than what stands before them."""
    for match in _NUMBER_AFTER_A_SIGN.finditer(text):
        # Digits are all as high, but a letter is measured by its font.
        is_letter = not text[match.start() - 1].isdigit()
        _, bottom, _, top = letters.get_charbox(match.start() - 1, loose=is_letter)
        _, low, _, high = letters.get_charbox(match.start(2), loose=is_letter)
        height = top - bottom
        if bottom + height * (0.2 if is_letter else 0.3) < low < top and high - low < height * 0.9:
            yield match.span(1)


def _struck(letters: pypdfium2.PdfTextPage, strokes: list[_Stroke]) -> Iterator[tuple[int, int]]:
    """Letters with a stroke through their middle that is no longer than they are."""
    count = letters.count_chars() if strokes else 0
    boxes = [letters.get_charbox(n, loose=True) for n in range(count)]
    middles = sorted(((box[1] + box[3]) / 2, n) for n, box in enumerate(boxes))
    for left, right, height in strokes:
        near = middles[
            bisect_left(middles, (height - 8, 0)) : bisect_right(middles, (height + 8, 0))
        ]
        crossed = sorted(
            n
            for middle, n in near
            if abs(middle - height) < (boxes[n][3] - boxes[n][1]) * 0.2
            and left <= (boxes[n][0] + boxes[n][2]) / 2 <= right
        )
        is_one_run = len(crossed) > 1 and crossed[-1] - crossed[0] < 2 * len(crossed)
        if is_one_run and boxes[crossed[-1]][2] - boxes[crossed[0]][0] > (right - left) * 0.85:
            yield crossed[0], crossed[-1] + 1


def _drawn(page: pypdfium2.PdfPage) -> Iterator[_Stroke]:
    for path in page.get_objects([pdfium.FPDF_PAGEOBJ_PATH], max_depth=1):
        left, bottom, right, top = path.get_bounds()
        if top - bottom <= _THICKEST_STROKE < right - left:
            # The bounds of a line reach beyond its ends by half their height.
            margin = (top - bottom) / 2
            yield _Stroke(left + margin, right - margin, (bottom + top) / 2)


def _annotated(page: pypdfium2.PdfPage) -> Iterator[_Stroke]:
    for number in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, number)
        if pdfium.FPDFAnnot_GetSubtype(annotation) == pdfium.FPDF_ANNOT_STRIKEOUT:
            for line in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
                box = pdfium.FS_QUADPOINTSF()
                pdfium.FPDFAnnot_GetAttachmentPoints(annotation, line, ctypes.byref(box))
                yield _Stroke(box.x1, box.x2, (box.y1 + box.y3) / 2)
        pdfium.FPDFPage_CloseAnnot(annotation)


def _find(html: str, text: str, start: int, end: int) -> re.Match[str] | None:
    """The one place that fits. One side may differ, where the next column was drawn next."""
    before, marked, after = (
        _GAP.join(re.escape(escape(letter, quote=False)) for letter in "".join(piece.split()))
        for piece in (
            text[max(0, start - _CONTEXT) : start],
            text[start:end],
            text[end:][:_CONTEXT],
        )
    )
    for left, right in ((before, after), (before, ""), ("", after)):
        found = list(re.finditer(f"{left}{_GAP}({marked}){_GAP}{right}", html)) if marked else []
        if len(found) == 1:
            return found[0]
    return None
