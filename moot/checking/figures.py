"""Numbers with what they count or measure, and dates."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from typing import Any

from moot.checking.quantities import Quantity, quantities
from moot.checking.vocabulary import keys
from moot.text.words import STOPWORDS

PERCENT, TIMES, TEMPERATURE = "%", "times", "kelvin"
MONEY = frozenset({"dollar", "euro", "sterl"})
"""The kinds of `$`, `€` and `£`, which are stems."""

_AFTER = re.compile(
    r"[ \xa0-]?(?P<unit>%|per ?cent(?:age points?)?\b|[$€£]|°[CF]\b"
    r"|(?:(?:square|cubic|degrees?|nautical|more|fewer) )?[^\W\d]+[23²³]?(?:(?:/| per )[^\W\d]+)?)"
)
_ONE_SHORT_WORD = re.compile(r" (?:to|and|or|auf|bis|und|à|et|a|y) |[-–]")
_BEFORE_A_YEAR = re.compile(
    r"(?:\b(?i:in|since|by|from|to|until|and|before|after|of|the|its)|\b[A-Z][a-z]+|\d,) $|[-–]$"
)
_UP_TO = re.compile(r" (?:to|auf|bis|à|a) |[-–]")
_CURRENCIES = {"$": "dollars", "€": "euros", "£": "sterling"}
# Pint knows these as units, and in prose they are things.
_THINGS = re.compile(r"(?:point|turn|cycle|count|dot|pixel|bag|hand|link|chain|rod|drop|case)s?")
_TRANSLATED = """year month week day hour minute second kilometer meter centimeter millimeter mile
    foot inch kilogram gram pound ounce liter gallon hectare acre percent"""
_SPELLINGS = {"KB": "kB", "mph": "mile/hour", "m2": "m**2", "km2": "km**2", "m3": "m**3"}
_YEAR_WITHOUT_A_LEAP = 2001


@dataclass(frozen=True)
class Figure:
    quantity: Quantity
    text: str
    """With its unit, as written."""
    start: int
    value: float
    kind: str
    """The same for figures that can be added: a base unit, a noun's stem, or `%`."""
    unit: Any = None
    """Pint's, where it has one."""
    is_count: bool = False
    """As in "1200 beds", which is no year."""
    leads_to: int | None = None
    """In "from 200 to 250", where the second starts."""

    def in_unit_of(self, other: "Figure") -> float:
        if self.unit is None or other.unit is None:
            return self.value
        return float(_units().Quantity(self.value, self.unit).to(other.unit).magnitude)

    @property
    def is_year(self) -> bool:
        is_bare = self.unit is None and self.text[0].isdigit()
        return self.quantity.is_year and is_bare and not self.is_count

    @property
    def label(self) -> str:
        """The wording with `{}` for the number."""
        return self.text.replace(self.quantity.text, "{}", 1)


@dataclass(frozen=True)
class Day:
    text: str
    date: date
    has_year: bool

    def days_until(self, other: "Day") -> int:
        """A date without a year has the other's."""
        if self.has_year and other.has_year:
            return (other.date - self.date).days
        year = (self if self.has_year else other).date.year
        start, end = (
            date(year, day.month, 1).toordinal() + day.day for day in (self.date, other.date)
        )
        return end - start


def figures(text: str, language: str) -> list[Figure]:
    """Of a standardised text. A version, or a number inside a name, is none."""
    found = [_figure(text, q, language) for q in quantities(text) if q.values and not q.vague]
    # In "from 200 to 250 beds" the first number has no noun of its own.
    for place in reversed(range(len(found) - 1)):
        figure, following = found[place : place + 2]
        between = text[figure.quantity.end : following.start]
        if _ONE_SHORT_WORD.fullmatch(between) and not figure.quantity.is_year:
            bare = text[figure.start : figure.quantity.end]
            if not figure.unit and figure.kind != PERCENT:
                found[place] = replace(figure, text=bare, kind=following.kind, unit=following.unit)
        if _UP_TO.fullmatch(text[found[place].start + len(found[place].text) : following.start]):
            found[place] = replace(found[place], leads_to=following.start)
    return found


def days(text: str, language: str) -> Iterator[Day]:
    months = _months(language)
    month = "|".join(map(re.escape, months))
    pattern = rf"\b(?:(\d\d?)\.? (?:de )?({month})|({month}) (\d\d?))\b(?:,? (?:de )?(\d{{4}})\b)?"
    for match in re.finditer(pattern, text):
        day, year = int(match[1] or match[4]), int(match[5] or _YEAR_WITHOUT_A_LEAP)
        with suppress(ValueError):
            yield Day(match[0], date(year, months[match[2] or match[3]], day), bool(match[5]))


def duration(count: float, unit: str, like: Figure) -> float | None:
    """So many years or days in the figure's unit, if that is one of time."""
    if like.kind != "second":
        return None
    return float(_units().Quantity(count, unit).to(like.unit).magnitude)


def _figure(text: str, quantity: Quantity, language: str) -> Figure:
    start, end, name = quantity.start, quantity.end, ""
    if (sign := text[start - 1 : start]) in _CURRENCIES:
        start, name = start - 1, sign
    elif (after := _AFTER.match(text, end)) and after["unit"].lower() not in STOPWORDS:
        end, name = after.end(), after["unit"]
    value = float(quantity.key)
    if re.search(r"(?:^|[\s(])[-−]$", text[max(start - 2, 0) : start]):
        start, value = start - 1, -value
    is_plural = language == "en" and re.fullmatch("[a-z]{2,}[^su]s", name) is not None
    is_count = is_plural and not _BEFORE_A_YEAR.search(text[max(start - 12, 0) : start])
    kind, unit = _kind_and_unit(name, language)
    return Figure(quantity, text[start:end], start, value, kind, unit, is_count)


@cache
def _kind_and_unit(name: str, language: str) -> tuple[str, Any]:
    name = re.sub(r"^(?:more|fewer) ", "", _CURRENCIES.get(name, name))
    stem = " ".join(sorted(keys(name, language)))
    name = _local_units(language).get(stem, _SPELLINGS.get(name, name))
    if re.match("%|per ?cent", name):
        return PERCENT, None
    if name in (TIMES, "x"):
        return TIMES, None
    if not name or _is_a_thing(name):
        return stem, None
    for spelling in (name, re.sub("^degrees? ", "", name.lower())):
        # Pint's parser raises many unrelated types for what is no unit.
        with suppress(Exception):
            unit = _units().parse_units(
                spelling.replace(" per ", "/").replace("nautical ", "nautical_")
            )
            return str(_units().get_root_units(unit)[1]), unit
    return stem, None


def _is_a_thing(name: str) -> bool:
    """To Pint, "pins" are pico-inches."""
    if not re.fullmatch("[a-z]{3,}s?", name):
        return False
    prefixes = [prefix for prefix, *_ in _units().parse_unit_name(name)]
    is_pun = bool(prefixes) and not any(map(name.startswith, prefixes))
    return bool(_THINGS.fullmatch(name)) or (is_pun and len(name) > 3 and name.endswith("s"))


@cache
def _units() -> Any:
    import pint

    return pint.UnitRegistry(preprocessors=[pint.util.string_preprocessor])


@cache
def _local_units(language: str) -> Mapping[str, str]:
    """Pint's names, by the stems of another language's."""
    from babel import localedata
    from babel.units import format_unit

    if language == "en" or not localedata.exists(language):
        return {}
    return {
        stem: unit
        for unit in _TRANSLATED.split()
        for count in (1, 5)
        if (
            stem := " ".join(
                sorted(keys(format_unit(count, unit, locale=language).lstrip("15"), language))
            )
        )
    }


@cache
def _months(language: str) -> Mapping[str, int]:
    from babel import localedata
    from babel.dates import get_month_names

    names = get_month_names("wide", locale=language if localedata.exists(language) else "en")
    return {name: number for number, name in names.items()}
