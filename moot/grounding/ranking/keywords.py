"""BM25 over hashed word stems.

All passages' terms lie end to end in one array. Scanning millions of them takes milliseconds,
so there is no inverted index to keep in step with edits.
"""

import re
import unicodedata
import zlib
from collections.abc import Sequence

import numpy as np
import Stemmer
from numpy.typing import NDArray

from moot.text.words import STOPWORDS, words

Scores = NDArray[np.float32]

_TERM = np.dtype("<u4")
_SATURATION = 0.9
_LENGTH_PENALTY = 0.4
# Among a handful of passages on one subject, its words would look too common to count.
_IMAGINED_OTHER_PASSAGES = 50
_ACCENT = re.compile("[\u0300-\u036f]")


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


def hashed_terms(text: str) -> bytes:
    """A text's content words, in the form that `KeywordTable` takes and the index stores."""
    content = [word for word in words(without_accents(text)) if word not in STOPWORDS]
    stems = Stemmer.Stemmer("english", 0).stemWords(content)
    return np.array([zlib.crc32(stem.encode()) for stem in stems], _TERM).tobytes()


class KeywordTable:
    def __init__(self, passages: Sequence[bytes]) -> None:
        self._terms = np.frombuffer(b"".join(passages), _TERM)
        lengths = np.array([len(terms) // _TERM.itemsize for terms in passages], np.int64)
        self._ends = lengths.cumsum()
        relative_length = lengths * len(passages) / max(len(self._terms), 1)
        self._damping = _SATURATION * (1 - _LENGTH_PENALTY + _LENGTH_PENALTY * relative_length)

    def scores(self, query: str) -> Scores:
        """BM25, scaled so that an average passage holding each of the query's terms once gets 1."""
        scores = np.zeros(len(self._ends), np.float32)
        population = len(scores) + _IMAGINED_OTHER_PASSAGES
        total_weight = 0.0
        for term in np.unique(np.frombuffer(hashed_terms(query), _TERM)):
            owners = self._ends.searchsorted(np.flatnonzero(self._terms == term), side="right")
            rows, counts = np.unique(owners, return_counts=True)
            weight = float(np.log((population + 1) / (len(rows) + 0.5)))
            scores[rows] += weight * counts * (_SATURATION + 1) / (counts + self._damping[rows])
            total_weight += weight
        return scores / np.float32(total_weight or 1)
