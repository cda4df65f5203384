"""Cutting a text into passages short enough for a small model to read many."""

import math
import re
from collections.abc import Iterator

from moot.evidence.records import Excerpt
from moot.text.sentences import Span, sentence_spans

LONGEST = 700
"""No passage has more characters than this."""

_SHORTEST_TO_END_AT_A_PARAGRAPH = 300
_BOUNDARY = re.compile(r"\f|(?:^|(?<=\f))#{1,6} +([^\n\f]*)", re.MULTILINE)
_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_WORD_CHARACTER = re.compile(r"\w")
# One of these costs a model about as much as three Latin letters.
_DENSE = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


def cut(text: str, source: str) -> list[Excerpt]:
    """The passages of a text in `plain_text`'s shape, in order. None crosses a heading or a page.

    Pages are separated by form feeds; a text without any has no page numbers.
    """
    return [
        Excerpt(source=source, start=start, text=text[start:end], heading=heading, page=page)
        for section, heading, page in _sections(text)
        for start, end in _passages(text, section)
        if _WORD_CHARACTER.search(text, start, end)
    ]


def _sections(text: str) -> Iterator[tuple[Span, str, int | None]]:
    start, heading, page = 0, "", 1 if "\f" in text else None
    for boundary in _BOUNDARY.finditer(text):
        yield (start, boundary.start()), heading, page
        start = boundary.end()
        if boundary[1] is not None:
            heading = boundary[1].strip()[:200]
        elif page is not None:
            page += 1
    yield (start, len(text)), heading, page


def _passages(text: str, section: Span) -> list[Span]:
    """Short lines are gathered and long ones divided."""
    passages: list[Span] = []
    for line in _LINE.finditer(text, *section):
        for start, end in _divide(text, line.span()):
            if passages and _belongs_with(text, passages[-1], (start, end)):
                start = passages.pop()[0]
            passages.append((start, end))
    return passages


def _belongs_with(text: str, passage: Span, following: Span) -> bool:
    if _size(text, (passage[0], following[1])) > LONGEST:
        return False
    new_block = text.count("\n", passage[1], following[0]) > 1
    shorter = min(_size(text, passage), _size(text, following))
    return not new_block or shorter < _SHORTEST_TO_END_AT_A_PARAGRAPH


def _divide(text: str, line: Span) -> list[Span]:
    """Parts of about equal size, so that no last sentence is left without its context."""
    remaining = _size(text, line)
    if remaining <= LONGEST:
        return [line]
    parts: list[Span] = []
    for sentence in _sentences(text, line):
        if parts:
            size, grown = _size(text, parts[-1]), _size(text, (parts[-1][0], sentence[1]))
            ideal = remaining / math.ceil(remaining / LONGEST)
            if grown <= LONGEST and abs(grown - ideal) <= abs(size - ideal):
                parts[-1] = (parts[-1][0], sentence[1])
                continue
            remaining -= size
        parts.append(sentence)
    return parts


def _sentences(text: str, line: Span) -> Iterator[Span]:
    """The line's sentences. One that is too long for a passage is broken between words."""
    for first, last in sentence_spans(text[line[0] : line[1]]):
        start, end = line[0] + first, line[0] + last
        while (size := _size(text, (start, min(end, start + LONGEST + 1)))) > LONGEST:
            limit = start + (LONGEST if size == LONGEST + 1 else LONGEST // 3)
            space = text.rfind(" ", start + 1, limit)
            stop = space if space > 0 else limit
            yield start, start + len(text[start:stop].rstrip())
            start = stop
            while text[start].isspace():
                start += 1
        yield start, end


def _size(text: str, span: Span) -> int:
    return span[1] - span[0] + 2 * len(_DENSE.findall(text, *span))
