"""Writing a table so that each row is one line that carries its own column names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest

from moot.grounding.documents.builder import Link, Table, TextBuilder
from moot.grounding.documents.lengths import LONGEST, divide, size_of
from moot.text.words import shorten

_BETWEEN_CELLS = " | "
_EMPTY = "(empty)"
# In a wider table, naming every empty cell would bury the filled ones.
_WIDEST_WITH_EMPTY_CELLS = 12
_LONGEST_NAME = 120
_FIGURE = re.compile(r"[^\w]*\d[\d\W]*(?:[^\W\d]{1,3}\.?)?")
_PERIOD = re.compile(r"(?:\d\d?[./]){0,2}(?:19|20)\d\d(?:[-/]\d\d){0,2}")


@dataclass(eq=False, slots=True)
class Cell:
    """A merged cell is the same object in every position that it covers."""

    text: str
    is_header: bool = False
    links: Sequence[Link] = ()


Row = Sequence[Cell]


def write_table(builder: TextBuilder, rows: Sequence[Row], indent: int = 0) -> None:
    """Rows above the column names, such as a title, are written as they are."""
    rows = [row for row in rows if _filled(row)]
    first, end = _header_of(rows)
    names = _names(rows[first:end])
    body = [row for row in rows[end:] if not _repeats(row, names)]
    if body:
        width = max(len(names), *map(len, body))
        cells = (_padded([cell.text for cell in row], width) for row in body)
        table = Table(name=builder.sheet, columns=_padded(names, width), rows=tuple(cells))
        builder.tables.append(table)
    for row in rows[:first] if body else rows:
        _write(builder, row, [_BETWEEN_CELLS.join(cell.text for cell in _filled(row))], indent)
    for row in body:
        _write(builder, row, _lines(row, names), indent)


def _write(builder: TextBuilder, row: Row, lines: Iterable[str], indent: int) -> None:
    links = [link for cell in _filled(row) for link in cell.links]
    for line in () if builder.is_full else lines:
        builder.line(line, indent, [link for link in links if link.label in line])


def _repeats(row: Row, names: Sequence[str]) -> bool:
    return bool(names) and all(cell.text == name for cell, name in zip(row, names, strict=False))


def _padded(texts: Sequence[str], width: int) -> tuple[str, ...]:
    return (*texts, *[""] * (width - len(texts)))


def could_name_columns(row: Row, below: Row) -> bool:
    """Years and dates may name columns of something else. Other figures are data."""
    for number, (cell, under) in enumerate(zip_longest(row, below[: len(row)], fillvalue=Cell(""))):
        is_period = number and _PERIOD.fullmatch(cell.text) and not _PERIOD.fullmatch(under.text)
        if len(cell.text) > _LONGEST_NAME or (is_figure(cell.text) and not is_period):
            return False
    return bool(_filled(row))


def is_figure(text: str) -> bool:
    return len(text) < 40 and bool(_FIGURE.fullmatch(text))


def _header_of(rows: Sequence[Row]) -> tuple[int, int]:
    """The first row of column names, and the first row after them."""
    first = 0
    while first < len(rows) - 1 and len(rows[first]) > 1 and len(_filled(rows[first])) == 1:
        if rows[first][0].is_header and rows[first][0] is not rows[first][1]:
            break
        if _filled(rows[first])[0].is_header and not rows[first][0].text:
            break
        first += 1
    end = first
    while end < len(rows) and all(cell.is_header for cell in _filled(rows[end])):
        end += 1
    # Where every cell is set as a header, the setting says nothing.
    return (
        (first, first + 1 if end == len(rows) and end > first else end) if end > first else (0, 0)
    )


def _names(header: Sequence[Row]) -> list[str]:
    columns = zip_longest(*header, fillvalue=Cell(""))
    return [
        shorten(" ".join(cell.text for cell in _filled(column)), _LONGEST_NAME).rstrip(":")
        for column in columns
    ]


def _lines(row: Row, names: Sequence[str]) -> Iterator[str]:
    """A row that is too long for a passage goes on in more lines, each with its first cell."""
    fields = list(_fields(row, names))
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
    filled = _filled(row)
    if len(filled) == 1 and len(row) > 1 and row[0] is row[-1]:
        yield "", filled[0].text
    elif not names and len(filled) == 2 and filled[0].is_header:
        yield f"{filled[0].text.rstrip(':')}: ", filled[1].text
    else:
        cells = [*row, *(Cell("") for _ in names[len(row) :])]
        for cell, covered in groupby(zip_longest(cells, names, fillvalue=""), lambda pair: pair[0]):
            assert isinstance(cell, Cell)
            name = ", ".join(dict.fromkeys(str(name) for _, name in covered if name))
            if cell.text or (len(cells) <= _WIDEST_WITH_EMPTY_CELLS and (name or not names)):
                yield f"{name}: " if name else "", cell.text or _EMPTY


def _filled(row: Row) -> list[Cell]:
    return [cell for cell in dict.fromkeys(row) if cell.text]
