"""Every passage of some folders, held in memory until the index changes."""

from bisect import bisect_right
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from moot.grounding.notes.indexing import VECTOR_TYPE
from moot.grounding.notes.storage import IndexTransaction
from moot.grounding.ranking.keywords import KeywordTable
from moot.grounding.ranking.ranker import Vectors


class IndexedNote(NamedTuple):
    folder: Path
    path: str
    key: bytes
    date: str | None
    first_row: int


class PassageTable:
    """A row is a passage, and a note's rows lie together."""

    def __init__(self, transaction: IndexTransaction, roots: list[Path], recipe: str) -> None:
        self.roots, self.revision = roots, transaction.revision()
        self.by_file: dict[Path, IndexedNote] = {}
        self.names: dict[Path, tuple[str, ...]] = {}
        terms: list[bytes] = []
        vector_keys: list[bytes] = []
        for root in roots:
            for key, note in transaction.features(root):
                file = root / note.path
                # Where one folder lies inside another, a note is stored once for each.
                if note.recipe == recipe and note.terms and file not in self.by_file:
                    self.by_file[file] = IndexedNote(root, note.path, key, note.date, len(terms))
                    self.names[file] = note.names
                    terms += note.terms
                    vector_keys += note.vector_keys
        self._notes, self._size = list(self.by_file.values()), len(terms)
        self.days = {note.date for note in self._notes if note.date}
        self.keywords = KeywordTable(terms)
        self.vectors = _vectors(transaction, vector_keys)
        """NaN for a passage that has not been embedded."""

    def rows_of(self, keys: Container[bytes]) -> NDArray[np.bool_]:
        """Whether each row belongs to one of these notes."""
        sizes = np.diff([*(note.first_row for note in self._notes), self._size])
        return np.repeat(np.array([note.key in keys for note in self._notes], bool), sizes)

    def passage_at(self, row: int) -> tuple[IndexedNote, int]:
        note = self._notes[bisect_right(self._notes, row, key=lambda note: note.first_row) - 1]
        return note, row - note.first_row


def _vectors(transaction: IndexTransaction, keys: list[bytes]) -> Vectors | None:
    vectors: Vectors | None = None
    for row, key in enumerate(keys):
        if stored := transaction.vector(key):
            vector = np.frombuffer(stored, VECTOR_TYPE)
            if vectors is None:
                vectors = np.full((len(keys), len(vector)), np.nan, np.float32)
            vectors[row] = vector
    return vectors
