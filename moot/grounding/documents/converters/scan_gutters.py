"""The white strips that run down through the lines of a scan, between its columns."""

from collections.abc import Sequence
from itertools import groupby
from math import dist
from statistics import median

import numpy
from PIL.Image import Image, Resampling, Transform

Box = list[list[float]]
"""Its corners, clockwise from the top left."""

# Spaces between words also fall in line, but not through a whole paragraph or this many lines.
_SHORTEST_PARAGRAPH, _SHORTEST_RUN = 5, 9


def cut_out(image: Image, box: Box) -> Image:
    size = max(round(dist(box[0], box[1])), 1), max(round(dist(box[0], box[3])), 1)
    corners = [*box[0], *box[3], *box[2], *box[1]]
    return image.transform(size, Transform.QUAD, corners, Resampling.BICUBIC, fillcolor="white")


def gutters_in(image: Image, boxes: Sequence[Box]) -> list[list[float]]:
    """For each box, where gutters cross it, as shares of its width."""
    places: list[list[float]] = [[] for _ in boxes]
    if len(boxes) < _SHORTEST_PARAGRAPH:
        return places
    widest = sorted(boxes, key=lambda box: box[0][0] - box[1][0])[:9]
    slope = median((b[1][1] - b[0][1]) / max(b[1][0] - b[0][0], 1) for b in widest)
    height = median(dist(box[0], box[3]) for box in boxes)
    levels = [box[0][1] - slope * box[0][0] for box in boxes]
    inks = [_ink(cut_out(image, box)) for box in boxes]
    lefts = [round(box[0][0] + slope * box[0][1]) for box in boxes]
    for number, ink in enumerate(inks):
        for start, end in _gaps(ink, height):
            left, right = lefts[number] + start, lefts[number] + end
            for middle in range(round(left + height / 4), round(right - height / 4) + 1, 2):
                strips = [
                    (
                        levels[n],
                        not other[max(at - round(height / 5), 0) : at + round(height / 5)].any(),
                    )
                    for n, other in enumerate(inks)
                    if 0 < (at := middle - lefts[n]) < len(other) + height
                ]
                if _runs_through(sorted(strips), levels[number], height):
                    places[number].append((middle - lefts[number]) / len(ink))
                    break
    return places


def _ink(line: Image) -> numpy.ndarray:
    """Whether each column of pixels has any."""
    shades = numpy.asarray(line.convert("L"), dtype=float)[
        line.height // 5 : line.height * 4 // 5 + 1
    ]
    paper = numpy.median(shades)
    return numpy.asarray(abs(shades - paper).max(axis=0) > abs(shades - paper).max() / 2)


def _gaps(ink: numpy.ndarray, height: float) -> list[tuple[int, int]]:
    """The wide ones that have a good stretch of text before them."""
    gaps, end = [], 0
    for is_inked, run in groupby(ink.tolist()):
        start, end = end, end + len(list(run))
        if not is_inked and end - start >= height / 2 and start > height * 5 and end < len(ink):
            gaps.append((start, end))
    return gaps


def _runs_through(strips: list[tuple[float, bool]], level: float, height: float) -> bool:
    """`strips` say for each line, by its level, whether it is white there."""
    count, is_whole = 1, True
    for side in ([s for s in strips if s[0] > level], [s for s in strips[::-1] if s[0] < level]):
        last = level
        for other, is_white in side:
            if abs(other - last) > height * 1.8:
                break
            if not is_white:
                is_whole = False
                break
            count, last = count + 1, other
    return count >= (_SHORTEST_PARAGRAPH if is_whole else _SHORTEST_RUN)
