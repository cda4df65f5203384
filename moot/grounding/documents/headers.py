"""Finding the column names, or the labels, in a table that marks none."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from moot.grounding.documents.cells import Cell, Row, could_name_columns, filled, is_figure

SAMPLE_ROWS = 200

_MOST_HEADER_ROWS = 3
_NO_VALUE = re.compile(r"\W*|n/?a", re.IGNORECASE)
_DATE = re.compile(
    r"\d{1,4}([-./])\d\d?\1\d{2,4}|(?:\d\d?\.? \w{3,9}\.?|\w{3,9}\.? \d\d?,) (?:19|20)\d\d"
)
_YEAR_FIRST = re.compile(r"(?:19|20)\d\d(?![\d.,])")
_REFERENCE = re.compile(r"[A-Z]+[-/]\d{3,}\S*")
_UNIT = re.compile(r"%|[^\W\d]+\.?$")


def marked(rows: Sequence[Row], usually_named: bool) -> Iterator[tuple[Sequence[Row], list[Row]]]:
    """Each table among the rows: what stands above it, and its rows with names or labels marked.

    `usually_named` decides for two columns of plain words, which may as well be labels and values.
    """
    for table in _stacked([row for row in rows if width_of(row)]):
        first, end = header_of(table)
        labelled = _as_labels(table[first:], usually_named)
        yield table[:first], labelled or [*_as_header(table[first:end], table[end:]), *table[end:]]


def header_of(rows: Sequence[Row]) -> tuple[int, int]:
    """The first row of column names, and the first row after them.

    Rows that fill half the columns or fewer, such as a title or a date of export, stand above it.
    """
    rows = rows[:SAMPLE_ROWS]
    widest = max(map(width_of, rows))
    if widest == 1 and len(rows) > 2:
        figures = [is_figure(filled(row)[0].text) for row in rows]
        return 0, int(not figures[0] and all(figures[1:]))
    for number, (row, below) in enumerate(pairwise([*rows, ()])):
        end = number
        while end - number < _MOST_HEADER_ROWS - 1 and _groups_columns(*rows[end : end + 3]):
            end += 1
        if end > number:
            return number, end + 1
        is_full = width_of(row) * 2 > widest and len(filled(row)) > 1
        has_no_stub = widest == width_of(below) == len(row) == 2 and not row[0].text
        if is_full or has_no_stub or _is_set_as_names(row, below):
            if not (below and (could_name_columns(row, below) or _is_set_as_names(row, below))):
                return number, number
            return number, number + 1 + _gives_units(*rows[number + 1 : number + 3])
    return 0, 0


def completed(header: Sequence[Row], body: Sequence[Row]) -> tuple[Sequence[Row], Sequence[Row]]:
    """Markdown has one row of names, so a report's years and units land among its figures."""
    count = 0
    has_gap = len(header) == 1 and not all(cell.text for cell in header[0][:2])
    while has_gap and count < min(_MOST_HEADER_ROWS, len(body) - 1):
        row, below = body[count : count + 2]
        periods = [bool(_YEAR_FIRST.match(cell.text.replace(" ", ""))) for cell in row[1:]]
        has_amounts = any(is_figure(c.text) > p for c, p in zip(row[1:], periods, strict=True))
        are_words = width_of(below) > 1 and not any(is_figure(cell.text) for cell in below)
        names_periods = not count and width_of(header[0]) == 1 < len(periods) and all(periods)
        if has_amounts or (below[0].text and are_words) or (row[0].text and not names_periods):
            break
        count += 1
    rest = body[count:]
    return (_as_header([*header, *body[:count]], rest) if count else header), rest


def starts_table(rows: Sequence[Row]) -> bool:
    """Whether its first row is set as column names, which a bold total is not."""
    return len(rows) > 1 and _is_set_as_names(*rows[:2]) and could_name_columns(*rows[:2])


def doubtful_names(rows: Sequence[Row]) -> str:
    """The label of a row in plain type that may as well be the column names of a second table."""
    start = header_of(rows)[1]
    counts = Counter(cell.text for row in rows for cell in row)
    is_bare = not any(c.is_bold or any(map(str.isdigit, c.text)) for row in rows for c in row)
    has_one_gap = sum(row[0].follows_gap for row in rows[start + 1 :]) == 1
    for above, row, below in zip(rows[start:], rows[start + 1 :], rows[start + 2 :], strict=False):
        is_new = all(counts[c.text] == 1 and not _NO_VALUE.fullmatch(c.text) for c in row)
        if start and len(row) > 2 and is_new and not _is_bold(row) and could_name_columns(row, ()):
            pairs = zip(above, below, strict=True)
            parts_figures = sum(is_figure(a.text) and is_figure(b.text) for a, b in pairs) > 1
            if parts_figures or (is_bare and has_one_gap and row[0].follows_gap):
                return row[0].text
    return ""


def spread(groups: Sequence[str], names: Sequence[str]) -> list[str] | None:
    """Each group's name over all its columns, where every group has the same names below it.

    The file may have it over the first, the middle or the last of them.
    """
    places = [column for column, text in enumerate(groups) if text]
    for size in range(len(names) // len(places), 1, -1) if len(places) > 1 else ():
        for start in range(max(0, places[0] - size + 1), places[0] + 1):
            lefts = [start + size * number for number in range(len(places))]
            under = {tuple(names[left : left + size]) for left in lefts}
            holds = all(0 <= place - left < size for place, left in zip(places, lefts, strict=True))
            if holds and len(under) == 1 and all(names[start : start + size]):
                texts = [groups[place] for place in places for _ in range(size)]
                return [*groups[:start], *texts, *groups[start + len(texts) :]]
    return None


def is_labelled(rows: Sequence[Row]) -> bool:
    return bool(_as_labels(rows, usually_named=True))


def width_of(row: Row) -> int:
    return sum(bool(cell.text) for cell in row)


def _stacked(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """A row of bold names among the data starts another table, with the title above it."""
    start = 0
    for number in range(2, len(rows)):
        if any(cell.is_bold for cell in rows[number][1:]) and starts_table(
            rows[number : number + 2]
        ):
            top = number - (len(filled(rows[number - 1])) == 1)
            same = [cell.text for cell in rows[number]] == [cell.text for cell in rows[start]]
            has_data = any(len(filled(r)) > 1 and not _is_bold(r) for r in rows[start:top])
            if (
                has_data
                and not same
                and header_of(rows[start : start + SAMPLE_ROWS])[1] <= top - start
            ):
                yield rows[start:top]
                start = top
    if rows:
        yield rows[start:]


def _is_bold(row: Row) -> bool:
    """A workbook does not tell whether a figure is bold."""
    cells = filled(row)
    has_two = sum(cell.is_bold for cell in cells) > 1
    return has_two and all(cell.is_bold or is_figure(cell.text) for cell in cells)


def _is_set_as_names(row: Row, below: Row) -> bool:
    is_bold = _is_bold(row) and any(a.is_bold and b.is_bold for a, b in pairwise(row))
    if len(row) == 2 and not could_name_columns(row, below):
        return False
    return is_bold and width_of(row) * 2 > width_of(below) and not _is_bold(below)


def _as_labels(rows: Sequence[Row], usually_named: bool) -> list[Row]:
    """The rows with their labels marked, if they hold labels and values by turns."""
    pairs = [row for row in rows[:SAMPLE_ROWS] if len(filled(row)) > 1]
    if not pairs or len(pairs[0]) % 2 or _is_bold(pairs[0][:2]):
        return []
    labels = [cell for row in pairs for cell in row[::2] if cell.text]
    values = [cell for row in pairs for cell in row[1::2] if cell.text]
    texts = (cell.text for cell in values[1:] if not _NO_VALUE.fullmatch(cell.text))
    kinds = Counter(_kind(text, by_unit=not usually_named) for text in texts)
    is_alike = max(kinds.values(), default=0) >= kinds.total() * (0.6 if usually_named else 0.75)
    is_value = bool(values and (_DATE.match(values[0].text) or _REFERENCE.match(values[0].text)))
    heads_figures = is_alike and kinds["text"] * 2 < kinds.total() and not is_value
    are_set_off = all(cell.text.endswith(":") for cell in labels) or (
        all(cell.is_bold for cell in labels) and not any(cell.is_bold for cell in values)
    )
    if len(pairs[0]) == 2 and not are_set_off:
        is_named = heads_figures or (is_alike and usually_named) or not pairs[0][0].text
        are_distinct = len({cell.text for cell in labels}) == len(labels)
        is_list = not are_distinct or any(is_figure(cell.text) for cell in labels)
        are_set_off = not (is_named or is_list or len(pairs) == SAMPLE_ROWS)
    if not are_set_off:
        return []
    copies = {c: replace(c, is_header=True) for row in rows for c in row[::2] if width_of(row) > 1}
    return [[copies.get(cell, cell) for cell in row] for row in rows]


def _kind(text: str, by_unit: bool) -> str:
    if _DATE.match(text):
        return "date"
    return f"figure {_UNIT.findall(text) * by_unit}" if is_figure(text) else "text"


def _groups_columns(row: Row = (), below: Row = (), third: Row = ()) -> bool:
    """Whether its cells each stand over several names, merged or with empty cells beside them."""
    if not (third and could_name_columns(row, below) and could_name_columns(below, third)):
        return False
    places = [number for number, cell in enumerate(row) if cell.text]
    if any(row[a] is row[b] for a, b in pairwise(places)):
        return len(filled(row)) > 1 or places[0] > 0
    has_gaps = any(b - a > 1 for a, b in pairwise(places))
    pairs = list(zip(row, below, strict=False))[1:]
    names_gaps = all(name.text for cell, name in pairs if not cell.text)
    return has_gaps and (
        (names_gaps and any(is_figure(cell.text) for cell in third))
        or spread([c.text for c, _ in pairs], [name.text for _, name in pairs]) is not None
    )


def _gives_units(row: Row, below: Row = ()) -> bool:
    pairs = [(cell.text, value.text) for cell, value in zip(row, below, strict=False) if cell.text]
    are_units = (len(unit) < 12 and is_figure(value) > is_figure(unit) for unit, value in pairs)
    return bool(pairs) and not row[0].text and all(are_units)


def _as_header(rows: Sequence[Row], body: Sequence[Row]) -> list[Row]:
    """Copies, since a merged cell may reach into the rows below."""
    width = max(map(len, rows), default=0)
    texts = [[cell.text for cell in row] + [""] * (width - len(row)) for row in rows]
    # What stands over the rows' labels is about them, and about no other column.
    stub = int(bool(body) and not is_figure(body[0][0].text))
    for level in reversed(range(len(texts) - 1)):
        groups, names = texts[level][stub:], texts[level + 1][stub:]
        if len(filled(rows[level])) == width_of(rows[level]):
            texts[level][stub:] = spread(groups, names) or _filled_in(groups, names)
    for high, low in reversed(list(pairwise(texts))):
        low[:] = [name * (name != group) for group, name in zip(high, low, strict=True)]
    return [[Cell(text, is_header=True) for text in row] for row in texts]


def _filled_in(groups: list[str], names: Sequence[str]) -> list[str]:
    """A group's name stands over its first column, unless one is over the last column of all."""
    step = -1 if groups and groups[-1] and names[-1] and not groups[0] else 1
    current, texts = "", []
    for group, name in list(zip(groups, names, strict=True))[::step]:
        texts.append(group or current)
        current = texts[-1] if name else ""
    return texts[::step]
