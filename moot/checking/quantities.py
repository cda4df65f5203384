"""Numbers in running text, read so that "4,096" equals "4096" and "four" equals "4"."""

import re
from dataclasses import dataclass
from decimal import Decimal

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_SMALL_ORDINALS = """zeroth first second third fourth fifth sixth seventh eighth ninth tenth
    eleventh twelfth thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"""
_TENS_NAMES = "twenty thirty forty fifty sixty seventy eighty ninety"

_UNITS = {word: n for names in (_SMALL, _SMALL_ORDINALS) for n, word in enumerate(names.split())}
_TENS = {word: 10 * n for n, word in enumerate(_TENS_NAMES.split(), start=2)}
_OTHERS = {"once": 1, "single": 1, "twice": 2, "both": 2, "double": 2, "twentieth": 20}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "k": 10**3, "m": 10**6}
_SCALES |= {"million": 10**6, "billion": 10**9, "bn": 10**9, "trillion": 10**12}
_VALUES = _UNITS | _TENS | _OTHERS | {"a": 1}
# As often as not these count nothing: "one of the", "at first", "per second".
_VAGUE = {"one", "first", "second", *_OTHERS}

_SCALE_WORDS = "|".join(word for word in _SCALES if len(word) > 2)
_QUANTITY = re.compile(
    rf"""(?:(?P<digits>\d{{1,3}}(?:,\d{{3}})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)*)
          | \b(?P<words>(?:{"|".join(_TENS)})(?:[- ](?:{"|".join(_UNITS)}))?
                      | {"|".join(_UNITS | _OTHERS)}
                      | (?:half\ )?a(?=\ (?:{_SCALE_WORDS})\b))\b)
        (?P<scale>(?:[-\s]?(?:{_SCALE_WORDS})\b)+|(?:k|m|bn)\b)?""",
    re.IGNORECASE | re.VERBOSE,
)
_AT_LEAST = re.compile(r"\b(over|above|more than|at least|exceed\w*) \W?$", re.IGNORECASE)
_AT_MOST = re.compile(r"\b(under|below|(less|fewer) than|nearly|almost) \W?$", re.IGNORECASE)
_ROUGHLY = re.compile(r"(\b(about|around|roughly|approximately|some) |~)\W?$", re.IGNORECASE)
_YEAR_AND_DASH = re.compile(r"\b(\d\d)\d\d[-–/]$")
_YEAR = re.compile(r"1\d\d\d|20\d\d")
_BYTES = re.compile(r"\s?([kKMGT])i?B\b")
_INSIDE_NAME = re.compile(r"(\w[^\W\d]|[^\W\dvV])$")
_BEFORE_A_VERSION = re.compile(r"(?:\b(?:versions?|releases?|v)|[A-Z]\w*) ?$")
_ROUNDING = Decimal("0.15")


@dataclass(frozen=True)
class Quantity:
    text: str
    start: int
    key: str
    """One spelling for all the ways to write it."""
    values: frozenset[Decimal] = frozenset()
    """What it may mean: "5m" is 5 or 5,000,000. A version such as 3.8.1 has only its key."""
    bounds: tuple[Decimal, Decimal] | None = None
    """For "about 4,000" or "the 1960s": the exact figures that it stands for."""
    vague: bool = False
    """It may count nothing, as in "one of the" or "sqlite3"."""
    may_be_version: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_year(self) -> bool:
        return _YEAR.fullmatch(self.text) is not None

    def follows_from(self, other: "Quantity") -> bool:
        # A shorter form is no change: "Python 3" follows from "Python 3.11".
        is_shortened = f"{other.key}.".startswith(f"{self.key}.")
        is_rounded = any(round(value) in self.values for value in other.values)
        if is_shortened and (self.may_be_version or is_rounded or not other.values):
            return True
        if self.key == other.key or self.values & other.values:
            return True
        if self.bounds is None:
            return False
        low, high = self.bounds
        return any(low <= value <= high for value in other.values)


def quantities(text: str) -> list[Quantity]:
    return [_read(match) for match in _QUANTITY.finditer(text)]


def _read(match: re.Match[str]) -> Quantity:
    text, (start, end) = match[0], match.span()
    before, after = match.string[max(0, start - 20) : start], match.string[end : end + 5]
    digits = (match["digits"] or "").replace(",", "")
    if digits.count(".") > 1:
        return Quantity(text, start, digits.removesuffix(".0"))
    spelled = re.findall(r"\w+", (match["words"] or "").casefold())
    bare = value = Decimal(digits or sum(_VALUES.get(word, 0) for word in spelled))
    value /= 2 if "half" in spelled else 1
    scales = re.findall(r"\w+", (match["scale"] or "").casefold())
    for scale in scales:
        value *= _SCALES.get(scale, 1)
    values = {value}
    if scales in (["k"], ["m"]):
        values.add(bare)
    if unit := _BYTES.match(after):
        power = "KMGT".index(unit[1].upper()) + 1
        values |= {value * 1000**power, value * 1024**power}
    if len(digits) == 2 and (century := _YEAR_AND_DASH.search(before)):
        values.add(Decimal(century[1] + digits))
    # The zero of a version matters, so "3.10" keeps it.
    key = digits if "." in digits and not scales else f"{value.normalize():f}"
    vague = text.lower() in _VAGUE or _INSIDE_NAME.search(before) is not None
    return Quantity(
        text,
        start,
        key,
        frozenset(values),
        _bounds(value, before, text, after),
        vague,
        bool(_BEFORE_A_VERSION.search(before)),
    )


def _bounds(value: Decimal, before: str, text: str, after: str) -> tuple[Decimal, Decimal] | None:
    if _YEAR.fullmatch(text) and after.startswith("s"):
        return value, value + 9
    margin = Decimal(1) if _YEAR.fullmatch(text) and value % 100 else value * _ROUNDING
    if _AT_LEAST.search(before):
        return value, value + margin
    if _AT_MOST.search(before):
        return value - margin, value
    if _ROUGHLY.search(before):
        return value - margin, value + margin
    return None
