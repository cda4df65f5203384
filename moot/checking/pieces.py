"""The sentences, rows and code of sources: which bear on a claim, and how a model reads them."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby

from moot.checking.vocabulary import keys, standardise
from moot.evidence.definitions import term_over
from moot.evidence.quoting import quotable_spans
from moot.text.sentences import Span

_WHOLE_UP_TO = 1300
_EXTRACT_CHARACTERS = 900
_LONGEST_PIECE = 500
# A word that a chosen sentence already has still counts a little: context helps the model.
_REPEAT_WORTH = 0.25
_NEIGHBOUR_BONUS = 1.5
_OPENING_FENCE = re.compile(r"^```[^\n]*\n+\Z", re.MULTILINE)
_CELL = re.compile(r"(?P<row>[^,:]{1,60}), (?P<column>[^,:]{1,40}): (?P<value>.{0,40}[^.])")
_DEBIT = re.compile(r"(?i)(\bamount\b.* is )[-−]")
_LIST_MARKER = re.compile(r"\A(?:#{1,6}|[-*]|\d{1,3}\.) +")


@dataclass(frozen=True)
class Text:
    """A passage or a page."""

    body: str
    context: str = ""
    """Its title and headings, which are shown with any quotation: it seldom names its subject."""


@dataclass(frozen=True, order=True)
class Piece:
    """A stretch of the body of one of several texts."""

    text: int
    start: int
    end: int


class Material:
    """All that one claim cites."""

    def __init__(self, texts: Sequence[Text], language: str) -> None:
        self.texts, self.language = texts, language
        self.pieces = [
            Piece(index, start, end)
            for index, text in enumerate(texts)
            for start, end in _spans(text.body, language)
        ]
        self.is_short = sum(piece.end - piece.start for piece in self.pieces) <= _WHOLE_UP_TO
        """Whether a model can read all of it at once."""

    def words(self, piece: Piece) -> str:
        return self.texts[piece.text].body[piece.start : piece.end]

    def term(self, piece: Piece) -> str:
        text = self.texts[piece.text]
        return term_over(text.body, piece.start, text.context)

    def keys(self, piece: Piece) -> frozenset[str]:
        return keys(standardise(self.words(piece), self.language), self.language)

    @cached_property
    def everything(self) -> str:
        """Standardised, with the titles."""
        whole = "\n".join(f"{text.context}\n{text.body}".lstrip("\n") for text in self.texts)
        return standardise(whole, self.language)

    def bearing_on(self, claim: str) -> list[Piece]:
        """The best first: all of a short text, and of a long one what covers the claim's words."""
        wanted, pieces = keys(claim, self.language), self.pieces
        shared = [wanted & self.keys(piece) for piece in pieces]
        counts = Counter(key for found in shared for key in found)
        worth = {key: math.log(1 + len(pieces) / count) for key, count in counts.items()}
        chosen: list[int] = []

        def gain(index: int) -> tuple[float, bool]:
            is_neighbour = index - 1 in chosen or index + 1 in chosen
            bonus = _NEIGHBOUR_BONUS if is_neighbour else 1
            total = math.fsum(worth[key] for key in shared[index])
            return bonus * total / _bulk(pieces[index]), is_neighbour

        room = _WHOLE_UP_TO if self.is_short else _EXTRACT_CHARACTERS
        candidates = [i for i in range(len(pieces)) if shared[i] or self.is_short]
        while candidates:
            best = max(candidates, key=gain)
            chosen.append(best)
            room -= len(said := self.words(pieces[best]))
            for key in shared[best]:
                worth[key] *= _REPEAT_WORTH
            others = ((i, self.words(pieces[i])) for i in candidates)
            candidates = [i for i, words in others if words != said and len(words) <= room]
        return [pieces[index] for index in chosen]

    def likest(self, similarities: Sequence[float]) -> list[Piece]:
        """As `bearing_on`, by one score for each piece."""
        chosen, room = [], _WHOLE_UP_TO if self.is_short else _EXTRACT_CHARACTERS
        for _, piece in sorted(zip(similarities, self.pieces, strict=True), reverse=True):
            if (room := room - (piece.end - piece.start)) < 0:
                break
            chosen.append(piece)
        return chosen

    def premise(self, pieces: Sequence[Piece]) -> str:
        """These pieces under their titles, as prose: a model makes little of fences and bars."""
        lines = []
        for context, group in groupby(sorted(pieces), lambda p: self.texts[p.text].context):
            lines.append(context)
            for term, definition in groupby(group, self.term):
                first, *rest = map(self._as_prose, definition)
                lines += [f"{term}: {first}" if term else first, *rest]
        return standardise("\n".join(filter(None, lines)), self.language)

    def joined(self, pieces: Sequence[Piece]) -> list[Piece]:
        """In the sources' order, with neighbours as one."""
        stretches: list[Piece] = []
        for piece in sorted(pieces):
            if stretches and self._adjoins(stretches[-1], piece):
                piece = Piece(piece.text, stretches.pop().start, piece.end)
            stretches.append(piece)
        return stretches

    def _adjoins(self, first: Piece, second: Piece) -> bool:
        between = self.texts[first.text].body[first.end : second.start]
        return first.text == second.text and not between.strip()

    def _as_prose(self, piece: Piece) -> str:
        words, body = self.words(piece), self.texts[piece.text].body
        if _OPENING_FENCE.search(body, max(piece.start - 40, 0), piece.start):
            return "Run " + ", then ".join(f"`{line.strip()}`" for line in words.splitlines()) + "."
        if " | " in words:
            return as_prose(words, self.language)
        return _LIST_MARKER.sub("", words)


def as_prose(statement: str, language: str) -> str:
    """A table's row, or a cell after the names of its row and column, as a sentence."""
    if language != "en":
        return statement
    if cell := _CELL.fullmatch(statement):
        return f"For {cell['row']}, the {cell['column']} is {cell['value']}."
    name, *cells = (cell.strip().partition(": ") for cell in statement.split(" | "))
    if not (cells and all(colon for _, colon, _ in (name, *cells))):
        return statement
    said = (f"the {column} is {value.rstrip('.')}" for column, _, value in cells)
    said = (_DEBIT.sub(r"\1a cost of ", cell) for cell in said)
    # A number names nothing without its column.
    row = f"{name[0]} {name[2]}" if name[2][:1].isdigit() else name[2]
    return f"For {row}, {', and '.join(said)}."


def _bulk(piece: Piece) -> float:
    """A mild handicap, since a long sentence shares more words by chance."""
    return math.pow(piece.end - piece.start + 200, 0.25)


@lru_cache(maxsize=4096)
def _spans(text: str, language: str) -> tuple[Span, ...]:
    return tuple(part for span in quotable_spans(text, language) for part in _cut(text, *span))


def _cut(text: str, start: int, end: int) -> Iterator[Span]:
    """A text without stops is cut between words."""
    while end - start > _LONGEST_PIECE:
        limit = start + _LONGEST_PIECE
        space = text.rfind(" ", start + _LONGEST_PIECE // 2, limit)
        yield start, space if space > 0 else limit
        start = space + 1 if space > 0 else limit
    if start < end:
        yield start, end
