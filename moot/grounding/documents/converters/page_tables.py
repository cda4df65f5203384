"""Tables of figures among the lines of a page.

liteparse fuses their rows, takes a second table for more of the first, and loses any header that
has several lines. It does well on ruled tables of words, and those are left to it.
"""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median, median_low

from moot.grounding.documents.cells import Cell, is_figure, is_period
from moot.grounding.documents.converters.page_headers import column_of, header_above, names_of
from moot.grounding.documents.converters.page_words import (
    TICKED,
    UNTICKED,
    Line,
    Rule,
    Word,
    joined,
    overlap,
    phrases,
)

_NO_FIGURE = re.compile(rf"[$€£¥]? ?[-–—]+ ?%?|[{TICKED}{UNTICKED}]")
_THOUSANDS = re.compile(r"\D{0,4}000s?\)?")
_LEADER = re.compile(r"(?: ?\.){4,}|^\.$|_{3,}")
_MOST_WRAPPED_LINES = 8


@dataclass
class Grid:
    rows: list[list[Cell]]
    columns: list[Word]
    names: list[str]
    """Empty if no header stands above it."""
    is_named: bool = False
    """Whether the names are sure to be no row of data."""


def tables_in(lines: Sequence[Line], rules: Sequence[Rule]) -> Iterator[tuple[range, Grid]]:
    """Each with the lines that it takes."""
    rows = [_cells(line) for line in lines]
    has_figures = [_has_figures(rows, number) for number in range(len(rows))]
    floor = end = 0
    for first in range(len(rows)):
        if first < end or not has_figures[first]:
            continue
        end = _end(rows, has_figures, first, rules)
        columns = _columns([row for row in rows[first:end] if len(row) > 1])
        figures = [cell for row in rows[first:end] for cell in row[1:] if _is_value(cell)]
        edge = min(column_of(cell, columns) for cell in figures)
        if not edge or not any(cell.text.strip("-–— ") for cell in figures):
            floor = end
            continue
        top, start = (
            floor + n for n in header_above(rows[floor : first + 1], columns, edge, rules)
        )
        if sum(has_figures[first:end]) > 1 or (top < start and len(rows[start - 1]) > 1):
            names = names_of(rows[top:start], columns, rules)
            is_named = start - top > 1 or rows[top][-1].is_bold > rows[first][-1].is_bold
            grid = Grid(_rows(rows[start:end], columns, rules), columns, names, is_named)
            yield range(top, end), grid
        floor = end


def gap_between_blocks(grid: Grid, words: Sequence[Word], rules: Sequence[Rule]) -> float | None:
    """Where what looks like one table is two, or is an address beside labels and values."""
    columns, height = grid.columns, words[0].height
    near = [r for r in rules if words[0].top - height < r.level < words[-1].bottom + height]
    for number, (left, right) in enumerate(pairwise(columns[:-1]), 1):
        if _is_value(right):
            continue
        ends, starts = ([r for r in near if r.left < c.centre < r.right] for c in (left, right))
        if number > 1 and min(len(ends), len(starts)) > 2:
            end, start = max(rule.right for rule in ends), min(rule.left for rule in starts)
            if start - end > height:
                return (end + start) / 2
        elif len(columns) == 3 and right.left - left.right > height * 5:
            labels, top = [row[1].text for row in grid.rows], "".join(grid.names[-1:])
            is_value = re.search(r"\d{3}", top) and not (grid.is_named or is_period(top))
            if is_value or all(label.endswith(":") for label in labels if label):
                return (left.right + right.left) / 2
    return None


def _cells(line: Line) -> Line:
    """A currency sign or a box belongs to what follows it, and a closing sign to what precedes."""
    words = [replace(word, text=text) for word in line if (text := _LEADER.sub("", word.text))]
    cells: Line = []
    for cell in phrases(words or line, 0.6):
        if cells and (
            (cells[-1].text in tuple("$€£¥") and _is_value(cell) and not _follows_figure(cells))
            or (cells[-1].text in (TICKED, UNTICKED) and cell.left - cells[-1].right < cell.height)
            or (cell.text in ("%", ")", ")%") and _is_value(cells[-1]))
        ):
            is_sign = _is_value(cell) and len(cells) > 1
            cell = replace(joined([cells[-1], cell]), left=(cell if is_sign else cells[-1]).left)
            cells.pop()
        elif split := re.fullmatch(r"(.*[\d)-]) (\$)", cell.text):
            cells.append(replace(cell, text=split[1], right=cell.right - cell.height))
            cell = replace(cell, text=split[2], left=cell.right)
        cells.append(cell)
    return cells


def _follows_figure(cells: Line) -> bool:
    """As the euro's sign does in much of Europe."""
    return (
        cells[-1].text == "€"
        and len(cells) > 1
        and cells[-1].left - cells[-2].right < cells[-1].height
    )


def _is_value(cell: Word) -> bool:
    return is_figure(cell.text) or bool(_NO_FIGURE.fullmatch(cell.text))


def _is_heading(cell: Word) -> bool:
    return is_period(cell.text) or bool(_THOUSANDS.fullmatch(cell.text))


def _has_figures(rows: Sequence[Line], number: int) -> bool:
    """Years that stand over other figures are column names."""
    values = [cell for cell in rows[number][1:] if _is_value(cell)]
    if not values or not all(map(_is_heading, values)):
        return bool(values)
    above, below = (
        [cell for row in near for cell in row[1:] if _is_value(cell) and not _is_heading(cell)]
        for near in (rows[max(number - 1, 0) : number], rows[number + 1 : number + 6])
    )
    is_over, is_under = (
        any(overlap(cell, value) > -cell.height for cell in cells for value in values)
        for cells in (below, above)
    )
    years = [int(year) for value in values for year in re.findall(r"(?:19|20)\d\d", value.text)]
    are_in_turn = len(years) > 1 and any(abs(a - b) == 1 for a, b in pairwise(years))
    is_amount = is_under and not are_in_turn and _gap(rows, number) < values[0].height
    return is_amount or not is_over


def _gap(rows: Sequence[Line], number: int) -> float:
    return rows[number][0].top - rows[number - 1][0].bottom


def _end(rows: Sequence[Line], has_figures: list[bool], first: int, rules: Sequence[Rule]) -> int:
    """The first line after the table."""
    height = rows[first][-1].height
    figures = [cell for cell in rows[first][1:] if _is_value(cell)]
    end, usual = first + 1, min(max(_gap(rows, first), 0) if first else height, height * 1.5)
    for number in range(first + 1, len(rows)):
        row, gap = rows[number], _gap(rows, number)
        over = [cell for cell in row if any(overlap(cell, figure) > 0 for figure in figures)]
        if gap > height * 3.5 or number - end > _MOST_WRAPPED_LINES:
            break
        if has_figures[number] or (over and all(_is_value(c) > _is_heading(c) for c in row)):
            if gap > usual + height and len(over) * 2 < sum(map(_is_value, row[1:])):
                break
            figures += [cell for cell in row[1:] if _is_value(cell) and cell not in over]
            end, usual = number + 1, min(usual, gap) if number > first + 1 else gap
        elif row[0].height > height * 1.25 and row[0].height > rows[end - 1][0].height * 1.25:
            break
        elif over:
            is_inside = over[0].left > rows[end - 1][0].right
            are_names = len({cell.text for cell in over}) > 1 or any(map(_is_heading, over))
            is_set_off = over[0].is_bold or gap > usual + height / 2 or number > end
            if not is_inside or are_names or is_set_off or (len(row) == 1 and gap > height / 2):
                break
            end = number + 1
        elif number == end and _ends_row(row, gap, usual, rows[end - 1], rules):
            end = number + 1
    return end


def _ends_row(row: Line, gap: float, usual: float, above: Line, rules: Sequence[Rule]) -> bool:
    """Whether a line without figures is part of the table even if no row follows it."""
    cell = row[0]
    if len(row) > 1:
        return gap < usual + cell.height / 2
    near = [rule.level for rule in rules if overlap(rule, cell) > 0]
    is_closed = any(above[0].middle < level < cell.middle for level in near)
    is_boxed = any(0 < level - cell.middle < cell.height * 4 for level in near)
    is_wrapped = is_boxed or cell.text[0].islower() or gap < usual - cell.height / 4
    is_under = any(overlap(cell, other) > 0 for other in above)
    return gap < cell.height / 2 and is_under and is_wrapped and not is_closed


def _columns(rows: Sequence[Line]) -> list[Word]:
    """The fullest rows come first, so that a cell that spans two columns does not fuse them."""
    columns: list[Word] = []
    for row in sorted(rows, key=len, reverse=True):
        for number, cell in enumerate(row):
            met = [column for column in columns if overlap(column, cell) > 0]
            if len(met) == 1 and sum(overlap(met[0], other) > 0 for other in row) == 1:
                if number or _is_value(cell) or not _is_value(met[0]):
                    met[0].left = min(met[0].left, cell.left)
                    met[0].right = max(met[0].right, cell.right)
            elif not met and (
                number or _is_value(cell) or all(cell.right < c.left for c in columns)
            ):
                columns.append(replace(cell))
    columns.sort(key=lambda column: column.left)
    # A spreadsheet sets words to the left of a column and figures to its right.
    for words, figures in list(pairwise(columns))[1:]:
        are_both = any(
            all(any(overlap(c, part) > 0 for c in row) for part in (words, figures)) for row in rows
        )
        if (
            _is_value(figures) > _is_value(words)
            and not are_both
            and overlap(words, figures) > -words.height * 4
        ):
            figures.left = words.left
            columns.remove(words)
    return columns


def _rows(lines: Sequence[Line], columns: list[Word], rules: Sequence[Rule]) -> list[list[Cell]]:
    """A cell's wrapped lines are joined, and a label that stands for several rows is in each."""
    placed = [_placed(line, columns) for line in lines]
    gaps = [_gap(lines, number) for number in range(1, len(lines))]
    is_row = [any(n and _is_value(c) for n, c in row.items()) for row in placed]
    between = [gap for gap, pair in zip(gaps, pairwise(is_row), strict=True) if all(pair)]
    usual = median_low(between or [max(gaps, default=0)])
    levels = sorted(rule.level for rule in rules if rule.left < columns[0].centre < rule.right)
    owners: dict[int, list[int]] = {}
    for band, members in groupby(range(len(lines)), lambda n: bisect(levels, lines[n][0].middle)):
        numbers = list(members)
        rows = [number for number in numbers if is_row[number]]
        labelled = [number for number in numbers if 0 in placed[number]]
        is_boxed = 0 < band < len(levels)
        if is_boxed and len(rows) > 1 and len({*labelled} & {*rows}) < 2 and labelled:
            label = joined([placed[number].pop(0) for number in labelled])
            for number in rows:
                placed[number][0] = label
        for number in filter(lambda number: placed[number], numbers):
            owner = (
                number if is_row[number] else _owner(number, placed, lines, rows, usual, is_boxed)
            )
            owners.setdefault(owner, []).append(number)
    height = median(line[0].height for line in lines)
    grid = []
    for numbers in owners.values():
        cells = [[placed[n][c] for n in numbers if c in placed[n]] for c in range(len(columns))]
        grid.append(
            [Cell(" ".join(w.text for w in c), is_bold=bool(c) and c[0].is_bold) for c in cells]
        )
        if cells[0]:
            grid[-1][0].indent = round(max(cells[0][0].left - columns[0].left, 0) * 2 / height)
        grid[-1][0].follows_gap = numbers[0] > 0 and gaps[numbers[0] - 1] > usual + height * 0.6
    return grid


def _placed(line: Line, columns: Sequence[Word]) -> dict[int, Word]:
    """A label, such as that of a total, may stand anywhere left of its figures."""
    placed: dict[int, Word] = {}
    for cell in line:
        column = column_of(cell, columns)
        is_astray = _is_value(columns[column]) or overlap(cell, columns[column]) <= 0
        if (
            not placed
            and not _is_value(cell)
            and is_astray
            and (line[1:] or cell.text[0].isupper())
        ):
            column = 0
        placed[column] = joined([placed[column], cell]) if column in placed else cell
    return placed


def _owner(
    number: int,
    placed: Sequence[dict[int, Word]],
    lines: Sequence[Line],
    rows: list[int],
    usual: float,
    is_boxed: bool,
) -> int:
    """The row that a line without figures is part of, of those between the same two rules."""
    cell = lines[number][0]
    before = max((row for row in rows if row < number), default=None)
    after = min((row for row in rows if row > number), default=None)
    if not rows or cell.text.endswith(":") or len(placed[number]) == len(max(placed, key=len)) > 1:
        return number
    if is_boxed and len(rows) == 1:
        return rows[0]
    if (
        after == number + 1
        and (0 not in placed[after] or placed[after][0].text[0].islower())
        and 0 in placed[number]
    ):
        return after
    up = _gap(lines, number) if before is not None else float("inf")
    down = _gap(lines, number + 1) if after is not None else float("inf")
    tight = usual - cell.height / 5
    if after is not None and down < min(tight, up - cell.height / 5):
        return after
    is_wrapped = up < tight or 0 not in placed[number] or cell.text[0].islower()
    return before if before is not None and is_wrapped else number
