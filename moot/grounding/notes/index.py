"""Searching the owner's notes."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from functools import cache, partial
from pathlib import Path

from moot.config.notes import NotesSettings
from moot.errors import MootError, UsageError
from moot.evidence.records import Excerpt
from moot.grounding.documents.converters.process import AWAITS_OCR
from moot.grounding.notes.catalog import Catalog
from moot.grounding.notes.days import with_days
from moot.grounding.notes.entries import in_context
from moot.grounding.notes.filter import EVERY_NOTE, NoteFilter
from moot.grounding.notes.indexing import Indexer, Progress, recipe_of
from moot.grounding.notes.ocr_queue import OcrQueue
from moot.grounding.notes.scanning import Scan
from moot.grounding.notes.storage import Content, IndexTransaction, Storage, open_storage
from moot.grounding.notes.table import PassageTable
from moot.grounding.ranking.exact import ExactWords
from moot.grounding.ranking.ranker import CONTENDERS, Ranker, best_first
from moot.grounding.tables.named import NamedTable
from moot.paths import expand_home
from moot.records import Record
from moot.text.words import counted

# A refresh waits for a few scans that are new, such as the receipt that a question is about.
_FEW_SCANS, _SECONDS_FOR_FEW = 10, 30


class NoteHit(Record):
    folder: Path
    path: str
    """Relative to `folder`, with forward slashes. It is the excerpt's `source` too."""
    title: str
    excerpt: Excerpt
    score: float
    """On the scale of `Ranker.rank`."""
    panel_output_of: str | None = None
    """For a note that moot filed: its date."""
    filed_thread: str | None = None
    """For a note that moot filed: the id of its thread."""
    date: str | None = None
    unread: tuple[str, ...] = ()
    """What was missed in the note or may be misread."""
    note_text: str
    """The whole note as it was when found, since another process may reindex it at any time."""


class ListedNote(Record):
    folder: Path
    path: str
    title: str
    date: date
    opening: str
    is_undated: bool


class NotesIndex:
    """Any number of processes may use one directory at once."""

    def __init__(self, directory: Path, settings: NotesSettings, ranker: Ranker) -> None:
        self._settings, self._ranker = settings, ranker
        self._storage: Storage | None = open_storage(directory)
        self._table: PassageTable | None = None
        self._catalog: Catalog | None = None
        self._ocr = OcrQueue(Indexer(self._storage, settings, ranker).read_scans)

    def refresh(
        self,
        folders: Sequence[Path],
        progress: Progress | None = None,
        ocr_progress: Progress | None = None,
        ocr_seconds: float = 0,
    ) -> list[str]:
        """Index what has changed, and return a warning for each file that is not wholly usable.

        `progress(done, total)` counts the changed files, and is called after each commit.
        Within a long file `done` has a fraction. An exception from it, or any other interruption,
        keeps the work done so far.

        OCR goes on in the background. It is waited for `ocr_seconds` at most, during which
        `ocr_progress` counts the files, or else `progress` does.
        """
        absent = [f"{path}: there is no such folder." for path in folders if not _roots([path])]
        indexer = Indexer(self._opened(), self._settings, self._ranker)
        warnings = absent + indexer.refresh(_roots(folders), progress)
        if not (jobs := indexer.awaiting_ocr):
            return warnings
        show = ocr_progress or progress or (lambda done, total: None)
        self._ocr.add(jobs)
        if len(new := [job for job, is_new in jobs.items() if is_new]) <= _FEW_SCANS:
            self._ocr.add(new, first=True)
            self._ocr.run(_SECONDS_FOR_FEW, show, new)
        self._ocr.run(ocr_seconds, show)
        with self._opened().transaction() as transaction:
            listings = [transaction.listing(*job) for job in jobs]
        if left := sum(bool(item and item.awaits_ocr and item.unread) for item in listings):
            warnings.append(AWAITS_OCR.format(f"all or part of {counted(left, 'file')}"))
        return warnings

    def unread(self, folders: Sequence[Path]) -> list[tuple[Path, str]]:
        """Each file that a search misses wholly or in part, and why, as of the last refresh.

        What the owner has excluded is not among them.
        """
        reasons: dict[Path, str] = {}
        for root in _roots(folders):
            scan = Scan(root, self._settings.excluded_folders)
            with self._opened().transaction() as transaction:
                listings = transaction.listings(root)
            failed = {path: " ".join(item.unread) for path, item in listings.items() if item.unread}
            for path, why in (failed | scan.skipped | scan.other_kinds).items():
                reasons[root / path] = why
        return sorted(reasons.items())

    def search(
        self, query: str, folders: Sequence[Path], top: int, where: NoteFilter = EVERY_NOTE
    ) -> list[NoteHit]:
        """The `top` best passages as of the last refresh, best first, however weak they are."""
        with self._opened().transaction() as transaction:
            table = self._current(transaction, folders)
            similarity = self._ranker.similarity(query, table.vectors)
            keywords = table.keywords.scores(with_days(query, table.days))
            scores = self._ranker.relevance(keywords, similarity)
            if where != EVERY_NOTE:
                notes = self._cataloged(transaction, folders).matching(where)
                scores = scores * table.rows_of({note.key for note in notes})
            content_of = cache(transaction.content)
            hits = []
            for row in best_first(scores, max(top, CONTENDERS)):
                if scores[row] > 0:
                    note, passage = table.passage_at(row)
                    content, score = content_of(note.key), float(scores[row])
                    hits.append(_hit(note.folder, note.path, content, passage, score))
        ranked = [(hit, hit.score) for hit in hits]
        settled = self._ranker.settle(query, ranked, lambda hit: in_context(hit.excerpt))
        return [hit.but(score=score) for hit, score in settled[:top]]

    def listing(self, folders: Sequence[Path], where: NoteFilter = EVERY_NOTE) -> list[ListedNote]:
        """All that pass the filter, by date and then by path."""
        with self._opened().transaction() as transaction:
            notes = self._cataloged(transaction, folders).matching(where)
        return [
            ListedNote(folder=folder, **card.model_dump(include=set(ListedNote.model_fields)))
            for folder, _, card in notes
        ]

    def find(
        self, words: str, folders: Sequence[Path], where: NoteFilter = EVERY_NOTE
    ) -> list[NoteHit]:
        """Every passage with these words, in the order of `listing`. Scores are 0."""
        wanted, hits = ExactWords(words), []
        with self._opened().transaction() as transaction:
            for folder, key, card in self._cataloged(transaction, folders).matching(where):
                content = transaction.content(key)
                places = wanted.places(content.text, content.excerpts)
                hits += [_hit(folder, card.path, content, place) for place in places]
        return hits

    def overview(self, folders: Sequence[Path]) -> str:
        """The folders and the commonest tags, in about 1,500 characters at most."""
        with self._opened().transaction() as transaction:
            return self._cataloged(transaction, folders).overview()

    def tables(self, folders: Sequence[Path]) -> list[NamedTable]:
        """`notes`, and the tables in the notes. A path that two folders have is given in full."""
        with self._opened().transaction() as transaction:
            catalog = self._cataloged(transaction, folders)
            notes = [note for note in catalog.notes if note.card.tables]
            listings = [transaction.listing(note.folder, note.card.path) for note in notes]
        uses = Counter(note.card.path.lower() for note in notes)
        tables = [catalog.table_of_notes] if catalog.notes else []
        for (folder, key, card), listing in zip(notes, listings, strict=True):
            name = card.path if uses[card.path.lower()] == 1 else str(folder / card.path)
            for outline in card.tables:
                rows = partial(self._rows, key, outline.digest)
                tables.append(NamedTable(name, outline, rows, listing.unread if listing else ()))
        return tables

    def _rows(self, key: bytes, digest: str) -> str:
        with self._opened().transaction() as transaction:
            if (rows := transaction.rows(key).get(digest)) is None:
                raise UsageError("The table has just changed. Run the query again.")
        return rows

    def titles(self, folders: Sequence[Path]) -> Mapping[Path, tuple[str, ...]]:
        """Each note's file, with its title, its file name without the suffix, and its aliases."""
        with self._opened().transaction() as transaction:
            return self._current(transaction, folders).names

    def passages_of(self, file: Path, folders: Sequence[Path]) -> list[NoteHit]:
        """All of one note, in order, with scores of 0."""
        with self._opened().transaction() as transaction:
            if (note := self._current(transaction, folders).by_file.get(file)) is None:
                return []
            content = transaction.content(note.key)
        return [_hit(note.folder, note.path, content, n) for n in range(len(content.excerpts))]

    def _current(self, transaction: IndexTransaction, folders: Sequence[Path]) -> PassageTable:
        roots, table = _roots(folders), self._table
        if table is None or (table.roots, table.revision) != (roots, transaction.revision()):
            table = self._table = PassageTable(transaction, roots, recipe_of(self._settings))
        return table

    def _cataloged(self, transaction: IndexTransaction, folders: Sequence[Path]) -> Catalog:
        roots, catalog = _roots(folders), self._catalog
        if catalog is None or (catalog.roots, catalog.revision) != (roots, transaction.revision()):
            catalog = self._catalog = Catalog(transaction, roots, recipe_of(self._settings))
        return catalog

    def close(self) -> None:
        self._ocr.stop()
        self._storage = self._table = self._catalog = None

    def _opened(self) -> Storage:
        if self._storage is None:
            raise MootError("The notes index has been closed.")
        return self._storage


def _hit(folder: Path, path: str, content: Content, passage: int, score: float = 0) -> NoteHit:
    return NoteHit(
        folder=folder,
        path=path,
        title=content.title,
        excerpt=content.excerpts[passage],
        score=score,
        panel_output_of=content.panel_output_of,
        filed_thread=content.filed_thread,
        date=content.date,
        unread=content.unread,
        note_text=content.text,
    )


def _roots(folders: Sequence[Path]) -> list[Path]:
    """The folders that exist, each once. An unplugged drive's notes stay indexed but unseen."""
    expanded = (expand_home(folder) for folder in folders)
    return list(dict.fromkeys(folder.resolve() for folder in expanded if folder.is_dir()))
