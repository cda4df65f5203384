"""Reading one file of a notes folder."""

import unicodedata
from pathlib import Path

from moot.errors import MootError
from moot.grounding.documents.markdown_note import Note, parse_note
from moot.grounding.documents.reading import read_file
from moot.text.decoding import decode


def read_note(path: Path, largest_mb: float) -> Note:
    """Raises MootError or OSError if the file cannot be used."""
    name = unicodedata.normalize("NFC", path.stem)
    if path.suffix.lower() == ".pdf":
        return Note(title=name, names=(name,), text=read_file(path).text)
    if path.stat().st_size > largest_mb * 1e6:
        raise MootError(f"It is larger than notes.largest_note_mb allows ({largest_mb:g} MB).")
    return parse_note(decode(path.read_bytes()).replace("\xa0", " "), name)
