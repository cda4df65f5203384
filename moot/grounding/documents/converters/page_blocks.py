"""The headings, paragraphs and tables of a page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby, pairwise
from statistics import median, median_low

from moot.grounding.documents.cells import Cell
from moot.grounding.documents.converters.page_tables import Grid, gap_between_blocks, tables_in
from moot.grounding.documents.converters.page_words import (
    Line,
    Rule,
    Word,
    columns_of,
    halves_of_spread,
    lines_of,
    phrases,
)

_OPENS_ITEM = re.compile(r"[☐☒☑•■▪◦●–-] |\(?\w{1,2}[.)] [^a-z]")


@dataclass(eq=False)
class Block:
    tag: str
    html: str = ""
    """Its content. A table has none until its cells are settled."""
    words: Sequence[Word] = ()
    grid: Grid | None = None
    goes_on: bool = False
    """Whether it is more of the table before it."""

    def __str__(self) -> str:
        element = f"<{self.tag}{' data-goes-on' * self.goes_on}>{self.content()}</{self.tag}>"
        return f"<ul>{element}</ul>" if self.tag == "li" else element

    def content(self) -> str:
        if self.html or not self.grid:
            return self.html
        names, rows = self.grid.names, self.grid.rows
        # What stands above two columns may be one more label with its value.
        tag = "td" if len(names) == 2 and names[0] and not self.grid.is_named else "th"
        header = "".join(f"<{tag}>{escape(name, quote=False)}</{tag}>" for name in names)
        cells = filter(None, [header, *("".join(map(_cell, row)) for row in rows)])
        return "".join(f"<tr>{row}</tr>" for row in cells)


def _cell(cell: Cell) -> str:
    text, gap = escape(cell.text, quote=False), " data-gap" * cell.follows_gap
    return f"<td data-indent={cell.indent}{gap}>{f'<b>{text}</b>' if cell.is_bold else text}</td>"


def html_of(blocks: Sequence[Block]) -> str:
    return "".join(map(str, blocks)).replace("</ul><ul>", "")


def laid_out(words: Sequence[Word], width: float, height: float) -> list[Block]:
    """All of a page that has no structure but where its words stand."""
    blocks: list[Block] = []
    for half in (width > height and halves_of_spread(words, (), width / 2)) or [list(words)]:
        for lines in columns_of(lines_of(half), ()):
            for part in with_tables(lines, ()):
                blocks += [part] if isinstance(part, Block) else paragraphs(part, words)
    return blocks


def with_tables(lines: list[Line], rules: Sequence[Rule]) -> Iterator[Block | list[Line]]:
    """The tables of figures, and the stretches of lines around them."""
    done = 0
    for taken, grid in tables_in(lines, rules):
        yield lines[done : taken.start]
        words = [word for number in taken for word in lines[number]]
        if (edge := gap_between_blocks(grid, words, rules)) is None:
            yield Block("table", words=words, grid=grid)
        else:
            yield from with_tables(lines_of(word for word in words if word.centre < edge), rules)
            yield from with_tables(lines_of(word for word in words if word.centre >= edge), rules)
        done = taken.stop
    yield lines[done:]


def paragraphs(lines: Sequence[Line], page: Sequence[Word]) -> Iterator[Block]:
    """Lines that have the same three or more columns are a table of words."""
    height = median_low([word.height for word in page] or [0])
    for width, run in groupby(lines, lambda line: max(len(phrases(line, 1.5)), 2)):
        stretch = list(run)
        if width > 2 and len(stretch) > 1:
            rows = [phrases(line, 1.5) for line in stretch]
            cells = [[Cell(cell.text, is_bold=cell.is_bold) for cell in row] for row in rows]
            words = [word for line in stretch for word in line]
            yield Block("table", words=words, grid=Grid(cells, rows[0], []))
        else:
            yield from (_paragraph(wrapped, height) for wrapped in _wrapped(stretch))


def _wrapped(lines: Sequence[Line]) -> list[list[Line]]:
    texts = [phrases(line, 1.5) for line in lines]
    left, right = min(t[0].left for t in texts), max(t[-1].right for t in texts)
    pitch = median([b[0].middle - a[0].middle for a, b in pairwise(texts)] or [0])
    groups = [[lines[0]]]
    for line, (before, text) in zip(lines[1:], pairwise(texts), strict=True):
        one, other = before[-1], text[0]
        is_close = other.middle - one.middle < min(pitch * 1.3, max(one.height, other.height) * 2.2)
        is_full = one.right - left > (right - left) * 0.75 and len(one.text) > 25
        is_alike = one.is_bold == other.is_bold and 0.75 < one.height / other.height < 1.33
        runs_on = other.text[0].islower() or (is_full and is_alike)
        if not (is_close and runs_on) or len(before + text) > 2 or _OPENS_ITEM.match(other.text):
            groups.append([])
        groups[-1].append(line)
    return groups


def _paragraph(lines: Sequence[Line], usual_height: float) -> Block:
    cells = [phrases(line, 1.5) for line in lines]
    text = "\n".join(" | ".join(cell.text for cell in line) for line in cells).replace(": |", ":")
    text = re.sub(r"(?<=[a-z])-\n(?=[a-z])|(?<=[\u3000-\u9fff])\n", "", text).replace("\n", " ")
    first = cells[0][0]
    is_title = len(cells) == len(cells[0]) == 1 and len(text) < 100 and text[-1] not in ".:"
    is_heading = is_title and (first.is_bold or first.height > usual_height * 1.4)
    words = [word for line in lines for word in line]
    return Block("h3" if is_heading else "p", escape(text, quote=False), words)
