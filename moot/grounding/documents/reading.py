"""Turning a file or a download into clean text."""

import re
import stat
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from moot.errors import MootError
from moot.evidence.records import Excerpt
from moot.grounding.documents.html_text import read_html
from moot.grounding.documents.markdown_note import filed_on, without_rejected
from moot.grounding.documents.passages import cut
from moot.grounding.documents.pdf_text import read_pdf
from moot.grounding.documents.wrapped_text import unwrap
from moot.records import Record
from moot.text.decoding import decode
from moot.text.markdown import plain_text, split_front_matter
from moot.text.urls import find_urls

MAX_FILE_BYTES = 100_000_000
MAX_MARKUP_BYTES = 20_000_000

_PDF_HEADER = re.compile(rb"%PDF-\d\.\d\s+(?:%|\d+\s+\d+\s+obj)|\A\s*%PDF-")
_CHARSET = re.compile(r"""(?:charset|<\?xml[^>]*encoding)\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*|<!--[^>]*>\s*)*<(?:!doctype\s+html|html|head|body)\b", re.IGNORECASE
)
_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mdx")
_FRONT_MATTER_TITLE = re.compile(r"""^title:[ \t]*["']?(.+?)["']?[ \t]*$""", re.MULTILINE)
_MAX_LINKS = 1000


class Document(Record):
    locator: str
    title: str
    text: str
    """One paragraph, list item, table row or line of code per line; a blank line between blocks.

    Headings start with "# ", there is no inline markup, and "\\f" separates the pages of a PDF.
    """
    canonical: str | None = None
    """Where redirects or the page itself say that it lives."""
    service: str | None = None
    """The search service that supplied the text, if it was not read from `locator` itself."""
    panel_output_of: str | None = None
    """For a note that moot filed: its date."""
    date: str | None = None
    """When it says that it was written or last changed, as YYYY-MM-DD."""
    links: tuple[str, ...] = ()
    """The web addresses that the text links to."""

    def excerpts(self, source: str) -> list[Excerpt]:
        """Its passages in order, as stretches of `text`."""
        return cut(self.text, source)


def read_file(path: Path | str) -> Document:
    path = Path(path)
    try:
        status = path.stat()
        # Reading a pipe or a device would never end.
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder, not a file" if path.is_dir() else "not a regular file"
            raise MootError(f"Could not read {path}. It is {kind}.")
        if status.st_size > MAX_FILE_BYTES:
            raise MootError(f"Could not read {path}. {_too_large(MAX_FILE_BYTES)}")
        data = path.read_bytes()
    except OSError as error:
        raise MootError(f"Could not read {path}. {error.strerror}.") from error
    return read_bytes(data, str(path))


def read_bytes(data: bytes, locator: str, content_type: str = "") -> Document:
    """The content decides the format where it can, since names and headers are often wrong."""
    try:
        if _PDF_HEADER.search(data[:1024]):
            title, text = read_pdf(data)
            document = Document(locator=locator, title=title, text=text, links=_addresses(text))
        else:
            document = _read_text(data, locator, content_type.lower())
        if not document.text.strip():
            raise MootError("It holds no text.")
    except MootError as error:
        raise MootError(f"Could not read {locator}. {error}") from error
    heading = document.text.partition("\n")[0]
    fallback = heading[2:] if heading.startswith("# ") else _name_of(locator).name or locator
    return document.but(title=document.title or fallback, links=document.links[:_MAX_LINKS])


def _read_text(data: bytes, locator: str, content_type: str) -> Document:
    if len(data) > MAX_MARKUP_BYTES:
        raise MootError(_too_large(MAX_MARKUP_BYTES))
    head = data[:2048].decode("latin-1")
    declared = _CHARSET.search(content_type) or (head.lstrip()[:1] == "<" and _CHARSET.search(head))
    # A form feed would count as a page of a PDF.
    source = decode(data, declared[1] if declared else None).replace("\f", "\n")
    suffix = _name_of(locator).suffix.lower()
    if _HTML_START.match(source) or "html" in content_type or suffix in _HTML_SUFFIXES:
        page = read_html(source, locator)
        return Document(locator=locator, **page._asdict())
    if "markdown" in content_type or suffix in _MARKDOWN_SUFFIXES:
        named = _FRONT_MATTER_TITLE.search(split_front_matter(source)[0] or "")
        title, links = named[1] if named else "", tuple(find_urls(source))
        filed = filed_on(source)
        text = plain_text(without_rejected(source) if filed else source)
        return Document(locator=locator, title=title, text=text, links=links, panel_output_of=filed)
    return Document(locator=locator, title="", text=unwrap(source), links=_addresses(source))


def _addresses(text: str) -> tuple[str, ...]:
    return tuple(find_urls("\n\n".join(re.findall(r"https?://\S+", text)[:_MAX_LINKS])))


def _name_of(locator: str) -> PurePosixPath:
    is_url = locator.lower().startswith(("http://", "https://"))
    return PurePosixPath(unquote(re.split("[?#]", locator)[0]) if is_url else locator)


def _too_large(limit: int) -> str:
    return f"It is larger than {limit // 1_000_000} MB; give the part that matters instead."
