"""How long a passage may be, and dividing a line that is longer."""

import math
import re
from collections.abc import Iterator

from moot.text.sentences import Span, sentence_spans

LONGEST = 700
"""No passage has more characters than this."""

# The sentence splitter's time grows faster than its input, so it gets a long line in parts.
_WINDOW = 8000
# One of these costs a model about as much as three Latin letters.
_DENSE = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


def size_of(text: str, span: Span | None = None) -> int:
    start, end = span or (0, len(text))
    return end - start + 2 * len(_DENSE.findall(text, start, end))


def fits(text: str, span: Span, limit: int = LONGEST) -> bool:
    return span[1] - span[0] <= limit and size_of(text, span) <= limit


def divide(text: str, line: Span, limit: int = LONGEST) -> list[Span]:
    """Parts of about equal size, so that no last sentence is left without its context."""
    remaining = size_of(text, line)
    if remaining <= limit:
        return [line]
    parts: list[Span] = []
    for sentence in sentences_of(text, line):
        for piece in _between_words(text, sentence, limit):
            if parts:
                size, grown = size_of(text, parts[-1]), size_of(text, (parts[-1][0], piece[1]))
                ideal = remaining / math.ceil(remaining / limit)
                if grown <= limit and abs(grown - ideal) <= abs(size - ideal):
                    parts[-1] = (parts[-1][0], piece[1])
                    continue
                remaining -= size
            parts.append(piece)
    return parts


def sentences_of(text: str, span: Span) -> Iterator[Span]:
    start, end = span
    while start < end:
        stop = min(end, start + _WINDOW)
        found = [(start + a, start + b) for a, b in sentence_spans(text[start:stop])]
        # The last one may go on beyond the window.
        start = found.pop()[0] if stop < end and len(found) > 1 else stop
        yield from found


def _between_words(text: str, sentence: Span, limit: int) -> Iterator[Span]:
    start, end = sentence
    while not fits(text, (start, end), limit):
        dense = _DENSE.search(text, start, min(end, start + limit))
        furthest = start + (limit // 3 if dense else limit)
        space = text.rfind(" ", start + 1, furthest)
        stop = space if space > 0 else furthest
        yield start, start + len(text[start:stop].rstrip())
        start = stop
        while text[start].isspace():
            start += 1
    yield start, end
