"""Markdown on a terminal. Code stands at the margin, unwrapped, so that it can be pasted."""

import re
from collections.abc import Iterator
from typing import ClassVar

from markdown_it.token import Token
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Heading, Markdown, MarkdownElement, TableElement
from rich.padding import Padding
from rich.segment import Segment, Segments
from rich.syntax import Syntax
from rich.table import Table
from rich.theme import Theme

from moot.render.reader import tokens_of

_CODE_GOES_HERE = "\ue000"
"""A character for private use, which rendered text never holds."""
_MARKS = re.compile(
    r"(?P<sourced>⟨(?:applied|computed)⟩)|(?P<own>⟨(?:own|guess)⟩)"
    r"|(?P<warning>⚠(?: Doubted:| Contradicted:| No source has)?|⟨[^⟩]*⟩?)"
)
_THEME = Theme({"markdown.sourced": "green", "markdown.own": "magenta", "markdown.warning": "red"})


def print_body(console: Console, markdown: str) -> None:
    document, code = _Document("", hyperlinks=False), list[Token]()
    for token in tokens_of(markdown.replace(_CODE_GOES_HERE, "")):
        if token.type in ("fence", "code_block"):
            code.append(token)
            document.parsed += _paragraph(Token("text", "", 0, content=_CODE_GOES_HERE))
        elif token.type == "math_block":
            tex = "\n".join(line.strip() for line in token.content.strip().split("\n"))
            document.parsed += _paragraph(Token("code_inline", "code", 0, content=tex))
        else:
            token.children = token.children and [t for c in token.children for t in _coloured(c)]
            document.parsed.append(token)
    segments = list[Segment]()
    with console.use_theme(_THEME):
        lines = console.render_lines(Padding(document, (0, 0, 1, 2)))
    for line in lines:
        is_code = any(_CODE_GOES_HERE in segment.text for segment in line)
        segments += _highlighted(console, code.pop(0)) if is_code else [*line, Segment.line()]
    console.print(Segments(segments), crop=False, end="")


def _coloured(token: Token) -> Iterator[Token]:
    """Only moot's own marks, since their signs stand in code wherever others wrote them."""
    position = 0
    for mark in _MARKS.finditer(token.content if token.type == "text" else ""):
        style = mark.lastgroup or ""
        yield token.copy(content=token.content[position : mark.start()])
        yield Token(f"{style}_open", style, 1)
        yield token.copy(content=mark[0])
        yield Token(f"{style}_close", style, -1)
        position = mark.end()
    yield token.copy(content=token.content[position:])


def _paragraph(content: Token) -> list[Token]:
    return [Token("paragraph_open", "p", 1), content, Token("paragraph_close", "p", -1)]


def _highlighted(console: Console, code: Token) -> Iterator[Segment]:
    """Between two lines, so that it cannot pass for moot's own words."""
    edge = Segment("┄" * min(console.width, 40) + "\n", console.get_style("dim"))
    syntax = Syntax("", code.info.strip() or "text", theme="ansi_dark", tab_size=0)
    yield from (edge, *syntax.highlight(code.content).render(console), edge)


class _Heading(Heading):
    """Plainer than Rich's, whose colours would be taken for marks."""

    def __init__(self, tag: str) -> None:
        super().__init__(tag)
        self.style_name = "bold underline" if tag <= "h3" else "bold"


class _Table(TableElement):
    """A narrow column folds its words, where it would cut them short."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            if isinstance(table, Table):
                table.show_edge = False
                table.show_lines = console.measure(table).maximum >= options.max_width
                for column in table.columns:
                    column.overflow = "fold"
            yield table


class _Document(Markdown):
    inlines = Markdown.inlines | _MARKS.groupindex.keys()
    elements: ClassVar[dict[str, type[MarkdownElement]]] = Markdown.elements | {
        "heading_open": _Heading,
        "table_open": _Table,
    }
