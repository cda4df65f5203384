"""Reading one file of a notes folder."""

import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from moot.errors import MootError
from moot.grounding.documents import suffixes
from moot.grounding.documents.converters.process import AWAITS_OCR
from moot.grounding.documents.document import Document
from moot.grounding.documents.formats import Instalment, convert
from moot.grounding.documents.front_matter import tag_name, tags_of
from moot.grounding.documents.reading import bytes_of
from moot.text.decoding import decode

_NO_OCR = Instalment(0)


def read_note(path: Path, largest_mb: float, ocr: Instalment = _NO_OCR) -> Document:
    """Its text is what `read_file` gives. MootError or OSError says why there is none."""
    is_typed = path.suffix.lower() in suffixes.TYPED
    if is_typed and path.stat().st_size > largest_mb * 1e6:
        raise MootError(f"It is larger than notes.largest_note_mb allows ({largest_mb:g} MB).")
    if path.suffix.lower() in suffixes.PICTURES and not ocr.pictures:
        unread = (AWAITS_OCR.format("it"),)
        return Document(locator=str(path), title="", text="", unread=unread, unfinished=True)
    data = bytes_of(path)
    note = convert(data, str(path), ocr=ocr)
    # An empty note is ordinary. A page or a document without text keeps it somewhere else.
    if not (is_typed or note.text.strip() or note.unfinished) and data.strip():
        raise MootError(" ".join(note.unread) or "No text was found in it.")
    if path.suffix.lower() in (*suffixes.PLAIN, *suffixes.PANDOC):
        note = note.but(tags=tuple(tags_of(decode(data))))
    return note.but(title=note.title or unicodedata.normalize("NFC", path.stem))


def is_excluded(note: Document, tags: Sequence[str]) -> bool:
    """In a format that has no tags, what looks like one in the text counts."""
    is_markdown = note.locator.lower().endswith(suffixes.MARKDOWN)
    written = tags_of(note.text) if tags and not is_markdown else []
    return any(has_tag([*note.tags, *written], tag) for tag in tags)


def has_tag(tags: Iterable[str], wanted: str) -> bool:
    """A tag covers those nested under it: `private` covers `private/health`."""
    start = f"{tag_name(wanted)}/"
    return any(f"{tag}/".startswith(start) for tag in tags)
