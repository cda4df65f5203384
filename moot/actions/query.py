"""Querying tables."""

from typing import Literal

from pydantic import Field

from moot.actions.base import RESULT, Action, Library, Result, fitting, share
from moot.text.words import counted, shorten

_MOST_ROWS = 50
_LONGEST_CELL = 300


class Query(Action):
    """Run one SQLite SELECT over whole tables. Use it to total, count or rank rows."""

    action: Literal["query"] = "query"
    sql: str = Field(
        min_length=1,
        description='Such as SELECT sum("Amount") FROM "Finance/bank.csv". Dates are ISO text.',
    )

    @property
    def summary(self) -> str:
        return f"query `{shorten(self.sql, 300)}`"

    def run(self, library: Library) -> Result:
        found = library.query(self.sql)
        lines = [
            " | ".join("" if cell is None else shorten(str(cell), _LONGEST_CELL) for cell in row)
            for row in found.rows[:_MOST_ROWS]
        ]
        shown = fitting(lines, library.room // 3, len)
        tables = ", ".join(f"{name} ({counted(size, 'row')})" for name, size in found.tables)
        count = share(len(shown), found.total, "row")
        given = [self.sql.strip(), f"Tables read: {tables or 'none'}", *found.unreadable]
        text = "\n".join([*given, f"{RESULT} {count}", " | ".join(found.columns), *shown])
        return Result(" ".join([f"{count}.", *found.unreadable]), [library.computed("query", text)])
