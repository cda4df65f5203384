"""Writing a table so that each row is one line that carries its own column names."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, zip_longest

from moot.grounding.documents.builder import Table, TextBuilder
from moot.grounding.documents.cells import LONGEST_NAME, Cell, Row, filled
from moot.grounding.documents.headers import completed, marked
from moot.grounding.documents.lengths import LONGEST, divide, size_of
from moot.grounding.documents.row_groups import grouped
from moot.text.words import shorten

_BETWEEN_CELLS = " | "
_EMPTY = "(empty)"
# In a wider table, naming every empty cell would bury the filled ones.
_WIDEST_WITH_EMPTY_CELLS = 12
_GROUP = "Group"


def write_table(builder: TextBuilder, rows: Sequence[Row], indent: int = 0) -> None:
    """Rows above the column names, such as a title, are written as they are."""
    rows = [row for row in rows if any(cell.text for cell in row)]
    first, end = _header_of(rows)
    header, below = completed(rows[first:end], rows[end:])
    names = _names(header)
    data = [row for row in below if not _repeats(row, names)]
    for row in rows[:first] if data else rows:
        _write_plainly(builder, row, indent)
    if not data:
        return
    width = max(len(names), *map(len, data))
    body = list(grouped(data)) if names or width > 2 else [("", row) for row in data]
    groups = {group for group, _ in body if group}
    if len(groups) > 1 and not any(row[0].text for group, row in body if group):
        # The groups' names have a column of their own.
        body = [("", [Cell(group), *row[1:]] if group else row) for group, row in body]
    for group, row in body:
        _write(builder, row, _lines(row, names, group), indent)
    columns = _padded(names, width)
    cells = [_padded([cell.stored or cell.text for cell in row], width) for _, row in body]
    if any(group for group, _ in body):
        columns = (*columns, _GROUP)
        cells = [(*row, group) for row, (group, _) in zip(cells, body, strict=True)]
    builder.add_table(Table(name=builder.sheet, columns=columns, rows=tuple(cells)))


def write_unmarked(
    builder: TextBuilder, rows: Sequence[Row], indent: int = 0, usually_named: bool = False
) -> None:
    """Rows of which none is marked as a header."""
    for titles, table in marked(rows, usually_named):
        for row in titles:
            _write_plainly(builder, row, indent)
            builder.end_block()
        write_table(builder, table, indent)
        builder.end_block()


def _write_plainly(builder: TextBuilder, row: Row, indent: int) -> None:
    _write(builder, row, [_BETWEEN_CELLS.join(cell.text for cell in filled(row))], indent)


def _write(builder: TextBuilder, row: Row, lines: Iterable[str], indent: int) -> None:
    links = list(dict.fromkeys(link for cell in row for link in cell.links))
    for line in () if builder.is_full else lines:
        builder.line(line, indent, [link for link in links if link.label in line])


def _repeats(row: Row, names: Sequence[str]) -> bool:
    return bool(names) and all(cell.text == name for cell, name in zip(row, names, strict=False))


def _padded(texts: Sequence[str], width: int) -> tuple[str, ...]:
    return (*texts, *[""] * (width - len(texts)))


def _header_of(rows: Sequence[Row]) -> tuple[int, int]:
    """The first row of column names, and the first row after them."""
    first = 0
    while first < len(rows) - 1 and len(rows[first]) > 1 and len(filled(rows[first])) == 1:
        if rows[first][0].is_header and rows[first][0] is not rows[first][1]:
            break
        if filled(rows[first])[0].is_header and not rows[first][0].text:
            break
        first += 1
    end = first
    while end < len(rows) and all(cell.is_header for cell in filled(rows[end])):
        end += 1
    # Where every cell is set as a header, the setting says nothing.
    return (
        (first, first + 1 if end == len(rows) and end > first else end) if end > first else (0, 0)
    )


def _names(header: Sequence[Row]) -> list[str]:
    columns = zip_longest(*header, fillvalue=Cell(""))
    return [
        shorten(" ".join(cell.text for cell in filled(column)), LONGEST_NAME).rstrip(":")
        for column in columns
    ]


def _lines(row: Row, names: Sequence[str], group: str) -> Iterator[str]:
    """A row that is too long for a passage goes on in more lines, each with its first cell."""
    fields = list(_fields(row, names))
    if group:
        fields[0] = (f"{group}{_BETWEEN_CELLS}{fields[0][0]}", fields[0][1])
    line = _BETWEEN_CELLS.join(name + value for name, value in fields)
    if len(fields) == 1 or size_of(line) <= LONGEST:
        yield line
        return
    key = shorten("".join(fields[0]), 80)
    is_whole = key == "".join(fields[0])
    room = LONGEST - size_of(key) - len(_BETWEEN_CELLS)
    line = key if is_whole else ""
    for name, value in fields[is_whole:]:
        for start, end in divide(value, (0, len(value)), max(room - size_of(name), 100)):
            field = name + value[start:end]
            if line and size_of(line) + len(_BETWEEN_CELLS) + size_of(field) > LONGEST:
                yield line
                line = key
            line = f"{line}{_BETWEEN_CELLS}{field}" if line else field
    yield line


def _fields(row: Row, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each cell's column name, with its colon, and its value."""
    texts = filled(row)
    if len(texts) == 1 and len(row) > 1 and (row[0] is row[-1] or not names):
        yield "", texts[0].text
    elif not names and len(texts) == 2 and texts[0].is_header and not texts[1].is_header:
        yield f"{texts[0].text.rstrip(':')}: ", texts[1].text
    elif not names and [cell.is_header for cell in row] == [True, False] * (len(row) // 2):
        for label, value in zip(row[::2], row[1::2], strict=True):
            yield f"{label.text.rstrip(':')}: " * bool(label.text), value.text or _EMPTY
    else:
        cells = [*row, *(Cell("") for _ in names[len(row) :])]
        for cell, covered in groupby(zip_longest(cells, names, fillvalue=""), lambda pair: pair[0]):
            assert isinstance(cell, Cell)
            name = ", ".join(dict.fromkeys(str(name) for _, name in covered if name))
            if cell.text or (len(cells) <= _WIDEST_WITH_EMPTY_CELLS and (name or not names)):
                yield f"{name}: " if name else "", cell.text or _EMPTY
