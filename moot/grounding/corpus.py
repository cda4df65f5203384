"""The texts that one search can draw on. Only those that the panel will see are stored."""

from collections.abc import Iterable, Sequence
from pathlib import PurePath

from pydantic import TypeAdapter

from moot.deliberation.events import Findings
from moot.deliberation.thread import Thread
from moot.evidence.records import Excerpt, Source, SourceKind
from moot.grounding.documents.builder import Table
from moot.grounding.documents.passages import cut
from moot.grounding.documents.reading import Document
from moot.grounding.notes.index import NoteHit
from moot.grounding.tables import NamedTable, tables_of
from moot.grounding.web.search import Found
from moot.store.snapshots import Snapshots, new_source
from moot.text.copies import fingerprint
from moot.text.logins import without_logins
from moot.text.urls import is_url, same_page_key

_KEPT_LINKS = 300
_TABLES = TypeAdapter(tuple[Table, ...])


class Corpus:
    def __init__(self, thread: Thread, snapshots: Snapshots) -> None:
        """It starts with the pages and files that the thread has read, as they were then."""
        self._snapshots = snapshots
        self._unsaved: dict[str, str] = {}
        self._notes: dict[tuple[str, str], Source] = {}
        """By locator and text, so that a long note is not hashed again for each passage."""
        self._whole_notes: dict[str, list[Excerpt]] = {}
        self._tables: dict[str, tuple[Table, ...]] = {}
        self.sources = {source.id: source for source in thread.sources}
        self.passages: dict[str, list[Excerpt]] = {}
        """By source: those of pages and files. Notes are searched through their index."""
        self.links: list[str] = []
        for source in thread.sources:
            if source.kind in ("web", "file"):
                self.passages[source.id] = stored_passages(snapshots, source)

    @property
    def page_keys(self) -> frozenset[str]:
        """The `same_page_key` of each page that it holds."""
        return frozenset(same_page_key(s.locator) for s in self.sources.values() if s.kind == "web")

    def read_from(self, locator: str) -> Source | None:
        """The page or file itself, if it is held. A search service's extract of it is not that."""
        held = (self.sources[source_id] for source_id in self.passages)
        return next((s for s in held if s.locator == locator and not s.service), None)

    def add(self, source: Source, text: str, passages: list[Excerpt] | None = None) -> Source:
        if source.id not in self.sources:
            self.sources[source.id], self._unsaved[source.id] = source, text
        # A file that the owner names may be held already, as a note.
        if passages is not None:
            self.passages.setdefault(source.id, passages)
        return self.sources[source.id]

    def add_document(self, document: Document) -> Source:
        kind: SourceKind = "web" if is_url(document.locator) else "file"
        source = new_source(
            kind,
            document.locator,
            document.title,
            document.text,
            service=document.service,
            canonical=document.canonical,
            panel_output_of=document.panel_output_of,
            date=document.date,
            unread=document.unread,
            from_private=document.is_private,
        )
        self._tables[source.id] = document.tables
        if kind == "web":
            self.links += [document.locator, *document.links]
        return self.add(source, document.text, document.excerpts(source.id))

    def add_found(self, found: Found) -> list[Source]:
        self.links += found.links
        return [self.add_document(document) for document in found.documents]

    def add_note(self, hit: NoteHit) -> Excerpt:
        locator, text = str(hit.folder / hit.path), hit.note_text
        if (locator, text) not in self._notes:
            facts = {"panel_output_of": hit.panel_output_of, "date": hit.date}
            note = new_source("note", locator, hit.title, text, unread=hit.unread, **facts)
            self._notes[locator, text] = self.add(note, text)
        return hit.excerpt.but(source=self._notes[locator, text].id)

    def add_stored(self, source: Source, snapshots: Snapshots) -> bool:
        """Take a source over from another thread, with the time at which that one read it."""
        text = snapshots.text(source)
        if text is not None:
            self.add(source, text, stored_passages(snapshots, source))
        return text is not None

    def add_whole_note(self, hits: Sequence[NoteHit]) -> Source:
        excerpts = list(map(self.add_note, hits))
        self._whole_notes[excerpts[0].source] = excerpts
        return self.sources[excerpts[0].source]

    def all_of(self, source: Source) -> list[Excerpt]:
        known = self.passages.get(source.id) or self._whole_notes.get(source.id)
        return known or stored_passages(self._snapshots, source)

    def text_of(self, source: Source) -> str:
        return self._unsaved.get(source.id) or self._snapshots.text(source) or ""

    def tables(self, source_id: str) -> list[NamedTable]:
        """Of a page or a file, as it was when read."""
        source = self.sources[source_id]
        tables = self._tables.get(source_id) or _TABLES.validate_json(
            self._snapshots.tables(source)
        )
        name = source.locator if source.kind == "web" else PurePath(source.locator).name
        document = Document(locator=name, title="", text="", tables=tables, unread=source.unread)
        return tables_of(document, name)

    def findings(self, excerpts: Sequence[Excerpt], keep: Iterable[Source] = ()) -> Findings:
        """Snapshots are stored of the excerpts' sources, and of those to `keep`."""
        ids = dict.fromkeys([*(source.id for source in keep), *(e.source for e in excerpts)])
        for source_id in ids:
            if (text := self._unsaved.pop(source_id, None)) is not None:
                source = self.sources[source_id].but(fingerprint=fingerprint(text))
                self.sources[source_id] = source
                passages = self.passages.get(source_id) or self._whole_notes.get(source_id, [])
                tables = self._tables.get(source_id)
                self._snapshots.save(
                    source, text, passages, _TABLES.dump_json(tables).decode() if tables else ""
                )
        return Findings(
            sources=tuple(self.sources[source_id] for source_id in ids),
            excerpts=tuple(excerpts),
            links=tuple(self.links[:_KEPT_LINKS]),
        )


def named_ids(thread: Thread, corpus: Corpus) -> list[str]:
    locators = set(map(without_logins, thread.brief.sources))
    return [source.id for source in corpus.sources.values() if source.locator in locators]


def stored_passages(snapshots: Snapshots, source: Source) -> list[Excerpt]:
    return snapshots.passages(source) or cut(snapshots.text(source) or "", source.id)
