"""Where sentences begin and end."""

import re
from collections.abc import Iterator

import sentencex

Span = tuple[int, int]

_LINE = re.compile(r"[^\n]+")


def sentence_spans(text: str, language: str = "en") -> list[Span]:
    """The offsets of each sentence, without surrounding space. A line break always ends one."""
    return [
        (line.start() + start, line.start() + end)
        for line in _LINE.finditer(text)
        for start, end in _spans_in_line(line.group(), language)
    ]


def _spans_in_line(line: str, language: str) -> Iterator[Span]:
    position = 0
    for piece in sentencex.segment(language, line):
        sentence = piece.strip()
        start = line.find(sentence, position)
        if sentence and start >= 0:
            position = start + len(sentence)
            yield start, position
