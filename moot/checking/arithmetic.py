"""Working out a claim's figures from those of its source. No model can be trusted to."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import combinations, pairwise, permutations
from typing import NamedTuple

from moot.checking.figures import (
    MONEY,
    PERCENT,
    TEMPERATURE,
    TIMES,
    Day,
    Figure,
    days,
    duration,
    figures,
)
from moot.checking.pieces import Piece
from moot.checking.quantities import Quantity, quantities

_MOST_OPERANDS, _MOST_TERMS, _MOST_PIECES = 8, 4, 4
"""With more, nearly any number can be reached by chance."""
_ROUND_FIGURE = 0.025
_COARSEST_ROUNDING = 0.1
"""85 minutes are not "1 hour"."""
_NEAR_MISS = 0.6


class _Candidate(NamedTuple):
    value: float
    working: str
    operands: tuple[Figure | Day, ...]
    meaning: str = ""
    """A sentence with `{}` for the result. A conversion needs none."""


@dataclass
class Reckoning:
    claim: str
    """With each converted figure as the source has it."""
    workings: list[str] = field(default_factory=list)
    """Such as `1998 − 1874 = 124 years`."""
    meanings: list[str] = field(default_factory=list)
    """The results as sentences, for a model to read after the source."""
    pieces: list[Piece] = field(default_factory=list)
    """Where the operands stand."""
    fault: str = ""
    """A figure that is not what the source's figures give."""


def reckon(claim: str, source: Mapping[Piece, str], languages: tuple[str, str]) -> Reckoning:
    """`source` has the best piece first. `languages` are those of the claim and of the source."""
    reckoning = Reckoning(claim)
    # Most figures are copied with their units, and the units library is slow to load.
    everything = "\n".join(source.values())
    if all(_is_copied(quantity, claim, everything) for quantity in quantities(claim)):
        return reckoning
    claimed = [f for f in figures(claim, languages[0]) if f.kind and not f.is_year]
    stated = {f: piece for piece, text in source.items() for f in figures(text, languages[1])}
    dates = {day: piece for piece, text in source.items() for day in days(text, languages[1])}
    places = dict[Figure | Day, Piece]([*stated.items(), *dates.items()])
    nearest_pieces = list(source)[:_MOST_PIECES]
    operands = [figure for figure, piece in stated.items() if piece in nearest_pieces]
    # "From 1922 to 1943, for 21 years" counts by the years that it names.
    named = {quantity.key for quantity in quantities(claim)}
    days_near = [
        day
        for day, piece in dates.items()
        if piece in nearest_pieces
        and (str(day.date.year) not in named or str(day.date.day) in named)
    ]
    conversions: list[tuple[Figure, str]] = []
    for figure in claimed:
        if same := [other for other in stated if _states(other, figure)]:
            if all(_differs_in_sign(other, figure) for other in same):
                reckoning.fault = f"the passage says {same[0].text}, not {figure.text}"
            continue
        candidates = list(_candidates(figure, operands, days_near))
        if right := next((c for c in candidates if _matches(figure, c)), None):
            reckoning.workings.append(_shown(right, figure))
            reckoning.pieces += (places[operand] for operand in right.operands)
            if right.meaning:
                reckoning.meanings.append(right.meaning.format(figure.text))
            else:
                conversions.append((figure, right.working))
        elif nearest := _nearest(figure, candidates):
            reckoning.fault = (
                f"the passage's figures give {_shown(nearest, figure)}, not {figure.text}"
            )
    for figure, original in reversed(conversions):
        before, after = claim[: figure.start], reckoning.claim[figure.start + len(figure.text) :]
        reckoning.claim = before + original + after
    return reckoning


def _is_copied(quantity: Quantity, claim: str, source: str) -> bool:
    unit = re.match(r"[^\w.,;]*[\w/]*", claim[quantity.end :])
    sign = re.sub("[^-−$€£]", "", claim[quantity.start - 1 : quantity.start])
    written = re.escape(sign + quantity.text + (unit[0] if unit else ""))
    before = "" if sign else r"(?<![\w.,])(?<!\s[-−])"
    return quantity.vague or re.search(rf"{before}{written}(?![\w/])", source) is not None


def _differs_in_sign(stated: Figure, claimed: Figure) -> bool:
    """A minus matters only for a temperature: "-5%" is as well written "fell by 5%"."""
    if stated.kind == claimed.kind == TEMPERATURE:
        return stated.value * claimed.value < 0
    return stated.kind != claimed.kind and {stated.kind, claimed.kind} <= MONEY


def _states(stated: Figure, claimed: Figure) -> bool:
    if stated.kind == claimed.kind and stated.unit != claimed.unit:
        # A kilobyte is as often 1,024 bytes as 1,000.
        return stated.kind == "bit" and stated.value != claimed.value and _follows(stated, claimed)
    return _follows(stated, claimed)


def _follows(stated: Figure, claimed: Figure) -> bool:
    return claimed.quantity.follows_from(stated.quantity)


def _candidates(
    wanted: Figure, stated: Sequence[Figure], dates: Sequence[Day]
) -> Iterator[_Candidate]:
    amounts = [f for f in stated if not f.is_year][:_MOST_OPERANDS]
    alike = [figure for figure in amounts if figure.kind == wanted.kind]
    for figure in alike:
        if figure.unit != wanted.unit:
            yield _Candidate(figure.in_unit_of(wanted), figure.text, (figure,))
    yield from _spans(wanted, stated, dates)
    if wanted.kind in (PERCENT, TIMES):
        yield from _proportions(wanted, amounts)
    yield from _sums_and_differences(wanted, alike)
    for share in (figure for figure in amounts if figure.kind == PERCENT != wanted.kind):
        for whole in alike:
            value = share.value / 100 * whole.in_unit_of(wanted)
            yield _Candidate(value, f"{share.text} of {whole.text}", (share, whole), "That is {}.")


def _sums_and_differences(wanted: Figure, addable: Sequence[Figure]) -> Iterator[_Candidate]:
    for first, second in permutations(addable, 2):
        if (value := first.in_unit_of(wanted) - second.in_unit_of(wanted)) > 0:
            working = f"{first.text} − {second.text}"
            yield _Candidate(value, working, (first, second), "That is a difference of {}.")
    for size in range(2, _MOST_TERMS + 1):
        for terms in combinations(addable, size):
            if wanted.kind == TEMPERATURE or any(_is_a_change(*pair) for pair in pairwise(terms)):
                continue
            value = sum(term.in_unit_of(wanted) for term in terms)
            working = " + ".join(term.text for term in terms)
            yield _Candidate(value, working, terms, "Together that is {} in total.")


def _is_a_change(first: Figure, second: Figure) -> bool:
    return first.leads_to == second.start


def _proportions(wanted: Figure, amounts: Sequence[Figure]) -> Iterator[_Candidate]:
    neighbours = [set(pair) for pair in pairwise(amounts)]
    for first, second in permutations(amounts, 2):
        are_alike = first.kind == second.kind
        # As in "of 50 members, 20 voted". Among any counts, nearly every share can be found.
        may_be_a_share = not (first.unit or second.unit) and {first, second} in neighbours
        if not (are_alike or may_be_a_share) or second.value <= 0 or _is_a_change(first, second):
            continue
        if {PERCENT, TEMPERATURE} & {first.kind, second.kind}:
            continue
        ratio, pair = first.in_unit_of(second) / second.value, (first, second)
        division = f"{first.text} ÷ {second.text}"
        if wanted.kind == TIMES:
            yield _Candidate(ratio, division, pair, "That is {} as much.")
            continue
        if ratio < 1:
            yield _Candidate(100 * ratio, division, pair, "That is {} of them.")
        if not are_alike:
            continue
        high, low, way = (first, second, "more") if ratio > 1 else (second, first, "less")
        change = f"({high.text} − {low.text}) ÷ {second.text}"
        yield _Candidate(100 * abs(ratio - 1), change, pair, f"That is {{}} {way}.")


def _spans(wanted: Figure, stated: Sequence[Figure], dates: Sequence[Day]) -> Iterator[_Candidate]:
    later = "That was {} later."
    for first, last in permutations(dates, 2):
        span = duration(first.days_until(last), "day", wanted)
        if span and span > 0:
            # An age counts whole years.
            value = float(int(span + 1e-3)) if str(wanted.unit) == "year" else span
            yield _Candidate(value, f"{first.text} to {last.text}", (first, last), later)
    dated = {day.date.year for day in dates if day.has_year}
    years = [figure for figure in stated if figure.is_year]
    for start, end in permutations(years[:_MOST_OPERANDS], 2):
        span = duration(end.value - start.value, "year", wanted)
        if span and span > 0 and not {start.value, end.value} <= dated:
            working = f"{end.quantity.text} − {start.quantity.text}"
            yield _Candidate(span, working, (start, end), later)


def _matches(claimed: Figure, candidate: _Candidate) -> bool:
    """To the claim's own precision, or within what its "about" or "over" allows."""
    if bounds := claimed.quantity.bounds:
        value = -candidate.value if claimed.value < 0 else candidate.value
        return float(bounds[0]) <= value <= float(bounds[1])
    last_digit = int(Decimal(claimed.quantity.key).as_tuple().exponent)
    margin = 0.5 * 10.0**last_digit
    if not candidate.meaning or not claimed.quantity.text[-1].isdigit():
        # Nobody gives a conversion, or millions, to the last digit.
        zeros = int(Decimal(claimed.quantity.key).normalize().as_tuple().exponent)
        margin = max(margin, min(0.5 * 10.0**zeros, _ROUND_FIGURE * abs(claimed.value)))
    margin = min(margin, _COARSEST_ROUNDING * abs(claimed.value) or margin)
    return abs(candidate.value - claimed.value) <= margin


def _nearest(claimed: Figure, candidates: Sequence[_Candidate]) -> _Candidate | None:
    """What the claim probably meant. A conversion is meant however far off it is."""

    def miss(candidate: _Candidate) -> float:
        return abs(candidate.value - claimed.value) / (abs(claimed.value) or 1)

    likely = (c for c in candidates if miss(c) <= _NEAR_MISS or not c.meaning)
    return min(likely, key=miss, default=None)


def _shown(candidate: _Candidate, claimed: Figure) -> str:
    digits = f"{candidate.value:,.2f}".rstrip("0").rstrip(".")
    return f"{candidate.working} = {claimed.label.lstrip('-−').replace('{}', digits)}"
