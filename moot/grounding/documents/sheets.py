"""Finding the tables in a grid that marks none: a sheet, or a file of separated values."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from io import StringIO
from itertools import islice, pairwise

from moot.errors import MootError
from moot.grounding.documents.builder import TextBuilder, tidy
from moot.grounding.documents.converters.process import Slot
from moot.grounding.documents.limits import MAX_MARKUP_BYTES
from moot.grounding.documents.tables import Cell, Row, could_name_columns, is_figure, write_table

# Commas come last, since they also stand in numbers and in prose.
_DELIMITERS = "\t;|,"
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?\n')
_SAMPLE_ROWS = 200


def separated_values(source: str) -> list[list[Slot]]:
    """`csv.Sniffer` is misled by a title above the table, and by decimal commas."""
    if declared := _DECLARED_DELIMITER.match(source):
        source, delimiter = source[declared.end() :], declared[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda candidate: _agreement(source[:100_000], candidate))
    csv.field_size_limit(MAX_MARKUP_BYTES)
    reader = csv.reader(StringIO(source), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return [list(row) for row in reader]
    except csv.Error as error:
        raise MootError(f"Its quotation marks do not match, by line {reader.line_num}.") from error


def _agreement(sample: str, delimiter: str) -> int:
    """How many rows this delimiter gives the same number of columns."""
    rows = islice(csv.reader(StringIO(sample), delimiter=delimiter), _SAMPLE_ROWS)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def write_sheet(builder: TextBuilder, slots: Sequence[Sequence[Slot]]) -> None:
    for table in _tables(_grid(slots)):
        used = sorted({n for row in table for n, cell in enumerate(row) if cell.text})
        rows = [[row[n] if n < len(row) else Cell("") for n in used] for row in table]
        first, end = _header(rows)
        for row in rows[:first]:
            builder.paragraph(" | ".join(cell.text for cell in dict.fromkeys(row) if cell.text))
        write_table(builder, [*_as_header(rows[first:end]), *rows[end:]])
        builder.end_block()


def _grid(slots: Sequence[Sequence[Slot]]) -> list[list[Cell]]:
    grid: list[list[Cell]] = []
    for row in slots:
        grid.append(cells := [])
        for slot in row:
            cells.append(Cell(tidy(slot)) if isinstance(slot, str) else grid[slot[0]][slot[1]])
    return grid


def _tables(grid: Sequence[Row]) -> list[list[Row]]:
    """An empty row ends a table only if new column names follow it, perhaps under a title."""
    blocks: list[list[Row]] = [[]]
    for row in grid:
        if _width(row):
            blocks[-1].append(row)
        elif blocks[-1] and any(len(_distinct(row)) > 1 for row in blocks[-1]):
            blocks.append([])
    tables = blocks[:1]
    for block in filter(None, blocks[1:]):
        if _starts_table(block, tables[-1]):
            tables.append(block)
        else:
            tables[-1] += block
    return [table for table in tables if table]


def _starts_table(block: Sequence[Row], before: Sequence[Row]) -> bool:
    first, end = _header(block)
    if first == end or end == len(block):
        return False
    # Names stand over figures, or at least fill other columns than any row of the table before.
    pairs = zip(block[end - 1], block[end], strict=False)
    heads_figures = any(
        name.text and not is_figure(name.text) and is_figure(value.text) for name, value in pairs
    )
    return heads_figures or _width(block[first]) > max(map(_width, before[-_SAMPLE_ROWS:]))


def _header(rows: Sequence[Row]) -> tuple[int, int]:
    """The first row of column names, and the first row after them.

    Rows that fill half the columns or fewer, such as a title or a date of export, stand above it.
    """
    widest = max(map(_width, rows[:_SAMPLE_ROWS]))
    for number, (row, below) in enumerate(pairwise(rows[:_SAMPLE_ROWS])):
        third = rows[number + 2] if number + 2 < len(rows) else ()
        if _groups_columns(row, below, third):
            return number, number + 2
        if _width(row) * 2 > widest and len(_distinct(row)) > 1:
            if not could_name_columns(row, below):
                return number, number
            return number, number + 1 + _gives_units(below, third)
    return 0, 0


def _groups_columns(row: Row, below: Row, third: Row) -> bool:
    """Whether its cells each stand over several names, merged or with empty cells after them."""
    if not (third and could_name_columns(row, below) and could_name_columns(below, third)):
        return False
    filled = [number for number, cell in enumerate(row) if cell.text]
    if any(row[a] is row[b] for a, b in pairwise(filled)):
        return len(_distinct(row)) > 1 or filled[0] > 0
    has_gaps = any(b - a > 1 for a, b in pairwise(filled))
    names_gaps = all(name.text for cell, name in zip(row, below, strict=False) if not cell.text)
    return has_gaps and names_gaps and any(is_figure(cell.text) for cell in third)


def _gives_units(row: Row, below: Row) -> bool:
    pairs = [(cell.text, value.text) for cell, value in zip(row, below, strict=False) if cell.text]
    are_units = (len(unit) < 12 and is_figure(value) > is_figure(unit) for unit, value in pairs)
    return bool(pairs) and not row[0].text and all(are_units)


def _as_header(rows: Sequence[Row]) -> list[Row]:
    """Copies, since a merged cell may reach into the rows below."""
    texts = [[cell.text for cell in row] for row in rows]
    if len(texts) == 2:
        for column in range(1, len(groups := texts[0])):
            groups[column] = groups[column] or groups[column - 1]
        texts[1] = [low * (low != high) for high, low in zip(*texts, strict=False)]
    return [[Cell(text, is_header=True) for text in row] for row in texts]


def _width(row: Row) -> int:
    return sum(bool(cell.text) for cell in row)


def _distinct(row: Row) -> set[Cell]:
    return {cell for cell in row if cell.text}
