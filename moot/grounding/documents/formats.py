"""Choosing the reader for a document."""

import re
from functools import partial
from typing import NamedTuple

import anydoc

from moot.errors import MootError
from moot.grounding.documents import separated_values
from moot.grounding.documents.builder import TextBuilder
from moot.grounding.documents.converters import pandoc
from moot.grounding.documents.converters.archive import opened
from moot.grounding.documents.converters.process import BY_OCR, Converted, run
from moot.grounding.documents.document import Document, first_date, name_of
from moot.grounding.documents.html_page import read_html, write_html
from moot.grounding.documents.limits import (
    MAX_MARKUP_BYTES,
    MAX_PICTURES,
    MAX_SCANNED_PAGES,
    MAX_SCANNED_WEB_PAGES,
    MAX_WEB_PICTURES,
    too_large,
)
from moot.grounding.documents.mail import MAILBOX, read_mail, read_mailbox
from moot.grounding.documents.markdown_note import read_markdown
from moot.grounding.documents.sheets import write_sheet
from moot.grounding.documents.suffixes import CODE, HTML, MARKDOWN, PANDOC, VALUES
from moot.grounding.documents.wrapped_text import write_plain_text
from moot.paths import Places
from moot.text.decoding import decode
from moot.text.urls import is_url
from moot.text.words import shorten

_PDF_HEADER = re.compile(rb"%PDF-\d\.\d\s+(?:%|\d+\s+\d+\s+obj)|\A\s*%PDF-")
_PICTURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|RIFF....WEBP|GIF8[79]a|BM....\0{4}|....ftyp(?:hei|mif1)",
    re.DOTALL,
)
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_OFFICE_START = (b"PK\x03\x04", _COMPOUND_FILE, b"{\\rtf")
_CHARSET = re.compile(r"""(?:charset|<\?xml[^>]*encoding)\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--[^>]*>\s*)*<(?:!doctype\s+html|html|head|body)\b", re.IGNORECASE
)
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n[\w-]+:")


class Instalment(NamedTuple):
    """A share of a note's OCR. The document is `unfinished` if more is left."""

    pictures: int
    """How many it may read that were never read before."""
    is_urgent: bool = False
    """If not, it yields to other programs."""


def convert(
    data: bytes, locator: str, content_type: str = "", ocr: Instalment | None = None
) -> Document:
    """The document, which may have no title and no text. MootError gives the bare cause."""
    suffix, kind = name_of(locator).suffix.lower(), content_type.lower()
    attached = partial(convert, ocr=ocr)
    if MAILBOX.match(data) and suffix != ".eml":
        document = read_mailbox(data, locator, attached)
    elif suffix == ".mbox" and data.strip():
        raise MootError("It does not open with the From line of a mailbox.")
    elif data.startswith(_COMPOUND_FILE) and _is_outlook_mail(data):
        document = read_mail(run("outlook", data).parts[0].html.encode(), locator, attached)
    elif (suffix == ".eml" and "html" not in kind) or kind.startswith("message/rfc822"):
        document = read_mail(data, locator, attached)
    elif _PICTURE.match(data):
        document = _assembled(run("picture", data, ocr=_scanner(locator, ocr)), locator)
    elif _PDF_HEADER.search(data[:1024]):
        document = _assembled(run("pdf", data, ocr=_scanner(locator, ocr)), locator)
    elif _is_epub(data):
        document = _assembled(pandoc.convert(data, "epub"), locator)
    elif data.startswith(_OFFICE_START):
        document = _assembled(run("office", data, ocr=_scanner(locator, ocr)), locator)
    else:
        document = _read_text(data, locator, suffix, kind)
    # A diary's page is about the day in its name, whenever it was last saved.
    named = None if is_url(locator) else first_date([name_of(locator).stem])
    return document.but(date=named or document.date)


def _is_outlook_mail(data: bytes) -> bool:
    """An office file may have a mail embedded in it, so its own parts are looked for too."""
    return "__substg1.0_".encode("utf-16-le") in data and not anydoc.format_from_bytes(data)


def _is_epub(data: bytes) -> bool:
    if not data.startswith(b"PK"):
        return False
    with opened(data) as archive:
        return "META-INF/container.xml" in archive.namelist()


def _scanner(locator: str, ocr: Instalment | None) -> dict[str, object]:
    """The arguments of a converter's `Scanner`."""
    pages = MAX_SCANNED_WEB_PAGES if is_url(locator) else MAX_SCANNED_PAGES
    pictures = MAX_WEB_PICTURES if is_url(locator) else MAX_PICTURES
    return {
        "cache": str(Places.from_environment().scanned_pages),
        "pages": pages,
        "pictures": pages if ocr else pictures,
        "new": ocr.pictures if ocr else pages + pictures,
        "is_urgent": not ocr or ocr.is_urgent,
    }


def _read_text(data: bytes, locator: str, suffix: str, kind: str) -> Document:
    if len(data) > MAX_MARKUP_BYTES:
        raise MootError(too_large(MAX_MARKUP_BYTES))
    head = data[:2048].decode("latin-1")
    declared = _CHARSET.search(kind) or (head.lstrip()[:1] == "<" and _CHARSET.search(head))
    # A form feed would count as a page of a PDF.
    source = decode(data, declared[1] if declared else None).replace("\f", "\n")
    if _HTML_START.match(source) or "html" in kind or suffix in HTML:
        return read_html(source, locator)
    if suffix in PANDOC:
        return _assembled(pandoc.convert(source.encode(), PANDOC[suffix]), locator)
    if suffix in VALUES or "/csv" in kind or "tab-separated" in kind or _is_tabbed(source, suffix):
        return _assembled(separated_values.convert(source), locator)
    builder = TextBuilder()
    if suffix in CODE:
        builder.code(source, suffix[1:])
    elif "markdown" in kind or suffix in MARKDOWN or _FRONT_MATTER.match(source):
        return read_markdown(source, locator)
    else:
        write_plain_text(builder, source)
    return Document.built(builder, locator)


def _is_tabbed(source: str, suffix: str) -> bool:
    """Excel saves tab-separated values as `.txt`."""
    lines = [line for line in source[:20_000].split("\n")[:-1] if line]
    tabs = {line.count("\t") for line in lines}
    is_regular = len(lines) > 1 and len(tabs) == 1 and tabs != {0}
    return suffix == ".txt" and is_regular and not lines[1].startswith("\t")


def _assembled(converted: Converted, locator: str) -> Document:
    builder = TextBuilder()
    for number, part in enumerate(converted.parts):
        if converted.has_pages and number and part.opens_page:
            builder.end_page()
        if part.place:
            builder.place(part.place)
        builder.sheet, builder.by_ocr = part.sheet, BY_OCR in part.place
        write_html(builder, part.html, locator)
        write_sheet(builder, part.rows)
    # Only a form feed shows that a text has pages, so a single page ends with one.
    if converted.has_pages and sum(part.opens_page for part in converted.parts) == 1:
        builder.end_page()
    builder.unread += converted.unread
    return Document.built(
        builder,
        locator,
        shorten(converted.title, 150),
        date=first_date([converted.date]),
        unfinished=converted.unfinished,
    )
