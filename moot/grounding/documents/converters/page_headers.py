"""The column names above a table on a page, which may fill several lines and span columns."""

from collections.abc import Sequence
from dataclasses import replace

from moot.grounding.documents.converters.page_words import Line, Rule, Word, overlap
from moot.grounding.documents.headers import spread

_MOST_LINES = 6


def column_of(cell: Word, columns: Sequence[Word]) -> int:
    """The first that it mostly covers, or else the nearest."""
    shares = [overlap(cell, column) for column in columns]
    covered = (n for n, c in enumerate(columns) if shares[n] > (c.right - c.left) * 0.6)
    return next(covered, shares.index(max(shares)))


def header_above(
    lines: Sequence[Line], columns: Sequence[Word], edge: int, rules: Sequence[Rule]
) -> tuple[int, int]:
    """Where the header and the body start. The last line is the first with figures.

    `edge` is the first column of figures.
    """
    height = lines[-1][-1].height

    def is_near(number: int, heights: float) -> bool:
        """Whether the line above it is close, and is neither a heading nor running text."""
        if number == 0 or len(lines) - number > _MOST_LINES * 2:
            return False
        line = lines[number - 1]
        crosses = line[0].left < columns[0].right and line[0].right > columns[edge].centre
        is_large = len(line) == 1 and line[0].height > height * 1.25
        return (
            not (crosses or is_large) and lines[number][0].top - line[0].bottom < heights * height
        )

    def names_figures(line: Line) -> bool:
        if len(line) == 1 and line[0].text.endswith(":"):
            return False
        return line[-1].left > columns[edge - 1].right and column_of(line[-1], columns) >= edge

    def is_ruled(number: int) -> bool:
        above, below = lines[number - 1][0], lines[number][0]
        return any(
            above.middle < r.level < below.middle and overlap(r, columns[0]) > 0 for r in rules
        )

    start = first = len(lines) - 1
    while is_near(start, 2.5) and not names_figures(lines[start - 1]):
        start -= 1
    if not is_near(start, 2.5):
        first -= is_near(first, 1) and lines[first - 1][-1].text.endswith(":")
        return first, first
    top = start - 1
    while (
        start < first
        and not (is_ruled(start) or lines[start][-1].text.endswith(":"))
        and lines[start][0].is_bold == lines[top][0].is_bold
        and lines[start][0].top - lines[start - 1][0].bottom < height / 3
        and (is_ruled(start + 1) or len(lines[start]) > 1)
    ):
        start += 1
    while start - top < _MOST_LINES and is_near(top, 1.5):
        line, below = lines[top - 1], lines[top]
        has_stub = line[0].left < columns[0].right
        is_tight = is_near(top, 0.35) and not is_ruled(top)
        if below[0].is_bold > line[0].is_bold and has_stub:
            break
        if has_stub and len(line) >= len(columns) and below[0].left < columns[0].right:
            # The line below is a row that has words for figures, unless the names only wrap.
            start = start if is_tight and below[-1].is_bold else top
        elif not (is_near(top, 1) and names_figures(line)) or (has_stub and not is_tight):
            break
        top -= 1
    named = {column_of(cell, columns) for line in lines[top:start] for cell in line}
    return (top, start) if len(named - {0}) * 2 >= len(columns) - 1 else (first, first)


def names_of(lines: Sequence[Line], columns: list[Word], rules: Sequence[Rule]) -> list[str]:
    """A column that has a name but no value is added to `columns`."""
    if not lines:
        return []
    fullest = max(reversed(lines), key=len)
    strays = sorted(fullest, key=lambda cell: max(overlap(cell, column) for column in columns))
    has_stub = fullest[0].left < columns[0].right
    spare = len(fullest) + (not has_stub) - len(columns)
    columns += [
        replace(c) for c in strays[: max(spare, 0)] if all(overlap(c, o) < 0 for o in columns)
    ]
    columns.sort(key=lambda column: column.left)
    names, extents = [""] * len(columns), [replace(column) for column in columns]
    for line in reversed(lines):
        texts = _over_columns(line, extents, names, rules)
        for cell in line:
            if texts.count(cell.text) == 1 or line is fullest:
                own = extents[column_of(cell, extents)]
                own.left, own.right = min(own.left, cell.left), max(own.right, cell.right)
        names = [f"{text} {name}".strip() for text, name in zip(texts, names, strict=True)]
    return names


def _over_columns(
    line: Line, columns: Sequence[Word], below: Sequence[str], rules: Sequence[Rule]
) -> list[str]:
    """What the line says of each column."""
    places = [column_of(cell, columns) for cell in line]
    if len(line) == len(columns) - (line[0].left > columns[0].right):
        places = list(range(len(columns) - len(line), len(columns)))
    texts = [
        " ".join(cell.text for cell, place in zip(line, places, strict=True) if place == column)
        for column in range(len(columns))
    ]
    if all(texts[1:]) or not any(texts[1:]) or not any(below):
        return texts
    if spanned := spread(texts[1:], below[1:]):
        return [texts[0], *spanned]
    for cell, place in zip(line, places, strict=True):
        free = [n for n in range(1, len(columns)) if n == place or n not in places]
        for column in _spanned(cell, line, columns, free, rules) if place else ():
            texts[column] = texts[column] or cell.text
    return texts


def _spanned(
    cell: Word, line: Line, columns: Sequence[Word], free: list[int], rules: Sequence[Rule]
) -> list[int]:
    """The columns that a rule under the cell covers, or else those that it is centred on."""
    under = sorted(rule for rule in rules if 0 < rule.level - cell.middle < cell.height * 1.2)
    reach = Rule(cell.centre, cell.centre, 0)
    for rule in (*under, *reversed(under)):
        if overlap(rule, reach) > -1:
            reach = Rule(min(rule.left, reach.left), max(rule.right, reach.right), 0)
    is_own = reach.left > columns[0].right and sum(overlap(reach, c) > 0 for c in line) == 1
    if is_own and reach.right > reach.left:
        return [number for number in free if reach.left < columns[number].centre < reach.right]
    own = columns[column_of(cell, columns)]
    offsets = (cell.left - own.left, cell.right - own.right, cell.centre - own.centre)
    spans = [
        list(range(a, b + 1))
        for a in free
        for b in free
        if a < b and abs((columns[a].left + columns[b].right) / 2 - cell.centre) < cell.height * 2.5
    ]
    if min(map(abs, offsets)) < cell.height / 2:
        return []
    return max((span for span in spans if set(span) <= set(free)), key=len, default=[])
