"""Numbers in text, compared by magnitude however they are spelled."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Literal, NamedTuple

Mark = Literal[".", ","]

_SPACES = " \xa0\u202f\u2009"
DIGITS = rf"(?:\d+|(?<![\w.])(?=\.\d))(?:[.,]\d+|['’{_SPACES}]\d{{3}}(?!\d))*"
"""A pattern for a run of digits with the marks between them."""
_SPELLINGS = {
    mark: re.compile(
        rf"(\d*|(?!0+\D)\d{{1,3}}([{other}'’{_SPACES}])(?:\d{{3}}\2)*\d{{3}}"
        # India's lakhs and crores.
        rf"|[1-9]\d?(?:,\d\d)+,\d{{3}}(?!,))(?:[{mark}](\d+))?"
    )
    for mark, other in (".,", ",.")
}
_NO_DIGIT = re.compile(r"\D")


class Figure(NamedTuple):
    written: str
    magnitudes: frozenset[Decimal]
    """What the spelling can mean, to the digits shown: `1.234` is 1.234 or 1234."""


def magnitude(digits: str, mark: Mark) -> Decimal | None:
    """What they mean where `mark` is the decimal mark, if they can be read so."""
    if not digits or not (match := _SPELLINGS[mark].fullmatch(digits)):
        return None
    return Decimal(f"{_NO_DIGIT.sub('', match[1])}.{match[3] or ''}")


def figures_in(text: str) -> list[Figure]:
    """In order and without their signs. The parts of a date or a version are each a figure."""
    return [figure for run in re.findall(DIGITS, text) for figure in _figures(run, " ,.'’")]


def missing_figures(text: str, sources: Iterable[str]) -> list[str]:
    """The figures of `text` that no source has, even when it is rounded to the digits shown."""
    stated = [figure for source in sources for figure in figures_in(source)]
    known = sorted({m for f in stated for part in (f, *_parts(f)) for m in part.magnitudes})

    def is_known(figure: Figure) -> bool:
        for wanted in figure.magnitudes:
            margin = Decimal(5).scaleb(int(wanted.as_tuple().exponent) - 1)
            nearest = bisect_left(known, wanted - margin)
            if nearest < len(known) and known[nearest] <= wanted + margin:
                return True
        return " " in figure.written and all(map(is_known, _parts(figure)))

    return list(dict.fromkeys(f.written for f in figures_in(text) if not is_known(f)))


def _parts(figure: Figure) -> list[Figure]:
    """`12 500` may be two numbers."""
    return [part for run in figure.written.split(" ") for part in figures_in(run)]


def _figures(run: str, separators: str) -> Iterator[Figure]:
    readings = {magnitude(run, "."), magnitude(run, ",")}
    if magnitudes := frozenset(value for value in readings if value is not None):
        yield Figure(run, magnitudes)
    elif separators:
        for part in run.split(None if separators[0] == " " else separators[0]):
            yield from _figures(part, separators[1:])
