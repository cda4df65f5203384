"""Searching the owner's notes."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from moot.config.notes import NotesSettings
from moot.errors import MootError
from moot.evidence.records import Excerpt
from moot.grounding.notes.indexing import VECTOR_TYPE, Indexer, Progress, recipe_of
from moot.grounding.notes.storage import IndexTransaction, Storage, open_storage
from moot.grounding.ranking.keywords import KeywordTable
from moot.grounding.ranking.ranker import CONTENDERS, Ranker, Vectors, best_first
from moot.paths import expand_home
from moot.records import Record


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
    note_text: str
    """The whole note as it was when found, since another process may reindex it at any time."""


class NotesIndex:
    """Any number of processes may use one directory at once."""

    def __init__(self, directory: Path, settings: NotesSettings, ranker: Ranker) -> None:
        self._settings, self._ranker = settings, ranker
        self._storage: Storage | None = open_storage(directory)
        self._table: _Table | None = None

    def refresh(self, folders: Sequence[Path], progress: Progress | None = None) -> list[str]:
        """Index what has changed, and return a warning for each file that is not wholly usable.

        `progress(done, total)` counts the changed files, and is called after each commit. An
        exception from it, or any other interruption, keeps the work done so far.
        """
        absent = [f"{path}: there is no such folder." for path in folders if not _roots([path])]
        indexer = Indexer(self._opened(), self._settings, self._ranker)
        return absent + indexer.refresh(_roots(folders), progress)

    def search(self, query: str, folders: Sequence[Path], top: int) -> list[NoteHit]:
        """The `top` best passages as of the last refresh, best first, however weak they are."""
        roots = _roots(folders)
        with self._opened().transaction() as transaction:
            table = self._current(transaction, folders)
            similarity = self._ranker.similarity(query, table.vectors)
            scores = self._ranker.relevance(table.keywords.scores(query), similarity)
            hits: dict[tuple[Path, int], NoteHit] = {}
            # Where one folder lies inside another, a passage comes up once for each.
            for row in best_first(scores, max(top, CONTENDERS) * len(roots)):
                if scores[row] > 0:
                    hit = table.rows[row].hit(transaction, float(scores[row]))
                    hits.setdefault((hit.folder / hit.path, hit.excerpt.start), hit)
        ranked = [(hit, hit.score) for hit in hits.values()]
        settled = self._ranker.settle(query, ranked, lambda hit: hit.excerpt.text)
        return [hit.but(score=score) for hit, score in settled[:top]]

    def titles(self, folders: Sequence[Path]) -> dict[Path, tuple[str, ...]]:
        """Each note's file, with all the names that it goes by."""
        with self._opened().transaction() as transaction:
            rows = self._current(transaction, folders).first_rows()
            notes = ((row, transaction.content(row.note)) for row in rows)
            return {row.folder / note.path: (note.title,) for row, note in notes}

    def passages_of(self, file: Path, folders: Sequence[Path]) -> list[NoteHit]:
        """All of one note, in order, with scores of 0."""
        with self._opened().transaction() as transaction:
            rows = self._current(transaction, folders).rows
            first = (row for row in rows if row.passage == 0)
            notes = [r.note for r in first if r.folder / transaction.content(r.note).path == file]
            return [row.hit(transaction, 0) for row in rows if row.note in notes[:1]]

    def _current(self, transaction: IndexTransaction, folders: Sequence[Path]) -> "_Table":
        roots, table = _roots(folders), self._table
        if table is None or (table.roots, table.revision) != (roots, transaction.revision()):
            table = self._table = _Table.load(transaction, roots, recipe_of(self._settings))
        return table

    def close(self) -> None:
        self._storage = self._table = None

    def _opened(self) -> Storage:
        if self._storage is None:
            raise MootError("The notes index has been closed.")
        return self._storage


class _Row(NamedTuple):
    folder: Path
    note: bytes
    passage: int

    def hit(self, transaction: IndexTransaction, score: float) -> NoteHit:
        content = transaction.content(self.note)
        return NoteHit(
            folder=self.folder,
            path=content.path,
            title=content.title,
            excerpt=content.excerpts[self.passage],
            score=score,
            panel_output_of=content.panel_output_of,
            note_text=content.text,
        )


class _Table(NamedTuple):
    """Every passage of some folders, held in memory until the index changes."""

    roots: list[Path]
    revision: bytes | None
    rows: list[_Row]
    keywords: KeywordTable
    vectors: Vectors | None
    """NaN for a passage that was indexed while there was no embedding model."""

    def first_rows(self) -> list[_Row]:
        return [row for row in self.rows if row.passage == 0]

    @classmethod
    def load(cls, transaction: IndexTransaction, roots: list[Path], recipe: str) -> "_Table":
        rows: list[_Row] = []
        terms: list[bytes] = []
        vector_keys: list[bytes] = []
        for root in roots:
            for key, features in transaction.features(root):
                if features.recipe == recipe:
                    rows += [_Row(root, key, passage) for passage in range(len(features.terms))]
                    terms += features.terms
                    vector_keys += features.vector_keys
        vectors: Vectors | None = None
        for row, key in enumerate(vector_keys):
            if stored := transaction.vector(key):
                vector = np.frombuffer(stored, VECTOR_TYPE)
                if vectors is None:
                    vectors = np.full((len(rows), len(vector)), np.nan, np.float32)
                vectors[row] = vector
        return cls(roots, transaction.revision(), rows, KeywordTable(terms), vectors)


def _roots(folders: Sequence[Path]) -> list[Path]:
    """The folders that exist, each once. An unplugged drive's notes stay indexed but unseen."""
    expanded = (expand_home(folder) for folder in folders)
    return list(dict.fromkeys(folder.resolve() for folder in expanded if folder.is_dir()))
