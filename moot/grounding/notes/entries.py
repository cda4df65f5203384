"""What the index stores for a note, and the texts by which its passages are found."""

import re
import unicodedata
from datetime import date
from pathlib import Path, PurePosixPath

from moot.config.notes import NotesSettings
from moot.evidence.records import Excerpt
from moot.grounding.documents.document import Document
from moot.grounding.notes.days import day_of, in_words, keyword_of
from moot.grounding.notes.storage import Card, Content, Entry, Features, Listing, Rows, digest
from moot.grounding.ranking.keywords import hashed_terms
from moot.grounding.tables.named import typed_tables
from moot.text.language import language_of
from moot.text.words import shorten

_MEANINGFUL_NAME = re.compile(r"[^\W\d_]{3}|[^\x00-\x7f]")
_MARKUP = re.compile(r"^(?:#+ |```.*|<!-- .*)", re.MULTILINE)


def entry_of(
    note: Document, listing: Listing, settings: NotesSettings, recipe: str
) -> tuple[Entry, dict[bytes, str]]:
    """The entry, and by their vectors' keys the texts to embed."""
    path = PurePosixPath(unicodedata.normalize("NFC", listing.path)).with_suffix("")
    excerpts = note.excerpts(listing.path, str(path))
    names = tuple(dict.fromkeys([note.title, path.name, *note.aliases]))
    day = [in_words(note.date)] if note.date else []
    # A passage rarely repeats its subject, so it is indexed together with where it stands.
    labels = [*note.aliases, *note.tags, *day, *([keyword_of(note.date)] if note.date else [])]
    shared = " ".join(labels)[:1000]
    limit = settings.embedded_passages_per_file
    texts = [in_context(excerpt, *note.aliases, *day) for excerpt in excerpts[:limit]]
    keys = [digest(settings.embedding_model, text) for text in texts]
    warnings = note.warnings
    if settings.embedding_model and len(excerpts) > limit:
        warnings += (
            f"After the first {limit:,} of its {len(excerpts):,} passages it is matched by "
            "keywords alone (notes.embedded_passages_per_file).",
        )
    features = Features(
        recipe=recipe,
        path=listing.path,
        names=names,
        date=note.date,
        terms=tuple(hashed_terms(f"{shared} {e.trail} {e.place} {e.text}") for e in excerpts),
        vector_keys=(*keys, *[b""] * (len(excerpts) - len(keys))),
    )
    content = Content(
        title=note.title,
        text=note.text,
        panel_output_of=note.panel_output_of,
        filed_thread=note.filed_thread,
        date=note.date,
        unread=note.unread,
        excerpts=tuple(excerpts),
    )
    tables = list(typed_tables(note.tables))
    own_day = day_of(note, listing.path)
    card = Card(
        recipe=recipe,
        path=listing.path,
        title=note.title,
        date=own_day or date.fromtimestamp(Path(note.locator).stat().st_mtime),
        is_undated=own_day is None,
        language=language_of(note.text),
        opening=shorten(_MARKUP.sub("", note.text[:1000]), 120),
        tags=note.tags,
        fields=note.fields,
        tables=tuple(outline for outline, _ in tables),
    )
    rows = Rows(by_digest={outline.digest: text for outline, text in tables}) if tables else None
    listing = listing.but(warnings=warnings, unread=note.unread)
    entry = Entry(listing, features, content, card, rows)
    return entry, dict(zip(keys, texts, strict=True))


def in_context(excerpt: Excerpt, *other_names: str) -> str:
    """The passage as an encoder reads it. A name that is only a number would be noise."""
    names = [name for name in (excerpt.trail, *other_names) if _MEANINGFUL_NAME.search(name)]
    return f"{shorten(', '.join(names), 300)}\n{excerpt.text}".strip()
