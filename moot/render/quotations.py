"""Quotations and passages as Markdown. Code and lines keep their shape."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from moot.deliberation.thread import Thread
from moot.evidence.records import Citation, Passage
from moot.render.fences import code_block
from moot.render.inert import could_end_formula, inert, without_prices

_FENCE = re.compile(r"(?P<fence>`{3,})(?P<language>[^`]*)")
_LINE_BREAK = "  \n"


class Stretch(NamedTuple):
    text: str
    language: str | None
    """None for prose."""


def stretches(text: str, start: int = 0, end: int | None = None) -> list[Stretch]:
    """The prose and the code in a part of a passage, without the snapshot's fences."""
    lines = _lines(text, start, len(text) if end is None else end)
    found = []
    for language, run in groupby(lines, key=lambda line: line.language):
        joined = "\n".join(line.text for line in run).strip("\n")
        # An outline or a table is read by its alignment, as code is.
        is_aligned = "\n" in joined and re.search(r"^(?:[ \t]+\S|\|)", joined, re.MULTILINE)
        if joined.strip():
            found.append(Stretch(joined, "" if language is None and is_aligned else language))
    return found


def quoted_stretches(thread: Thread, citation: Citation) -> list[Stretch]:
    if thread.source(citation.source).kind == "computed":
        return [Stretch(citation.quote, "")]
    return stretches_of(thread.passage(citation.passage), citation)


def stretches_of(passage: Passage, citation: Citation) -> list[Stretch]:
    """Only its passage can tell that a line is code, and how far the first one is indented."""
    start = citation.start - passage.start
    if start < 0 or not passage.text.startswith(citation.quote, start):
        return stretches(citation.quote)
    return stretches(passage.text, start, start + len(citation.quote))


def quotation(
    thread: Thread, citation: Citation, origin: str, line: Callable[[str], str] = inert
) -> str:
    """With its `origin`, which is Markdown. It begins with words, so a marker can go before it."""
    parts = quoted_stretches(thread, citation) or [Stretch(citation.quote, None)]
    if len(parts) == 1 and parts[0].language is None:
        return f"“{_prose(parts[0].text, line)}” {origin}".rstrip()
    shown = (
        f"“{_prose(text, line)}”" if language is None else code_block(text, language)
        for text, language in parts
    )
    return "\n\n".join([origin or "It reads:", *shown])


def passage_text(text: str) -> str:
    """A whole passage, set off from moot's words."""
    shown = (
        "> " + _prose(part, inert).replace("\n", "\n> ")
        if language is None
        else code_block(part, language)
        for part, language in stretches(text)
    )
    return "\n\n".join(shown)


def _prose(text: str, line: Callable[[str], str]) -> str:
    shown = _LINE_BREAK.join(filter(None, map(line, text.split("\n"))))
    return without_prices(shown) if could_end_formula(shown) else shown


def _lines(text: str, start: int, end: int) -> Iterator[Stretch]:
    fence, language, position = "", None, 0
    for line in text.split("\n"):
        first, last = max(start - position, 0), end - position
        position += len(line) + 1
        if not fence and (opening := _FENCE.fullmatch(line)):
            fence, language = opening["fence"], opening["language"].strip()
        elif fence and line == fence:
            fence, language = "", None
        elif first <= len(line) and last > 0:
            yield Stretch(line[first if line[:first].strip() else 0 : last], language)
