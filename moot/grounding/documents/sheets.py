"""Finding the tables in a grid that marks none: a sheet, or a file of separated values."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from moot.grounding.documents.builder import Table, TextBuilder, tidy
from moot.grounding.documents.cells import (
    Cell,
    Row,
    could_name_columns,
    filled,
    is_figure,
    is_period,
)
from moot.grounding.documents.converters.process import BOLD, INDENT, STORED, Slot
from moot.grounding.documents.headers import (
    SAMPLE_ROWS,
    doubtful_names,
    header_of,
    is_labelled,
    starts_table,
    width_of,
)
from moot.grounding.documents.tables import write_unmarked
from moot.text.words import shorten

_MOST_LABELS = 12


def write_sheet(builder: TextBuilder, slots: Sequence[Sequence[Slot]]) -> None:
    tables = list(_tables(_grid(slots)))
    for table in tables:
        used = sorted(_columns(table))
        rows = [[row[n] if n < len(row) else Cell("") for n in used] for row in table]
        usually_named = not builder.sheet or len(rows) > _MOST_LABELS
        if len(tables) == len(rows) == 1 and _is_only_names(rows[0], usually_named):
            names = tuple(cell.text for cell in rows[0])
            builder.paragraph(" | ".join(names))
            builder.add_table(Table(name=builder.sheet, columns=names, rows=()))
        else:
            write_unmarked(builder, rows, usually_named=usually_named)
        if doubt := doubtful_names(rows[:SAMPLE_ROWS]):
            builder.unread.append(
                f"The row “{shorten(doubt, 40)}” may start another table, "
                "but is read under the column names above it."
            )


def _is_only_names(row: Row, usually_named: bool) -> bool:
    """As in an export that found nothing. Two plain words on a sheet are a label and its value."""
    is_set_so = usually_named or len(filled(row)) > 2 or all(cell.is_bold for cell in row)
    return len(filled(row)) > 1 and is_set_so and could_name_columns(row, ())


def _grid(slots: Sequence[Sequence[Slot]]) -> list[list[Cell]]:
    grid: list[list[Cell]] = []
    for row in slots:
        grid.append(cells := [])
        for slot in row:
            cells.append(_cell(slot) if isinstance(slot, str) else grid[slot[0]][slot[1]])
    return grid


def _cell(slot: str) -> Cell:
    shown, _, stored = slot.partition(STORED)
    text, is_bold = shown.lstrip(f"{BOLD}{INDENT} "), shown.startswith(BOLD)
    indent = len(shown) - len(text) - is_bold
    return Cell(tidy(text), is_bold=is_bold, indent=indent, stored=stored and tidy(stored))


def _tables(grid: Sequence[Row]) -> Iterator[list[Row]]:
    for stretch in _one_below_another(grid):
        if (gap := _gap_between_tables(stretch)) is None:
            yield [row for row in stretch if width_of(row)]
        else:
            yield from _tables([row[:gap] for row in stretch])
            yield from _tables([_right_of(row, gap) for row in stretch])


def _one_below_another(grid: Sequence[Row]) -> list[list[Row]]:
    """An empty row ends a table only if new column names follow it, perhaps under a title."""
    blocks: list[list[Row]] = [[]]
    has_data = False
    for is_filled, rows in groupby(grid, lambda row: any(cell.text for cell in row)):
        if is_filled:
            blocks[-1] += (block := list(rows))
            filled(block[0])[0].follows_gap = True
            has_data = any(len(filled(row)) > 1 for row in block)
        elif has_data:
            blocks.append([])
    tables = blocks[:1]
    for block in filter(None, blocks[1:]):
        if _starts_table(block, tables[-1][-SAMPLE_ROWS:]):
            tables.append(block)
        else:
            tables[-1] += [(), *block]
    return [table for table in tables if table]


def _starts_table(block: Sequence[Row], before: Sequence[Row]) -> bool:
    used, used_before = sorted(_columns(block[:SAMPLE_ROWS])), _columns(before)
    is_narrow = len(used) == 2 < len(used_before) and used[1] == used[0] + 1 and len(block) > 1
    if is_narrow and is_labelled([row[used[0] : used[1] + 1] for row in block]):
        return True
    first, end = header_of(block)
    if first == end or end == len(block):
        return False
    # Names stand over figures, or at least fill other columns than any row of the table before.
    pairs = zip(block[end - 1], block[end], strict=False)
    heads_figures = any(
        name.text and not is_figure(name.text) and is_figure(value.text) for name, value in pairs
    )
    return (
        heads_figures
        or end - first > 1
        or starts_table(block[first : first + 2])
        or width_of(block[first]) > max(map(width_of, before))
        or not used_before & set(used)
        or (first > 0 and block[first][0].text != "" and set(used) != used_before)
    )


def _gap_between_tables(rows: Sequence[Row]) -> int | None:
    """An empty column may also only space figures out. Another table has labels of its own."""
    data = [row for row in rows if len(filled(row)) > 1]
    used = sorted(_columns(data))
    for number in range(2, len(used) - 1):
        if (column := used[number]) > used[number - 1] + 1:
            names, labels = (
                [cell.text for row in data for cell in row[n : n + 1] if cell.text][:SAMPLE_ROWS]
                for n in (used[0], column)
            )
            words = sum(map(_is_label, labels[1:]))
            if labels[0] == names[0] or (words * 2 >= len(labels) and _is_label(labels[-1])):
                return column
    return None


def _is_label(text: str) -> bool:
    return is_period(text) or (not is_figure(text) and any(map(str.isalpha, text)))


def _right_of(row: Row, column: int) -> Row:
    """Without a title that is merged across both tables."""
    return [Cell("") if cell is row[column - 1] else cell for cell in row[column:]]


def _columns(rows: Sequence[Row]) -> set[int]:
    return {number for row in rows for number, cell in enumerate(row) if cell.text}
