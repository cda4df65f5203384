"""The order in which the boxes on a slide are read, which is not that of their making."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from moot.grounding.documents.converters.package import Element

_ACROSS, _DOWN = 0, 1


class Box(NamedTuple):
    shape: Element
    start: tuple[float, float]
    size: tuple[float, float]

    def reach(self, axis: int) -> tuple[float, float]:
        """Boxes often overlap a little."""
        margin = self.size[axis] * 0.1
        return self.start[axis] + margin, self.start[axis] + self.size[axis] - margin


def rearrange(boxes: Sequence[Box]) -> None:
    """The shapes change places among themselves."""
    if len(boxes) > 1 and (parent := boxes[0].shape.getparent()) is not None:
        moved = dict(zip((box.shape for box in boxes), _ordered(boxes), strict=True))
        parent[:] = [moved[shape].shape if shape in moved else shape for shape in parent]


def _ordered(boxes: Sequence[Box]) -> list[Box]:
    rows, columns = _divided(boxes, _DOWN), _divided(boxes, _ACROSS)
    if len(rows) == len(columns) == 1:
        return sorted(boxes, key=lambda box: box.start[::-1])
    if len(columns) == 1:
        parts = rows[:1]
        for row in rows[1:]:
            if min(len(_divided(part, _ACROSS)) for part in (parts[-1], parts[-1] + row)) > 1:
                parts[-1] = parts[-1] + row
            else:
                parts.append(row)
    else:
        parts = rows if len(rows) > 1 and _reads_across(rows, columns) else columns
    return [box for part in parts for box in _ordered(part)]


def _reads_across(rows: list[list[Box]], columns: list[list[Box]]) -> bool:
    """A figure stays with its label. Failing that, what stands closer belongs together."""
    if min(map(len, rows[:-1])) < 2:
        return False
    above, beside = (
        (not any(map(_has_figure, parts[0])) and any(map(_has_figure, parts[-1])))
        or (all(map(_has_figure, parts[0])) and not all(map(_has_figure, parts[-1])))
        for parts in (rows, columns)
    )
    if above != beside:
        return beside
    return _narrowest_gap(columns, _ACROSS) < _narrowest_gap(rows, _DOWN)


def _has_figure(box: Box) -> bool:
    text = "".join("".join(paragraph.itertext()) for paragraph in box.shape.iter("{*}p"))
    return any(map(str.isdigit, text))


def _divided(boxes: Sequence[Box], axis: int) -> list[list[Box]]:
    parts: list[list[Box]] = []
    end = float("-inf")
    for box in sorted(boxes, key=lambda box: box.reach(axis)):
        if box.reach(axis)[0] > end:
            parts.append([])
        parts[-1].append(box)
        end = max(end, box.reach(axis)[1])
    return parts


def _narrowest_gap(parts: list[list[Box]], axis: int) -> float:
    return min(
        min(box.start[axis] for box in later) - max(b.start[axis] + b.size[axis] for b in part)
        for part, later in pairwise(parts)
    )
