"""Choosing the reader for a document."""

import re
from functools import partial

from moot.errors import MootError
from moot.grounding.documents.builder import TextBuilder
from moot.grounding.documents.converters import pandoc
from moot.grounding.documents.converters.archive import opened
from moot.grounding.documents.converters.process import Converted, Part, run
from moot.grounding.documents.document import Document, first_date, name_of
from moot.grounding.documents.html_page import read_html, write_html
from moot.grounding.documents.limits import (
    MAX_MARKUP_BYTES,
    MAX_SCANNED_PAGES,
    MAX_SCANNED_WEB_PAGES,
    SCANNED_PAGES_AT_A_TIME,
    too_large,
)
from moot.grounding.documents.mail import read_mail
from moot.grounding.documents.markdown_note import read_markdown
from moot.grounding.documents.sheets import separated_values, write_sheet
from moot.grounding.documents.suffixes import CODE, HTML, MARKDOWN, PANDOC, VALUES
from moot.grounding.documents.wrapped_text import write_plain_text
from moot.paths import Places
from moot.text.decoding import decode
from moot.text.urls import is_url
from moot.text.words import shorten

_PDF_HEADER = re.compile(rb"%PDF-\d\.\d\s+(?:%|\d+\s+\d+\s+obj)|\A\s*%PDF-")
_PICTURE = re.compile(rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|RIFF....WEBP", re.DOTALL)
_OFFICE_START = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")
_CHARSET = re.compile(r"""(?:charset|<\?xml[^>]*encoding)\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--[^>]*>\s*)*<(?:!doctype\s+html|html|head|body)\b", re.IGNORECASE
)
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n[\w-]+:")


def convert(
    data: bytes, locator: str, content_type: str = "", in_instalments: bool = False
) -> Document:
    """The document, which may have no title and no text. MootError gives the bare cause.

    With `in_instalments`, a long scan comes back `unfinished`, and each call reads more of it.
    """
    suffix, kind = name_of(locator).suffix.lower(), content_type.lower()
    if (suffix == ".eml" and "html" not in kind) or kind.startswith("message/rfc822"):
        document = read_mail(data, locator, partial(convert, in_instalments=in_instalments))
    elif _PICTURE.match(data) or _PDF_HEADER.search(data[:1024]):
        document = _assembled(_read_pages(data, locator, in_instalments), locator)
    elif data.startswith(_OFFICE_START):
        converted = pandoc.convert(data, "epub") if _is_epub(data) else run("office", data)
        document = _assembled(converted, locator)
    else:
        document = _read_text(data, locator, suffix, kind)
    # A diary's page is about the day in its name, whenever it was last saved.
    named = None if is_url(locator) else first_date([name_of(locator).stem])
    return document.but(date=named or document.date)


def _is_epub(data: bytes) -> bool:
    if not data.startswith(b"PK"):
        return False
    with opened(data) as archive:
        return "META-INF/container.xml" in archive.namelist()


def _read_pages(data: bytes, locator: str, in_instalments: bool) -> Converted:
    most = MAX_SCANNED_WEB_PAGES if is_url(locator) else MAX_SCANNED_PAGES
    return run(
        "pdf",
        data,
        is_picture=bool(_PICTURE.match(data)),
        cache=str(Places.from_environment().scanned_pages),
        most_scanned=most,
        most_new=SCANNED_PAGES_AT_A_TIME if in_instalments else most,
    )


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
        return _assembled(Converted([Part(rows=separated_values(source))]), locator)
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
        if converted.has_pages and number:
            builder.end_page()
        if part.place:
            builder.place(part.place)
        builder.sheet = part.sheet
        write_html(builder, part.html, locator)
        write_sheet(builder, part.rows)
    # Only a form feed shows that a text has pages, so a single page ends with one.
    if converted.has_pages and len(converted.parts) == 1:
        builder.end_page()
    builder.unread += converted.unread
    return Document.built(
        builder,
        locator,
        shorten(converted.title, 150),
        date=first_date([converted.date]),
        unfinished=converted.unfinished,
    )
