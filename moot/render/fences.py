"""Code blocks that hold any text, and that no reader runs."""

import re
from functools import cache

from pygments.lexers import get_all_lexers

from moot.render.inert import printable


def code_block(text: str, language: str = "") -> str:
    """Only a programming language is named. `dataviewjs`, `query` or `spoiler` would act."""
    text = printable(text)
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    name = language.lower() if language.lower() in _languages() else "text"
    return f"{fence}{name}\n{text}\n{fence}"


def indented(markdown: str, width: int) -> str:
    """For what stands under a marker of that width. The first line stays as it is."""
    return re.sub(r"\n(?=[^\n])", "\n" + " " * width, markdown)


@cache
def _languages() -> frozenset[str]:
    return frozenset(name for _, names, _, _ in get_all_lexers(plugins=False) for name in names)
