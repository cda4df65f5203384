"""Reading one file of a notes folder."""

import unicodedata
from collections.abc import Iterable
from pathlib import Path

from moot.errors import MootError
from moot.grounding.documents import suffixes
from moot.grounding.documents.document import Document
from moot.grounding.documents.formats import convert
from moot.grounding.documents.markdown_note import folded, inline_tags
from moot.grounding.documents.reading import bytes_of


def read_note(path: Path, largest_mb: float) -> Document:
    """Its text is what `read_file` gives. MootError or OSError says why there is none."""
    is_typed = path.suffix.lower() in suffixes.TYPED
    if is_typed and path.stat().st_size > largest_mb * 1e6:
        raise MootError(f"It is larger than notes.largest_note_mb allows ({largest_mb:g} MB).")
    data = bytes_of(path)
    note = convert(data, str(path), in_instalments=True)
    # An empty note is ordinary. A page or a document without text keeps it somewhere else.
    if not (is_typed or note.text.strip() or note.unfinished) and data.strip():
        raise MootError(" ".join(note.unread) or "No text was found in it.")
    return note.but(title=note.title or unicodedata.normalize("NFC", path.stem))


def has_any_tag(note: Document, tags: Iterable[str]) -> bool:
    """A tag covers those nested under it: `private` covers `private/health`."""
    if not (wanted := tuple(f"{folded(tag).strip('#/ ')}/" for tag in tags)):
        return False
    written = [] if note.locator.lower().endswith(suffixes.MARKDOWN) else inline_tags(note.text)
    return any(f"{tag}/".startswith(wanted) for tag in (*note.tags, *written))
