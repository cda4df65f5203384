"""One SELECT, on an in-memory copy of the tables that it names."""

import json
import math
import re
import sqlite3
import threading
import time
from collections.abc import Sequence
from decimal import Decimal
from difflib import get_close_matches
from functools import cache, partial
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from moot.errors import UsageError
from moot.grounding.tables.columns import Value
from moot.grounding.tables.named import NamedTable, quoted
from moot.records import Record
from moot.text.words import shorten

MOST_SECONDS = 10
MOST_BYTES = 1_000_000_000
_MOST_KEPT_BYTES = 200_000_000
_LONGEST_VALUE = 1_000_000
_MOST_RESULT_CHARACTERS = 100_000_000
_LISTED_NAMES = 30
_TOKEN = re.compile(
    r"""'[^']*'|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?\*/|"(?P<name>(?:[^"]|"")*)"|(?P<divide>/)"""
    # `total(a) AS (` names a subquery.
    r"|\b(?P<adds>sum|total|avg)(?=\s*\()(?!\s*\([^()]*\)\s*as\s*\()|\b(?P<window>over)\b",
    re.S | re.I,
)
_EXACT = "moot_exact_"
_ALLOWED = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE)
_ONLY_SELECT = "Only one SELECT statement can be run."
_lock = threading.Lock()


class QueryResult(Record):
    columns: tuple[str, ...]
    rows: tuple[tuple[Value, ...], ...]
    total: int
    """The rows in the whole result, of which `rows` are the first."""
    used: tuple[tuple[str, int], ...]
    """The name and the row count of each table read."""
    unreadable: tuple[str, ...]
    """Sentences on what may make the result wrong, such as cells that could not be read."""


def run_query(sql: str, tables: Sequence[NamedTable], limit: int = 50) -> QueryResult:
    """UsageError says how to mend a statement that is wrong, or that goes past a limit."""
    sql = sql.encode(errors="replace").decode()
    if not re.match(r"(?is)(?:\s|--[^\n]*\n|/\*.*?\*/)*+(?:select|with|values)\b", sql):
        raise UsageError(f"{_ONLY_SELECT} {_tables_hint(tables, '')}")
    with _lock:
        return _database().query(sql, tables, limit)


class _ExactSum:
    """Adds decimals as they are written. SQLite's own sum would also read `1,234` as 1."""

    def __init__(self, name: str, caveats: list[str]) -> None:
        self._name, self._caveats = name, caveats
        self._sum, self._count = Decimal(), 0
        self._is_whole = name == "sum"

    def step(self, value: Value) -> None:
        if isinstance(value, int | float):
            self._sum += Decimal(repr(value))
            self._count += 1
            self._is_whole &= isinstance(value, int)
        elif value is not None and not self._caveats:
            example = shorten(str(value), 40)
            self._caveats.append(f"{self._name.upper()} left out text, such as “{example}”.")

    def finalize(self) -> Value:
        if not self._count:
            return 0.0 if self._name == "total" else None
        result = self._sum / self._count if self._name == "avg" else self._sum
        return int(result) if self._is_whole else float(result)


class _Database:
    def __init__(self) -> None:
        self._connection = sqlite3.connect(":memory:", check_same_thread=False, cached_statements=0)
        # Sorting must not spill the owner's rows into a temporary file.
        self._connection.execute("PRAGMA temp_store = MEMORY")
        self._connection.execute(f"PRAGMA hard_heap_limit = {MOST_BYTES}")
        self._loaded: dict[str, tuple[NamedTable, int]] = {}
        """By the name that a statement gave it: the table and its size."""
        self._read: dict[str, set[str]] = {}
        self._caveats: list[str] = []
        for name in ("sum", "total", "avg"):
            adder: Any = partial(_ExactSum, name, self._caveats)
            self._connection.create_aggregate(_EXACT + name, 1, adder)

    def query(self, sql: str, tables: Sequence[NamedTable], limit: int) -> QueryResult:
        self._forget_changed(tables)
        while True:
            try:
                return self._result(sql, limit)
            except (sqlite3.Error, MemoryError, ValueError, OverflowError) as error:
                name = str(error).removeprefix("no such table: ")
                if (
                    name == str(error)
                    or name in self._loaded
                    or not (table := _named(name, tables))
                ):
                    raise UsageError(self._explained(error, sql, tables)) from error
            self._load(name, table)

    def _forget_changed(self, tables: Sequence[NamedTable]) -> None:
        """And those that are no longer on offer, so that no statement can read them."""
        is_full = sum(size for _, size in self._loaded.values()) > _MOST_KEPT_BYTES
        for name, (old, size) in list(self._loaded.items()):
            new = _named(name, tables)
            if is_full or not new or (new.name, new.outline) != (old.name, old.outline):
                self._connection.execute(f"DROP TABLE {quoted(name)}")
                del self._loaded[name]
            else:
                self._loaded[name] = new, size

    def _load(self, name: str, table: NamedTable) -> None:
        columns, rows = table.outline.columns, table.rows()
        # Without a type '2026' would not equal 2026, and NUMERIC makes 4.00 a whole number.
        types = [
            "TEXT COLLATE NOCASE" if c.kind != "number" else "REAL" if c.places else "NUMERIC"
            for c in columns
        ]
        declared = ", ".join(f"{quoted(c.name)} {t}" for c, t in zip(columns, types, strict=True))
        try:
            with self._connection as connection:
                connection.execute("BEGIN")
                connection.execute(f"CREATE TABLE {quoted(name)} ({declared})")
                insert = f"INSERT INTO {quoted(name)} VALUES ({','.join('?' * len(columns))})"
                connection.executemany(insert, json.loads(rows))
        except (sqlite3.Error, MemoryError) as error:
            raise UsageError(f"{quoted(table.name)} is too large to query. {error}") from error
        self._loaded[name] = table, len(rows)

    def _result(self, sql: str, limit: int) -> QueryResult:
        self._read.clear()
        self._caveats.clear()
        names, rows, total = self._fetch(_strict(sql), limit)
        used = {t.name: (t, self._read[n]) for n, (t, _) in self._loaded.items() if n in self._read}
        columns = [(t, c) for t, read in used.values() for c in t.outline.columns if c.name in read]
        caveats = [
            f"Column {quoted(column.name)} of {quoted(table.name)}: {caveat}."
            for table, column in columns
            for caveat in column.caveats
        ]
        caveats += dict.fromkeys(line for table, _ in used.values() for line in table.caveats)
        exact = _strict(sql, "*1.0/")
        if exact != _strict(sql) and self._fetch(exact, limit)[1] != rows:
            caveats.append(
                "A division of whole numbers dropped its remainder. `1.0 * a / b` keeps it."
            )
        places = max((column.places for _, column in columns), default=0)
        return QueryResult(
            columns=tuple(name.replace("`", '"').replace(_EXACT, "") for name in names),
            rows=tuple(tuple(_tidy(value, places) for value in row) for row in rows),
            total=total,
            used=tuple((name, table.outline.row_count) for name, (table, _) in used.items()),
            unreadable=(*caveats, *self._caveats),
        )

    def _fetch(self, sql: str, limit: int) -> tuple[list[str], list[tuple[Value, ...]], int]:
        connection, deadline = self._connection, time.monotonic() + MOST_SECONDS
        connection.set_authorizer(self._authorize)
        connection.set_progress_handler(lambda: time.monotonic() > deadline, 100)
        longest = connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        cursor = connection.cursor()
        try:
            rows, size = [], 0
            for row in islice(cursor.execute(sql), limit):
                rows.append(row)
                if (size := size + len(repr(row))) > _MOST_RESULT_CHARACTERS:
                    raise MemoryError
            return (
                [name for name, *_ in cursor.description],
                rows,
                len(rows) + sum(1 for _ in cursor),
            )
        finally:
            cursor.close()
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, longest)
            connection.set_progress_handler(None, 0)
            connection.set_authorizer(None)

    def _authorize(self, action: int, table: str | None, name: str | None, *_: object) -> int:
        if action == sqlite3.SQLITE_READ:
            # SQLite may give a table's name as the statement spells it.
            loaded = next((n for n in self._loaded if n.lower() == str(table).lower()), "")
            self._read.setdefault(loaded, set()).add(name or "")
            return sqlite3.SQLITE_DENY if str(table).startswith("sqlite_") else sqlite3.SQLITE_OK
        is_safe = action == sqlite3.SQLITE_FUNCTION and name not in (
            "load_extension",
            "fts3_tokenizer",
        )
        return sqlite3.SQLITE_OK if is_safe or action in _ALLOWED else sqlite3.SQLITE_DENY

    def _explained(self, error: Exception, sql: str, tables: Sequence[NamedTable]) -> str:
        message = str(error).rstrip(".").replace(_EXACT, "")
        if message == "interrupted":
            return f"The query took longer than {MOST_SECONDS} seconds. Narrow it."
        if isinstance(error, MemoryError) or "too big" in message:
            return "The query needs too much memory. Narrow it."
        if re.search("not authorized|prohibited|one statement|vtable constructor", message):
            return f"{_ONLY_SELECT} {_tables_hint(tables, '')}"
        if message.startswith("no such column"):
            hints = [
                f"{quoted(name)} has {', '.join(quoted(c.name) for c in table.outline.columns)}."
                for name, (table, _) in self._loaded.items()
                if name.lower() in sql.lower()
            ]
            hint = " ".join([*hints, "Names go in double quotes, and text in single quotes."])
        elif message.startswith("no such function"):
            hint = "This is SQLite: a date is text, and strftime('%m', date) gives its month."
        else:
            hint = _tables_hint(tables, message.partition("no such table: ")[2] or sql)
        return f"SQL error: {message}. {hint}"


_database = cache(_Database)


def _strict(sql: str, divide: str = "/") -> str:
    """SQLite takes an unknown name in double quotes for text. It never does so in backticks."""
    # Python crashes when a window function of its own meets an empty frame.
    exact = "" if any(token["window"] for token in _TOKEN.finditer(sql)) else _EXACT

    def rewritten(token: re.Match[str]) -> str:
        if token["adds"]:
            return exact + token[0]
        if token["name"] is None:
            return divide if token["divide"] else token[0]
        return "`" + token["name"].replace('""', '"').replace("`", "``") + "`"

    return _TOKEN.sub(rewritten, sql)


def _named(name: str, tables: Sequence[NamedTable]) -> NamedTable | None:
    """By its name in any case or, if no other table fits, by its file's name alone."""

    def short_names(table: NamedTable) -> list[str]:
        file = PurePosixPath(table.file)
        return [f"{start}{table.outline.part}".lower() for start in (file.name, file.stem)]

    fitting = (
        [table for table in tables if table.name == name]
        or [table for table in tables if table.name.lower() == name.lower()]
        or [table for table in tables if name.lower() in short_names(table)]
    )
    return fitting[0] if len(fitting) == 1 else None


def _tables_hint(tables: Sequence[NamedTable], wanted: str) -> str:
    names = [table.name for table in sorted(tables, key=lambda table: -table.outline.row_count)]
    close = get_close_matches(wanted[:200], names, _LISTED_NAMES, cutoff=0.4)
    listed = list(dict.fromkeys([*close, *names]))[:_LISTED_NAMES]
    more = f" and {len(names) - len(listed)} more" if len(names) > len(listed) else ""
    shown = ", ".join(map(quoted, listed)) or "none"
    return f"The tables, to be named in double quotes: {shown}{more}."


def _tidy(value: Value | bytes, places: int) -> Value:
    """Without the noise that binary fractions leave in a difference or a product."""
    if isinstance(value, bytes):
        return value.hex()
    if not isinstance(value, float):
        return value
    if not math.isfinite(value):
        return None
    is_noise = places and abs(value - round(value, places)) < 10 ** -(places + 6)
    value = round(value, places) if is_noise else float(f"{value:.14g}")
    return int(value) if value.is_integer() and abs(value) < 2**53 else value
