"""Words where they stand on a page, and the lines and columns that they form."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from moot.grounding.documents.cells import is_figure

TICKED, UNTICKED = "☒", "☐"

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")
_SHORTEST_PROSE = 15


@dataclass(eq=False, slots=True)
class Word:
    """Or several that stand together. It is measured from the top left of the page."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    is_bold: bool = False

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    def holds(self, other: "Word") -> bool:
        return self.left <= other.centre <= self.right and self.top <= other.middle <= self.bottom


class Rule(NamedTuple):
    """A horizontal line."""

    left: float
    right: float
    level: float


Line = list[Word]


def lines_of(words: Iterable[Word]) -> list[Line]:
    lines: list[Line] = []
    tallest = None
    for word in sorted(words, key=lambda word: word.middle):
        low, high = sorted((word.height, (tallest or word).height))
        is_level = tallest and word.middle - tallest.middle < low * 0.5 + high * 0.1
        # A line of another block may stand between two lines, and must not join them.
        if tallest and is_level and word.middle - lines[-1][0].middle < high * 0.8:
            lines[-1].append(word)
            tallest = word if word.height > tallest.height else tallest
        else:
            lines.append([tallest := word])
    return [sorted(line, key=lambda word: word.left) for line in lines]


def joined(words: Sequence[Word]) -> Word:
    texts = [words[0].text]
    for before, word in pairwise(words):
        is_apart = not -word.height < word.left - before.right < word.height * 0.08
        texts += [" " * is_apart, word.text]
    is_reversed = sum(bool(_RIGHT_TO_LEFT.match(word.text)) for word in words) * 2 > len(words)
    longest = max(words, key=lambda word: len(word.text))
    return Word(
        "".join(texts[::-1] if is_reversed else texts),
        words[0].left,
        longest.top,
        max(word.right for word in words),
        longest.bottom,
        all(word.is_bold for word in words if any(map(str.isalnum, word.text))) and longest.is_bold,
    )


def phrases(line: Line, gap: float) -> Line:
    """The line, divided where words are more than `gap` of their height apart."""
    parts = [[line[0]]]
    for before, word in pairwise(line):
        if word.left - before.right > gap * max(word.height, before.height):
            parts.append([])
        parts[-1].append(word)
    return [joined(part) for part in parts]


def overlap(one: Word | Rule, other: Word | Rule) -> float:
    return min(one.right, other.right) - max(one.left, other.left)


def halves_of_spread(words: Sequence[Word], rules: Sequence[Rule], fold: float) -> list[list[Word]]:
    """The two pages, if nothing crosses the fold and neither side is only columns of a table."""
    halves = [[w for w in words if w.right < fold], [w for w in words if w.left > fold]]
    if sum(map(len, halves)) < len(words) or any(r.left < fold < r.right for r in rules):
        return []
    sides = [[phrases(line, 1.5) for line in lines_of(half)] for half in halves]
    are_pages = all(
        len(side) > 2
        and _mostly(len(line) == 1 or is_figure(line[-1].text) for line in side)
        and _mostly(not is_figure(line[0].text) for line in side)
        and sum(len(line[0].text) for line in side) > _SHORTEST_PROSE * len(side)
        for side in sides
    )
    is_bare = all(abs(edge - fold) > fold * 0.03 for w in words for edge in (w.left, w.right))
    return halves if are_pages and is_bare else []


def columns_of(lines: list[Line], rules: Sequence[Rule]) -> Iterator[list[Line]]:
    """The lines in reading order, in stretches that have no running text beside them."""
    parts = [phrases(line, 0.45) if " " not in line[0].text else line for line in lines]
    for edge in _gutters(parts):
        end = 0
        for is_clear, run in groupby(not any(p.left < edge < p.right for p in ps) for ps in parts):
            start, end = end, end + len(list(run))
            if is_clear and end - start > 3 and _is_gutter(edge, lines[start:end], rules):
                words = [word for line in lines[start:end] for word in line]
                left = lines_of(word for word in words if word.centre < edge)
                right = lines_of(word for word in words if word.centre >= edge)
                for stretch in filter(None, (lines[:start], left, right, lines[end:])):
                    yield from columns_of(stretch, rules)
                return
    yield lines


def _gutters(lines: Sequence[Line]) -> list[float]:
    """Just left of each place where several lines begin."""
    starts = sorted((part.left, part.height) for line in lines for part in line)
    edges: list[float] = []
    for (left, height), (fourth, _) in zip(starts, starts[3:], strict=False):
        if (
            fourth - left < height / 2
            and left > (edges[-1] if edges else starts[0][0]) + height * 3
        ):
            edges.append(left - height / 100)
    return edges


def _is_gutter(edge: float, lines: Sequence[Line], rules: Sequence[Rule]) -> bool:
    """Running text stands on both sides, or on one side of a table that has its own labels."""
    sides = [
        [
            phrases(side, 1.5)
            for line in lines
            if (side := [w for w in line if (w.centre < edge) is left])
        ]
        for left in (True, False)
    ]
    levels = {
        r.level
        for r in rules
        if r.left < edge < r.right and lines[0][0].bottom < r.level < lines[-1][0].top
    }
    if len(levels) > 1 or min(map(len, sides)) < 2:
        return False
    rows = [sum(map(_is_row, side)) for side in sides]
    flows = [
        _flows([line[end] for line in side if not _is_row(line)])
        for side, end in zip(sides, (-1, 0), strict=True)
    ]
    if all(flows) or not any(flows):
        return all(flows)
    text, other = sides if flows[0] else sides[::-1]
    sizes = [max(ln[-1].right for ln in side) - min(ln[0].left for ln in side) for side in sides]
    is_text = len(text) > 5 and _mostly(len(line) == 1 for line in text)
    is_table = rows[flows[0]] > max(2, len(other) / 2)
    return is_text and is_table and max(sizes) < min(sizes) * 1.6


def _is_row(line: Line) -> bool:
    return is_figure(line[-1].text) > is_figure(line[0].text)


def _flows(lines: Sequence[Word]) -> bool:
    """Whether most lines fill their column, and sentences run on from one to the next."""
    if len(lines) < 2:
        return False
    widths = sorted(line.right - line.left for line in lines)
    full = widths[len(widths) * 3 // 4] * 0.8
    are_full = (w.right - w.left > full and len(w.text) > _SHORTEST_PROSE for w in lines)
    run_on = sum(line.text[0].isalpha() and not line.text[0].isupper() for line in lines)
    return _mostly(are_full) and run_on * 3 >= len(lines)


def _mostly(signs: Iterable[bool]) -> bool:
    counts = Counter(signs)
    return counts[True] >= counts.total() * 0.6
