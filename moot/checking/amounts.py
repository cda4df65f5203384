"""A claim's figures against its source's, with one step of arithmetic, which no encoder can do."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import combinations, permutations
from typing import Generic, NamedTuple, TypeVar

from moot.errors import UsageError
from moot.text.figures import DIGITS, figures_in, missing_figures
from moot.text.units import SYMBOLS, converted, quantity, unit_named
from moot.text.words import terms

Place = TypeVar("Place")

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELLED = {word: n for n, word in enumerate(_SMALL.split())}
_SPELLED |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SIGNS = "".join(SYMBOLS)
_AMOUNT = re.compile(
    # The end of "2018–19" is no amount, nor is that of "sqlite3".
    rf"(?P<sign>[{_SIGNS}])?(?<!\w)(?!(?<=\d{{4}}[-–/])\d\d\b)"
    rf"(?P<number>{DIGITS}|(?:(?:{'|'.join(_SPELLED)})\b-?)+)"
    rf"(?:\s(?P<scale>{'|'.join(_SCALES)})\b)?"
    rf"(?(sign)|(?=(?:[ \xa0-]?(?P<unit>[%{_SIGNS}]|°?[^\W\d]+(?:/\w+)?))?))",
    re.IGNORECASE,
)
_JOINT = re.compile(r"[,;.] | and |\n")
_MOST_OPERANDS, _MOST_TERMS = 8, 4
"""With more, nearly any number can be reached by chance."""
_ROUNDING = Decimal("0.15")


class Amount(NamedTuple):
    text: str
    """As written, with its unit."""
    number: str
    value: Decimal
    unit: str
    """The sign before it or the word after it."""
    clause: str

    @property
    def kind(self) -> frozenset[str]:
        """The same for amounts that can be added."""
        name = {"€": "euro", "$": "dollar", "£": "pound", "%": "percent"}.get(self.unit, self.unit)
        return terms(name)

    @property
    def is_year(self) -> bool:
        return re.fullmatch(r"1\d{3}|20\d\d", self.number) is not None

    def is_like(self, other: "Amount") -> bool:
        return (self.is_year and other.is_year) or bool(self.kind & other.kind)


class _Step(NamedTuple):
    value: Decimal
    working: str
    operands: tuple[Amount, ...]
    meaning: str
    """A sentence with `{}` for the result."""


@dataclass
class Reckoning(Generic[Place]):
    workings: list[str] = field(default_factory=list)
    """Such as `1998 − 1874 = 124 years`."""
    meanings: list[str] = field(default_factory=list)
    """The results as sentences, for the encoder to read after the source."""
    places: list[Place] = field(default_factory=list)
    """Where the operands stand."""
    fault: str = ""
    """A figure that the source neither has nor gives."""


def amounts(text: str) -> Iterator[Amount]:
    """Of `1.234`, the English reading. A date or a version is no amount."""
    for match in (m for clause in _JOINT.split(text) for m in _AMOUNT.finditer(clause)):
        number, spelled = match["number"], match["number"].casefold().split("-")
        if len(found := figures_in(number)) == 1:
            value = (min if "." in number else max)(found[0].magnitudes)
        elif found or spelled == ["one"]:
            continue
        else:
            value = Decimal(sum(_SPELLED.get(word, 0) for word in spelled))
        value *= _SCALES.get((match["scale"] or "").casefold(), 1)
        written = match.string[match.start() : max(match.end(), match.end("unit"))]
        yield Amount(written, number, value, match["sign"] or match["unit"] or "", match.string)


def reckon(claim: str, near: Mapping[Place, str], source: str) -> Reckoning[Place]:
    """`near` has the sentences of `source` that bear most on the claim, the best first."""
    reckoning, claimed = Reckoning[Place](), list(amounts(claim))
    stated = {amount: place for place, text in near.items() for amount in amounts(text)}
    known = {amount.value for amount in amounts(source)}
    lacking = set(missing_figures(claim, [source, *(f"{value:f}" for value in known)]))
    new = [a for a in claimed if a.number in lacking and not any(_rounds(v, a) for v in known)]
    # As in "three tickets". The source need not have what the claim only counts.
    counts = [a for a in claimed if a.kind and not a.is_year and a.value > 1]
    explained = list[Amount]()
    for wanted in new:
        own = [count for count in counts if count.kind != wanted.kind]
        steps = _steps(wanted, list(stated)[:_MOST_OPERANDS], own, known)
        if step := next((step for step in steps if _gives(step.value, wanted)), None):
            reckoning.workings.append(f"{step.working} = {wanted.text}")
            reckoning.meanings.append(step.meaning.format(wanted.text))
            reckoning.places += (stated[operand] for operand in step.operands if operand in stated)
            explained += (wanted, *step.operands)
    if wrong := next((amount for amount in reversed(new) if amount not in explained), None):
        values = {amount.value for amount in claimed}
        closest = amounts(next(iter(near.values()), ""))
        rival = next((a for a in closest if a.is_like(wrong) and a.value not in values), None)
        says = f"says {rival.number}, not" if rival else "does not mention"
        reckoning.fault = f"the passage {says} {wrong.number}"
    return reckoning


def _rounds(value: Decimal, amount: Amount) -> bool:
    """Whether it may be "about 23,000" or "over 2 million". The encoder reads such words."""
    step = Decimal(1).scaleb(int(amount.value.normalize().as_tuple().exponent))
    is_round = step > 1 and not (amount.is_year and amount.unit != "s")
    return value == amount.value or (
        is_round and abs(value - amount.value) < min(step, _ROUNDING * amount.value)
    )


def _gives(value: Decimal, wanted: Amount) -> bool:
    """To the digits shown."""
    return abs(value - wanted.value) <= Decimal(5).scaleb(int(wanted.value.as_tuple().exponent) - 1)


def _steps(
    wanted: Amount, stated: Sequence[Amount], counts: Sequence[Amount], known: set[Decimal]
) -> Iterator[_Step]:
    if not wanted.kind:
        return
    alike = [amount for amount in stated if amount.kind == wanted.kind]
    for count in counts:
        for each in (amount for amount in alike if count.kind <= terms(amount.clause)):
            working, meaning = f"{count.value} × {each.text}", f"For {count.text}, that is {{}}."
            yield _Step(count.value * each.value, working, (count, each), meaning)
    # A count of the claim's own says how many terms there are, so no other sum fits by chance.
    sizes = {count.value for count in counts if count.value not in known}
    for size in range(2, _MOST_TERMS + 1):
        for parts in combinations(alike, size) if not sizes or size in sizes else ():
            total, working = sum(a.value for a in parts), " + ".join(a.text for a in parts)
            yield _Step(Decimal(total), working, parts, "Together that is {} in total.")
    for pair in permutations(stated, 2) if not sizes else ():
        yield from _comparisons(wanted, *pair)
    for amount in (amount for amount in stated if amount.unit and amount not in alike):
        units = unit_named(amount.unit), unit_named(wanted.unit)
        with suppress(UsageError, ArithmeticError):
            if None not in units:
                value = converted(quantity(amount.value, units[0]), units[1]).magnitude
                yield _Step(Decimal(value), amount.text, (amount,), f"{amount.text} is {{}}.")


def _comparisons(wanted: Amount, high: Amount, low: Amount) -> Iterator[_Step]:
    if not 0 < low.value < high.value:
        return
    gap, pair, are_alike = high.value - low.value, (high, low), high.kind == low.kind
    if high.is_year and low.is_year:
        yield _Step(gap, f"{high.number} − {low.number}", pair, "That was {} later.")
    elif are_alike and high.kind == wanted.kind:
        yield _Step(gap, f"{high.text} − {low.text}", pair, "That is a difference of {}.")
    elif are_alike and high.kind and wanted.kind == terms("percent"):
        share = 100 * low.value / high.value
        yield _Step(share, f"{low.text} ÷ {high.text}", pair, "That is {} of them.")
        for base, way in ((low, "more"), (high, "less")):
            working = f"({high.text} − {low.text}) ÷ {base.text}"
            yield _Step(100 * gap / base.value, working, pair, f"That is {{}} {way}.")
