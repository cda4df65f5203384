"""Choosing the few sentences of a source that bear on a claim."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from moot.checking.quantities import quantities
from moot.checking.spelling import standardise
from moot.text.sentences import Span, sentence_spans
from moot.text.words import terms

_WHOLE_UP_TO = 1200
_EXTRACT_CHARACTERS = 900
_LONGEST_PIECE = 500
# A word that a chosen sentence already has still counts a little: context helps the model.
_REPEAT_WORTH = 0.25
_NEIGHBOUR_BONUS = 1.5


@dataclass(frozen=True)
class Premise:
    text: str
    """The chosen sentences in the source's order, one a line."""
    quote: str
    """The one that shares most with the claim."""
    whole: bool
    """Nothing of the source is left out."""


@lru_cache(maxsize=1024)
def keys(text: str) -> frozenset[str]:
    """Content words and numbers, in a form that ignores inflection and spelling of numbers."""
    numbers = {quantity.key for quantity in quantities(text) if not quantity.vague}
    return frozenset(numbers | {term for term in terms(text) if not term[0].isdigit()})


def choose_premise(claim: str, source_text: str) -> Premise:
    """A short source whole; of a long one, the sentences that together cover the claim best."""
    pieces = [source_text[start:end] for start, end in _piece_spans(source_text)]
    wanted = keys(standardise(claim))
    shared = [wanted & keys(standardise(piece)) for piece in pieces]
    counts = Counter(key for found in shared for key in found)
    worth = {key: math.log(1 + len(pieces) / count) for key, count in counts.items()}
    chosen: list[int] = []

    def gain(index: int) -> float:
        bonus = _NEIGHBOUR_BONUS if index - 1 in chosen or index + 1 in chosen else 1
        return bonus * math.fsum(worth[key] for key in shared[index]) / _bulk(pieces[index])

    fits_whole = sum(map(len, pieces)) <= _WHOLE_UP_TO
    room = _WHOLE_UP_TO if fits_whole else _EXTRACT_CHARACTERS
    candidates = [i for i in range(len(pieces)) if shared[i] or fits_whole]
    while candidates:
        best = max(candidates, key=gain)
        chosen.append(best)
        room -= len(pieces[best])
        for key in shared[best]:
            worth[key] *= _REPEAT_WORTH
        candidates = [i for i in candidates if pieces[i] != pieces[best] and len(pieces[i]) <= room]
    quote = pieces[chosen[0]] if chosen else ""
    return Premise("\n".join(pieces[i] for i in sorted(chosen)), quote, fits_whole)


def _bulk(piece: str) -> float:
    """A mild handicap, since a long sentence shares more words by chance."""
    return math.pow(len(piece) + 200, 0.25)


def _piece_spans(text: str) -> list[Span]:
    """Sentences, with the overlong ones (tables, text without stops) cut between words."""
    spans = []
    for start, end in sentence_spans(text):
        while end - start > _LONGEST_PIECE:
            limit = start + _LONGEST_PIECE
            space = text.rfind(" ", start + _LONGEST_PIECE // 2, limit)
            spans.append((start, space if space > 0 else limit))
            start = space + 1 if space > 0 else limit
        spans.append((start, end))
    return spans
