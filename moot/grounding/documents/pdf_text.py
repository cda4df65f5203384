"""The text of a PDF, page by page."""

import re
import unicodedata
from collections import Counter

from moot.errors import MootError
from moot.grounding.documents.pdf_process import extract
from moot.grounding.documents.wrapped_text import unwrap
from moot.text.words import shorten

_BREAK_IN_WORD = re.compile("[\x02\ufffe\u00ad](?:\r?\n)?")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_NO_TITLE = re.compile(r"untitled|\(anonymous\)|.*\.(?:docx?|dvi|pdf|tex|indd)", re.IGNORECASE)


def read_pdf(data: bytes) -> tuple[str, str]:
    """The title and the text. Every page counts, also an empty one: "\\f" stands between them."""
    title, raw_pages = extract(data)
    pages = _without_running_lines([_lines_of(page) for page in raw_pages])
    first_line = next((page[0] for page in pages if page), None)
    if first_line is None:
        raise MootError("The PDF holds no text. If it is a scan, run it through OCR first.")
    if not title.strip() or _NO_TITLE.fullmatch(title):
        title = ""
    text = "\f".join(unwrap("\n".join(page)) for page in pages)
    # Only a form feed shows that a text has pages, so a single page ends with one.
    return shorten(title, 150), text if len(pages) > 1 else f"{text}\f"


def _lines_of(page: str) -> list[str]:
    page = _CONTROL.sub("", _BREAK_IN_WORD.sub("", page))
    page = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), page)
    return [line.strip() for line in page.split("\n") if line.strip()]


def _without_running_lines(pages: list[list[str]]) -> list[list[str]]:
    """Drop page numbers and running heads: the same line at the edge of most pages."""

    def shapes(line: str, page: int) -> set[tuple[str, int | None]]:
        # A number may differ from page to page only by counting along with the pages.
        numbers = re.findall(r"\d{1,5}", line)
        return {(line, None), *((line.replace(n, "", 1), int(n) - page) for n in numbers)}

    full = {index: page for index, page in enumerate(pages) if len(page) > 4}
    seen = Counter(
        shape
        for index, page in full.items()
        for shape in shapes(page[0], index) | shapes(page[-1], index)
    )
    running = {shape for shape, count in seen.items() if count >= max(3, len(full) * 0.4)}
    trimmed = list(pages)
    for index, page in full.items():
        head, foot = (bool(shapes(page[edge], index) & running) for edge in (0, -1))
        trimmed[index] = page[head : len(page) - foot]
    return trimmed
