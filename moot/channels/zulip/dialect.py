"""moot's Markdown in Zulip's dialect, which is not CommonMark.

A list nests by two spaces, a fence or a table counts only at the margin, a formula stands in `$$`
or in a `math` fence, and a backslash escapes nothing.
"""

import re

from markdown_it.token import Token

from moot.channels.zulip.escaping import CODE_SPAN, fence_for
from moot.render.inert import FORMULA, ZERO_WIDTH
from moot.render.reader import tokens_of

_INLINE = re.compile(
    rf"{CODE_SPAN}|\]\([^()\s]*\)|{FORMULA.pattern}|(?P<sign>\\[$|]|\^|(?<!~)~(?!~))"
)
_INDENT = "  "


def in_dialect(markdown: str) -> str:
    lines = markdown.split("\n")
    rewritten = [[line] for line in lines]
    lists = _Lists()
    for token in tokens_of(markdown):
        lists.follow(token)
        if token.map is None or lists.quotes:
            continue
        first, end = token.map
        if token.type in ("fence", "math_block"):
            rewritten[first:end] = [_fenced(token), *[[]] * (end - first - 1)]
            lists.interrupt()
        elif token.type == "table_open":
            rewritten[first:end] = [
                [_inline(row.strip(), in_table=True)] for row in lines[first:end]
            ]
            lists.interrupt()
        elif token.type in ("paragraph_open", "heading_open"):
            for number in range(first, end):
                line = _inline(lines[number].rstrip())
                if token.type == "heading_open" and line.endswith("#"):
                    line += ZERO_WIDTH  # or "C#" would lose its sign
                rewritten[number] = lists.place(number, line)
    return "\n".join(line for group in rewritten for line in group)


class _Lists:
    """Where a line stands in the lists that are open, as far as Zulip knows of them."""

    def __init__(self) -> None:
        self.quotes = self._depth = 0
        self._ended = 0
        """How many of the open lists a fence or a table at the margin has ended."""
        self._item_line = self._last_line = -1
        self._run = (0, False)
        """Of the items since the last gap: the level of the first, and whether it has a number."""

    def follow(self, token: Token) -> None:
        if token.tag == "blockquote":
            self.quotes += token.nesting
        elif token.tag == "li":
            self._depth += token.nesting
            self._ended = min(self._ended, self._depth - (token.nesting > 0))
            self._item_line = token.map[0] if token.map else -1

    def interrupt(self) -> None:
        self._ended = self._depth

    def place(self, number: int, line: str) -> list[str]:
        if not self._depth:
            return [line]
        line, opens_item = line.lstrip(), number == self._item_line
        level = self._depth - self._ended - opens_item
        is_numbered = opens_item and line[:1].isdigit()
        # Zulip parts items of two kinds, and nests all after the gap as deep as the first.
        needs_gap = number == self._last_line + 1 and level < self._run[0]
        if needs_gap or number != self._last_line + 1 or is_numbered != self._run[1]:
            self._run = (level, is_numbered)
        self._last_line = number
        return [""] * needs_gap + [_INDENT * level + line]


def _fenced(token: Token) -> list[str]:
    if token.type == "math_block":
        # An empty line would begin a second formula.
        lines, label = list(filter(None, map(str.strip, token.content.split("\n")))), "math"
    else:
        lines, label = token.content.removesuffix("\n").split("\n"), token.info.strip()
    fence = fence_for(lines)
    return [fence + re.sub("[`~]", "", label), *lines, fence]


def _inline(line: str, in_table: bool = False) -> str:
    signs = {
        r"\$": "$",
        r"\|": "&#124;" if in_table else r"\|",
        # Zulip's italics cannot hold a caret, nor its struck text a tilde.
        "^": "&#94;" if "*" in line else "^",
        "~": "&#126;" if "~~" in line else "~",
    }

    def translated(found: re.Match[str]) -> str:
        if tex := found["tex"]:
            before, after = line[: found.start()][-1:], line[found.end() :][:1]
            formula = f"$${'{}' * tex.startswith('_')}{tex}$$"
            return ZERO_WIDTH * before.isalnum() + formula + ZERO_WIDTH * after.isalnum()
        if found["ticks"] and in_table:
            return found[0].replace(r"\|", "|")
        return signs[found["sign"]] if found["sign"] else found[0]

    return _INLINE.sub(translated, line)
