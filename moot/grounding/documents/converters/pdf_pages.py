"""What goes on from one page of a PDF to the next: running heads, tables and sentences."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from moot.grounding.documents.cells import Cell, could_name_columns, is_figure
from moot.grounding.documents.converters.page_blocks import Block
from moot.grounding.documents.converters.page_headers import column_of
from moot.grounding.documents.converters.page_tables import Grid
from moot.grounding.documents.converters.page_words import lines_of, overlap, phrases
from moot.grounding.documents.headers import header_of, is_labelled, starts_table
from moot.text.sentences import sentence_spans

Page = list[Block]

_TAG = re.compile(r"<[^<>]*>")
_NO_LETTER = re.compile(r"[\W\d]+")
_LONGEST_PAGE_NUMBER = 20
_LONGEST_MARGINAL = 100
_MOST_MARGINAL = 2


def without_running_lines(pages: Sequence[Page]) -> list[Page]:
    """Drop page numbers, and keep once a line that is at the edge of most pages.

    liteparse's own rule also takes the first row of a table that stands high on its page.
    """

    def shapes(block: Block, page: int) -> set[tuple[str, int | None]]:
        if not (line := _TAG.sub("", block.html)) or block.grid or len(line) > 200:
            return set()
        # A number may differ from page to page only by counting along with the pages.
        numbers = re.finditer(r"\d{1,5}", line)
        return {
            (line, None),
            *((line[: n.start()] + line[n.end() :], int(n[0]) - page) for n in numbers),
        }

    trimmed = [list(page) for page in pages]
    for edge in (0, -1) * _MOST_MARGINAL:
        found = {n: shapes(page[edge], n) for n, page in enumerate(trimmed) if len(page) > 1}
        seen = Counter(shape for page in found.values() for shape in page)
        for shape, count in seen.most_common():
            numbers = [number for number in found if shape in found[number]]
            is_number = shape[1] is not None and len(shape[0]) < _LONGEST_PAGE_NUMBER
            if count < max(3, len(found) * 0.4):
                break
            # The first head and the last foot stay, where neither divides a sentence.
            for number in numbers if is_number else numbers[:-1] if edge else numbers[1:]:
                if trimmed[number][edge].tag[0] != "h" or not is_number:
                    del trimmed[number][edge]
                del found[number]
    return trimmed


def continue_tables(pages: Sequence[Page]) -> None:
    """A table without names, in the same columns as the one just before it, takes its names."""
    earlier: Grid | None = None
    between: list[str] = []
    seen: set[str] = set()
    for page in pages:
        is_first = True
        if earlier and len(between) <= _MOST_MARGINAL:
            for block in page[: _MOST_MARGINAL + 1]:
                _as_last_row(block, earlier)
        lines = list(map(_letters, page))
        for number, block in enumerate(page):
            if not (grid := block.grid):
                between.append(block.html)
                continue
            is_near = len(between) <= (_MOST_MARGINAL * 2 if is_first else 1)
            if earlier and is_near and all(len(html) < _LONGEST_MARGINAL for html in between):
                # What stood on an earlier page too is a running head, and no new title.
                is_titled = any(line and line not in seen for line in lines[:number])
                if is_first or len(grid.columns) > 2:
                    block.goes_on = _takes_names(grid, earlier, is_titled or not is_first)
            earlier, between, is_first = grid, [], False
        seen.update(lines)


def _letters(block: Block) -> str:
    return _NO_LETTER.sub("", _TAG.sub("", block.html))


def _as_last_row(block: Block, earlier: Grid) -> None:
    """One row by itself does not look like a table."""
    if block.grid or len(lines := lines_of(block.words)) != 1:
        return
    cells = phrases(lines[0], 0.6)
    if len(cells) == len(earlier.columns) == len(earlier.rows[-1]) and all(
        overlap(cell, column) > 0 and is_figure(cell.text) == is_figure(above.text)
        for cell, column, above in zip(cells, earlier.columns, earlier.rows[-1], strict=True)
    ):
        block.tag, block.html = "table", ""
        block.grid = Grid([[Cell(cell.text) for cell in cells]], cells, [])


def _takes_names(grid: Grid, earlier: Grid, is_apart: bool) -> bool:
    """Whether it is more of the earlier table."""
    names = earlier.names
    if not names and header_of(earlier.rows) == (0, 1) and len(earlier.columns) > 2:
        names = [cell.text for cell in earlier.rows[0]]
    own = grid.names or [cell.text for cell in grid.rows[0]]
    if not names or grid.names or own == names:
        return own == names and not is_apart
    if not earlier.is_named and is_labelled([[Cell(name) for name in names], *earlier.rows]):
        return False  # Its first line is one more label with its value.
    if starts_table(grid.rows[:2]) or (is_apart and could_name_columns(grid.rows[0], ())):
        return False
    places = [column_of(column, earlier.columns) for column in grid.columns]
    if any(_words(earlier, p) < 0 < _words(grid, n) - 1 for n, p in enumerate(places) if p):
        return False
    pairs = zip(grid.columns, places, strict=True)
    is_aligned = all(overlap(c, earlier.columns[place]) > -c.height / 2 for c, place in pairs)
    if is_aligned and len(set(places)) == len(places) > len(names) / 2:
        # A column may be empty on this page.
        cells = [dict(zip(places, row, strict=False)) for row in grid.rows]
        grid.rows = [[row.get(n, Cell("")) for n in range(len(names))] for row in cells]
        grid.columns = earlier.columns
    elif is_apart or len(places) != len(names):
        return False
    grid.names, grid.is_named = names, True
    return True


def _words(grid: Grid, column: int) -> int:
    """By how many its words outnumber its figures."""
    texts = [cell.text for row in grid.rows for cell in row[column : column + 1]]
    return sum(-1 if is_figure(text) else any(map(str.isalpha, text)) for text in texts)


def finish_sentences(pages: Sequence[Page], places: Sequence[str]) -> None:
    """The rest of a sentence moves to the page that it starts on, lest it lose its condition.

    It stays if the pages' `places` differ, since words from OCR must keep their mark.
    """
    for (page, place), (following, next_place) in pairwise(zip(pages, places, strict=True)):
        last, first = _outermost(page[::-1], following), _outermost(following, page)
        if not (last and first) or last.tag not in ("p", "li") or first.tag != "p":
            continue
        start, rest = _TAG.sub("", last.html).rstrip("\"'”’) "), _TAG.sub("", first.html)
        is_cut_off = len(start) > 20 and start[-1] not in ".!?:。！？"
        is_prose = len(start) > _LONGEST_MARGINAL and "<br" not in last.html[-100:]
        if place == next_place and is_cut_off and rest and (rest[0].islower() or is_prose):
            end = sentence_spans(first.html)[0][1]
            is_hyphenated = re.search(r"[a-z]-$", last.html) and rest[0].islower()
            last.html = (last.html[:-1] if is_hyphenated else f"{last.html} ") + first.html[:end]
            first.html = first.html[end:]


def _outermost(blocks: Page, other_page: Page) -> Block | None:
    """The first that is no page number, running line or footnote."""
    heights = sorted(word.height for block in blocks for word in block.words)
    for block, inner in zip(blocks[:6], [*blocks[1:], None], strict=False):
        if not (block.words and inner and inner.words) or block.grid:
            return block
        height = max(word.height for word in block.words)
        gap = min(
            abs(a.middle - b.middle)
            for a in (block.words[0], block.words[-1])
            for b in (inner.words[0], inner.words[-1])
        )
        is_marginal = (
            len(block.html) < _LONGEST_MARGINAL
            and gap > height * 2
            and not block.html[:1].islower()
        )
        is_repeated = any(_letters(block) == _letters(other) for other in other_page)
        is_marginal &= is_repeated or block.html.count(" ") < 5 or any(map(str.isdigit, block.html))
        is_marginal &= block.tag == "p" or inner.html[:1].islower()
        if not is_marginal and height > heights[len(heights) // 2] * 0.9:
            return block
    return None
