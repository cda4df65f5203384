"""The cells of a table, whatever format it came from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

LONGEST_NAME = 120

_FIGURE = re.compile(
    r"[^\w]*(?:[A-Z]{3} (?!.*%)|[A-Z]{1,2}\$)?\d[\d\W]*(?:[eE][-+]\d+|[^\W\d]{1,3}\.?)?"
)
_PERIOD = re.compile(r"(?:\d\d?[./]){0,2}(?:19|20)\d\d(?:[-/–]\d\d(?:\d\d)?){0,2}[A-Z*]?")


class Link(NamedTuple):
    label: str
    target: str


@dataclass(eq=False, slots=True)
class Cell:
    """A merged cell is the same object in every position that it covers."""

    text: str
    is_header: bool = False
    links: Sequence[Link] = ()
    is_bold: bool = False
    indent: int = 0
    follows_gap: bool = False
    """Of a row's first cell: whether an empty row stood above it."""
    stored: str = ""
    """Its text with all the digits that a workbook stores, where that shows fewer."""


Row = Sequence[Cell]


def filled(row: Row) -> list[Cell]:
    return [cell for cell in dict.fromkeys(row) if cell.text]


def is_figure(text: str) -> bool:
    return len(text) < 40 and bool(_FIGURE.fullmatch(text))


def is_period(text: str) -> bool:
    return bool(_PERIOD.fullmatch(text))


def could_name_columns(row: Row, below: Row) -> bool:
    """Years and dates may name columns of something else. Other figures are data."""
    pairs = list(zip_longest(row, below[: len(row)], fillvalue=Cell("")))
    # One amount may happen to look like a year.
    under_periods = [is_period(under.text) for cell, under in pairs[1:] if is_period(cell.text)]
    return bool(filled(row)) and not any(
        len(cell.text) > LONGEST_NAME
        or cell.text in ("☐", "☑", "☒")
        or (is_figure(cell.text) and not (n and is_period(cell.text) and not all(under_periods)))
        for n, cell in enumerate(row)
    )
