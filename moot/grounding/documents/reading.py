"""Turning a file or a download into clean text."""

import re
import stat
from pathlib import Path

from moot.errors import MootError, explain
from moot.grounding.documents.document import Document, name_of
from moot.grounding.documents.formats import convert
from moot.grounding.documents.limits import MAX_FILE_BYTES, MAX_MARKUP_BYTES, too_large
from moot.text.urls import find_urls, is_url

__all__ = ["MAX_MARKUP_BYTES", "Document", "bytes_of", "read_bytes", "read_file"]

_OPENING_HEADING = re.compile(r"#{1,6} (.*)")
_MAX_LINKS = 1000


def read_file(path: Path | str) -> Document:
    """Raises MootError, naming the file and the cause, if it cannot be read or holds no text."""
    try:
        data = bytes_of(Path(path))
    except MootError as error:
        raise MootError(f"Could not read {path}. {error}") from error
    return read_bytes(data, str(Path(path)))


def read_bytes(data: bytes, locator: str, content_type: str = "") -> Document:
    """The content decides the format where it can, since names and headers are often wrong."""
    try:
        document = convert(data, locator, content_type)
        if not document.text.strip():
            raise MootError(" ".join(document.unread) or "It holds no text.")
    except Exception as error:  # Whatever one file does to a parser, the thread goes on.
        raise MootError(f"Could not read {locator}. {explain(error)}") from error
    heading = _OPENING_HEADING.match(document.text.partition("\f")[0])
    title = document.title or (heading[1][:200] if heading else name_of(locator).name or locator)
    return document.but(title=title, links=_addresses(document))


def bytes_of(path: Path) -> bytes:
    try:
        status = path.stat()
        # Reading a pipe or a device would never end.
        if not stat.S_ISREG(status.st_mode):
            kind = "a folder, not a file" if path.is_dir() else "not a regular file"
            raise MootError(f"It is {kind}.")
        if status.st_size > MAX_FILE_BYTES:
            raise MootError(too_large(MAX_FILE_BYTES))
        return path.read_bytes()
    except OSError as error:
        raise MootError(f"{error.strerror}.") from error


def _addresses(document: Document) -> tuple[str, ...]:
    linked = [target for _, target in document.anchors if is_url(target)]
    written = find_urls("\n\n".join(re.findall(r"https?://\S+", document.text)[:_MAX_LINKS]))
    return tuple(dict.fromkeys([*linked, *written]))[:_MAX_LINKS]
