"""A table under the name that a query gives it."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from moot.grounding.documents.builder import Table
from moot.grounding.documents.document import Document
from moot.grounding.tables.columns import Column, Value, read_columns
from moot.records import Record
from moot.text.words import counted, shorten

_DESCRIBED_COLUMNS = 30


class Outline(Record):
    """All of a table but its rows."""

    part: str
    """What follows its file's name: `#Sheet`, `#2`, or nothing for the only table."""
    columns: tuple[Column, ...]
    row_count: int
    by_ocr: bool = False
    example: tuple[Value, ...]
    digest: str
    """Changes whenever the table does."""


@dataclass(frozen=True)
class NamedTable:
    file: str
    outline: Outline
    rows: Callable[[], str]
    """Fetches them as JSON, only when a query needs them."""
    unread: tuple[str, ...] = ()
    """What was missed in its file."""

    @property
    def name(self) -> str:
        return self.file + self.outline.part

    @property
    def caveats(self) -> list[str]:
        """What may have kept rows or cells out of it."""
        by_ocr = f"{quoted(self.name)} was read by OCR, which may mistake digits."
        in_part = f"{quoted(self.file)} was not wholly read: {' '.join(self.unread)}"
        return [by_ocr] * self.outline.by_ocr + [in_part] * bool(self.unread)


def tables_of(document: Document, name: str) -> list[NamedTable]:
    """`name` is the source's name in queries."""
    return [
        NamedTable(name, outline, partial(str, rows), document.unread)
        for outline, rows in typed_tables(document.tables)
    ]


def typed_tables(tables: Sequence[Table]) -> Iterator[tuple[Outline, str]]:
    parts = _distinct([table.name or str(number) for number, table in enumerate(tables, 1)])
    for table, part in zip(tables, parts, strict=True):
        names = [name or f"column {number}" for number, name in enumerate(table.columns, 1)]
        columns = list(zip(*table.rows, strict=True)) or [()] * len(names)
        typed = list(read_columns(names, columns))
        outline, text = outlined(typed, f"#{part}" if len(tables) > 1 else "")
        yield outline.but(by_ocr=table.by_ocr), text


def outlined(
    typed: Sequence[tuple[Column, Sequence[Value]]], part: str = ""
) -> tuple[Outline, str]:
    """The outline, and the rows as JSON."""
    names = _distinct([column.name for column, _ in typed])
    columns = tuple(column.but(name=name) for (column, _), name in zip(typed, names, strict=True))
    rows = list(zip(*(values for _, values in typed), strict=True))
    text = json.dumps(rows, separators=(",", ":"))
    fullest = min(rows[:20], key=lambda row: row.count(None), default=())
    outline = Outline(
        part=part,
        columns=columns,
        row_count=len(rows),
        example=tuple(shorten(cell, 40) if isinstance(cell, str) else cell for cell in fullest),
        digest=hashlib.blake2b(f"{columns}{text}".encode(), digest_size=16).hexdigest(),
    )
    return outline, text


def describe_tables(tables: Sequence[NamedTable], characters: int = 2500) -> str:
    """For a prompt, with the longest tables first."""
    lines: list[str] = []
    room = characters - len("000,000 more tables not shown.")
    for table in sorted(tables, key=lambda table: -table.outline.row_count):
        if len(line := _described(table)) < room:
            lines.append(line)
            room -= len(line) + 1
    if left_out := len(tables) - len(lines):
        lines.append(f"{counted(left_out, 'more table')} not shown.")
    return "\n".join(lines)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _described(table: NamedTable) -> str:
    outline = table.outline
    columns = [
        f"{quoted(column.name)} {column.kind}{column.unit and f' in {column.unit}'}"
        for column in outline.columns[:_DESCRIBED_COLUMNS]
    ]
    if more := len(outline.columns) - len(columns):
        columns.append(f"and {counted(more, 'more column')}")
    example = json.dumps(outline.example[:_DESCRIBED_COLUMNS], ensure_ascii=False)
    size = counted(outline.row_count, "row")
    return f"{quoted(table.name)} ({size}): {', '.join(columns)}. A row: {example}"


def _distinct(names: Sequence[str]) -> list[str]:
    """SQL ignores case, so the second of `Total` and `total` becomes `total 2`."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        while seen[key := name.lower()]:
            seen[key] += 1
            name = f"{name} {seen[key]}"
        seen[name.lower()] = 1
        distinct.append(name)
    return distinct
