"""Rows that only name the rows below them, such as a branch above its costs."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from math import isclose

from moot.grounding.documents.cells import LONGEST_NAME, Cell, Row, filled

_AMOUNT = re.compile(r"-?\d[\d,]*(?:\.\d+)?")


def grouped(rows: Sequence[Row]) -> Iterator[tuple[str, Row]]:
    """Each row with its group's name, if it has one. A row that is only such a name is left out."""
    labels = [next(cell for cell in row if cell.text) for row in rows]
    counts = Counter(label.text for label in labels)
    heads = _heads(rows, labels, counts)
    last = len(rows) - (len(heads) > 1 and _ends_with_sum(rows))
    path: list[str] = []
    run: list[str] = []
    end = 0
    for number, row in enumerate(rows):
        if number in heads:
            run.append(labels[number].text.rstrip(":："))
            if number + 1 not in heads or len(filled(row)) > 1:
                # Two names in a row are a group and its first subgroup.
                path, run = [*path[: -len(run)], *run], []
                end = min(_end_of_group(number, labels, heads, counts), last)
            if len(filled(row)) > 1:
                yield "", row
        else:
            yield " > ".join(path) if number < end else "", row


def _heads(rows: Sequence[Row], labels: Sequence[Cell], counts: Counter[str]) -> set[int]:
    """A row of data may have empty cells too, so something else has to set a name apart."""
    lone = {
        number
        for number, row in enumerate(rows[:-1])
        if len(row) > 1 and row[0].text and all(c is row[0] or not c.text for c in row)
        if len(row[0].text) <= LONGEST_NAME
    }
    repeats = max(counts.values()) > 1
    if not lone:
        # A pivot table has the sums in the row of the name.
        bold = {number for number, label in enumerate(labels[:-1]) if label.is_bold}
        are_apart = 0 in bold and len(bold) > 1 and not any(n + 1 in bold for n in bold)
        return bold if are_apart and repeats else set()
    looks = {_look(label) for number, label in enumerate(labels) if number not in lone}
    are_plain = all(counts[labels[n].text] == 1 and not any(_look(labels[n])) for n in lone)
    is_regular = not any(row[0].text for row in rows[: min(lone)]) and repeats and are_plain
    heads = {
        number
        for number in lone
        if (is_regular and len(lone) > 1)
        or (0 in lone and rows[number][0] is rows[number][1])
        or (_look(labels[number]) != (False, False) and _look(labels[number]) not in looks)
        or _look(labels[number]) > _look(labels[number + 1])
        or labels[number + 1].indent > labels[number].indent
    }
    # The last of several names in a row is the one that has the rows.
    for number in sorted(lone, reverse=True):
        if number + 1 in heads and _look(labels[number]) >= _look(labels[number + 1]):
            heads.add(number)
    return heads


def _ends_with_sum(rows: Sequence[Row]) -> bool:
    """A grand total is of no group. Where the groups have totals too, it is half of all."""
    column = max(number for number, cell in enumerate(rows[-1]) if cell.text)
    found = (_AMOUNT.search(cell.text) for row in rows for cell in row[column : column + 1])
    amounts = [float(match[0].replace(",", "")) if match else 0 for match in found]
    is_new = sum(map(bool, amounts)) > 2 and all(r[0].text != rows[-1][0].text for r in rows[:-1])
    return is_new and any(isclose(sum(amounts[:-1]), amounts[-1] * n) for n in (1, 2))


def _look(label: Cell) -> tuple[bool, bool]:
    return label.is_bold or label.is_header, label.text.endswith((":", "："))


def _end_of_group(head: int, labels: Sequence[Cell], heads: set[int], counts: Counter[str]) -> int:
    """A total that is set otherwise may be of several groups, unless each has one of its name."""
    first, end = labels[head + 1], head + 2
    for number in range(head + 2, len(labels)):
        label = labels[number]
        is_alike = (label.indent, label.is_bold) == (first.indent, first.is_bold)
        if number in heads or label.follows_gap:
            break
        if is_alike or (number == end and counts[label.text] > 1):
            end = number + 1
        elif label.indent <= first.indent:
            break
    return end
