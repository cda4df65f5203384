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
                      | {"|".join(_UNITS | _OTHERS)} | a(?=\ (?:{_SCALE_WORDS})\b))\b)
        (?P<scale>(?:[- ]?(?:{_SCALE_WORDS})\b)+|(?:k|m|bn)\b)?""",
    re.IGNORECASE | re.VERBOSE,
)
_AT_LEAST = re.compile(r"\b(over|above|more than|at least|exceed\w*) \W?$", re.IGNORECASE)
_AT_MOST = re.compile(r"\b(under|below|(less|fewer) than|nearly|almost) \W?$", re.IGNORECASE)
_ROUGHLY = re.compile(r"(\b(about|around|roughly|approximately|some) |~)\W?$", re.IGNORECASE)
_YEAR_AND_DASH = re.compile(r"\b(\d\d)\d\d[-–/]$")
_YEAR = re.compile(r"1\d\d\d|20\d\d")
_ROUNDING = Decimal("0.15")


@dataclass(frozen=True)
class Quantity:
    text: str
    start: int
    readings: frozenset[Decimal | str]
    """What it may mean: "5m" is 5 or 5,000,000. A version such as 3.8.1 stays a string."""
    bounds: tuple[Decimal, Decimal] | None = None
    """For "about 4,000" or "the 1960s": the exact figures that it stands for."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def key(self) -> str:
        """One spelling for all the ways to write it."""
        spellings = (n if isinstance(n, str) else f"{n.normalize():f}" for n in self.readings)
        return max(spellings, key=len)

    @property
    def vague(self) -> bool:
        return self.text.lower() in _VAGUE

    @property
    def is_year(self) -> bool:
        return _YEAR.fullmatch(self.text) is not None

    def follows_from(self, other: "Quantity") -> bool:
        if self.readings & other.readings:
            return True
        if self.bounds is None:
            return False
        low, high = self.bounds
        return any(isinstance(n, Decimal) and low <= n <= high for n in other.readings)


def quantities(text: str) -> list[Quantity]:
    return [_read(match) for match in _QUANTITY.finditer(text)]


def _read(match: re.Match[str]) -> Quantity:
    digits = (match["digits"] or "").replace(",", "")
    if digits.count(".") > 1:
        return Quantity(match[0], match.start(), frozenset({digits, digits.removesuffix(".0")}))
    spelled = re.findall(r"\w+", (match["words"] or "").casefold())
    bare = value = Decimal(digits or sum(_VALUES.get(word, 0) for word in spelled))
    scales = re.findall(r"\w+", (match["scale"] or "").casefold())
    for scale in scales:
        value *= _SCALES.get(scale, 1)
    readings: set[Decimal | str] = {value}
    if scales in (["k"], ["m"]):
        readings.add(bare)
    before = match.string[max(0, match.start() - 20) : match.start()]
    if len(digits) == 2 and (century := _YEAR_AND_DASH.search(before)):
        readings.add(Decimal(century[1] + digits))
    after = match.string[match.end() : match.end() + 1]
    return Quantity(
        match[0], match.start(), frozenset(readings), _bounds(value, before, match[0], after)
    )


def _bounds(value: Decimal, before: str, text: str, after: str) -> tuple[Decimal, Decimal] | None:
    if _YEAR.fullmatch(text) and after == "s":
        return value, value + 9
    margin = Decimal(1) if _YEAR.fullmatch(text) and value % 100 else value * _ROUNDING
    if _AT_LEAST.search(before):
        return value, value + margin
    if _AT_MOST.search(before):
        return value - margin, value
    if _ROUGHLY.search(before):
        return value - margin, value + margin
    return None
