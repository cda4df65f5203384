"""Choosing the reader for a document."""

import re

from moot.errors import MootError
from moot.grounding.documents.document import Document, first_date, is_web_address, name_of
from moot.grounding.documents.html_page import read_html
from moot.grounding.documents.limits import MAX_MARKUP_BYTES, too_large
from moot.grounding.documents.markdown_note import read_markdown
from moot.grounding.documents.pdf_text import read_pdf
from moot.grounding.documents.wrapped_text import unwrap
from moot.text.decoding import decode

_PDF_HEADER = re.compile(rb"%PDF-\d\.\d\s+(?:%|\d+\s+\d+\s+obj)|\A\s*%PDF-")
_CHARSET = re.compile(r"""(?:charset|<\?xml[^>]*encoding)\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--[^>]*>\s*)*<(?:!doctype\s+html|html|head|body)\b", re.IGNORECASE
)
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n[\w-]+:")
_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mdx")
NOTE_SUFFIXES = (*MARKDOWN_SUFFIXES, *_HTML_SUFFIXES, ".txt", ".pdf")
PROSE_SUFFIXES = (*MARKDOWN_SUFFIXES, ".txt")


def convert(data: bytes, locator: str, content_type: str = "") -> Document:
    """The document, which may have no title and no text. MootError gives the bare cause."""
    if _PDF_HEADER.search(data[:1024]):
        title, text = read_pdf(data)
        document = Document(locator=locator, title=title, text=text)
    else:
        document = _read_text(data, locator, content_type.lower())
    named = None if is_web_address(locator) else first_date([name_of(locator).stem])
    return document.but(date=document.date or named)


def _read_text(data: bytes, locator: str, content_type: str) -> Document:
    if len(data) > MAX_MARKUP_BYTES:
        raise MootError(too_large(MAX_MARKUP_BYTES))
    head = data[:2048].decode("latin-1")
    declared = _CHARSET.search(content_type) or (head.lstrip()[:1] == "<" and _CHARSET.search(head))
    # A form feed would count as a page of a PDF.
    source = decode(data, declared[1] if declared else None).replace("\f", "\n")
    suffix = name_of(locator).suffix.lower()
    if _HTML_START.match(source) or "html" in content_type or suffix in _HTML_SUFFIXES:
        return read_html(source, locator)
    if "markdown" in content_type or suffix in MARKDOWN_SUFFIXES or _FRONT_MATTER.match(source):
        return read_markdown(source, locator)
    return Document(locator=locator, title="", text=unwrap(source))
