"""The term that a stretch of a passage stands under, in a manual's list of definitions.

A definition seldom repeats its term, so quoted alone it seems to hold for everything.
"""

import re
from itertools import takewhile

from moot.evidence.records import Citation, Excerpt
from moot.text.words import shorten

_OPTION_IN_TRAIL = re.compile(r" > (--?[A-Za-z](?:(?! > ).)*)$")
_LONGEST_TERM = 120
_NO_TERM = re.compile(r"(?:- |\d+\) |```).*|.*[.!?;。！？]|.* \| .*|")
"""A list item, a fence, a sentence, a table's row or an empty line."""


def term_over(text: str, offset: int, trail: str = "") -> str:
    """Such as `-u, --include-untracked`, or empty.

    A long definition fills several passages, and the later ones have its term in their trail.
    """
    in_trail = _OPTION_IN_TRAIL.search(trail)
    return _term_in(text, offset) or (in_trail[1] if in_trail else "")


def term_of(citation: Citation, passage: Excerpt) -> str:
    return term_over(passage.text, citation.start - passage.start, passage.trail)


def _term_in(text: str, offset: int) -> str:
    """`TextBuilder` indents a definition under its terms."""
    *before, start = text[:offset].split("\n")
    if sum(line.startswith("```") for line in before) % 2:
        return ""
    depth = _depth(start + text[offset:])
    outer = [place for place, line in enumerate(before) if _depth(line) <= depth - 2]
    if not outer:
        return ""
    level = _depth(before[outer[-1]])
    names = takewhile(
        lambda line: _depth(line) == level and not _NO_TERM.fullmatch(line.strip()),
        reversed(before[: outer[-1] + 1]),
    )
    return shorten(", ".join(line.strip(" :") for line in reversed(list(names))), _LONGEST_TERM)


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
